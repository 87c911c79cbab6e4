package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"assay/internal/plural"
	"assay/learn/rolling"
)

// Year is the mean length of a year in a Time column's values.
const Year = 365.2425 * Day

// Step is the spacing of a series: calendar months, or else a length in the order column's values.
type Step struct {
	Months int     `cbor:"Months,omitempty"`
	Length float64 `cbor:"Length,omitempty"`
}

// MeanLength returns the step in the order column's values.
func (s Step) MeanLength() float64 { return cmp.Or(s.Length, float64(s.Months)*Year/12) }

// Advance returns the value that is count steps after v. The last day of a month stays the last.
func (s Step) Advance(v float64, count int) float64 {
	if s.Months == 0 || v-v != 0 {
		return v + float64(s.Length*float64(count))
	}
	midnight := float64(math.Floor(v/Day) * Day)
	year, month, day := time.Unix(int64(midnight), 0).UTC().Date()
	countDays := func(month time.Month) int { return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day() }
	later := month + time.Month(count*s.Months)
	if day == countDays(month) || day > countDays(later) {
		day = countDays(later)
	}
	return float64(time.Date(year, later, day, 0, 0, 0, 0, time.UTC).Unix()) + (v - midnight)
}

// Matches reports whether two values fall in the same step: in the same month, or else
// less than half a step apart.
func (s Step) Matches(a, b float64) bool {
	if s.Months != 1 {
		return math.Abs(a-b) < s.MeanLength()/2
	}
	yearA, monthA, _ := time.Unix(int64(a), 0).UTC().Date()
	yearB, monthB, _ := time.Unix(int64(b), 0).UTC().Date()
	return yearA == yearB && monthA == monthB
}

// Format describes count steps along order, as in 28 days.
func (s Step) Format(order *Column, count int) string {
	length := s.Length * float64(count)
	switch {
	case s.Months > 0:
		return plural.Count(s.Months*count, "month")
	case order.Kind != Time:
		return fmt.Sprintf("%.6g in %s", length, order.Name)
	case math.Mod(length, Day) == 0:
		return plural.Count(int(length/Day), "day")
	case math.Mod(length, 3600) == 0:
		return plural.Count(int(length/3600), "hour")
	case math.Mod(length, 60) == 0:
		return plural.Count(int(length/60), "minute")
	}
	return fmt.Sprintf("%.6g s", length)
}

// ValuesOf returns the values of a column, or nil if there is none.
func ValuesOf(c *Column) []float64 {
	if c == nil {
		return nil
	}
	return c.Values
}

// SortSeries returns, for each group, the rows where observed has a value, in ascending
// order. group may be nil. A series may be empty.
func SortSeries(group, order, observed *Column) [][]int {
	series := rolling.GroupRows(order.Len(), ValuesOf(group), order.Values)
	for i, rows := range series {
		series[i] = slices.DeleteFunc(rows, observed.Missing)
		slices.SortStableFunc(series[i], func(a, b int) int { return cmp.Compare(order.Values[a], order.Values[b]) })
	}
	return series
}

// InferStep returns the step of series whose rows are in ascending order: the most frequent
// distance between neighbours, or the median if none is frequent. It returns the zero Step
// if no series has two different values.
func InferStep(order *Column, series [][]int) Step {
	var distances []float64
	for _, rows := range series {
		for i := 1; i < len(rows); i++ {
			if distance := order.Values[rows[i]] - order.Values[rows[i-1]]; distance > 0 {
				distances = append(distances, distance)
			}
		}
	}
	if distances == nil {
		return Step{}
	}
	slices.Sort(distances)
	length, modeCount := distances[(len(distances)-1)/2], len(distances)/5
	for first, i := 0, 1; i <= len(distances); i++ {
		if i < len(distances) && distances[i] == distances[first] {
			continue
		}
		if i-first > max(modeCount, 1) {
			length, modeCount = distances[first], i-first
		}
		first = i
	}
	months := math.Round(length / (Year / 12))
	if order.Kind != Time || months == 0 || math.Abs(length-months*Year/12) > 3*Day {
		return Step{Length: length}
	}
	// A four-weekly series has one length, where calendar months and years have several.
	if slices.ContainsFunc(distances, func(distance float64) bool { return math.Mod(distance, length) != 0 }) {
		return Step{Months: int(months)}
	}
	return Step{Length: length}
}

// ListPeriods returns the seasonal cycles of a series in the order column's values. stated
// is a period in days for dates, or 0. Dates have a year by default, and a day if steps are shorter.
func ListPeriods(order *Column, step Step, stated float64) []float64 {
	switch {
	case order.Kind != Time && stated == 0:
		return nil
	case order.Kind != Time:
		return []float64{stated}
	case stated > 0:
		return []float64{stated * Day}
	case 0 < step.Length && step.Length < Day:
		return []float64{Day, Year}
	}
	return []float64{Year}
}
