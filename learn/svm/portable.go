package svm

import (
	"math"
)

// panel32 is a value for each row of a panel.
type panel32 = [panelWidth]float32

// fma32 sets dst to a*b + c, rounded once.
func fma32(dst []float32, a, b, c *panel32) {
	for i := range min(len(dst), panelWidth) {
		// The product is exact. Rounding the sum twice goes wrong only if it lands midway
		// between two float32s, which its last bits show unless they are denormal.
		product := float64(float64(a[i]) * float64(b[i]))
		sum := product + float64(c[i])
		if bits := math.Float64bits(sum); bits<<35 == 1<<63 || bits<<1-1 < (1023-126)<<53 {
			sum = roundToOdd(product, float64(c[i]))
		}
		dst[i] = float32(sum)
	}
}

// roundToOdd returns a+b if that is exact, and else whichever neighbour is odd.
func roundToOdd(a, b float64) float64 {
	sum := a + b
	part := sum - a
	if lost := (a - (sum - part)) + (b - part); lost != 0 && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Copysign(math.MaxFloat64, lost))
	}
	return sum
}

func broadcast32(x float32) (p panel32) {
	for c := range p {
		p[c] = x
	}
	return p
}

// vectorMax is the vector instructions' maximum, which gives b if either is NaN.
func vectorMax(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}

// distancesGo writes the squared distances from each of rows, which are full groups,
// to the points of a panel. One row's go stride after the last's.
func distancesGo(dst []float32, stride int, rows, panel []float32, dims int) {
	for r := range len(rows) / dims {
		var sums, difference panel32
		for d, x := range rows[r*dims:][:dims] {
			for c, z := range (*panel32)(panel[d*panelWidth:]) {
				difference[c] = z - x
			}
			fma32(sums[:], &difference, &difference, &sums)
		}
		copy(dst[r*stride:], sums[:])
	}
}

// expsGo writes 2**(factor*src), for full panels and products that are not positive.
func expsGo(dst, src []float32, factor float32) {
	var terms [len(expTerms)]panel32
	for k, term := range expTerms {
		terms[k] = broadcast32(term)
	}
	for start := 0; start < len(src); start += panelWidth {
		var integer, fraction panel32
		for c, x := range src[start:][:panelWidth] {
			t := vectorMax(x*factor, expFloor)
			integer[c] = t + expRounder
			fraction[c] = t - (integer[c] - expRounder)
		}
		p := terms[0]
		for k := 1; k < len(terms); k++ {
			fma32(p[:], &p, &fraction, &terms[k])
		}
		for c := range p {
			dst[start+c] = math.Float32frombits(math.Float32bits(p[c]) + math.Float32bits(integer[c])<<23)
		}
	}
}

// accumulateGo adds the given rows of k, each times its weight, to full panels of sums.
func accumulateGo(sums []float64, k []float32, stride int, rows []int32, weights []float64) {
	for r, row := range rows {
		for c, x := range k[int(row)*stride:][:len(sums)] {
			sums[c] = math.FMA(float64(x), weights[r], sums[c])
		}
	}
}

// smoGo runs at most limit iterations on the kernel matrix k, and returns their number.
// It overwrites grad. The slices are padded to stride, with barriers in up and down.
//
// A row's score carries its number in the bits of mask, so no two are equal and
// their maximum is the same in any order.
func smoGo(k, grad, up, down []float32, beta, lo, hi []float64, stride, limit int, mask uint32, diagonal, epsilon, tolerance float32) int {
	n := len(grad)
	rowI, rowJ, step := k[:n], k[:n], float32(0)
	for count := range limit {
		steps := broadcast32(step)
		for start := 0; start < n; start += panelWidth {
			var difference panel32
			for c := range min(panelWidth, n-start) {
				difference[c] = rowJ[start+c] - rowI[start+c]
			}
			fma32(grad[start:], &difference, &steps, (*panel32)(grad[start:stride]))
		}
		first := barriers[0]
		for c := range grad {
			first = vectorMax(math.Float32frombits(math.Float32bits(grad[c]+up[c])&^mask|uint32(c)), first)
		}
		i := int(math.Float32bits(first) & mask)
		rowI = k[i*stride:][:n]

		top, gap, second := grad[i]+up[i], float32(0), uint32(0)
		for c, g := range grad {
			slope := vectorMax(top-(g+down[c]), 0)
			gap = vectorMax(slope, gap)
			second = max(second, math.Float32bits(slope*slope/vectorMax(diagonal-rowI[c], tau))&^mask|uint32(c))
		}
		if gap < tolerance {
			return count
		}
		j := int(second & mask)
		rowJ = k[j*stride:][:n]

		// A coefficient stops at zero on its way, since the loss has a corner there.
		stopI, stopJ := hi[i], lo[j]
		if beta[i] < 0 {
			stopI = 0
		}
		if beta[j] > 0 {
			stopJ = 0
		}
		newton := (top - (grad[j] + down[j])) / (2 * vectorMax(diagonal-rowI[j], tau))
		move := min(float64(newton), stopI-beta[i], beta[j]-stopJ)
		reach := float64(move * boundSlack)
		step, down[i], up[j] = float32(move), up[i], down[j]

		if beta[i]+reach < stopI {
			beta[i] += move
		} else {
			beta[i], up[i] = stopI, -epsilon
			if stopI == hi[i] {
				up[i] = barriers[0]
			}
		}
		if beta[j]-reach > stopJ {
			beta[j] -= move
		} else {
			beta[j], down[j] = stopJ, epsilon
			if stopJ == lo[j] {
				down[j] = barriers[1]
			}
		}
	}
	return limit
}
