package tune

import (
	"slices"
	"strings"

	"assay/learn/search"
	"assay/stages/internal/dataset"
	"assay/table"
)

func (o *objective) reportResult(r search.Result, control *search.Result, evidence *comparison) {
	env, score := o.env, o.toggleLoss(r.Fitness)
	if env.DiscardsReports() {
		return
	}
	env.Metric("best_score", score)
	env.Metric("candidates", float64(r.Evaluated))
	for i, loss := range r.Curve {
		r.Curve[i] = o.toggleLoss(loss)
	}
	convergence := table.New(table.Ordinals("iteration", len(r.Curve)), table.Numbers("best", r.Curve))
	if control != nil {
		env.Metric("random_best_score", o.toggleLoss(control.Fitness))
		env.Metric("gain_over_random", control.Fitness-r.Fitness)
		curve := make([]float64, len(r.Curve))
		for i := range curve {
			curve[i] = o.toggleLoss(control.Curve[(i+1)*len(control.Curve)/len(curve)-1])
		}
		convergence.Columns = append(convergence.Columns, table.Numbers("random", curve))
	}
	env.Detail("convergence", convergence)
	var values []*table.Column
	for j, v := range r.Best {
		values = append(values, o.space.axes[j].toColumn(v))
	}
	own := []*table.Column{table.Numbers("score", []float64{score})}
	if evidence != nil {
		o.reportComparison(evidence)
	}
	env.Table("best", table.New(slices.Concat(dataset.AvoidNameCollisions(own, values...), own)...))
	if r.Parts < o.foldCount {
		env.Notef("Only %d of the %d tuning folds were scored. The labelled rows allow no more, or %s is undefined in the others.", r.Parts, o.foldCount, o.metric.Name)
	}
	if unscored := o.findUnscoredClasses(r.Best); len(unscored) > 0 {
		env.Notef("No tuning fold could hold out a row of class %s, so a candidate lost nothing by never predicting it. "+
			"Label rows of it in more groups or blocks.", strings.Join(unscored, " or "))
	}
	if r.Failure != nil {
		env.Notef("Some candidates failed, and counted as the worst. The first: %v", r.Failure)
	}
}

func (o *objective) reportComparison(c *comparison) {
	kept := 0.0
	if c.keepsDefaults {
		kept = 1
		o.env.Notef("No candidate was clearly better than the default or configured options, so the model keeps those. To use the best candidate regardless, set `prefer_defaults: false`.")
	}
	o.env.Metric("defaults_kept", kept)
	o.env.Table("defaults", table.New(table.Numbers("gain", []float64{c.gain}), table.Numbers("margin", []float64{c.margin}), table.Numbers("kept", []float64{kept})))
}

// findUnscoredClasses names the first few classes that have labelled rows, but none that a fold held out.
func (o *objective) findUnscoredClasses(candidate []float64) (names []string) {
	if o.foldCount == 0 || o.train.Task != table.Classification {
		return nil
	}
	set, err := o.foldSets.getOrBuild(candidate, func() (*foldSet, error) { return o.newFoldSet(candidate) })
	if err != nil {
		return nil
	}
	seen := map[string]bool{}
	for _, f := range set.folds {
		for _, y := range f.HeldOut.Y {
			if int(y) < len(f.Train.Classes) {
				seen[f.Train.Classes[int(y)]] = true
			}
		}
	}
	for _, y := range o.train.Y {
		if name := o.train.Classes[int(y)]; !seen[name] && len(names) < 5 {
			seen[name], names = true, append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
