package model_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"assay/runner/model"
	"assay/runner/stage"
	"assay/table"
)

func TestReadRejects(t *testing.T) {
	for data, expected := range map[string]string{
		"": "not a saved model", "assay model 99\n": "newer assay", "assay model 1\n\xff": "cannot read", "assay model 1\n\xa0": "invalid model",
	} {
		if _, err := model.Read([]byte(data)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: the error is %v", data, err)
		}
	}
}

func readAllocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func encodeModel(t testing.TB, data *table.Table, pipeline [2]string) []byte {
	t.Helper()
	var saved bytes.Buffer
	if err := openModel(t, runTraining(t, data, pipeline[0], pipeline[1])).Write(&saved); err != nil {
		t.Fatal(err)
	}
	return saved.Bytes()
}

// assertNoCrash uses a corrupt model. It may give an error, but no panic, no endless loop
// and no huge allocation.
func assertNoCrash(t *testing.T, what string, saved []byte, raw *table.Table) {
	t.Helper()
	before := readAllocatedBytes()
	if m, err := model.Read(saved); err == nil {
		if out, _, err := m.Predict(context.Background(), raw, 0.9); err == nil && len(out.Records()) != raw.Len()+1 {
			t.Errorf("%s: %d rows gave %d predictions", what, raw.Len(), out.Len())
		}
	}
	if used := readAllocatedBytes() - before; used > 32<<20 {
		t.Errorf("%s: %d bytes took %d", what, len(saved), used)
	}
}

func FuzzModel(f *testing.F) {
	data, raw := generateWithMissing()
	for _, pipeline := range pipelines {
		f.Add(encodeModel(f, data, pipeline))
	}
	f.Fuzz(func(t *testing.T, saved []byte) { assertNoCrash(t, "the model", saved, raw) })
}

// corruptValues calls try with each value within v made wrong in turn: counts, which random
// bytes seldom enlarge, and lists. Of a list's items it takes the first two.
func corruptValues(v any, path string, set func(any), try func(string)) {
	wrong := []any{nil}
	switch v := v.(type) {
	case uint64, int64:
		wrong = []any{0, -1, 1 << 19, 1 << 40}
	case map[any]any:
		for _, key := range slices.Collect(maps.Keys(v)) {
			corruptValues(v[key], fmt.Sprint(path, ".", key), func(x any) { v[key] = x }, try)
		}
	case []any:
		for i := range min(2, len(v)) {
			corruptValues(v[i], fmt.Sprint(path, ".", i), func(x any) { v[i] = x }, try)
		}
		wrong = append(wrong, v[:len(v)/2], slices.Concat(v, v))
	}
	for i, x := range wrong {
		set(x)
		try(fmt.Sprint(path, ", corruption ", i))
	}
	set(v)
}

func TestEachValueCorrupted(t *testing.T) {
	data, raw := generateWithMissing()
	for name, pipeline := range pipelines {
		header, body, _ := bytes.Cut(encodeModel(t, data, pipeline), []byte("\n"))
		var tree any
		if err := stage.Unmarshal(body, &tree); err != nil {
			t.Fatal(err)
		}
		corruptValues(tree, name, func(x any) { tree = x }, func(what string) {
			body, err := stage.Marshal(tree)
			if err != nil {
				t.Fatal(err)
			}
			assertNoCrash(t, what, slices.Concat(header, []byte("\n"), body), raw)
		})
	}
}
