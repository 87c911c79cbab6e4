package tree

import (
	"context"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
)

// missingKey is the key of NaN. It is below every other key.
const missingKey = math.MinInt32

// Axis maps a column's values to 32-bit keys that keep their order. Shifting and scaling
// first keeps single precision from merging values such as times and map coordinates,
// and from underflowing on very small ones.
type Axis struct {
	_             struct{} `cbor:",toarray"`
	Origin, Scale float64
}

// newAxis returns the Axis for values from lo to hi. With no values, lo exceeds hi.
func newAxis(lo, hi float64) Axis {
	if lo > hi {
		lo, hi = 0, 0
	}
	origin := 0.0
	if lo > 0 {
		origin = lo
	} else if hi < 0 {
		origin = hi
	}
	_, exponent := math.Frexp(max(hi-origin, origin-lo))
	return Axis{Origin: origin, Scale: math.Ldexp(1, min(100-exponent, 1000))}
}

func (a Axis) scaleValue(v float64) float32 { return float32((v - a.Origin) * a.Scale) }

func (a Axis) computeKey(v float64) int32 { return floatToKey(a.scaleValue(v)) }

// fitAxes returns an Axis for each column.
func fitAxes(ctx context.Context, x learn.Matrix) ([]Axis, error) {
	minima, maxima := make([][]float64, par.Limit(ctx)), make([][]float64, par.Limit(ctx))
	for worker := range minima {
		minima[worker], maxima[worker] = slices.Repeat([]float64{math.Inf(1)}, x.Cols), slices.Repeat([]float64{math.Inf(-1)}, x.Cols)
	}
	err := par.Chunks(ctx, x.Rows, 1+1<<17/x.Cols, func(worker, start, end int) error {
		for i := start; i < end; i++ {
			row := x.Row(i)
			lo, hi := minima[worker][:len(row)], maxima[worker][:len(row)]
			for j, v := range row { // Unlike min and max, these comparisons skip NaN.
				if v < lo[j] {
					lo[j] = v
				}
				if v > hi[j] {
					hi[j] = v
				}
			}
		}
		return nil
	})
	axes := make([]Axis, x.Cols)
	for j := range axes {
		lo, hi := math.Inf(1), math.Inf(-1)
		for worker := range minima {
			lo, hi = min(lo, minima[worker][j]), max(hi, maxima[worker][j])
		}
		axes[j] = newAxis(lo, hi)
	}
	return axes, err
}

// transposeKeys writes the keys of columns start to end-1 of x, one column every stride.
// The key of a category is its code.
func (e *Ensemble) transposeKeys(keys []int32, stride int, x learn.Matrix, start, end int) {
	// A loop that only copies overlaps many cache misses.
	var tile [64][lanes]float64
	for firstColumn := start; firstColumn < end; firstColumn += lanes {
		axes := e.Axes[firstColumn:min(firstColumn+lanes, end)]
		for firstRow := 0; firstRow < x.Rows; firstRow += len(tile) {
			rows := tile[:min(len(tile), x.Rows-firstRow)]
			for i := range rows {
				copy(rows[i][:len(axes)], x.Data[(firstRow+i)*x.Cols+firstColumn:])
			}
			for j, axis := range axes {
				out := keys[(firstColumn-start+j)*stride+firstRow:][:len(rows)]
				if e.isCategorical(firstColumn + j) {
					for i := range rows {
						out[i] = int32(lookUpCode(e.CategoryCodes[firstColumn+j], rows[i][j]))
					}
					continue
				}
				for i := range rows {
					out[i] = axis.computeKey(rows[i][j%lanes])
				}
			}
		}
	}
}

func lookUpCode(codes []uint8, category float64) uint8 {
	if category >= 0 && category < float64(len(codes)) {
		return codes[int(category)]
	}
	return otherCode
}

// floatToKey converts sign and magnitude to two's complement, so both zeros are equal.
func floatToKey(v float32) int32 {
	const infinityBits = 0x7f800000
	bits := int32(math.Float32bits(v))
	sign, magnitude := bits>>31, bits&math.MaxInt32
	key := (magnitude ^ sign) - sign
	if magnitude > infinityBits {
		key = missingKey
	}
	return key
}

func keyToFloat(key int32) float64 {
	if key < 0 {
		return -float64(math.Float32frombits(uint32(-key)))
	}
	return float64(math.Float32frombits(uint32(key)))
}

// computeMidpoint returns a key that is at least lo and less than hi.
func computeMidpoint(lo, hi int32) int32 {
	return min(floatToKey(float32((keyToFloat(lo)+keyToFloat(hi))/2)), hi-1)
}

// sortByKey sorts by the upper 32 bits with a radix sort. It returns whichever of its two
// equally long arguments holds the result.
func sortByKey(items, buffer []uint64) []uint64 {
	var counts [4][256]uint32
	for _, v := range items {
		counts[0][byte(v>>32)]++
		counts[1][byte(v>>40)]++
		counts[2][byte(v>>48)]++
		counts[3][byte(v>>56)]++
	}
	for digit := range counts {
		offsets, shift := &counts[digit], (32+8*uint(digit))&63
		if int(offsets[byte(items[0]>>shift)]) == len(items) {
			continue
		}
		var sum uint32
		for i, count := range offsets {
			offsets[i], sum = sum, sum+count
		}
		for _, v := range items {
			offset := &offsets[byte(v>>shift)]
			buffer[*offset] = v
			*offset++
		}
		items, buffer = buffer, items
	}
	return items
}
