package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"assay/runner/regress"
	"assay/runner/result"
)

// targetProcess is a command to kill.
type targetProcess struct {
	// prepare gives the command work to do, and returns its arguments.
	prepare func() []string
	// maxDelay is the range of delays, which narrows whenever the command finishes first.
	maxDelay  time.Duration
	killCount int
}

// TestKills kills run, baseline and clean in turn, at seeded moments. ASSAY_KILLS sets
// the number of kills.
func TestKills(t *testing.T) {
	t.Parallel()
	total, err := strconv.Atoi(os.Getenv("ASSAY_KILLS"))
	if err != nil {
		total = 12
	}
	h := newHarness(t)
	started := time.Now()
	expected := h.runConfig(smallConfig)
	duration, baseDirectory := time.Since(started), filepath.Dir(expected.Dir)
	h.runCommand("baseline", expected.Dir)
	latest := h.runConfig(smallConfig)
	targets := []*targetProcess{
		{maxDelay: duration, prepare: func() []string {
			h.requireNoError(os.RemoveAll(h.cache))
			return []string{"run", smallConfig}
		}},
		{maxDelay: duration, prepare: func() []string { return []string{"baseline", latest.Dir, "--reason", "a test"} }},
		{maxDelay: duration, prepare: func() []string {
			for i := range 20 {
				old := filepath.Join(baseDirectory, fmt.Sprintf("20000101-000000-%03d", i))
				h.requireNoError(os.RemoveAll(old))
				h.requireNoError(os.CopyFS(old, os.DirFS(latest.Dir)))
			}
			return []string{"clean", "--keep", "1", "--yes"}
		}},
	}
	rng, partial := rand.New(rand.NewPCG(1, 2)), 0
	for kills := 0; kills < total; {
		v := targets[kills%len(targets)]
		args := v.prepare()
		before, pinned := h.listCompleteRuns(baseDirectory), h.getPinnedVersion()
		// The first third of the time goes on starting the program.
		delay := time.Duration((1 + 2*rng.Float64()) / 3 * float64(v.maxDelay))
		if h.killAfter(args, delay) {
			kills, v.killCount, v.maxDelay = kills+1, v.killCount+1, v.maxDelay*11/10
		} else {
			v.maxDelay = delay
		}

		// Whatever has a manifest is whole, and nothing is lost that was not to go.
		after := h.listCompleteRuns(baseDirectory)
		if args[0] == "clean" {
			before = []string{pinned, latest.Version}
		}
		for _, version := range before {
			if !slices.Contains(after, version) {
				t.Fatalf("%s, killed after %s, lost %s", args[0], delay, version)
			}
		}
		if now := h.getPinnedVersion(); now != pinned && (args[0] != "baseline" || now != latest.Version) {
			t.Fatalf("%s, killed after %s, moved the pin from %s to %s", args[0], delay, pinned, now)
		}
		for _, version := range result.Versions(baseDirectory) {
			if !slices.Contains(after, version) {
				partial++
				h.requireNoError(os.Chtimes(filepath.Join(baseDirectory, version), time.Time{}, time.Now().Add(-2*time.Hour)))
			}
		}

		// Nothing needs unlocking, and clean takes away what the kill left.
		if args[0] == "baseline" {
			h.runCommand(args...)
		}
		latest = h.runConfig(smallConfig)
		h.assertSameMetrics(fmt.Sprintf("after %s was killed at %s", args[0], delay), expected, latest)
		h.runCommand("clean", "--keep", "1", "--keep-cache", "--yes")
		expected = h.openIntact(filepath.Join(baseDirectory, h.getPinnedVersion()))
		h.assertNoLeftovers(baseDirectory)
	}
	t.Logf("killed run %d times, baseline %d and clean %d; that left %d partial folders", targets[0].killCount, targets[1].killCount, targets[2].killCount, partial)
}

// killAfter reports whether the command was still running.
func (h *harness) killAfter(args []string, delay time.Duration) bool {
	p := h.newProcess(args...)
	h.requireNoError(p.Start())
	timer := time.AfterFunc(delay, func() { _ = p.Process.Kill() }) // It fails if the process is done.
	err := p.Wait()
	if early := timer.Stop(); err != nil && (early || p.stderr.Len() > 0) {
		h.Fatalf("%s: %v\n%s", args, err, &p.stderr)
	}
	return err != nil
}

// listCompleteRuns lists the versions that have a manifest. Each must be intact.
func (h *harness) listCompleteRuns(baseDirectory string) []string {
	return slices.DeleteFunc(result.Versions(baseDirectory), func(version string) bool {
		if _, err := os.Stat(filepath.Join(baseDirectory, version, result.ManifestFile)); err != nil {
			return true
		}
		h.openIntact(filepath.Join(baseDirectory, version))
		return false
	})
}

func (h *harness) getPinnedVersion() (version string) {
	baseline, err := regress.ReadBaseline(regress.BaselinePath(h.out, "small", ""))
	h.requireNoError(err)
	return baseline.Run.Version
}

// assertNoLeftovers expects the pinned run, the latest, and no temporary file.
func (h *harness) assertNoLeftovers(baseDirectory string) {
	if versions := result.Versions(baseDirectory); len(versions) != 2 {
		h.Fatalf("clean left %q", versions)
	}
	h.requireNoError(filepath.WalkDir(h.out, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && filepath.Ext(entry.Name()) == ".tmp" {
			h.Fatalf("clean left %s", path)
		}
		return err
	}))
}
