package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

var project = os.DirFS("../..")

// listFiles lists the project's own files that have an extension.
func listFiles(t *testing.T, extension string) (names []string) {
	t.Helper()
	err := fs.WalkDir(project, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case d.IsDir() && (d.Name()[0] == '.' || d.Name() == "testdata" || name == "reports" || name == "dist" || name == "bench/work"):
			return fs.SkipDir
		case path.Ext(name) == extension:
			names = append(names, name)
		}
		return nil
	})
	if err != nil || len(names) == 0 {
		t.Fatalf("found %d %s files: %v", len(names), extension, err)
	}
	return names
}

// layers lists the top-level directories from the top down, with "." for the root package.
// A package may import its own directory's packages, and those of later directories.
var layers = []string{"bench", "cmd", "cluster", ".", "cli", "stages", "runner", "table", "learn", "configs", "data", "internal"}

// findLayer returns the index in layers of a directory's top-level ancestor.
func findLayer(t *testing.T, directory string) int {
	t.Helper()
	topLevel, _, _ := strings.Cut(directory, "/")
	layer := slices.Index(layers, topLevel)
	if layer < 0 {
		t.Fatalf("%s is not under any of %q", directory, layers)
	}
	return layer
}

// listImports maps each package directory to the import paths of its files other than tests.
func listImports(t *testing.T) map[string][]string {
	t.Helper()
	imports := map[string][]string{}
	for _, name := range listFiles(t, ".go") {
		if strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "tools/") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join("../..", name), nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		paths := imports[path.Dir(name)]
		for _, spec := range file.Imports {
			paths = append(paths, strings.Trim(spec.Path.Value, `"`))
		}
		imports[path.Dir(name)] = paths
	}
	return imports
}

func TestImportsRunDown(t *testing.T) {
	for directory, imports := range listImports(t) {
		layer := findLayer(t, directory)
		for _, imported := range imports {
			importedDirectory, isInModule := strings.CutPrefix(imported+"/", "assay/")
			if isInModule && findLayer(t, path.Clean(importedDirectory)) < layer {
				t.Errorf("%s imports %s, which is in a higher layer", directory, imported)
			}
			if strings.HasPrefix(imported, "go.temporal.io/") && layers[layer] != "cluster" {
				t.Errorf("%s imports %s, but only cluster may import Temporal", directory, imported)
			}
		}
	}
}

func TestStagesImportsEveryFamily(t *testing.T) {
	imports := listImports(t)
	for directory := range imports {
		if path.Dir(directory) == "stages" && !slices.Contains(imports["stages"], "assay/"+directory) {
			t.Errorf("stages does not import %s, so its stages are not registered", directory)
		}
	}
}
