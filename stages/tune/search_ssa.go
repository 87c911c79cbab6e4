package tune

import (
	"math"
	"math/rand/v2"

	"assay/learn/search"
	"assay/learn/vec"
	"assay/runner/stage"
)

func init() {
	stage.Register[SSA]("ssa", "A search for tune: the sparrow search algorithm, with producers, scroungers and scouts.")
}

// SSA is the sparrow search algorithm (Xue and Shen, 2020).
type SSA struct {
	Swarm
	Producers float64 `opt:"producers" default:"20%" above:"0" max:"1" doc:"The fraction of the fittest candidates, which lead the others."`
	Scouts    float64 `opt:"scouts" default:"20%" min:"0" max:"1" doc:"The probability that a candidate moves towards the best one instead."`
	Safety    float64 `opt:"safety" default:"0.8" min:"0" max:"1" doc:"The probability that producers contract in an iteration, and do not jump."`
}

// Plan implements Search. All three roles move from their personal bests within one
// iteration, so that each iteration costs one evaluation for each candidate.
func (s *SSA) Plan(rng *rand.Rand) search.Plan {
	const jumpScale = 0.1 // The paper's unit normal jump, as a fraction of each range.
	return s.newPlan(rng, func(p *population) {
		ranking := rankByFitness(p.bestFitness)
		best, worst := p.best.Row(ranking[0]), p.best.Row(ranking[len(ranking)-1])
		producerCount, isSafe := int(math.Ceil(s.Producers*float64(len(ranking)))), rng.Float64() < s.Safety
		for index, i := range ranking {
			x, own, rank := p.points.Row(i), p.best.Row(i), float64(index+1)
			isScout, jump := rng.Float64() < s.Scouts, float64(jumpScale*vec.DrawNormal(rng))
			contraction, offset := vec.Exp(-rank/((1-float64(rng.Float64()))*float64(s.Iterations))), 0.0
			for j := range x {
				offset += math.Copysign(own[j]-best[j], drawSigned(rng)) / float64(len(x))
			}
			for j := range x {
				switch {
				case isScout && index == 0:
					x[j] = own[j] + float64(drawSigned(rng)*math.Abs(own[j]-worst[j]))
				case isScout:
					x[j] = best[j] + float64(vec.DrawNormal(rng)*math.Abs(own[j]-best[j]))
				case index < producerCount && isSafe:
					x[j] = cubeCenter + float64((own[j]-cubeCenter)*contraction)
				case index < producerCount:
					x[j] = own[j] + jump
				case index >= len(ranking)/2:
					x[j] = cubeCenter + float64(jump*vec.Exp((worst[j]-own[j])/(rank*rank)))
				default:
					x[j] = best[j] + offset
				}
			}
		}
	})
}
