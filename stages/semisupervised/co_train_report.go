package semisupervised

import (
	"math"
	"slices"

	"assay/learn/cotrain"
	"assay/learn/guard"
	"assay/runner/stage"
	"assay/table"
)

func (c *CoTrain) reportResult(env *stage.Env, train *stage.Examples, r *cotrain.Result, verdict guard.Verdict) {
	fraction, given := 0.0, 0
	if r.Kept > 0 {
		fraction = r.Rounds[r.Kept-1].Fraction
	}
	for _, round := range r.Rounds {
		given += len(round.Labels)
	}
	env.Metric("pool_labelled", fraction)
	env.Metric("rounds", float64(len(r.Rounds)))
	env.Metric("rounds_kept", float64(r.Kept))
	switch {
	case verdict.IsHarmful():
		env.Notef("Co-training added nothing: the guard found that every round did harm, so the model is that of the labelled rows alone.")
	case c.Guard && r.Kept == 0 && r.Status != cotrain.NoPool:
		env.Notef("Co-training added nothing: the guard found no round that clearly helped, so the model is that of the labelled rows alone.")
	case fraction == 0:
		env.Notef("Co-training added nothing. It stopped because %s.", r.Status)
	case r.Kept < len(r.Rounds):
		env.Notef("The guard dropped the later rounds of co-training, which did not help further.")
	default:
		env.Notef("Co-training stopped because %s.", r.Status)
	}

	pseudo := make([]stage.PseudoLabel, 0, given)
	for i, round := range r.Rounds {
		for _, label := range round.Labels {
			pseudo = append(pseudo, stage.PseudoLabel{Row: unlabelledRowID(train, int(label.Row)), Round: int32(i + 1), Class: label.Class})
		}
	}
	env.PseudoLabels(pseudo)
	env.Table("rounds", buildRoundsTable(r, verdict.Evidence))
	if labels := buildLabelsTable(train, r); c.Log == "every" {
		env.Table("labels", labels)
	} else {
		env.Detail("labels", labels)
	}
}

func buildRoundsTable(r *cotrain.Result, evidence []guard.Evidence) *table.Table {
	n := len(r.Rounds)
	thresholds, fractions, labelCounts, kept := make([]float64, n), make([]float64, n), make([]float64, n), make([]bool, n)
	for i, round := range r.Rounds {
		thresholds[i], fractions[i], labelCounts[i], kept[i] = round.Threshold, round.Fraction, float64(len(round.Labels)), i < r.Kept
	}
	return table.New(slices.Concat(
		[]*table.Column{table.Ordinals("round", n), table.Numbers("threshold", thresholds), table.Numbers("share", fractions), table.Numbers("labels", labelCounts)},
		buildEvidenceColumns(evidence, n),
		[]*table.Column{table.Booleans("kept", kept)},
	)...)
}

// buildLabelsTable logs each pseudo-label once. One that is given again unchanged only
// moves its last_round, or relabelling would log most of the pool every round.
func buildLabelsTable(train *stage.Examples, r *cotrain.Result) *table.Table {
	var rows, first, last, views, classes, confidence []float64
	latest := slices.Repeat([]int{-1}, train.UnlabelledX.Rows) // Each row's last line.
	for i, round := range r.Rounds {
		number, until := float64(i+1), float64(len(r.Rounds))
		if round.Replaces {
			until = number
		}
		for _, label := range round.Labels {
			view, class := float64(label.By-1), float64(label.Class)
			if at := latest[label.Row]; at >= 0 && last[at] == number-1 && views[at] == view && classes[at] == class {
				last[at] = until
				continue
			}
			latest[label.Row] = len(rows)
			rows, first, last = append(rows, float64(unlabelledRowID(train, int(label.Row)))), append(first, number), append(last, until)
			views, classes = append(views, view), append(classes, class)
			confidence = append(confidence, math.Round(float64(label.Confidence)*1e6)/1e6)
		}
	}
	kept := make([]bool, len(rows))
	for i := range kept {
		kept[i] = first[i] <= float64(r.Kept) && float64(r.Kept) <= last[i]
	}
	return table.New(
		table.Numbers("row", rows), table.Numbers("round", first), table.Numbers("last_round", last),
		&table.Column{Name: "view", Kind: table.Text, Values: views, Levels: []string{"1", "2", "both"}},
		&table.Column{Name: "class", Kind: table.Text, Values: classes, Levels: train.Classes},
		table.Numbers("confidence", confidence), table.Booleans("kept", kept),
	)
}
