package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"assay/internal/message"
	"assay/runner/plan"
	"assay/runner/result"
	"assay/runner/stage"
)

// maxOverviewFindings is the most sets of comparable cells that the overview describes.
const maxOverviewFindings = 4

// BuildOverview returns what the run found, as a few short paragraphs of plain sentences.
func (a *Analysis) BuildOverview() []string {
	p := a.Graph.Plan
	language, opening := p.Language, p.Language.Translate("This run used no profile.")
	if p.Profile != "" {
		opening = language.Translatef("This run used the profile %s.", p.Profile)
	}
	if a.HasSyntheticData() {
		opening = language.JoinSentences(opening, language.Translate("It ran on synthetic data, which say nothing about the real world."))
	}
	if a.HasLeaks() {
		opening = language.JoinSentences(opening, language.Translate("Results that leak are not ranked or compared here."))
	}
	var findings []func() string
	paragraphs := []string{opening}
	for _, e := range p.Experiments {
		if forecasts := a.describeForecasts(e); forecasts != nil {
			paragraphs = append(paragraphs, forecasts...)
			continue
		}
		if i := slices.IndexFunc(a.Rankings, func(r *Ranking) bool { return r.Experiment == e }); i >= 0 {
			findings = append(findings, func() string { return a.describeBestRanked(a.Rankings[i]) })
			continue
		}
		for _, scored := range groupByTestRows(a.listScoredCells(e)) {
			findings = append(findings, func() string { return a.describeBest(scored) })
		}
	}
	for _, describe := range findings[:min(len(findings), maxOverviewFindings)] {
		paragraphs = append(paragraphs, describe())
	}
	if len(findings) > maxOverviewFindings {
		paragraphs = append(paragraphs, language.Translate("The tables give the results on the other test sets."))
	}
	if len(a.Verdicts) > 0 {
		paragraphs = append(paragraphs, a.describeVerdicts())
	}
	return paragraphs
}

// groupByTestRows divides Series into sets that were scored on the same rows.
func groupByTestRows(all []*Series) (groups [][]*Series) {
	indexOf := map[string]int{}
	for _, s := range all {
		key := fmt.Sprint(s.listSplits())
		if _, seen := indexOf[key]; !seen {
			indexOf[key], groups = len(groups), append(groups, nil)
		}
		groups[indexOf[key]] = append(groups[indexOf[key]], s)
	}
	return groups
}

func (a *Analysis) labelCell(c *plan.Cell) string {
	var values []string
	for i, axis := range a.Graph.Plan.Axes {
		if axis != plan.AblationAxis {
			values = append(values, formatAxisValue(axis, c.Values[i]))
		}
	}
	return plan.Label(values)
}

func compareLosses(x, y *Series) int { return cmp.Compare(x.loss(), y.loss()) }

// describeBest names the best of cells with the same test rows, and compares it with the baseline and the runner-up.
func (a *Analysis) describeBest(scored []*Series) string {
	language := a.Graph.Plan.Language
	slices.SortStableFunc(scored, compareLosses)
	best, sentences := scored[0], []string{a.nameBest(scored)}
	againstBaselines := a.compareWithBaselines(scored) // The best was chosen from all, so its test is adjusted for theirs.
	if len(againstBaselines) > 0 && againstBaselines[0].Subject == best {
		c := &againstBaselines[0]
		sentences = append(sentences, describeLead(language, c, language.Translatef("the baseline (%s %s)", c.Against.Name, Format(c.Against.Mean))))
	}
	if len(scored) > 1 {
		c := compareSeries(best, scored[1])
		sentences = append(sentences, describeLead(language, &c, language.Translatef("the runner-up, %s (%s)", c.AgainstLabel(), Format(c.Against.Mean))))
	}
	return language.JoinSentences(sentences...)
}

// nameBest gives the score of the first of some sorted cells.
func (a *Analysis) nameBest(scored []*Series) string {
	language := a.Graph.Plan.Language
	best, label := scored[0], a.labelCell(scored[0].Cell)
	score := language.Translatef("%s %s", best.Name, Format(best.Mean))
	switch {
	case len(scored) > 1:
		label = language.Translatef("The best of %d is %s, with %s.", len(scored), label, score)
	case label == "":
		label = language.Translatef("The model has %s.", score)
	default:
		label = language.Translatef("%s has %s.", label, score)
	}
	return label
}

// compareWithBaselines compares each score that has a baseline with the strongest one, as one family.
func (a *Analysis) compareWithBaselines(scores []*Series) (comparisons []Comparison) {
	for _, s := range scores {
		if baseline := a.findStrongestBaseline(s); baseline != nil {
			comparisons = append(comparisons, compareSeries(s, baseline))
		}
	}
	adjustFamilies(comparisons, func(int) int { return 0 })
	return comparisons
}

// findStrongestBaseline returns the best score of a predictor that s's stage reports
// beside the model and that is not a fit of the learner, or nil.
func (a *Analysis) findStrongestBaseline(s *Series) (strongest *Series) {
	for _, other := range a.Cells[s.Cell.Index].Series {
		if other.Stage != s.Stage || other.pooled == nil || other.pooled.metric != s.Definition() || other.isModelScore() || other.pooled.prefix == stage.Supervised {
			continue
		}
		if strongest == nil || (other.Mean > strongest.Mean) == (s.Better == stage.Higher) && other.Mean != strongest.Mean {
			strongest = other
		}
	}
	return strongest
}

func (c *Comparison) subjectLeads() bool {
	return c.Mean != 0 && (c.Mean > 0) == (c.Subject.Better == stage.Higher)
}

func describeLead(language message.Language, c *Comparison, rival string) string {
	switch {
	case c.Mean == 0:
		return language.Translatef("It ties with %s.", rival)
	case !c.subjectLeads():
		return language.Translatef("It does not beat %s.", rival)
	case !c.Defined() || !c.Basis.CoversData():
		return language.Translatef("There are too few independent test data to tell whether it beats %s.", rival)
	case c.IsSignificant():
		return language.Translatef("It beats %s.", rival)
	}
	return language.Translatef("It is not significantly better than %s.", rival)
}

func (a *Analysis) describeBestRanked(r *Ranking) string {
	language, best, runnerUp := a.Graph.Plan.Language, r.Methods[0], r.Methods[1]
	first := language.Translatef("Over %d data sets, %s has the best mean rank by %s, %.2f of %d.",
		r.DatasetCount, plan.Label([]string{r.Experiment.Name, best.Label}), r.Column.Metric, best.MeanRank, len(r.Methods))
	if comparisons := a.compareWithBaselines(best.scores); comparisons != nil {
		wins := slices.DeleteFunc(comparisons, func(c Comparison) bool { return !c.subjectLeads() || !c.IsSignificant() })
		first = language.JoinSentences(first, language.Translatef("It beats the baseline on %d of them.", len(wins)))
	}
	rival := language.Translatef("the runner-up, %s (%s)", runnerUp.Label, fmt.Sprintf("%.2f", runnerUp.MeanRank))
	if r.Differ(0, 1) {
		return language.JoinSentences(first, language.Translatef("It beats %s.", rival))
	}
	return language.JoinSentences(first, language.Translatef("It is not significantly better than %s.", rival))
}

func (a *Analysis) describeVerdicts() string {
	counts := map[string]int{}
	for _, v := range a.Verdicts {
		counts[v.Outcome]++
	}
	return a.Graph.Plan.Language.Translatef("The claims hold in %d of %d cases, fail in %d, and are undecided in %d.",
		counts[result.Reproduced], len(a.Verdicts), counts[result.NotReproduced], counts[result.Inconclusive]+counts[result.NotJudged])
}
