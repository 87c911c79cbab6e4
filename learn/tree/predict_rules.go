package tree

import (
	"math"
	"slices"

	"assay/learn"
)

// minCompiledRows is the row count from which compiling an Ensemble pays off.
const minCompiledRows = 512

// compiledEnsemble is an Ensemble of small trees as leafRules. A value's code is the number
// of its column's thresholds that are below its key.
type compiledEnsemble struct {
	// thresholds are ascending, and padded with the greatest key. If there is room, the
	// first is missingKey, so that only missing values have code 0.
	thresholds [][MaxBins]int32
	columns    []int // By index into thresholds.
	trees      []leafRules
}

// compile returns nil unless the rules are the faster way to predict rowCount rows.
func (e *Ensemble) compile(rowCount int) *compiledEnsemble {
	if kernels.applyLeafRules == nil || rowCount < minCompiledRows || e.Votes {
		return nil
	}
	keysByColumn := make([][]int32, len(e.Axes))
	for i, t := range e.Trees {
		if len(t.Splits)/splitSize >= maxRuleLeaves || len(e.extension(i).CategorySets) > 0 {
			return nil
		}
		for split := range slices.Chunk(t.Splits, splitSize) {
			column := split[splitColumn] & columnMask
			keysByColumn[column] = append(keysByColumn[column], split[splitKey])
		}
	}
	c, indices := &compiledEnsemble{trees: make([]leafRules, len(e.Trees))}, make([]int, len(e.Axes))
	for column, keys := range keysByColumn {
		slices.Sort(keys)
		keys = slices.Compact(keys)
		if len(keys) >= MaxBins {
			return nil
		}
		if len(keys) == 0 {
			continue
		}
		if len(keys) < MaxBins-1 && keys[0] != missingKey {
			keys = slices.Insert(keys, 0, missingKey)
		}
		keys = append(keys, slices.Repeat([]int32{math.MaxInt32}, MaxBins-len(keys))...)
		indices[column], c.columns, c.thresholds = len(c.columns), append(c.columns, column), append(c.thresholds, [MaxBins]int32(keys))
	}
	for i := range e.Trees {
		if !c.addRules(&c.trees[i], &e.Trees[i], e.Trees[i].Root, 0, indices) {
			return nil
		}
	}
	return c
}

// addRules reports false for a corrupt tree whose shared subtrees exceed maxRuleLeaves.
func (c *compiledEnsemble) addRules(r *leafRules, t *Tree, node int32, leaf uint8, indices []int) bool {
	if node < 0 {
		r.values[leaf] = t.Leaves[^node]
		return true
	}
	split := t.Splits[node:][:splitSize]
	condition := decodeCondition(split, nil)
	thresholds := &c.thresholds[indices[condition.column]]
	offset := uint8(boolToInt(condition.missingRight && thresholds[0] == missingKey))
	rightLeaf := r.addSplit(leaf, indices[condition.column], int(countKeysBelow(thresholds, condition.threshold)), offset)
	return len(r.rules) < maxRuleLeaves && c.addRules(r, t, split[splitLeft], leaf, indices) && c.addRules(r, t, split[splitRight], rightLeaf, indices)
}

// countKeysBelow is a binary search with no branch to mispredict.
func countKeysBelow(keys *[MaxBins]int32, key int32) (count uint8) {
	for step := uint8(MaxBins / 2); step > 0; step /= 2 {
		count += step & uint8((int64(keys[count+step-1])-int64(key))>>63)
	}
	return count
}

// sumBlock sets out from the keys in b. It reports false if a missing value has no code.
func (c *compiledEnsemble) sumBlock(out learn.Matrix, b *block) bool {
	const stride = blockRows + rowsPerVector
	if b.codes == nil {
		b.codes, b.sums = make([]uint8, (len(c.columns)+1)*stride), make([]float64, blockRows)
	}
	for index, column := range c.columns {
		keys, codes, thresholds := b.keys[column*b.stride:][:out.Rows], b.codes[index*stride:][:out.Rows], &c.thresholds[index]
		if thresholds[0] != missingKey && slices.Contains(keys, missingKey) {
			return false
		}
		for i, key := range keys {
			codes[i] = countKeysBelow(thresholds, key)
		}
	}
	sums, leaves := b.sums[:out.Rows], b.codes[len(c.columns)*stride:]
	for output := range out.Cols {
		clear(sums)
		for i := output; i < len(c.trees); i += out.Cols {
			c.trees[i].addValues(sums, b.codes, stride, leaves)
		}
		for i, sum := range sums {
			out.Data[i*out.Cols+output] = sum
		}
	}
	return true
}
