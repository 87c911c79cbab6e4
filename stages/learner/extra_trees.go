package learner

import (
	"assay/learn/tree"
	"assay/runner/stage"
)

func init() {
	stage.Register[ExtraTrees]("extra-trees", "Predicts a class or a value by averaging many decision trees whose thresholds are drawn at random. "+
		"It is smoother than random-forest, and often more accurate on continuous features. It takes missing values and text, and features need no scaling. "+
		"The table `importance` says how much each feature is used.")
}

// ExtraTrees is the options of the extra-trees stage.
type ExtraTrees struct {
	ForestOptions
	Bootstrap bool `opt:"bootstrap" default:"false" doc:"Whether each tree draws its rows with replacement."`
}

// Learn implements stage.Learner.
func (o *ExtraTrees) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	return o.learnForest(env, train, tree.RandomThreshold, o.Bootstrap)
}
