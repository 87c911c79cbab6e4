// Package kernel implements kernel ridge regression, Gaussian processes and kernel PCA.
package kernel

import (
	"context"
	"math"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/vec"
)

// Kind is a family of kernels.
type Kind string

// With d as the Euclidean distance and r = sqrt(2 Gamma) d, the Matérn kernels tend to RBF
// as their smoothness grows.
const (
	RBF       Kind = "rbf"       // exp(-Gamma d²)
	Laplacian Kind = "laplacian" // exp(-Gamma * Manhattan distance)
	Matern12  Kind = "matern12"  // exp(-r)
	Matern32  Kind = "matern32"  // (1 + √3 r) exp(-√3 r)
	Matern52  Kind = "matern52"  // (1 + √5 r + 5r²/3) exp(-√5 r)
	Linear    Kind = "linear"    // Gamma * inner product
)

// Kernel is a measure of similarity between rows.
type Kernel struct {
	Kind  Kind    `cbor:"Kind"`
	Gamma float64 `cbor:"Gamma"`
}

func (k Kind) getMetric() vec.Metric {
	if k == Laplacian {
		return vec.Manhattan
	}
	return vec.SquaredEuclidean
}

// Distances holds, in its lower triangle, what a Kind's kernel is a function of. RBF and the
// Matérn kinds can share one. Several goroutines may read it at once.
type Distances struct {
	learn.Matrix
	// DefaultGamma is the reciprocal of the mean distance between rows.
	DefaultGamma float64
}

// ComputeDistances returns the Distances among the rows of z, which are centred.
func ComputeDistances(ctx context.Context, z learn.Matrix, kind Kind) Distances {
	d := Distances{learn.NewMatrix(z.Rows, z.Rows), computeDefaultGamma(z, kind)}
	if kind == Linear {
		vec.AddLowerGram(ctx, d.Matrix, vec.ViewOf(z))
	} else {
		vec.ComputeLowerDistances(ctx, d.Matrix, z, kind.getMetric())
	}
	return d
}

// computeDefaultGamma uses moments of the centred z. For Laplacian it assumes normal features.
func computeDefaultGamma(z learn.Matrix, kind Kind) float64 {
	sum := 2 * vec.Dot(z.Data, z.Data)
	if kind == Laplacian {
		sum = 0
		for _, v := range z.Data {
			sum += math.Abs(v)
		}
		sum *= math.Sqrt2
	}
	if sum < 1e-200 {
		return 1
	}
	return float64(z.Rows) / sum
}

// evaluate maps distances to kernel values. dst may be distances.
func (k Kernel) evaluate(dst, distances []float64) {
	switch k.Kind {
	case RBF, Laplacian:
		vec.Decay(dst, distances, k.Gamma)
	case Linear:
		copy(dst, distances)
		vec.Scale(dst[:len(distances)], k.Gamma)
	default:
		k.evaluateMatern(dst, distances)
	}
}

// maternShapes holds twice the smoothness, and the coefficients of the polynomial factor.
var maternShapes = map[Kind]struct{ order, linear, quadratic float64 }{
	Matern12: {1, 0, 0}, Matern32: {3, 1, 0}, Matern52: {5, 1, 1.0 / 3},
}

// maxMaternRadius is where vec.Decay stops falling, so the polynomial must stop rising.
const maxMaternRadius = 80

func (k Kernel) evaluateMatern(dst, distances []float64) {
	shape, radii := maternShapes[k.Kind], [256]float64{}
	factor := 2 * shape.order * k.Gamma
	for lo := 0; lo < len(distances); lo += len(radii) {
		part := dst[lo:min(lo+len(radii), len(distances))]
		for i := range part {
			r := math.Sqrt(factor * distances[lo+i])
			if r > maxMaternRadius {
				r = maxMaternRadius
			}
			radii[i], part[i] = r, r
		}
		vec.Decay(part, part, 1)
		for i, r := range radii[:len(part)] {
			part[i] *= 1 + float64(r*(shape.linear+float64(r*shape.quadratic)))
		}
	}
}

// evaluateLower fills the lower triangle of dst, which may be distances.
func (k Kernel) evaluateLower(ctx context.Context, dst, distances learn.Matrix) {
	const valuesPerTask = 1 << 17
	// The only error is ctx.Err, which the factorization reports.
	_ = par.Chunks(ctx, dst.Rows, 1+valuesPerTask/dst.Rows, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			k.evaluate(dst.Row(i), distances.Row(i)[:i+1])
		}
		return nil
	})
}

// computeMatrix returns the kernel between each row of a and each row of b.
func (k Kernel) computeMatrix(ctx context.Context, a, b learn.Matrix) learn.Matrix {
	values := learn.NewMatrix(a.Rows, b.Rows)
	k.fillMatrix(ctx, values, a, b)
	return values
}

// fillMatrix is computeMatrix with the result in dst.
func (k Kernel) fillMatrix(ctx context.Context, dst, a, b learn.Matrix) {
	if k.Kind == Linear {
		vec.Multiply(ctx, dst, vec.ViewOf(a), vec.ViewOf(b).T())
	} else {
		vec.ComputeDistances(ctx, dst, a, b, k.Kind.getMetric())
	}
	k.evaluate(dst.Data, dst.Data)
}
