package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"assay/runner/result"
)

// These tests run the program as it is shipped.
var buildProgram = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDirectory, "assay.exe")
	if output, err := exec.Command("go", "build", "-o", path, ".").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return path, nil
})

var buildDirectory string

func TestMain(m *testing.M) {
	var err error
	if buildDirectory, err = os.MkdirTemp("", "assay-test"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(buildDirectory) }()
	m.Run()
}

// harness is a cache and a directory of results.
type harness struct {
	*testing.T
	program, cache, out string
	env                 []string
}

func newHarness(t *testing.T) *harness {
	h := &harness{T: t, cache: t.TempDir(), out: t.TempDir()}
	var err error
	h.program, err = buildProgram()
	h.requireNoError(err)
	return h
}

func (h *harness) requireNoError(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// process is one call of the program, and what it has printed.
type process struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
}

func (h *harness) newProcess(args ...string) *process {
	p := &process{Cmd: exec.CommandContext(h.Context(), h.program, append(args, "--out", h.out)...)}
	p.Env = append(append(os.Environ(), "ASSAY_CACHE="+h.cache, "ASSAY_OFFLINE=1"), h.env...)
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	return p
}

// resultFolder returns the last line of stdout.
func (p *process) resultFolder() string {
	text := strings.TrimSpace(p.stdout.String())
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// runCommand runs a command that must succeed.
func (h *harness) runCommand(args ...string) *process {
	h.Helper()
	p := h.newProcess(args...)
	if err := p.Run(); err != nil {
		h.Fatalf("%s: %v\n%s%s", args, err, &p.stdout, &p.stderr)
	}
	return p
}

// openIntact opens a result folder that must be complete, with every file as it was written.
func (h *harness) openIntact(dir string) *result.Folder {
	h.Helper()
	f, err := result.Open(dir)
	h.requireNoError(err)
	if altered := f.Altered(); f.Status != result.Complete || len(altered) > 0 {
		h.Fatalf("%s is %s, and these files are altered: %q", dir, f.Status, altered)
	}
	return f
}

func (h *harness) runConfig(args ...string) *result.Folder {
	h.Helper()
	return h.openIntact(h.runCommand(append([]string{"run"}, args...)...).resultFolder())
}

func (h *harness) readFile(f *result.Folder, name string) string {
	h.Helper()
	data, err := f.ReadFile(name)
	h.requireNoError(err)
	return string(data)
}

// assertSameMetrics expects two runs to have the same metrics, byte for byte.
func (h *harness) assertSameMetrics(when string, expected, actual *result.Folder) {
	h.Helper()
	expectedLines, actualLines := strings.SplitAfter(h.readFile(expected, result.MetricsFile), "\n"), strings.SplitAfter(h.readFile(actual, result.MetricsFile), "\n")
	if len(expectedLines) != len(actualLines) || len(expectedLines) < 3 {
		h.Fatalf("%s, metrics.csv has %d lines, and had %d", when, len(actualLines), len(expectedLines))
	}
	for i := range expectedLines {
		if expectedLines[i] != actualLines[i] {
			h.Errorf("%s, metrics.csv has\n%sinstead of\n%s", when, actualLines[i], expectedLines[i])
			return
		}
	}
}
