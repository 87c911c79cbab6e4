package tune

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"assay/learn"
	"assay/learn/metric"
	"assay/learn/search"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/stages/internal/budget"
	"assay/stages/internal/scoring"
	"assay/table"
)

func init() {
	stage.Register[Tune]("tune", "Searches for a learner's best options by cross-validation within the training rows, then trains it with them if they clearly beat its defaults. "+
		"Each fold refits the stages between the split and this one, and applies any smooth or decide after it. Their options can be searched too.",
		stage.Metric{Name: "best_score", Doc: "The best candidate's mean score over the folds. The search chose it, so it is optimistic."},
		stage.Metric{Name: "random_best_score", Doc: "With random_control: the best score that random search reached with as many candidates."},
		stage.Metric{Name: "gain_over_random", Better: stage.Higher, Doc: "With random_control: by how much best_score is better than random_best_score."},
		stage.Metric{Name: "defaults_kept", Doc: "With prefer_defaults: 1 if the learner was trained as configured, and 0 if with the best candidate's options."},
		stage.Metric{Name: "candidates", Doc: "The candidates that were scored, without repeats."})
}

// Tune is the tune stage.
type Tune struct {
	Learner stage.Learner         `opt:"learner" required:"yes" doc:"The learner, with the options that stay fixed."`
	Space   config.Map[Dimension] `opt:"space" doc:"What to search. By default, the learner's own space, less the options that the config changes. A key is an option of the learner (c), a path into it (learners.0.c), or a path into a stage between the split and this one (pca.components) or into a smooth or decide after it (smooth.rows)."`
	Metric  string                `opt:"metric" oneof:"$cost_objectives" doc:"What to optimise, as its mean over the folds. The default is accuracy for classification, cost if costs is set, and rmse for regression."`
	Costs   *scoring.Costs        `opt:"costs" doc:"The cost matrix of the metric cost, as in evaluate."`
	Folds   int                   `opt:"folds" default:"5" min:"2" max:"1000" doc:"The folds. They keep groups and blocks whole, as the split does."`
	Search  Search                `opt:"search" default:"random" doc:"How candidates are chosen."`
	ScoreOn stage.ScoreOn         `opt:"score_on" default:"folds" oneof:"folds test" doc:"Which rows score the candidates. test sets the leak mark."`

	PreferDefaults bool `opt:"prefer_defaults" default:"true" doc:"Keep the learner's default or configured options unless the best candidate is clearly better on the held-out rows. It does not apply if the space excludes those options, or with score_on: test."`
	RandomControl  bool `opt:"random_control" doc:"Also run random search with as many candidates on the same folds, and report its score. It does not affect the model."`
}

const (
	maxDimensions = 100
	// maxFoldValues is the most feature values that the folds may hold together.
	maxFoldValues = 1 << 30
)

// Check implements config.Checker.
func (t *Tune) Check() error {
	if _, err := t.resolveSpace(nil, nil, false); err != nil {
		return err
	}
	if m := metric.ByName(t.Metric); m != nil && m.Costs && t.Costs == nil {
		return stage.Errorf("metric", "%s requires a cost matrix, as in `costs: {path: penalty.csv}`", t.Metric)
	}
	return budget.CheckFits("search", t.FitCount())
}

// FitCount implements budget.Refitter.
func (t *Tune) FitCount() float64 {
	space, _ := t.resolveSpace(nil, nil, false) // Check reports any error.
	folds := t.Folds
	if t.ScoreOn == stage.ScoreOnTest {
		folds = 1
	}
	if t.RandomControl {
		folds *= 2
	}
	plan := space.search.Plan(nil)
	return float64(plan.Points*plan.Iterations) * float64(folds) * budget.CountFits(t.Learner)
}

// CheckSteps implements stage.Tuner.
func (t *Tune) CheckSteps(steps []stage.Step) error {
	_, err := t.resolveSpace(nil, steps, true)
	return err
}

// Traits implements stage.TraitsProvider. It accepts what every candidate accepts.
// Whether folds are drawn depends on the data, so they count as random.
func (t *Tune) Traits() stage.Traits {
	space, _ := t.resolveSpace(nil, nil, false) // Check reports any error.
	_, isGrid := t.Search.(*Grid)
	traits := space.traits
	traits.Tasks, traits.Preprocesses = nil, false // CheckTask names the learner itself.
	traits.Deterministic = traits.Deterministic && isGrid && t.ScoreOn == stage.ScoreOnTest
	return traits
}

// Learn implements stage.Learner.
func (t *Tune) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	learner, _, err := t.Tune(env, train)
	if err != nil {
		return nil, err
	}
	return learner.Learn(env, train)
}

// Tune implements stage.Tuner.
func (t *Tune) Tune(env *stage.Env, train *stage.Examples) (stage.Learner, []stage.Step, error) {
	o, err := t.newObjective(env, train)
	if err != nil {
		return nil, nil, err
	}
	subtasks, err := stage.NewSubtasks(env, func(worker int, task search.Task) (float64, error) {
		return o.evaluateCandidate(worker, task.Candidate, task.Part)
	})
	if err != nil {
		return nil, nil, err
	}
	// Sub(0), Sub(1), ... are the folds', and crossval has -1 and -2.
	plan := o.space.search.Plan(env.Sub(-3).Rand())
	problem := search.Problem{Dims: len(o.space.axes), Parts: max(o.foldCount, 1), Decode: o.space.decodePoint, Evaluate: subtasks.Run}
	r, err := search.Minimize(plan, problem)
	switch {
	case err != nil:
		return nil, nil, err
	case r.Best == nil && errors.Is(r.Failure, search.ErrSkip):
		return nil, nil, stage.Errorf("metric", "%s is undefined on every set of held-out rows, because %s; choose another metric, or fewer folds", o.metric.Name, o.metric.Undefined)
	case r.Best == nil:
		return nil, nil, fmt.Errorf("every candidate failed; the first: %w", r.Failure)
	}
	var control *search.Result
	if t.RandomControl && !env.DiscardsReports() {
		control = new(search.Result)
		random := RandomSearch{Trials: plan.Points * plan.Iterations}
		if *control, err = search.Minimize(random.Plan(env.Sub(-4).Rand()), problem); err != nil {
			return nil, nil, err
		}
	}
	var evidence *comparison
	if t.PreferDefaults && t.ScoreOn != stage.ScoreOnTest && (t.Space == nil || o.space.containsDefaults()) {
		evidence = o.compareWithDefaults(r.Best)
	}
	if err := env.Context().Err(); err != nil {
		return nil, nil, err
	}
	o.reportResult(r, control, evidence)
	if evidence != nil && evidence.keepsDefaults {
		return t.Learner, nil, nil
	}
	learner, err := o.space.learnerOf(r.Best)
	if err != nil || len(o.foldSets.axes) == 0 {
		return learner, nil, err
	}
	steps, err := o.space.stepsOf(r.Best)
	return learner, steps, err
}

// readCosts returns the matrix for the classes that the held-out rows can have.
func (t *Tune) readCosts(env *stage.Env, train *stage.Examples) (*learn.Matrix, error) {
	if train.LeakedTest != nil && slices.Max(train.LeakedTest.Y) >= float64(len(train.Classes)) {
		return nil, stage.Errorf("score_on", "a test row has a class that none of the %d labelled rows has, so its cost cannot be scored; use `score_on: folds`", len(train.Y))
	}
	costs, err := t.Costs.ReadMatrix(env, "costs", train.Classes)
	return &costs, err
}

func (t *Tune) newObjective(env *stage.Env, train *stage.Examples) (*objective, error) {
	space, err := t.resolveSpace(train, append(train.Upstream(), env.Postprocessors()...), true)
	if err != nil {
		return nil, err
	}
	name := "rmse"
	if t.Costs != nil {
		name = "cost"
	} else if train.Task == table.Classification {
		name = "accuracy"
	}
	m, err := scoring.ResolveObjective(train, "metric", cmp.Or(t.Metric, name))
	if err != nil {
		return nil, err
	}
	k := t.Folds
	if t.ScoreOn == stage.ScoreOnTest {
		k = 0
	}
	if cells := countFoldValues(train, k); k > 0 && cells > maxFoldValues {
		return nil, stage.Errorf("folds", "%d folds would hold %d feature values together, but the limit is %d; use fewer folds, rows or features", k, cells, maxFoldValues)
	}
	o := makeObjective(env, train, space, m, k)
	if m.Costs {
		if o.costs, err = t.readCosts(env, train); err != nil {
			return nil, err
		}
	}
	if len(o.foldSets.axes) == 0 {
		// An error in the folds that all candidates share is not a candidate's failure.
		_, err = o.foldSets.getOrBuild(nil, func() (*foldSet, error) { return o.newFoldSet(nil) })
	}
	return o, err
}
