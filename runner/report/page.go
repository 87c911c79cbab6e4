package report

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"assay/internal/grid"
	"assay/internal/message"
	"assay/runner/analysis"
	"assay/runner/result"
	"assay/table"
)

// The page shows the start of a long list, and says where the rest is.
const (
	maxRows         = 200
	maxExpandedRows = 24
	maxPreview      = 12
	maxColumns      = 16
	maxWarnings     = 30
	maxCellLabel    = 3
)

//go:embed page.html
var pageText string

// statusLabels holds the messages for a verdict's outcome and a run's status.
var statusLabels = map[string]string{
	result.Reproduced: message.Mark("reproduced"), result.NotReproduced: message.Mark("not reproduced"),
	result.Inconclusive: message.Mark("inconclusive"), result.NotJudged: message.Mark("not judged"),
	string(result.Complete): message.Mark("complete"), string(result.Failed): message.Mark("failed"),
}

// parsePage returns the page's template. In it, t translates a message and formats any
// arguments, and count is message.Language.TranslateCount.
func parsePage(language message.Language) (*template.Template, error) {
	return template.New("page").Funcs(template.FuncMap{
		"t":     language.Format,
		"count": func(noun string, count int) string { return language.TranslateCount(count, noun) },
		"translateStatus": func(status any) string {
			return cmp.Or(language.Translate(statusLabels[fmt.Sprint(status)]), fmt.Sprint(status))
		},
		"truncate":   truncateGrid,
		"listCells":  CellList,
		"hyphenate":  func(s string) string { return strings.ReplaceAll(s, " ", "-") },
		"splitWords": func(s string) []string { return strings.SplitAfter(s, "_") },
		"isMark":     func(s string) bool { return strings.HasPrefix(s, "LEAK") || strings.HasSuffix(s, "FAILED") },
		// In an image, a figure can run no script and cannot clash with another's ids.
		"encodeImage": func(svg []byte) template.URL {
			return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))
		},
	}).Parse(pageText)
}

// view holds the first rows of a table.
type view struct {
	*grid.Grid
	Right []bool
	// More counts the rows that are left out.
	More int
}

func truncateGrid(g *grid.Grid) view {
	v := view{Grid: &grid.Grid{Header: g.Header, Rows: g.Rows[:min(len(g.Rows), maxRows)]}, More: max(0, len(g.Rows)-maxRows)}
	for j := range g.Header {
		v.Right = append(v.Right, v.Numeric(j))
	}
	return v
}

type preview struct {
	Sheet
	View        view
	MoreColumns int
}

func newPreview(s Sheet) preview {
	columns := s.Columns[:min(len(s.Columns), maxColumns)]
	g := grid.New(table.New(columns...).Names()...)
	for i := range min(s.Len(), maxPreview) {
		row := make([]string, len(columns))
		for j, c := range columns {
			row[j] = c.String(i)
			if c.Kind == table.Number && len(row[j]) > 9 && c.Values[i] != math.Trunc(c.Values[i]) {
				row[j] = analysis.Format(c.Values[i])
			}
		}
		g.Add(row...)
	}
	p := preview{Sheet: s, View: truncateGrid(g), MoreColumns: len(s.Columns) - len(columns)}
	p.View.More = s.RowCount - len(g.Rows)
	return p
}

// CellList names the first few of a warning's cells.
func CellList(r result.Warning) string {
	if len(r.Cells) <= maxCellLabel {
		return strings.Join(r.Cells, "; ")
	}
	return strings.Join(r.Cells[:maxCellLabel], "; ") + "; and " + table.FormatNumber(float64(len(r.Cells)-maxCellLabel)) + " more"
}

type comparisons struct {
	Title, About, Path string
	*grid.Grid
}

// Collapsed reports whether the table is long enough to push the figures out of sight.
func (c comparisons) Collapsed() bool { return len(c.Rows) > maxExpandedRows }

// claim is the verdicts of one claim.
type claim struct {
	Says     string
	Verdicts []result.Verdict
	More     int
}

type page struct {
	*result.Manifest
	Language        message.Language
	Overview        []string
	Trials          int
	Leaking         bool
	Claims          []claim
	Headlines       []analysis.Headline
	Comparisons     []comparisons
	CannotRun       []analysis.Cell
	Notes, Failures []result.Warning
	MoreNotes       int
	Diagrams        []diagram
	Pictures        []Picture
	Previews        []preview
}

// HTML writes the page, which is one file and needs no network.
func (r *Report) HTML(w io.Writer) error {
	a, m := r.Analysis, r.Manifest
	p := page{
		Manifest: m, Language: a.Graph.Plan.Language, Overview: a.BuildOverview(), Trials: a.Graph.Plan.Trials(), Leaking: a.HasLeaks(), Headlines: a.Headlines, Diagrams: buildDiagrams(a),
		Notes: m.Notes[:min(len(m.Notes), maxWarnings)], MoreNotes: max(0, len(m.Notes)-maxWarnings),
		Failures: m.Failures[:min(len(m.Failures), maxWarnings)],
		Pictures: slices.DeleteFunc(slices.Clone(r.Pictures), func(p Picture) bool { return p.SVG == nil }),
	}
	for _, v := range a.Verdicts {
		if len(p.Claims) == 0 || p.Claims[len(p.Claims)-1].Says != v.Says {
			p.Claims = append(p.Claims, claim{Says: v.Says})
		}
		if c := &p.Claims[len(p.Claims)-1]; len(c.Verdicts) < maxRows {
			c.Verdicts = append(c.Verdicts, v)
		} else {
			c.More++
		}
	}
	for _, c := range []comparisons{
		{message.Mark("What the leaks add"), message.Mark("Each leaking cell minus the one that differs only in its leak options, on the same test rows."),
			"tables/leaks.csv", a.BuildComparisonGrid(a.LeakEffects)},
		{message.Mark("Ablation"), message.Mark("Each variant minus the full pipeline, on the same splits and seeds."),
			"tables/ablation.csv", a.BuildComparisonGrid(a.Ablations)},
		{message.Mark("Differences between cells"), message.Mark("Each cell minus the first on each axis. Cells with other test rows are not paired."),
			"tables/comparisons.csv", a.BuildComparisonGrid(a.Comparisons)},
		{message.Mark("All pairs of methods"), message.Mark("Each method minus each earlier one, on the same test rows."),
			"tables/pairs.csv", a.BuildComparisonGrid(a.Pairs)},
	} {
		if len(c.Rows) > 0 {
			p.Comparisons = append(p.Comparisons, c)
		}
	}
	for _, c := range a.Cells {
		if c.Needed != "" && len(p.CannotRun) < maxWarnings {
			p.CannotRun = append(p.CannotRun, c)
		}
	}
	for _, s := range r.Sheets {
		p.Previews = append(p.Previews, newPreview(s))
	}
	pageTemplate, err := parsePage(p.Language)
	if err != nil {
		return err
	}
	return pageTemplate.Execute(w, p)
}
