package stages_test

import (
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"testing"

	"assay/runner/stage"
	"assay/stages/internal/fixture"
	"assay/table"
)

// The release of format 1 encoded these transforms, so never regenerate the file. Narrow
// removes them from saved models, so the fixtures in cli/testdata cannot hold them.
func TestFormat1TransformsKeepTheirMeaning(t *testing.T) {
	expected := map[string]string{
		"columns":     "4 rows, features [a c], views []",
		"filter":      "2 rows, features [a b c], views []",
		"impute-drop": "3 rows, features [a b c], views []",
		"views":       "4 rows, features [a b c], views [[a] [b]]",
		"reduction":   "4 rows, features [a], views []",
		"ablate":      "4 rows, features [a c], views []",
	}
	text, err := os.ReadFile("testdata/format1/transforms.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		name, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
		encoded, _ := hex.DecodeString(digits)
		var saved stage.Saved[stage.Transform]
		if err := stage.Unmarshal(encoded, &saved); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		in := fixture.ParseTable("a,b,c,y;1,3,1,0;2,1,,0;3,4,1,1;4,1,2,1").WithRoles(table.Roles{Target: "y"})
		out, err := saved.Value.Apply(stage.NewEnv(t.Context(), 1, nil), in)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if actual := fmt.Sprintf("%d rows, features %v, views %v", out.Len(), out.Features, out.Views); actual != expected[name] {
			t.Errorf("%s: got %s, expected %s", name, actual, expected[name])
		}
	}
}

func TestUnknownKeyIsRejected(t *testing.T) {
	encoded, _ := stage.Marshal(map[string]any{"Type": "scaling", "Value": map[string]any{"Columns": []any{map[string]any{"Center": 1}}}})
	var saved stage.Saved[stage.Transform]
	if err := stage.Unmarshal(encoded, &saved); err == nil {
		t.Errorf("a renamed key was ignored: %+v", saved.Value)
	}
}
