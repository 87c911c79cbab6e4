package tree

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// Limits constrains the trees of a Grower.
type Limits struct {
	// Depth is the maximum number of splits on a path, or 0 for no limit.
	Depth int
	// Features is the number of columns that each node draws.
	Features int
	// MinSplit and MinLeaf are the minimum numbers of distinct rows in a node that is
	// split, and in a leaf.
	MinSplit, MinLeaf int
}

// sample is a row with its weight, or with another amount to sum.
type sample struct {
	row    uint32
	amount float32
}

// run is a node's samples of one class. A regression has a single run.
type run struct {
	class, size int32
	weight      float32
}

// Grower grows classification and regression trees, which minimise Gini impurity or
// squared error. One goroutine uses it.
type Grower struct {
	data   *TrainingSet
	limits Limits
	ctx    context.Context
	rng    *rand.PCG
	tree   Grown

	samples, buffer []sample
	runs            []run   // A stack: the runs of the nodes on the path, and of their siblings.
	sides           []uint8 // By row: 1 for right, where the data's codes cannot tell.
	search
	random     randomSearch
	categories categorySearch
}

// NewGrower returns a Grower with its own scratch space.
func (t *TrainingSet) NewGrower(limits Limits) *Grower {
	g := &Grower{data: t, limits: limits, samples: make([]sample, t.rowCount, t.rowCount+lookahead), buffer: make([]sample, t.rowCount)}
	g.columns, g.sides = make([]int, t.columnCount), make([]uint8, t.rowCount)
	if t.splitter == RandomThreshold {
		g.random.values = make([][lanes]float32, t.rowCount)
	}
	return g
}

// Grow returns a tree in which each row has the multiplicity given by counts.
func (g *Grower) Grow(ctx context.Context, counts []uint32, rng *rand.PCG) (Grown, error) {
	g.ctx, g.rng, g.runs = ctx, rng, g.runs[:0]
	for j := range g.columns {
		g.columns[j] = j
	}
	if g.data.splitter == RandomThreshold {
		for lane := range g.random.state {
			g.random.state[lane] = uint32(rng.Uint64()) | 1
		}
	}
	count := 0
	for _, row := range g.data.rowsByClass {
		g.samples[count] = sample{row, float32(counts[row])}
		count += int(min(counts[row], 1))
	}
	samples := g.samples[:count]
	for _, s := range samples {
		if class := g.data.class(s.row); len(g.runs) == 0 || g.runs[len(g.runs)-1].class != class {
			g.runs = append(g.runs, run{class: class})
		}
		g.runs[len(g.runs)-1].size++
	}
	if g.data.weights != nil {
		for i, s := range samples {
			samples[i].amount *= float32(g.data.weights[s.row])
		}
	}
	sumRunWeights(samples, g.runs)
	g.tree.Root = g.growNode(samples, g.runs, 0)
	return g.tree.moveOut(), ctx.Err()
}

func sumRunWeights(samples []sample, runs []run) {
	for i, r := range runs {
		sum := 0.0
		for _, s := range samples[:r.size] {
			sum += float64(s.amount)
		}
		runs[i].weight, samples = float32(sum), samples[r.size:]
	}
}

func sumWeights(runs []run) (weight float32) {
	for _, r := range runs {
		weight += r.weight
	}
	return weight
}

// growNode adds a subtree, and returns its parent's reference to it.
func (g *Grower) growNode(samples []sample, runs []run, depth int) int32 {
	if g.data.classes > 0 && len(runs) == 1 {
		return ^runs[0].class
	}
	n := node{samples: samples, runs: runs, weight: sumWeights(runs), targetRange: 1}
	if g.data.classes == 0 {
		n.summarizeTargets(g.data.y)
	}
	if n.targetRange == 0 || len(samples) < max(g.limits.MinSplit, 2*g.limits.MinLeaf) ||
		depth > 0 && depth == g.limits.Depth || len(samples) > 1024 && g.ctx.Err() != nil {
		return g.addLeaf(&n)
	}
	best := g.findCut(&n)
	if best.gain < 0 {
		return g.addLeaf(&n)
	}
	stackSize := len(g.runs)
	offset, leftCount, leftRuns, rightRuns := g.applyCut(&n, best)
	left := g.growNode(samples[:leftCount], leftRuns, depth+1)
	right := g.growNode(samples[leftCount:], rightRuns, depth+1)
	g.tree.Splits[offset+splitLeft], g.tree.Splits[offset+splitRight], g.runs = left, right, g.runs[:stackSize]
	return offset
}

// node is the samples that reach one node of a tree.
type node struct {
	samples []sample
	runs    []run
	weight  float32
	// mean and targetRange describe a regression's targets. Classes have a range of 1.
	mean, targetRange float64
}

func (n *node) summarizeTargets(y []float64) {
	// Summing differences from one target makes the mean of equal targets exact.
	first := y[n.samples[0].row]
	var lo, hi, sum float64
	for _, s := range n.samples[1:] {
		d := y[s.row] - first
		lo, hi, sum = min(lo, d), max(hi, d), sum+float64(d*float64(s.amount))
	}
	n.mean, n.targetRange = first+sum/float64(n.weight), hi-lo
}

// scaleGain returns the reduction in weighted impurity that a cut's gain stands for.
func (n *node) scaleGain(gain float32) float64 {
	scaled := float64(float64(gain) * float64(n.weight) * n.targetRange * n.targetRange)
	if len(n.runs) == 2 {
		return 2 * scaled // Only one of the two classes was scored.
	}
	return scaled
}

func (g *Grower) addLeaf(n *node) int32 {
	classes := g.data.classes
	if classes == 0 {
		return g.tree.addLeaf(n.mean)
	}
	offset, total := len(g.tree.Leaves), 0.0
	g.tree.Leaves = append(g.tree.Leaves, make([]float64, classes)...)
	for _, r := range n.runs {
		total += float64(r.weight)
	}
	for _, r := range n.runs {
		g.tree.Leaves[offset+int(r.class)] = float64(r.weight) / total
	}
	return ^int32(classes + offset/classes)
}

// applyCut partitions the node's samples, and adds the split to the tree.
func (g *Grower) applyCut(n *node, c cut) (offset int32, leftCount int, leftRuns, rightRuns []run) {
	data, split := g.data, condition{column: c.column, missingRight: c.missingRight}
	switch {
	case data.isCategorical(c.column):
		split.categories = &g.categories.best
		for _, s := range n.samples {
			g.sides[s.row] = uint8(split.categories.selectSide(data.codes[int(s.row)*data.codeWidth+c.column]))
		}
		leftCount, leftRuns, rightRuns, _ = g.partitionNode(n, g.sides, 1, 0)
	case data.splitter == RandomThreshold:
		split.threshold = c.threshold
		g.markRightValues(n, c)
		leftCount, leftRuns, rightRuns, _ = g.partitionNode(n, g.sides, 1, 0)
	default:
		codeColumn, firstRightBin := c.column, 0
		if c.missingRight {
			codeColumn = data.missingLast[c.column]
		}
		leftCount, leftRuns, rightRuns, firstRightBin = g.partitionNode(n, data.codes[codeColumn:], data.codeWidth, int(c.threshold))
		split.threshold = computeThreshold(data.bins[codeColumn][c.threshold], data.bins[codeColumn][firstRightBin])
	}
	leftFraction := float64(sumWeights(leftRuns)) / float64(n.weight)
	if !c.missingRight && !g.hasMissingValue(n.samples[:leftCount], c.column) {
		split.missingRight = leftFraction < 0.5 // With no evidence, missing values follow the heavier child.
	}
	return g.tree.addSplit(split, n.scaleGain(c.gain), leftFraction), leftCount, leftRuns, rightRuns
}

func (g *Grower) hasMissingValue(samples []sample, column int) bool {
	data := g.data
	return data.hasMissing[column] && slices.ContainsFunc(samples, func(s sample) bool {
		if data.splitter == RandomThreshold {
			return isNaN(data.values[int(s.row)*data.valueWidth+column])
		}
		return data.codes[int(s.row)*data.codeWidth+column] == 0
	})
}

func isNaN(v float32) bool { return math.IsNaN(float64(v)) }

// partitionNode stably moves the samples whose code is at most bin to the front. It
// returns their count, the runs of each child, and the least code on the right.
func (g *Grower) partitionNode(n *node, codes []uint8, width, bin int) (leftCount int, leftRuns, rightRuns []run, firstRightBin int) {
	top, runCount := len(g.runs), len(n.runs)
	g.runs = slices.Grow(g.runs, 2*runCount)[:top+2*runCount]
	leftRuns, rightRuns = g.runs[top:top], g.runs[top+runCount:top+runCount]
	start, gap := 0, uint32(MaxBins)
	for _, r := range n.runs {
		size, rightWeight, runGap := kernels.partitionSamples(n.samples[start:][:r.size], n.samples[leftCount:], g.buffer[start-leftCount:], codes, width, bin)
		if size > 0 {
			leftRuns = append(leftRuns, run{r.class, int32(size), r.weight - rightWeight})
		}
		if size < int(r.size) {
			rightRuns = append(rightRuns, run{r.class, r.size - int32(size), rightWeight})
		}
		leftCount, start, gap = leftCount+size, start+int(r.size), min(gap, runGap)
	}
	copy(n.samples[leftCount:], g.buffer)
	if g.data.weights != nil { // Single-precision sums are exact only for integers.
		sumRunWeights(n.samples, leftRuns)
		sumRunWeights(n.samples[leftCount:], rightRuns)
	}
	return leftCount, leftRuns, rightRuns, bin + 1 + int(gap)
}
