package analysis

import (
	"math"
	"slices"

	"assay/internal/message"
	"assay/internal/set"
	"assay/learn/stats"
	"assay/runner/graph"
	"assay/runner/plan"
)

// Comparison is one Series minus another.
type Comparison struct {
	Subject, Against *Series
	// Axis names the axis on which the two differ, if it is one alone.
	Axis string
	stats.Estimate
	Basis Basis
	// Paired is set if the two were tested on the same rows.
	Paired bool
	// Low, High and P are those of this comparison alone.
	Low, High, P float64
	// HolmLow, HolmHigh and HolmP are adjusted for the FamilySize comparisons beside it.
	// The interval excludes 0 exactly if the comparison is significant.
	HolmLow, HolmHigh, HolmP float64
	FamilySize               int

	// alpha is the level of the adjusted interval.
	alpha float64
	// jackknife is set for a paired difference of pooled Series.
	jackknife *stats.Jackknife
}

// IsSignificant reports whether the difference stands after Holm's adjustment.
func (c *Comparison) IsSignificant() bool { return c.HolmP < stats.Alpha }

// Leak returns the reasons for either side's leak mark.
func (c *Comparison) Leak() string { return JoinLeaks(set.Union(c.Subject.Leaks, c.Against.Leaks...)) }

// AgainstLabel labels the cell compared against, by the values in which it differs.
func (c *Comparison) AgainstLabel() string {
	var values []string
	for i, v := range c.Against.Cell.Values {
		if v != c.Subject.Cell.Values[i] {
			values = append(values, v)
		}
	}
	return plan.Label(values)
}

// DescribeBasis says what the interval covers, and whether the test was paired.
func (c *Comparison) DescribeBasis(language message.Language) string {
	if c.Paired {
		return language.Translatef("paired, %s", c.Basis.Describe(language))
	}
	return language.Translatef("unpaired, %s", c.Basis.Describe(language))
}

// compareSeries is the test under every claim and table of comparisons.
func compareSeries(subject, against *Series) Comparison {
	c := Comparison{Subject: subject, Against: against, Basis: subject.Basis}
	c.Paired = slices.Equal(subject.listSplits(), against.listSplits())
	a, b := subject.pooled, against.pooled
	switch {
	case c.Paired && a != nil && b != nil && a.units.Equal(b.units) && len(a.jackknife.LeaveOneOut) == len(b.jackknife.LeaveOneOut):
		c.jackknife = new(a.jackknife)
		c.jackknife.Repeats = subtractOverSeeds(subject, against, true)
		c.jackknife.LeaveOneOut = stats.SubtractPairs(a.jackknife.LeaveOneOut, b.jackknife.LeaveOneOut)
		c.jackknife.TrainingFactor = max(a.jackknife.TrainingFactor, b.jackknife.TrainingFactor)
		c.Estimate, c.Basis.Seeds = c.jackknife.Estimate(), subject.Basis.Seeds || against.Basis.Seeds
	case a == nil && b == nil && haveSameTrials(subject, against):
		c.Estimate, c.Basis = estimateOverSplits(stats.SubtractPairs(subject.Values, against.Values), subject.testRows)
	default:
		c.Estimate, c.Paired = subject.Estimate.Subtract(against.Estimate), false
		if !against.Basis.CoversData() {
			c.Basis = against.Basis
		}
	}
	c.setInterval()
	return c
}

// compareOverSeeds holds the data fixed.
func compareOverSeeds(subject, against *Series) Comparison {
	c := Comparison{Subject: subject, Against: against, Basis: Basis{Seeds: true}, Paired: haveSameTrials(subject, against)}
	c.Estimate = subtractOverSeeds(subject, against, false)
	c.setInterval()
	return c
}

// compareVariances tests the paired squared deviations of the repeats. Mean is the
// difference of standard deviations, which gets no interval.
func compareVariances(subject, against *Series) Comparison {
	squareDeviations := func(s *Series) []float64 {
		_, values := s.listRepeats()
		squares := make([]float64, len(values))
		for i, v := range values {
			squares[i] = (v - s.Mean) * (v - s.Mean)
		}
		return squares
	}
	c := Comparison{Subject: subject, Against: against, Basis: Basis{Seeds: true}, Paired: haveSameTrials(subject, against)}
	a, b := squareDeviations(subject), squareDeviations(against)
	c.Estimate = stats.EstimateMean(a, 0).Subtract(stats.EstimateMean(b, 0))
	if c.Paired {
		c.Estimate = stats.EstimateMean(stats.SubtractPairs(a, b), 0)
	}
	if len(a) < 3 || len(b) < 3 { // Two values are always equally far from their mean.
		c.StandardError = math.NaN()
	}
	c.setInterval()
	return c
}

func (c *Comparison) setInterval() {
	c.Low, c.High = c.Interval(stats.Alpha)
	c.P = c.Estimate.P()
	c.HolmLow, c.HolmHigh, c.HolmP, c.FamilySize, c.alpha = c.Low, c.High, c.P, 1, stats.Alpha
}

// haveSameTrials reports whether a and b pair up by repeat, fold and test rows.
func haveSameTrials(a, b *Series) bool {
	return slices.EqualFunc(a.Trials, b.Trials, func(x, y *graph.Trial) bool { return x.Repeat == y.Repeat && x.Fold == y.Fold }) &&
		slices.EqualFunc(a.testRows, b.testRows, func(x, y *graph.TestRows) bool { return digestOf(x) == digestOf(y) })
}

// subtractOverSeeds returns the difference with its error from the seeds alone. If
// skipUndefined is set, a side with one repeat adds no error.
func subtractOverSeeds(subject, against *Series, skipUndefined bool) stats.Estimate {
	_, a := subject.listRepeats()
	_, b := against.listRepeats()
	if len(a) > 1 && haveSameTrials(subject, against) {
		return stats.EstimateMean(stats.SubtractPairs(a, b), 0)
	}
	sides := []stats.Estimate{subject.estimateOverSeeds(), against.estimateOverSeeds()}
	for i, side := range sides {
		if skipUndefined && !side.Defined() {
			sides[i].StandardError = 0
		}
	}
	return sides[0].Subtract(sides[1])
}

// adjustFamilies applies Holm's method within each family.
func adjustFamilies[K comparable](comparisons []Comparison, familyOf func(index int) K) {
	families := map[K][]*Comparison{}
	for i := range comparisons {
		families[familyOf(i)] = append(families[familyOf(i)], &comparisons[i])
	}
	for _, family := range families {
		p, testCount := make([]float64, len(family)), 0
		for i, c := range family {
			p[i] = c.P
			if !math.IsNaN(c.P) {
				testCount++
			}
		}
		adjusted, alphas := stats.AdjustHolm(p)
		for i, c := range family {
			c.HolmP, c.FamilySize, c.alpha = adjusted[i], testCount, alphas[i]
			if c.alpha != stats.Alpha {
				c.HolmLow, c.HolmHigh = c.Interval(c.alpha)
			}
		}
	}
}
