package regress

import (
	"fmt"
	"slices"
	"strings"

	"assay/internal/grid"
	"assay/runner/analysis"
	"assay/runner/result"
)

// MultipleComparison compares each of several runs with the first.
type MultipleComparison struct {
	Comparisons []*Comparison
	// headings names every run.
	headings []string
}

// CompareAll compares runs[1:] with runs[0].
func CompareAll(runs []*result.Manifest, tolerances Tolerances) *MultipleComparison {
	m := &MultipleComparison{}
	for i, run := range runs {
		heading := run.Version
		if run.Label != "" {
			heading += " (" + run.Label + ")"
		}
		m.headings = append(m.headings, heading)
		if i > 0 {
			m.Comparisons = append(m.Comparisons, Compare(runs[0], run, tolerances))
		}
	}
	return m
}

// buildGrid has a value and a status for each run, and a row for each metric that is not the same in
// all of them. Regressions come first.
func (m *MultipleComparison) buildGrid() (g *grid.Grid, omittedCount int) {
	const keyLength = 3
	type entry struct {
		values               []string
		differs, isRegressed bool
	}
	var entries []*entry
	byKey := map[[keyLength]string]*entry{}
	for i, c := range m.Comparisons {
		for _, r := range c.Rows {
			key := [keyLength]string{r.Cell, r.Stage, r.Metric}
			if byKey[key] == nil {
				byKey[key] = &entry{values: append(key[:], make([]string, 2*len(m.headings)-1)...)}
				entries = append(entries, byKey[key])
			}
			e := byKey[key]
			if r.Status != Added {
				e.values[keyLength] = analysis.Format(float64(r.Old))
			}
			var marks []string
			if r.Status != Same && r.Status != Changed {
				marks = append(marks, string(r.Status))
			}
			if r.Leak {
				marks = append(marks, "LEAK")
			}
			valueIndex := keyLength + 1 + 2*i
			e.values[valueIndex+1] = strings.Join(marks, ", ")
			if r.Status != Missing {
				e.values[valueIndex] = analysis.Format(float64(r.New))
			}
			e.differs, e.isRegressed = e.differs || r.Status != Same, e.isRegressed || r.Status.Regressed()
		}
	}
	var regressed, others [][]string
	for _, e := range entries {
		if e.isRegressed {
			regressed = append(regressed, e.values)
		} else if e.differs {
			others = append(others, e.values)
		}
	}
	rows := slices.Concat(regressed, others)
	g = grid.New("cell", "stage", "metric", m.headings[0])
	for _, heading := range m.headings[1:] {
		g.Header = append(g.Header, heading, "status")
	}
	g.Rows = rows[:min(len(rows), maxRows)]
	return g.WithoutEmptyColumns(), len(rows) - len(g.Rows)
}

// Format returns the comparison for a terminal, or as Markdown.
func (m *MultipleComparison) Format(markdown bool) string {
	style := plainMarkup
	if markdown {
		style = markdownMarkup
	}
	var parts []string
	for _, c := range m.Comparisons {
		parts = append(append(parts, c.formatChanges(style)...), c.formatConclusion()+"\n")
	}
	g, omittedCount := m.buildGrid()
	if len(g.Rows) > 0 {
		parts = append(parts, style.heading+style.escape(fmt.Sprintf("The metrics that differ, against %s", m.headings[0]))+"\n")
	}
	return strings.Join(append(parts, style.formatRows(g, omittedCount)...), "\n")
}
