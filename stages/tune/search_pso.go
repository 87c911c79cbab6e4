package tune

import (
	"math"
	"math/rand/v2"
	"slices"

	"assay/learn"
	"assay/learn/search"
	"assay/runner/stage"
)

func init() {
	stage.Register[PSO]("pso", "A search for tune: particle swarm optimisation with a fixed inertia.")
	stage.Register[AHPSO]("ahpso", "A search for tune: adaptive hybrid PSO. Fitter particles get less inertia, and random mutation prevents premature convergence.")
}

// Motion is the options of swarms whose particles have a velocity.
type Motion struct {
	Swarm
	C1    float64 `opt:"c1" default:"1.49445" min:"0" max:"100" doc:"The acceleration towards a particle's own best point."`
	C2    float64 `opt:"c2" default:"1.49445" min:"0" max:"100" doc:"The acceleration towards the swarm's best point."`
	Speed float64 `opt:"speed" default:"0.2" above:"0" max:"1" doc:"The longest move, as a fraction of each range."`
}

// PSO is particle swarm optimisation (Kennedy and Eberhart, 1995).
type PSO struct {
	Motion
	Inertia float64 `opt:"inertia" default:"0.8" min:"0" max:"2" doc:"The fraction of its velocity that a particle keeps."`
}

// Plan implements Search.
func (p *PSO) Plan(rng *rand.Rand) search.Plan {
	return (&AHPSO{Motion: p.Motion, MinInertia: p.Inertia, MaxInertia: p.Inertia}).Plan(rng)
}

// AHPSO is PSO with an inertia that follows each particle's fitness, and with mutation.
type AHPSO struct {
	Motion
	MinInertia float64 `opt:"min_inertia" default:"0.4" min:"0" max:"2" doc:"The inertia of the fittest particle."`
	MaxInertia float64 `opt:"max_inertia" default:"0.9" min:"0" max:"2" doc:"The inertia of particles that are no fitter than the mean."`
	Mutation   float64 `opt:"mutation" default:"0.2" min:"0" max:"1" doc:"The probability, in each iteration, that a particle has one coordinate redrawn."`
}

// Plan implements Search. Each coordinate moves by v = w v + C1 r1 (pbest - x) + C2 r2 (gbest - x).
// Velocities start uniform within ±Speed and stay there.
func (a *AHPSO) Plan(rng *rand.Rand) search.Plan {
	var velocity learn.Matrix
	return a.newPlan(rng, func(p *population) {
		if p.iteration == 1 {
			velocity = learn.NewMatrix(p.points.Rows, p.points.Cols)
			for i := range velocity.Data {
				velocity.Data[i] = a.Speed * drawSigned(rng)
			}
		}
		least, mean := summarizeFitness(p.fitness)
		globalBest := p.best.Row(p.leader)
		for i, f := range p.fitness {
			w, x, v, ownBest := a.computeInertia(f, least, mean), p.points.Row(i), velocity.Row(i), p.best.Row(i)
			for j := range x {
				r1, r2 := rng.Float64(), rng.Float64()
				v[j] = clip(float64(w*v[j])+float64(a.C1*r1*(ownBest[j]-x[j]))+float64(a.C2*r2*(globalBest[j]-x[j])), -a.Speed, a.Speed)
				x[j] += v[j]
			}
			if a.Mutation > 0 && rng.Float64() < a.Mutation {
				j := rng.IntN(len(x))
				x[j] = rng.Float64()
			}
		}
	})
}

// summarizeFitness leaves out the particles that failed. It sums the excess over the
// least, so that equal values have exactly that mean.
func summarizeFitness(fitness []float64) (least, mean float64) {
	least = slices.Min(fitness)
	excess, count := 0.0, 0.0
	for _, f := range fitness {
		if !math.IsInf(f, 1) {
			excess, count = excess+(f-least), count+1
		}
	}
	return least, least + excess/count
}

func (a *AHPSO) computeInertia(f, least, mean float64) float64 {
	switch {
	case !(f <= mean): // Also when all failed, and the mean is NaN.
		return a.MaxInertia
	case f == least:
		return a.MinInertia
	}
	return a.MinInertia + (a.MaxInertia-a.MinInertia)*(f-least)/(mean-least)
}
