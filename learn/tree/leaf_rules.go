package tree

// maxRuleLeaves is the number of leaves that a byte can index.
const maxRuleLeaves = 256

// leafRule moves the rows of leaf `from` whose code minus offset exceeds bin to leaf `to`.
// The kernels depend on this layout.
type leafRule struct {
	column                int32
	bin, offset, from, to uint8
}

// leafRules is a small tree as a rule per split, in preorder. Applying every rule to every
// row, rowsPerVector rows per instruction, is faster than traversing the tree row by row.
type leafRules struct {
	rules  []leafRule
	values [maxRuleLeaves]float64
}

// addSplit adds a split of a leaf, and returns the new leaf for its right child. The left
// child keeps the index. offset is 1 to send code 0 right.
func (r *leafRules) addSplit(leaf uint8, column, bin int, offset uint8) uint8 {
	newLeaf := uint8(len(r.rules) + 1)
	r.rules = append(r.rules, leafRule{int32(column), uint8(bin) - offset, offset, leaf, newLeaf})
	return newLeaf
}

// addValues adds each row's leaf value to sums. codes has a column every stride, and leaves
// is scratch space. Both are padded to whole vectors.
func (r *leafRules) addValues(sums []float64, codes []uint8, stride int, leaves []uint8) {
	leaves = leaves[:(len(sums)+rowsPerVector-1)/rowsPerVector*rowsPerVector]
	kernels.applyLeafRules(leaves, r.rules, codes, stride)
	for i, leaf := range leaves[:len(sums)] {
		sums[i] += r.values[leaf]
	}
}
