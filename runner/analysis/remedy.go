package analysis

import (
	"math"

	"assay/internal/message"
	"assay/learn/metric"
	"assay/learn/stats"
)

// maxDataFactor is the largest multiple of the data that is worth quoting.
const maxDataFactor = 100

// describeRemedy says what would settle an inconclusive verdict, which needs an interval
// of half-width below distance. It assumes that the estimate stays as it is.
func describeRemedy(language message.Language, c *Comparison, distance float64) string {
	excess := func(e stats.Estimate) float64 {
		low, high := e.Interval(c.alpha)
		return (high - low) / (2 * distance)
	}
	switch {
	case !c.Basis.CoversData():
		return language.Translate("more repeats could settle it")
	case !c.Defined() && c.Basis.Units == metric.GroupUnits:
		return language.Translatef("too few test groups: it needs more data, or folds that test %d groups or more", stats.MinUnitCount)
	case !c.Defined() && c.Basis.Units == metric.BlockUnits:
		return language.Translate("too few independent blocks: it needs more data, or folds that test a longer stretch")
	case !c.Defined():
		return language.Translate("too few test rows: it needs more data, or folds that test every row")
	}
	limit := c.Estimate
	if c.jackknife != nil {
		unlimitedRepeats := *c.jackknife
		unlimitedRepeats.Repeats.StandardError = 0
		limit = unlimitedRepeats.Estimate()
		if excess(limit) < 1 && excess(c.Estimate) >= 1 {
			return language.Translate("more repeats could settle it")
		}
		crossValidationFactor := stats.ComputeTrainingFactor(1, 1, 1) // Every row has both roles.
		varianceRatio := c.Subject.pooled.testedFraction * (1 + crossValidationFactor) / (1 + c.jackknife.TrainingFactor)
		if excess(limit) >= 1 && excess(limit)*math.Sqrt(varianceRatio) < 1 {
			return language.Translate("folds that test every row could settle it, or more data")
		}
	}
	if factor := math.Ceil(excess(limit) * excess(limit)); factor > 1 && factor <= maxDataFactor {
		return language.Translatef("it needs more data, about %d times as much; more repeats would not settle it", int(factor))
	}
	return language.Translate("it needs more data; more repeats would not settle it")
}
