package tree

// scoreBlockRows is the number of rows whose scores are updated together. It is a multiple
// of rowsPerVector.
const scoreBlockRows = 1 << 12

// addRules adds a subtree whose rows are in the given leaf. It reports false if the subtree
// has too many leaves or a categorical split.
func (b *treeBuilder) addRules(n *builderNode, leaf uint8) bool {
	if n.children == nil {
		b.leafRules.values[leaf] = n.value
		return true
	}
	if len(b.leafRules.rules)+1 == maxRuleLeaves || n.split.categories != nil {
		return false
	}
	rightLeaf := b.leafRules.addSplit(leaf, b.Columns[n.split.index], n.split.bin, n.split.codeOffset)
	return b.addRules(&n.children[0], leaf) && b.addRules(&n.children[1], rightLeaf)
}

// updateScores adds the tree's value to the score of each row of the whole matrix.
func (b *treeBuilder) updateScores(root *builderNode, scores []float64) error {
	b.leafRules.rules = b.leafRules.rules[:0]
	useRules := kernels.applyLeafRules != nil && b.addRules(root, 0)
	return b.runLoop(b.rowCount/2, (b.rowCount+scoreBlockRows-1)/scoreBlockRows, func(block int) error {
		start, end := block*scoreBlockRows, min((block+1)*scoreBlockRows, b.rowCount)
		if useRules {
			b.leafRules.addValues(scores[start:end], b.codes[start:], b.stride, b.leaves[start:])
			return nil
		}
		copy(b.order[start:end], b.allRows[start:end])
		b.updateScoresByPartition(root, b.order[start:end], b.buffer[start:end], scores)
		return nil
	})
}

func (b *treeBuilder) updateScoresByPartition(n *builderNode, rows, buffer []uint32, scores []float64) {
	if n.children == nil {
		for _, row := range rows {
			scores[row] += n.value
		}
		return
	}
	leftCount := n.split.partitionRows(rows, buffer, b.column(b.Columns[n.split.index]), 1)
	b.updateScoresByPartition(&n.children[0], rows[:leftCount], buffer, scores)
	b.updateScoresByPartition(&n.children[1], rows[leftCount:], buffer, scores)
}
