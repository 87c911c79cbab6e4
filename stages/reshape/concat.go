package reshape

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"assay/internal/set"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
	"assay/table/unit"
)

func init() {
	stage.Register[Concat]("concat", "Stacks the rows of the stages under `from`, and numbers them anew. "+
		"Columns are matched by name, must agree in kind, and are converted to the first stated unit. One that an input lacks is missing in its rows.")
}

// Concat is the options of the concat stage.
type Concat struct {
	Source string `opt:"source" doc:"The name of a new column that says which stage each row came from. It is not a feature."`
}

// Traits implements stage.TraitsProvider.
func (*Concat) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// StacksRows implements stage.Stacker.
func (*Concat) StacksRows() {}

// Combine implements stage.Combiner.
func (o *Concat) Combine(env *stage.Env, names []string, inputs []*table.Dataset) (*table.Dataset, error) {
	inputs = slices.Clone(inputs)
	all, lengths, total := table.New(), make([]int, len(inputs)), 0
	for i, d := range inputs {
		inputs[i], lengths[i], total = respellColumns(d, all), d.Len(), total+d.Len()
		for _, c := range inputs[i].Columns {
			if all.Column(c.Name) == nil {
				all.Columns = append(all.Columns, c)
			}
		}
	}
	if total > math.MaxInt32 {
		return nil, table.Errorf("there would be %d rows, and the limit is %d", total, math.MaxInt32)
	}
	var errs []error
	var partial []string
	for j, c := range all.Columns {
		parts := make([]*table.Column, len(inputs))
		for i, d := range inputs {
			parts[i] = d.Column(c.Name)
		}
		if slices.Contains(parts, nil) {
			partial = append(partial, c.Name)
		}
		stacked, err := unifyParts(env, names, parts)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		table.StackInto(stacked, parts, lengths)
		all.Columns[j] = stacked
	}
	if all.Column(o.Source) != nil {
		errs = append(errs, stage.Errorf("source", "there is a column %q already", o.Source))
	} else if o.Source != "" {
		source := &table.Column{Name: o.Source, Kind: table.Text, Levels: set.Union(nil, names...)}
		for i, n := range lengths {
			source.Values = append(source.Values, slices.Repeat([]float64{float64(slices.Index(source.Levels, names[i]))}, n)...)
		}
		all.Columns = append(all.Columns, source)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if partial != nil {
		env.Notef("Some inputs lack %s, so their rows have missing values there.", dataset.FormatNames(partial))
	}
	out := table.NewDataset(all)
	if o.Source != "" {
		out.Dropped = []string{o.Source}
	}
	return combineRoles(out, names, inputs)
}

// respellColumns gives d's columns the spelling that they have in earlier inputs.
func respellColumns(d *table.Dataset, earlier *table.Table) *table.Dataset {
	names := map[string]string{}
	for _, c := range d.Columns {
		if match, err := earlier.Find(c.Name); err == nil {
			if back, err := d.Find(match.Name); err == nil && back == c {
				names[c.Name] = match.Name
			}
		}
	}
	return dataset.Rename(d, names)
}

// unifyParts converts parts to their first stated unit, and returns an empty column of
// their common kind. An absent or all-missing part fits any kind.
func unifyParts(env *stage.Env, names []string, parts []*table.Column) (*table.Column, error) {
	head, kindFrom, unitFrom := &table.Column{}, "", ""
	for i, c := range parts {
		if c == nil {
			continue
		}
		head.Name = c.Name
		switch {
		case kindFrom == "" && (c.Kind != table.Number || !c.AllMissing()):
			head.Kind, kindFrom = c.Kind, names[i]
		case c.Kind != head.Kind && !c.AllMissing():
			return nil, stage.Errorf("", "column %q holds %s in %s but %s in %s; make them agree with a derive stage", c.Name, head.Kind, kindFrom, c.Kind, names[i])
		}
		if !unit.IsStated(head.Unit) {
			head.Unit, unitFrom = cmp.Or(c.Unit, head.Unit), names[i]
		}
		part, converted, err := c.ConvertUnit(head.Unit)
		if err != nil {
			return nil, stage.Errorf("", "column %q is in %s in %s but in %s in %s: %w; convert one with a derive stage, which also takes `units`",
				c.Name, head.Unit, unitFrom, c.Unit, names[i], err)
		}
		if converted {
			env.Notef("%s of %s was converted from %s to %s.", c.Name, names[i], c.Unit, head.Unit)
		}
		parts[i] = part
	}
	return head, nil
}
