package semisupervised

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"assay/internal/set"
	"assay/learn"
	"assay/learn/cotrain"
	"assay/learn/fold"
	"assay/learn/guard"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/stages/internal/budget"
	"assay/table"
)

func init() {
	stage.Register[CoTrain]("co-train",
		"Classifies with two learners that label the unlabelled rows for each other. "+
			"The result is the mean of their probabilities, or a final learner trained on the labels of both. "+
			"By default a guard keeps the new labels only if held-out labelled rows show that they help.",
		stage.Metric{Name: "pool_labelled", Doc: "The share of the unlabelled rows that the model learnt from under a pseudo-label."},
		stage.Metric{Name: "rounds", Doc: "The number of rounds run."},
		stage.Metric{Name: "rounds_kept", Doc: "The number of rounds whose labels were kept. Only the guard makes it less than rounds."})
	stage.RegisterFitted[coTrainModel]("co-train")
}

// CoTrain is the co-train stage.
type CoTrain struct {
	Method   string          `opt:"method" default:"original" oneof:"original edited enhanced" doc:"How rows are chosen. original: each learner's most confident. edited: those whose neighbours best support their label. enhanced: those that both rate at or above a threshold."`
	Learners []stage.Learner `opt:"learners" default:"[random-forest, knn]" doc:"The learner of each view, or one for both."`
	Final    stage.Learner   `opt:"final" doc:"A learner to train on all features and on the labels of both views. Without it, the result is the mean of the two learners' probabilities."`
	Views    string          `opt:"views" default:"auto" oneof:"auto dataset all halves" doc:"The features of each learner. dataset: the views that attribute-reduce made. all: every feature for both. halves: the first and second half. auto: features if given, else the dataset's views if it has any, else all."`
	Features [][]string      `opt:"features" doc:"Two lists of features, one for each learner."`
	Rounds   *int            `opt:"rounds" min:"1" max:"1000" doc:"The most rounds. By default original runs until every row has a label, edited for 5 rounds and enhanced for 10."`
	Guard    bool            `opt:"guard" default:"true" doc:"Keep pseudo-labels only if held-out labelled rows show that they help."`
	Folds    int             `opt:"folds" default:"5" min:"2" max:"100" doc:"The number of folds in the guard's first cross-validation. Each repeat has one more. The moving threshold holds out one such fold."`
	Repeats  int             `opt:"repeats" default:"3" min:"1" max:"10" doc:"The most cross-validations that the guard runs."`
	Log      string          `opt:"log" default:"first" oneof:"first every" doc:"Whether the table of pseudo-labels is written for the first repeat or for every one."`

	Share *float64 `opt:"share" min:"0.001" max:"1" doc:"original and edited: the share of the unlabelled rows that each learner hands over in a round. By default 0.05 for original and 0.08 for edited."`
	Rank  string   `opt:"rank" default:"confidence" oneof:"confidence error" doc:"original and edited: error shortlists twice the share by confidence, and keeps the rows that most lower the squared error on the labelled rows. It fits the learner once for each."`
	K     int      `opt:"k" default:"10" min:"1" max:"1000" doc:"edited: the number of neighbours."`

	Threshold       float64       `opt:"threshold" default:"0.95" min:"0" max:"1" doc:"enhanced: the confidence that both learners need in the first round."`
	Relabel         bool          `opt:"relabel" default:"true" doc:"enhanced: label every row anew each round. If false, a row keeps its first label."`
	MovingThreshold bool          `opt:"moving_threshold" default:"true" doc:"enhanced: move the threshold each round, by the accuracy and the share labelled."`
	Certainty       bool          `opt:"certainty" default:"true" doc:"enhanced: when the learners disagree, the more certain one labels the row for the other. If false, the row is not taken."`
	ScoreOn         stage.ScoreOn `opt:"score_on" default:"held-out" oneof:"held-out test" doc:"enhanced: the rows whose accuracy moves the threshold. test sets the leak mark."`
}

// maxRankingRefits limits the rows that `rank: error` tries in a round, for each learner.
const maxRankingRefits = 5000

// UsesUnlabelled implements stage.SemiSupervised.
func (*CoTrain) UsesUnlabelled() {}

// Traits implements stage.TraitsProvider. Held-out rows are drawn at random.
func (c *CoTrain) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.ClassificationOnly, Deterministic: !c.Guard && !c.needsThresholdFold()}
}

func (c *CoTrain) needsThresholdFold() bool {
	return c.Method == "enhanced" && c.MovingThreshold && c.ScoreOn != stage.ScoreOnTest
}

// Check implements config.Checker.
func (c *CoTrain) Check() error {
	var errs []error
	if n := len(c.Learners); n != 1 && n != 2 {
		errs = append(errs, stage.Errorf("learners", "give two learners, or one for both views, not %d", n))
	}
	switch {
	case c.Features == nil:
	case c.Views != "auto":
		errs = append(errs, stage.Errorf("features", "give either `features` or `views: %s`, not both", c.Views))
	case len(c.Features) != 2 || len(c.Features[0]) == 0 || len(c.Features[1]) == 0:
		errs = append(errs, stage.Errorf("features", "give two lists of features, as in [[GR, RT], [NPHI, RHOB]]"))
	}
	return errors.Join(append(errs, budget.CheckFits("learners", c.FitCount()))...)
}

// FitCount takes 10 for the rounds that depend on the method or the data.
func (c *CoTrain) FitCount() float64 {
	rounds, each := *cmp.Or(c.Rounds, new(10)), budget.CountFits(c.Learners...)
	if len(c.Learners) == 1 {
		each *= 2
	}
	if c.Guard { // Each fold has its own rounds.
		rounds *= 1 + guardSettings{c.Folds, c.Repeats}.countFolds()
	}
	return float64(rounds) * (each + budget.CountFits(c.Final))
}

// Outline implements stage.Outliner.
func (c *CoTrain) Outline(d *table.Dataset) (*table.Dataset, error) {
	var errs []error
	for i, names := range c.Features {
		path := fmt.Sprint("features.", i)
		exact, err := stage.Columns(d, path, names)
		errs = append(errs, err)
		for _, name := range set.Difference(exact, d.Features...) {
			errs = append(errs, stage.Errorf(path, "%q is a column, but not a feature here: it has another role, shares a source with the target, or was dropped, replaced or ablated", name))
		}
	}
	return d, errors.Join(errs...)
}

// Learn implements stage.Learner.
func (c *CoTrain) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	return c.fit(env, train, nil)
}

// Prepare implements stage.Preparer: candidates share edited's neighbour graphs.
func (c *CoTrain) Prepare(_ *stage.Env, train *stage.Examples, test learn.Matrix) (func() stage.Refit, error) {
	if c.Method != "edited" {
		return nil, nil
	}
	graphs := new(cotrain.Graphs)
	refit := func(env *stage.Env, options stage.Learner, out learn.Prediction) error {
		model, err := options.(*CoTrain).fit(env, train, graphs)
		if err != nil {
			return err
		}
		p, err := model.Predict(env.Context(), test)
		copy(out.Y, p.Y)
		copy(out.Confidence.Data, p.Confidence.Data)
		return err
	}
	return func() stage.Refit { return refit }, nil
}

func (c *CoTrain) fit(env *stage.Env, train *stage.Examples, graphs *cotrain.Graphs) (stage.Model, error) {
	p, err := c.newProblem(env, train)
	if err != nil {
		return nil, err
	}
	if p.Rule, p.Rounds, err = c.buildRule(train, graphs); err != nil {
		return nil, err
	}
	verdict := guard.Verdict{Choice: p.Rounds}
	if c.Guard && train.UnlabelledX.Rows > 0 {
		if verdict, err = c.runGuard(env, train, p); err != nil {
			return nil, err
		}
		// Rejected rounds are run only for the report.
		p.Rounds = len(verdict.Evidence)
		if env.DiscardsReports() {
			p.Rounds = verdict.Choice
		}
	}
	if c.needsThresholdFold() && train.UnlabelledX.Rows > 0 && p.Rounds > 0 {
		if p.Fold, err = c.buildThresholdFold(env, train); err != nil {
			env.Notef("Co-training could hold out no labelled rows: %v.", err)
		}
	}
	result, err := cotrain.Run(env.Context(), p, verdict.Choice)
	if err != nil {
		return nil, err
	}
	if !env.DiscardsReports() {
		c.reportResult(env, train, result, verdict)
	}
	if c.Final != nil {
		return result.Models[0], nil
	}
	return &coTrainModel{[2]stage.Saved[stage.Model]{{Value: result.Models[0]}, {Value: result.Models[1]}}, [][]int{p.Views[0].Columns, p.Views[1].Columns}}, nil
}

// runGuard tests each round of p as a candidate.
func (c *CoTrain) runGuard(env *stage.Env, train *stage.Examples, p *cotrain.Problem) (guard.Verdict, error) {
	return guardSettings{c.Folds, c.Repeats}.run(env, train, p.Rounds, func(f crossval.Fold, limit int) (learn.Prediction, []learn.Prediction, error) {
		inner, err := c.newProblem(env, f.Train)
		if err != nil {
			return learn.Prediction{}, nil, err
		}
		inner.Rule, inner.Rounds = p.Rule, limit
		return cotrain.PredictRounds(env.Context(), inner, cotrain.Scored{X: f.HeldOut.X, Y: f.HeldOut.Y})
	})
}

func (c *CoTrain) newProblem(env *stage.Env, train *stage.Examples) (*cotrain.Problem, error) {
	columns, err := c.resolveViews(train)
	if err != nil {
		return nil, err
	}
	adapter := learnerAdapter{env: env, learners: []stage.Learner{c.Learners[0], c.Learners[len(c.Learners)-1]}}
	if c.Final != nil {
		adapter.learners, columns = append(adapter.learners, c.Final), append(columns, nil)
	}
	for i, learner := range adapter.learners {
		adapter.views = append(adapter.views, cotrain.View{Columns: columns[i], UsesPool: len(stage.Find[stage.SemiSupervised](learner)) > 0})
	}
	return &cotrain.Problem{Labelled: adapter.toLabelled(train), Pool: train.UnlabelledX, Views: adapter.views}, nil
}

func (c *CoTrain) buildRule(train *stage.Examples, graphs *cotrain.Graphs) (buildRule cotrain.Rule, rounds int, err error) {
	switch c.Method {
	case "enhanced":
		e := cotrain.Enhanced{Threshold: c.Threshold, Relabel: c.Relabel, Moving: c.MovingThreshold, Certainty: c.Certainty}
		if c.ScoreOn == stage.ScoreOnTest {
			e.HeldOut = &cotrain.Scored{X: train.LeakedTest.X, Y: train.LeakedTest.Y}
		}
		return e, *cmp.Or(c.Rounds, new(10)), nil
	case "edited":
		o, err := c.buildOriginalRule(0.08, train.UnlabelledX.Rows)
		return cotrain.Edited{Original: o, K: c.K, Graphs: graphs}, *cmp.Or(c.Rounds, new(5)), err
	}
	o, err := c.buildOriginalRule(0.05, train.UnlabelledX.Rows)
	return o, *cmp.Or(c.Rounds, &train.UnlabelledX.Rows), err
}

func (c *CoTrain) buildOriginalRule(fraction float64, pool int) (cotrain.Original, error) {
	o := cotrain.Original{Fraction: *cmp.Or(c.Share, &fraction), ByError: c.Rank == "error"}
	if refits := 2 * o.Quota(pool); o.ByError && refits > maxRankingRefits {
		return o, stage.Errorf("rank", "this would fit each learner %d times a round, and the limit is %d; lower `share`, or say `rank: confidence`", refits, maxRankingRefits)
	}
	return o, nil
}

// resolveViews returns the columns of each view, or nil for all.
func (c *CoTrain) resolveViews(train *stage.Examples) ([][]int, error) {
	switch n := train.X.Cols; {
	case c.Features != nil:
		return c.resolveNamedViews(train.Features)
	case c.Views == "all", c.Views == "auto" && train.Views == nil:
		return make([][]int, 2), nil
	case c.Views == "halves" && n < 2:
		return nil, stage.Errorf("views", "one feature cannot be cut into halves; say `views: all`")
	case c.Views == "halves":
		return slices.Collect(slices.Chunk(fold.Sequence(n), (n+1)/2)), nil
	case train.Views == nil:
		return nil, stage.Errorf("views", "the data have no views; put attribute-reduce with `method: rough-set` before this stage, or say `views: halves`")
	case len(train.Views) != 2 || len(train.Views[0]) == 0 || len(train.Views[1]) == 0:
		return nil, stage.Errorf("views", "one of the data's views has no feature left; move attribute-reduce after the stages that change the features")
	}
	return slices.Clone(train.Views), nil
}

func (c *CoTrain) resolveNamedViews(features []string) ([][]int, error) {
	d, columns := &table.Dataset{}, make([][]int, 2)
	for _, name := range features {
		d.Columns = append(d.Columns, table.Numbers(name, nil))
	}
	for i := range columns {
		names, err := stage.Columns(d, fmt.Sprint("features.", i), c.Features[i])
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			columns[i] = append(columns[i], slices.Index(features, name))
		}
	}
	return columns, nil
}

// coTrainModel is the mean of two models. Nil Columns stand for all.
type coTrainModel struct {
	Models  [2]stage.Saved[stage.Model] `cbor:"Models"`
	Columns [][]int                     `cbor:"Columns"`
}

// Predict implements stage.Model.
func (m *coTrainModel) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	return cotrain.Mean(ctx, []cotrain.Model{m.Models[0].Value, m.Models[1].Value}, m.Columns, x)
}

// Width implements stage.Wide.
func (m *coTrainModel) Width() int {
	return max(stage.WidthOf(m.Models[0].Value), stage.WidthOf(m.Models[1].Value))
}
