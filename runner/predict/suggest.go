package predict

import (
	"context"
	"fmt"

	"assay/runner"
	"assay/runner/model"
)

// MaxSuggestions limits the count of Suggest, whose work grows with the square of it.
const MaxSuggestions = 5000

// Suggest is Compute for the count rows that are most worth labelling.
func (p *Predictions) Suggest(ctx context.Context, paths []string, o Options, count int) error {
	if count < 1 || count > MaxSuggestions {
		return runner.InputError{Err: fmt.Errorf("--count must be from 1 to %d, got %d", MaxSuggestions, count)}
	}
	in, err := p.readFiles(ctx, paths, o)
	if err != nil {
		return err
	}
	var warnings []string
	p.Table, warnings, err = p.Model.Suggest(ctx, in.Table, in.rowCounts, model.SuggestOptions{Count: count, Group: in.group, Order: in.order})
	p.Warnings = append(p.Warnings, warnings...)
	return err
}

// IsSuggestionFile reports whether a file holds suggestions, with no column appended.
func IsSuggestionFile(ctx context.Context, path string) bool {
	return model.IsSuggestionOutput(readSoleHeader(ctx, path))
}
