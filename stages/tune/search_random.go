package tune

import (
	"math/rand/v2"

	"assay/learn"
	"assay/learn/search"
	"assay/runner/stage"
)

func init() {
	stage.Register[RandomSearch]("random", "A search for tune: candidates drawn at random, evenly on each dimension's scale.")
}

// RandomSearch is the random search.
type RandomSearch struct {
	Trials int `opt:"trials" default:"60" min:"1" max:"1000000" doc:"The candidates to draw."`
}

// Plan implements Search.
func (r *RandomSearch) Plan(rng *rand.Rand) search.Plan {
	return search.Plan{Points: 1, Iterations: r.Trials, IgnoresFitness: true, Propose: func(_ int, points learn.Matrix, _ []float64) {
		drawUniform(points.Data, rng)
	}}
}
