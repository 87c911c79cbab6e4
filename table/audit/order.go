package audit

import (
	"math"
	"slices"
	"time"

	"assay/learn"
	"assay/learn/fold"
	"assay/table"
)

// Order describes the depth or time along which the rows lie.
type Order struct {
	// Columns has one name, or the parts of a date from the year down.
	Columns []string
	// Weights holds a factor for each part of a date, such that the weighted sum sorts as the
	// date does. It is nil for one column.
	Weights []float64
	// Values holds the order of each row of the dataset.
	Values []float64
	IsTime bool
	// IsCompactDate is set for one column of numbers such as 20190131.
	IsCompactDate bool
	// TargetEffect is the fraction of the target's variance that lies between different values
	// of the order, or 0 if that is not significant or no two rows share a value.
	TargetEffect float64
}

func (o *Order) usesColumn(name string) bool { return o != nil && slices.Contains(o.Columns, name) }

func newOrder(c *profile) *Order {
	return &Order{Columns: []string{c.Name}, Values: c.Values, IsTime: c.Kind == table.Time || c.isEncodedTime(), IsCompactDate: c.isCompactDate()}
}

// findStatedOrder returns an order that needs no statistical evidence: the dataset's, a column
// of dates, or a date in several columns.
func (a *auditor) findStatedOrder() *Order {
	for _, c := range a.columns {
		if c.Name == a.dataset.Order {
			return newOrder(c)
		}
	}
	for _, c := range a.columns {
		isMostlyPresent := 2*len(c.sample) > min(len(a.rows), profileSampleRows)
		isDate := c.Kind == table.Time || c.isCompactDate() && c.distinctCount >= minContinuousValues
		if isDate && c.distinctCount > 1 && isMostlyPresent && c.Name != a.dataset.Group && c.Name != a.dataset.ID {
			return newOrder(c)
		}
	}
	return a.findDateParts()
}

func (p *profile) isWithin(low, high float64) bool {
	return p.Kind == table.Number && len(p.sample) > 0 && low <= p.minimum && p.maximum <= high
}

func (p *profile) isYear() bool { return p.isInteger && p.isWithin(1800, 2100) }

// isCompactDate reports whether every value has the form 20190131, 201901 or 2019013108.
func (p *profile) isCompactDate() bool {
	if !p.isInteger || !p.isWithin(180001, 2100123123) {
		return false
	}
	return slices.ContainsFunc([]string{"200601", "20060102", "2006010215"}, func(layout string) bool {
		return !slices.ContainsFunc(p.sample, func(v float64) bool {
			t, err := time.Parse(layout, table.FormatNumber(v))
			return err != nil || t.Year() < 1800 || t.Year() > 2100
		})
	})
}

// isEncodedTime reports whether the values, given that they are an order, could be years,
// compact dates, Excel serial dates from 1960 to 2050, or Unix seconds.
func (p *profile) isEncodedTime() bool {
	return p.isYear() || p.isCompactDate() || p.isWithin(21916, 54789) || p.isWithin(3e8, 3e9)
}

// datePart is a range of integers that extends a date, and the factor that makes room for it.
type datePart struct {
	low, high, factor float64
	// minMaximum is the least maximum of a column that is taken for this part.
	minMaximum float64
}

var (
	monthPart     = datePart{1, 12, 100, 2}
	dayPart       = datePart{1, 31, 100, 13}
	dayOfYearPart = datePart{1, 366, 1000, 32}
	hourPart      = datePart{0, 24, 100, 12}
	minutePart    = datePart{0, 59, 100, 30}
	// dateLayouts lists the parts that may follow the year.
	dateLayouts = [][]datePart{{monthPart, dayPart, hourPart, minutePart}, {dayOfYearPart, hourPart, minutePart}}
)

// findDateParts returns the finest date that a year column and other integer columns form.
func (a *auditor) findDateParts() *Order {
	var best *Order
	bestCount := minContinuousValues - 1
	years := a.selectColumns((*profile).isYear)
	for _, year := range years[:min(len(years), 3)] {
		for _, layout := range dateLayouts {
			order := &Order{Columns: []string{year.Name}, Weights: []float64{1}, Values: year.Values, IsTime: true}
			for _, part := range layout {
				order = a.extendDate(order, part)
				if order == nil {
					break
				}
				if count := countDistinct(sortFinite(order.Values, a.rows)); count > bestCount {
					best, bestCount = order, count
				}
			}
		}
	}
	return best
}

// extendDate returns date with one more part, or nil if no column fits. A column fits if the
// longer date is sorted in file order, or if every value of it has the same number of rows.
func (a *auditor) extendDate(date *Order, part datePart) *Order {
	if 3*countDistinct(sortFinite(date.Values, a.rows)) > 2*len(a.rows) {
		return nil // The date already tells most rows apart.
	}
	candidates := a.selectColumns(func(c *profile) bool {
		return c.isInteger && c.isWithin(part.low, part.high) && c.maximum >= part.minMaximum && !date.usesColumn(c.Name) && c.Name != a.dataset.Group
	})
	var best *Order
	bestCount := math.MaxInt
	for _, c := range candidates[:min(len(candidates), 8)] {
		longer := &Order{Columns: append(slices.Clip(date.Columns), c.Name), Values: make([]float64, c.Len()), IsTime: true}
		for _, weight := range date.Weights {
			longer.Weights = append(longer.Weights, weight*part.factor)
		}
		longer.Weights = append(longer.Weights, 1)
		for row, v := range c.Values {
			longer.Values[row] = float64(date.Values[row]*part.factor) + v
		}
		// Of two columns that fit, the coarser part changes less often.
		if c.runCount < bestCount && (isSortedDate(longer.Values, date.Values, a.rows) || isCompleteCalendar(longer.Values, a.rows, part == monthPart)) {
			best, bestCount = longer, c.runCount
		}
	}
	return best
}

// isSortedDate reports whether longer is monotone in file order wherever shorter does not change.
func isSortedDate(longer, shorter []float64, rows []int) bool {
	s := measureSteps(longer, splitAtChanges(shorter, [][]int{rows}))
	if s.count < 8 { // A few months of daily rows have only a few steps.
		return s.monotoneFraction == 1 && s.tieCount >= 10*s.count
	}
	return s.monotoneFraction >= 0.9
}

// isCompleteCalendar reports whether nearly all dates have the same number of rows, as those of
// a shuffled series do, and those of independent samples do not. Months differ in length.
func isCompleteCalendar(dates []float64, rows []int, isMonthly bool) bool {
	runs := fold.Runs(learn.Take(dates, rows))
	sizes := make([]float64, len(runs))
	for i, run := range runs {
		sizes[i] = float64(len(run))
	}
	median, count := computeMedian(sizes), 0
	for _, size := range sizes {
		if size == median || isMonthly && math.Abs(size-median) <= 0.04*median {
			count++
		}
	}
	sorted := slices.Compact(sortFinite(dates, rows))
	return len(runs) >= 6 && 4*count >= 3*len(runs) && measureSteps(sorted, [][]int{fold.Sequence(len(sorted))}).evenFraction >= 0.8
}

// splitAtChanges divides each segment of rows wherever values changes. A missing value
// continues the run.
func splitAtChanges(values []float64, segments [][]int) [][]int {
	var runs [][]int
	for _, rows := range segments {
		start, previous := 0, math.NaN()
		for i, row := range rows {
			if v := values[row]; !math.IsNaN(v) {
				if v != previous && !math.IsNaN(previous) {
					runs, start = append(runs, rows[start:i]), i
				}
				previous = v
			}
		}
		runs = append(runs, rows[start:])
	}
	return runs
}
