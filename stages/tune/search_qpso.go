package tune

import (
	"math"
	"math/rand/v2"

	"assay/learn/search"
	"assay/learn/vec"
	"assay/runner/stage"
)

func init() {
	stage.Register[QPSO]("qpso", "A search for tune: quantum-behaved PSO, which has no velocities.")
}

// QPSO is quantum-behaved PSO (Sun, Feng and Xu, 2004).
type QPSO struct {
	Swarm
	FirstAlpha float64 `opt:"first_alpha" default:"1" min:"0" max:"2" doc:"The contraction-expansion coefficient in the first move."`
	LastAlpha  float64 `opt:"last_alpha" default:"0.5" min:"0" max:"2" doc:"The same in the last move. It changes linearly in between."`
}

// Plan implements Search. Each coordinate is drawn as p ± alpha |mbest - x| ln(1/u), where
// p = phi pbest + (1 - phi) gbest and mbest is the mean of the personal bests.
func (q *QPSO) Plan(rng *rand.Rand) search.Plan {
	var meanBest []float64
	return q.newPlan(rng, func(p *population) {
		meanBest = append(meanBest[:0], make([]float64, p.points.Cols)...)
		for i := range p.points.Rows {
			for j, v := range p.best.Row(i) {
				meanBest[j] += v / float64(p.points.Rows)
			}
		}
		alpha := q.FirstAlpha + float64((q.LastAlpha-q.FirstAlpha)*p.progress)
		globalBest := p.best.Row(p.leader)
		for i := range p.points.Rows {
			x, ownBest := p.points.Row(i), p.best.Row(i)
			for j := range x {
				phi, u := float64(rng.Float64()), 1-float64(rng.Float64())
				step := float64(alpha * math.Abs(meanBest[j]-x[j]) * -vec.Log(u))
				if rng.Float64() < 0.5 {
					step = -step
				}
				x[j] = float64(phi*ownBest[j]) + float64((1-phi)*globalBest[j]) + step
			}
		}
	})
}
