package learner

import (
	"assay/learn/neighbor"
	"assay/runner/stage"
)

func init() {
	stage.Register[KNN]("knn", "Predicts from the k nearest labelled rows, by their vote or their mean. "+
		"The search is exact and uses Euclidean distance, so put features with different units through normalize first.")
	stage.RegisterFitted[neighbor.Model]("knn")
}

// KNN is the options of the knn stage.
type KNN struct {
	K       int    `opt:"k" default:"5" min:"1" max:"10000" doc:"How many neighbours decide. If there are fewer labelled rows, all of them do."`
	Weights string `opt:"weights" default:"uniform" oneof:"uniform distance" doc:"Whether neighbours count equally, or by the inverse of their distance."`
}

// Traits implements stage.TraitsProvider.
func (*KNN) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// SearchSpace implements stage.Searchable.
func (*KNN) SearchSpace() string {
	return "{k: {min: 1, max: 50, scale: log}, weights: {values: [uniform, distance]}}"
}

// Learn implements stage.Learner.
func (o *KNN) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	if train.X.Rows < o.K {
		env.Notef("There are fewer labelled rows than k = %d, so all of them are neighbours.", o.K)
	}
	return &neighbor.Model{X: train.X, Y: train.Y, Classes: len(train.Classes), K: o.K, ByDistance: o.Weights == "distance"}, nil
}
