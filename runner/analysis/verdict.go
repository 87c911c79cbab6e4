package analysis

import (
	"math"
	"slices"

	"assay/internal/message"
	"assay/internal/set"
	"assay/learn/stats"
	"assay/runner/config"
	"assay/runner/plan"
	"assay/runner/result"
	"assay/runner/stage"
)

// verdictBuilder gives one question its verdict.
type verdictBuilder struct {
	*result.Verdict
	claim    *plan.Claim
	language message.Language
}

func (v verdictBuilder) addEvidence(text string) {
	if v.Evidence != "" {
		text = v.language.Translatef("%s; %s", v.Evidence, text)
	}
	v.Evidence = text
}

// evaluateClaims gives each of the plan's questions its verdict.
func (a *Analysis) evaluateClaims() {
	questions := a.Graph.Plan.Questions
	a.Verdicts = make([]result.Verdict, len(questions))
	var comparisons []Comparison
	var builders []verdictBuilder
	for i, q := range questions {
		nan := result.Number(math.NaN())
		a.Verdicts[i] = result.Verdict{Says: q.Says, Case: a.labelCase(q), Outcome: result.Inconclusive, Value: nan, Low: nan, High: nan}
		v := verdictBuilder{&a.Verdicts[i], q.Claim, a.Graph.Plan.Language}
		subject := a.resolveMeasure(q.Subject)
		rival := subject
		if q.Rival != nil {
			rival = a.resolveMeasure(*q.Rival)
		}
		if !isComplete(subject) || !isComplete(rival) {
			v.addEvidence(v.language.Translatef("not every trial reported %s", q.Metric))
			continue
		}
		v.Leak = JoinLeaks(set.Union(subject.Leaks, rival.Leaks...))
		switch {
		case subject.Synthetic || rival.Synthetic:
			v.Outcome = result.NotJudged
			v.addEvidence(v.language.Translate("the data are synthetic"))
		case math.IsNaN(subject.Mean) || math.IsNaN(rival.Mean):
			v.addEvidence(v.language.Translatef("%s is undefined in some trials", q.Metric))
		case q.Rival == nil:
			v.evaluateValue(subject)
		default:
			comparisons, builders = append(comparisons, compareForClaim(q.Claim, subject, rival)), append(builders, v)
		}
	}
	adjustFamilies(comparisons, func(i int) *plan.Claim { return builders[i].claim })
	for i, v := range builders {
		v.evaluateLead(&comparisons[i])
	}
}

func isComplete(s *Series) bool { return s != nil && len(s.Trials) >= s.Cell.Trials() }

// labelCase labels the subject by the axes that the claim leaves open.
func (a *Analysis) labelCase(q plan.Question) string {
	var open []string
	for i, axis := range a.Graph.Plan.Axes {
		fixed := slices.ContainsFunc(q.Where, func(e config.Entry[string]) bool { return e.Key == axis })
		if !fixed && axis != plan.AblationAxis {
			open = append(open, formatAxisValue(axis, q.Subject.Cell.Values[i]))
		}
	}
	return plan.Label(open)
}

func (s *Series) statistic(name string) float64 {
	return map[string]float64{"mean": s.Mean, "sd": s.SD, "min": s.Min, "max": s.Max}[name]
}

var statisticNames = map[string]string{
	"mean": message.Mark("mean %s"), "sd": message.Mark("sd %s"), "min": message.Mark("min %s"), "max": message.Mark("max %s"),
}

func (v verdictBuilder) describeStatistic() string {
	return v.language.Translatef(statisticNames[v.claim.Stat], v.claim.Metric)
}

// claimedRange returns the claim's range, widened for rounding in a mean and in the bounds.
func (v verdictBuilder) claimedRange() (low, high float64, stated bool) {
	low, high, stated = v.claim.Range()
	margin := float64(1e-12 * max(math.Abs(low), math.Abs(high)))
	return low - margin, high + margin, stated
}

// evaluateValue evaluates a claim with no rival. A value outside the range is inconclusive
// unless its interval is outside too.
func (v verdictBuilder) evaluateValue(s *Series) {
	value := s.statistic(v.claim.Stat)
	v.Value = result.Number(value)
	text := v.language.Translatef("%s is %s", v.describeStatistic(), Format(value))
	c := Comparison{Subject: s, Against: s, Estimate: s.Estimate, Basis: s.Basis, alpha: stats.Alpha}
	c.Low, c.High = s.Low, s.High
	if v.claim.Stat != "mean" || v.claim.IsOverSeeds() || !s.Basis.CoversData() {
		c.Estimate, c.Basis = s.estimateOverSeeds(), Basis{Seeds: true}
		c.Low, c.High = c.Interval(stats.Alpha)
	} else if s.pooled != nil {
		c.jackknife = &s.pooled.jackknife
	}
	switch {
	case v.claim.Stat != "mean" && c.Defined():
		c.Low, c.High = value, value // Other statistics describe the repeats that were run.
	case c.StandardError == 0 && !c.Basis.CoversData():
		v.Low, v.High, text = v.Value, v.Value, v.language.Translatef("%s in every trial", text)
	case c.Defined():
		v.Low, v.High = result.Number(c.Low), result.Number(c.High)
		text += " " + FormatInterval(c.Low, c.High)
	}
	v.addEvidence(text)
	if c.StandardError > 0 {
		v.addEvidence(c.Basis.Describe(v.language))
	}
	switch low, high, _ := v.claimedRange(); {
	case low <= value && value <= high:
		v.Outcome = result.Reproduced
	case c.High < low || c.Low > high:
		v.Outcome = result.NotReproduced
	default:
		v.addEvidence(describeRemedy(v.language, &c, max(low-value, value-high)))
	}
}

// compareForClaim returns the test of a claim's statistic. Extremes have none of their
// own, so they take that of the means.
func compareForClaim(claim *plan.Claim, subject, rival *Series) Comparison {
	switch {
	case claim.Stat == "sd":
		return compareVariances(subject, rival)
	case claim.IsOverSeeds():
		return compareOverSeeds(subject, rival)
	}
	return compareSeries(subject, rival)
}

// maxTieHalfWidth is the widest interval about an exact tie that rules out a lead.
const maxTieHalfWidth = 0.005

// isExactTie reports whether the two sides agree in every unit and repeat, on enough rows.
func (c *Comparison) isExactTie() bool {
	if c.jackknife == nil {
		return c.Mean == 0 && c.StandardError == 0
	}
	differs := slices.ContainsFunc(c.jackknife.LeaveOneOut, func(d float64) bool { return d != 0 })
	return c.Mean == 0 && !differs && c.High <= maxTieHalfWidth
}

// evaluateLead evaluates a claim with a rival.
func (v verdictBuilder) evaluateLead(c *Comparison) {
	statistic := v.claim.Stat
	subject, rival := c.Subject.statistic(statistic), c.Against.statistic(statistic)
	lead, testedLead, low, high := subject-rival, c.Mean, c.HolmLow, c.HolmHigh
	if statistic == "sd" || c.Subject.Better == stage.Lower {
		lead, testedLead, low, high = 0-lead, 0-testedLead, 0-high, 0-low
	}
	if statistic != "mean" {
		low, high = math.NaN(), math.NaN()
	}
	v.Value, v.Low, v.High = result.Number(lead), result.Number(low), result.Number(high)
	text := v.language.Translatef("%s is %s against %s, a lead of %s", v.describeStatistic(), Format(subject), Format(rival), Format(lead))
	if !math.IsNaN(low) {
		text += " " + FormatInterval(low, high)
	}
	v.addEvidence(text)

	isExtreme := statistic == "min" || statistic == "max"
	if isExtreme && v.claim.IsOverSeeds() && c.Defined() { // It describes the repeats that were run.
		v.addEvidence(c.Basis.Describe(v.language))
		v.Outcome = result.NotReproduced
		if rangeLow, rangeHigh, stated := v.claimedRange(); stated && rangeLow <= lead && lead <= rangeHigh || !stated && lead > 0 {
			v.Outcome = result.Reproduced
		}
		return
	}
	if !math.IsNaN(c.HolmP) {
		v.addEvidence(c.describeP(v.language))
		v.addEvidence(c.DescribeBasis(v.language))
	}
	if !c.Basis.CoversData() && statistic != "sd" && !v.claim.IsOverSeeds() {
		v.addEvidence(v.language.Translate("one split cannot show that this holds on new data: use folds, or say `over: seeds`"))
		return
	}
	// distance is how narrow the interval's half must become for a verdict.
	distance, isClear := math.Abs(c.Mean), c.IsSignificant() && lead*testedLead > 0
	switch rangeLow, rangeHigh, stated := v.claimedRange(); {
	case !stated && isClear && lead > 0:
		v.Outcome = result.Reproduced
	case !stated && (isClear || c.isExactTie()):
		v.Outcome = result.NotReproduced
	case !stated:
	case lead < rangeLow || lead > rangeHigh:
		distance = max(rangeLow-lead, lead-rangeHigh)
		if high < rangeLow || low > rangeHigh || statistic != "mean" && isClear {
			v.Outcome = result.NotReproduced
		}
	case rangeLow > 0 || rangeHigh < 0: // A lead of the claimed size must also be real.
		if isClear {
			v.Outcome = result.Reproduced
		}
	default: // A range that includes 0 claims equivalence, which a wide interval cannot show.
		distance = min(lead-rangeLow, rangeHigh-lead)
		if !(low < rangeLow || high > rangeHigh) && c.Defined() {
			v.Outcome = result.Reproduced
		}
	}
	if v.Outcome == result.Inconclusive {
		v.addEvidence(describeRemedy(v.language, c, distance))
	}
}

// describeP gives the p-value, and says if it and the interval are adjusted.
func (c *Comparison) describeP(language message.Language) string {
	if c.FamilySize == 1 {
		return "p " + FormatP(c.HolmP)
	}
	return language.Translatef("p %s, Holm-adjusted over %d cases like the interval", FormatP(c.HolmP), c.FamilySize)
}
