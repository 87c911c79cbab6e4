package dataset

import (
	"slices"

	"assay/learn/rolling"
	"assay/table"
)

// nameGroup identifies a row's group in any file. A number is one group however it is formatted.
func nameGroup(group *table.Column, row int) string {
	switch {
	case group == nil:
		return ""
	case group.Kind == table.Number:
		return table.FormatNumber(group.Values[row])
	}
	return group.String(row)
}

// ListSeries returns the name and the rows of each group. If group is nil, all rows are one series.
func ListSeries(group *table.Column, rowCount int) (names []string, series [][]int) {
	series = rolling.GroupRows(rowCount, table.ValuesOf(group), nil)
	for _, rows := range series {
		names = append(names, nameGroup(group, rows[0]))
	}
	return names, series
}

// IndexSeries returns the index in names of each row's group, or -1.
func IndexSeries(group *table.Column, rowCount int, names []string) []int {
	indexByName := make(map[string]int, len(names))
	for i, name := range names {
		indexByName[name] = i + 1
	}
	indices := slices.Repeat([]int{-1}, rowCount)
	ownNames, series := ListSeries(group, rowCount)
	for i, rows := range series {
		index := indexByName[ownNames[i]] - 1
		for _, row := range rows {
			indices[row] = index
		}
	}
	return indices
}
