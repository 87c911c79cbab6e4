package stages_test

import (
	"encoding"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"assay/runner/model"
	"assay/runner/stage"
)

var update = flag.Bool("update", false, "rewrite testdata/schema")

// TestSavedSchemaIsPinned compares the keys and types of everything in a model file with
// testdata/schema. A line there may be added, with -update, but never changed or removed.
func TestSavedSchemaIsPinned(t *testing.T) {
	types := stage.FittedTypes()
	types["model-file"] = reflect.TypeFor[model.Model]()
	for name, savedType := range types {
		actual := strings.Join(slices.Sorted(slices.Values(describeType(t, name, savedType, nil))), "\n") + "\n"
		path := filepath.Join("testdata", "schema", name+".txt")
		if *update {
			if err := os.WriteFile(path, []byte(actual), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if expected, err := os.ReadFile(path); err != nil || string(expected) != actual {
			t.Errorf("the schema of %s differs from %s (error: %v); it is now:\n%s", name, path, err, actual)
		}
	}
	paths, _ := filepath.Glob(filepath.Join("testdata", "schema", "*.txt"))
	if len(paths) != len(types) {
		t.Errorf("%d schemas are pinned, but %d types are registered", len(paths), len(types))
	}
}

// describeType returns a line for each value that can be saved under path.
func describeType(t *testing.T, path string, savedType reflect.Type, ancestors []reflect.Type) []string {
	switch kind := savedType.Kind(); {
	case slices.Contains(ancestors, savedType):
		return []string{path + " recursive"}
	case kind == reflect.Pointer:
		return describeType(t, path, savedType.Elem(), ancestors)
	case savedType.Implements(reflect.TypeFor[cbor.Marshaler]()):
		return []string{path + " fitted"}
	case kind == reflect.Slice && savedType.Implements(reflect.TypeFor[encoding.BinaryMarshaler]()):
		return []string{path + " packed " + savedType.Elem().Kind().String()}
	case kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map:
		return describeType(t, path+"[]", savedType.Elem(), ancestors)
	case kind != reflect.Struct:
		return []string{path + " " + kind.String()}
	}
	var lines []string
	isArray := false
	for i := range savedType.NumField() {
		field := savedType.Field(i)
		key, flags, _ := strings.Cut(field.Tag.Get("cbor"), ",")
		fieldPath := path + "." + key
		switch {
		case flags == "toarray":
			isArray = true
			continue
		case key == "-" || !field.IsExported() && !field.Anonymous:
			continue
		case isArray:
			fieldPath = fmt.Sprint(path, ".", i-1)
		case field.Anonymous && key == "":
			fieldPath = path
		case key == "":
			t.Errorf("%v.%s is saved, but has no key in a cbor tag", savedType, field.Name)
		}
		lines = append(lines, describeType(t, fieldPath, field.Type, append(ancestors, savedType))...)
	}
	return lines
}
