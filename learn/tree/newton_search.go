package tree

// histogram sums the pairs of a node's rows by bin, for one strip.
type histogram [MaxBins][lanes]gradientPair

// stripHistogram is a histogram with the results of scanning it.
type stripHistogram struct {
	bins   histogram
	maxima laneMaxima
	best   stripSplit
	_      [56]byte // Keeps the next histogram's bins aligned to cache lines.
}

// binSplit is a split in terms of codes.
type binSplit struct {
	// index is the column's index in Sample.Columns.
	index int
	// Codes up to bin go left, unless the column is categorical.
	bin          int
	missingRight bool
	// codeOffset is 1 if bin 0 holds missing values that go right. Subtracting it from the
	// codes, modulo 256, makes that bin the last.
	codeOffset uint8
	categories *categorySet
	left       gradientPair
	gain       float64
}

// partitionRows stably moves the rows that go left to the front, and returns their count.
func (s *binSplit) partitionRows(rows, buffer []uint32, codes []uint8, width int) (leftCount int) {
	if s.categories == nil {
		leftCount = kernels.partitionRows(rows, buffer, codes, width, s.bin-int(s.codeOffset), s.codeOffset)
	} else {
		for i, row := range rows {
			rows[leftCount], buffer[i-leftCount] = row, row
			leftCount += 1 - s.categories.selectSide(codes[int(row)*width])
		}
	}
	copy(rows[leftCount:], buffer)
	return leftCount
}

// stripSplit is the best numeric split in a strip. Its score is the single-precision sum of
// the children's gains, or -1 if there is no valid split.
type stripSplit struct {
	score        float32
	lane, bin    uint8
	missingRight bool
}

// findSplits fills a node's histograms from its pairs and finds its best split. It does
// the same by subtraction for a sibling that holds their parent's histograms.
func (b *treeBuilder) findSplits(n, sibling *builderNode, pairs []gradientPair) error {
	stripCount := len(b.binCounts)
	err := b.runLoop((n.end-n.start+MaxBins)*stripCount, stripCount, func(strip int) error {
		h, binCount := &n.histograms[strip], b.binCounts[strip]
		clear(h.bins[:binCount])
		kernels.accumulateHistogram(&h.bins, b.order[n.start:n.end], pairs, b.stripCodes(strip*lanes))
		h.best = b.scanStrip(strip, h.bins[:binCount], &h.maxima, n.sum)
		if sibling != nil {
			remainder := &sibling.histograms[strip]
			kernels.subtractHistogram(remainder.bins[:binCount], h.bins[:binCount])
			remainder.best = b.scanStrip(strip, remainder.bins[:binCount], &remainder.maxima, sibling.sum)
		}
		return nil
	})
	if err != nil {
		return err
	}
	b.chooseSplit(n)
	if sibling != nil {
		b.chooseSplit(sibling)
	}
	return nil
}

func (b *treeBuilder) scanStrip(strip int, h [][lanes]gradientPair, maxima *laneMaxima, sum gradientPair) stripSplit {
	best := stripSplit{score: -1}
	if int64(sum.hessian()) < 2*int64(b.minHessian) {
		return best
	}
	kernels.scanHistogram(maxima, h, int64(sum), b.lambda, b.minHessian)
	columns, missingLanes := b.Columns[strip*lanes:min((strip+1)*lanes, len(b.Columns))], 0
	for lane, column := range columns {
		if maxima.gain[lane] > best.score && !b.isCategorical(column) {
			best = stripSplit{maxima.gain[lane], uint8(lane), uint8(maxima.slot[lane]), false}
		}
		if b.hasMissing[column] && h[0][lane] != 0 {
			missingLanes |= 1 << lane
		}
	}
	if missingLanes == 0 {
		return best
	}
	kernels.scanHistogram(maxima, h[1:], int64(sum), b.lambda, b.minHessian) // A bin that is not scanned stays on the right.
	for lane := range columns {
		if missingLanes>>lane&1 == 1 && maxima.gain[lane] > best.score {
			best = stripSplit{maxima.gain[lane], uint8(lane), uint8(maxima.slot[lane] + 1), true}
		}
	}
	return best
}

// chooseSplit takes the best of the strips' splits, the first if several tie, recomputes
// its gain in double precision, and compares it with those of the categorical columns.
func (b *treeBuilder) chooseSplit(n *builderNode) {
	best, bestStrip := stripSplit{score: -1}, 0
	for strip := range b.binCounts {
		if candidate := n.histograms[strip].best; candidate.score > best.score {
			best, bestStrip = candidate, strip
		}
	}
	if best.score >= 0 {
		s := &n.split
		*s = binSplit{index: bestStrip*lanes + int(best.lane), bin: int(best.bin), missingRight: best.missingRight}
		h, hasMissing := &n.histograms[bestStrip].bins, b.hasMissing[b.Columns[s.index]]
		for bin := boolToInt(s.missingRight); bin <= s.bin; bin++ {
			s.left += h[bin][best.lane]
		}
		s.gain = b.computeSplitGain(s.left, n.sum)
		if !hasMissing || h[0][best.lane] == 0 { // With no evidence, missing values follow the heavier child.
			s.missingRight = s.left.hessian() < (n.sum - s.left).hessian()
		}
		s.codeOffset = uint8(boolToInt(hasMissing && s.missingRight))
	}
	if b.CategoryCodes == nil {
		return
	}
	bestScore := n.split.gain
	for index, column := range b.Columns {
		if b.isCategorical(column) {
			bestScore = b.tryCategories(n, index, bestScore)
		}
	}
}

// categorySmoothing is the Hessian, in mean rows of the sample, that shrinks a category's
// sort key towards that of its node. It keeps rare categories away from both ends.
const categorySmoothing = 2

// tryCategories makes the best split of a categorical column the node's split if its
// discounted gain exceeds minScore. It returns the greater of the two.
func (b *treeBuilder) tryCategories(n *builderNode, index int, minScore float64) float64 {
	h, lane := &n.histograms[index/lanes].bins, index%lanes
	var codeBuffer [MaxBins]uint8
	var sortKeys [MaxBins]float64
	codes, mean := codeBuffer[:0], float64(n.sum.gradient())/float64(n.sum.hessian())
	smoothing := categorySmoothing * float64(1<<30) / float64(len(b.Rows))
	for code := range b.bins[b.Columns[index]] {
		if sum := h[code][lane]; sum != 0 {
			codes = append(codes, uint8(code))
			sortKeys[code] = (float64(sum.gradient()) - float64(mean*float64(sum.hessian()))) / (float64(sum.hessian()) + smoothing)
		}
	}
	sortCodes(codes, &sortKeys)
	best, leftCount, left := binSplit{index: index}, 0, gradientPair(0)
	for i, code := range codes {
		left += h[code][lane]
		if min(left.hessian(), (n.sum-left).hessian()) < b.minHessian {
			continue
		}
		if gain := b.computeSplitGain(left, n.sum); gain > best.gain {
			best.gain, best.left, leftCount = gain, left, i+1
		}
	}
	if best.gain <= b.MinGain {
		return minScore
	}
	score := discountCategoryGain(best.gain, b.noiseVariance, len(codes))
	if score > minScore {
		best.categories = new(newCategorySet(codes[:leftCount], codes[leftCount:], best.left.hessian() < (n.sum-best.left).hessian()))
		n.split = best
	}
	return max(score, minScore)
}
