package reshape

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"assay/internal/set"
	"assay/learn/vec"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[Harmonics]("harmonics", "Adds the sine and the cosine of the date's position in the year, or in another period. "+
		"The columns are named like season_sin_1 and season_cos_1.")
	stage.RegisterFitted[harmonicTerms]("harmonic-terms")
}

// Harmonics is the options of the harmonics stage.
type Harmonics struct {
	Count  int     `opt:"count" default:"2" min:"1" max:"100" doc:"The number of harmonics. The second has two cycles in each period."`
	Period float64 `opt:"period" above:"0" doc:"The length of a cycle, in the column's units, in days for dates. By default, a year."`
	Column string  `opt:"column" doc:"The dates. By default, the column with the order role."`
	Prefix string  `opt:"prefix" default:"season" doc:"Starts the new columns' names."`
}

// Traits implements stage.TraitsProvider.
func (*Harmonics) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Stateless implements stage.Stateless.
func (*Harmonics) Stateless() bool { return true }

// Outline implements stage.Outliner.
func (o *Harmonics) Outline(d *table.Dataset) (*table.Dataset, error) {
	return dataset.OutlineByFit(o, d)
}

// Fit implements stage.Fitter.
func (o *Harmonics) Fit(_ *stage.Env, train table.Training) (stage.Transform, error) {
	name, err := resolveColumn(train.Dataset, "column", cmp.Or(o.Column, train.Order))
	if err != nil {
		return nil, err
	}
	dates := train.Column(name)
	switch {
	case dates == nil:
		return nil, stage.Errorf("", "`column` is missing: name the dates here, or as the `order` in a load or columns stage")
	case dates.Kind == table.Text:
		return nil, stage.Errorf("column", "column %q holds text, not dates or numbers", name)
	case dates.Kind == table.Number && o.Period == 0:
		return nil, stage.Errorf("", "column %q holds numbers, not dates, so give the `period` in its units", name)
	}
	t := &harmonicTerms{Column: name, Period: table.ListPeriods(dates, table.Step{}, o.Period)[0], Count: o.Count, Prefix: o.Prefix}
	return t, checkOutputNames(train.Dataset, t.listNames())
}

type harmonicTerms struct {
	Column string  `cbor:"Column"`
	Period float64 `cbor:"Period"`
	Count  int     `cbor:"Count"`
	Prefix string  `cbor:"Prefix"`
}

// Traits implements stage.TraitsProvider.
func (*harmonicTerms) Traits() stage.Traits {
	return stage.Traits{RowIndependent: true, ReadsTarget: true}
}

func (t *harmonicTerms) listNames() (names []string) {
	for k := 1; k <= min(t.Count, maxNewColumns); k++ {
		names = append(names, fmt.Sprintf("%s_sin_%d", t.Prefix, k), fmt.Sprintf("%s_cos_%d", t.Prefix, k))
	}
	return names
}

func (t *harmonicTerms) Apply(_ *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	dates, err := dataset.FindColumn(d, t.Column)
	if err != nil {
		return nil, err
	}
	names := t.listNames()
	if err := checkOutputSize(d, d.Len(), len(names)); err != nil {
		return nil, err
	}
	outputs := make([]table.Derived, len(names))
	for j, name := range names {
		outputs[j] = table.Derived{Column: table.Numbers(name, make([]float64, d.Len())), From: []string{dates.Name}}
	}
	for row, v := range dates.Values {
		for j := 0; j < len(outputs); j += 2 {
			cycles := float64(v / t.Period * float64(1+j/2))
			angle := 2 * math.Pi * (cycles - math.Floor(cycles))
			outputs[j].Values[row], outputs[j+1].Values[row] = vec.Sin(angle), vec.Cos(angle)
		}
	}
	return d.With(outputs...), nil
}

func (t *harmonicTerms) Narrow(required []string) (stage.Transform, []string) {
	names := t.listNames()
	if !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(required, name) }) {
		return nil, required
	}
	return t, set.Union(set.Difference(required, names...), t.Column)
}
