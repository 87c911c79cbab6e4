package tree

import (
	"context"
	"slices"
	"sync"

	"assay/internal/par"
)

// Penalties regularises the trees of a Booster, with XGBoost's meanings.
type Penalties struct {
	Depth int
	// Rate multiplies each leaf's value, and Lambda is the L2 penalty on it.
	Rate, Lambda float64
	// MinChildWeight is the minimum sum of Hessians in each child of a split.
	MinChildWeight float64
	// MinGain is the gain that a split must exceed.
	MinGain float64
	// MaxStep bounds the magnitude of a leaf's Newton step, unless it is 0.
	MaxStep float64
}

// Booster grows trees that take a Newton step on some loss (Chen and Guestrin, 2016).
// Several goroutines may use it at once.
type Booster struct {
	*binnedMatrix
	Penalties
	// allRows and allColumns are the identity permutations.
	allRows    []uint32
	allColumns []int
	// allStrips returns the strips of all rows and columns.
	allStrips  func() []uint8
	histograms freeList[[]stripHistogram]
	builders   freeList[*treeBuilder]
}

// NewBooster divides each column of d into at most binLimit bins.
func NewBooster(ctx context.Context, d Data, binLimit int, p Penalties) (*Booster, error) {
	f, err := newFeatures(ctx, d)
	if err != nil {
		return nil, err
	}
	binned, err := binMatrix(ctx, f, d.X, binning{binLimit, true})
	if err != nil {
		return nil, err
	}
	b := &Booster{binnedMatrix: binned, Penalties: p, allRows: make([]uint32, f.rowCount, f.rowCount+lookahead), allColumns: make([]int, f.columnCount)}
	for row := range b.allRows {
		b.allRows[row] = uint32(row)
	}
	for column := range b.allColumns {
		b.allColumns[column] = column
	}
	b.allStrips = sync.OnceValue(func() []uint8 {
		strips := make([]uint8, countStrips(f.columnCount)*lanes*f.rowCount)
		for strip := range countStrips(f.columnCount) {
			b.gatherStrip(strips, strip, b.allRows, b.allColumns)
		}
		return strips
	})
	b.histograms.allocate = func() []stripHistogram { return make([]stripHistogram, countStrips(f.columnCount)) }
	b.builders.allocate = func() *treeBuilder {
		return &treeBuilder{
			Booster: b, pairs: make([]gradientPair, f.rowCount), gatheredPairs: make([]gradientPair, f.rowCount/2),
			order: make([]uint32, f.rowCount, f.rowCount+lookahead), buffer: make([]uint32, f.rowCount), leaves: make([]uint8, b.stride),
		}
	}
	return b, nil
}

// A strip is the codes of lanes columns, row-major. It is narrow so that the histogram
// that is being filled stays in the L1 cache.
func countStrips(columnCount int) int { return (columnCount + lanes - 1) / lanes }

// gatherStrip fills one of the strips of the given rows and columns. Unused lanes repeat
// other columns, since additions to a single bin would serialise.
func (b *Booster) gatherStrip(strips []uint8, strip int, rows []uint32, columns []int) {
	var offsets [lanes]int
	columns = columns[strip*lanes : min((strip+1)*lanes, len(columns))]
	for lane := range offsets {
		offsets[lane] = columns[lane%len(columns)] * b.stride
	}
	kernels.interleaveCodes(strips[strip*lanes*len(rows):][:lanes*len(rows)], rows, b.codes, &offsets)
}

func copyStripRows(out, strip []uint8, rows []uint32) {
	for i, row := range rows {
		*(*[lanes]uint8)(out[i*lanes : i*lanes+lanes]) = [lanes]uint8(strip[int(row)*lanes : int(row)*lanes+lanes])
	}
}

// Sample is what one tree learns from.
type Sample struct {
	// Rows is ascending. Gradients and Hessians are parallel to it.
	Rows                []uint32
	Gradients, Hessians []float64
	// Columns is ascending, or nil for all.
	Columns []int
	// ComputeLeafValue, unless it is nil, replaces the Newton step of the leaf that holds
	// the given indices into Rows. It is called concurrently.
	ComputeLeafValue func(indices []uint32) float64
}

// treeBuilder grows one tree at a time. Within it, a row is an index into Sample.Rows.
type treeBuilder struct {
	*Booster
	Sample
	fixedPoint
	ctx  context.Context
	tree Grown

	strips, stripBuffer []uint8
	binCounts           []int          // The largest in each strip.
	pairs               []gradientPair // By row.
	gatheredPairs       []gradientPair // A node's smaller child uses it from half the node's start.
	order, buffer       []uint32
	leafRules           leafRules
	leaves              []uint8
}

// builderNode is the rows order[start:end], and their best split.
type builderNode struct {
	start, end, depth int
	sum               gradientPair
	histograms        []stripHistogram
	split             binSplit
	value             float64
	children          *[2]builderNode
}

// Grow returns a tree for a sample, and adds its values to the scores of all rows, sampled or not.
func (b *Booster) Grow(ctx context.Context, s Sample, scores []float64) (Grown, error) {
	builder := b.builders.get()
	defer b.builders.put(builder)
	builder.ctx, builder.Sample = ctx, s
	if s.Columns == nil {
		builder.Columns = b.allColumns
	}
	var root builderNode
	if len(s.Rows) > 0 {
		if err := builder.growRoot(&root); err != nil {
			return Grown{}, err
		}
	}
	if err := builder.updateScores(&root, scores); err != nil {
		return Grown{}, err
	}
	builder.tree.Root = builder.flattenNode(&root)
	return builder.tree.moveOut(), nil
}

// minParallelWork is roughly the number of row visits that justify waking another core.
const minParallelWork = 1 << 15

// runLoop is par.For if there is enough work, and a plain loop otherwise.
func (b *treeBuilder) runLoop(work, count int, body func(i int) error) error {
	if work >= minParallelWork {
		return par.For(b.ctx, count, func(_, i int) error { return body(i) })
	}
	for i := range count {
		if err := body(i); err != nil {
			return err
		}
	}
	return nil
}

func (b *treeBuilder) growRoot(root *builderNode) error {
	rowCount, stripCount := len(b.Rows), countStrips(len(b.Columns))
	b.binCounts = append(b.binCounts[:0], make([]int, stripCount)...)
	for i, column := range b.Columns {
		b.binCounts[i/lanes] = max(b.binCounts[i/lanes], len(b.bins[column]))
	}
	if rowCount == b.rowCount && len(b.Columns) == b.columnCount {
		b.strips = b.allStrips()
	} else {
		// A compact copy of the sample stays in a faster cache than the whole matrix does.
		b.stripBuffer = slices.Grow(b.stripBuffer[:0], stripCount*lanes*rowCount)
		b.strips = b.stripBuffer[:stripCount*lanes*rowCount]
		err := b.runLoop(rowCount*stripCount/2, stripCount, func(strip int) error {
			if len(b.Columns) == b.columnCount {
				copyStripRows(b.strips[strip*lanes*rowCount:], b.allStrips()[strip*lanes*b.rowCount:], b.Rows)
			} else {
				b.gatherStrip(b.strips, strip, b.Rows, b.Columns)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	copy(b.order, b.allRows[:rowCount])
	*root = builderNode{end: rowCount, sum: b.quantize(b.Gradients, b.Hessians), histograms: b.histograms.get()}
	if err := b.findSplits(root, nil, b.pairs); err != nil {
		return err
	}
	return b.growNode(root)
}

// stripCodes returns the codes of Columns[index], one every lanes bytes.
func (b *treeBuilder) stripCodes(index int) []uint8 {
	return b.strips[index/lanes*lanes*len(b.Rows)+index%lanes:]
}

func (b *treeBuilder) setLeafValue(n *builderNode) {
	if b.ComputeLeafValue != nil {
		n.value = float64(b.Rate * b.ComputeLeafValue(b.order[n.start:n.end]))
		return
	}
	step := b.computeNewtonStep(n.sum)
	if b.MaxStep > 0 {
		step = min(max(step, -b.MaxStep), b.MaxStep)
	}
	n.value = float64(b.Rate * step)
}

// growNode grows the subtree of a node whose best split is known.
func (b *treeBuilder) growNode(n *builderNode) error {
	if n.split.gain <= b.MinGain {
		b.histograms.put(n.histograms)
		b.setLeafValue(n)
		return nil
	}
	n.children = &[2]builderNode{{depth: n.depth + 1, sum: n.split.left}, {depth: n.depth + 1, sum: n.sum - n.split.left}}
	left, right := &n.children[0], &n.children[1]
	isLastLevel := left.depth >= b.Depth
	if !isLastLevel || b.ComputeLeafValue != nil {
		middle := n.start + n.split.partitionRows(b.order[n.start:n.end], b.buffer[n.start:n.end], b.stripCodes(n.split.index), lanes)
		left.start, left.end, right.start, right.end = n.start, middle, middle, n.end
	}
	if isLastLevel {
		b.histograms.put(n.histograms)
		b.setLeafValue(left)
		b.setLeafValue(right)
		return nil
	}
	// The larger child goes first: a worker that finishes the smaller frees its core for it.
	bySize := [2]*builderNode{left, right}
	if left.end-left.start < right.end-right.start {
		bySize = [2]*builderNode{right, left}
	}
	large, small := bySize[0], bySize[1]
	large.histograms, small.histograms = n.histograms, b.histograms.get()
	pairs := b.gatheredPairs[n.start/2:][:small.end-small.start]
	for i, row := range b.order[small.start:small.end] {
		pairs[i] = b.pairs[row]
	}
	if err := b.findSplits(small, large, pairs); err != nil {
		return err
	}
	work := (len(pairs) + MaxBins) * (len(b.binCounts) + 1) * (b.Depth - small.depth) / 2
	return b.runLoop(work, 2, func(i int) error { return b.growNode(bySize[i]) })
}

// flattenNode numbers the nodes once all are grown, so that the order does not depend on timing.
func (b *treeBuilder) flattenNode(n *builderNode) int32 {
	if n.children == nil {
		return b.tree.addLeaf(n.value)
	}
	s := &n.split
	c := condition{column: b.Columns[s.index], missingRight: s.missingRight, categories: s.categories}
	if s.categories == nil {
		c.threshold = computeThreshold(b.bins[c.column][s.bin], b.bins[c.column][s.bin+1])
	}
	offset := b.tree.addSplit(c, s.gain, float64(s.left.hessian())/float64(n.sum.hessian()))
	left, right := b.flattenNode(&n.children[0]), b.flattenNode(&n.children[1])
	b.tree.Splits[offset+splitLeft], b.tree.Splits[offset+splitRight] = left, right
	return offset
}
