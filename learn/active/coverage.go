package active

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/learn/neighbor"
	"assay/learn/vec"
)

// coverage is the state of greedy weighted k-medoids.
type coverage struct {
	points  learn.Matrix
	weights []float64
	// nearest holds each point's distance to the nearest medoid.
	nearest []float64
	// bounds holds each point's gain when it was last computed. A gain never rises, so most
	// need not be computed again (Minoux, 1978). It is -Inf for a point that is out of the selection.
	bounds []float64
}

func newCoverage(ctx context.Context, points, medoids learn.Matrix, weights []float64) (*coverage, error) {
	c := &coverage{points: points, weights: weights, bounds: make([]float64, points.Rows)}
	if slices.Max(weights) == 0 {
		c.weights = slices.Repeat([]float64{1}, len(weights))
	}
	if medoids.Rows == 0 {
		// This exceeds every distance, so the first medoid is the weighted median.
		diameter := 2 * slices.Max(c.computeDistances(ctx, 0, 1).Data)
		c.nearest = slices.Repeat([]float64{diameter}, points.Rows)
	} else {
		found, err := neighbor.Search(ctx, medoids, points, 1)
		if err != nil {
			return nil, err
		}
		c.nearest = found.Distance
	}
	const blockRows = 256
	for lo := 0; lo < points.Rows && ctx.Err() == nil; lo += blockRows {
		distances := c.computeDistances(ctx, lo, min(lo+blockRows, points.Rows))
		for i := range distances.Rows {
			c.bounds[lo+i] = c.computeGain(distances.Row(i))
		}
	}
	return c, ctx.Err()
}

// computeDistances returns the distances from the points lo to hi-1 to every point.
func (c *coverage) computeDistances(ctx context.Context, lo, hi int) learn.Matrix {
	distances := learn.NewMatrix(hi-lo, c.points.Rows)
	vec.ComputeDistances(ctx, distances, c.points.Slice(lo, hi), c.points, vec.SquaredEuclidean)
	for i, squared := range distances.Data {
		distances.Data[i] = math.Sqrt(squared)
	}
	return distances
}

func (c *coverage) computeGain(distances []float64) (gain float64) {
	for i, distance := range distances {
		gain += float64(c.weights[i] * max(c.nearest[i]-distance, 0))
	}
	return gain
}

// selectNext makes a medoid of the allowed point with the greatest gain.
func (c *coverage) selectNext(ctx context.Context, isAllowed func(index int) bool) (index int, found bool) {
	for ctx.Err() == nil {
		index = floats.MaxIdx(c.bounds)
		if math.IsInf(c.bounds[index], -1) {
			break
		}
		c.bounds[index] = math.Inf(-1)
		if !isAllowed(index) {
			continue
		}
		distances := c.computeDistances(ctx, index, index+1).Data
		if gain := c.computeGain(distances); gain < slices.Max(c.bounds) {
			c.bounds[index] = gain
			continue
		}
		for i, distance := range distances {
			c.nearest[i] = min(c.nearest[i], distance)
		}
		return index, true
	}
	return 0, false
}
