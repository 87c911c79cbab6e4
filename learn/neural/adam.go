package neural

import (
	"math"
	"slices"

	"assay/learn/vec"
)

// adam is the state of the Adam optimizer, with a moving average of its iterates.
type adam struct {
	current, average, mean, square []float64
	rate                           float64
	// meanDecay and squareDecay are 0.9 and 0.999 to the power of stepCount.
	meanDecay, squareDecay float64
	stepCount              int
}

func newAdam(start []float64, rate float64) *adam {
	return &adam{
		current: slices.Clone(start), average: slices.Clone(start), mean: make([]float64, len(start)), square: make([]float64, len(start)),
		rate: rate, meanDecay: 1, squareDecay: 1,
	}
}

func (a *adam) update(gradient []float64, averagingRate float64) {
	a.stepCount++
	a.meanDecay, a.squareDecay = float64(0.9*a.meanDecay), float64(0.999*a.squareDecay)
	vec.UpdateAdam(a.current, gradient, a.mean, a.square, a.rate*math.Sqrt(1-a.squareDecay)/(1-a.meanDecay))
	vec.AddScaled(a.average, -averagingRate, a.average)
	vec.AddScaled(a.average, averagingRate, a.current)
	// The values of inactive units decay towards subnormal numbers, which are slow on some CPUs.
	const flushInterval, negligible = 256, 1e-60
	if a.stepCount%flushInterval != 0 {
		return
	}
	for _, values := range [][]float64{a.current, a.average, a.mean, a.square} {
		for i, v := range values {
			if math.Abs(v) < negligible {
				values[i] = 0
			}
		}
	}
}
