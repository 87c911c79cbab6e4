package reshape

import (
	"errors"
	"math"
	"slices"

	"assay/internal/par"
	"assay/internal/set"
	"assay/learn/season"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[Anomaly]("anomaly", "Adds each column's departure from its group's seasonal mean in the training rows, named like rain_anomaly. "+
		"For the column that is forecast, it also adds that mean on the target date, named like score_climatology.")
	stage.RegisterFitted[anomalies]("anomalies")
}

// Anomaly is the options of the anomaly stage.
type Anomaly struct {
	Columns []string `opt:"columns" doc:"The input columns. By default, the features that hold numbers and are not known in advance, as harmonics are."`
	Period  float64  `opt:"period" above:"0" doc:"The length of the seasonal cycle, in the order column's units, in days for dates. By default, that of the forecast stage, or a year. An order of numbers has none, which leaves each group's mean."`
	KeepRaw bool     `opt:"keep_raw" default:"true" doc:"Whether the input columns remain features."`
}

// Traits implements stage.TraitsProvider.
func (*Anomaly) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Outline implements stage.Outliner.
func (o *Anomaly) Outline(d *table.Dataset) (*table.Dataset, error) {
	return dataset.OutlineByFit(o, d)
}

// Fit implements stage.Fitter.
func (o *Anomaly) Fit(env *stage.Env, train table.Training) (stage.Transform, error) {
	d := train.Dataset
	columns, err := dataset.SelectColumns(d, o.Columns, table.Number)
	order := d.Column(d.Order)
	if order == nil {
		err = errors.Join(err, stage.Errorf("", "anomaly needs dates; name them as the `order` in a load or columns stage"))
	}
	if err != nil {
		return nil, err
	}
	periods := table.ListPeriods(order, table.Step{}, o.Period)
	if d.Forecast != nil && o.Period == 0 {
		periods = d.Forecast.Periods
	}
	t := &anomalies{Group: d.Group, Order: d.Order, KeepRaw: o.KeepRaw}
	var names []string
	var fitted []*table.Column
	for _, c := range columns {
		if c.Kind != table.Number {
			return nil, stage.Errorf("columns", "column %q holds %s, not numbers", c.Name, c.Kind)
		}
		if o.Columns == nil && d.IsKnown(c.Name) {
			continue
		}
		output := anomalyOutput{Source: c.Name}
		if f := d.Forecast; f != nil && c.Name == f.Observed {
			output.TargetDate, output.MeanName = f.TargetDate, f.ClimatologyName()
			c = maskUnobserved(c, d.Column(f.Persistence))
		}
		t.Outputs, fitted, names = append(t.Outputs, output), append(fitted, c), append(names, output.listNames()...)
	}
	if err := checkOutputNames(d, names); err != nil {
		return nil, err
	}
	var series [][]int
	t.Series, series = dataset.ListSeries(d.Column(d.Group), d.Len())
	return t, par.For(env.Context(), len(fitted), func(_, j int) error {
		t.Outputs[j].Climatology = season.Fit(series, order.Values, fitted[j].Values, periods)
		return nil
	})
}

// maskUnobserved returns c without the values that impute gave it between two observations.
func maskUnobserved(c, observed *table.Column) *table.Column {
	masked := table.Numbers(c.Name, slices.Clone(c.Values))
	for row := range masked.Values {
		if observed.Missing(row) {
			masked.Values[row] = math.NaN()
		}
	}
	return masked
}

type anomalies struct {
	Group string `cbor:"Group"`
	Order string `cbor:"Order"`
	// Series names the groups, as each Climatology numbers them.
	Series  []string        `cbor:"Series"`
	Outputs []anomalyOutput `cbor:"Outputs"`
	KeepRaw bool            `cbor:"KeepRaw"`
}

type anomalyOutput struct {
	Source      string             `cbor:"Source"`
	Climatology season.Climatology `cbor:"Climatology"`
	// MeanName, if set, names a further column: the seasonal mean on the dates in the column TargetDate.
	MeanName   string `cbor:"MeanName,omitempty"`
	TargetDate string `cbor:"TargetDate,omitempty"`
}

func (o *anomalyOutput) listNames() []string {
	return set.Difference([]string{table.AnomalyName(o.Source), o.MeanName}, "")
}

// Traits implements stage.TraitsProvider.
func (*anomalies) Traits() stage.Traits { return stage.Traits{RowIndependent: true, ReadsTarget: true} }

func (t *anomalies) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	order, err := dataset.FindColumn(d, t.Order)
	if err != nil {
		return nil, err
	}
	indices, outputs := dataset.IndexSeries(d.Column(t.Group), d.Len(), t.Series), make([][]table.Derived, len(t.Outputs))
	err = par.For(env.Context(), len(outputs), func(_, j int) error {
		o := &t.Outputs[j]
		source, err := dataset.FindColumn(d, o.Source)
		if err != nil {
			return err
		}
		addMeans := func(name string, dates *table.Column) []float64 {
			means := &table.Column{Name: name, Unit: source.Unit, Values: make([]float64, d.Len())}
			for row, date := range dates.Values {
				means.Values[row] = o.Climatology.Evaluate(indices[row], date)
			}
			outputs[j] = append(outputs[j], table.Derived{Column: means, From: []string{source.Name}})
			return means.Values
		}
		values := addMeans(table.AnomalyName(o.Source), order)
		for row, v := range source.Values {
			values[row] = v - values[row]
		}
		if o.MeanName == "" {
			return nil
		}
		targetDates, err := dataset.FindColumn(d, o.TargetDate)
		if err == nil {
			addMeans(o.MeanName, targetDates)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return dataset.ExpandColumns(d, slices.Concat(outputs...), t.KeepRaw), nil
}

func (t *anomalies) Narrow(required []string) (stage.Transform, []string) {
	pruned, inputs := *t, []string{t.Group, t.Order}
	pruned.Outputs = nil
	var outputs []string
	for _, o := range t.Outputs {
		if names := o.listNames(); len(set.Intersection(names, required)) > 0 {
			pruned.Outputs, outputs, inputs = append(pruned.Outputs, o), append(outputs, names...), append(inputs, o.Source, o.TargetDate)
		}
	}
	if outputs == nil {
		return nil, required
	}
	return &pruned, set.Union(set.Difference(required, outputs...), set.Difference(inputs, "")...)
}
