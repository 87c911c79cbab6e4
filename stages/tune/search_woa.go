package tune

import (
	"math"
	"math/rand/v2"

	"assay/learn/search"
	"assay/learn/vec"
	"assay/runner/stage"
)

func init() {
	stage.Register[WOA]("woa", "A search for tune: the whale optimisation algorithm, which encircles the best candidate or spirals towards it.")
}

// WOA is the whale optimisation algorithm (Mirjalili and Lewis, 2016).
type WOA struct {
	Swarm
	Spiral float64 `opt:"spiral" default:"1" min:"0" max:"10" doc:"The shape b of the logarithmic spiral."`
}

// Plan implements Search. Half of the moves follow the spiral |best - x| exp(b l) cos(2 pi l) + best.
// The others are those of gwo with one leader, which is a random candidate while |A| >= 1.
func (w *WOA) Plan(rng *rand.Rand) search.Plan {
	return w.newPlan(rng, func(p *population) {
		for i := range p.points.Rows {
			x, target := p.points.Row(i), p.best.Row(p.leader)
			if rng.Float64() < 0.5 {
				l := drawSigned(rng)
				factor := vec.Exp(w.Spiral*l) * vec.Cos(2*math.Pi*l)
				for j := range x {
					x[j] = target[j] + float64(math.Abs(target[j]-x[j])*factor)
				}
				continue
			}
			a, c := 2*(1-p.progress)*drawSigned(rng), 2*float64(rng.Float64())
			for j := range x {
				if math.Abs(a) >= 1 {
					target = p.points.Row(rng.IntN(p.points.Rows))
				}
				x[j] = encircle(x[j], target[j], a, c)
			}
		}
	})
}
