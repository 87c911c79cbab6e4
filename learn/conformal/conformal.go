// Package conformal calibrates prediction intervals for rows that come in related units,
// such as wells or long blocks.
package conformal

import (
	"cmp"
	"math"
	"slices"
)

// maxQuantiles resolves a level to 0.05 points.
const maxQuantiles = 2000

// CombineUnits returns evenly spaced quantiles, in ascending order, of the absolute error in a
// new unit, given the held-out absolute errors of each known unit.
//
// As in hierarchical conformal prediction, each unit has the same weight whatever its size,
// and the new unit counts as one more. That method gives the new unit infinite errors, which
// leaves no 90% interval below nine units. Here it has the errors of the worst known unit,
// scaled by the ratio of that unit's mean error to the mean over all units.
func CombineUnits(units [][]float64) []float64 {
	type sample struct{ value, weight float64 }
	var samples []sample
	var worst []float64
	unitCount, worstMean, sumOfMeans := 0.0, math.Inf(-1), 0.0
	addUnit := func(errors []float64, factor float64) (mean float64) {
		for _, e := range errors {
			samples = append(samples, sample{e * factor, 1 / float64(len(errors))})
			mean += e / float64(len(errors))
		}
		unitCount++
		return mean
	}
	for _, errors := range units {
		if len(errors) == 0 {
			continue
		}
		mean := addUnit(errors, 1)
		sumOfMeans += mean
		if mean > worstMean {
			worst, worstMean = errors, mean
		}
	}
	quantiles := make([]float64, min(len(samples), maxQuantiles))
	if sumOfMeans > 0 {
		addUnit(worst, worstMean*unitCount/sumOfMeans)
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Or(cmp.Compare(a.value, b.value), cmp.Compare(a.weight, b.weight)) })
	next, cumulative := 0, 0.0
	for i := range quantiles {
		for next < len(samples) && cumulative < unitCount*float64(i+1)/float64(len(quantiles)+1) {
			cumulative += samples[next].weight
			next++
		}
		quantiles[i] = samples[next-1].value
	}
	return quantiles
}

// Thin returns evenly spaced quantiles of sorted errors, or all of them if they are few.
func Thin(sorted []float64) []float64 {
	if len(sorted) <= maxQuantiles {
		return sorted
	}
	quantiles := make([]float64, maxQuantiles)
	for i := range quantiles {
		quantiles[i] = sorted[(i+1)*len(sorted)/(maxQuantiles+1)]
	}
	return quantiles
}
