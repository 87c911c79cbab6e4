package reshape

import "assay/table"

// addRowNumber adds that column if order names it and d has none.
func addRowNumber(d *table.Dataset, order string) *table.Dataset {
	if order != table.RowNumberColumn {
		return d
	}
	if _, err := d.Find(order); err == nil {
		return d
	}
	return d.With(table.Derived{Column: table.RowIDs(d.Rows).Renamed(table.RowNumberColumn)})
}

// isRowNumber reports whether addRowNumber made the column: it is derived, but from no other.
func isRowNumber(d *table.Dataset, name string) bool {
	sources, isDerived := d.Sources[name]
	return name == table.RowNumberColumn && isDerived && len(sources) == 0
}
