package regress_test

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assay/internal/atomicfile"
	"assay/internal/testbrowser"
	"assay/runner/figure"
	"assay/runner/regress"
	"assay/runner/result"
)

const markup = `"><b>x</b></script><script>console.error(1)</script>`

// writePage writes three runs whose names, labels, options and cells look like markup, and their page.
func writePage(t *testing.T) string {
	t.Helper()
	out := t.TempDir()
	for i, k := range []int{9, 100, 10} {
		w, err := result.Create(filepath.Join(out, "a #1%"))
		if err != nil {
			t.Fatal(err)
		}
		err = errors.Join(w.Add(result.ReportFile, atomicfile.WriteBytes([]byte("report"))), w.Finish(&result.Manifest{
			Status: result.Complete, Name: markup, Label: fmt.Sprint(markup, i), Profile: markup, Overrides: []string{"title=" + markup}, Axes: []string{"method"},
			Config: fmt.Sprintf("seed: 1\nstages: {model: {k: %d}, '<i>plot': {title: '%s%d'}}", k, markup, i),
			Cells: []result.Cell{
				{Values: []string{markup}, Metrics: []result.Metric{{Stage: "score", Name: "r2", Better: "higher", Mean: []result.Number{0.5, -2, -10}[i]}}},
				{Values: []string{"leaking"}, Metrics: []result.Metric{{Stage: "score", Name: "r2", Better: "higher", Mean: 1, Leak: true}}},
			},
		}))
		if err != nil {
			t.Fatal(err)
		}
	}
	runs, runsErr := regress.Runs(t.Context(), out)
	painter, painterErr := figure.NewPainter(figure.Settings{}, t.TempDir())
	if err := errors.Join(runsErr, painterErr); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(out, "runs.html")
	if err := atomicfile.Replace(path, func(w io.Writer) error { return regress.WritePage(t.Context(), w, runs, out, painter) }); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPageInChromium(t *testing.T) {
	testbrowser.SkipUnlessInstalled(t)
	ctx := testbrowser.Open(t, writePage(t))
	type content struct {
		Header, Links            []string
		Images, Broken, Injected int
	}
	page := testbrowser.Evaluate[content](ctx, t, `({
		Header: [...document.querySelectorAll("th")].map(th => th.textContent),
		Links: [...document.querySelectorAll("td a")].map(a => a.href),
		Images: document.images.length,
		Broken: [...document.images].filter(image => image.naturalWidth === 0).length,
		Injected: document.querySelectorAll("b, i").length + document.scripts.length - 1,
	})`)
	const expectedHeader = "Version|Label|r2|Best cell|Status|Profile|Seconds|Overrides|<i>plot.title|model.k"
	if strings.Join(page.Header, "|") != expectedHeader || len(page.Links) != 3 || page.Images != 1 || page.Broken > 0 || page.Injected > 0 {
		t.Fatalf("the page has %+v", page)
	}
	for _, link := range page.Links {
		target, err := url.Parse(link)
		if err != nil {
			t.Fatal(err)
		}
		if content, err := os.ReadFile(filepath.FromSlash(target.Path)); string(content) != "report" {
			t.Errorf("the link %s does not lead to a report: %v", link, err)
		}
	}
	for _, c := range [][2]string{
		{"model.k", "9|10|100"}, {"model.k", "100|10|9"}, {"r2", "-10|-2|0.5000"}, {"Label", markup + "0|" + markup + "1|" + markup + "2"},
	} {
		actual := testbrowser.Evaluate[string](ctx, t, fmt.Sprintf(`document.querySelectorAll("th button")[%d].click();
			[...document.querySelectorAll("tbody tr")].map(row => row.cells[%[1]d].textContent).join("|")`, slices.Index(page.Header, c[0])))
		if actual != c[1] {
			t.Errorf("after a click on %s, its column is %s, expected %s", c[0], actual, c[1])
		}
	}
}
