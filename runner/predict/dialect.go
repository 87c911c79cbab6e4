package predict

import (
	"cmp"
	"context"
	"slices"

	"assay/table"
	"assay/table/file"
)

// readInEitherDialect reads files that may not share the training file's delimiter and decimal
// mark. It takes the dialect that they show, unless the inherited one yields more of the model's
// inputs. If both yield them with different values, the user must state the decimal mark.
func readInEitherDialect(ctx context.Context, patterns []string, inherited, stated file.Options) (*table.Table, file.Info, error) {
	detecting := inherited
	detecting.Delimiter, detecting.Decimal = stated.Delimiter, stated.Decimal
	detected, info, err := file.ReadAll(ctx, patterns, detecting)
	agrees := func(option, inheritedValue, statedValue string) bool {
		return inheritedValue == statedValue || slices.Contains(info.Facts, table.Fact{Name: option, Value: inheritedValue})
	}
	if agrees("delimiter", inherited.Delimiter, stated.Delimiter) && agrees("decimal", inherited.Decimal, stated.Decimal) {
		return detected, info, err
	}
	other, otherInfo, otherErr := file.ReadAll(ctx, patterns, inherited)
	if err != nil {
		return other, otherInfo, otherErr
	} else if otherErr != nil {
		return detected, info, nil
	}
	columns, otherColumns := listMatchingColumns(detected, inherited.Trained), listMatchingColumns(other, inherited.Trained)
	if len(otherColumns) > len(columns) {
		return other, otherInfo, nil
	}
	// A comma cannot be both the delimiter and the decimal mark.
	if len(otherColumns) < len(columns) || slices.Contains(info.Facts, table.Fact{Name: "delimiter", Value: "comma"}) {
		return detected, info, nil
	}
	for j, c := range columns {
		for i := range min(c.Len(), otherColumns[j].Len()) {
			if a, b := c.Values[i], otherColumns[j].Values[i]; cmp.Compare(a, b) != 0 {
				return nil, info, table.Errorf("row %d of column %q is %v as the file suggests, but %v with the run's `decimal: %s`; state this file's mark with --decimal",
					i+1, c.Name, a, b, inherited.Decimal)
			}
		}
	}
	return detected, info, nil
}

// listMatchingColumns returns the columns of t that have the name and kind of a trained one.
func listMatchingColumns(t *table.Table, trained []table.TrainedColumn) (columns []*table.Column) {
	for _, expected := range trained {
		if c, err := t.Find(expected.Name); err == nil && c.Kind == expected.Kind {
			columns = append(columns, c)
		}
	}
	return columns
}
