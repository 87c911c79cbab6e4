package reshape

import (
	"math"
	"slices"
	"time"

	"assay/table"
)

// buckets partitions rows by their key. They are numbered in order of first appearance.
type buckets struct {
	bucketOfRow, firstRows []int
	// rows lists the rows bucket by bucket, and starts has each bucket's offset in it.
	rows, starts []int
	// periods holds the start of each row's period, or is nil.
	periods *table.Column
	period  string
	// step is the median time between the rows of a period, or 0.
	step float64
}

func (b *buckets) listRows(bucket int) []int { return b.rows[b.starts[bucket]:b.starts[bucket+1]] }

// countExpectedRows returns the number of rows that a complete bucket has.
func (b *buckets) countExpectedRows(bucket int) int {
	count := len(b.listRows(bucket))
	if b.step == 0 || b.periods.Missing(b.firstRows[bucket]) {
		return count
	}
	start, end := findPeriod(b.periods.Values[b.firstRows[bucket]], b.period)
	return max(count, int((end-start)/b.step))
}

// findPeriod returns the start of the period that holds a time, and that of the next.
func findPeriod(seconds float64, period string) (start, end float64) {
	t := time.Unix(int64(math.Floor(seconds)), 0).UTC()
	year, month, day := t.Date()
	var months, days int
	switch period {
	case "year":
		month, day, months = time.January, 1, 12
	case "month":
		day, months = 1, 1
	case "week":
		day, days = day-(int(t.Weekday())+6)%7, 7
	default:
		days = 1
	}
	first := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	return float64(first.Unix()), float64(first.AddDate(0, months, days).Unix())
}

func (t *aggregation) assignBuckets(index *table.Index, rowCount int) (*buckets, error) {
	b := &buckets{bucketOfRow: make([]int, rowCount), period: t.Period}
	var dates *table.Column
	bucketCount := min(rowCount, 1)
	for _, name := range t.Keys {
		key, err := index.Find(name)
		if err != nil {
			return nil, table.Errorf("%w", err)
		}
		if name == t.DateKey {
			if key.Kind != table.Time && !key.AllMissing() {
				return nil, table.Errorf("column %q holds %s, not dates", key.Name, key.Kind)
			}
			dates, b.periods = key, roundToPeriods(key, t.Period)
			key = b.periods
		}
		if bucketCount < rowCount {
			bucketCount = refineBuckets(b.bucketOfRow, key.Values, t.MatchesMissing)
		}
	}
	b.rows, b.starts, b.firstRows = make([]int, rowCount), make([]int, bucketCount+1), make([]int, bucketCount)
	for _, bucket := range b.bucketOfRow {
		b.starts[bucket]++
	}
	for i := range bucketCount {
		b.starts[i+1] += b.starts[i]
	}
	for row, bucket := range slices.Backward(b.bucketOfRow) {
		b.starts[bucket]--
		b.rows[b.starts[bucket]], b.firstRows[bucket] = row, row
	}
	if dates != nil {
		b.step = b.computeMedianStep(dates)
	}
	return b, nil
}

func roundToPeriods(dates *table.Column, period string) *table.Column {
	out := &table.Column{Name: dates.Name, Kind: table.Time, Values: slices.Clone(dates.Values)}
	var start, end float64
	for i, seconds := range out.Values {
		if math.IsNaN(seconds) {
			continue
		}
		if seconds < start || seconds >= end {
			start, end = findPeriod(seconds, period)
		}
		out.Values[i] = start
	}
	return out
}

// refineBuckets splits each bucket by one more key, and returns the new count.
func refineBuckets(bucketOfRow []int, key []float64, matchesMissing bool) int {
	type pair struct {
		bucket, missingID int
		value             float64
	}
	numbers := map[pair]int{}
	for row, v := range key {
		p := pair{bucket: bucketOfRow[row], value: v}
		if math.IsNaN(v) {
			p.value, p.missingID = 0, -1
			if !matchesMissing {
				p.missingID = row + 1
			}
		}
		number, ok := numbers[p]
		if !ok {
			number = len(numbers)
			numbers[p] = number
		}
		bucketOfRow[row] = number
	}
	return len(numbers)
}

func (b *buckets) computeMedianStep(dates *table.Column) float64 {
	var steps, times []float64
	for bucket := range b.firstRows {
		times = times[:0]
		for _, row := range b.listRows(bucket) {
			times = append(times, dates.Values[row])
		}
		slices.Sort(times)
		for i := 1; i < len(times); i++ {
			if times[i] > times[i-1] {
				steps = append(steps, times[i]-times[i-1])
			}
		}
	}
	if steps == nil {
		return 0
	}
	slices.Sort(steps)
	return steps[len(steps)/2]
}
