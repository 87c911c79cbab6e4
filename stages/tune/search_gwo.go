package tune

import (
	"math"
	"math/rand/v2"

	"assay/learn/search"
	"assay/runner/stage"
)

func init() {
	stage.Register[GWO]("gwo", "A search for tune: the grey wolf optimiser, in which every candidate moves towards the three best.")
}

// GWO is the grey wolf optimiser (Mirjalili, Mirjalili and Lewis, 2014).
type GWO struct {
	Swarm
}

// Plan implements Search. Each coordinate becomes the mean of l - A |C l - x| over the three
// leaders l, with A uniform within ±a, C uniform from 0 to 2, and a falling from 2 to 0.
func (g *GWO) Plan(rng *rand.Rand) search.Plan {
	return g.newPlan(rng, func(p *population) {
		a, leaders := 2*(1-p.progress), rankByFitness(p.bestFitness)[:min(3, p.points.Rows)]
		for i := range p.points.Rows {
			x := p.points.Row(i)
			for j := range x {
				sum := 0.0
				for _, leader := range leaders {
					sum += encircle(x[j], p.best.Row(leader)[j], a*drawSigned(rng), 2*float64(rng.Float64()))
				}
				x[j] = sum / float64(len(leaders))
			}
		}
	})
}

// encircle returns target - a |c target - x|, about the centre of the cube.
func encircle(x, target, a, c float64) float64 {
	return target - float64(a*math.Abs(float64(c*(target-cubeCenter))-(x-cubeCenter)))
}
