package regress

import (
	"math"
	"slices"

	"assay/learn/stats"
	"assay/runner/result"
)

// minSeedDF is the fewest degrees of freedom at which repeats alone measure seed noise usefully.
const minSeedDF = 2

// isResampled reports whether two runs scored a metric on other test rows or with other seeds.
func isResampled(before, after *observation) bool {
	a, b := before.Sampling, after.Sampling
	if a != nil && b != nil {
		return a.TestRows != b.TestRows || a.Seeds != b.Seeds
	}
	// Format 1 records neither, so any change that could move them counts.
	return before.cell.Seed != after.cell.Seed || before.cell.Repeats != after.cell.Repeats || before.cell.Folds != after.cell.Folds ||
		!haveSameData(before.run, after.run) || !slices.Equal(listReportingStages(before.cell), listReportingStages(after.cell))
}

func haveSameData(a, b *result.Manifest) bool {
	return slices.EqualFunc(a.Data, b.Data, func(x, y result.Data) bool { return x.Checksum == y.Checksum })
}

func listReportingStages(c *result.Cell) (names []string) {
	for _, m := range c.Metrics {
		names = append(names, m.Stage)
	}
	return slices.Compact(names)
}

// estimateChange returns newValue - oldValue, with the error that resampling alone
// explains. That is undefined if the runs cannot measure it.
func estimateChange(before, after *observation, oldValue, newValue float64) stats.Estimate {
	a, b := before.Sampling, after.Sampling
	// A run of format 1 is taken to be as noisy as the other.
	if a == nil {
		a = b
	} else if b == nil {
		b = a
	}
	if a == nil {
		return stats.Estimate{StandardError: math.NaN()}
	}
	sameData := haveSameData(before.run, after.run)
	onlySeedsDiffer := a.TestRows == b.TestRows && (a != b || sameData) || a.Resampled && b.Resampled && sameData
	estimate := func(s *result.Sampling, mean float64) stats.Estimate {
		chosen := s.TotalError
		if onlySeedsDiffer && s.SeedError != nil && (s.SeedError.DF >= minSeedDF || chosen == nil) {
			chosen = s.SeedError
		}
		if chosen == nil {
			return stats.Estimate{Mean: mean, StandardError: math.NaN()}
		}
		return stats.Estimate{Mean: mean, StandardError: chosen.Value, DF: chosen.DF}
	}
	return estimate(b, newValue).Subtract(estimate(a, oldValue))
}

// allowForNoise widens the tolerance of each of rows to the noise in its change. Holm's
// adjustment keeps the chance that any fails by noise alone below stats.Alpha.
func allowForNoise(rows []*Row, changes []stats.Estimate) {
	p := make([]float64, len(changes))
	for i, change := range changes {
		p[i] = change.P()
	}
	_, alphas := stats.AdjustHolm(p)
	for i, row := range rows {
		if row.Status != Worse && row.Status != Better {
			continue
		}
		low, high := changes[i].Interval(alphas[i])
		if !changes[i].Defined() {
			row.Status = Unmeasured
			continue
		}
		row.Tolerance = max(row.Tolerance, result.Number((high-low)/2))
		if low <= 0 && high >= 0 {
			row.Status = WithinNoise
		}
	}
}
