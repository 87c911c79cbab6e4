package table

import (
	"maps"
	"slices"

	"assay/internal/hugepage"
	"assay/learn"
)

// Task says what kind of target a dataset has.
type Task string

// The tasks. A dataset with no target has none.
const (
	Classification Task = "classification"
	Regression     Task = "regression"
)

// RowRole says what a stage that learns may see of a row.
type RowRole uint8

// The roles of a row.
const (
	Labelled   RowRole = iota // Its features and its target.
	Unlabelled                // Its features. The target is missing or hidden.
	Test                      // Nothing.
	// Excluded is a row that the split neither trains nor tests on. It stays in the
	// table so that a window of a later stage has no gap.
	Excluded
)

func (r RowRole) String() string { return [...]string{"labelled", "unlabelled", "test", "excluded"}[r] }

// Row identifies a row through every stage that it passes.
type Row struct {
	// ID counts from 1 in the table that was loaded or concatenated. Rows that
	// resampling makes are numbered after those.
	ID   int32
	Role RowRole
	// Parents are the IDs of the rows that a synthetic row was made from.
	Parents [2]int32
	// Cluster is the ID of the first of the rows that are copies of this one, or 0 if the
	// split found no copy.
	Cluster int32
}

// ClusterIDs returns each row's Cluster.
func ClusterIDs(rows []Row) []int32 {
	clusters := make([]int32, len(rows))
	for i, row := range rows {
		clusters[i] = row.Cluster
	}
	return clusters
}

// Synthetic reports whether resampling made the row.
func (r Row) Synthetic() bool { return r.Parents[0] != 0 }

// Scale is the map from a target's own units to the values that a learner sees.
// The zero Scale changes nothing.
type Scale struct {
	Factor float64 `cbor:"Factor"`
	Offset float64 `cbor:"Offset"`
}

// Apply scales v.
func (s Scale) Apply(v float64) float64 {
	if s.Factor == 0 {
		return v
	}
	return float64(v*s.Factor) + s.Offset
}

// Invert returns the value in the target's own units.
func (s Scale) Invert(v float64) float64 {
	if s.Factor == 0 {
		return v
	}
	return (v - s.Offset) / s.Factor
}

// Dataset is a table with roles for its columns and rows. Stages share datasets,
// so a stage changes only a Clone, and replaces a slice rather than writing to it.
type Dataset struct {
	Table
	Roles
	Rows []Row
	// Views are lists of features that co-training learns from separately.
	Views [][]string
	// Sources maps a derived column to every column that it depends on.
	Sources map[string][]string
	// Offsets says which other rows those columns are read from.
	Offsets Offsets
	// References lists the columns that were calibrated before the split.
	References []Reference
	// TargetScale applies between the target column, which keeps its own units,
	// and a learner.
	TargetScale Scale
	// Partition is how the split divided the rows. Tuning folds follow it.
	Partition Partition
	// Leaks gives the reasons why results from these data cannot be trusted.
	Leaks []string
	// hasDerivedLeak is set once Leaks names the features that share a source with the target.
	hasDerivedLeak bool
	// Synthetic is set when the data were generated, not measured.
	Synthetic bool
}

// NewDataset returns t with every column a feature and every row labelled.
func NewDataset(t *Table) *Dataset {
	d := &Dataset{Table: *t, Rows: hugepage.MakeSlice[Row](t.Len())}
	d.Features = t.Names()
	for i := range d.Rows {
		d.Rows[i].ID = int32(i + 1)
	}
	return d
}

// Clone returns a shallow copy.
func (d *Dataset) Clone() *Dataset {
	out := *d
	return &out
}

// Take copies the given rows, in the given order.
func (d *Dataset) Take(rows []int) *Dataset {
	out := d.Clone()
	out.Table, out.Rows = *d.Table.Take(rows), learn.Take(d.Rows, rows)
	return out
}

// Where returns the positions of the rows that have one of the roles.
func (d *Dataset) Where(roles ...RowRole) []int {
	var isSelected [1 << 8]uint8
	for _, role := range roles {
		isSelected[role] = 1
	}
	count := 0
	for i := range d.Rows {
		count += int(isSelected[d.Rows[i].Role])
	}
	// Every position is written and only a selected one is kept, since roles may be random.
	rows := make([]int, count)
	for i, next := 0, 0; next < count; i++ {
		rows[next] = i
		next += int(isSelected[d.Rows[i].Role])
	}
	return rows
}

// Derived is a column, and the columns that it was computed from.
type Derived struct {
	*Column
	From []string
	// Extent bounds the rows of From that each value reads.
	Extent Extent
}

// With adds columns, each in place of any that has its name. A new column is a
// feature, unless it shares a source with the target.
func (d *Dataset) With(columns ...Derived) *Dataset {
	out := d.Clone()
	out.Columns, out.Features = slices.Clone(d.Columns), slices.Clone(d.Features)
	out.Sources = make(map[string][]string, len(d.Sources)+len(columns))
	maps.Copy(out.Sources, d.Sources)
	out.Offsets = d.Offsets.clone()
	position := make(map[string]int, len(d.Columns))
	for i, c := range d.Columns {
		position[c.Name] = i
	}
	retargeted := false
	for _, c := range columns {
		out.Offsets.record(c, out.Sources)
		sources := slices.Clone(c.From)
		for _, name := range c.From {
			sources = append(sources, out.Sources[name]...)
		}
		slices.Sort(sources)
		out.Sources[c.Name] = slices.Compact(sources)
		if i, ok := position[c.Name]; ok {
			out.Columns[i] = c.Column
			retargeted = retargeted || c.Name == d.Target
			continue
		}
		position[c.Name] = len(out.Columns)
		out.Columns, out.Features = append(out.Columns, c.Column), append(out.Features, c.Name)
	}
	if retargeted {
		out.resolveTarget()
	}
	out.excludeTargetRelatives()
	return out
}

// WithFeatures makes exactly these columns the features, and clears the views.
// The other columns stay in the table.
func (d *Dataset) WithFeatures(names []string) *Dataset {
	out := d.Clone()
	out.Features, out.Named, out.Views = names, names, nil
	out.excludeTargetRelatives()
	return out
}

// WithLeaks adds reasons to the leak mark.
func (d *Dataset) WithLeaks(reasons ...string) *Dataset {
	out := d.Clone()
	for _, reason := range reasons {
		if !slices.Contains(out.Leaks, reason) {
			out.Leaks = append(slices.Clip(out.Leaks), reason)
		}
	}
	return out
}

// RowNumberColumn names the order that numbers the rows of a file with no depth or date.
const RowNumberColumn = "row_number"

// RowIDs returns the column that identifies rows in every table of a run.
func RowIDs(rows []Row) *Column {
	c := Numbers("row", make([]float64, len(rows)))
	for i, row := range rows {
		c.Values[i] = float64(row.ID)
	}
	return c
}
