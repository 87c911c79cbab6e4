package tune

import (
	"math/rand/v2"

	"assay/learn"
	"assay/learn/search"
	"assay/runner/stage"
)

func init() {
	stage.Register[GA]("ga", "A search for tune: a real-coded genetic algorithm with tournament selection, blend crossover and one elite.")
}

// GA is a real-coded genetic algorithm with BLX-0.5 crossover (Eshelman and Schaffer, 1993).
type GA struct {
	Swarm
	Crossover float64 `opt:"crossover" default:"0.9" min:"0" max:"1" doc:"The probability that a child blends two parents, and does not copy one."`
	Mutation  float64 `opt:"mutation" default:"0.1" min:"0" max:"1" doc:"The probability that a coordinate of a child moves by up to a fifth of its range."`
}

// Plan implements Search.
func (g *GA) Plan(rng *rand.Rand) search.Plan {
	const mutationRange = 0.2
	var parents learn.Matrix
	return g.newPlan(rng, func(p *population) {
		parents = learn.Matrix{Rows: p.points.Rows, Cols: p.points.Cols, Data: append(parents.Data[:0], p.points.Data...)}
		selectParent := func() []float64 {
			a, b := rng.IntN(parents.Rows), rng.IntN(parents.Rows)
			if p.fitness[b] < p.fitness[a] {
				a = b
			}
			return parents.Row(a)
		}
		copy(p.points.Row(0), p.best.Row(p.leader))
		for i := 1; i < parents.Rows; i++ {
			child, first, second := p.points.Row(i), selectParent(), selectParent()
			blends := rng.Float64() < g.Crossover
			copy(child, first)
			for j := range child {
				if blends {
					child[j] += float64((0.5 + drawSigned(rng)) * (second[j] - first[j]))
				}
				if rng.Float64() < g.Mutation {
					child[j] += float64(mutationRange * drawSigned(rng))
				}
			}
		}
	})
}
