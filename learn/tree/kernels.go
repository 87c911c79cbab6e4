package tree

import "math"

// lookahead is the spare capacity that slices of rows and samples need, since vector
// kernels read that far ahead to prefetch codes.
const lookahead = 32

// kernelSet is the inner loops. The portable functions below specify them.
type kernelSet struct {
	advanceCursors func(cursors []cursor, splits, keys []int32, stride int, leaves []int32) int

	gatherCodes       func(out [][lanes]int32, samples []sample, codes []uint8, width int, columns *[lanes]int)
	sumPairwise       func(table *sumTable, cuts, codes [][lanes]int32, samples []sample)
	accumulateBins    func(table *sumTable, samples []sample, codes []uint8, width int, columns *[lanes]int, count int)
	computePrefixSums func(tables []sumTable, slotCount int)
	maskCuts          func(weights [][lanes]float32, counts *sumTable, minCount, maxCount float32)
	scoreCuts         func(best *laneMaxima, weights, targets []sumTable, means []float32, slotCount int, total float32)
	partitionSamples  func(samples, left, right []sample, codes []uint8, width, bin int) (int, float32, uint32)

	gatherValues  func(draw *thresholdDraw, out [][lanes]float32, samples []sample, values []float32, width int, columns *[lanes]int)
	loadValues    func(draw *thresholdDraw, out [][lanes]float32, samples []sample, values []float32, width int)
	sumLeftValues func(tables []sumTable, terms []term, values [][lanes]float32, thresholds *[lanes]float32, missingRight bool)

	compareKeys     func(keys *[shapRows]int32, threshold, shift int32) uint64
	multiplyCases   func(out, products []rowValues, ratios []rowCases, before, after uint64)
	accumulateCases func(values *rowValues, sums, terms []rowValues, coefficients []rowCases, scale float64, before, after uint64)

	interleaveCodes     func(strip []uint8, rows []uint32, codes []uint8, columns *[lanes]int)
	accumulateHistogram func(h *histogram, rows []uint32, pairs []gradientPair, codes []uint8)
	subtractHistogram   func(from, h [][lanes]gradientPair)
	scanHistogram       func(best *laneMaxima, h [][lanes]gradientPair, sum int64, lambda float32, minHessian int32)
	partitionRows       func(rows, right []uint32, codes []uint8, width, bin int, offset uint8) int
	// applyLeafRules starts all rows in leaf 0 and applies each rule. len(leaves) is a multiple
	// of rowsPerVector. It has no portable version, since traversal is faster without vectors.
	applyLeafRules func(leaves []uint8, rules []leafRule, codes []uint8, stride int)
}

var (
	portable = kernelSet{
		advanceCursors,
		gatherCodes, sumPairwise, accumulateBins, computePrefixSums, maskCuts, scoreCuts, partitionSamples,
		gatherValues, loadValues, sumLeftValues,
		compareKeys, multiplyCases, accumulateCases,
		interleaveCodes, accumulateHistogram, subtractHistogram, scanHistogram, partitionRows, nil,
	}
	// supportedKernels lists the sets that this processor can run, the fastest last.
	supportedKernels = append([]kernelSet{portable}, detectVectorKernels()...)
	kernels          = supportedKernels[len(supportedKernels)-1]

	invalidGains = [lanes]float32{-1, -1, -1, -1, -1, -1, -1, -1}
)

// advanceCursors moves each cursor down a level, and records its new node in leaves. It
// keeps those that have not reached a leaf, and returns their count.
func advanceCursors(cursors []cursor, splits, keys []int32, stride int, leaves []int32) (kept int) {
	for _, c := range cursors {
		s := (*[splitSize]int32)(splits[c.offset:])
		// With missingRightFlag, adding -1 wraps missingKey round to the greatest key.
		key, shift := keys[int(s[splitColumn]&columnMask)*stride+int(c.row)], s[splitColumn]>>31
		next := s[splitLeft+boolToInt(key+shift > s[splitKey]+shift)]
		cursors[kept], leaves[c.row] = cursor{c.row, next}, next
		kept += boolToInt(next >= 0)
	}
	return kept
}

// gatherCodes copies each sample's codes in the given columns.
func gatherCodes(out [][lanes]int32, samples []sample, codes []uint8, width int, columns *[lanes]int) {
	for i, s := range samples {
		for lane, column := range columns {
			out[i][lane] = int32(codes[int(s.row)*width+column])
		}
	}
}

// sumPairwise sums, for each of cuts, the samples whose codes are no greater. It may
// continue to a multiple of eight cuts.
func sumPairwise(table *sumTable, cuts, codes [][lanes]int32, samples []sample) {
	for slot := range cuts {
		for lane, bin := range &cuts[slot] {
			var sum float32
			for i, s := range samples {
				sum += math.Float32frombits(math.Float32bits(s.amount) &^ uint32((bin-codes[i][lane])>>31))
			}
			table[slot][lane] = sum
		}
	}
}

// accumulateBins adds each sample to its bin in the first count columns.
func accumulateBins(table *sumTable, samples []sample, codes []uint8, width int, columns *[lanes]int, count int) {
	for _, s := range samples {
		row := codes[int(s.row)*width:]
		for lane, column := range columns[:count] {
			table[row[column]][lane] += s.amount
		}
	}
}

// computePrefixSums turns sums by bin into sums up to each bin. It may continue to a
// multiple of eight slots.
func computePrefixSums(tables []sumTable, slotCount int) {
	for i := range tables {
		for table, slot := &tables[i], 1; slot < slotCount; slot++ {
			for lane := range lanes {
				table[slot][lane] += table[slot-1][lane]
			}
		}
	}
}

// maskCuts sets the weight of each cut whose row count is out of range to NaN, which
// scoreCuts rejects.
func maskCuts(weights [][lanes]float32, counts *sumTable, minCount, maxCount float32) {
	for slot := range weights {
		for lane, count := range &counts[slot] {
			if count < minCount || count > maxCount {
				weights[slot][lane] = math.Float32frombits(math.MaxUint32)
			}
		}
	}
}

// scoreCuts finds the slots that lower the squared error most, among those that leave
// some weight in both children. The gains are not yet multiplied by total.
func scoreCuts(best *laneMaxima, weights, targets []sumTable, means []float32, slotCount int, total float32) {
	*best = laneMaxima{gain: invalidGains}
	for slot := range slotCount {
		for lane := range lanes {
			var left, squares float32
			for i := range weights {
				left += weights[i][slot][lane]
			}
			for i, mean := range means {
				d := targets[i][slot][lane] - float32(left*mean)
				squares += float32(d * d)
			}
			if product := left * (total - left); product > 0 && squares/product > best.gain[lane] {
				best.gain[lane], best.slot[lane] = squares/product, int32(slot)
			}
		}
	}
}

// partitionSamples copies samples to left, which may overlap them from below, and to right.
// It returns the count on the left, the weight on the right, and the number of bins between
// bin and the nearest sample on the right, which exceeds MaxBins if there is none.
func partitionSamples(samples, left, right []sample, codes []uint8, width, bin int) (size int, weight float32, gap uint32) {
	gap = math.MaxUint32
	for i, s := range samples {
		code := int(codes[int(s.row)*width])
		side := boolToInt(code > bin)
		left[size], right[i-size] = s, s
		size, weight, gap = size+1-side, weight+float32(s.amount*float32(side)), min(gap, uint32(code-bin-1))
	}
	return size, weight, gap
}

// gatherValues copies each sample's values in the given columns, and draws a threshold
// within each column's range. For a constant column the threshold is -Inf, which can
// still separate the missing values.
func gatherValues(draw *thresholdDraw, out [][lanes]float32, samples []sample, values []float32, width int, columns *[lanes]int) {
	for lane, column := range columns {
		lo, hi := float32(math.Inf(1)), float32(math.Inf(-1))
		for i, s := range samples {
			v := values[int(s.row)*width+column]
			out[i][lane] = v
			if v < lo {
				lo = v
			}
			if v > hi {
				hi = v
			}
		}
		state := draw.state[lane]
		state ^= state << 13
		state ^= state >> 17
		state ^= state << 5
		uniform := math.Float32frombits(state>>9|math.Float32bits(1)) - 1
		threshold := lo + float32(uniform*(hi-lo))
		if lo >= hi {
			threshold = float32(math.Inf(-1))
		} else if threshold >= hi {
			threshold = lo
		}
		draw.state[lane], draw.thresholds[lane] = state, threshold
	}
}

// loadValues is gatherValues for the first lanes columns.
func loadValues(draw *thresholdDraw, out [][lanes]float32, samples []sample, values []float32, width int) {
	gatherValues(draw, out, samples, values, width, &[lanes]int{0, 1, 2, 3, 4, 5, 6, 7})
}

// sumLeftValues sets slot 0 of each term's table to the sum over the samples that go left.
func sumLeftValues(tables []sumTable, terms []term, values [][lanes]float32, thresholds *[lanes]float32, missingRight bool) {
	for t, term := range terms {
		var sums [lanes]float32
		for i, s := range term.samples {
			for lane, v := range &values[term.start+i] {
				isLeft := boolToInt(v <= thresholds[lane]) | boolToInt(isNaN(v) && !missingRight)
				sums[lane] += math.Float32frombits(math.Float32bits(s.amount) & uint32(-isLeft))
			}
		}
		tables[t][0] = sums
	}
}

// interleaveCodes copies the codes of each row to strip, from the columns at the given offsets.
func interleaveCodes(strip []uint8, rows []uint32, codes []uint8, columns *[lanes]int) {
	for i, row := range rows {
		out := (*[lanes]uint8)(strip[i*lanes:])
		for lane, offset := range columns {
			out[lane] = codes[offset+int(row)]
		}
	}
}

// accumulateHistogram adds pairs[i] to the bins of rows[i] in each column of a strip.
func accumulateHistogram(h *histogram, rows []uint32, pairs []gradientPair, codes []uint8) {
	for i, row := range rows {
		pair := pairs[i]
		for lane, code := range (*[lanes]uint8)(codes[int(row)*lanes:]) {
			h[code][lane] += pair
		}
	}
}

func subtractHistogram(from, h [][lanes]gradientPair) {
	for bin := range from {
		for lane := range lanes {
			from[bin][lane] -= h[bin][lane]
		}
	}
}

// scanHistogram finds the bins whose children have the greatest total leaf gain, among
// those that leave minHessian in both.
func scanHistogram(best *laneMaxima, h [][lanes]gradientPair, sum int64, lambda float32, minHessian int32) {
	*best = laneMaxima{gain: invalidGains}
	var prefixSums [lanes]gradientPair
	for bin := range h {
		for lane := range lanes {
			prefixSums[lane] += h[bin][lane]
			left, right := prefixSums[lane], gradientPair(sum)-prefixSums[lane]
			if min(left.hessian(), right.hessian()) < minHessian {
				continue
			}
			gl, gr := float32(left.gradient()), float32(right.gradient())
			if gain := gl*gl/(float32(left.hessian())+lambda) + gr*gr/(float32(right.hessian())+lambda); gain > best.gain[lane] {
				best.gain[lane], best.slot[lane] = gain, int32(bin)
			}
		}
	}
}

// partitionRows stably moves the rows whose code minus offset is at most bin to the front,
// and copies the others to right. It returns the count on the left.
func partitionRows(rows, right []uint32, codes []uint8, width, bin int, offset uint8) (size int) {
	for i, row := range rows {
		rows[size], right[i-size] = row, row
		size += boolToInt(int(codes[int(row)*width]-offset) <= bin)
	}
	return size
}

// compareKeys returns the mask of the keys that exceed threshold, after adding shift to both.
func compareKeys(keys *[shapRows]int32, threshold, shift int32) (mask uint64) {
	for i, key := range keys {
		mask |= uint64(boolToInt(key+shift > threshold+shift)) << i
	}
	return mask
}

// selectCase returns the value for a row, given the masks of the rows that pass before and after an edge.
func (c *rowCases) selectCase(row int, before, after uint64) float64 {
	return [4]float64{c.failedBefore, c.failsHere, c.passes}[(before>>row&1+after>>row&1)%4]
}

// multiplyCases sets out to products times each row's ratio.
func multiplyCases(out, products []rowValues, ratios []rowCases, before, after uint64) {
	for q := range out {
		for row, product := range &products[q] {
			out[q][row] = product * ratios[q].selectCase(row, before, after)
		}
	}
}

// accumulateCases adds scale times terms to sums, and that times each row's coefficient to values.
func accumulateCases(values *rowValues, sums, terms []rowValues, coefficients []rowCases, scale float64, before, after uint64) {
	for q := range sums {
		for row, term := range &terms[q] {
			scaled := float64(term * scale)
			sums[q][row] += scaled
			values[row] += float64(scaled * coefficients[q].selectCase(row, before, after))
		}
	}
}
