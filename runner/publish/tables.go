package publish

import (
	"iter"
	"math"
	"slices"

	"assay/internal/filename"
	"assay/internal/message"
	"assay/runner/analysis"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/report"
	"assay/runner/result"
	"assay/table"
)

type namedTable struct {
	name string
	*table.Table
}

// buildSheets returns every table of the result folder.
func buildSheets(a *analysis.Analysis) []*sheet {
	newSheet := func(name, path string, parts chunks) *sheet {
		return &sheet{Sheet: report.Sheet{Name: name, Path: path}, chunks: parts}
	}
	all := []*sheet{newSheet("summary", result.SummaryFile, singleChunk(buildSummaryTable(a)))}
	names := filename.Set{"summary": 1}
	add := func(name string, parts chunks) {
		name = names.Reserve(name)
		all = append(all, newSheet(name, "tables/"+name+".csv", parts))
	}
	for _, named := range slices.Concat([]namedTable{
		{"claims", buildClaimTable(a)},
		{"comparisons", buildComparisonTable(a, a.Comparisons, nil)},
		{"pairs", buildComparisonTable(a, a.Pairs, nil)},
		{"leaks", buildComparisonTable(a, a.LeakEffects, nil)},
		{"ablation", buildComparisonTable(a, a.Ablations, a.Cells)},
	}, buildRankTables(a), buildClassTables(a)) {
		if named.Len() > 0 {
			add(named.name, singleChunk(named.Table))
		}
	}
	for _, r := range collectReportedTables(a) {
		add(r.name, r.stackChunks(a.Graph.Plan.Axes))
	}
	return append(all,
		newSheet("metrics", result.MetricsFile, buildMetricTable(a)),
		newSheet("timings", result.TimingsFile, buildTimingTable(a)))
}

// stageRecord is the Record of a stage that succeeded in a trial.
type stageRecord struct {
	trial *graph.Trial
	stage *plan.Stage
	*graph.Record
}

// allRecords yields them in order of cell, repeat, fold and stage.
func allRecords(a *analysis.Analysis) iter.Seq[stageRecord] {
	return func(yield func(stageRecord) bool) {
		for _, c := range a.Cells {
			if c.Needed != "" {
				continue
			}
			for _, t := range a.Graph.Trials[c.Index] {
				for _, s := range c.Stages {
					if r := t.CompletedRecord(s); r != nil && !yield(stageRecord{t, s, r}) {
						return
					}
				}
			}
		}
	}
}

// tabulateRecords returns a table of the axes, repeat, fold, stage and the named columns. For
// each Record, addRows calls startRow and fills the named columns, any number of times.
func tabulateRecords(a *analysis.Analysis, names []string, addRows func(r stageRecord, startRow func() *tableBuilder)) iter.Seq[*tableBuilder] {
	names = append([]string{"repeat", "fold", "stage"}, names...)
	return func(yield func(*tableBuilder) bool) {
		out := newTableBuilder(a.Graph.Plan.Axes, names...)
		for r := range allRecords(a) {
			addRows(r, func() *tableBuilder {
				return out.addText(r.trial.Cell.Values...).addNumbers(float64(r.trial.Repeat), float64(r.trial.Fold)).addText(r.stage.Name)
			})
			if out.Len() < chunkRows {
				continue
			}
			if !yield(out) {
				return
			}
			out = newTableBuilder(a.Graph.Plan.Axes, names...).reserveRows(chunkRows + chunkRows/8)
		}
		yield(out)
	}
}

func buildMetricTable(a *analysis.Analysis) chunks {
	builders := tabulateRecords(a, []string{"metric", "value", "leak"}, func(r stageRecord, startRow func() *tableBuilder) {
		leak := analysis.JoinLeaks(r.Leaks)
		for _, m := range r.Report.Metrics {
			startRow().addText(m.Name).addNumbers(m.Value).addText(leak)
		}
	})
	return func(yield func(*table.Table) bool) {
		builders(func(out *tableBuilder) bool {
			out.formatMissingAsNaN("value")
			return yield(&out.Table)
		})
	}
}

func buildTimingTable(a *analysis.Analysis) chunks {
	builders := tabulateRecords(a, []string{"seconds", "reused"}, func(r stageRecord, startRow func() *tableBuilder) {
		reused := ""
		if n := r.trial.Nodes[r.stage.Index]; n.Cached {
			reused = "cached"
		} else if n.Trial != r.trial || n.Stage != r.stage {
			reused = "shared"
		}
		startRow().addNumbers(math.Round(r.Seconds*1e6) / 1e6).addText(reused)
	})
	return func(yield func(*table.Table) bool) {
		builders(func(out *tableBuilder) bool { return yield(&out.Table) })
	}
}

func buildSummaryTable(a *analysis.Analysis) *table.Table {
	out := newTableBuilder(a.Graph.Plan.Axes, "stage", "metric", "count", "mean", "sd", "best", "worst", "low", "high", "leak", "basis", "synthetic")
	for _, c := range a.Cells {
		for _, s := range c.Series {
			best, worst := s.BestAndWorst()
			out.addText(c.Values...).addText(s.Stage, s.Name).addNumbers(float64(s.N), s.Mean, s.SD, best, worst, s.Low, s.High)
			out.addText(analysis.JoinLeaks(s.Leaks), s.Basis.Describe(message.English)).addFlag(s.Synthetic)
		}
	}
	out.formatMissingAsNaN("mean")
	out.dropEmptyColumns("synthetic")
	return &out.Table
}

func buildClaimTable(a *analysis.Analysis) *table.Table {
	out := newTableBuilder(nil, "says", "case", "verdict", "value", "low", "high", "evidence", "leak")
	for _, v := range a.Verdicts {
		out.addText(v.Says, v.Case, v.Outcome).addNumbers(float64(v.Value), float64(v.Low), float64(v.High)).addText(v.Evidence, v.Leak)
	}
	return &out.Table
}

// buildComparisonTable also lists those of cells that cannot run without a stage.
func buildComparisonTable(a *analysis.Analysis, comparisons []analysis.Comparison, cells []analysis.Cell) *table.Table {
	out := newTableBuilder(a.Graph.Plan.Axes, "against", "stage", "metric", "mean", "against_mean", "difference", "low", "high",
		"count", "p", "p_holm", "basis", "leak", "low_holm", "high_holm", "synthetic", "cannot_run")
	for _, c := range comparisons {
		out.addText(c.Subject.Cell.Values...).addText(c.AgainstLabel(), c.Subject.Stage, c.Subject.Name)
		out.addNumbers(c.Subject.Mean, c.Against.Mean, c.Mean, c.Low, c.High, float64(min(c.Subject.N, c.Against.N)), c.P, c.HolmP)
		out.addText(c.DescribeBasis(message.English), c.Leak()).addNumbers(c.HolmLow, c.HolmHigh).addFlag(c.Subject.Synthetic).addText("")
	}
	for _, c := range cells {
		if c.Needed != "" {
			out.addText(c.Values...).addText(plan.Full, "", "").addNumbers(slices.Repeat([]float64{math.NaN()}, 8)...).addText("", "").addNumbers(math.NaN(), math.NaN()).addText("", c.Needed)
		}
	}
	out.dropEmptyColumns("synthetic", "cannot_run")
	return &out.Table
}

// buildClassTables returns a table of scores per class for each stage that has them.
func buildClassTables(a *analysis.Analysis) (tables []namedTable) {
	builders := map[string]*tableBuilder{}
	for _, c := range a.Cells {
		for _, scores := range c.ClassScores {
			out := builders[scores.Stage]
			if out == nil {
				out = newTableBuilder(a.Graph.Plan.Axes, "repeat", "class", "precision", "recall", "f1", "support", "leak", "synthetic")
				builders[scores.Stage], tables = out, append(tables, namedTable{hyphenate(scores.Stage, "classes"), &out.Table})
			}
			for i, s := range scores.Scores {
				out.addText(c.Values...).addNumbers(float64(scores.Repeat)).addText(scores.Classes[i]).addNumbers(s.Precision, s.Recall, s.F1, s.Support)
				out.addText(analysis.JoinLeaks(c.Leaks)).addFlag(c.Synthetic)
			}
		}
	}
	for _, out := range builders {
		out.dropEmptyColumns(append(slices.Clip(a.Graph.Plan.Axes), "leak", "synthetic")...)
	}
	return tables
}
