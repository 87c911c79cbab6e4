package table

import (
	"math"
	"slices"

	"assay/learn"
	"assay/learn/fold"
)

const (
	// maxPlainClasses is the most distinct integers that are classes without further evidence,
	// and maxCodedClasses the most that can be classes at all.
	maxPlainClasses = 10
	maxCodedClasses = 100
	// maxClasses is the most that are taken for classes where the evidence is unclear.
	maxClasses = 20
)

// InferTask returns the task that the values suggest, and whether they leave no doubt. Many
// distinct integers are a count if neighbouring values have similar features, and class codes
// if they do not. The dataset must have a target.
func (d *Dataset) InferTask() (task Task, isClear bool) {
	target := d.Column(d.Target)
	if target.Kind == Text {
		return Classification, true
	}
	var seen integerMap
	valueCount, rowCount := 0, 0
	for _, v := range target.Values {
		if math.IsNaN(v) {
			continue
		}
		rowCount++
		if _, ok := seen.get(v); ok {
			continue
		}
		valueCount++
		if v != math.Trunc(v) || valueCount > maxCodedClasses {
			return Regression, true
		}
		seen.set(v, 0)
	}
	switch {
	case valueCount < 7:
		return Classification, true
	case valueCount > maxPlainClasses && rowCount < 3*valueCount:
		return Regression, true
	}
	rows := slices.DeleteFunc(fold.Sequence(target.Len()), target.Missing)
	levels := fold.Runs(learn.Take(target.Values, rows))
	sizes := make([]int, valueCount)
	for i := range levels {
		levels[i], sizes[i] = learn.Take(rows, levels[i]), len(levels[i])
	}
	minimum, maximum := target.Values[levels[0][0]], target.Values[levels[valueCount-1][0]]
	isDense := maximum-minimum < 2*float64(valueCount)
	roughness := d.measureRoughness(levels) // NaN if no feature varies with the target.
	if valueCount <= maxPlainClasses {
		return Classification, !isDense || minimum != 0 || roughness >= 0.5
	}
	hasThinTail := 4*(sizes[valueCount-1]+sizes[valueCount-2]) <= 2*len(rows)/valueCount
	slices.Sort(sizes)
	isRepeated := sizes[valueCount/2] >= 5
	isSparse := maximum-minimum > 100*float64(valueCount)
	switch {
	case roughness >= 0.5 && isRepeated, isSparse && isRepeated && valueCount <= maxClasses:
		return Classification, true
	case roughness < 0.3, !isRepeated, isDense && (hasThinTail || valueCount > maxClasses):
		return Regression, true
	case valueCount <= maxClasses:
		return Classification, false
	}
	return Regression, false
}

// measureRoughness returns the ratio of the mean square between successive levels to that between
// all levels, over the numeric features that differ clearly between the levels. It is near 1 if
// the levels' order is arbitrary, near 0 if the features follow it, and NaN without such features.
func (d *Dataset) measureRoughness(levels [][]int) float64 {
	adjacentSum, betweenSum := 0.0, 0.0
	for _, c := range d.Columns {
		if c.Kind != Number || c.Name == d.Target {
			continue
		}
		var counts, means []float64
		count, sum, within := 0.0, 0.0, 0.0
		for _, rows := range levels {
			n, mean := 0.0, 0.0
			for _, row := range rows {
				if v := c.Values[row]; !math.IsNaN(v) { // Welford's update.
					n++
					deviation := v - mean
					mean += deviation / n
					within += float64(deviation * (v - mean))
				}
			}
			if n > 0 {
				counts, means, count, sum = append(counts, n), append(means, mean), count+n, sum+float64(n*mean)
			}
		}
		between, adjacent := 0.0, 0.0
		for i, mean := range means {
			between += float64(counts[i] * (mean - sum/count) * (mean - sum/count))
			if i > 0 {
				adjacent += (mean - means[i-1]) * (mean - means[i-1]) / (1/counts[i] + 1/counts[i-1])
			}
		}
		degrees := float64(len(means) - 1)
		total := between + within
		between, adjacent, within = between/degrees, adjacent/degrees, within/(count-degrees-1)
		if between > 4*within {
			adjacentSum, betweenSum = adjacentSum+(adjacent-within)/total, betweenSum+(between-within)/total
		}
	}
	return adjacentSum / betweenSum
}
