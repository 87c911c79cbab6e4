package preprocess

import (
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/scale"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[Normalize]("normalize", "Scales or transforms each feature, with parameters from the training rows. "+
		"A test row may fall outside the training range. A constant column stays constant, and a missing value stays missing.")
	stage.RegisterFitted[Scaling]("scaling")
}

// Normalize is the normalize stage.
type Normalize struct {
	Method       string    `opt:"method" default:"minmax" oneof:"minmax zscore robust quantile power clr" doc:"minmax maps the least and greatest values to the ends of range. zscore gives a mean of 0 and a standard deviation of 1. robust uses the median and the interquartile range. quantile replaces a value by its rank. power is the Yeo-Johnson transformation, then zscore. clr is the centred log-ratio of a composition."`
	Range        []float64 `opt:"range" default:"[0, 1]" min:"-1e100" max:"1e100" doc:"The ends that minmax, and quantile's uniform distribution, map to."`
	Distribution string    `opt:"distribution" default:"uniform" oneof:"uniform normal" doc:"The distribution that quantile maps to. normal gives normal scores."`
	Columns      []string  `opt:"columns" doc:"The features to transform, such as the parts of a composition. The default is all."`
	By           string    `opt:"by" oneof:"group" doc:"group scales each group, such as a well, by its own rows, in predict too. It needs no label, and may stand before a split. Along time it sets the leak mark."`
	Suffix       string    `opt:"suffix" doc:"With by: group, keep the features and add the scaled ones under this suffix, such as _z."`
	Target       bool      `opt:"target" doc:"Scale a regression's target too: by zscore under quantile, power and clr. Predictions and metrics stay in its own units."`
}

// Traits implements stage.TraitsProvider.
func (n *Normalize) Traits() stage.Traits {
	if n.Target {
		return stage.Traits{Tasks: stage.RegressionOnly, Deterministic: true}
	}
	return stage.Traits{Deterministic: true}
}

// Check implements config.Checker.
func (n *Normalize) Check() error {
	if len(n.Range) != 2 || n.Range[0] >= n.Range[1] {
		return stage.Errorf("range", "expected [lower, upper] with lower < upper, as in [-1, 1], got %v", n.Range)
	}
	if n.Distribution == "normal" && n.Method != "quantile" {
		return stage.Errorf("distribution", "distribution: normal requires method: quantile, got method: %s", n.Method)
	}
	return n.checkGroupOptions()
}

// Scaling is what normalize learns. A value x becomes Low + Width (f(x) - Center) / Scale,
// where f is the column's Quantile or Power, if it has one.
type Scaling struct {
	Columns []ScaledColumn `cbor:"Columns"`
	Low     float64        `cbor:"Low"`
	Width   float64        `cbor:"Width"`
	Target  table.Scale    `cbor:"Target"`
}

// ScaledColumn is the scaling of one column. To differs from From only for a feature
// that has another role too, in which it must keep its own values.
type ScaledColumn struct {
	From     string          `cbor:"From"`
	To       string          `cbor:"To"`
	Center   float64         `cbor:"Centre"`
	Scale    float64         `cbor:"Spread"`
	Quantile *scale.Quantile `cbor:"Quantile,omitempty"`
	Power    *scale.Power    `cbor:"Power,omitempty"`
}

// newScaling returns a Scaling of the selected features of d, with no fitted parameters.
func (n *Normalize) newScaling(d *table.Dataset) (*Scaling, error) {
	names, err := stage.Columns(d, "columns", n.Columns)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !slices.Contains(d.Features, name) {
			return nil, stage.Errorf("columns", "column %q is not a feature; the features are %s", name, dataset.FormatNames(d.Features))
		}
	}
	if len(n.Columns) == 0 {
		names = d.Features
	}
	s := &Scaling{Width: 1, Columns: make([]ScaledColumn, len(names))}
	if n.Method == "minmax" || n.Method == "quantile" && n.Distribution != "normal" {
		s.Low, s.Width = n.Range[0], n.Range[1]-n.Range[0]
	}
	for j, name := range names {
		s.Columns[j] = ScaledColumn{From: name, To: name, Scale: 1}
		if name == d.Target || name == d.ID || name == d.Group || name == d.Order || name == d.Weight {
			s.Columns[j].To = dataset.UniqueColumnName(name+"_scaled", &d.Table)
		}
	}
	return s, nil
}

// Outline implements stage.Outliner.
func (n *Normalize) Outline(d *table.Dataset) (*table.Dataset, error) {
	if n.By == "group" {
		return dataset.OutlineByFit(n, d)
	}
	s, err := n.newScaling(d)
	if err != nil {
		return nil, err
	}
	scaled := make([]*table.Column, len(s.Columns))
	for j, c := range s.Columns {
		scaled[j] = table.Numbers(c.To, nil)
	}
	return s.replaceFeatures(d, scaled, nil), nil
}

// Fit implements stage.Fitter.
func (n *Normalize) Fit(env *stage.Env, train table.Training) (stage.Transform, error) {
	if n.By == "group" {
		return n.newGroupScaling(train.Dataset)
	}
	if len(train.Rows) == 0 {
		return nil, table.Errorf("normalize needs at least 1 training row, got 0")
	}
	s, err := n.newScaling(train.Dataset)
	if err != nil {
		return nil, err
	}
	columns, err := findNumberColumns(train.Dataset, s.listSources())
	if err != nil {
		return nil, err
	}
	err = forEachColumn(env, train.Dataset, len(columns), func(j int) error { return n.fitColumn(&s.Columns[j], columns[j].Values) })
	if err == nil && n.Target {
		s.Target, err = n.fitTarget(train, s)
	}
	if err == nil && n.Method == "clr" {
		return fitLogRatios(s, columns)
	}
	return s, err
}

func (n *Normalize) fitTarget(train table.Training, s *Scaling) (table.Scale, error) {
	y, _, err := train.Targets(train.Where(table.Labelled), nil)
	if err != nil {
		return table.Scale{}, err
	}
	affine, low, width := n, s.Low, s.Width
	if n.Method != "minmax" && n.Method != "robust" {
		affine, low, width = &Normalize{Method: "zscore"}, 0, 1
	}
	c := ScaledColumn{From: train.Target}
	err = affine.fitColumn(&c, y)
	factor := width / c.Scale
	return table.Scale{Factor: factor, Offset: low - float64(c.Center*factor)}, err
}

// fitColumn sets the parameters of c. It ignores missing values, and gives equal values a Scale of 1.
func (n *Normalize) fitColumn(c *ScaledColumn, values []float64) error {
	lo, hi, count := math.Inf(1), math.Inf(-1), 0.0
	for _, v := range values {
		if !math.IsNaN(v) {
			lo, hi, count = min(lo, v), max(hi, v), count+1
		}
	}
	c.Center, c.Scale = 0, 1
	switch width := hi - lo; {
	case count == 0 || n.Method == "clr":
	case width-width != 0:
		return table.Errorf("column %q has values that are infinite, or too large to scale (%g to %g); remove such rows with a filter stage", c.From, lo, hi)
	case n.Method == "quantile":
		c.Quantile = scale.FitQuantile(values, n.Distribution == "normal")
	case width == 0:
		c.Center = lo
	case n.Method == "minmax":
		c.Center, c.Scale = lo, width
	case n.Method == "robust":
		c.Center, c.Scale = scale.FitRobust(values)
	case n.Method == "power":
		c.Power = scale.FitPower(values)
	default:
		c.Center, c.Scale = computeMoments(values, lo, width, count)
	}
	return nil
}

// computeMoments maps the count present values to the unit range first, so that no square
// overflows or underflows.
func computeMoments(values []float64, lo, width, count float64) (mean, standardDeviation float64) {
	squares := 0.0
	for _, v := range values {
		if !math.IsNaN(v) {
			mean += (v - lo) / width
		}
	}
	mean /= count
	for _, v := range values {
		if !math.IsNaN(v) {
			deviation := (v-lo)/width - mean
			squares += float64(deviation * deviation)
		}
	}
	return lo + float64(mean*width), math.Sqrt(squares/count) * width
}

func (s *Scaling) listSources() []string {
	names := make([]string, len(s.Columns))
	for j, c := range s.Columns {
		names[j] = c.From
	}
	return names
}

// Traits implements stage.TraitsProvider.
func (*Scaling) Traits() stage.Traits { return stage.Traits{RowIndependent: true} }

// Apply implements stage.Transform.
func (s *Scaling) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	columns, err := findNumberColumns(d, s.listSources())
	if err != nil {
		return nil, err
	}
	err = forEachColumn(env, d, len(columns), func(j int) error {
		c, values := s.Columns[j], make([]float64, columns[j].Len())
		for i, v := range columns[j].Values {
			values[i] = s.scaleValue(&c, v)
		}
		columns[j] = c.newOutput(columns[j], values)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.replaceFeatures(d, columns, nil), nil
}

func (s *Scaling) scaleValue(c *ScaledColumn, v float64) float64 {
	if c.Quantile != nil {
		v = c.Quantile.Apply(v)
	} else if c.Power != nil {
		v = c.Power.Apply(v)
	}
	return s.Low + float64(s.Width*((v-c.Center)/c.Scale))
}

func (c ScaledColumn) newOutput(input *table.Column, values []float64) *table.Column {
	if c.To == c.From {
		return table.Numbers(input.Name, values) // A file to predict may spell the name differently.
	}
	return table.Numbers(c.To, values)
}

// replaceFeatures returns d with the scaled columns in the role of their inputs. sharedSources
// lists the columns that every output depends on, and is nil if each depends on its own alone.
func (s *Scaling) replaceFeatures(d *table.Dataset, scaled []*table.Column, sharedSources []string) *table.Dataset {
	derived, renamed := make([]table.Derived, len(scaled)), map[string]string{}
	for j, c := range s.Columns {
		derived[j] = table.Derived{Column: scaled[j], From: sharedSources}
		if sharedSources == nil {
			derived[j].From = []string{c.From}
		}
		if c.To != c.From {
			renamed[c.From] = c.To
		}
	}
	out := d.With(derived...)
	if len(renamed) > 0 {
		out.Features, out.Named, out.Views = renameAll(d.Features, renamed), renameAll(d.Named, renamed), nil
		for _, view := range d.Views {
			out.Views = append(out.Views, renameAll(view, renamed))
		}
	}
	if s.Target.Factor != 0 {
		out.TargetScale = s.Target
	}
	return out
}

func renameAll(names []string, renamed map[string]string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		if to, ok := renamed[name]; ok {
			names[i] = to
		}
	}
	return names
}

// Narrow implements stage.Narrower.
func (s *Scaling) Narrow(requested []string) (stage.Transform, []string) {
	var kept []int
	required := slices.Clone(requested)
	for j, c := range s.Columns {
		if i := slices.Index(requested, c.To); i >= 0 {
			kept, required[i] = append(kept, j), c.From
		}
	}
	if kept == nil {
		return nil, requested
	}
	return &Scaling{Columns: learn.Take(s.Columns, kept), Low: s.Low, Width: s.Width}, required
}

// findNumberColumns finds the named columns, which must hold numbers.
func findNumberColumns(d *table.Dataset, names []string) ([]*table.Column, error) {
	columns := make([]*table.Column, len(names))
	for j, name := range names {
		c, err := d.Find(name)
		if err != nil || c.Kind != table.Number {
			_, err = d.Matrix(names[j:j+1], nil) // It has the message for either error.
			return nil, err
		}
		columns[j] = c
	}
	return columns, nil
}

// forEachColumn calls body for n columns of d, in parallel if they are long enough.
func forEachColumn(env *stage.Env, d *table.Dataset, n int, body func(j int) error) error {
	const valuesPerTask = 1 << 16
	return par.Chunks(env.Context(), n, 1+valuesPerTask/(1+d.Len()), func(_, lo, hi int) error {
		for j := lo; j < hi; j++ {
			if err := body(j); err != nil {
				return err
			}
		}
		return nil
	})
}
