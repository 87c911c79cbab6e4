package vec

import "math"

// tileRows is the number of rows that a tile kernel updates.
const tileRows = 6

// tileKernel updates tileRows rows of c, one panel after another:
//
//	c[r*cStride + p*cStep + j] accumulates a[r*aStride + k] with b[p*bStep + k*bStride + j]
//
// for k below depth, in order. panelCount must be positive.
type tileKernel func(c []float64, cStride, cStep int, a []float64, aStride int, b []float64, bStride, bStep, depth, panelCount int)

// exponentialKernel stores a function of Exp(max(factor*x, floor)) for each x of src.
type exponentialKernel func(dst, src []float64, factor, floor float64)

// operation selects how a tile kernel accumulates.
type operation int

const (
	addProducts operation = iota
	subtractProducts
	// solveTriangle subtracts products, then solves with the triangle that follows them in a.
	solveTriangle
	addSquaredDifferences
	addAbsoluteDifferences
	operationCount
)

// kernelSet holds the kernels of one instruction set. Those on slices take a multiple of
// 2*panelWidth values for exponentials, of 16 for dot and findRange, and otherwise of 4.
type kernelSet struct {
	name                string
	panelWidth          int
	tiles               [operationCount]tileKernel
	exp, logistic, tanh exponentialKernel
	dot                 func(x, y []float64) float64
	addScaled           func(dst []float64, factor float64, src []float64)
	maskByPositive      func(dst, src []float64)
	adam                func(parameters, gradient, mean, square []float64, rate, meanRate, squareRate, epsilon float64)
	// transpose copies four rows of src to four columns of dst.
	transpose func(dst []float64, dstStride int, src []float64, srcStride, length int)
	// rotate applies pairs of cosine and sine to adjacent rows of rotationWidth values, from the last row up.
	rotate func(rows, rotations []float64)

	findRange     func(values []float64) (low, high float64)
	standardize   func(dst []float64, dstStride int, src []float64, srcStride, rowCount int, mean, factor []float64, limit float64)
	sumDeviations func(sums, magnitudes, squares, src []float64, stride int, weights, origin, factor []float64)
	scale         func(values []float64, factor float64)
}

// The assembly reads these. tools/vec names the indexes of expConstants.
var (
	expConstants  = [...]float64{expCeiling, math.Log2E, roundingShift, ln2Hi, ln2Lo, 0.5, 1, roundingShift + 1023} //nolint:unused
	magnitudeMask = [8]int64{                                                                                       //nolint:unused
		math.MaxInt64, math.MaxInt64, math.MaxInt64, math.MaxInt64, math.MaxInt64, math.MaxInt64, math.MaxInt64, math.MaxInt64,
	}
)

// kernels is the fastest set that this CPU supports.
var kernels = append(detectKernelSets(), newPortableKernels(8))[0]

// newPortableKernels defines the results that every other set must reproduce exactly.
func newPortableKernels(panelWidth int) *kernelSet {
	set := &kernelSet{
		name: "portable", panelWidth: panelWidth,
		exp: expPortable, logistic: logisticPortable, tanh: tanhPortable,
		dot: dotPortable, addScaled: addScaledPortable, maskByPositive: maskByPositivePortable,
		adam: adamPortable, transpose: transposePortable, rotate: rotatePortable,
		findRange: findRangePortable, standardize: standardizePortable, sumDeviations: sumDeviationsPortable, scale: scalePortable,
	}
	for op := range operationCount {
		set.tiles[op] = func(c []float64, cStride, cStep int, a []float64, aStride int, b []float64, bStride, bStep, depth, panelCount int) {
			for p := range panelCount {
				for r := range tileRows {
					sums, aRow := c[r*cStride+p*cStep:][:panelWidth], a[r*aStride:]
					for j := 0; j < panelWidth; j += 8 {
						accumulateEight(op, (*[8]float64)(sums[j:]), aRow[:depth], b[p*bStep+j:], bStride)
					}
					if op != solveTriangle {
						continue
					}
					for k := range r {
						addScaledPortable(sums, -aRow[depth+k], c[k*cStride+p*cStep:][:panelWidth])
					}
					for j := range sums {
						sums[j] /= aRow[depth+r]
					}
				}
			}
		}
	}
	return set
}

// accumulateEight keeps its sums in separate variables, which the compiler holds in registers.
func accumulateEight(op operation, sums *[8]float64, a, b []float64, bStride int) {
	s0, s1, s2, s3, s4, s5, s6, s7 := sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7]
	for k, x := range a {
		y := (*[8]float64)(b[k*bStride:])
		switch op {
		case addSquaredDifferences:
			s0, s1, s2, s3 = addSquare(s0, x-y[0]), addSquare(s1, x-y[1]), addSquare(s2, x-y[2]), addSquare(s3, x-y[3])
			s4, s5, s6, s7 = addSquare(s4, x-y[4]), addSquare(s5, x-y[5]), addSquare(s6, x-y[6]), addSquare(s7, x-y[7])
		case addAbsoluteDifferences:
			s0, s1, s2, s3 = s0+math.Abs(x-y[0]), s1+math.Abs(x-y[1]), s2+math.Abs(x-y[2]), s3+math.Abs(x-y[3])
			s4, s5, s6, s7 = s4+math.Abs(x-y[4]), s5+math.Abs(x-y[5]), s6+math.Abs(x-y[6]), s7+math.Abs(x-y[7])
		default:
			if op != addProducts {
				x = -x
			}
			s0, s1, s2, s3 = math.FMA(x, y[0], s0), math.FMA(x, y[1], s1), math.FMA(x, y[2], s2), math.FMA(x, y[3], s3)
			s4, s5, s6, s7 = math.FMA(x, y[4], s4), math.FMA(x, y[5], s5), math.FMA(x, y[6], s6), math.FMA(x, y[7], s7)
		}
	}
	*sums = [8]float64{s0, s1, s2, s3, s4, s5, s6, s7}
}

func addSquare(sum, x float64) float64 { return math.FMA(x, x, sum) }

func expPortable(dst, src []float64, factor, floor float64) {
	for i, x := range src {
		dst[i] = Exp(max(factor*x, floor))
	}
}

func logisticPortable(dst, src []float64, factor, floor float64) {
	for i, x := range src {
		dst[i] = 1 / (1 + Exp(max(factor*x, floor)))
	}
}

func tanhPortable(dst, src []float64, factor, floor float64) {
	for i, x := range src {
		half := 1 / (1 + Exp(max(factor*x, floor)))
		dst[i] = half + half - 1
	}
}

func dotPortable(x, y []float64) float64 {
	var sums [16]float64
	for i, v := range x {
		sums[i%16] = math.FMA(v, y[i], sums[i%16])
	}
	for half := 8; half > 0; half /= 2 {
		for i := range half {
			sums[i] += sums[i+half]
		}
	}
	return sums[0]
}

func addScaledPortable(dst []float64, factor float64, src []float64) {
	for i, x := range src {
		dst[i] = math.FMA(factor, x, dst[i])
	}
}

func maskByPositivePortable(dst, src []float64) {
	for i, x := range src {
		if !(x > 0) {
			dst[i] = 0
		}
	}
}

func adamPortable(parameters, gradient, mean, square []float64, rate, meanRate, squareRate, epsilon float64) {
	for i, g := range gradient[:len(parameters)] {
		mean[i] = math.FMA(g-mean[i], meanRate, mean[i])
		square[i] = math.FMA(math.FMA(g, g, -square[i]), squareRate, square[i])
		parameters[i] = math.FMA(-rate, mean[i]/(math.Sqrt(square[i])+epsilon), parameters[i])
	}
}

func transposePortable(dst []float64, dstStride int, src []float64, srcStride, length int) {
	for k := range length {
		*(*[4]float64)(dst[k*dstStride:]) = [4]float64{src[k], src[srcStride+k], src[2*srcStride+k], src[3*srcStride+k]}
	}
}

func rotatePortable(rows, rotations []float64) {
	for k := 0; k < len(rotations); k += 2 {
		cosine, sine := rotations[k], rotations[k+1]
		pair := rows[len(rows)-(k/2+2)*rotationWidth:]
		for j, upper := range pair[:rotationWidth] {
			lower := pair[rotationWidth+j]
			pair[j], pair[rotationWidth+j] = math.FMA(-sine, lower, cosine*upper), math.FMA(cosine, lower, sine*upper)
		}
	}
}
