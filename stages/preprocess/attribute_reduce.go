package preprocess

import (
	"cmp"
	"math"
	"slices"

	"assay/learn"
	"assay/learn/boost"
	"assay/learn/fold"
	"assay/learn/reduce"
	"assay/runner/stage"
	"assay/stages/learner"
	"assay/table"
)

func init() {
	stage.Register[AttributeReduce]("attribute-reduce",
		"Chooses among the features, from the training rows alone. "+
			"importance and exhaustive keep some and drop the others. rough-set keeps all, and divides them into two views for co-train.",
		stage.Metric{Name: "features_kept", Doc: "The number of features kept. For rough-set, the number in view 1."},
		stage.Metric{Name: "consistency", Doc: "rough-set: the fraction of labelled rows that are consistent under all features."},
		stage.Metric{Name: "separable_subsets", Doc: "exhaustive, with a linear learner: the number of subsets that separate the classes."})
	stage.RegisterFitted[reduction]("attribute-reduce")
}

// AttributeReduce is the attribute-reduce stage.
type AttributeReduce struct {
	Method string `opt:"method" required:"yes" oneof:"rough-set importance exhaustive" doc:"rough-set: a reduct is view 1 and the rest is view 2. importance: keep what boosted trees split on most, and the half most correlated with the target. exhaustive: try a learner on every subset of at most 16 features."`

	Radius float64 `opt:"radius" default:"0.15" min:"0" max:"1000" doc:"rough-set: the distance within which rows must share a class, with each feature scaled to [0, 1]."`

	Booster learner.GradientBoosting `opt:"booster" default:"{}" doc:"importance: the options of the boosted trees, as for gradient-boosting, with 100 rounds by default."`

	Learner   stage.Learner `opt:"learner" doc:"exhaustive: the learner to try."`
	Metric    string        `opt:"metric" oneof:"$objectives" doc:"exhaustive: the metric that scores a subset. By default accuracy or rmse."`
	Folds     int           `opt:"folds" default:"5" min:"2" max:"1000" doc:"exhaustive: the number of folds of the labelled rows."`
	Tolerance float64       `opt:"tolerance" default:"0" min:"0" doc:"exhaustive: how far from the best a smaller subset may be, and still be kept."`
	Starts    int           `opt:"starts" default:"100" min:"1" max:"100000" doc:"exhaustive, with a perceptron: the number of random starts on each subset that may be separable."`
}

// maxRoughSetRows limits the rough-set method, whose search over many features grows faster than the rows.
const maxRoughSetRows = 500_000

// Check implements config.Checker.
func (a *AttributeReduce) Check() error {
	switch {
	case a.Method == "exhaustive" && a.Learner == nil:
		return stage.Errorf("method", "exhaustive needs a `learner` to try on each subset, as in `learner: perceptron`")
	case a.Learner != nil && stage.ScoresOnTest(a.Learner):
		return stage.Errorf("learner", "subsets are chosen without the test rows, so this learner cannot say `score_on: test`")
	}
	return nil
}

// resolveBooster returns Booster with a fixed number of rounds, which selects XGBoost's defaults.
func (a *AttributeReduce) resolveBooster() *learner.GradientBoosting {
	booster := a.Booster
	booster.Rounds = cmp.Or(booster.Rounds, 100)
	return &booster
}

// Traits implements stage.TraitsProvider. The exhaustive method draws folds at random.
func (a *AttributeReduce) Traits() stage.Traits {
	traits := stage.Traits{Deterministic: a.Method != "exhaustive" && a.resolveBooster().Traits().Deterministic}
	if a.Method == "rough-set" {
		traits.Tasks = stage.ClassificationOnly
	}
	return traits
}

// Outline implements stage.Outliner. No column is added or removed.
func (*AttributeReduce) Outline(d *table.Dataset) (*table.Dataset, error) { return d, nil }

// Fit implements stage.Fitter.
func (a *AttributeReduce) Fit(env *stage.Env, train table.Training) (stage.Transform, error) {
	ex, err := env.NewExamples(train, a)
	switch {
	case err != nil:
		return nil, err
	case a.Method == "rough-set":
		return a.fitRoughSet(env, train, ex)
	case a.Method == "importance":
		return a.fitImportance(env, ex)
	}
	return a.fitExhaustive(env, ex)
}

func (a *AttributeReduce) fitRoughSet(env *stage.Env, train table.Training, ex *stage.Examples) (stage.Transform, error) {
	switch {
	case ex.X.Cols < 2:
		return nil, table.Errorf("two views need at least two features, but there is one")
	case ex.X.Rows > maxRoughSetRows:
		return nil, stage.Errorf("method", "rough-set takes at most %d labelled rows, got %d; use `method: importance`", maxRoughSetRows, ex.X.Rows)
	}
	reduct, consistency, err := reduce.Reduct(env.Context(), scaleByRange(train, ex), ex.Y, a.Radius)
	if err != nil {
		return nil, err
	}
	if consistency == 0 {
		env.Notef("No labelled row is consistent even under all features, so the views say little. Try a smaller radius.")
	}
	if len(reduct) == ex.X.Cols {
		reduct = reduct[:len(reduct)-1]
		env.Notef("The reduct needs every feature. The last one chosen was moved to view 2, which cannot be empty.")
	}
	out, views := &reduction{Views: make([][]string, 2)}, make([]int, ex.X.Cols)
	for j, name := range ex.Features {
		views[j] = 2
		if slices.Contains(reduct, j) {
			views[j] = 1
		}
		out.Views[views[j]-1] = append(out.Views[views[j]-1], name)
	}
	env.Metric("features_kept", float64(len(reduct)))
	env.Metric("consistency", consistency)
	reportKeptFeatures(env, ex, fold.Sequence(ex.X.Cols), table.Ints("view", views))
	return out, nil
}

// scaleByRange returns the labelled rows with each feature divided by its range over all
// training rows, so that a radius means the same in any units.
func scaleByRange(train table.Training, ex *stage.Examples) learn.Matrix {
	x := learn.NewMatrix(ex.X.Rows, ex.X.Cols)
	for j, name := range ex.Features {
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, v := range train.Column(name).Values {
			if v-v == 0 {
				lo, hi = min(lo, v/2), max(hi, v/2) // Halved, so that the range cannot overflow.
			}
		}
		for i := 0; i < x.Rows && hi > lo; i++ {
			x.Row(i)[j] = (float64(ex.X.Row(i)[j]/2) - lo) / (hi - lo)
		}
	}
	return x
}

func (a *AttributeReduce) fitImportance(env *stage.Env, ex *stage.Examples) (stage.Transform, error) {
	model, err := a.resolveBooster().Learn(env.Sub(0), ex)
	if err != nil {
		return nil, err
	}
	splits := model.(*boost.Model).Importance.Splits
	rho, err := reduce.Spearman(env.Context(), ex.X, ex.Y)
	if err != nil {
		return nil, err
	}
	bySplits, byCorrelation := reduce.SelectImportant(splits, rho)
	kept := slices.DeleteFunc(fold.Sequence(ex.X.Cols), func(j int) bool { return !bySplits[j] && !byCorrelation[j] })
	env.Metric("features_kept", float64(len(kept)))
	reportKeptFeatures(env, ex, kept, table.Ints("splits", splits), table.Numbers("spearman", rho),
		table.Booleans("by_splits", bySplits), table.Booleans("by_spearman", byCorrelation))
	return &reduction{Features: learn.Take(ex.Features, kept)}, nil
}

func reportKeptFeatures(env *stage.Env, ex *stage.Examples, kept []int, more ...*table.Column) {
	marks := make([]bool, len(ex.Features))
	for _, j := range kept {
		marks[j] = true
	}
	env.Table("features", table.New(append([]*table.Column{table.Strings("feature", ex.Features), table.Booleans("kept", marks)}, more...)...))
}

// reduction sets either the features or the views.
type reduction struct {
	Features []string   `cbor:"Features,omitempty"`
	Views    [][]string `cbor:"Views,omitempty"`
}

// Traits implements stage.TraitsProvider.
func (*reduction) Traits() stage.Traits { return stage.Traits{RowIndependent: true} }

// Apply implements stage.Transform.
func (r *reduction) Apply(_ *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	if r.Features != nil {
		return d.WithFeatures(r.Features), nil
	}
	out := d.Clone()
	out.Views = r.Views
	return out, nil
}

// Narrow implements stage.Narrower. A model names its own features, so it needs no reduction.
func (*reduction) Narrow(requested []string) (stage.Transform, []string) { return nil, requested }
