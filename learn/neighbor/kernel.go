package neighbor

import "math"

// A strip holds rows that have been rounded to 16-bit integers, side by side. It is
// a run of lines with an int32 for each row: half the row's squared norm, its limit,
// and then its columns, two to a line.
const (
	normLine = iota
	limitLine
	headerLines
)

const (
	stripRows = 6  // The rows of a strip of queries.
	maxWidth  = 64 // The most rows in a panel, which is a strip of the base.
)

// kernel finds the pairs of rows that may be near enough to matter.
type kernel struct {
	name string
	// width is the number of rows in a panel.
	width int
	// screen goes through strips until one has a pair that passes, and returns its
	// index, or the number of strips. The sum of a strip's row i and the panel's row j
	// is their half norms plus their dot product. Strips hold their rows negated, so
	// that is half the squared distance. A pair passes if its sum is below either
	// row's limit. For the strip that is returned, the sum is sums[i*maxWidth+j], and
	// bit j of passed[i] says whether it passed.
	screen func(strips, panel []int32, pairs int, sums *[stripRows * maxWidth]int32, passed *[stripRows]uint64) int
	// round writes (row - centre) * scale to the first slot of each line, and returns
	// its squared norm before and after rounding. The row's length is a multiple of 4.
	// A later row, ahead, is fetched into the cache meanwhile.
	round func(lines []int32, width int, row, center, ahead []float64, scale float64) (norm float64, squares int32)
	// measure gives the bits that squaredDistance gives.
	measure func(a, b []float64) float64
	// treeAdvantageDepth is how many levels a k-d tree needs, beyond one per column, to be the faster.
	treeAdvantageDepth int
}

// kernels lists what this processor can run, fastest first.
var kernels = append(vectorKernels(), kernel{"portable", portableWidth, screenPortable, roundPortable, squaredDistance, 5})

const portableWidth = 16

func screenPortable(strips, panel []int32, pairs int, sums *[stripRows * maxWidth]int32, passed *[stripRows]uint64) int {
	size := (headerLines + pairs) * stripRows
	for index := range len(strips) / size {
		strip := strips[index*size:][:size]
		*passed = [stripRows]uint64{}
		for first := 0; first < portableWidth; first += 2 {
			for i, both := range computeDotProducts(strip[headerLines*stripRows:], panel[headerLines*portableWidth+first:]) {
				for j := first; j < first+2; j, both = j+1, (both-int64(int32(both)))>>32 {
					sum := strip[normLine*stripRows+i] + panel[normLine*portableWidth+j] + int32(both)
					sums[i*maxWidth+j] = sum
					if sum < max(strip[limitLine*stripRows+i], panel[limitLine*portableWidth+j]) {
						passed[i] |= 1 << j
					}
				}
			}
		}
		if *passed != [stripRows]uint64{} {
			return index
		}
	}
	return len(strips) / size
}

// computeDotProducts returns the dot products of a strip's rows with the first two rows of a panel.
// One multiplication serves both, since the second is scaled by 2^32.
func computeDotProducts(strip, panel []int32) [stripRows]int64 {
	var s0, s1, s2, s3, s4, s5 int64
	for at := 0; len(strip) >= stripRows; strip, at = strip[stripRows:], at+portableWidth {
		a, b := panel[at], panel[at+1]
		low, high := int64(int16(a))+int64(int16(b))<<32, int64(a>>16)+int64(b>>16)<<32
		dot := func(pair int32) int64 { return low*int64(int16(pair)) + high*int64(pair>>16) }
		s0, s1, s2 = s0+dot(strip[0]), s1+dot(strip[1]), s2+dot(strip[2])
		s3, s4, s5 = s3+dot(strip[3]), s4+dot(strip[4]), s5+dot(strip[5])
	}
	return [stripRows]int64{s0, s1, s2, s3, s4, s5}
}

// roundPortable takes a row of any length.
func roundPortable(lines []int32, width int, row, center, _ []float64, scale float64) (norm float64, squares int32) {
	for j, v := range row {
		step := float64((v - center[j]) * scale)
		// Adding 1.5 * 2^52 leaves the nearest integer in the low bits.
		rounded := int32(math.Float64bits(step + 3<<51))
		norm, squares = norm+float64(step*step), squares+rounded*rounded
		if pair := &lines[j/2*width]; j%2 == 0 {
			*pair = rounded & 0xffff
		} else {
			*pair |= rounded << 16
		}
	}
	return norm, squares
}
