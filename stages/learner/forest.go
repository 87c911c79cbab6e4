package learner

import (
	"math"

	"assay/learn/forest"
	"assay/learn/tree"
	"assay/runner/stage"
)

func init() { stage.RegisterFitted[forest.Model]("random-forest") }

// ForestOptions is the options that random-forest and extra-trees share.
type ForestOptions struct {
	Trees     int           `opt:"trees" default:"100" min:"1" max:"100000" doc:"The number of trees."`
	Depth     int           `opt:"depth" default:"0" min:"0" max:"100000" doc:"The maximum number of splits between a tree's root and a leaf. 0 sets no limit."`
	Features  featureAmount `opt:"features" default:"0" doc:"How many features each split chooses among: a count such as 8, or a fraction such as 0.5 or 50%. 1 is one feature, and 1.0 is all. 0 means the square root of their number for classification, and all of them for regression."`
	MinSplit  int           `opt:"min_split" default:"0" min:"0" max:"10000000" doc:"The minimum number of rows in a node that may be split. 0 means 2, or in a regression 1 per 20,000 training rows if that is more, which bounds the model's size."`
	MinLeaf   int           `opt:"min_leaf" default:"1" min:"1" max:"10000000" doc:"The minimum number of rows in a leaf."`
	Subsample float64       `opt:"subsample" default:"1" above:"0" max:"1" doc:"The number of rows that each tree draws, as a fraction of all rows."`
	ClassWeights
}

// rowsPerMinSplit limits a regression tree to about 50,000 leaves. Otherwise it has one per row.
const rowsPerMinSplit = 20_000

// Check implements config.Checker.
func (o *ForestOptions) Check() error { return o.Features.check() }

// Traits implements stage.TraitsProvider.
func (o *ForestOptions) Traits() stage.Traits { return newTreeTraits(&o.ClassWeights, false) }

// SearchSpace implements stage.Searchable.
func (*ForestOptions) SearchSpace() string {
	return "{features: {values: [0.1, 0.2, 0.35, 0.5, 0.75, 1.0]}, min_leaf: {values: [1, 2, 3, 5, 10]}}"
}

func (o *ForestOptions) learnForest(env *stage.Env, train *stage.Examples, splitter tree.Splitter, bootstrap bool) (stage.Model, error) {
	data, err := newTreeData(train, &o.ClassWeights)
	if err != nil {
		return nil, err
	}
	limits, defaultFeatures := tree.Limits{Depth: o.Depth, MinSplit: o.MinSplit, MinLeaf: o.MinLeaf}, train.X.Cols
	if data.Classes > 0 {
		defaultFeatures = int(math.Sqrt(float64(train.X.Cols)))
	} else if o.MinSplit == 0 {
		limits.MinSplit = train.X.Rows / rowsPerMinSplit
	}
	limits.Features = o.Features.resolveCount(env, train.X.Cols, defaultFeatures)
	options := forest.Options{Trees: o.Trees, Splitter: splitter, Limits: limits, Subsample: o.Subsample, Bootstrap: bootstrap}
	m, err := forest.Fit(env.Context(), data, options, env.Rand())
	if err != nil {
		return nil, wrapTreeError(err)
	}
	reportImportance(env, train.Features, m.Importance)
	return m, nil
}
