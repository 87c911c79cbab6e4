package stats

import (
	"cmp"
	"math"
	"slices"

	"assay/learn/distribution"
	"assay/learn/vec"
)

// computeRanks ranks values from 1 for the lowest. Ties get their mean rank, and each
// tie of t values adds t³ - t to tieSum.
func computeRanks(values []float64) (ranks []float64, tieSum float64) {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	ranks = make([]float64, len(values))
	for start, end := 0, 1; start < len(order); start, end = end, end+1 {
		for end < len(order) && values[order[end]] == values[order[start]] {
			end++
		}
		for _, i := range order[start:end] {
			ranks[i] = float64(start+end+1) / 2
		}
		size := end - start
		tieSum += float64(size*size*size - size)
	}
	return ranks, tieSum
}

// Friedman is the result of Friedman's test that methods rank alike across data sets.
type Friedman struct {
	// MeanRanks holds each method's mean rank. Rank 1 is the lowest loss.
	MeanRanks    []float64
	Statistic, P float64
}

// ComputeFriedman tests losses, which has a row for each data set and a column for each
// method. The statistic is corrected for ties, and P is from the chi-squared distribution.
func ComputeFriedman(losses [][]float64) Friedman {
	n, k := float64(len(losses)), float64(len(losses[0]))
	f := Friedman{MeanRanks: make([]float64, len(losses[0])), P: 1}
	tieSum, squares := 0.0, 0.0
	for _, row := range losses {
		ranks, ties := computeRanks(row)
		tieSum += ties
		for method, rank := range ranks {
			f.MeanRanks[method] += rank
		}
	}
	for method := range f.MeanRanks {
		f.MeanRanks[method] /= n
		squares += square(f.MeanRanks[method] - float64((k+1)/2))
	}
	if squares > 0 {
		f.Statistic = 12 * n * squares / (k * (k + 1)) / (1 - tieSum/(n*k*(float64(k*k)-1)))
		f.P = distribution.ChiSquaredTail(k-1, f.Statistic)
	}
	return f
}

// maxExactWilcoxon is the most differences for which the null distribution is enumerated.
const maxExactWilcoxon = 50

// ComputeWilcoxonP returns the p-value of Wilcoxon's signed-rank test that differences are
// symmetric about 0. Zeros are dropped. Up to maxExactWilcoxon differences it is exact, with
// ties too. Above that it is the normal approximation.
func ComputeWilcoxonP(differences []float64) float64 {
	differences = slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return d == 0 })
	magnitudes := make([]float64, len(differences))
	for i, d := range differences {
		magnitudes[i] = math.Abs(d)
	}
	ranks, tieSum := computeRanks(magnitudes)
	n, positiveSum := float64(len(ranks)), 0.0
	for i, d := range differences {
		if d > 0 {
			positiveSum += ranks[i]
		}
	}
	total := float64(n * (n + 1) / 2)
	statistic := min(positiveSum, total-positiveSum)
	if len(ranks) > maxExactWilcoxon {
		return 2 * distribution.NormalCDF((statistic-float64(total/2))/math.Sqrt(total*(2*n+1)/12-tieSum/48))
	}
	// counts[s] is the number of sign assignments whose positive ranks sum to s/2.
	counts := make([]float64, int(2*statistic)+1)
	counts[0] = 1
	for _, rank := range ranks {
		for s := len(counts) - 1; s >= int(2*rank); s-- {
			counts[s] += counts[s-int(2*rank)]
		}
	}
	return min(1, math.Ldexp(vec.Sum(counts), 1-len(ranks)))
}
