package analysis

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"assay/internal/grid"
	"assay/internal/message"
	"assay/internal/set"
	"assay/runner/plan"
	"assay/runner/stage"
)

// maxFallbackColumns is the number of metrics that a headline shows if none is a score or claimed.
const maxFallbackColumns = 3

// Headline is the main table of an experiment, for people to read.
type Headline struct {
	Experiment string
	*grid.Grid
	// Footnotes holds what a reader of the table must also know, as sentences.
	Footnotes []string
}

// Column names a metric of a stage.
type Column struct{ Stage, Metric string }

func (s *Series) column() Column { return Column{s.Stage, s.Name} }

// isModelScore reports whether s scores the model itself, and not a predictor that it is compared with.
func (s *Series) isModelScore() bool {
	if s.pooled != nil {
		return s.pooled.prefix == ""
	}
	return s.IsScore()
}

// ListColumns returns an experiment's main metrics: the scores that claims name, its other
// scores, and then the other metrics that claims name. The first is the primary metric.
func (a *Analysis) ListColumns(e *plan.Experiment) []Column {
	if columns, ok := a.columns[e]; ok {
		return columns
	}
	var scores, undirected, claimed, rest []Column
	add := func(list *[]Column, s *Series) {
		if !slices.Contains(scores, s.column()) && !slices.Contains(undirected, s.column()) && !slices.Contains(*list, s.column()) {
			*list = append(*list, s.column())
		}
	}
	var claimedSeries []*Series
	for _, q := range a.Graph.Plan.Questions {
		if s := a.FindSeries(q.Subject.Cell, q.Subject.Stage, q.Metric); s != nil && s.Cell.Experiment == e {
			claimedSeries = append(claimedSeries, s)
			if s.IsScore() {
				add(&scores, s)
			}
		}
	}
	for _, c := range e.Cells {
		for _, s := range a.Cells[c.Index].Series {
			switch {
			case !s.isModelScore():
				add(&rest, s)
			case s.IsScore():
				add(&scores, s)
			default:
				add(&undirected, s)
			}
		}
	}
	for _, s := range claimedSeries {
		add(&claimed, s)
	}
	columns := slices.Concat(scores, undirected, claimed)
	if len(columns) == 0 {
		columns = rest[max(0, len(rest)-maxFallbackColumns):]
	}
	a.columns[e] = columns
	return columns
}

// buildHeadlines returns one for each experiment that reported a metric. Among several, one
// that only fits models to all rows has no test score, and is left out.
func (a *Analysis) buildHeadlines() []Headline {
	var all []Headline
	for _, e := range a.Graph.Plan.Experiments {
		if columns := a.ListColumns(e); len(columns) > 0 && (len(a.Graph.Plan.Experiments) == 1 || !isFitOnly(e)) {
			all = append(all, a.buildHeadline(e, columns))
		}
	}
	return all
}

func isFitOnly(e *plan.Experiment) bool {
	return !slices.ContainsFunc(e.Cells, func(c *plan.Cell) bool {
		last := c.Stages[len(c.Stages)-1]
		return !last.Predicts() || last.Split != nil
	})
}

// insertCompanions returns columns with the primary metric of each other predictor after the first.
func (a *Analysis) insertCompanions(e *plan.Experiment, columns []Column) []Column {
	primary, prefixes := columns[0], []string{stage.Train, stage.Supervised, stage.Baseline, stage.BaselineBy}
	for _, c := range e.Cells {
		for _, s := range a.Cells[c.Index].Series {
			if s.pooled != nil && !slices.Contains(prefixes, s.pooled.prefix) {
				prefixes = append(prefixes, s.pooled.prefix)
			}
		}
	}
	columns = slices.Clone(columns)
	for _, prefix := range slices.Backward(prefixes) {
		if companion := (Column{primary.Stage, prefix + primary.Metric}); !slices.Contains(columns, companion) {
			columns = slices.Insert(columns, 1, companion)
		}
	}
	return columns
}

func (a *Analysis) buildHeadline(e *plan.Experiment, columns []Column) Headline {
	language := a.Graph.Plan.Language
	columns = a.insertCompanions(e, columns)
	h := Headline{Experiment: e.Name, Grid: grid.New()}
	for _, axis := range e.Axes {
		h.Header = append(h.Header, a.Graph.Plan.Axes[axis])
	}
	h.Header = append(h.Header, language.Translate("trials"))
	for i, c := range columns {
		if slices.ContainsFunc(columns, func(other Column) bool { return other.Metric == c.Metric && other != c }) {
			c.Metric = c.Stage + " " + c.Metric
		}
		h.Header = append(h.Header, c.Metric)
		if i == 0 {
			h.Header = append(h.Header, language.Translate("95% interval"))
		}
	}
	h.Header = append(h.Header, language.Translate("marks"))
	var leaks []string
	for _, c := range e.Cells {
		var row []string
		for _, axis := range e.Axes {
			row = append(row, c.Values[axis])
		}
		trials := strconv.Itoa(c.Trials())
		if s := a.FindSeries(c, columns[0].Stage, columns[0].Metric); s != nil && !isComplete(s) {
			trials = language.Translatef("%d of %d", len(s.Trials), c.Trials())
		} else if s == nil && a.Cells[c.Index].Failed > 0 {
			trials = language.Translatef("%d of %d", 0, c.Trials())
		}
		row = append(row, trials)
		for i, column := range columns {
			text, interval := "", ""
			if s := a.FindSeries(c, column.Stage, column.Metric); s != nil {
				text = s.String()
				if i == 0 && s.pooled != nil {
					interval = FormatInterval(s.Low, s.High)
				}
				h.Footnotes = set.Union(h.Footnotes, listFootnotes(language, s, interval != "")...)
			}
			row = append(row, text)
			if i == 0 {
				row = append(row, interval)
			}
		}
		h.Add(append(row, formatMarks(language, a.Cells[c.Index], &leaks))...)
	}
	h.Grid = h.WithoutEmptyColumns()
	if len(h.Footnotes) > 0 {
		h.Footnotes = []string{language.JoinSentences(h.Footnotes...)}
	}
	for i, leak := range leaks {
		h.Footnotes = append(h.Footnotes, fmt.Sprintf("LEAK %d: %s.", i+1, leak))
	}
	return h
}

// listFootnotes says what the numbers shown for s are.
func listFootnotes(language message.Language, s *Series, showsInterval bool) (notes []string) {
	if s.pooled != nil && s.N < len(s.Trials) {
		notes = append(notes, language.Translate("Scores are pooled over the folds of a repeat."))
	}
	if s.SD > 0 && (s.pooled != nil || s.Cell.Folds == 1) {
		notes = append(notes, language.Translate("± is the standard deviation over repeats."))
	} else if s.SD > 0 {
		notes = append(notes, language.Translatef("For %s, ± is the standard deviation over trials.", s.Name))
	}
	if showsInterval {
		notes = append(notes, language.Translatef("The interval is for new data, from resampling %s.", s.Basis.Describe(language)))
	}
	return notes
}

// formatMarks numbers the cell's leak mark by its position in leaks, to which it adds.
func formatMarks(language message.Language, c Cell, leaks *[]string) string {
	var marks []string
	if leak := JoinLeaks(c.Leaks); leak != "" {
		*leaks = set.Union(*leaks, leak)
		marks = append(marks, fmt.Sprintf("LEAK %d", slices.Index(*leaks, leak)+1))
	}
	if c.Synthetic {
		marks = append(marks, language.Translate("synthetic data"))
	}
	if c.Failed > 0 {
		marks = append(marks, fmt.Sprintf("%d FAILED", c.Failed))
	}
	if c.Needed != "" {
		marks = append(marks, language.Translate("cannot run"))
	}
	return strings.Join(marks, ", ")
}

// SelectPrimary returns the comparisons of each experiment's primary metric.
func (a *Analysis) SelectPrimary(comparisons []Comparison) (primary []Comparison) {
	for _, c := range comparisons {
		if a.ListColumns(c.Subject.Cell.Experiment)[0] == c.Subject.column() {
			primary = append(primary, c)
		}
	}
	return primary
}

// BuildComparisonGrid lays out the comparisons of the primary metrics, for people to read.
func (a *Analysis) BuildComparisonGrid(comparisons []Comparison) *grid.Grid {
	l := a.Graph.Plan.Language
	g := grid.New(l.Translate("cell"), l.Translate("against"), l.Translate("metric"), l.Translate("difference"),
		l.Translate("95% interval (Holm)"), l.Translate("p (Holm)"), l.Translate("basis"), l.Translate("marks"))
	for _, c := range a.SelectPrimary(comparisons) {
		mark, basis := "", c.DescribeBasis(l)
		if c.Leak() != "" {
			mark = "LEAK"
		}
		if !c.Defined() {
			basis = l.Translatef("%s: too few to test", basis)
		}
		g.Add(c.Subject.Cell.Label(), c.AgainstLabel(), c.Subject.Name, Format(c.Mean), FormatInterval(c.HolmLow, c.HolmHigh),
			strings.TrimPrefix(FormatP(c.HolmP), "= "), basis, mark)
	}
	return g.WithoutEmptyColumns()
}
