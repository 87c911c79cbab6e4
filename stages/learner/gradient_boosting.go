package learner

import (
	"cmp"
	"math"
	"slices"

	"assay/learn/boost"
	"assay/learn/tree"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	stage.Register[GradientBoosting]("gradient-boosting", "Predicts a class or a value by adding up small decision trees, "+
		"each correcting those before it. It takes missing values and text, and features need no scaling. "+
		"Unless `rounds` is given, early stopping on folds of the training rows chooses it. "+
		"The table `importance` says how much each feature is used, and `rounds` what early stopping chose.")
	stage.RegisterFitted[boost.Model]("gradient-boosting")
}

// GradientBoosting is the options of the gradient-boosting stage.
type GradientBoosting struct {
	Rounds          int           `opt:"rounds" default:"0" min:"0" max:"100000" doc:"The number of rounds. Each adds one tree, or one per class if there are more than two. 0 chooses up to 2,000 by early stopping. If it is given, the other defaults are XGBoost's."`
	EarlyStopping   int           `opt:"early_stopping" default:"0" min:"0" max:"100000" doc:"Stops when this many rounds have not lowered the loss on folds of the training rows, and refits on all of them. rounds is then the maximum. 0 means 30 without rounds, and no early stopping with it."`
	Depth           int           `opt:"depth" default:"6" min:"1" max:"64" doc:"The maximum number of splits between a tree's root and a leaf."`
	Rate            float64       `opt:"rate" default:"0" min:"0" max:"1" doc:"The learning rate, which multiplies each tree's values. 0 means 0.3 with rounds. Without, it means 0.05, or 0.1 from 10,000 rows."`
	Subsample       float64       `opt:"subsample" default:"0" min:"0" max:"1" doc:"The fraction of the rows that each tree draws. 0 means 1 with rounds, and 0.7 without."`
	Features        featureAmount `opt:"features" default:"0" doc:"How many features each tree draws: a count such as 8, or a fraction such as 0.5 or 50%. 1 is one feature, and 1.0 is all. 0 means all with rounds. Without, it means half of them, but at least 5."`
	Lambda          float64       `opt:"lambda" default:"1" min:"0" max:"1e12" doc:"The L2 penalty on the values of leaves."`
	MinChildWeight  *float64      `opt:"min_child_weight" min:"0" max:"1e12" doc:"The minimum sum of second derivatives in a leaf. In a regression, that is its number of rows. The default is 1, or more under the absolute and quantile losses."`
	Gamma           float64       `opt:"gamma" default:"0" min:"0" doc:"The gain that a split must exceed."`
	Loss            string        `opt:"loss" oneof:"squared absolute quantile" doc:"The loss of a regression. squared, the default, predicts the mean. absolute predicts the median, and resists outliers. Classes always use log loss."`
	Quantile        *float64      `opt:"quantile" above:"0" below:"1" doc:"The quantile that loss: quantile predicts, such as 0.9."`
	Bins            int           `opt:"bins" default:"256" min:"16" max:"256" doc:"The maximum number of bins per feature. Fewer are faster on small tables."`
	SampleGradients bool          `opt:"sample_gradients" default:"true" doc:"Whether a classification of 10,000 rows or more skips most of the rows that are already predicted well, and weights the others to match. It is two to five times faster."`
	ClassWeights
}

const (
	maxAutomaticRounds = 2000
	defaultIdleRounds  = 30
	earlyStoppingFolds = 5
	// largeTableRows is the row count from which gradients are sampled and the default rate is higher.
	largeTableRows = 10_000
	// sufficientHeldOutRows is the number of held-out rows beyond which further folds are not worth their time.
	sufficientHeldOutRows = 3000
	// fallbackRounds is used where the rows cannot be divided into folds.
	fallbackRounds = 100
	// minTailRows is the number of rows that a leaf should have on each side of its quantile.
	minTailRows = 3
)

// Check implements config.Checker.
func (o *GradientBoosting) Check() error {
	switch {
	case o.Loss == "quantile" && o.Quantile == nil:
		return stage.Errorf("loss", "`loss: quantile` requires `quantile`, such as 0.9")
	case o.Loss != "quantile" && o.Quantile != nil:
		return stage.Errorf("quantile", "quantile %g requires `loss: quantile`", *o.Quantile)
	}
	return o.Features.check()
}

func (o *GradientBoosting) isDeterministic() bool {
	return o.Rounds > 0 && o.EarlyStopping == 0 && cmp.Or(o.Subsample, 1) == 1 && cmp.Or(o.Features, "0") == "0"
}

// Traits implements stage.TraitsProvider.
func (o *GradientBoosting) Traits() stage.Traits {
	traits := newTreeTraits(&o.ClassWeights, o.isDeterministic())
	if o.Loss != "" {
		traits.Tasks = stage.RegressionOnly
	}
	return traits
}

// SearchSpace implements stage.Searchable.
func (*GradientBoosting) SearchSpace() string {
	return "{rounds: {values: [100, 300]}, rate: {min: 0.02, max: 0.2, scale: log, steps: 3}, depth: {min: 2, max: 8, steps: 3}, " +
		"subsample: {values: [0.7]}, features: {values: [0.3, 0.6, 1.0]}, lambda: {min: 0.3, max: 30, scale: log, steps: 2}}"
}

// Learn implements stage.Learner.
func (o *GradientBoosting) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	data, err := newTreeData(train, &o.ClassWeights)
	if err != nil {
		return nil, err
	}
	options := o.resolveOptions(env, train)
	m, err := boost.Fit(env.Context(), data, options)
	if err != nil {
		return nil, wrapTreeError(err)
	}
	if len(options.EarlyStopping.Folds) > 0 {
		env.Table("rounds", table.New(table.Ints("rounds", []int{m.Rounds()})))
	}
	reportImportance(env, train.Features, m.Importance)
	return m, nil
}

func (o *GradientBoosting) resolveOptions(env *stage.Env, train *stage.Examples) boost.Options {
	isLarge, featureCount := train.X.Rows >= largeTableRows, train.X.Cols
	rate, subsample, features, idleRounds := 0.3, 1.0, featureCount, o.EarlyStopping
	if o.Rounds == 0 {
		rate, subsample, features = 0.05, 0.7, min(max(featureCount/2, 5), featureCount)
		idleRounds = cmp.Or(idleRounds, defaultIdleRounds)
		if isLarge {
			rate = 0.1
		}
	}
	options := boost.Options{
		Rounds: cmp.Or(o.Rounds, maxAutomaticRounds), Bins: o.Bins, SampleGradients: o.SampleGradients && isLarge,
		Penalties: tree.Penalties{Depth: o.Depth, Rate: cmp.Or(o.Rate, rate), Lambda: o.Lambda, MinChildWeight: 1, MinGain: o.Gamma},
		Subsample: cmp.Or(o.Subsample, subsample), Features: o.Features.resolveCount(env, featureCount, features),
	}
	if o.Loss == "absolute" {
		options.Quantile = 0.5
	} else if o.Quantile != nil {
		options.Quantile = *o.Quantile
	}
	if o.MinChildWeight != nil {
		options.MinChildWeight = *o.MinChildWeight
	} else if options.Quantile > 0 {
		options.MinChildWeight = math.Ceil(min(minTailRows/min(options.Quantile, 1-options.Quantile), float64(train.X.Rows)/10))
	}
	if !o.isDeterministic() {
		options.Seed = env.Rand().Uint64()
	}
	if idleRounds > 0 {
		options.EarlyStopping = boost.EarlyStopping{Folds: makeEarlyStoppingFolds(env, train), IdleRounds: idleRounds}
		if options.EarlyStopping.Folds == nil {
			options.Rounds = cmp.Or(o.Rounds, fallbackRounds)
			env.Notef("The training rows cannot be divided into folds for early stopping, so boosting ran %d rounds.", options.Rounds)
		}
	}
	return options
}

// makeEarlyStoppingFolds returns folds that follow the split's method, or nil if there can be none.
func makeEarlyStoppingFolds(env *stage.Env, train *stage.Examples) (folds []boost.Fold) {
	partitions, err := crossval.Split(env, train, earlyStoppingFolds)
	if err != nil {
		return nil
	}
	heldOutCount := 0
	for _, heldOut := range slices.Backward(partitions) { // In a series, the last fold is a forecast.
		rows := crossval.TrainingRows(train, heldOut)
		if len(rows) > 0 && len(heldOut) > 0 {
			folds, heldOutCount = append(folds, boost.Fold{Train: rows, HeldOut: heldOut}), heldOutCount+len(heldOut)
		}
		if heldOutCount >= sufficientHeldOutRows {
			break
		}
	}
	return folds
}
