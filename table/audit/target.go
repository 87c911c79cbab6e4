package audit

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"assay/learn"
	"assay/learn/vec"
	"assay/table"
)

// RunOnForecast is Run for a forecast, whose split by time separates related rows whatever
// they are. It finds only TargetCopies.
func RunOnForecast(d *table.Dataset) *Report {
	return &Report{TargetCopies: findTargetCopies(d, d.Where(table.Labelled))}
}

// findTargetCopies returns the columns that lineage does not tie to the target, but that repeat
// it or one of its sources, rename its classes, or are a monotone function of it.
func findTargetCopies(d *table.Dataset, rows []int) []string {
	target := d.Column(d.Target)
	if target == nil || len(rows) < minRows/2 {
		return nil
	}
	originals := []*table.Column{target}
	for _, name := range d.Sources[d.Target] {
		if c := d.Column(name); c != nil && d.Forecast == nil {
			originals = append(originals, c)
		}
	}
	sample := sampleItems(rows, maxSampleRows)
	sortedRows := sortSegments([][]int{sample}, target.Values)[0]
	isRelated, levels := d.RelatedToTarget(), sampleLevels(target.Values, sortedRows)
	var copies []string
	for _, c := range d.Columns {
		if isRelated(c.Name) || d.Forecast != nil && isExplainedByTrend(d, c.Name) {
			continue
		}
		if slices.ContainsFunc(originals, func(original *table.Column) bool { return isRepeat(c, original) }) ||
			d.Task == table.Classification && isRelabelling(c, target, sample) ||
			c.Kind == table.Number && target.Kind == table.Number && !risesAndFalls(c.Values, levels) && isMonotoneCopy(c.Values, target.Values, sortedRows) {
			copies = append(copies, c.Name)
		}
	}
	return copies
}

// isExplainedByTrend reports whether a column is known in advance or comes from the observed
// column. In a series that only grows, such a column is a monotone function of a forecast's target.
func isExplainedByTrend(d *table.Dataset, name string) bool {
	return d.IsKnown(name) || slices.Contains(d.Sources[d.Target], name) || slices.Contains(d.Sources[name], d.Forecast.Observed)
}

// isRepeat reports whether a equals b wherever both have a value, and is not constant there.
func isRepeat(a, b *table.Column) bool {
	if a.Kind != b.Kind {
		return false
	}
	count, first, varies := 0, 0.0, false
	for i, v := range a.Values {
		switch {
		case a.Missing(i) || b.Missing(i):
			continue
		case a.Kind == table.Text && a.String(i) != b.String(i), a.Kind != table.Text && v != b.Values[i]:
			return false
		case count == 0:
			first = v
		}
		count, varies = count+1, varies || v != first
	}
	return varies && count >= minRows
}

// isRelabelling reports whether the values of a and b correspond one to one, on enough repeated
// values to rule out chance.
func isRelabelling(a, b *table.Column, rows []int) bool {
	forward, counts := map[float64]float64{}, map[float64]int{}
	count, largest := 0, 0
	for _, row := range rows {
		if a.Missing(row) {
			continue
		}
		v, w := a.Values[row], b.Values[row]
		if expected, ok := forward[v]; ok && expected != w || !ok && counts[w] > 0 {
			return false
		}
		forward[v] = w
		counts[w]++
		count, largest = count+1, max(largest, counts[w])
	}
	return count-len(forward) >= minRows/2 && count-largest >= 3
}

// boundariesPerDiscordantRow is the number of steps in the target that allow for one typing error.
const boundariesPerDiscordantRow = 50

// sampleLevels returns a few rows for each value of y, in ascending order. It returns nil if there
// are so many values that a monotone copy may have a discordant row.
func sampleLevels(y []float64, sortedRows []int) [][]int {
	const rowsPerLevel = 32
	levels := splitAtChanges(y, [][]int{sortedRows})
	if len(levels) > boundariesPerDiscordantRow {
		return nil
	}
	for i, rows := range levels {
		levels[i] = slices.DeleteFunc(slices.Clone(sampleItems(rows, rowsPerLevel)), func(row int) bool { return !isFinite(y[row]) })
	}
	return levels
}

// risesAndFalls reports whether x rises from one level to a later one for some pair of rows, and
// falls for another.
func risesAndFalls(x []float64, levels [][]int) bool {
	var rises, falls bool
	earlierLow, earlierHigh := math.Inf(1), math.Inf(-1)
	for _, rows := range levels {
		low, high := vec.FindRange(slices.DeleteFunc(learn.Take(x, rows), func(v float64) bool { return !isFinite(v) }))
		rises, falls = rises || high > earlierLow, falls || low < earlierHigh
		earlierLow, earlierHigh = min(earlierLow, low), max(earlierHigh, high)
	}
	return rises && falls
}

// isMonotoneCopy reports whether x is a monotone function of y, where either may be rounded.
// Rounding makes ties but never a discordant pair, whereas measurement noise does. One row in 50
// may be discordant, to allow for typing errors. sortedRows is in ascending order of y.
func isMonotoneCopy(x, y []float64, sortedRows []int) bool {
	// Rows with equal y are in no order of x, so the probe takes one of them.
	probeRows := slices.CompactFunc(slices.Clone(sampleItems(sortedRows, 64)), func(a, b int) bool { return y[a] == y[b] })
	probe := measureSteps(x, [][]int{probeRows})
	if probe.count >= 16 && !probe.isMonotone() {
		return false
	}
	for _, sign := range []float64{1, -1} {
		var points [][2]float64
		for _, row := range sortedRows {
			if isFinite(x[row]) && isFinite(y[row]) {
				points = append(points, [2]float64{sign * x[row], y[row]})
			}
		}
		slices.SortFunc(points, func(a, b [2]float64) int { return cmp.Or(cmp.Compare(a[1], b[1]), cmp.Compare(a[0], b[0])) })
		if isRoundedCurve(points) || len(points) >= minRows/2 && isStraightLine(points) {
			return true
		}
	}
	return false
}

// isStraightLine reports whether points, sorted by y, are exactly collinear and have at least
// five values. It needs fewer rows than isRoundedCurve.
func isStraightLine(points [][2]float64) bool {
	first, last := points[0], points[len(points)-1]
	return len(slices.Compact(slices.Clone(points))) >= 5 && !slices.ContainsFunc(points, func(p [2]float64) bool {
		deviation := (p[0]-first[0])/(last[0]-first[0]) - (p[1]-first[1])/(last[1]-first[1])
		return !(-1e-9 < deviation && deviation < 1e-9) // A constant column gives NaN.
	})
}

// isRoundedCurve reports whether points, sorted by y and then x, ascend in x as well.
func isRoundedCurve(points [][2]float64) bool {
	var tails []float64 // Of the longest nondecreasing subsequence.
	var boundaryGaps, innerGaps []float64
	for i, p := range points {
		j := sort.Search(len(tails), func(j int) bool { return tails[j] > p[0] })
		if j == len(tails) {
			tails = append(tails, 0)
		}
		tails[j] = p[0]
		if i == 0 || p[1] == points[i-1][1] {
			continue
		}
		if gap := p[1] - points[i-1][1]; p[0] == points[i-1][0] {
			innerGaps = append(innerGaps, gap)
		} else {
			boundaryGaps = append(boundaryGaps, gap)
		}
	}
	// Ties are concordant for free, so only the rows that are not tied earn an allowance.
	discordantCount := len(points) - len(tails)
	if len(points) < minRows || discordantCount > len(boundaryGaps)/boundariesPerDiscordantRow || len(slices.Compact(tails)) < 8 || len(boundaryGaps) < 5 {
		return false
	}
	if len(innerGaps) <= len(boundaryGaps) {
		return true
	}
	// x is much coarser than y. If it is y rounded, y runs on across its steps. If it is a discrete
	// cause with a large effect, y jumps there.
	slices.Sort(boundaryGaps)
	slices.Sort(innerGaps)
	return boundaryGaps[len(boundaryGaps)/4] <= 4*innerGaps[len(innerGaps)/2]
}
