package result

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/atomicfile"
)

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeSampleRun(t testing.TB, baseDirectory string) *Writer {
	w, err := Create(baseDirectory)
	requireNoError(t, err)
	requireNoError(t, w.Add("tables/a.csv", atomicfile.WriteBytes([]byte("a\n1\n"))))
	cell := Cell{Values: []string{"svr"}, Metrics: []Metric{{Name: "mre", Mean: Number(math.Inf(1))}}}
	requireNoError(t, w.Finish(&Manifest{Status: Complete, Axes: []string{"method"}, Cells: []Cell{cell}}))
	return w
}

func TestVersionsSortByOrderOfWriting(t *testing.T) {
	baseDirectory := t.TempDir()
	expected := []string{"29990101-235959-999"} // As if the clock had since been set back.
	requireNoError(t, os.Mkdir(filepath.Join(baseDirectory, expected[0]), 0o777))
	for range 3 {
		expected = append(expected, filepath.Base(writeSampleRun(t, baseDirectory).Dir))
	}
	f, warnings, err := Find(baseDirectory, "", "")
	if !slices.Equal(Versions(baseDirectory), expected) || err != nil || len(warnings) > 0 || f.Version != expected[3] {
		t.Fatalf("%q were written, and there are %q: %v", expected, Versions(baseDirectory), err)
	}
	if mean := f.Cells[0].Metrics[0].Mean; !math.IsNaN(float64(mean)) {
		t.Errorf("a mean that is not finite came back as %v", mean)
	}
}

func TestNothingIsWrittenOrReadOutsideTheFolder(t *testing.T) {
	w := writeSampleRun(t, t.TempDir())
	f, err := Open(w.Dir)
	requireNoError(t, err)
	for _, name := range []string{"../x", "tables/../../x", "/x", ""} {
		f.Files[name] = "listed"
		if _, err := f.ReadFile(name); err == nil || !strings.Contains(err.Error(), "has no") || w.Add(name, atomicfile.WriteBytes(nil)) == nil {
			t.Errorf("%q was accepted: %v", name, err)
		}
	}
}

func TestUnusableManifests(t *testing.T) {
	dir := t.TempDir()
	for text, expected := range map[string]string{
		"":                                "line 1: unexpected EOF",
		"{\"format\": 1,\n\"format\": 1}": "line 2: duplicate",
		"{\n\n<<<<<<< HEAD":               "line 3: invalid character",
		"null":                            "lacks a format",
		`{"format": 99, "cells": true}`:   "use a newer assay",
		`{"format": 1, "status": "complete", "cells": [{"values": ["a"]}]}`: "do not match its axes",
	} {
		requireNoError(t, os.WriteFile(filepath.Join(dir, ManifestFile), []byte(text), 0o666))
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "is damaged") || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q gives %v, expected %s", text, err, expected)
		}
	}
}

func FuzzManifest(f *testing.F) {
	dir := writeSampleRun(f, f.TempDir()).Dir
	data, err := os.ReadFile(filepath.Join(dir, ManifestFile))
	requireNoError(f, err)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		folder := &Folder{Dir: dir}
		if folder.decodeJSON(data) != nil {
			return
		}
		if intact := len(folder.Files) - len(folder.Altered()); intact > 1 {
			t.Errorf("%d files pass as intact, and the folder has one", intact)
		}
		requireNoError(t, WriteJSON(io.Discard, folder.Manifest))
	})
}
