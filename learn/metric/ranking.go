package metric

import (
	"math"
	"slices"

	"assay/learn/vec"
)

// ranking makes the metrics that rank rows by confidence additive. For each class, the
// confidences of its own rows are thresholds, and the sums are two histograms, for its
// own rows and the rest, with a level at each threshold and one in each gap. That loses
// nothing unless the thresholds are subsampled.
type ranking struct {
	thresholds [][]float64
}

// firstClass is 1 for two classes, which have one curve: that of the second.
func (g *ranking) firstClass() int {
	if len(g.thresholds) == 2 {
		return 1
	}
	return 0
}

func countLevels(thresholds []float64) int { return 2*len(thresholds) + 1 }

// reset collects the thresholds and returns the number of sums.
func (g *ranking) reset(classCount, maxThresholds int, parts []scoredRows) (width int) {
	if len(g.thresholds) != classCount {
		g.thresholds = make([][]float64, classCount)
	}
	for class := range g.thresholds {
		g.thresholds[class] = g.thresholds[class][:0]
	}
	for _, rows := range parts {
		if rows.Confidence.Rows != len(rows.Actual) {
			continue
		}
		for i, actual := range rows.Actual {
			r, class := row{confidence: rows.Confidence.Row(i)}, int(actual)
			g.thresholds[class] = append(g.thresholds[class], r.probability(class))
		}
	}
	for class := g.firstClass(); class < classCount; class++ {
		values := g.thresholds[class]
		slices.Sort(values)
		if n := len(values); n > maxThresholds {
			for i := range maxThresholds {
				values[i] = values[(2*i+1)*n/(2*maxThresholds)]
			}
			values = values[:maxThresholds]
		}
		g.thresholds[class] = slices.Compact(values)
		width += 2 * countLevels(g.thresholds[class])
	}
	return width
}

func (g *ranking) add(sums []float64, r *row) {
	for class := g.firstClass(); class < len(g.thresholds); class++ {
		index, found := slices.BinarySearch(g.thresholds[class], r.probability(class))
		level, levelCount := 2*index, countLevels(g.thresholds[class])
		if found {
			level++
		}
		if int(r.actual) != class {
			level += levelCount
		}
		sums[level] += r.weight
		sums = sums[2*levelCount:]
	}
}

// score averages scoreClass over the classes that the rows have.
func (g *ranking) score(sums []float64, scoreClass func(positive, negative []float64) float64) float64 {
	total, count := 0.0, 0.0
	for _, thresholds := range g.thresholds[g.firstClass():] {
		n := countLevels(thresholds)
		positive, negative := sums[:n], sums[n:2*n]
		sums = sums[2*n:]
		if vec.Sum(negative) == 0 {
			return math.NaN()
		}
		if vec.Sum(positive) > 0 {
			total += scoreClass(positive, negative)
			count++
		}
	}
	return total / count
}
