package vec

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"assay/internal/par"
	"assay/learn"
)

// forEachKernelSet runs test with every supported instruction set, and with the portable
// kernels at each panel width.
func forEachKernelSet(t *testing.T, test func(t *testing.T, ctx context.Context)) {
	defer func(original *kernelSet) { kernels = original }(kernels)
	for i, set := range append(detectKernelSets(), newPortableKernels(8), newPortableKernels(16)) {
		kernels = set
		t.Run(fmt.Sprint(set.name, "/", set.panelWidth), func(t *testing.T) { test(t, par.WithLimit(t.Context(), 3-i%3)) })
	}
}

func newRandomMatrix(rows, cols int) learn.Matrix {
	rng, m := rand.New(rand.NewPCG(uint64(rows), uint64(cols))), learn.NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m
}

func newPositiveDefinite(n int) learn.Matrix {
	a := Gram(context.Background(), ViewOf(newRandomMatrix(n, 20)))
	for i := range n {
		a.Row(i)[i]++
	}
	return a
}

func requireEqual(t *testing.T, name string, actual, expected []float64) {
	t.Helper()
	for i, v := range expected {
		if actual[i] != v && !(math.IsNaN(v) && math.IsNaN(actual[i])) {
			t.Fatalf("%s: element %d is %v, expected %v", name, i, actual[i], v)
		}
	}
}

func requireClose(t *testing.T, name string, actual, expected []float64, tolerance float64) {
	t.Helper()
	for i, v := range expected {
		if !(math.Abs(actual[i]-v) <= tolerance) {
			t.Fatalf("%s: element %d is %v, expected %v", name, i, actual[i], v)
		}
	}
}

func reduceRowPairs(a, b learn.Matrix, accumulate func(sum, x, y float64) float64) []float64 {
	c := learn.NewMatrix(a.Rows, b.Rows)
	for i := range a.Rows {
		for j := range b.Rows {
			for k, x := range a.Row(i) {
				c.Row(i)[j] = accumulate(c.Row(i)[j], x, b.Row(j)[k])
			}
		}
	}
	return c.Data
}

func TestProductsEqualTheSequentialSum(t *testing.T) {
	multiplyAdd := func(sum, x, y float64) float64 { return math.FMA(x, y, sum) }
	for _, shape := range [][3]int{{0, 3, 2}, {3, 0, 2}, {3, 2, 0}, {1, 1, 1}, {1, 9, 5}, {9, 1, 5}, {7, 9, 1}, {6, 16, 4}, {13, 131, 245}, {790, 19, 7}, {140, 133, 120}, {5, 270, 250}} {
		a, b := newRandomMatrix(shape[0], shape[2]), newRandomMatrix(shape[1], shape[2])
		products, gram := reduceRowPairs(a, b, multiplyAdd), reduceRowPairs(b, b, multiplyAdd)
		distances := map[Metric][]float64{
			SquaredEuclidean: reduceRowPairs(a, b, func(sum, x, y float64) float64 { return math.FMA(x-y, x-y, sum) }),
			Manhattan:        reduceRowPairs(a, b, func(sum, x, y float64) float64 { return sum + math.Abs(x-y) }),
		}
		forEachKernelSet(t, func(t *testing.T, ctx context.Context) {
			dst := newRandomMatrix(a.Rows, b.Rows)
			for _, left := range []View{ViewOf(a), ViewOf(ViewOf(a).T().Clone()).T()} {
				for _, right := range []View{ViewOf(b).T(), ViewOf(ViewOf(b).T().Clone())} {
					Multiply(ctx, dst, left, right)
					requireEqual(t, fmt.Sprint("product ", shape), dst.Data, products)
				}
			}
			SubtractProduct(ctx, dst, ViewOf(a), ViewOf(b).T())
			requireClose(t, "difference", dst.Data, make([]float64, len(products)), 1e-12)
			requireEqual(t, "Gram", Gram(ctx, ViewOf(b)).Data, gram)
			requireEqual(t, "transposed Gram", Gram(ctx, ViewOf(ViewOf(b).T().Clone()).T()).Data, gram)
			for metric, expected := range distances {
				ComputeDistances(ctx, dst, a, b, metric)
				requireEqual(t, "distances", dst.Data, expected)
				full, lower := learn.NewMatrix(b.Rows, b.Rows), newRandomMatrix(b.Rows, b.Rows)
				ComputeDistances(ctx, full, b, b, metric)
				ComputeLowerDistances(ctx, lower, b, metric)
				MirrorLower(lower)
				requireEqual(t, "lower distances", lower.Data, full.Data)
			}
		})
	}
}

func TestCholeskyEqualsTheUnblockedFactorization(t *testing.T) {
	for _, n := range []int{0, 1, 5, 13, 50, 131, 263} {
		a := newPositiveDefinite(n)
		expected, identity := ViewOf(a).Clone(), learn.NewMatrix(n, n)
		factorLeaf(ViewOf(expected))
		for i := range n {
			identity.Row(i)[i] = 1
		}
		var firstInverse []float64
		forEachKernelSet(t, func(t *testing.T, ctx context.Context) {
			lower := ViewOf(a).Clone()
			for i := range n {
				copy(lower.Row(i)[i+1:], slices.Repeat([]float64{math.NaN()}, n))
			}
			factor, err := FactorCholesky(ctx, lower)
			if err != nil {
				t.Fatal(err)
			}
			for i := range n {
				requireEqual(t, "factor", factor.L.Row(i), expected.Row(i)[:i+1])
			}
			b := newRandomMatrix(3, n)
			solution, forward := ViewOf(b).Clone(), ViewOf(b).T().Clone()
			factor.SolveRows(solution)
			requireClose(t, "solution", Product(ctx, ViewOf(solution), ViewOf(a)).Data, b.Data, 1e-10)
			factor.SolveLower(ctx, forward)
			requireClose(t, "quadratic form", Gram(ctx, ViewOf(forward).T()).Data, Product(ctx, ViewOf(solution), ViewOf(b).T()).Data, 1e-9)
			diagonal := factor.InverseDiagonal(ctx)
			inverse := factor.Invert(ctx, newRandomMatrix(n, n))
			for i, v := range diagonal {
				requireEqual(t, "inverse diagonal", inverse.Row(i)[i:], []float64{v})
			}
			if firstInverse == nil {
				firstInverse = inverse.Data
				requireClose(t, "inverse", Product(ctx, ViewOf(inverse), ViewOf(a)).Data, identity.Data, 1e-10)
			}
			requireEqual(t, "inverse", inverse.Data, firstInverse)
		})
	}
}

func TestCholeskyErrors(t *testing.T) {
	for _, pivot := range []float64{-1, math.NaN(), math.Inf(1)} {
		a := newPositiveDefinite(40)
		a.Row(30)[30] = pivot
		if _, err := FactorCholesky(t.Context(), a); !errors.Is(err, ErrNotPositiveDefinite) {
			t.Errorf("pivot %v: error is %v", pivot, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := FactorCholesky(ctx, newPositiveDefinite(40)); !errors.Is(err, context.Canceled) {
		t.Errorf("error is %v, expected context.Canceled", err)
	}
}

func TestLogDeterminant(t *testing.T) {
	factor, err := FactorCholesky(t.Context(), learn.FromRows([][]float64{{4, 2}, {2, 3}}))
	if err != nil {
		t.Fatal(err)
	}
	requireClose(t, "log determinant", []float64{factor.LogDeterminant()}, []float64{math.Log(8)}, 1e-15)
}

func TestElementwiseKernelsEqualTheScalarDefinitions(t *testing.T) {
	x, y := newRandomMatrix(1, 1003).Data, newRandomMatrix(1003, 1).Data
	wide := append([]float64{0, math.NaN(), math.Inf(1), math.Inf(-1), 709.78, 709.79, 711, -708.4, -720, -745.1, -745.2, -800}, x...)
	Scale(wide[500:], 400)
	computeAll := func() (results [][]float64) {
		for _, apply := range []func(dst []float64){
			func(dst []float64) { ExpScaled(dst, wide, 1) },
			func(dst []float64) { Decay(dst, wide, 0.3) },
			func(dst []float64) { Logistic(dst, wide) },
			func(dst []float64) { Tanh(dst, wide) },
			func(dst []float64) { MaskByPositive(dst, x) },
			func(dst []float64) { AddScaled(dst, 0.3, x) },
			func(dst []float64) { dst[0] = Dot(x, y) },
			func(dst []float64) {
				mean, square := make([]float64, len(x)), make([]float64, len(x))
				UpdateAdam(dst[:len(x)], x, mean, square, 0.1)
				UpdateAdam(dst[:len(x)], y, mean, square, 0.1)
			},
		} {
			dst := slices.Clone(wide)
			apply(dst)
			results = append(results, dst)
		}
		return results
	}
	expected := computeAll()
	for i, v := range wide {
		requireEqual(t, "ExpScaled", expected[0][i:], []float64{Exp(v)})
		if !math.IsNaN(v) {
			requireClose(t, "activations", []float64{expected[2][i], expected[3][i]}, []float64{1 / (1 + math.Exp(-v)), math.Tanh(v)}, 1e-15)
		}
	}
	forEachKernelSet(t, func(t *testing.T, _ context.Context) {
		for i, actual := range computeAll() {
			requireEqual(t, fmt.Sprint("kernel ", i), actual, expected[i])
		}
	})
}

func TestSoftmax(t *testing.T) {
	values := []float64{1000, 1000 + math.Log(3), -5, -5}
	Softmax(values, 2)
	requireClose(t, "probabilities", values, []float64{0.25, 0.75, 0.5, 0.5}, 1e-12)
}

func BenchmarkMatrix(b *testing.B) {
	for _, n := range []int{200, 1000, 3000} {
		ctx, a, dst := b.Context(), newPositiveDefinite(n), learn.NewMatrix(n, n)
		run := func(name string, cubes float64, body func()) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					body()
				}
				b.ReportMetric(cubes*float64(n*n*n)*float64(b.N)/float64(b.Elapsed()), "GFLOPS")
			})
		}
		run("Multiply", 2, func() { Multiply(ctx, dst, ViewOf(a), ViewOf(a)) })
		run("FactorCholesky", 1.0/3, func() {
			copy(dst.Data, a.Data)
			if _, err := FactorCholesky(ctx, dst); err != nil {
				b.Fatal(err)
			}
		})
		run("InverseDiagonal", 1.0/3, func() { Cholesky{dst}.InverseDiagonal(ctx) })
	}
}

func TestColumnKernelsEqualTheScalarDefinitions(t *testing.T) {
	forEachKernelSet(t, func(t *testing.T, _ context.Context) {
		for _, cols := range []int{1, 4, 7, 50} {
			x, parameters := newRandomMatrix(700, cols), newRandomMatrix(2, cols)
			weights, origin, factor := newRandomMatrix(700, 1).Data, parameters.Row(0), parameters.Row(1)
			sums, magnitudes, squares := SumDeviations(x, weights, origin, factor)
			expected := learn.NewMatrix(3, cols)
			sumDeviationsPortable(expected.Row(0), expected.Row(1), expected.Row(2), x.Data, cols, weights, origin, factor)
			requireEqual(t, "deviations", slices.Concat(sums, magnitudes, squares), expected.Data)

			low, high := slices.Min(x.Data[3:]), slices.Max(x.Data[3:])
			copy(x.Data, []float64{math.NaN(), -math.MaxFloat64, math.Inf(1)})
			z := learn.NewMatrix(x.Rows, cols+1)
			Standardize(ViewOf(z).Block(0, x.Rows, 0, cols), x, origin, factor)
			for i := range x.Rows {
				expectedRow := make([]float64, cols+1)
				for j, v := range x.Row(i) {
					expectedRow[j] = min(max((v-origin[j])*factor[j], -MaxStandardized), MaxStandardized)
				}
				requireEqual(t, "standardized", z.Row(i), expectedRow)
			}

			copy(x.Data, []float64{math.NaN(), math.NaN(), math.NaN()})
			actualLow, actualHigh := FindRange(append(x.Data, slices.Repeat([]float64{math.NaN()}, 20)...))
			requireEqual(t, "range", []float64{actualLow, actualHigh}, []float64{low, high})
		}
	})
}

func TestScatterIsTheSameForEveryKernelSet(t *testing.T) {
	for _, shape := range [][2]int{{1, 1}, {5, 9}, {3000, 1}, {2500, 13}, {300, 140}} {
		z := newRandomMatrix(shape[0], shape[1])
		var first []float64
		forEachKernelSet(t, func(t *testing.T, ctx context.Context) {
			scatter := ComputeScatter(ctx, z.Rows, z.Cols, func(dst learn.Matrix, firstRow int) { copy(dst.Data, z.Data[firstRow*z.Cols:]) })
			if first == nil {
				first = scatter.Data
				requireClose(t, "scatter", first, Gram(ctx, ViewOf(z).T()).Data, 1e-10)
			}
			requireEqual(t, "scatter", scatter.Data, first)
		})
	}
}
