package model

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/internal/plural"
	"assay/learn"
	"assay/learn/active"
	"assay/table"
)

// suggestionColumns end the output of Suggest.
var suggestionColumns = []string{"rank", Predicted, "uncertainty"}

// IsSuggestionOutput reports whether column names are those of Suggest's output, with none appended.
func IsSuggestionOutput(names []string) bool {
	return slices.Equal(names[max(len(names)-len(suggestionColumns), 0):], suggestionColumns)
}

// SuggestOptions says which rows Suggest returns.
type SuggestOptions struct {
	Count int
	// Group and Order name raw columns, or are empty.
	Group, Order string
}

// Suggest returns the rows of raw that have no label and are most worth labelling, the most
// valuable first, for the first target. raw and rowCounts are as for PredictFiles.
func (m *Model) Suggest(ctx context.Context, raw *table.Table, rowCounts []int, o SuggestOptions) (out *table.Table, warnings []string, err error) {
	defer recoverAsInvalidModel(&err)
	if m.Predictor.Forecast != nil {
		return nil, nil, table.Errorf("this model is a forecast of %s, whose labels are later values of the series; there are no rows to choose among", m.TargetName())
	}
	target := *m
	target.keepsFeatures = true
	p, err := target.predictTarget(ctx, raw, rowCounts)
	if err != nil {
		return nil, nil, err
	}
	problem, rows, warnings, err := p.buildSelectionProblem(raw, o)
	if err != nil {
		return nil, nil, err
	}
	selections, err := target.Predictor.SuggestRows(ctx, problem, o.Count)
	if err != nil {
		return nil, nil, err
	}
	selected, uncertainties := make([]int, len(selections)), make([]float64, len(selections))
	for i, selection := range selections {
		selected[i], uncertainties[i] = rows[selection.Row], selection.Uncertainty
	}
	output := table.New(table.Ordinals("rank", len(selected)), p.buildColumns("", math.NaN())[0].Take(selected), table.Numbers("uncertainty", uncertainties))
	keys := table.New(m.findCarried(raw, output)...)
	if keys.Column("row") == nil { // A group alone, or an id that repeats, would not identify a row.
		keys.Columns = append(keys.Columns, numberRowsWithinFiles(rowCounts))
	}
	if len(m.OtherTargets) > 0 {
		warnings = append(warnings, fmt.Sprintf("the rows are chosen for the target %s; select another with --where target=NAME", m.Predictor.Target))
	}
	_, markWarnings := m.describeMarks(0)
	return table.New(append(keys.Take(selected).Columns, output.Columns...)...), slices.Concat(p.warnings, warnings, markWarnings), nil
}

func numberRowsWithinFiles(rowCounts []int) *table.Column {
	var numbers []int
	for _, rowCount := range rowCounts {
		numbers = append(numbers, listRange(1, rowCount+1)...)
	}
	return table.Ints("row", numbers)
}

// buildSelectionProblem describes the rows that the model accepts, and returns their indices in raw.
func (p *prediction) buildSelectionProblem(raw *table.Table, o SuggestOptions) (problem active.Problem, rows []int, warnings []string, err error) {
	names := p.TargetInputs
	if names == nil {
		names = []string{p.Predictor.Target}
	}
	isUnlabelled, unlabelledCount := make([]bool, raw.Len()), 0
	for _, name := range names {
		c, findErr := raw.Find(name)
		if findErr != nil {
			warnings = append(warnings, fmt.Sprintf("the data have no column %q, so every row counts as unlabelled", name))
		}
		for i := range isUnlabelled {
			isUnlabelled[i] = isUnlabelled[i] || findErr != nil || c.Missing(i)
		}
	}
	for i := range raw.Len() {
		if isUnlabelled[i] {
			unlabelledCount++
		}
		switch {
		case !p.hasFeatures[i]:
			continue
		case isUnlabelled[i]:
			problem.Candidates = append(problem.Candidates, len(rows))
		default:
			problem.Labelled = append(problem.Labelled, len(rows))
		}
		rows = append(rows, i)
	}
	switch candidateCount := len(problem.Candidates); {
	case unlabelledCount == 0:
		return problem, nil, nil, table.Errorf("all %s have a label in %s; give rows in which that is empty or absent", plural.Count(raw.Len(), "row"), strings.Join(names, ", "))
	case candidateCount == 0:
		return problem, nil, nil, table.Errorf("the model can predict none of the %s; assay predict gives the reasons", plural.Count(unlabelledCount, "unlabelled row"))
	case candidateCount < unlabelledCount:
		warnings = append(warnings, fmt.Sprintf("%d of %s cannot be predicted, and are left out; assay predict gives the reasons", unlabelledCount-candidateCount, plural.Count(unlabelledCount, "unlabelled row")))
	}
	if len(problem.Candidates) < o.Count {
		warnings = append(warnings, fmt.Sprintf("--count is %d, but the data have only %s", o.Count, plural.Count(len(problem.Candidates), "candidate row")))
	}
	getValues := func(name string) []float64 {
		if c, err := raw.Find(name); name != "" && err == nil {
			return learn.Take(c.Values, rows)
		}
		return nil
	}
	problem.X, problem.Group, problem.Order = p.features.TakeRows(rows), getValues(o.Group), getValues(o.Order)
	return problem, rows, warnings, nil
}
