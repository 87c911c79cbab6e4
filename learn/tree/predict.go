package tree

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"assay/internal/par"
	"assay/learn"
)

const (
	// blockRows rows traverse one tree together, a level at a time. Their steps are
	// independent, so the processor overlaps them and has no branch to predict.
	blockRows = 512
	// blockBytes bounds a block's keys where there are very many columns.
	blockBytes = 8 << 20
)

// cursor is a row of a block, and the offset of the split that it has reached.
type cursor struct{ row, offset int32 }

// block is one worker's scratch space.
type block struct {
	keys    []int32 // Column-major.
	stride  int
	cursors [blockRows]cursor
	leaves  [blockRows]int32
	// codes and sums are for a compiledEnsemble.
	codes []uint8
	sums  []float64
}

// Sum returns the outputs for each row of x, added in the order of the trees.
func (e *Ensemble) Sum(ctx context.Context, x learn.Matrix) (learn.Matrix, error) {
	if err := e.validate(x.Rows, x.Cols); err != nil {
		return learn.Matrix{}, err
	}
	out, blocks := learn.NewMatrix(x.Rows, e.Outputs), make([]*block, par.Limit(ctx))
	size := max(16, min(blockRows, blockBytes/4/len(e.Axes), (x.Rows+len(blocks)-1)/len(blocks)))
	stride := size | 16 // At a power of two, the columns would share cache sets.
	compiled := e.compile(x.Rows)
	return out, par.Chunks(ctx, x.Rows, size, func(worker, start, end int) error {
		if blocks[worker] == nil {
			blocks[worker] = &block{keys: make([]int32, stride*x.Cols), stride: stride}
		}
		b := blocks[worker]
		e.transposeKeys(b.keys, stride, x.Slice(start, end), 0, x.Cols)
		if compiled != nil && compiled.sumBlock(out.Slice(start, end), b) {
			return nil
		}
		for i := range e.Trees {
			e.addLeaves(out.Slice(start, end), i, b.findLeaves(&e.Trees[i], e.extension(i).CategorySets, end-start))
		}
		return nil
	})
}

// findLeaves returns the complement of the index of the leaf that each row reaches.
func (b *block) findLeaves(t *Tree, categorySets []uint64, rowCount int) []int32 {
	leaves, cursors := b.leaves[:rowCount], b.cursors[:rowCount]
	for i := range cursors {
		cursors[i], leaves[i] = cursor{int32(i), t.Root}, t.Root
	}
	for t.Root >= 0 && len(cursors) > 0 {
		if len(categorySets) > 0 {
			cursors = b.advanceWithCategories(cursors, t.Splits, categorySets)
		} else {
			cursors = cursors[:kernels.advanceCursors(cursors, t.Splits, b.keys, b.stride, leaves)]
		}
	}
	return leaves
}

// advanceWithCategories is advanceCursors for a tree that has categorical splits.
func (b *block) advanceWithCategories(cursors []cursor, splits []int32, categorySets []uint64) []cursor {
	kept := 0
	for _, c := range cursors {
		split := splits[c.offset:][:splitSize]
		condition := decodeCondition(split, categorySets)
		next := split[splitLeft+condition.selectSide(b.keys[condition.column*b.stride+int(c.row)])]
		cursors[kept], b.leaves[c.row] = cursor{c.row, next}, next
		kept += boolToInt(next >= 0)
	}
	return cursors[:kept]
}

func (e *Ensemble) addLeaves(out learn.Matrix, tree int, leaves []int32) {
	values, width := e.Trees[tree].Leaves, e.Outputs
	if !e.Votes {
		sums := out.Data[tree%width:]
		for i, leaf := range leaves {
			sums[i*width] += values[^leaf]
		}
		return
	}
	for i, leaf := range leaves {
		if index := int(^leaf); index < width {
			out.Data[i*width+index]++
		} else {
			floats.Add(out.Row(i), values[(index-width)*width:][:width])
		}
	}
}

// Classify returns the most probable class of each row, the lowest if several tie.
func Classify(probabilities learn.Matrix) learn.Prediction {
	y := make([]float64, probabilities.Rows)
	for i := range y {
		y[i] = float64(floats.MaxIdx(probabilities.Row(i)))
	}
	return learn.Prediction{Y: y, Confidence: probabilities}
}
