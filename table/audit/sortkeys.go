package audit

import "slices"

// sortKeys describes the columns by which a table was sorted.
type sortKeys struct {
	isKey map[*profile]bool
	// segments holds the runs of rows in which the coarse keys are constant.
	segments [][]int
	// hasTrend is set if a key varies within those segments.
	hasTrend bool
	// isFactorial is set if nested keys enumerate the rows, as in a designed experiment.
	isFactorial bool
}

// findSortKeys finds the keys from the outermost in: each is constant in runs, or monotone,
// within the runs of those before it. The target may be a key.
func (a *auditor) findSortKeys(segments [][]int, columns []*profile) sortKeys {
	keys := sortKeys{isKey: map[*profile]bool{}, segments: segments}
	candidates := slices.Clone(columns)
	if a.target != nil {
		candidates = append(candidates, a.target)
	}
	slices.SortStableFunc(candidates, func(a, b *profile) int { return a.runCount - b.runCount })
	rowCount, factorCount := countRows(segments), 0
	for _, c := range candidates {
		// The target may be sorted separately in up to three stacked parts, such as train and test.
		maxRunsPerValue := 1
		if c == a.target {
			maxRunsPerValue = 3
		}
		runs := splitAtChanges(c.Values, segments)
		if len(runs) <= rowCount/2 && len(runs) <= maxRunsPerValue*countValuesPerSegment(c.Values, segments) {
			keys.isKey[c], segments = true, runs
			if c != a.target {
				factorCount++
			}
			if rowCount >= minSegmentRows*len(runs) {
				keys.segments = runs
			} else {
				keys.hasTrend, keys.isFactorial = true, factorCount >= 2
			}
		} else if s := measureSteps(c.Values, segments); s.isMonotone() {
			keys.isKey[c] = true
			// An evenly stepped column is an index, not a measurement that was sorted.
			keys.hasTrend = keys.hasTrend || c == a.target || !c.isIdentifier && (!s.isEven() || !s.isStrict())
			keys.isFactorial = keys.isFactorial || factorCount > 0 && !c.isContinuous()
		}
	}
	return keys
}

// countValuesPerSegment returns the sum over the segments of their distinct values.
func countValuesPerSegment(values []float64, segments [][]int) int {
	count := 0
	for _, rows := range segments {
		count += max(countDistinct(sortFinite(values, rows)), 1)
	}
	return count
}
