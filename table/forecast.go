package table

import (
	"slices"

	"assay/learn/fold"
)

// TargetDateColumn names the column with the date that a forecast is for.
const TargetDateColumn = "target_date"

// Forecast says that a dataset's target is a later value of another column. The order
// column then holds each forecast's issue date.
type Forecast struct {
	// Observed names that column.
	Observed string `cbor:"Observed"`
	// Persistence names its copy, which is no feature and so is never transformed.
	Persistence string `cbor:"Persistence"`
	// Group, IssueDate and TargetDate name the columns that identify a forecast. Group may be empty.
	Group      string `cbor:"Group,omitempty"`
	IssueDate  string `cbor:"IssueDate"`
	TargetDate string `cbor:"TargetDate"`
	// Horizon counts steps.
	Horizon int  `cbor:"Horizon"`
	Step    Step `cbor:"Step"`
	// Periods lists the seasonal cycles, in the order column's values.
	Periods []float64 `cbor:"Periods,omitempty"`
	// Change is set if learners are given the target's change from Persistence.
	Change bool `cbor:"Change,omitempty"`
}

// AnomalyName names the column of a column's departures from its climatology.
func AnomalyName(column string) string { return column + "_anomaly" }

// ClimatologyName names the column with the climatology of Observed on the target date.
func (f *Forecast) ClimatologyName() string { return f.Observed + "_climatology" }

// InnerPartition returns the Partition that inner folds follow. Those of a forecast have a
// rolling origin, whatever the split did and even if there was none.
func (d *Dataset) InnerPartition() Partition {
	if d.Forecast == nil {
		return d.Partition
	}
	return Partition{By: "time", Embargo: fold.Embargo{Before: d.Offsets.Extent(d.Target).Latest, Forward: true}}
}

// ReadsLaterRows reports whether a column reads a later row of one that is not known in advance.
func (d *Dataset) ReadsLaterRows(name string) bool {
	for source, extent := range d.Offsets.BySource[name] {
		if extent.Latest > 0 && !d.IsKnown(source) && !slices.ContainsFunc(d.Known, func(known string) bool { return slices.Contains(d.Sources[known], source) }) {
			return true
		}
	}
	return false
}

// IsKnown reports whether a column is known in advance: it is declared so, it is the order,
// or it is computed from such columns alone.
func (d *Dataset) IsKnown(name string) bool {
	if name == d.Order || slices.Contains(d.Known, name) {
		return true
	}
	sources := d.Sources[name]
	return len(sources) > 0 && !slices.ContainsFunc(sources, func(source string) bool {
		isRaw := len(d.Sources[source]) == 0 || slices.Contains(d.Sources[source], source)
		return isRaw && source != d.Order && !slices.Contains(d.Known, source) && !slices.Contains(d.Sources[d.Order], source)
	})
}

// Reference says that a column was calibrated on the rows up to a value of the order.
type Reference struct {
	Column string
	Until  float64
}

// ExcludeBefore returns d with the role Excluded for the rows whose order is at most start.
func (d *Dataset) ExcludeBefore(start float64) *Dataset {
	out := d.Clone()
	out.Rows = slices.Clone(d.Rows)
	for i, v := range d.Column(d.Order).Values {
		if v <= start {
			out.Rows[i].Role = Excluded
		}
	}
	return out
}
