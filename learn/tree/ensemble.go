// Package tree grows decision trees, and predicts and explains with sums of them. It is
// the core of the packages forest and boost.
//
// Kernels give each of eight columns a vector lane and never add across lanes, so the
// vector and portable code give the same bits.
package tree

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrCorrupt reports a saved model that no fit can have produced.
var ErrCorrupt = errors.New("invalid tree model")

// CorruptErrorf returns an error that wraps ErrCorrupt.
func CorruptErrorf(format string, args ...any) error {
	return fmt.Errorf("%w: %s; run the experiment again", ErrCorrupt, fmt.Sprintf(format, args...))
}

// The fields of a split, by offset.
const (
	splitKey    = iota // Rows with a greater key go right. With categoryFlag, an index into CategorySets.
	splitColumn        // The column index, and the flags below.
	splitLeft          // The offset of a later split, or the complement of a leaf index.
	splitRight
	splitSize
)

// The parts of the splitColumn field. Model format 1 has no flags.
const (
	missingRightFlag = math.MinInt32 // Missing values go right instead of left.
	categoryFlag     = 1 << 30
	columnMask       = categoryFlag - 1
)

// Tree is one tree. With no splits it is a single leaf. It is saved as an array, so its
// fields are fixed: new ones belong in Extension.
type Tree struct {
	_ struct{} `cbor:",toarray"`
	// Root is 0, or the complement of the only leaf's index.
	Root   int32
	Splits Packed[int32]
	// Leaves holds the leaf values. See Ensemble.Votes.
	Leaves Packed[float64]
}

// Extension is what model format 2 adds to a Tree.
type Extension struct {
	// LeftFractions holds, for each split, the left child's fraction of the node weight.
	LeftFractions Packed[float32] `cbor:"LeftFractions,omitempty"`
	// CategorySets holds a categorySet for each categorical split.
	CategorySets Packed[uint64] `cbor:"CategorySets,omitempty"`
}

// Grown is a newly grown tree, with the loss reduction of each split.
type Grown struct {
	Tree
	Extension
	Gains []float64
}

// condition decides which rows of a node go right.
type condition struct {
	column       int
	threshold    int32
	missingRight bool
	// categories replaces threshold and missingRight for a categorical column.
	categories *categorySet
}

// addSplit appends a split whose children are not set yet, and returns its offset.
func (g *Grown) addSplit(c condition, gain, leftFraction float64) int32 {
	key, column := c.threshold, int32(c.column)
	if c.categories != nil {
		key, column = int32(len(g.CategorySets)/categorySetWords), column|categoryFlag
		g.CategorySets = append(g.CategorySets, c.categories[:]...)
	} else if c.missingRight {
		column |= missingRightFlag
	}
	g.Splits, g.Gains = append(g.Splits, key, column, 0, 0), append(g.Gains, gain)
	g.LeftFractions = append(g.LeftFractions, float32(min(max(leftFraction, minFraction), 1-minFraction)))
	return int32(len(g.Splits) - splitSize)
}

// minFraction keeps the weight of both children positive in single precision.
const minFraction = 0x1p-24

// addLeaf appends a leaf with one value, and returns its parent's reference to it.
func (g *Grown) addLeaf(value float64) int32 {
	g.Leaves = append(g.Leaves, value)
	return ^int32(len(g.Leaves) - 1)
}

// moveOut returns a copy with no spare capacity, and empties g for the next tree.
func (g *Grown) moveOut() Grown {
	out := Grown{
		Tree{Root: g.Root, Splits: slices.Clone(g.Splits), Leaves: slices.Clone(g.Leaves)},
		Extension{slices.Clone(g.LeftFractions), slices.Clone(g.CategorySets)}, slices.Clone(g.Gains),
	}
	*g = Grown{Tree{Splits: g.Splits[:0], Leaves: g.Leaves[:0]}, Extension{g.LeftFractions[:0], g.CategorySets[:0]}, g.Gains[:0]}
	return out
}

// Ensemble is trees whose leaves add up to some outputs for each row.
type Ensemble struct {
	Axes    []Axis `cbor:"Axes"`
	Trees   []Tree `cbor:"Trees"`
	Outputs int    `cbor:"Outputs"`
	// Votes means that a leaf has a value for each output. The leaves with an index below
	// Outputs are then not stored: each is 1 for that output alone. Without Votes
	// a leaf has one value, and the trees take the outputs in turn.
	Votes bool `cbor:"Votes"`
	// Extensions is parallel to Trees, or empty in model format 1.
	Extensions []Extension `cbor:"Extensions,omitempty"`
	// CategoryCodes maps the category indices of each categorical column to codes. It is
	// empty for a numeric column, and empty altogether if all are numeric.
	CategoryCodes [][]uint8 `cbor:"CategoryCodes,omitempty"`
}

// AddTree appends a tree.
func (e *Ensemble) AddTree(g Grown) {
	e.Trees, e.Extensions = append(e.Trees, g.Tree), append(e.Extensions, g.Extension)
}

func (e *Ensemble) isCategorical(column int) bool {
	return len(e.CategoryCodes) > 0 && len(e.CategoryCodes[column]) > 0
}

func (e *Ensemble) extension(tree int) Extension {
	if len(e.Extensions) == 0 {
		return Extension{}
	}
	return e.Extensions[tree]
}

// decodeCondition is the inverse of addSplit.
func decodeCondition(split []int32, categorySets []uint64) condition {
	c := condition{column: int(split[splitColumn] & columnMask), threshold: split[splitKey], missingRight: split[splitColumn] < 0}
	if split[splitColumn]&categoryFlag != 0 {
		c.categories = (*categorySet)(categorySets[int(c.threshold)*categorySetWords:])
	}
	return c
}

// selectSide returns 1 if a row with this key goes right, and else 0.
func (c condition) selectSide(key int32) int {
	if c.categories != nil {
		return c.categories.selectSide(uint8(key))
	}
	return boolToInt(key > c.threshold) | boolToInt(key == missingKey)&boolToInt(c.missingRight)
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}

// validate checks that every traversal of a row with columnCount values stays within
// bounds and ends at a leaf. The kernels rely on that.
func (e *Ensemble) validate(rowCount, columnCount int) error {
	switch {
	case e.Outputs < 1 || e.Outputs > MaxRows || len(e.Axes) == 0:
		return CorruptErrorf("%d outputs and %d features", e.Outputs, len(e.Axes))
	case rowCount > 0 && columnCount != len(e.Axes):
		return fmt.Errorf("the trees expect %d features, got %d", len(e.Axes), columnCount)
	case len(e.Extensions) > 0 && len(e.Extensions) != len(e.Trees):
		return CorruptErrorf("%d extensions for %d trees", len(e.Extensions), len(e.Trees))
	case len(e.CategoryCodes) > 0 && len(e.CategoryCodes) != len(e.Axes):
		return CorruptErrorf("category codes for %d of %d features", len(e.CategoryCodes), len(e.Axes))
	}
	for i := range e.Trees {
		if !e.isValidTree(i) {
			return CorruptErrorf("tree %d has an index out of range", i)
		}
	}
	return nil
}

func (e *Ensemble) isValidTree(index int) bool {
	t, extension := &e.Trees[index], e.extension(index)
	leafCount := len(t.Leaves)
	if e.Votes {
		leafCount = e.Outputs + leafCount/e.Outputs
	}
	if len(t.Splits)%splitSize != 0 || len(e.Extensions) > 0 && len(extension.LeftFractions)*splitSize != len(t.Splits) {
		return false
	}
	// A violation sets the sign bit. Branches on whether a child is a leaf would be mispredicted.
	checkChild := func(child int32, parentOffset int) int {
		c := int(child)
		return (c + leafCount) | (len(t.Splits) - 1 - c) | ((c-parentOffset-1)|-(c&(splitSize-1)))&^c
	}
	violations := checkChild(t.Root, -1)
	for offset := 0; offset < len(t.Splits); offset += splitSize {
		s := t.Splits[offset : offset+splitSize]
		violations |= (len(e.Axes) - 1 - int(s[splitColumn]&columnMask)) | checkChild(s[splitLeft], offset) | checkChild(s[splitRight], offset)
		if s[splitColumn]&categoryFlag != 0 {
			violations |= int(s[splitKey]) | (len(extension.CategorySets)/categorySetWords - 1 - int(s[splitKey]))
		}
	}
	return violations >= 0
}
