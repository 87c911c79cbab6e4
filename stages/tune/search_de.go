package tune

import (
	"math/rand/v2"
	"slices"

	"assay/learn/search"
	"assay/runner/stage"
)

func init() {
	stage.Register[DE]("de", "A search for tune: differential evolution, in the form DE/rand/1/bin.")
}

// DE is differential evolution (Storn and Price, 1997).
type DE struct {
	Swarm
	Weight    float64 `opt:"weight" default:"0.5" above:"0" max:"2" doc:"The differential weight F, which scales the difference of two members."`
	Crossover float64 `opt:"crossover" default:"0.9" min:"0" max:"1" doc:"The probability CR that a coordinate comes from the mutant."`
}

// Check implements config.Checker.
func (d *DE) Check() error {
	if d.Particles < 4 {
		return stage.Errorf("particles", "must be >= 4 for differential evolution, got %d", d.Particles)
	}
	return d.Swarm.Check()
}

// Plan implements Search. The population is the personal bests, since a trial replaces
// its parent only if it is fitter.
func (d *DE) Plan(rng *rand.Rand) search.Plan {
	return d.newPlan(rng, func(p *population) {
		for i := range p.points.Rows {
			members := append(make([]int, 0, 4), i)
			for len(members) < 4 {
				if member := rng.IntN(p.points.Rows); !slices.Contains(members, member) {
					members = append(members, member)
				}
			}
			base, plus, minus := p.best.Row(members[1]), p.best.Row(members[2]), p.best.Row(members[3])
			trial, forced := p.points.Row(i), rng.IntN(p.points.Cols)
			copy(trial, p.best.Row(i))
			for j := range trial {
				if j == forced || rng.Float64() < d.Crossover {
					trial[j] = base[j] + float64(d.Weight*(plus[j]-minus[j]))
				}
			}
		}
	})
}
