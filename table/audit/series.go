package audit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"assay/learn/fold"
	"assay/learn/vec"
	"assay/table"
)

// minSegmentRows is the least mean length of segments in which dependence can be measured.
const minSegmentRows = 12

// Series describes rows that resemble their neighbours.
type Series struct {
	// Segments holds the rows of each group in sequence: by the Order if there is one, else in
	// file order. It has only the first row of a cluster of copies.
	Segments [][]int
	// Autocorrelation is that of the target at lag 1. Without a target it is the highest of any column.
	Autocorrelation float64
	// DependenceRows is the lag at which the target's autocorrelation falls to 0.1.
	DependenceRows int
}

// findSeries tests the rows for serial dependence in the stated order. If there is none, it
// tests them in file order and then along each evenly spaced column, and looks for their index.
func (a *auditor) findSeries(ctx context.Context, group *Group, order *Order) (*Order, *Series) {
	segments := [][]int{a.distinctRows}
	if group != nil {
		segments = groupRows(a.dataset.Column(group.Column).Values, a.distinctRows)
	}
	columns := a.selectColumns(func(c *profile) bool {
		return c.distinctCount > 1 && c.Kind != table.Time && !order.usesColumn(c.Name) && (group == nil || c.Name != group.Column)
	})
	var series *Series
	if order != nil {
		series, _ = a.testSequence(sortSegments(segments, order.Values), columns, true)
	} else {
		order, series = a.searchOrder(ctx, segments, columns)
	}
	if order != nil && group != nil {
		order.TargetEffect = a.measureTargetEffect(order.Values)
	}
	return order, series
}

func (a *auditor) searchOrder(ctx context.Context, segments [][]int, columns []*profile) (*Order, *Series) {
	var evenIndex, unevenIndex *profile
	sample := sampleSegments(segments)
	allSteps := mapColumns(ctx, columns, func(c *profile) steps { return measureSteps(c.Values, sample) })
	for j, c := range columns {
		if c.Kind != table.Number || c.isCounter() {
			continue
		}
		switch s := allSteps[j]; {
		case s.isEven() && (s.isStrict() || c.isEncodedTime()) && c.distinctCount >= minContinuousValues:
			evenIndex = cmp.Or(evenIndex, c)
		case s.isStrict():
			unevenIndex = cmp.Or(unevenIndex, c)
		}
	}
	series, isSorted := a.testSequence(segments, columns, evenIndex != nil)
	switch {
	case series != nil && cmp.Or(evenIndex, unevenIndex) != nil:
		return newOrder(cmp.Or(evenIndex, unevenIndex)), series
	case series != nil:
		return nil, series
	case evenIndex != nil && !isSorted && (!evenIndex.isIdentifier || evenIndex.isEncodedTime()):
		return newOrder(evenIndex), nil
	}
	// The rows of a series may have been shuffled, or sorted by another column.
	candidates := selectOuterColumns(columns, maxSignals)
	isIndex := mapColumns(ctx, candidates, func(c *profile) bool {
		return c != evenIndex && c.isContinuous() && 5*c.runCount >= 4*len(a.rows) && c.isOnGrid(segments)
	})
	attempts := 0
	for j, c := range candidates {
		if attempts == 3 || !isIndex[j] {
			continue
		}
		attempts++
		if series, _ := a.testSequence(sortSegments(segments, c.Values), columns, false); series != nil {
			return newOrder(c), series
		}
	}
	return nil, nil
}

// selectOuterColumns returns at most limit columns, half from each end of the table, where the
// index and the group of a wide table stand.
func selectOuterColumns(columns []*profile, limit int) []*profile {
	if len(columns) <= limit {
		return columns
	}
	return slices.Concat(columns[:limit/2], columns[len(columns)-limit/2:])
}

// isCounter reports whether the column numbers the rows from 0 or 1, in file order.
func (p *profile) isCounter() bool {
	return p.isIdentifier && p.isWithin(0, float64(p.Len())) && p.minimum <= 1 && slices.IsSorted(p.Values)
}

// isOnGrid reports whether the values of the longest segment are distinct points of an evenly
// spaced grid. Rows may have been left out, if a quarter of the steps are still the grid's.
func (p *profile) isOnGrid(segments [][]int) bool {
	if len(segments) == 1 && 10*p.distinctCount < 9*len(p.sample) {
		return false
	}
	longest := slices.MaxFunc(segments, func(a, b []int) int { return len(a) - len(b) })
	limit := math.MaxFloat64
	if len(longest) > profileSampleRows { // Sorting only the lowest values avoids a full sort of every column.
		limit = p.sample[len(p.sample)*profileSampleRows/len(longest)/2]
	}
	sorted := sortFinite(p.Values, selectRowsWithin(p.Values, longest, -math.MaxFloat64, limit))
	s := measureSteps(sorted, [][]int{fold.Sequence(len(sorted))})
	return s.isStrict() && (s.evenFraction >= 0.8 || s.count >= minRows && s.shortestFraction >= 0.25)
}

// selectRowsWithin returns the rows whose values are from low to high.
func selectRowsWithin(values []float64, rows []int, low, high float64) (selected []int) {
	for _, row := range rows {
		if v := values[row]; v <= high && v >= low {
			selected = append(selected, row)
		}
	}
	return selected
}

func sortSegments(segments [][]int, keys []float64) [][]int {
	type keyedRow struct {
		key float64
		row int
	}
	sorted := make([][]int, len(segments))
	for i, rows := range segments {
		keyed := make([]keyedRow, len(rows))
		for k, row := range rows {
			keyed[k] = keyedRow{keys[row], row}
		}
		slices.SortFunc(keyed, func(a, b keyedRow) int { return cmp.Or(cmp.Compare(a.key, b.key), a.row-b.row) })
		sorted[i] = make([]int, len(rows))
		for k := range keyed {
			sorted[i][k] = keyed[k].row
		}
	}
	return sorted
}

// sampleSegments returns contiguous pieces of the segments, of about maxSampleRows rows in all.
func sampleSegments(segments [][]int) [][]int {
	rowCount := countRows(segments)
	if rowCount <= maxSampleRows {
		return segments
	}
	var pieces [][]int
	for _, rows := range segments {
		pieces = slices.AppendSeq(pieces, slices.Chunk(rows, maxSampleRows/10))
	}
	return sampleItems(pieces, max(len(pieces)*maxSampleRows/rowCount, 1))
}

func countRows(segments [][]int) int {
	count := 0
	for _, rows := range segments {
		count += len(rows)
	}
	return count
}

// indexSegments returns the rows of all segments, and the segments as indices into those rows.
func indexSegments(segments [][]int) (rows []int, indices [][]int) {
	rows = slices.Concat(segments...)
	rest := fold.Sequence(len(rows))
	for _, segment := range segments {
		indices, rest = append(indices, rest[:len(segment)]), rest[len(segment):]
	}
	return rows, indices
}

// testSequence returns the Series that the segments form, or nil. isSorted reports that the target
// follows the sequence only because the table is sorted, or has a trend. hasIndex says that the
// sequence is known to be one in depth or time.
func (a *auditor) testSequence(segments [][]int, columns []*profile, hasIndex bool) (series *Series, isSorted bool) {
	sample := sampleSegments(segments)
	rows, indices := indexSegments(sample)
	if len(rows) < minRows {
		return nil, false
	}
	var target signal
	series = &Series{Segments: segments}
	if a.target != nil {
		target = newSignal(a.target, rows)
		var isSignificant bool
		series.Autocorrelation, isSignificant = testAutocorrelation(target, indices, 3)
		if !isSignificant {
			return nil, false
		}
	}
	keys := a.findSortKeys(sample, columns)
	_, keyIndices := indexSegments(keys.segments)
	features := sampleItems(slices.DeleteFunc(slices.Clone(columns), func(c *profile) bool {
		return keys.isKey[c] || !c.isMeasurement()
	}), 2*maxSignals)
	// The threshold on a standard normal score keeps false alarms below 1 in 1,000 for any column count.
	threshold := math.Sqrt(float64(2*vec.StandardLog(float64(len(features)+1))) + 11)
	isDependent := false
	for _, c := range features {
		feature := newSignal(c, rows)
		correlation, isSignificant := testAutocorrelation(feature, keyIndices, threshold)
		if isSignificant && (!keys.hasTrend || isLocallyDependent(feature, keyIndices, threshold)) {
			isDependent = true
			if a.target != nil {
				break
			}
			series.Autocorrelation = max(series.Autocorrelation, correlation)
		}
	}
	if !isDependent && a.target != nil && !keys.isKey[a.target] && !keys.isFactorial {
		isDependent = isLocallyDependent(target, keyIndices, 4)
		if !isDependent && hasIndex && !keys.hasTrend {
			_, isDependent = testAutocorrelation(removeTrend(target, keyIndices), keyIndices, 4)
		}
	}
	if !isDependent {
		return nil, a.target != nil
	}
	if a.target != nil {
		rows, indices = indexSegments(segments)
		series.DependenceRows = measureDependenceLength(newSignal(a.target, rows), indices)
	}
	return series, false
}

// testAutocorrelation returns the lag-1 autocorrelation within segments, and whether it is both
// material and at least minScore standard errors above 0.
func testAutocorrelation(s signal, segments [][]int, minScore float64) (correlation float64, isSignificant bool) {
	variance, degrees := s.computeWithinVariance(segments)
	if variance < 1e-12 || s.countAtypical() < 5 {
		return 0, false
	}
	correlation = 1 - s.computeSemivariance(segments, 1)/variance
	// A rare value needs several adjacent pairs, however many rows there are.
	standardError := max(1/math.Sqrt(degrees), 1/float64(s.countAtypical()))
	return correlation, correlation >= max(0.2, minScore*standardError)
}

// isLocallyDependent reports whether neighbours are more alike than a smooth trend explains.
// Sorting independent rows by a key gives every other column such a trend, and nothing more.
func isLocallyDependent(s signal, segments [][]int, minScore float64) bool {
	near, _ := s.computeRoughness(segments, 1)
	variance, _ := s.computeWithinVariance(segments)
	longLag := max(len(s.values)/len(segments)/20, 4)
	return slices.ContainsFunc([]int{min(longLag, 8), longLag}, func(lag int) bool {
		far, count := s.computeRoughness(segments, lag)
		// For independent noise, the log of the ratio has a standard error near 2/sqrt(count).
		return far-near >= 0.02*variance && far >= 1.3*near && vec.StandardLog(far/near) >= minScore*2/math.Sqrt(count)
	})
}

// removeTrend subtracts a least-squares line from each segment of a numeric signal.
func removeTrend(s signal, segments [][]int) signal {
	if s.isNominal {
		return s
	}
	out := signal{values: slices.Clone(s.values)}
	for _, indices := range segments {
		center, covariance, variance := float64(float64(len(indices)-1)/2), 0.0, 0.0
		for position, i := range indices {
			offset := float64(position) - center
			covariance, variance = covariance+float64(offset*s.values[i]), variance+float64(offset*offset)
		}
		for position, i := range indices {
			out.values[i] -= (float64(position) - center) * covariance / max(variance, 1)
		}
	}
	return out
}

// measureDependenceLength returns about the least lag at which the autocorrelation is below 0.1.
func measureDependenceLength(s signal, segments [][]int) int {
	variance, _ := s.computeWithinVariance(segments)
	lag := 1
	for s.computeSemivariance(segments, lag) < 0.9*variance { // NaN past the longest segment ends the loop.
		lag += 1 + lag/4
	}
	return lag
}
