package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/runner/result"
	"assay/runner/stage"
)

const smallConfig = "testdata/small.yaml"

func TestSameBytes(t *testing.T) {
	for name, args := range map[string][]string{
		"gas": {"../../configs/gas.yaml", "--set", "repeats=2", "--set", "model.search.particles=10", "--set", "model.search.iterations=20",
			"--set", "outputs={figures: [], models: false, workbook: false, report: false}"},
		"learners": {"testdata/learners.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHarness(t)
			with := func(more ...string) *result.Folder { return h.runConfig(slices.Concat(args, more)...) }
			expected := with("--jobs", "1", "--no-cache")
			h.assertSameMetrics("with 8 jobs", expected, with("--jobs", "8", "--no-cache"))
			with("--set", "repeats=1")
			h.assertSameMetrics("with 2 jobs and half a cache", expected, with("--jobs", "2"))
			h.assertSameMetrics("with a warm cache", expected, with())
			for _, off := range []string{"cpu.avx512f=off", "cpu.avx2=off", "cpu.fma=off", "cpu.all=off"} {
				h.env = []string{"GODEBUG=" + off}
				h.assertSameMetrics("with "+off, expected, with("--no-cache"))
			}
		})
	}
}

func TestSameBytesCoversEveryLearner(t *testing.T) {
	config, err := os.ReadFile("testdata/learners.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, def := range stage.Defs() {
		// The bytes of command are another program's, and persistence only copies a value.
		if def.Name == "command" || def.Name == "persistence" {
			continue
		}
		if kind := def.Kind(); (kind == "learner" || kind == "resampler") && !strings.Contains(string(config), ": "+def.Name) {
			t.Errorf("testdata/learners.yaml does not use %s", def.Name)
		}
	}
}

// It runs alone: a program cannot start while another test's fork holds its file open.
func TestAnotherProgramRerunsEverything(t *testing.T) {
	h := newHarness(t)
	expected := h.runConfig(smallConfig)
	code, err := os.ReadFile(h.program)
	h.requireNoError(err)
	h.program = filepath.Join(t.TempDir(), "assay.exe")
	h.requireNoError(os.WriteFile(h.program, append(code, 0), 0o777))
	if plan := h.runCommand("plan", smallConfig).stdout.String(); !strings.Contains(plan, "the program changed") {
		t.Errorf("the plan gives no reason:\n%s", plan)
	}
	actual := h.runConfig(smallConfig)
	h.assertSameMetrics("with another program", expected, actual)
	if strings.Contains(h.readFile(actual, result.TimingsFile), "cached") {
		t.Error("it used the other program's results")
	}
}

func TestEightAtOnce(t *testing.T) {
	t.Parallel()
	h := newHarness(t)
	var all []*process
	for range 8 {
		p := h.newProcess("run", smallConfig)
		h.requireNoError(p.Start())
		all = append(all, p)
	}
	directories := map[string]bool{}
	expected := h.runConfig(smallConfig, "--no-cache")
	for _, p := range all {
		if err := p.Wait(); err != nil || p.stderr.Len() > 0 {
			t.Fatalf("%v\n%s", err, &p.stderr)
		}
		h.assertSameMetrics("beside other runs", expected, h.openIntact(p.resultFolder()))
		directories[p.resultFolder()] = true
	}
	if len(directories) != 8 {
		t.Errorf("eight runs wrote %d folders", len(directories))
	}
	h.assertSameMetrics("with the cache that they left", expected, h.runConfig(smallConfig))
}
