package tune

import (
	"math/rand/v2"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/learn/search"
	"assay/runner/stage"
)

func init() {
	stage.Register[Grid]("grid", "A search for tune: every combination of evenly spaced values.")
}

// Grid is the grid search.
type Grid struct {
	Steps int `opt:"steps" default:"5" min:"2" max:"10000" doc:"The values to try in each range that has no steps of its own, both ends included. A grid has at most 1,000,000 points."`

	// sizes holds the number of values of each dimension, and order lists the dimensions
	// from the one that changes least often. Only bindSpace sets them.
	sizes, order []int
}

// bindSpace returns the grid over a space, with the axes that are costliest to change outermost.
func (g Grid) bindSpace(space *searchSpace) *Grid {
	for _, a := range space.axes {
		g.sizes = append(g.sizes, len(a.choices))
	}
	g.order = fold.Sequence(len(g.sizes))
	slices.SortStableFunc(g.order, func(i, j int) int { return space.axes[j].changeCost() - space.axes[i].changeCost() })
	return &g
}

func (g *Grid) countPoints() float64 {
	count := 1.0
	for _, size := range g.sizes {
		count *= float64(size)
	}
	return count
}

// Plan implements Search. It cuts each dimension into equal intervals, and tries their centres.
func (g *Grid) Plan(*rand.Rand) search.Plan {
	return search.Plan{Points: 1, Iterations: int(g.countPoints()), IgnoresFitness: true, Propose: func(index int, points learn.Matrix, _ []float64) {
		for _, j := range slices.Backward(g.order) {
			points.Data[j] = (float64(index%g.sizes[j]) + 0.5) / float64(g.sizes[j])
			index /= g.sizes[j]
		}
	}}
}
