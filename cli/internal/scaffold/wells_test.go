package scaffold

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assay/runner/config"
	"assay/table"
	"assay/table/las"
	"assay/table/synth"
)

// writeWells writes three LAS files, whose curves have names that say nothing. The first 60 samples have no label.
func writeWells(t *testing.T) (directory string) {
	t.Helper()
	directory = t.TempDir()
	for index := range 3 {
		well, err := synth.Wells(index, 1, 1).Make(t.Context(), 240)
		if err != nil {
			t.Fatal(err)
		}
		rng, depth := rand.New(rand.NewPCG(1, uint64(index))), well.Column("DEPTH").Values
		columns := []*table.Column{well.Column("DEPTH"), well.Column("GR"), well.Column("NPHI"), well.Column("DTS"), well.Column("RDEP"), well.Column("lithology")}
		for k, getValue := range []func(i int) float64{
			func(i int) float64 { return float64(1 + i/70%2) },                                  // C0 is a confidence code.
			func(i int) float64 { return 0*well.Column("lithology").Values[i] + rng.Float64() }, // C1 is a confidence.
			func(i int) float64 { return depth[i] / 0.3048 },                                    // C2 is the depth in feet.
			func(i int) float64 { return 30 - 0.9*depth[i] },                                    // C3 is the vertical depth.
		} {
			values := make([]float64, well.Len())
			for i := range values {
				if i < 60 {
					well.Column("lithology").Values[i] = math.NaN()
				}
				values[i] = getValue(i)
			}
			columns = append(columns, table.Numbers(fmt.Sprint("C", k), values))
		}
		var text bytes.Buffer
		if _, err := las.Write(&text, table.New(columns...), table.Header{}, fmt.Sprint("W", index)); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(directory, fmt.Sprint(index, ".las")), text.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return directory
}

func TestWells(t *testing.T) {
	t.Setenv("ASSAY_CACHE", t.TempDir())
	directory := writeWells(t)
	costs := "actual,30000,65000,65030,70000\n30000,0,3,2,3\n65000,3,0,2,3\n65030,2,2,0,3\n70000,3,3,3,0\n"
	for name, text := range map[string]string{"a.csv": costs, "b.csv": strings.Replace(costs, "30000,0,", "30000,90,", 1)} {
		if err := os.WriteFile(filepath.Join(directory, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for target, expectedParts := range map[string][]string{
		"lithology": {"C1,  # Present just where", "C0,  # Constant over", "C2,  # A depth", "&logs [GR, NPHI, DTS, log_RDEP]", "decide, costs: {path: a.csv}"},
		"DTS":       {"by: group, folds: 3", "smooth, rows: 5", "kind: parity", "kind: tracks"},
	} {
		request := Request{Paths: []string{directory}, Dir: directory, Target: target, Reading: &config.Node{Kind: config.Mapping}}
		text, _, err := Write(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		for _, expected := range expectedParts {
			if !strings.Contains(text, expected) {
				t.Errorf("the config for %s lacks %q:\n%s", target, expected, text)
			}
		}
		if strings.Contains(text, "C3") {
			t.Errorf("the vertical depth is dropped, or taken for a log:\n%s", text)
		}
		runConfig(t, strings.Replace(text, "rounds: 300", "rounds: 10", 1), directory)
	}
}
