package table

import (
	"fmt"
	"slices"
	"strings"
)

// Rules is the options that determine what a file's cells leave open. A name that fits
// no column is ignored.
type Rules struct {
	Text       []string `opt:"text" doc:"Columns to keep as text, whatever they look like." cbor:",omitempty"`
	Numbers    []string `opt:"numbers" doc:"Columns that must be numbers." cbor:",omitempty"`
	Dates      []string `opt:"dates" doc:"Columns that must be dates. Forms such as 20190131 and 2019-01 are dates only here." cbor:",omitempty"`
	Missing    []string `opt:"missing" doc:"Cells that mean a missing value in any column, such as -9999 or n.d. NA, N/A, #N/A, NaN, NULL and codes far outside a column's other values need no listing." cbor:",omitempty"`
	DateOrder  string   `opt:"date_order" oneof:"dmy mdy ymd" doc:"How to read a date such as 03/04/2019, where no other date in the column settles it." cbor:",omitempty"`
	Zones      string   `opt:"zones" oneof:"local utc" doc:"Whether a time with a zone keeps its day and clock as written, or is converted to UTC. Without it, local." cbor:",omitempty"`
	Censored   string   `opt:"censored" oneof:"half limit zero" doc:"The value of a cell below a detection limit, such as <0.01. Without it, half the limit. A cell such as >1000 gets its limit." cbor:",omitempty"`
	BelowLimit []string `opt:"below_limit" doc:"Cells that mean below the detection limit, such as ND. BDL and <LOD always do." cbor:",omitempty"`
	Totals     string   `opt:"totals" oneof:"keep drop" doc:"What becomes of rows labelled Total, Mean and the like. Without it, those that summarize other rows are left out." cbor:",omitempty"`
	Verbatim   []string `opt:"verbatim" doc:"Columns in which values such as -9999 and N/A are data, and spellings such as Sand and sand differ." cbor:",omitempty"`

	// AllVerbatim makes every column Verbatim, for a file that holds settings and not samples.
	AllVerbatim bool `cbor:"-"`
	// Keys lists the columns that identify rows or groups, and so hold no missing-value codes or limits.
	Keys []string `cbor:"-"`
	// Lenient, if set, picks the columns that are not computed with, and so become
	// text where another column would give an error.
	Lenient func(column string) bool `cbor:"-"`
	// Trained, if not nil, describes the columns that a model was trained on. A new file
	// may have too few rows to show a missing-value code or a class's usual spelling.
	Trained []TrainedColumn `cbor:"-"`
}

// TrainedColumn describes a column of a model's training data.
type TrainedColumn struct {
	Name, Unit string
	Kind       Kind
	// Min and Max bound a Number column. Unless Min < Max, the range is unknown.
	Min, Max float64
	// Levels holds the categories of a Text column.
	Levels []string
}

// IsVerbatim reports whether a column's codes, labels and spellings are kept as they are.
func (r *Rules) IsVerbatim(column string) bool {
	return r.AllVerbatim || ContainsName(column, r.Verbatim...)
}

// DescribeText formats the note that a column is read as text. The note is empty in
// prediction, which reports such cells in the rows where they matter.
func (r *Rules) DescribeText(format string, args ...any) string {
	if r.Trained != nil {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

// FindTrained returns the entry of Trained for a column, or nil.
func (r *Rules) FindTrained(column string) *TrainedColumn {
	i := slices.IndexFunc(r.Trained, func(c TrainedColumn) bool { return c.Name == column })
	if i < 0 {
		i = slices.IndexFunc(r.Trained, func(c TrainedColumn) bool { return ContainsName(column, c.Name) })
	}
	if i < 0 {
		return nil
	}
	return &r.Trained[i]
}

// ContainsName reports whether a user who wrote names means the column. See Table.Find.
func ContainsName(column string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), column) })
}

// IsMissingToken reports whether programs write text for a missing number or date.
func IsMissingToken(text string) bool {
	return len(text) <= 4 && ContainsName(text, "NA", "N/A", "#N/A", "<NA>", "NaN", "-NaN", "NaT", "NULL")
}
