package audit

import (
	"iter"
	"math"
	"slices"

	"assay/learn"
	"assay/learn/vec"
	"assay/table"
)

const (
	profileSampleRows = 1000
	// A table of more than profileSampleValues / profileSampleRows columns has a smaller sample.
	profileSampleValues, minProfileSampleRows = 100_000, 200
	// minContinuousValues is the fewest distinct values of a column that is not discrete.
	minContinuousValues = 10
)

// profile is a column with summary statistics of the audited rows.
type profile struct {
	*table.Column
	// sample holds the sorted finite values of at most profileSampleRows rows, and
	// distinctCount counts the distinct ones.
	sample           []float64
	distinctCount    int
	minimum, maximum float64
	// runCount counts the runs of equal values in file order.
	runCount             int
	isInteger, isNominal bool
	// isIdentifier is set if the column only names or numbers the rows.
	isIdentifier bool
}

// newProfile summarises the given rows of c, of which sampleRows are a sample.
func newProfile(c *table.Column, rows, sampleRows []int) *profile {
	p, values := &profile{Column: c, isNominal: c.Kind == table.Text}, c.Values
	if len(rows) < len(values) {
		values = learn.Take(values, rows)
	}
	p.minimum, p.maximum = vec.FindRange(values)
	if math.IsInf(p.minimum, -1) || math.IsInf(p.maximum, 1) {
		values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !isFinite(v) })
		p.minimum, p.maximum = vec.FindRange(values)
	}
	p.runCount = countRuns(values)
	p.isInteger = !slices.ContainsFunc(values, func(v float64) bool { return v > math.Floor(v) })
	p.sample = sortFinite(c.Values, sampleRows)
	p.distinctCount = countDistinct(p.sample)
	p.isIdentifier = p.identifiesRows(rows)
	return p
}

// countRuns counts the runs of equal values. NaN continues a run, and no value is infinite.
func countRuns(values []float64) (count int) {
	previous := math.Inf(1)
	for _, v := range values {
		if math.Abs(v-previous) > 0 {
			count, previous = count+1, v
		}
	}
	return count
}

func isFinite(v float64) bool { return v-v == 0 }

// sortFinite returns the finite values of the given rows, sorted.
func sortFinite(values []float64, rows []int) []float64 {
	sorted := make([]float64, 0, len(rows))
	for _, row := range rows {
		if isFinite(values[row]) {
			sorted = append(sorted, values[row])
		}
	}
	slices.Sort(sorted)
	return sorted
}

func countDistinct(sorted []float64) int {
	count := 0
	for i, v := range sorted {
		if i == 0 || v != sorted[i-1] {
			count++
		}
	}
	return count
}

func (p *profile) isContinuous() bool {
	return p.Kind == table.Number && p.distinctCount >= minContinuousValues
}

// isMeasurement reports whether the column can describe a row, as opposed to locating it.
func (p *profile) isMeasurement() bool {
	return p.Kind != table.Time && !p.isIdentifier && p.distinctCount > 1
}

// hasSparseRepeats reports whether the values repeat although their precision leaves room for
// many more, as the coordinates of sites do and rounded measurements do not.
func (p *profile) hasSparseRepeats() bool {
	if p.distinctCount < manyLevels || 2*p.distinctCount > len(p.sample) {
		return false
	}
	levels := slices.Compact(slices.Clone(p.sample))
	gaps := make([]float64, len(levels)-1)
	for i := range gaps {
		gaps[i] = levels[i+1] - levels[i]
	}
	return computeFractionNear(gaps, slices.Min(gaps)) < 0.3
}

// identifiesRows reports whether every row has its own text, or its own integer where a
// measurement of that range would repeat, or where the integers have leading zeros.
func (p *profile) identifiesRows(rows []int) bool {
	if p.Kind == table.Time || !p.isInteger || p.distinctCount < len(p.sample) || 2*p.runCount <= len(rows) {
		return false
	}
	values := sortFinite(p.Values, rows)
	if countDistinct(values) < len(values) {
		return false
	}
	count, valueRange := float64(len(values)), p.maximum-p.minimum+1
	const minExpectedCollisions = 8
	if p.Kind == table.Text || valueRange == count || count*count/(2*valueRange) >= minExpectedCollisions {
		return true
	}
	return slices.ContainsFunc(sampleItems(rows, profileSampleRows), func(row int) bool {
		text := p.String(row)
		return len(text) > 1 && text[0] == '0' && text[1] != '.'
	})
}

// steps summarises the differences between successive values of a column.
type steps struct {
	// count is the number of nonzero steps, and tieCount that of zero steps.
	count, tieCount int
	// monotoneFraction is the fraction of the nonzero steps that have the more frequent sign.
	monotoneFraction float64
	// evenFraction is the fraction of the nonzero steps that are near their median.
	evenFraction, median float64
	// shortestFraction is the fraction of the nonzero steps that are near the least one.
	shortestFraction float64
}

// measureSteps summarises the steps within each segment of rows. Once it is certain that the
// column is not monotone, it leaves the remaining steps uncounted.
func measureSteps(values []float64, segments [][]int) steps {
	const minCountedSteps = 100
	var s steps
	positiveCount, maxMinority := 0, max(countRows(segments)/5, minCountedSteps)
	for step := range iterateSteps(values, segments) {
		// These compile to no branch. The signs of an unsorted column cannot be predicted.
		isTie, isNonzero, isPositive := 0, 0, 0
		if step == 0 {
			isTie = 1
		}
		if isFinite(step) {
			isNonzero = 1 - isTie
		}
		if step > 0 {
			isPositive = 1
		}
		s.tieCount, s.count, positiveCount = s.tieCount+isTie, s.count+isNonzero, positiveCount+isPositive
		if min(positiveCount, s.count-positiveCount) > maxMinority {
			break
		}
	}
	if s.count == 0 {
		return s
	}
	s.monotoneFraction = float64(max(positiveCount, s.count-positiveCount)) / float64(s.count)
	if !s.isMonotone() {
		return s
	}
	differences := make([]float64, 0, s.count)
	for step := range iterateSteps(values, segments) {
		if step != 0 && isFinite(step) {
			differences = append(differences, step)
		}
	}
	differences = sampleItems(differences, profileSampleRows)
	slices.Sort(differences)
	s.median = differences[len(differences)/2]
	s.evenFraction, s.shortestFraction = computeFractionNear(differences, s.median), computeFractionNear(differences, differences[0])
	return s
}

func computeFractionNear(steps []float64, reference float64) float64 {
	count := 0
	for _, step := range steps {
		// The tolerance admits months of 28 to 31 days, and rounded depths.
		if math.Abs(step-reference) <= 0.12*math.Abs(reference) {
			count++
		}
	}
	return float64(count) / float64(len(steps))
}

func iterateSteps(values []float64, segments [][]int) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for _, rows := range segments {
			for i := 1; i < len(rows); i++ {
				if !yield(values[rows[i]] - values[rows[i-1]]) {
					return
				}
			}
		}
	}
}

// isMonotone reports whether the column is sorted, apart from occasional restarts.
func (s steps) isMonotone() bool { return s.count >= 8 && s.monotoneFraction >= 0.8 }

// isStrict reports whether the column is sorted and seldom repeats a value.
func (s steps) isStrict() bool {
	return s.isMonotone() && s.monotoneFraction >= 0.9 && 10*s.tieCount <= s.count
}

func (s steps) isEven() bool { return s.monotoneFraction >= 0.9 && s.evenFraction >= 0.6 }
