package report_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"assay"
	"assay/internal/testbrowser"
	"assay/runner/result"
)

const markup = "<b>x</b><script>console.error(1)</script>"

// writeReport writes a report with a leak, a claim, an ablation, figures and names that look like markup.
func writeReport(t *testing.T, repeats string) string {
	t.Helper()
	dir := t.TempDir()
	config := `name: page
repeats: ` + repeats + `
stages:
  data:  {use: load, path: data.csv, target: rock}
  split: {use: split}
  scale: {use: normalize}
  "<i>model": {use: knn, k: 3}
  score: {use: evaluate}
  errors: {use: plot, kind: confusion}
matrix:
  protocol: {sound: {}, "` + markup + `": {scale.fit_on: all}}
claims:
  - {says: "It beats a <u>guess</u>", metric: accuracy, beats: {metric: baseline_accuracy}}
ablate: {always: true}
`
	data := "a,b,rock\n"
	for i := range 160 {
		data += strconv.Itoa(40*(i%2)+i%11) + "," + strings.Repeat("2", i%7+1) + "," + []string{"砂岩", markup}[i%2] + "\n"
	}
	for name, text := range map[string]string{"page.yaml": config, "data.csv": data} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("ASSAY_CACHE", filepath.Join(dir, "cache"))
	outcome, err := assay.Run(t.Context(), filepath.Join(dir, "page.yaml"), assay.Options{Out: dir})
	if err != nil || outcome.Status != result.Complete {
		t.Fatal(outcome, err)
	}
	return filepath.Join(outcome.Dir, result.ReportFile)
}

func TestPageDoesNotGrowWithTrials(t *testing.T) {
	few, errFew := os.Stat(writeReport(t, "10"))
	many, errMany := os.Stat(writeReport(t, "1000"))
	if errFew != nil || errMany != nil || many.Size() > few.Size()*5/4 {
		t.Errorf("the page has %d bytes for 40 trials and %d for 4,000 (%v, %v)", few.Size(), many.Size(), errFew, errMany)
	}
}

func TestPageInChromium(t *testing.T) {
	testbrowser.SkipUnlessInstalled(t)
	ctx := testbrowser.Open(t, writeReport(t, "5"))
	type content struct {
		Text                     string
		Images, Broken, Injected int
	}
	found := testbrowser.Evaluate[content](ctx, t, `({
		Text: document.body.innerText,
		Images: document.images.length,
		Broken: [...document.images].filter(image => image.naturalWidth === 0).length,
		Injected: document.querySelectorAll("b, i, u, script").length,
	})`)
	if found.Images < 2 || found.Broken > 0 || found.Injected > 0 {
		t.Errorf("%d images, %d broken; %d elements made of the user's text", found.Images, found.Broken, found.Injected)
	}
	rest := found.Text
	for _, expected := range []string{"LEAK", "It beats a <u>guess</u>", "reproduced", markup, "baseline_accuracy", "What the leaks add",
		"Ablation", "without scale", "Pipeline", "Figures", "tables/score-predictions.csv", "Provenance", "data.csv"} {
		_, after, ok := strings.Cut(rest, expected)
		if !ok {
			t.Fatalf("the page lacks %q, or has it out of order:\n%s", expected, found.Text)
		}
		rest = after
	}
}
