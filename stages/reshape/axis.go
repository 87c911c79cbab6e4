package reshape

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"assay/internal/set"
	"assay/learn/rolling"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

// This file holds what window and shift share: the series that they move along.

// The most that one stage may add.
const (
	maxNewColumns = 20_000
	maxNewValues  = 2_000_000_000
)

// SeriesOptions is the options that window and shift share.
type SeriesOptions struct {
	Columns []string `opt:"columns" doc:"The input columns. By default, the features that hold numbers."`
	Group   string   `opt:"group" doc:"The column that tells series apart. By default, the one with the group role."`
	Order   string   `opt:"order" doc:"The date or depth. By default, the column with the order role. Without one, rows count in the file's order."`
	Step    float64  `opt:"step" above:"0" doc:"With rows, the usual distance between neighbours in the order column, in days for dates. More than 1.5 steps is a gap. By default, each group's median distance."`
	Along   string   `opt:"along" oneof:"depth time" doc:"What an order of numbers measures. Looking ahead along time sets the leak mark. By default, the column's unit or name decides."`
}

// seriesAxis is the saved form of SeriesOptions. With neither Daily nor Monthly, it counts rows.
type seriesAxis struct {
	Group   string  `cbor:"Group"`
	Order   string  `cbor:"Order"`
	Daily   bool    `cbor:"Daily"`
	Monthly bool    `cbor:"Monthly,omitempty"`
	Step    float64 `cbor:"Step"`
	// ByRowNumber orders by Row.ID, in place of a column that a new file would lack.
	ByRowNumber bool `cbor:"ByRowNumber,omitempty"`
	IsTime      bool `cbor:"IsTime,omitempty"`
}

// resolveColumn returns the exact name of the column that an option names, or "" for none.
func resolveColumn(d *table.Dataset, path, name string) (string, error) {
	if name == "" {
		return "", nil
	}
	c, err := stage.Column(d, path, name)
	if err != nil {
		return "", err
	}
	return c.Name, nil
}

// resolveAxis returns the axis, which counts in the unit that countOption names, and the input columns.
func (o *SeriesOptions) resolveAxis(d *table.Dataset, countOption string) (seriesAxis, []*table.Column, error) {
	axis := seriesAxis{Daily: countOption == "days", Monthly: countOption == "months", Step: o.Step}
	columns, columnsErr := dataset.SelectColumns(d, o.Columns, table.Number)
	var groupErr, orderErr error
	axis.Group, groupErr = resolveColumn(d, "group", cmp.Or(o.Group, d.Group))
	axis.Order, orderErr = resolveColumn(d, "order", cmp.Or(o.Order, d.Order))
	if err := errors.Join(columnsErr, groupErr, orderErr); err != nil {
		return axis, nil, err
	}
	if o.Columns == nil {
		columns = slices.DeleteFunc(columns, func(c *table.Column) bool { return c.Name == axis.Group || c.Name == axis.Order })
	}
	order := d.Column(axis.Order)
	switch {
	case countOption != "rows" && o.Step != 0:
		return axis, nil, stage.Errorf("step", "it applies to `rows`, not to `%s`", countOption)
	case order == nil && (countOption != "rows" || o.Step != 0):
		return axis, nil, stage.Errorf("", "`order` is missing: name the column of dates or depths, here or in a load or columns stage")
	case order != nil && order.Kind == table.Text:
		return axis, nil, stage.Errorf("order", "column %q holds text, but an order needs numbers or dates", order.Name)
	case countOption != "rows" && order.Kind != table.Time:
		return axis, nil, stage.Errorf(countOption, "column %q holds numbers, not dates; use `rows`", order.Name)
	}
	axis.IsTime = dataset.IsTimeOrder(order, o.Along)
	if isRowNumber(d, axis.Order) {
		axis.Order, axis.ByRowNumber = "", true
	}
	return axis, columns, nil
}

// checkOutputNames returns an error unless the new columns are distinct and within the limit.
func checkOutputNames(d *table.Dataset, names []string) error {
	if len(names) == 0 {
		return stage.Errorf("columns", "there is no input column; list columns that hold numbers")
	}
	taken := set.Of(d.Names())
	for _, name := range names {
		if taken[name] {
			return stage.Errorf("", "there would be two columns %q; request each length and statistic once", name)
		}
		taken[name] = true
	}
	return nil
}

func checkOutputCount(count int) error {
	if count > maxNewColumns {
		return stage.Errorf("", "it would make %d columns, and the limit is %d", count, maxNewColumns)
	}
	return nil
}

func checkOutputSize(d *table.Dataset, rowCount, columnCount int) error {
	if rowCount*columnCount > maxNewValues {
		return table.Errorf("%d columns of %d rows exceed the limit of %d values; request fewer", columnCount, rowCount, maxNewValues)
	}
	return table.CheckMemory("the table and its new columns", d.Size()+rowCount*columnCount)
}

// boundSeries is a seriesAxis over the rows of one table.
type boundSeries struct {
	*rolling.Series
	// order holds each row's position: a date counts days or months. It is nil for the file's order.
	order []float64
	// orderUnit is the unit of order, or "" if it is not known.
	orderUnit string
	// minScale and maxScale bound the size of one unit of order in the order column's values.
	minScale, maxScale float64
}

func (a *seriesAxis) bindSeries(env *stage.Env, d *table.Dataset) (boundSeries, error) {
	s, step := boundSeries{minScale: 1, maxScale: 1}, a.Step
	var group []float64
	if a.Group != "" {
		c, err := dataset.FindColumn(d, a.Group)
		if err != nil {
			return s, err
		}
		group = c.Values
	}
	var order *table.Column
	if a.ByRowNumber {
		// Counted within the group, so that a well gives the same bits alone as among others.
		order, step = table.RowIDs(d.Rows), cmp.Or(step, 1)
		for _, rows := range rolling.GroupRows(d.Len(), group, nil) {
			for _, row := range rows {
				order.Values[row] -= float64(d.Rows[rows[0]].ID)
			}
		}
	} else if a.Order != "" {
		var err error
		order, err = dataset.FindColumn(d, a.Order)
		if err != nil {
			return s, err
		}
	}
	if order != nil {
		if err := a.loadOrder(&s, order); err != nil {
			return s, err
		}
	}
	if a.Daily || a.Monthly {
		step = 1
	}
	var err error
	s.Series, err = rolling.NewSeries(d.Len(), group, s.order, step)
	if duplicate, ok := errors.AsType[*rolling.DuplicateError](err); ok {
		return s, a.newDuplicateError(d, order, duplicate)
	} else if err != nil {
		return s, err
	}
	if count := d.Len() - s.Len(); count > 0 {
		env.Notef("%d of %d rows have no group or no order, so they are in no series.", count, d.Len())
	}
	return s, nil
}

func (a *seriesAxis) loadOrder(s *boundSeries, order *table.Column) error {
	if (order.Kind == table.Text || (a.Daily || a.Monthly) && order.Kind != table.Time) && !order.AllMissing() {
		return table.Errorf("the series cannot follow column %q, which holds %s here", order.Name, order.Kind)
	}
	s.order, s.orderUnit = order.Values, order.Unit
	if order.Kind != table.Time {
		return nil
	}
	s.order, s.orderUnit, s.minScale, s.maxScale = make([]float64, order.Len()), "day", table.Day, table.Day
	if a.Monthly {
		s.orderUnit, s.minScale, s.maxScale = "month", 28*table.Day, 31*table.Day
	}
	for i, seconds := range order.Values {
		switch {
		case a.Daily:
			s.order[i] = math.Floor(seconds / table.Day)
		case a.Monthly && !math.IsNaN(seconds):
			year, month, _ := time.Unix(int64(math.Floor(seconds)), 0).UTC().Date()
			s.order[i] = float64(12*year + int(month))
		default:
			s.order[i] = seconds / table.Day
		}
	}
	return nil
}

func (a *seriesAxis) newDuplicateError(d *table.Dataset, order *table.Column, duplicate *rolling.DuplicateError) error {
	shared, hint := order.Name+" "+order.String(duplicate.First), ""
	if a.Daily {
		shared, hint = "the day of "+shared, "; for several rows a day, use `rows`"
	} else if a.Monthly {
		shared, hint = "the month of "+shared, "; for several rows a month, use `days`"
	}
	return table.Errorf("rows %d and %d of one series both have %s; merge them in an aggregate stage, or tell the series apart with `group`%s",
		d.Rows[duplicate.First].ID, d.Rows[duplicate.Second].ID, shared, hint)
}

// computeExtent bounds the offsets of the slots from first to last, which count from the row.
func (s boundSeries) computeExtent(first, last int) table.Extent {
	least, greatest := s.StepRange()
	least, greatest = least*s.minScale, greatest*s.maxScale
	return table.Extent{
		Earliest: min(float64(first)*least, float64(first)*greatest),
		Latest:   max(float64(last)*least, float64(last)*greatest),
	}
}

// formatRateUnit returns the unit of a column's change along the series, or "" if it is not known.
func (s boundSeries) formatRateUnit(c *table.Column) string {
	if c.Unit == "" || s.orderUnit == "" {
		return ""
	}
	return c.Unit + "/" + s.orderUnit
}

// addOutputs adds the new columns to d, and sets the leak mark if one reads a later time.
func (a *seriesAxis) addOutputs(d *table.Dataset, outputs []table.Derived, keepInputs bool) *table.Dataset {
	var futureReaders []string
	for _, c := range outputs {
		if (a.IsTime || d.Forecast != nil) && c.Extent.Latest > 0 && !d.IsKnown(c.From[0]) {
			futureReaders = append(futureReaders, c.Name)
		}
	}
	out := dataset.ExpandColumns(d, outputs, keepInputs)
	if len(d.Offsets.BySource) == 0 {
		out.Offsets.Order = a.Order
	} else if d.Offsets.Order != a.Order {
		out.Offsets.HasMixedOrders = true
	}
	if futureReaders != nil {
		return out.WithLeaks("later times are read by " + dataset.FormatNames(futureReaders))
	}
	return out
}

// replaceRequired returns required without the outputs that a stage makes, and with the columns that it reads.
func (a *seriesAxis) replaceRequired(required, outputs, inputs []string) []string {
	return set.Union(set.Difference(required, outputs...), set.Difference(append(inputs, a.Group, a.Order), "")...)
}
