package tune

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/learn/search"
	"assay/runner/stage"
)

// maxCandidates is the most candidates that one search may try.
const maxCandidates = 1_000_000

// Search is a way for tune to choose candidates. Register one as a stage's options are.
type Search interface {
	// Plan starts a run in the unit cube. It draws from rng only when points are proposed.
	Plan(rng *rand.Rand) search.Plan
}

// Swarm is the options of the searches that move a population.
type Swarm struct {
	Particles  int `opt:"particles" default:"20" min:"1" max:"5000" doc:"The size of the population: the candidates in each iteration."`
	Iterations int `opt:"iterations" default:"30" min:"1" max:"100000" doc:"The iterations, the random start included. particles x iterations is at most 1,000,000."`
}

// Check implements config.Checker.
func (s *Swarm) Check() error {
	if s.Particles*s.Iterations > maxCandidates {
		return stage.Errorf("iterations", "%d particles x %d iterations is more than the %d candidates that a search may try", s.Particles, s.Iterations, maxCandidates)
	}
	return nil
}

// population is the state of a swarm between two iterations.
type population struct {
	// points holds each particle's position, and fitness its loss there.
	points  learn.Matrix
	fitness []float64
	// best and bestFitness hold the best position that each particle has had.
	best        learn.Matrix
	bestFitness []float64
	// leader is the particle with the best position of all.
	leader int
	// iteration counts the moves from 1, and progress goes from 0 in the first to 1 in the last.
	iteration int
	progress  float64
}

// newPlan starts at uniform random points, and then calls move to rewrite them in each
// iteration. Positions are clipped to the cube afterwards.
func (s *Swarm) newPlan(rng *rand.Rand, move func(*population)) search.Plan {
	p := &population{}
	return search.Plan{Points: s.Particles, Iterations: s.Iterations, Propose: func(iteration int, points learn.Matrix, fitness []float64) {
		if iteration == 0 {
			drawUniform(points.Data, rng)
			p.best = learn.Matrix{Rows: points.Rows, Cols: points.Cols, Data: slices.Clone(points.Data)}
			p.bestFitness = slices.Repeat([]float64{math.Inf(1)}, points.Rows)
			return
		}
		p.points, p.fitness, p.iteration = points, fitness, iteration
		p.progress = float64(iteration-1) / float64(max(s.Iterations-2, 1))
		p.updateBest()
		move(p)
		for i, x := range points.Data {
			points.Data[i] = clip(x, 0, 1)
		}
	}}
}

// updateBest records the last iteration. A tie keeps the earlier point.
func (p *population) updateBest() {
	for i, f := range p.fitness {
		if f < p.bestFitness[p.leader] {
			p.leader = i
		}
		if f < p.bestFitness[i] {
			p.bestFitness[i] = f
			copy(p.best.Row(i), p.points.Row(i))
		}
	}
}

// rankByFitness returns the indices of fitness from the least. Ties keep their order.
func rankByFitness(fitness []float64) []int {
	ranking := fold.Sequence(len(fitness))
	slices.SortStableFunc(ranking, func(a, b int) int { return cmp.Compare(fitness[a], fitness[b]) })
	return ranking
}

// cubeCenter is the origin for the update rules that scale a position. They favour the
// origin, and the centre of each range is a better guess than its lower end.
const cubeCenter = 0.5

func drawUniform(values []float64, rng *rand.Rand) {
	for i := range values {
		values[i] = rng.Float64()
	}
}

// drawSigned returns a uniform number from -1 to 1.
func drawSigned(rng *rand.Rand) float64 { return 2*float64(rng.Float64()) - 1 }

func clip(v, lo, hi float64) float64 { return max(lo, min(v, hi)) }
