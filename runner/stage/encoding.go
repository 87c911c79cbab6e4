package stage

import (
	"context"
	"math"
	"slices"

	"assay/learn"
	"assay/table"
)

// featureEncoding turns feature columns into the matrix that a Learner's Traits accept.
type featureEncoding struct {
	features []string
	// levels is as Examples.Levels.
	levels       [][]string
	allowMissing bool
}

// newFeatureEncoding takes the categories from the given rows alone, sorted by name,
// so that neither test rows nor row order affect the codes.
func newFeatureEncoding(d *table.Dataset, rows []int, traits Traits) featureEncoding {
	e := featureEncoding{features: d.Features, allowMissing: traits.MissingValues}
	if !traits.Categories {
		return e
	}
	for _, c := range d.Columns {
		if c.Kind != table.Text || !slices.Contains(d.Features, c.Name) {
			continue
		}
		seen, levels := make([]bool, len(c.Levels)), []string{}
		for _, row := range rows {
			if code := c.Values[row]; !math.IsNaN(code) && !seen[int(code)] {
				seen[int(code)] = true
				levels = append(levels, c.Levels[int(code)])
			}
		}
		slices.Sort(levels)
		if e.levels == nil {
			e.levels = make([][]string, len(d.Features))
		}
		e.levels[slices.Index(d.Features, c.Name)] = levels
	}
	return e
}

func (e featureEncoding) encode(ctx context.Context, d *table.Dataset, rows []int) (learn.Matrix, error) {
	if e.levels != nil {
		d = d.Clone()
		d.Columns = slices.Clone(d.Columns)
		levelsByName := map[string][]string{}
		for j, levels := range e.levels {
			levelsByName[e.features[j]] = levels
		}
		for index, c := range d.Columns {
			if levels := levelsByName[c.Name]; levels != nil {
				d.Columns[index] = encodeCategories(c.AsText(), levels)
			}
		}
	}
	return d.BuildMatrix(ctx, e.features, rows, e.allowMissing)
}

// encodeCategories returns each value's index in the sorted levels, or NaN if it is not there.
func encodeCategories(c *table.Column, levels []string) *table.Column {
	codes := make([]float64, len(c.Levels))
	for k, level := range c.Levels {
		codes[k] = math.NaN()
		if index, found := slices.BinarySearch(levels, level); found {
			codes[k] = float64(index)
		}
	}
	out := table.Numbers(c.Name, slices.Clone(c.Values))
	for i, code := range c.Values {
		if !math.IsNaN(code) {
			out.Values[i] = codes[int(code)]
		}
	}
	return out
}

// DecodeFeatures returns the columns of a matrix of features, given the Features and Levels of its Examples.
func DecodeFeatures(x learn.Matrix, features []string, levels [][]string) []*table.Column {
	columns := make([]*table.Column, len(features))
	for j, name := range features {
		columns[j] = table.Numbers(name, x.TakeCols([]int{j}).Data)
		if levels != nil && levels[j] != nil {
			columns[j].Kind, columns[j].Levels = table.Text, levels[j]
		}
	}
	return columns
}
