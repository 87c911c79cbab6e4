package analysis

import (
	"math"
	"slices"
	"strings"

	"assay/internal/message"
	"assay/learn/metric"
	"assay/runner/plan"
	"assay/runner/stage"
)

// maxForecastFindings is the most horizons and targets of one experiment that the overview describes.
const maxForecastFindings = 12

// skillMetric stands for any skill score.
var skillMetric = &metric.Metric{Name: "skill", Label: message.Mark("skill scores"), Higher: true, Min: math.Inf(-1), Max: 1}

// attachSkill makes s a pooled Series if it is a skill score. That is the skill of the pooled
// scores, and not the mean of the folds' skills.
func (p *stagePool) attachSkill(s *Series) {
	for _, skill := range stage.Skills {
		name, isSkill := strings.CutPrefix(s.Name, skill.Prefix)
		_, m := p.first.ParseName(skill.Reference + name)
		if !isSkill || m == nil {
			continue
		}
		s.Values = make([]float64, len(p.repeats))
		for i := range s.Values {
			s.Values[i] = m.Skill(p.ScoreRepeat(i, "", m), p.ScoreRepeat(i, skill.Reference, m))
		}
		leaveOneOut := p.ScoreWithoutEachUnit("", m)
		for unit, reference := range p.ScoreWithoutEachUnit(skill.Reference, m) {
			leaveOneOut[unit] = m.Skill(leaveOneOut[unit], reference)
		}
		s.pooled = p.newPooledScore(skillMetric, skill.Prefix, s.Values, leaveOneOut)
	}
}

// describeForecasts returns a paragraph for each set of test rows, which says whether its best cell
// beats persistence and climatology. It returns nil if e is not a forecast.
func (a *Analysis) describeForecasts(e *plan.Experiment) (paragraphs []string) {
	language, scored := a.Graph.Plan.Language, a.listScoredCells(e)
	findReference := func(s *Series, prefix string) *Series { return a.FindSeries(s.Cell, s.Stage, prefix+s.Name) }
	if len(scored) == 0 || slices.ContainsFunc(scored, func(s *Series) bool { return findReference(s, stage.Persistence) == nil }) {
		return nil
	}
	groups := groupByTestRows(scored)
	for _, group := range groups[:min(len(groups), maxForecastFindings)] {
		slices.SortStableFunc(group, compareLosses)
		sentences := []string{a.nameBest(group)}
		for _, reference := range [][2]string{{stage.Persistence, message.Mark("persistence")}, {stage.Climatology, message.Mark("climatology")}} {
			comparisons := make([]Comparison, len(group))
			for i, s := range group {
				comparisons[i] = compareSeries(s, findReference(s, reference[0]))
			}
			adjustFamilies(comparisons, func(int) int { return 0 }) // The best was chosen from all.
			rival := language.Translatef("%s (%s)", language.Translate(reference[1]), Format(comparisons[0].Against.Mean))
			sentences = append(sentences, describeLead(language, &comparisons[0], rival))
		}
		paragraphs = append(paragraphs, language.JoinSentences(sentences...))
	}
	if len(groups) > maxForecastFindings {
		paragraphs = append(paragraphs, language.Translate("The tables give the results on the other test sets."))
	}
	return paragraphs
}
