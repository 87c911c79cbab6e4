package reshape

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"assay/internal/set"
	"assay/internal/suggest"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
	"assay/table/formula"
)

func init() {
	stage.Register[Derive]("derive", "Computes columns from formulas. A column with the same name is replaced. "+
		"A missing input gives a missing result, and so does a result that is not a finite number.")
	stage.RegisterFitted[derivation]("derivation")
}

// Derive is the options of the derive stage. It is a Fitter so that what is saved
// names each column exactly, however the formulas spell it.
type Derive struct {
	Columns config.Map[string] `opt:"columns" doc:"Each new column's name and formula, such as oil: SW < 0.5. A formula can use the columns before it."`
	Each    []string           `opt:"each" doc:"Columns to pass through formula, after those under columns are made."`
	Formula string             `opt:"formula" doc:"The formula for each, in which x stands for the column, such as log10(x)."`
	Prefix  string             `opt:"prefix" doc:"Put before a name in each to name its result. Without it, the result replaces the column."`
	Units   config.Map[string] `opt:"units" doc:"The units of the columns that are made, for figures, join and concat."`
}

// Traits implements stage.TraitsProvider.
func (*Derive) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Check implements config.Checker.
func (o *Derive) Check() error {
	switch {
	case (len(o.Each) == 0) != (o.Formula == ""):
		return stage.Errorf("", "`each` and `formula` go together, as in {each: [RD, RT], formula: log10(x)}")
	case len(o.Each) == 0 && o.Prefix != "":
		return stage.Errorf("prefix", "it names the results of `each`, which is missing")
	case len(o.Each) == 0 && len(o.Columns) == 0:
		return stage.Errorf("", "there is nothing to compute; give `columns`, or `each` with a `formula`")
	}
	return nil
}

// Stateless implements stage.Stateless.
func (*Derive) Stateless() bool { return true }

// Outline implements stage.Outliner.
func (o *Derive) Outline(d *table.Dataset) (*table.Dataset, error) { return dataset.OutlineByFit(o, d) }

// Fit implements stage.Fitter.
func (o *Derive) Fit(env *stage.Env, train table.Training) (stage.Transform, error) {
	schema, t := train.Take(nil), &derivation{Version: formula.Current}
	index := table.NewIndex(&schema.Table)
	var errs []error
	addStep := func(path, name, text string, aliases map[string]string) (table.Derived, error) {
		step := derivationStep{Name: name, Formula: text}
		column, err := step.bindInputs(env, index, aliases)
		if err != nil {
			err, column = wrapFormulaErrors(path, err), table.Numbers(name, nil)
		}
		t.Steps = append(t.Steps, step)
		index.Set(column)
		return table.Derived{Column: column}, err
	}
	var named []table.Derived
	for _, c := range o.Columns {
		column, err := addStep("columns."+c.Key, c.Key, c.Value, nil)
		named, errs = append(named, column), append(errs, err)
	}
	each, err := stage.Columns(schema.With(named...), "each", o.Each)
	errs = append(errs, err)
	isListed := set.Of(each)
	for i, name := range each {
		if _, err := addStep("formula", o.Prefix+name, o.Formula, map[string]string{"x": name}); err != nil {
			errs = append(errs, err)
			break // The same error would follow for every column.
		}
		if o.Prefix != "" && isListed[o.Prefix+name] {
			errs = append(errs, stage.Errorf("each."+strconv.Itoa(i), "its result would replace %q, which is listed too", o.Prefix+name))
		}
	}
	return t, errors.Join(append(errs, o.assignUnits(t.Steps))...)
}

func (o *Derive) assignUnits(steps []derivationStep) error {
	units, outputs := map[string]string{}, make([]string, len(steps))
	for _, unit := range o.Units {
		units[unit.Key] = unit.Value
	}
	for i, step := range steps {
		steps[i].Unit, outputs[i] = units[step.Name], step.Name
	}
	var errs []error
	isOutput := set.Of(outputs)
	for _, unit := range o.Units {
		if !isOutput[unit.Key] {
			errs = append(errs, stage.Errorf("units."+unit.Key, "this stage makes no column %q%s", unit.Key, suggest.Hint(unit.Key, outputs)))
		}
	}
	return errors.Join(errs...)
}

// findFormulaColumn finds a name in a formula, and detects when it is part of a longer, unquoted one.
func findFormulaColumn(index *table.Index, text, name string) (*table.Column, error) {
	c, err := index.Find(name)
	if err == nil {
		return c, nil
	}
	for _, fullName := range index.Names() {
		if strings.Contains(fullName, name) && strings.Contains(text, fullName) && !strings.Contains(text, "`"+fullName+"`") &&
			strings.ContainsFunc(fullName, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Pc) }) {
			return nil, fmt.Errorf("the name %s has spaces or signs, so write it in backticks: `%[1]s`", fullName)
		}
	}
	return nil, err
}

// wrapFormulaErrors attributes each error in a formula to the option at path.
func wrapFormulaErrors(path string, err error) error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return stage.Errorf(path, "%w", err)
	}
	var errs []error
	for _, cause := range joined.Unwrap() {
		errs = append(errs, stage.Errorf(path, "%w", cause))
	}
	return errors.Join(errs...)
}

type derivation struct {
	Steps   []derivationStep `cbor:"Steps"`
	Version formula.Version  `cbor:"Version,omitempty"`
}

type derivationStep struct {
	Name    string `cbor:"Name"`
	Formula string `cbor:"Formula"`
	Unit    string `cbor:"Unit"`
	// Inputs maps each name in the formula to the exact name of its column.
	Inputs map[string]string `cbor:"Inputs"`
}

// bindInputs fills in Inputs from columns that have no rows, and returns the step's empty column.
func (s *derivationStep) bindInputs(env *stage.Env, index *table.Index, aliases map[string]string) (*table.Column, error) {
	s.Inputs = map[string]string{}
	p, err := formula.Compile(s.Formula, formula.Current, func(name string) (*table.Column, error) {
		c, err := findFormulaColumn(index, s.Formula, cmp.Or(aliases[name], name))
		if err == nil {
			s.Inputs[name] = c.Name
		}
		return c, err
	})
	if err != nil {
		return nil, err
	}
	c, err := p.Run(env.Context(), 0)
	return c.Renamed(s.Name), err
}

func (s *derivationStep) listSources() []string { return slices.Sorted(maps.Values(s.Inputs)) }

func (t *derivation) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	index, outputs := table.NewIndex(&d.Table), make([]table.Derived, len(t.Steps))
	for i, step := range t.Steps {
		p, err := formula.Compile(step.Formula, t.Version, func(name string) (*table.Column, error) { return index.Find(step.Inputs[name]) })
		if err != nil {
			return nil, table.Errorf("the formula for %q: %w", step.Name, err)
		}
		c, err := p.Run(env.Context(), d.Len())
		if err != nil {
			return nil, err
		}
		c.Name, c.Unit = step.Name, cmp.Or(step.Unit, c.Unit)
		if count := countUndefinedRows(c, p.Inputs()); count > 0 {
			env.Notef("The formula for %s gives no value in %d of %d rows, though they have all its inputs.", c.Name, count, d.Len())
		}
		index.Set(c)
		outputs[i] = table.Derived{Column: c, From: step.listSources()}
	}
	return d.With(outputs...), nil
}

// countUndefinedRows counts the values that are missing though no input is, as log10(0) is.
func countUndefinedRows(c *table.Column, inputs []*table.Column) (count int) {
	for row := range c.Values {
		if c.Missing(row) && !slices.ContainsFunc(inputs, func(in *table.Column) bool { return in.Missing(row) }) {
			count++
		}
	}
	return count
}

func (t *derivation) Narrow(required []string) (stage.Transform, []string) {
	pruned, isRequired := &derivation{Version: t.Version}, set.Of(required)
	candidates := slices.Clone(required)
	for _, step := range slices.Backward(t.Steps) {
		if !isRequired[step.Name] {
			continue
		}
		pruned.Steps = append(pruned.Steps, step)
		delete(isRequired, step.Name)
		for _, source := range step.listSources() {
			candidates, isRequired[source] = append(candidates, source), true
		}
	}
	if pruned.Steps == nil {
		return nil, required
	}
	slices.Reverse(pruned.Steps)
	return pruned, slices.DeleteFunc(set.Union(nil, candidates...), func(name string) bool { return !isRequired[name] })
}

// Traits implements stage.TraitsProvider.
func (*derivation) Traits() stage.Traits {
	return stage.Traits{RowIndependent: true, ReadsTarget: true}
}
