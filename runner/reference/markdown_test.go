package reference_test

import (
	"flag"
	"os"
	"testing"

	"assay/runner/reference"
	_ "assay/stages"
)

//go:generate go test . -run TestPageIsCurrent -update

var update = flag.Bool("update", false, "rewrite docs/stages.md")

func TestPageIsCurrent(t *testing.T) {
	const path = "../../docs/stages.md"
	if *update {
		if err := os.WriteFile(path, []byte(reference.Markdown()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != reference.Markdown() {
		t.Errorf("%s is out of date (%v); run go generate ./runner/reference", path, err)
	}
}

func TestEverythingIsDescribed(t *testing.T) {
	for _, s := range reference.Stages() {
		for _, o := range s.Options {
			if o.Doc == "" {
				t.Errorf("%s: the option %s has no doc tag", s.Name, o.Name)
			}
		}
		for _, m := range s.Metrics {
			if m.Doc == "" {
				t.Errorf("%s: the metric %s has no Doc", s.Name, m.Name)
			}
		}
	}
}
