package vec

import (
	"math"

	"assay/learn"
)

// MaxStandardized bounds the magnitude of standardized values, so that sums of their squares
// cannot overflow.
const MaxStandardized = 1e50

// columnBlockValues is the number of values that stay in cache while the portable kernel
// finishes the last columns of their rows.
const columnBlockValues = 4096

// FindRange returns the least and the greatest of the values that are not NaN, or +Inf and -Inf
// if there are none. A zero is positive.
func FindRange(values []float64) (low, high float64) {
	n := len(values) &^ 15
	low, high = kernels.findRange(values[:n])
	tailLow, tailHigh := findRangePortable(values[n:])
	return min(low, tailLow) + 0, max(high, tailHigh) + 0
}

// Standardize sets dst[i][j] to (src[i][j] - mean[j]) * factor[j], clamped to ±MaxStandardized.
// The difference cannot overflow. dst is not transposed.
func Standardize(dst View, src learn.Matrix, mean, factor []float64) {
	requireShape(dst, src.Rows, src.Cols)
	n, blockRows := src.Cols&^3, 1+columnBlockValues/max(src.Cols, 1)
	mean, factor = mean[:src.Cols], factor[:src.Cols]
	for lo := 0; lo < src.Rows; lo += blockRows {
		from := src.Slice(lo, min(lo+blockRows, src.Rows))
		to := dst.data[lo*dst.rowStride:]
		kernels.standardize(to, dst.rowStride, from.Data, src.Cols, from.Rows, mean[:n], factor[:n], MaxStandardized)
		standardizePortable(to[n:], dst.rowStride, from.Data[n:], src.Cols, from.Rows, mean[n:], factor[n:], MaxStandardized)
	}
}

// SumDeviations returns, for each column j, the weighted sums of d, |d| and d², where d is
// (x[i][j]/2 - origin[j]) * factor[j]. Halving keeps the difference from overflowing.
func SumDeviations(x learn.Matrix, weights, origin, factor []float64) (sums, magnitudes, squares []float64) {
	n, blockRows := x.Cols&^3, 1+columnBlockValues/max(x.Cols, 1)
	sums, magnitudes, squares = make([]float64, x.Cols), make([]float64, x.Cols), make([]float64, x.Cols)
	origin, factor = origin[:x.Cols], factor[:x.Cols]
	for lo := 0; lo < x.Rows; lo += blockRows {
		hi := min(lo+blockRows, x.Rows)
		block := x.Slice(lo, hi).Data
		kernels.sumDeviations(sums, magnitudes, squares, block, x.Cols, weights[lo:hi], origin[:n], factor[:n])
		sumDeviationsPortable(sums[n:], magnitudes[n:], squares[n:], block[n:], x.Cols, weights[lo:hi], origin[n:], factor[n:])
	}
	return sums, magnitudes, squares
}

func findRangePortable(values []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	return low, high
}

func standardizePortable(dst []float64, dstStride int, src []float64, srcStride, rowCount int, mean, factor []float64, limit float64) {
	for i := 0; i < rowCount && len(mean) > 0; i++ {
		to := dst[i*dstStride:][:len(mean)]
		for j, v := range src[i*srcStride:][:len(mean)] {
			to[j] = 2 * float64((float64(v/2)-float64(mean[j]/2))*factor[j])
			if math.Abs(to[j]) > limit {
				to[j] = math.Copysign(limit, to[j])
			}
		}
	}
}

func sumDeviationsPortable(sums, magnitudes, squares, src []float64, stride int, weights, origin, factor []float64) {
	for i := 0; i < len(weights) && len(origin) > 0; i++ {
		for j, v := range src[i*stride:][:len(origin)] {
			deviation := (float64(v/2) - origin[j]) * factor[j]
			weighted := float64(weights[i] * deviation)
			sums[j] += weighted
			magnitudes[j] += math.Abs(weighted)
			squares[j] += float64(weighted * deviation)
		}
	}
}

func scalePortable(values []float64, factor float64) {
	for i := range values {
		values[i] *= factor
	}
}
