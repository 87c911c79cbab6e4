// Package clean removes what files hold besides their data: missing-value codes, summary
// rows, footnotes and variant spellings. Every format passes through it.
package clean

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"assay/internal/plural"
	"assay/learn/vec"
	"assay/table"
	"assay/table/number"
)

const (
	// lasNull is the conventional NULL of well logs.
	lasNull = -999.25
	// minEvidence is the number of other values that show whether a value such as -99 is far from them.
	minEvidence = 5
	// minFillValue is the least magnitude of the fill values of NetCDF and GIS software.
	minFillValue = 1e20
)

// otherCodes lists the magnitudes of codes that are not all nines: the bounds of integer
// types, and the conventions of well logs and weather services.
var otherCodes = []float64{
	999.25, 9999.25, 99999.25, 6999, 7777, 8888, 88888, 9998, 99998, 999998, 32744, 32766, 32767, 32768, 65535, math.MaxInt32, -math.MinInt32,
}

// secondaryCodes stand beside -999 for other reasons of absence, or are -999.25 saved with one decimal.
var secondaryCodes = []float64{-666, -777, -888, -888.8, -997, -998, -999.2, -999.3, -1111, -6666, -9990, -9991, -9996, -9997, -99990}

// traceCodes stand for a trace of precipitation in Chinese station files.
var traceCodes = []float64{32700, 999990}

// isCodeShaped reports whether v is one of the values that are used as missing-value codes.
func isCodeShaped(v float64) bool {
	magnitude := math.Abs(v)
	switch {
	case !(magnitude >= 9) || v > 0 && v < 99 || math.IsInf(v, 0):
		return false
	case magnitude >= minFillValue:
		digits := strconv.FormatFloat(magnitude, 'e', 3, 64)[:5]
		return slices.Contains([]string{"1.000", "9.969", "9.999", "3.403", "1.701", "1.798"}, digits)
	case slices.Contains(otherCodes, magnitude), slices.Contains(secondaryCodes, v), slices.Contains(traceCodes, v):
		return true
	}
	// The tolerance admits a code that was stored as a float32.
	for power := 10.0; power <= 1e10 && power <= magnitude+1.5; power *= 10 {
		for _, shortfall := range [...]float64{1, 0.1, 0.01, 0.001, 0.0001} {
			if code := power - shortfall; magnitude == code || magnitude == float64(float32(code)) && magnitude != power {
				return true
			}
		}
	}
	return false
}

// distribution summarizes a column's values, apart from those that are shaped like codes.
type distribution struct {
	min, median, max float64
	count            int
}

// isFar reports whether a value that is shaped like a code, and occurs count times, lies
// too far outside d to be a measurement.
func (d distribution) isFar(code float64, count int) bool {
	magnitude := math.Abs(code)
	// A measurement is seldom exactly 999.9 or -9999, but 999 and -99 are ordinary.
	isDistinctive := code <= -999 || code > 999
	gap, tailWidth, nearest := code-d.max, d.max-d.median, d.max
	if code < 0 {
		gap, tailWidth, nearest = d.min-code, d.median-d.min, -d.min
	}
	switch {
	case d.count == 0:
		return code <= -999 || code >= minFillValue || isDistinctive && count >= minEvidence
	case magnitude >= minFillValue:
		return nearest < magnitude/1e6
	case code == lasNull:
		return nearest < 0.9*magnitude
	case code <= -999 && nearest < magnitude/4:
		return true
	case d.count < minEvidence:
		return isDistinctive && nearest < magnitude/10 || code < -99 && code != math.Trunc(code) && d.min >= 0
	case code > 0 && nearest > magnitude/2, nearest > magnitude*2/3:
		return false
	case magnitude < 10:
		return d.min >= 0 && gap > 3*tailWidth
	case code > 0 && code < 100:
		return gap > 5*tailWidth
	case !isDistinctive && count == 1 && code == math.Trunc(code):
		return gap > 2*tailWidth
	}
	return gap > tailWidth
}

// findCodes returns the missing-value codes among values. trained may be nil.
func findCodes(values []float64, trained *table.TrainedColumn) []float64 {
	const maxSampleSize = 4096
	counts, allIntegers := map[float64]int{}, true
	d := distribution{min: math.Inf(1), max: math.Inf(-1)}
	var sample []float64
	stride := len(values)/maxSampleSize + 1
	for _, v := range values {
		switch {
		case math.IsNaN(v) || math.IsInf(v, 0):
		case isCodeShaped(v):
			counts[v]++
		default:
			if d.count%stride == 0 {
				sample = append(sample, v)
			}
			d.min, d.max, d.count = min(d.min, v), max(d.max, v), d.count+1
			allIntegers = allIntegers && v == math.Trunc(v)
		}
	}
	if d.count > 0 {
		slices.Sort(sample)
		d.median = sample[len(sample)/2]
	}
	hasRange := trained != nil && trained.Min < trained.Max
	if hasRange {
		d.min, d.max = min(d.min, trained.Min), max(d.max, trained.Max)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(code float64) bool {
		evidence := d
		if hasRange && d.count < minEvidence { // The median is unknown, so the range decides.
			evidence.count, evidence.median = minEvidence, (d.min+d.max)/2
			if code < 0 && d.min >= 0 {
				evidence.median = d.min + (d.max-d.min)/10
			}
		}
		isClassCode := code == 99 && allIntegers // As in 1, 2, 3 and 99 for "other".
		// Inside the range, as in a curve of elevations, only repetition shows the LAS null.
		isRepeatedNull := code == lasNull && counts[code] >= 3 && !slices.Contains(values, lasNull+0.25) && !slices.Contains(values, lasNull+0.5)
		// A count or an area may be a round number, but precipitation is often 0.
		isOrdinary := isClassCode || slices.Contains(traceCodes, code) && (d.min != 0 || d.max > code/5)
		return isOrdinary || !isRepeatedNull && !evidence.isFar(code, counts[code])
	})
}

// mayHoldCodes is a quick test, since a code is the least or the greatest of a column's values.
func mayHoldCodes(values []float64) bool {
	lo, hi := vec.FindRange(values)
	return lo <= hi && (isCodeShaped(lo) || isCodeShaped(hi) || math.IsInf(hi, 1) || math.IsInf(lo, -1) || lo < lasNull && slices.Contains(values, lasNull))
}

// ClearCodes makes infinities and missing-value codes missing, in place, and returns a
// note if there were any.
func ClearCodes(c *table.Column, rules *table.Rules) string {
	if rules.IsVerbatim(c.Name) || table.ContainsName(c.Name, rules.Keys...) {
		return ""
	}
	trained, numbers := rules.FindTrained(c.Name), c.Values
	switch {
	case c.Kind == table.Text && trained != nil && trained.Kind == table.Number:
		numbers = parseLevels(c) // A stray word made it text, and the model will parse the other cells.
	case c.Kind != table.Number:
		return ""
	}
	if !mayHoldCodes(numbers) {
		return ""
	}
	codes := append(findCodes(numbers, trained), math.Inf(-1), math.Inf(1))
	counts := make([]int, len(codes))
	for i, v := range numbers {
		if k := slices.Index(codes, v); k >= 0 {
			c.Values[i] = math.NaN()
			if c.Kind == table.Number && slices.Contains(traceCodes, v) {
				c.Values[i] = 0
			}
			counts[k]++
		}
	}
	var found []string
	for k, count := range counts {
		meaning := "missing"
		if c.Kind == table.Number && slices.Contains(traceCodes, codes[k]) {
			meaning = "a trace, 0"
		}
		if count > 0 {
			found = append(found, fmt.Sprintf("%s is read as %s (%s)", table.FormatNumber(codes[k]), meaning, plural.Count(count, "cell")))
		}
	}
	if found == nil {
		return ""
	}
	return fmt.Sprintf("In column %q, %s. List the column under `verbatim` to keep such values.", c.Name, strings.Join(found, " and "))
}

// parseLevels returns each cell of a Text column as a number, or NaN.
func parseLevels(c *table.Column) []float64 {
	levels := make([]float64, len(c.Levels))
	for k, level := range c.Levels {
		v, _, ok := number.ParseLoosely(strings.Replace(level, ",", ".", 1), '.')
		if !ok {
			v = math.NaN()
		}
		levels[k] = v
	}
	values := slices.Clone(c.Values)
	for i, code := range values {
		if !math.IsNaN(code) {
			values[i] = levels[int(code)]
		}
	}
	return values
}
