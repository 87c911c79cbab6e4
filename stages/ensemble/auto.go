package ensemble

import (
	"cmp"
	"math"
	"slices"

	"assay/learn"
	"assay/learn/blend"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	stage.Register[Auto]("auto", "Cross-validates a portfolio of pipelines, and predicts with a weighted ensemble of the best. "+
		"It takes missing values and text as they are, and needs no other stage before it. For a forecast, persistence and models of the change are among the candidates.",
		stage.Metric{Name: "members", Doc: "The number of candidates that have a weight."})
}

// Auto is the auto learner.
type Auto struct {
	Effort int `opt:"effort" default:"2" min:"1" max:"5" doc:"How much work to do: it sets the candidates, their sizes and the rows held out. It never counts seconds, so the result is reproducible."`
}

// Traits implements stage.TraitsProvider.
func (*Auto) Traits() stage.Traits {
	return stage.Traits{MissingValues: true, Categories: true, SampleWeights: true}
}

// ReadsUnlabelled implements stage.UnlabelledReader.
func (*Auto) ReadsUnlabelled() {}

// ReadsPersistence implements stage.PersistenceReader.
func (*Auto) ReadsPersistence() {}

// FitCount implements budget.Refitter.
func (a *Auto) FitCount() float64 { return float64(50 * a.Effort) }

// SearchSpace implements stage.Searchable.
func (*Auto) SearchSpace() string { return "{effort: {values: [1, 2, 3]}}" }

// Learn implements stage.Learner.
func (a *Auto) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	train = train.SampleUnlabelled(unlabelledRowsPerEffort * a.Effort)
	race, err := newRace(env, train, buildPortfolio(train, a.Effort), kernelSearchRowsPerEffort*a.Effort)
	if err != nil {
		return nil, err
	}
	builders, err := crossval.Builders(env, train, chooseFoldCount(train.X.Rows, a.Effort), train.Upstream())
	if err != nil {
		env.Notef("auto could not compare its candidates, and uses %s alone: %v.", race.entries[0].name, err)
		env.Metric("members", 1)
		return race.entries[0].learner.Learn(env.Sub(0), train)
	}
	run := race.run
	if train.Forecast != nil {
		run = race.runBacktest
	}
	weights, err := run(env, builders, heldOutRowsPerEffort*a.Effort, trainingRowsPerEffort*a.Effort)
	if err != nil {
		return nil, err
	}
	learners := make([]stage.Learner, len(race.entries))
	for i, entry := range race.entries {
		learners[i] = entry.learner
	}
	model, err := fitMembers(env, train, learners, weights)
	if err != nil {
		return nil, err
	}
	heldOut := race.blendPredictions(weights)
	if train.Task == table.Classification {
		model.Calibration = blend.FitSoftmax(env.Context(), heldOut.Confidence, race.actual, false)
	}
	env.Metric("members", float64(len(model.Members)))
	env.Table("leaderboard", race.buildLeaderboard(train.Task, weights, heldOut))
	return model, nil
}

const (
	// heldOutRowsPerEffort is the number of held-out rows after which further folds are skipped.
	heldOutRowsPerEffort = 2500
	// unlabelledRowsPerEffort bounds the sample of unlabelled rows that semi-supervised candidates see.
	unlabelledRowsPerEffort = 2500
	// trainingRowsPerEffort bounds the rows on which candidates are compared. Members are refitted on all.
	trainingRowsPerEffort = 20_000
	// kernelSearchRowsPerEffort bounds the sample on which a kernel's options are chosen.
	kernelSearchRowsPerEffort = 500
)

// chooseFoldCount gives a small table more folds, since each training row matters more there.
func chooseFoldCount(rowCount, effort int) int {
	if rowCount < 250*effort {
		return 4 * min(effort, 3)
	}
	return 5
}

// buildLeaderboard lists the ensemble, and then the candidates from the least loss, with those that were eliminated last.
func (r *race) buildLeaderboard(task table.Task, weights []float64, ensemble learn.Prediction) *table.Table {
	order := make([]int, len(r.entries))
	losses := make([]float64, len(r.entries))
	for i, entry := range r.entries {
		order[i], losses[i] = i, math.Inf(1)
		if entry.failure == nil {
			losses[i] = computeLoss(entry.computeResiduals(r.actual))
		}
	}
	// A loss over fewer folds cannot be compared with one over all.
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(len(r.entries[b].heldOut.Y)-len(r.entries[a].heldOut.Y), cmp.Compare(losses[a], losses[b]))
	})
	names, statuses, options := []string{"ensemble"}, []string{""}, []string{""}
	loss, weight, rows := []float64{computeLoss(blend.Residuals(ensemble, r.actual))}, []float64{1}, []int{len(r.actual)}
	for _, i := range order {
		entry := r.entries[i]
		status := ""
		if entry.failure != nil {
			status, losses[i] = "failed: "+entry.failure.Error(), math.NaN()
		} else if entry.isEliminated {
			status = "eliminated"
		}
		names, statuses, options = append(names, entry.name), append(statuses, status), append(options, entry.formatOptions())
		loss, weight, rows = append(loss, losses[i]), append(weight, weights[i]), append(rows, len(entry.heldOut.Y))
	}
	return table.New(table.Strings("candidate", names), table.Numbers(nameLoss(task), loss), table.Numbers("weight", weight),
		table.Ints("held_out", rows), table.Strings("status", statuses), table.Strings("options", options))
}
