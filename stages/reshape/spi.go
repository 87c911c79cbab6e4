package reshape

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"assay/internal/par"
	"assay/internal/set"
	"assay/learn"
	"assay/learn/fold"
	"assay/learn/rolling"
	"assay/learn/spi"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
	"assay/table/date"
)

func init() {
	stage.Register[SPI]("spi", "Adds the standardised precipitation index, or with evapotranspiration the SPEI, named like spi_3 or spei_3. "+
		"A distribution is fitted to the training rows of each group and calendar month: a gamma with a mass at zero, or a log-logistic.")
	stage.RegisterFitted[droughtIndex]("drought-index")
}

// SPI is the options of the spi stage.
type SPI struct {
	Column             string `opt:"column" required:"yes" doc:"The precipitation."`
	Evapotranspiration string `opt:"evapotranspiration" doc:"The potential evapotranspiration, in the same unit. With it, the index is the SPEI."`
	Months             []int  `opt:"months" min:"1" max:"10000" doc:"The scales in calendar months, for data with one row a month."`
	Days               []int  `opt:"days" min:"1" max:"10000" doc:"The scales in days, for data with one row a day."`
	Rows               []int  `opt:"rows" min:"1" max:"10000" doc:"The scales in rows, such as weeks."`
	Zeros              string `opt:"zeros" default:"upper" oneof:"upper center" doc:"The probability of a total of zero: the fraction of zeros, as in the original SPI, or half of it, which keeps the mean near 0 in a dry season."`
	MinYears           int    `opt:"min_years" default:"20" min:"3" max:"1000" doc:"The fewest years that each group and calendar month must have. An inner fold needs a third of them."`
	Until              string `opt:"until" doc:"Calibrate on the rows up to this date. The stage may then stand before the split, so that the index can be the target. A test row up to that date sets the leak mark."`
}

// Traits implements stage.TraitsProvider.
func (o *SPI) Traits() stage.Traits {
	return stage.Traits{Deterministic: true, InspectsRows: o.Stateless()}
}

// Stateless implements stage.Stateless.
func (o *SPI) Stateless() bool { return o.Until != "" }

// Check implements config.Checker.
func (o *SPI) Check() error {
	if _, scales := o.selectScales(); len(scales) == 0 || len(scales) < len(o.Rows)+len(o.Days)+len(o.Months) {
		return stage.Errorf("", "give the scales as one of `months`, `days` and `rows`, as in months: [3, 12]")
	}
	if _, isDate := date.Literal(o.Until); o.Until != "" && !isDate {
		return stage.Errorf("until", "%q is not a date such as 2010-12-31", o.Until)
	}
	return nil
}

func (o *SPI) selectScales() (option string, scales []int) {
	return (&Shift{Rows: o.Rows, Days: o.Days, Months: o.Months}).selectLags()
}

// Outline implements stage.Outliner.
func (o *SPI) Outline(d *table.Dataset) (*table.Dataset, error) { return dataset.OutlineByFit(o, d) }

func (o *SPI) newDroughtIndex(d *table.Dataset) (*droughtIndex, error) {
	option, scales := o.selectScales()
	t := &droughtIndex{CentersZero: o.Zeros == "center"}
	var axisErr, columnErr, lossErr error
	t.seriesAxis, _, axisErr = new(SeriesOptions).resolveAxis(d, option)
	t.Column, columnErr = resolveColumn(d, "column", o.Column)
	t.Evapotranspiration, lossErr = resolveColumn(d, "evapotranspiration", o.Evapotranspiration)
	if order := d.Column(d.Order); order == nil || order.Kind != table.Time {
		axisErr = stage.Errorf("", "spi needs dates as the `order`; name them in a load or columns stage, or derive them with date(year, month, day)")
	}
	if err := errors.Join(axisErr, columnErr, lossErr); err != nil {
		return nil, err
	}
	if until, isDate := date.Literal(o.Until); isDate {
		t.Until = &until
	}
	var names []string
	for _, scale := range scales {
		t.Scales, names = append(t.Scales, indexScale{Length: scale}), append(names, t.formatName(scale))
	}
	return t, checkOutputNames(d, names)
}

// Fit implements stage.Fitter.
func (o *SPI) Fit(env *stage.Env, train table.Training) (stage.Transform, error) {
	d := train.Dataset
	t, err := o.newDroughtIndex(d)
	if err != nil || d.Len() == 0 {
		return t, err
	}
	_, totals, err := t.computeTotals(env.Sub(0), d)
	if err != nil {
		return nil, err
	}
	minYears, dates := o.MinYears, d.Column(t.Order).Values
	if env.DiscardsReports() { // An inner fold has only a part of the record.
		minYears = max(minYears/3, 3)
	}
	var series [][]int
	t.Series, series = dataset.ListSeries(d.Column(t.Group), d.Len())
	for j := range t.Scales {
		t.Scales[j].Fits = make([]monthFit, 12*len(series))
	}
	return t, par.For(env.Context(), len(series), func(_, s int) error {
		for j, scale := range t.Scales {
			months, isRecorded := collectMonths(series[s], dates, totals[j], t.Until)
			for month, sample := range months {
				if !isRecorded[month] {
					continue
				}
				if len(sample.years) < minYears {
					return t.newShortRecordError(s, month, scale.Length, len(sample.years), minYears)
				}
				scale.Fits[12*s+month] = t.fitMonth(sample.totals)
			}
		}
		return nil
	})
}

// monthSample is the totals that end in one calendar month.
type monthSample struct {
	totals []float64
	years  map[int]bool
}

// collectMonths returns the finite totals of a series up to a date, by calendar month, and the months that have any row.
func collectMonths(rows []int, dates, totals []float64, until *float64) (months [12]monthSample, isRecorded [12]bool) {
	for _, row := range rows {
		if math.IsNaN(dates[row]) {
			continue
		}
		year, month, _ := time.Unix(int64(dates[row]), 0).UTC().Date()
		sample := &months[month-1]
		if !isRecorded[month-1] {
			isRecorded[month-1], sample.years = true, map[int]bool{}
		}
		if v := totals[row]; v-v == 0 && (until == nil || dates[row] <= *until) {
			sample.totals, sample.years[year] = append(sample.totals, v), true
		}
	}
	return months, isRecorded
}

type droughtIndex struct {
	seriesAxis
	Column             string `cbor:"Column"`
	Evapotranspiration string `cbor:"Evapotranspiration,omitempty"`
	CentersZero        bool   `cbor:"CentersZero,omitempty"`
	// Until ends the calibration period, if the options state one.
	Until *float64 `cbor:"Until,omitempty"`
	// Series names the groups, as the Fits of each scale number them.
	Series []string     `cbor:"Series"`
	Scales []indexScale `cbor:"Scales"`
}

type indexScale struct {
	Length int `cbor:"Length"`
	// Fits holds twelve for each series.
	Fits []monthFit `cbor:"Fits"`
}

// monthFit has one distribution, or none for a month that the training rows lack.
type monthFit struct {
	Gamma       *spi.Gamma       `cbor:"Gamma,omitempty"`
	LogLogistic *spi.LogLogistic `cbor:"LogLogistic,omitempty"`
}

// Traits implements stage.TraitsProvider.
func (*droughtIndex) Traits() stage.Traits { return stage.Traits{ReadsTarget: true} }

func (t *droughtIndex) formatName(scale int) string {
	if t.Evapotranspiration != "" {
		return fmt.Sprint("spei_", scale)
	}
	return fmt.Sprint("spi_", scale)
}

func (t *droughtIndex) listInputs() []string {
	return set.Difference([]string{t.Column, t.Evapotranspiration}, "")
}

func (t *droughtIndex) fitMonth(totals []float64) monthFit {
	if t.Evapotranspiration != "" {
		return monthFit{LogLogistic: new(spi.FitLogLogistic(totals))}
	}
	return monthFit{Gamma: new(spi.FitGamma(totals))}
}

func (t *droughtIndex) newShortRecordError(series, month, scale, yearCount, minYears int) error {
	subject := "the calibration rows have"
	if t.Group != "" {
		subject = fmt.Sprintf("the calibration rows of %s %s have", t.Group, t.Series[series])
	}
	return table.Errorf("the record is too short for %s: %s complete totals for %s in %d years, and min_years requires %d; use a longer record, or an anomaly stage",
		t.formatName(scale), subject, time.Month(month+1), yearCount, minYears)
}

// computeTotals returns, for each scale, the sum of the precipitation or the water balance that ends on each row.
func (t *droughtIndex) computeTotals(env *stage.Env, d *table.Dataset) (boundSeries, [][]float64, error) {
	series, err := t.bindSeries(env, d)
	if err != nil {
		return series, nil, err
	}
	var input rolling.Column
	for i, name := range t.listInputs() {
		c, err := dataset.FindColumn(d, name)
		if err != nil {
			return series, nil, err
		} else if c.Kind != table.Number {
			return series, nil, table.Errorf("column %q holds %s, not numbers", c.Name, c.Kind)
		}
		if i > 0 {
			input.Values = floats.SubTo(make([]float64, d.Len()), input.Values, c.Values)
			continue
		}
		input.Values = c.Values
		if row := slices.IndexFunc(c.Values, func(v float64) bool { return v < 0 }); row >= 0 {
			return series, nil, table.Errorf("precipitation %q must be >= 0, got %s in row %d; declare a missing-value code in load, and put spi before any scaling",
				c.Name, c.String(row), d.Rows[row].ID)
		}
	}
	for _, scale := range t.Scales {
		if scale.Length < 1 || scale.Length > rolling.MaxReach {
			return series, nil, table.Errorf("invalid model: scale %d is not from 1 to %d", scale.Length, rolling.MaxReach)
		}
		input.Windows = append(input.Windows, rolling.Window{Stat: rolling.Sum, Length: scale.Length})
	}
	totals, err := series.Compute(env.Context(), []rolling.Column{input}, fold.Sequence(d.Len()))
	if err != nil {
		return series, nil, err
	}
	return series, totals[0], nil
}

func (t *droughtIndex) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	series, totals, err := t.computeTotals(env, d)
	if err != nil {
		return nil, err
	}
	indices, dates := dataset.IndexSeries(d.Column(t.Group), d.Len(), t.Series), d.Column(t.Order).Values
	outputs := make([]table.Derived, len(t.Scales))
	for j, scale := range t.Scales {
		c := table.Numbers(t.formatName(scale.Length), totals[j])
		err := par.Chunks(env.Context(), d.Len(), 4096, func(_, lo, hi int) error {
			for row := lo; row < hi; row++ {
				c.Values[row] = t.computeIndex(scale, indices[row], dates[row], c.Values[row])
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if test := d.Where(table.Test); len(test) > 0 && table.Numbers("", learn.Take(c.Values, test)).AllMissing() {
			return nil, table.Errorf("%s has no value in any test row, since the split left out the rows that its totals need, or the test groups have no training rows; "+
				"put this stage before the split, with `until`", c.Name)
		}
		outputs[j] = table.Derived{Column: c, From: t.listInputs(), Extent: series.computeExtent(1-scale.Length, 0)}
	}
	out := t.addOutputs(d, outputs, true)
	if t.Until != nil && d.Partition.By == "" {
		out.References = append(slices.Clip(d.References), table.Reference{Column: outputs[0].Name, Until: *t.Until})
	}
	return out, nil
}

func (t *droughtIndex) computeIndex(scale indexScale, series int, date, total float64) float64 {
	if series < 0 || total-total != 0 {
		return math.NaN()
	}
	switch fit := scale.Fits[12*series+int(time.Unix(int64(date), 0).UTC().Month())-1]; {
	case fit.Gamma != nil:
		return fit.Gamma.ComputeIndex(total, t.CentersZero)
	case fit.LogLogistic != nil:
		return fit.LogLogistic.ComputeIndex(total)
	}
	return math.NaN()
}

func (t *droughtIndex) Narrow(required []string) (stage.Transform, []string) {
	pruned := *t
	pruned.Scales = nil
	var outputs []string
	for _, scale := range t.Scales {
		if name := t.formatName(scale.Length); slices.Contains(required, name) {
			pruned.Scales, outputs = append(pruned.Scales, scale), append(outputs, name)
		}
	}
	if outputs == nil {
		return nil, required
	}
	return &pruned, t.replaceRequired(required, outputs, t.listInputs())
}
