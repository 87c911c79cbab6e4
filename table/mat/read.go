// Package mat reads numeric matrices from MATLAB's level 5 MAT files, which versions 5
// to 7.2 of the format use, compressed or not.
package mat

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/suggest"
	"assay/table"
)

// Read puts the named matrices side by side, or all that hold numbers if names is nil.
// Each row of a matrix is a sample, or each column if transposed. A vector may have
// either orientation. A matrix x of several columns gives x_1, x_2 and so on.
func Read(ctx context.Context, r *io.SectionReader, names []string, transposed bool) (*table.Raw, error) {
	all, err := listVariables(r)
	if err != nil {
		return nil, err
	}
	selected, err := selectVariables(all, names)
	if err != nil {
		return nil, err
	}
	samples, ok := countSamples(selected, transposed)
	if !ok {
		advice := "select some of equal length with `variables`"
		if _, ok := countSamples(selected, !transposed); ok {
			advice = "say `samples: " + map[bool]string{false: "columns", true: "rows"}[transposed] + "`"
		}
		return nil, table.Errorf("%s do not have the same number of samples; %s", formatVariables(selected), advice)
	}
	raw := &table.Raw{Point: '.'}
	raw.Describe("variables", formatVariables(all))
	for _, v := range selected {
		count := v.rows * v.cols / samples
		if err := table.CheckSize(samples, len(raw.Columns)+count); err != nil {
			return nil, table.Errorf("%v: %w; `samples` sets the orientation of a matrix", v, err)
		}
		columns := make([]*table.Cells, count)
		for j := range columns {
			columns[j] = &table.Cells{Name: v.name}
			if count > 1 {
				columns[j].Name = fmt.Sprintf("%s_%d", v.name, j+1)
			}
		}
		if err := v.readColumns(columns, count > 1 && transposed || count == 1 && v.rows == 1); err != nil {
			return nil, err
		}
		raw.Columns = append(raw.Columns, columns...)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return raw, nil
}

func selectVariables(all []variable, names []string) (selected []variable, err error) {
	const convert = "turn it into a matrix of real numbers in MATLAB, or export it with writetable"
	if names == nil {
		selected = slices.DeleteFunc(slices.Clone(all), func(v variable) bool { return v.unsupportedType != "" })
	}
	var known []string
	for _, v := range all {
		known = append(known, v.name)
	}
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, table.Errorf("there is no variable %q%s", name, suggest.Hint(name, known))
		} else if all[i].unsupportedType != "" {
			return nil, table.Errorf("variable %q is %s; %s", name, all[i].unsupportedType, convert)
		}
		selected = append(selected, all[i])
	}
	if len(selected) == 0 {
		return nil, table.Errorf("there is no matrix to read among the variables [%s]; %s", formatVariables(all), convert)
	}
	return selected, nil
}

// countSamples returns the number of samples, and whether every variable has that many.
func countSamples(selected []variable, transposed bool) (samples int, ok bool) {
	orientedCount := func(v variable) int {
		if transposed {
			return v.cols
		}
		return v.rows
	}
	vectorAwareCount := func(v variable) int {
		if v.rows == 1 || v.cols == 1 {
			return v.rows * v.cols
		}
		return orientedCount(v)
	}
	for _, count := range []func(variable) int{vectorAwareCount, orientedCount} {
		samples = count(selected[0])
		if !slices.ContainsFunc(selected, func(v variable) bool { return count(v) != samples }) {
			return samples, true
		}
	}
	return 0, false
}

func formatVariables(variables []variable) string {
	texts := make([]string, len(variables))
	for i, v := range variables {
		texts[i] = v.String()
	}
	return strings.Join(texts, ", ")
}
