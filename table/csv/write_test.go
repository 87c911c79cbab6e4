package csv

import (
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"assay/table"
)

func TestWriterAppendsUnderOneHeader(t *testing.T) {
	var out strings.Builder
	w := NewWriter(&out, "method")
	first := table.New(table.Numbers("=x", []float64{-1, math.NaN(), 1.0 / 3}), table.Strings("class", []string{"=1+1", "-1", "a,\"b\""}))
	for _, method := range []string{"+a", "b"} {
		if err := w.Write(first, method); err != nil {
			t.Fatal(err)
		}
		first = first.Take([]int{0})
	}
	const expected = "method,'=x,class\n'+a,-1,'=1+1\n'+a,,-1\n'+a,0.3333333333333333,\"a,\"\"b\"\"\"\nb,-1,'=1+1\n"
	if out.String() != expected {
		t.Errorf("got %q", out.String())
	}
	if w.Write(table.New(table.Numbers("other", nil)), "c") == nil {
		t.Error("a table with other columns was accepted")
	}
}

func TestOwnFilesReadBack(t *testing.T) {
	cells := []string{"=1+1", "'=1+1", "'quoted", "@x", "-", "+a;b", "\tx", "a\nb", "砂岩", "<b>x</b>"}
	expected := table.New(table.Strings("-name", cells), table.Numbers("v", []float64{1e-300, -0.1, 1e21, 5, math.Inf(1), math.NaN(), math.Pi, 0, 1e15, 5e-324}))
	var out strings.Builder
	if err := WriteForExcel(&out, expected); err != nil || !strings.HasPrefix(out.String(), "\uFEFF") {
		t.Fatalf("got %q, %v", out.String(), err)
	}
	if actual := mustRead(t, out.String(), Options{}); !reflect.DeepEqual(actual.Records(), expected.Records()) {
		t.Errorf("got %q", actual.Records())
	}
	if NeedsBOM(table.New(expected.Columns[1])) {
		t.Error("ASCII needs no byte order mark")
	}
}

func BenchmarkWrite(b *testing.B) {
	values, rng := make([]float64, 100_000), rand.New(rand.NewPCG(1, 2))
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	for b.Loop() {
		if err := Write(io.Discard, table.New(table.Numbers("x", values))); err != nil {
			b.Fatal(err)
		}
	}
}
