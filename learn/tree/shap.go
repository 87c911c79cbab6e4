package tree

import (
	"context"
	"errors"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/shap"
)

// This is path-dependent Tree SHAP (Lundberg et al., 2020), in the integral form of Linear
// TreeSHAP (Yu et al., 2022). For a row and a leaf, let z be the fraction of the training
// weight that passes a group's splits on the path, and o be 1 if the row passes them all, or
// else 0. With f(t) = z(1-t) + ot for each group, the leaf adds to a group's value
//
//	leaf * (o - z) * ∫ (product of f over all groups) / f dt, from 0 to 1.
//
// The integrand is a polynomial, so Gauss-Legendre quadrature is exact. Products are passed
// down the tree and their sums back up, so a row costs O(nodes * depth).

// shapRows is the number of rows that are explained together, one per bit of a mask.
const shapRows = 64

// rowValues holds a value for each of those rows.
type rowValues [shapRows]float64

// rowCases holds the value for rows that pass a group's splits up to and including an edge,
// for rows that pass all but that edge, and for the other rows. The kernels depend on this layout.
type rowCases struct{ passes, failsHere, failedBefore float64 }

// ErrNoNodeWeights reports a model of format 1.
var ErrNoNodeWeights = errors.New("these trees were saved without node weights, which SHAP values need; run the experiment again")

// Explain returns the SHAP values of Sum. The columns that have the same entry in groups
// count as one input.
func (e *Ensemble) Explain(ctx context.Context, x learn.Matrix, groups []int, groupCount int) (shap.Explanation, error) {
	if err := e.validate(x.Rows, x.Cols); err != nil {
		return shap.Explanation{}, err
	}
	if len(e.Extensions) != len(e.Trees) {
		return shap.Explanation{}, ErrNoNodeWeights
	}
	out, rules, rulesBySize := shap.NewExplanation(x.Rows, e.Outputs, groupCount), make([]quadrature, len(e.Trees)), map[int]quadrature{}
	summary := treeSummary{Ensemble: e, groups: groups, pathCounts: make([]int, groupCount), base: out.Base, leaf: make([]float64, e.Outputs)}
	for i := range e.Trees {
		summary.tree, summary.maxGroupCount, summary.remainingSplits = i, 0, len(e.Trees[i].Splits)/splitSize
		if !summary.visitNode(e.Trees[i].Root, 1, 0) {
			return shap.Explanation{}, CorruptErrorf("tree %d has a shared node or an invalid weight", i)
		}
		size := summary.maxGroupCount/2 + summary.maxGroupCount%2
		if _, exists := rulesBySize[size]; !exists && size > 0 {
			rulesBySize[size] = newQuadrature(size)
		}
		rules[i] = rulesBySize[size]
	}
	explainers := make([]*explainer, par.Limit(ctx))
	return out, par.Chunks(ctx, x.Rows, shapRows, func(worker, start, end int) error {
		if explainers[worker] == nil {
			explainers[worker] = newExplainer(e, groups, groupCount)
		}
		s := explainers[worker]
		clear(s.values)
		e.transposeKeys(s.keys, shapRows, x.Slice(start, end), 0, x.Cols)
		for i := 0; i < len(e.Trees) && ctx.Err() == nil; i++ {
			s.addTree(i, rules[i])
		}
		for column := range s.values {
			for i, v := range s.values[column][:end-start] {
				out.Values.Row(start + i)[column] = v
			}
		}
		return nil
	})
}

// treeSummary adds a tree's expected outputs to base, and finds the most groups on a path.
type treeSummary struct {
	*Ensemble
	groups, pathCounts                   []int
	base, leaf                           []float64
	tree, maxGroupCount, remainingSplits int
}

// visitNode reports whether the subtree is valid.
func (s *treeSummary) visitNode(node int32, weight float64, groupCount int) bool {
	t := &s.Trees[s.tree]
	if node < 0 {
		for i, v := range s.readLeaf(t, node, s.leaf) {
			s.base[s.firstOutput(s.tree)+i] += float64(weight * v)
		}
		s.maxGroupCount = max(s.maxGroupCount, groupCount)
		return true
	}
	group, fraction := s.groups[t.Splits[node+splitColumn]&columnMask], float64(s.Extensions[s.tree].LeftFractions[node/splitSize])
	groupCount += boolToInt(s.pathCounts[group] == 0)
	s.pathCounts[group]++
	s.remainingSplits--
	isValid := s.remainingSplits >= 0 && fraction > 0 && fraction < 1 &&
		s.visitNode(t.Splits[node+splitLeft], weight*fraction, groupCount) && s.visitNode(t.Splits[node+splitRight], weight*(1-fraction), groupCount)
	s.pathCounts[group]--
	return isValid
}

// firstOutput returns the output that the first value of a tree's leaves belongs to.
func (e *Ensemble) firstOutput(tree int) int {
	if e.Votes {
		return 0
	}
	return tree % e.Outputs
}

// groupState is z, and o for each row, of one group on the current path.
type groupState struct {
	fraction float64
	passes   uint64
}

// shapLevel is the state of the node at one depth. Its slices have an entry per quadrature point.
type shapLevel struct {
	products []rowValues
	// sums holds, for each output, the sum over the subtree's leaves of value times product.
	// It is empty for an output whose leaves are all 0.
	sums                 [][]rowValues
	ratios, coefficients []rowCases // Of the edge to the current child.
}

// explainer is one worker's scratch space.
type explainer struct {
	*Ensemble
	groups []int
	keys   []int32     // Column-major.
	values []rowValues // By output, then by group.
	states []groupState
	levels []*shapLevel
	leaf   []float64

	tree int
	rule quadrature
}

func newExplainer(e *Ensemble, groups []int, groupCount int) *explainer {
	return &explainer{
		Ensemble: e, groups: groups, keys: make([]int32, shapRows*len(e.Axes)), values: make([]rowValues, e.Outputs*groupCount),
		states: slices.Repeat([]groupState{{1, math.MaxUint64}}, groupCount), leaf: make([]float64, e.Outputs),
	}
}

func resizeSlice[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }

// resetLevel returns the level at depth, with no sums.
func (s *explainer) resetLevel(depth int) *shapLevel {
	if depth == len(s.levels) {
		s.levels = append(s.levels, &shapLevel{sums: make([][]rowValues, 1+(s.Outputs-1)*boolToInt(s.Votes))})
	}
	level, size := s.levels[depth], len(s.rule.points)
	if len(level.products) != size {
		level.products, level.ratios, level.coefficients = resizeSlice(level.products, size), resizeSlice(level.ratios, size), resizeSlice(level.coefficients, size)
	}
	for i := range level.sums {
		level.sums[i] = level.sums[i][:0]
	}
	return level
}

func (s *explainer) addTree(tree int, rule quadrature) {
	if s.Trees[tree].Root < 0 {
		return
	}
	s.tree, s.rule = tree, rule
	root := s.resetLevel(0)
	for q, weight := range rule.weights {
		for i := range root.products[q] {
			root.products[q][i] = weight
		}
	}
	s.visitSplit(s.Trees[tree].Root, 0)
}

// findRightRows returns the mask of the rows that go right.
func (s *explainer) findRightRows(c condition) (mask uint64) {
	keys := (*[shapRows]int32)(s.keys[c.column*shapRows:])
	if c.categories == nil {
		return kernels.compareKeys(keys, c.threshold, -int32(boolToInt(c.missingRight)))
	}
	for i, key := range keys {
		mask |= uint64(c.selectSide(key)) << i
	}
	return mask
}

// visitSplit sets the sums of the level at depth from its products, and adds to the values.
func (s *explainer) visitSplit(node int32, depth int) {
	t, extension, level := &s.Trees[s.tree], &s.Extensions[s.tree], s.levels[depth]
	c := decodeCondition(t.Splits[node:], extension.CategorySets)
	group, leftFraction, rightRows := s.groups[c.column], float64(extension.LeftFractions[node/splitSize]), s.findRightRows(c)
	before := s.states[group]
	for side, edge := range [2]groupState{{leftFraction, ^rightRows}, {1 - leftFraction, rightRows}} {
		after := groupState{float64(before.fraction * edge.fraction), before.passes & edge.passes}
		level.setEdge(s.rule.points, before.fraction, after.fraction, edge.fraction)
		child, childLevel := t.Splits[node+splitLeft+int32(side)], s.resetLevel(depth+1)
		kernels.multiplyCases(childLevel.products, level.products, level.ratios, before.passes, after.passes)
		addSums := func(output int, sums []rowValues, scale float64) {
			if len(level.sums[output]) == 0 {
				level.sums[output] = resizeSlice(level.sums[output], len(sums))
				clear(level.sums[output])
			}
			values := &s.values[(s.firstOutput(s.tree)+output)*len(s.states)+group]
			kernels.accumulateCases(values, level.sums[output], sums, level.coefficients, scale, before.passes, after.passes)
		}
		if child < 0 {
			for output, value := range s.readLeaf(t, child, s.leaf) {
				if value != 0 {
					addSums(output, childLevel.products, value)
				}
			}
			continue
		}
		s.states[group] = after
		s.visitSplit(child, depth+1)
		for output, sums := range childLevel.sums {
			if len(sums) > 0 {
				addSums(output, sums, 1)
			}
		}
	}
	s.states[group] = before
}

// setEdge computes the change in f, and in (o - z) / f, along an edge that lowers z from before
// to after. Where a group recurs on a path, the changes telescope to its final (o - z) / f.
func (l *shapLevel) setEdge(points []float64, before, after, edgeFraction float64) {
	for q, t := range points {
		inverseBefore, failing := 1/(float64(before*(1-t))+t), float64(after*(1-t))
		previous := float64((1 - before) * inverseBefore)
		l.ratios[q] = rowCases{(failing + t) * inverseBefore, failing * inverseBefore, edgeFraction}
		l.coefficients[q] = rowCases{(1-after)/(failing+t) - previous, -1/(1-t) - previous, 0}
	}
}
