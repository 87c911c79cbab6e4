package preprocess

import (
	"math"
	"slices"

	"assay/internal/set"
	"assay/learn"
	"assay/learn/rolling"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() { stage.RegisterFitted[groupScaling]("group-scaling") }

// Stateless implements stage.Stateless. Scaling by group takes nothing from one group to another.
func (n *Normalize) Stateless() bool { return n.By == "group" }

func (n *Normalize) checkGroupOptions() error {
	switch {
	case n.By != "group" && n.Suffix != "":
		return stage.Errorf("suffix", "suffix %q requires by: group", n.Suffix)
	case n.By == "group" && n.Target:
		return stage.Errorf("target", "by: group cannot scale the target, since a new group has no labels")
	case n.By == "group" && n.Method == "clr":
		return stage.Errorf("by", "method: clr transforms each row alone, so by: group does not apply")
	}
	return nil
}

// groupScaling scales each group by its own rows, when it is applied.
type groupScaling struct {
	// Scaling names the columns and the range. Its parameters are not used.
	Scaling      Scaling `cbor:"Scaling"`
	Method       string  `cbor:"Method"`
	Distribution string  `cbor:"Distribution"`
	Group        string  `cbor:"Group"`
	KeepsInputs  bool    `cbor:"KeepsInputs"`
	// TimeOrder names the order column, if it is time.
	TimeOrder string `cbor:"TimeOrder"`
}

func (n *Normalize) newGroupScaling(d *table.Dataset) (stage.Transform, error) {
	if d.Group == "" {
		return nil, stage.Errorf("by", "by: group needs a column with the group role; name it in a load or columns stage")
	}
	s, err := n.newScaling(d)
	if err != nil {
		return nil, err
	}
	t := &groupScaling{Scaling: *s, Method: n.Method, Distribution: n.Distribution, Group: d.Group, KeepsInputs: n.Suffix != ""}
	if dataset.IsTimeOrder(d.Column(d.Order), "") {
		t.TimeOrder = d.Order
	}
	taken := set.Of(d.Names())
	for j, c := range s.Columns {
		if t.KeepsInputs {
			s.Columns[j].To = c.From + n.Suffix
			if taken[c.From+n.Suffix] {
				return nil, stage.Errorf("suffix", "there is a column %q already", c.From+n.Suffix)
			}
		}
	}
	return t, nil
}

// Apply implements stage.Transform. A row with no group gets missing values.
func (t *groupScaling) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	group, err := dataset.FindColumn(d, t.Group)
	if err != nil {
		return nil, err
	}
	columns, err := findNumberColumns(d, t.Scaling.listSources())
	if err != nil {
		return nil, err
	}
	groups, options := rolling.GroupRows(d.Len(), group.Values, nil), &Normalize{Method: t.Method, Distribution: t.Distribution}
	err = forEachColumn(env, d, len(columns), func(j int) error {
		scaled := slices.Repeat([]float64{math.NaN()}, d.Len())
		for _, rows := range groups {
			c, values := ScaledColumn{From: columns[j].Name}, learn.Take(columns[j].Values, rows)
			if err := options.fitColumn(&c, values); err != nil {
				return err
			}
			for i, row := range rows {
				scaled[row] = t.Scaling.scaleValue(&c, values[i])
			}
		}
		columns[j] = t.Scaling.Columns[j].newOutput(columns[j], scaled)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if t.TimeOrder != "" {
		d = d.WithLeaks("each " + t.Group + " is scaled by all its rows, later values of " + t.TimeOrder + " too")
	}
	if !t.KeepsInputs {
		return t.Scaling.replaceFeatures(d, columns, nil), nil
	}
	outputs := make([]table.Derived, len(columns))
	for j, c := range t.Scaling.Columns {
		outputs[j] = table.Derived{Column: columns[j], From: []string{c.From}}
	}
	return dataset.ExpandColumns(d, outputs, true), nil
}

// Narrow implements stage.Narrower.
func (t *groupScaling) Narrow(requested []string) (stage.Transform, []string) {
	scaling, required := t.Scaling.Narrow(requested)
	if scaling == nil {
		return nil, requested
	}
	pruned := *t
	pruned.Scaling = *scaling.(*Scaling)
	return &pruned, set.Union(nil, append(required, t.Group)...)
}
