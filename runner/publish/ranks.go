package publish

import (
	"assay/runner/analysis"
	"assay/runner/plan"
)

// buildRankTables returns the tables of mean ranks and of pairwise tests across data sets.
func buildRankTables(a *analysis.Analysis) []namedTable {
	ranks := newTableBuilder(nil, plan.ExperimentAxis, "method", "stage", "metric", "datasets", "mean_rank", "friedman_statistic", "friedman_p", "synthetic")
	pairs := newTableBuilder(nil, plan.ExperimentAxis, "method", "against", "stage", "metric", "wins", "ties", "losses", "p", "p_holm", "synthetic")
	for _, r := range a.Rankings {
		for _, m := range r.Methods {
			ranks.addText(r.Experiment.Name, m.Label, r.Column.Stage, r.Column.Metric)
			ranks.addNumbers(float64(r.DatasetCount), m.MeanRank, r.FriedmanStatistic, r.FriedmanP).addFlag(r.Synthetic)
		}
		for _, p := range r.Pairs {
			pairs.addText(r.Experiment.Name, r.Methods[p.First].Label, r.Methods[p.Second].Label, r.Column.Stage, r.Column.Metric)
			pairs.addNumbers(float64(p.Wins), float64(p.Ties), float64(p.Losses), p.P, p.HolmP).addFlag(r.Synthetic)
		}
	}
	ranks.dropEmptyColumns(plan.ExperimentAxis, "synthetic")
	pairs.dropEmptyColumns(plan.ExperimentAxis, "synthetic")
	return []namedTable{{"ranks", &ranks.Table}, {"rank-pairs", &pairs.Table}}
}
