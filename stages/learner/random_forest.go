package learner

import (
	"assay/learn/tree"
	"assay/runner/stage"
)

func init() {
	stage.Register[RandomForest]("random-forest", "Predicts a class or a value by averaging many decision trees, "+
		"each grown on a random sample of the rows. It takes missing values and text, and features need no scaling. "+
		"The table `importance` says how much each feature is used.")
}

// RandomForest is the options of the random-forest stage.
type RandomForest struct {
	ForestOptions
	Bootstrap bool `opt:"bootstrap" default:"true" doc:"Whether each tree draws its rows with replacement."`
}

// Learn implements stage.Learner.
func (o *RandomForest) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	return o.learnForest(env, train, tree.BestThreshold, o.Bootstrap)
}
