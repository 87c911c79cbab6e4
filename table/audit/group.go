package audit

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"assay/learn"
	"assay/learn/distribution"
	"assay/learn/fold"
	"assay/table"
)

// manyLevels is the level count from which a column needs less evidence to be a group.
const manyLevels = 8

// minShuffledSeriesRows is the least mean size of groups whose index is sought in shuffled rows.
// It exceeds 31, since a month with its days is part of one series, and no group.
const minShuffledSeriesRows = 40

// Group describes a column whose equal values tie rows together, such as a well's name.
type Group struct {
	Column string
	// Count is the number of groups.
	Count int
	// Aliases lists the other columns that name the groups.
	Aliases []string
	// TargetEffect is the fraction of the target's variance that lies between the groups, or 0 if
	// that is not significant.
	TargetEffect float64
	// Evidence lists what tells the column from a categorical feature.
	Evidence []string
}

// FixesTarget reports whether the target is constant within each group.
func (g *Group) FixesTarget() bool { return g.TargetEffect >= 0.99 }

// groupTraits holds the evidence that a column identifies groups. A categorical feature affects
// the target too, so that alone is no evidence.
type groupTraits struct {
	levelCount int
	meanSize   float64
	// isContiguous: each level has one run of rows. isCoded: the levels look like serial codes.
	// hasOwnIndex: each level has its own pass through an evenly stepped index.
	isContiguous, isCoded, hasOwnIndex bool
	// fixesTarget: the target is constant within a level, and there are more levels than classes.
	fixesTarget bool
	// featureEffect is the mean effect on the more affected half of the other columns, or on at most three.
	featureEffect, targetEffect float64
}

func (t groupTraits) isGroup() bool {
	isRecognizable, isDistinctive := t.featureEffect >= 0.25, t.featureEffect >= 0.6
	switch {
	case t.hasOwnIndex, t.isCoded && t.isContiguous:
		return true
	case t.levelCount < manyLevels:
		return t.isCoded && isDistinctive && t.levelCount >= 4 || t.fixesTarget && t.featureEffect > 0 ||
			t.isContiguous && isDistinctive && t.levelCount >= 5
	case t.fixesTarget, t.isContiguous && t.levelCount >= 20:
		return true
	}
	return isRecognizable && (t.isContiguous || t.isCoded || t.levelCount >= 20) || isDistinctive
}

func (t groupTraits) listEvidence() []string {
	var evidence []string
	for _, item := range []struct {
		holds bool
		text  string
	}{
		{t.isContiguous, "each has one run of rows"},
		{t.isCoded, "the values look like codes"},
		{t.hasOwnIndex, "each has its own series"},
		{t.featureEffect >= 0.25, "the other columns tell them apart"},
		{t.fixesTarget, "each has a single target value"},
	} {
		if item.holds {
			evidence = append(evidence, item.text)
		}
	}
	return evidence
}

// findGroup returns the dataset's group, or else the column with the most evidence of being one.
func (a *auditor) findGroup(ctx context.Context, order *Order) *Group {
	if c := a.dataset.Column(a.dataset.Group); c != nil {
		group := &Group{Column: c.Name, Count: countDistinct(sortFinite(c.Values, a.rows)), TargetEffect: a.measureTargetEffect(c.Values)}
		group.Aliases = a.findAliases(c, group.Count)
		return group
	}
	// Most tables have no candidate that needs the indices.
	listIndices := sync.OnceValue(func() [][]float64 { return a.listIndexColumns(order) })
	allTraits := mapColumns(ctx, a.columns, func(c *profile) *groupTraits {
		if !c.isMeasurement() || order.usesColumn(c.Name) {
			return nil
		}
		traits, ok := a.measureGroupTraits(c, listIndices)
		if !ok || !traits.isGroup() {
			return nil
		}
		return &traits
	})
	var best *Group
	bestScore := 0.0
	for j, c := range a.columns {
		traits := allTraits[j]
		if traits == nil {
			continue
		}
		// Effects are rounded, so that of two names for one grouping the first text column wins.
		evidence := traits.listEvidence()
		score := float64(len(evidence)) + float64(math.Round(10*traits.targetEffect)/4)
		if c.Kind == table.Text {
			score += 0.1
		}
		if score > bestScore {
			best, bestScore = &Group{Column: c.Name, Count: traits.levelCount, TargetEffect: traits.targetEffect, Evidence: evidence}, score
		}
	}
	if best != nil {
		best.Aliases = a.findAliases(a.dataset.Column(best.Column), best.Count)
	}
	return best
}

// listIndexColumns returns the values of the columns that step evenly in file order.
func (a *auditor) listIndexColumns(order *Order) [][]float64 {
	if order != nil {
		return [][]float64{order.Values}
	}
	var indices [][]float64
	head := [][]int{a.rows[:min(len(a.rows), maxSampleRows)]}
	for _, c := range a.columns {
		if c.isContinuous() && measureSteps(c.Values, head).isEven() {
			indices = append(indices, c.Values)
		}
	}
	return indices
}

// measureGroupTraits returns false for a column that cannot be a group.
func (a *auditor) measureGroupTraits(c *profile, listIndices func() [][]float64) (t groupTraits, ok bool) {
	rows := a.rows
	if c.Kind == table.Number {
		// Copies would make every number look like the code of its rows.
		rows = a.distinctRows
		if !c.isInteger && 3*c.runCount > len(rows) && !c.hasSparseRepeats() {
			return t, false
		}
	}
	presentRows := slices.DeleteFunc(slices.Clone(rows), c.Missing)
	if 2*len(presentRows) <= len(rows) || len(presentRows) < minRows/2 {
		return t, false
	}
	rows = sampleItems(presentRows, maxSampleRows)
	levels := fold.Runs(learn.Take(c.Values, rows))
	t.levelCount = len(levels)
	if len(rows) < len(presentRows) {
		t.levelCount = countDistinct(sortFinite(c.Values, presentRows))
	}
	t.meanSize = float64(len(presentRows)) / float64(t.levelCount)
	t.isContiguous = c.runCount <= t.levelCount+t.levelCount/10
	if len(levels) < 2 || t.meanSize < 1.5 || !c.isInteger && !t.isContiguous && !c.hasSparseRepeats() {
		return t, false
	}
	t.hasOwnIndex = t.meanSize >= 15 && slices.ContainsFunc(listIndices(), func(index []float64) bool {
		return hasOwnIndex(c, index, presentRows, t.isContiguous)
	})
	if t.meanSize >= minShuffledSeriesRows && !t.isContiguous && listIndices() == nil {
		t.hasOwnIndex = a.hasOwnShuffledIndex(c, presentRows)
	}

	var total varianceComponents
	if a.target != nil {
		total = analyzeVariance(newSignal(a.target, rows), levels, c.Kind == table.Number)
		t.targetEffect = total.effect
		t.fixesTarget = total.effect >= 0.99 && t.meanSize >= 2 && (!a.target.isNominal || t.levelCount > a.target.distinctCount)
		if total.effect == 0 && !t.isContiguous && !t.hasOwnIndex {
			return t, false
		}
	}
	var effects []float64
	for _, other := range sampleItems(a.selectColumns(func(other *profile) bool {
		return other != c && other.isMeasurement() && other.Kind == table.Number
	}), maxSignals/2) {
		components := analyzeVariance(newSignal(other, rows), levels, c.Kind == table.Number)
		effects = append(effects, components.effect)
		total.between, total.adjacent = total.between+components.between, total.adjacent+components.adjacent
	}
	slices.Sort(effects)
	effects = effects[max(len(effects)/2, len(effects)-3):]
	for _, effect := range effects {
		t.featureEffect += effect / float64(len(effects))
	}

	if c.Kind == table.Text {
		t.isCoded = hasCodedLevels(c, rows, levels)
		return t, true
	}
	// Neighbouring values of a measurement have similar rows, and those of a code do not.
	isArbitrary := total.between > 0 && total.adjacent >= 0.4*total.between
	t.isCoded = c.isInteger && (c.minimum >= 1e6 || t.isContiguous && t.levelCount >= manyLevels)
	// A number that is neither contiguous nor long is a code only on strong evidence.
	return t, t.hasOwnIndex || isArbitrary && (t.isContiguous || t.isCoded || t.featureEffect >= 0.4 && t.targetEffect >= 0.4)
}

// hasOwnIndex reports whether index repeats between the levels of c, but not within one.
func hasOwnIndex(c *profile, index []float64, rows []int, isContiguous bool) bool {
	if !isContiguous && (c.runCount < len(rows)/2 || measureSteps(index, [][]int{rows}).isStrict()) {
		return false // A category that is scattered along one series.
	}
	return isIndexOfEach(index, groupRows(c.Values, rows))
}

// hasOwnShuffledIndex is hasOwnIndex for rows in any order. The index is a column that lies on a
// grid within a level of c, but not over all rows, as it would if the levels were layers of one well.
func (a *auditor) hasOwnShuffledIndex(c *profile, rows []int) bool {
	candidates := selectOuterColumns(a.columns, maxSignals/2)
	if !slices.Contains(candidates, c) {
		return false
	}
	levels := groupRows(c.Values, rows)
	return slices.ContainsFunc(candidates, func(index *profile) bool {
		return index != c && index.isContinuous() && index.isOnGrid(levels) && !index.isOnGrid([][]int{rows}) &&
			isIndexOfEach(index.Values, sortSegments(levels, index.Values))
	})
}

// groupRows partitions rows by their keys, and keeps their order within each part.
func groupRows(keys []float64, rows []int) [][]int {
	levels := fold.Runs(learn.Take(keys, rows))
	for i := range levels {
		levels[i] = learn.Take(rows, levels[i])
	}
	return levels
}

// isIndexOfEach reports whether index steps evenly along each level, over ranges that overlap.
func isIndexOfEach(index []float64, levels [][]int) bool {
	if within := measureSteps(index, levels); !within.isStrict() || !within.isEven() {
		return false
	}
	// Levels whose ranges do not overlap are zones of one series.
	sum, low, high := 0.0, math.Inf(1), math.Inf(-1)
	for _, level := range levels {
		if first, last := index[level[0]], index[level[len(level)-1]]; isFinite(last - first) {
			sum, low, high = sum+math.Abs(last-first), min(low, first, last), max(high, first, last)
		}
	}
	return sum >= 1.3*(high-low)
}

// hasCodedLevels reports whether nearly every level contains a digit.
func hasCodedLevels(c *profile, rows []int, levels [][]int) bool {
	count := 0
	for _, level := range levels {
		if strings.ContainsFunc(c.String(rows[level[0]]), unicode.IsDigit) {
			count++
		}
	}
	return 10*count >= 9*len(levels)
}

// varianceComponents is a one-way analysis of variance. It is zero if the levels do not differ
// significantly.
type varianceComponents struct {
	// effect is the adjusted fraction of the variance that lies between the levels.
	effect float64
	// between and adjacent are the mean squares between all levels and between successive ones,
	// less the mean square within levels, in units of the total variance.
	between, adjacent float64
}

func analyzeVariance(s signal, levels [][]int, isOrdered bool) varianceComponents {
	total, n := s.computeVariance(), float64(len(s.values))
	within, withinDegrees := s.computeWithinVariance(levels)
	betweenDegrees := float64(len(levels) - 1)
	if total == 0 || withinDegrees == 0 || betweenDegrees == 0 {
		return varianceComponents{}
	}
	between := (float64(total*(n-1)) - float64(within*withinDegrees)) / betweenDegrees
	effect := 1 - within/total
	if effect < 0.05 || within > 0 && distribution.FTail(betweenDegrees, withinDegrees, between/within) > 0.001 {
		return varianceComponents{}
	}
	components := varianceComponents{effect: effect, between: (between - within) / total}
	if isOrdered {
		sum := 0.0
		for i := 1; i < len(levels); i++ {
			sum += s.sumSquares(slices.Concat(levels[i-1], levels[i])) - s.sumSquares(levels[i-1]) - s.sumSquares(levels[i])
		}
		components.adjacent = (sum/betweenDegrees - within) / total
	}
	return components
}

// measureTargetEffect returns the fraction of the target's variance that lies between rows with
// different keys, or 0 if that is not significant.
func (a *auditor) measureTargetEffect(keys []float64) float64 {
	if a.target == nil {
		return 0
	}
	rows := sampleItems(a.rows, maxSampleRows)
	return analyzeVariance(newSignal(a.target, rows), fold.Runs(learn.Take(keys, rows)), false).effect
}

// findAliases returns the text columns that are constant within each group and tell most groups
// apart, and the integer columns that tell all of them apart.
func (a *auditor) findAliases(group *table.Column, groupCount int) []string {
	var aliases []string
	for _, c := range a.columns {
		if c.Column == group || c.Kind == table.Time || !c.isInteger || c.distinctCount < 2 {
			continue
		}
		valueByGroup, values := map[float64]float64{}, map[float64]bool{}
		varies := slices.ContainsFunc(a.rows, func(row int) bool {
			if c.Missing(row) || group.Missing(row) {
				return false
			}
			previous, ok := valueByGroup[group.Values[row]]
			valueByGroup[group.Values[row]], values[c.Values[row]] = c.Values[row], true
			return ok && previous != c.Values[row]
		})
		if !varies && (len(values) == groupCount || c.Kind == table.Text && 2*len(values) >= groupCount) {
			aliases = append(aliases, c.Name)
		}
	}
	return aliases
}
