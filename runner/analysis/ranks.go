package analysis

import (
	"cmp"
	"math"
	"slices"

	"assay/learn/stats"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/stage"
)

// Ranking compares the methods of an experiment across its data sets, by the primary metric.
type Ranking struct {
	Experiment   *plan.Experiment
	Column       Column
	DatasetCount int
	// Methods is in order of mean rank, best first.
	Methods []RankedMethod
	// FriedmanStatistic and FriedmanP test whether all methods rank alike.
	FriedmanStatistic, FriedmanP float64
	// Pairs holds every two Methods.
	Pairs     []RankedPair
	Synthetic bool
}

// RankedMethod is a combination of the values of the axes that do not select the data.
type RankedMethod struct {
	Label    string
	MeanRank float64
	// scores holds its score on each data set.
	scores []*Series
}

// RankedPair is Wilcoxon's signed-rank test of two methods, given by their indices in
// Ranking.Methods. Wins, Ties and Losses count data sets, for the first.
type RankedPair struct {
	First, Second      int
	Wins, Ties, Losses int
	P, HolmP           float64
}

// Differ reports whether the methods at two indices, i < j, differ significantly.
func (r *Ranking) Differ(i, j int) bool {
	return r.FriedmanP < stats.Alpha && slices.ContainsFunc(r.Pairs, func(p RankedPair) bool {
		return p.First == i && p.Second == j && p.HolmP < stats.Alpha
	})
}

// FindDesign returns the Design of a cell's last splitter, or nil.
func (a *Analysis) FindDesign(c *plan.Cell) *graph.Design {
	for _, s := range slices.Backward(c.Stages) {
		if s.Split != s {
			continue
		}
		for _, t := range a.Graph.Trials[c.Index] {
			if r := t.CompletedRecord(s); r != nil && r.Design != nil {
				return r.Design
			}
		}
	}
	return nil
}

// haveDifferentData reports whether two cells load different data sets. Cells that only
// derive, filter or split one table differently do not.
func (a *Analysis) haveDifferentData(x, y *plan.Cell) bool {
	describeSources := func(c *plan.Cell) (options string) {
		for _, s := range c.Stages {
			if s.Kind == stage.KindSource {
				options += string(s.Resolved)
				for _, f := range s.Files {
					options += string(f.Path)
				}
			}
		}
		return options
	}
	dx, dy := a.FindDesign(x), a.FindDesign(y)
	return dx != nil && dy != nil && dx.TargetDigest != dy.TargetDigest &&
		(dx.Roles.Target != dy.Roles.Target || describeSources(x) != describeSources(y))
}

// listScoredCells returns the primary score of each cell of e that can be compared with
// the others: it is complete, defined, not ablated and free of leaks.
func (a *Analysis) listScoredCells(e *plan.Experiment) (scored []*Series) {
	columns := a.ListColumns(e)
	if len(columns) == 0 {
		return nil
	}
	for _, c := range e.Cells {
		s := a.FindSeries(c, columns[0].Stage, columns[0].Metric)
		if isComplete(s) && s.IsScore() && !math.IsNaN(s.Mean) && !math.IsInf(s.Mean, 0) && s.Leaks == nil && !a.Graph.Plan.Ablated(c) {
			scored = append(scored, s)
		}
	}
	return scored
}

// loss returns the mean with the sign that makes lower better.
func (s *Series) loss() float64 {
	if s.Better == stage.Higher {
		return -s.Mean
	}
	return s.Mean
}

// listMethods returns the methods that have a score on every data set.
func (a *Analysis) listMethods(e *plan.Experiment, scored []*Series) (methods []RankedMethod) {
	p, first := a.Graph.Plan, scored[0].Cell
	isDataAxis := map[int]bool{}
	for _, axis := range e.Axes {
		isDataAxis[axis] = slices.ContainsFunc(ListAxisValues(e.Cells, axis), func(value string) bool {
			other := p.Neighbour(first, axis, value) // nil for an ablation of a stage that first skips.
			return other != nil && a.haveDifferentData(first, other)
		})
	}
	datasets, indexOf := map[string]bool{}, map[string]int{}
	for _, s := range scored { // They are in the matrix's order, so every method meets the data sets in one order.
		values := map[bool][]string{}
		for _, axis := range e.Axes {
			if p.Axes[axis] != plan.AblationAxis {
				values[isDataAxis[axis]] = append(values[isDataAxis[axis]], formatAxisValue(p.Axes[axis], s.Cell.Values[axis]))
			}
		}
		label := plan.Label(values[false])
		if _, seen := indexOf[label]; !seen {
			indexOf[label], methods = len(methods), append(methods, RankedMethod{Label: label})
		}
		method := &methods[indexOf[label]]
		datasets[plan.Label(values[true])], method.scores = true, append(method.scores, s)
	}
	return slices.DeleteFunc(methods, func(m RankedMethod) bool { return len(m.scores) != len(datasets) })
}

// rankMethods returns nil unless e crosses several methods with several data sets.
func (a *Analysis) rankMethods(e *plan.Experiment) *Ranking {
	scored := a.listScoredCells(e)
	if len(scored) == 0 || len(e.Axes) < 2 {
		return nil
	}
	methods := a.listMethods(e, scored)
	if len(methods) < 2 || len(methods) > maxPairedMethods || len(methods[0].scores) < 2 {
		return nil
	}
	losses, byDataset, order := make([][]float64, len(methods)), make([][]float64, len(methods[0].scores)), make([]int, len(methods))
	for i, method := range methods {
		order[i] = i
		for dataset, s := range method.scores {
			losses[i], byDataset[dataset] = append(losses[i], s.loss()), append(byDataset[dataset], s.loss())
		}
	}
	friedman := stats.ComputeFriedman(byDataset)
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(friedman.MeanRanks[i], friedman.MeanRanks[j]) })
	r := &Ranking{
		Experiment: e, Column: scored[0].column(), DatasetCount: len(byDataset), FriedmanStatistic: friedman.Statistic, FriedmanP: friedman.P,
		Synthetic: slices.ContainsFunc(scored, func(s *Series) bool { return s.Synthetic }),
	}
	var p []float64
	for i, method := range order {
		r.Methods = append(r.Methods, RankedMethod{methods[method].Label, friedman.MeanRanks[method], methods[method].scores})
		for j := i + 1; j < len(order); j++ {
			differences, signCounts := stats.SubtractPairs(losses[method], losses[order[j]]), map[int]int{}
			for _, d := range differences {
				signCounts[cmp.Compare(d, 0)]++
			}
			pair := RankedPair{First: i, Second: j, Wins: signCounts[-1], Ties: signCounts[0], Losses: signCounts[1], P: stats.ComputeWilcoxonP(differences)}
			r.Pairs, p = append(r.Pairs, pair), append(p, pair.P)
		}
	}
	adjusted, _ := stats.AdjustHolm(p)
	for i := range r.Pairs {
		r.Pairs[i].HolmP = adjusted[i]
	}
	return r
}
