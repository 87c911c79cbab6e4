package cotrain

import (
	"context"
	"math"

	"assay/internal/par"
	"assay/learn/distribution"
	"assay/learn/neighbor"
)

// Edited is Original with the cut-edge confidence of Zhang and Zhou (2011) in place of
// the learner's own: a label is trusted if the row's neighbours in the learner's view
// share it more often than chance would have them.
type Edited struct {
	Original
	// K is the number of neighbours, among the labelled rows and the pool.
	K int
	// Graphs, unless nil, shares work with other runs on the same Pool and Views.
	Graphs *Graphs
}

func (e Edited) startRun(ctx context.Context, r *run) (selectFunc, error) {
	// Rows change their labels but never move, so each graph serves every round.
	var graphs [2]neighbor.Result
	err := par.For(ctx, 2, func(_, i int) (err error) {
		graphs[i], err = e.Graphs.getOrBuild(ctx, r, i, e.K)
		return err
	})
	// The confidence rounds to 1 long before the score stops telling rows apart.
	return e.newSelector(r, distribution.NormalCDF, func(i int, predictions []rowPrediction, candidates []candidate) {
		classes := r.currentClasses(i, predictions)
		for k := range candidates {
			c := &candidates[k]
			index, distance := graphs[i].Row(len(r.Train.Y) + int(c.Row))
			c.priority = -cutEdgeScore(c.Class, r.Train.Prior[c.Class], classes, index, distance)
		}
	}), err
}

// currentClasses returns a class for each labelled row and each row of the pool: the one that
// learner i was trained with, else the one that it handed over, else its prediction.
func (r *run) currentClasses(i int, predictions []rowPrediction) []int32 {
	classes := make([]int32, 0, len(r.Train.Y)+r.Pool.Rows)
	for _, y := range r.Train.Y {
		classes = append(classes, int32(y))
	}
	for row, class := range r.learners[i].pseudoLabels {
		if class == noClass {
			class = r.learners[Second-i].pseudoLabels[row]
		}
		if class == noClass {
			class = predictions[row].class
		}
		classes = append(classes, class)
	}
	return classes
}

// cutEdgeScore returns (J - mu) / sigma, where J is the weight of a row's edges to
// neighbours of another class. It is 0 if the prior leaves nothing to chance.
func cutEdgeScore(class int32, prior float64, classes, neighbors []int32, distance []float64) float64 {
	var cut, sum, squares float64
	for k, other := range neighbors {
		w := 1 / (1 + distance[k])
		sum, squares = sum+w, squares+float64(w*w)
		if classes[other] != class {
			cut += w
		}
	}
	sigma := math.Sqrt(prior * (1 - prior) * squares)
	if sigma == 0 {
		return 0
	}
	return (cut - float64((1-prior)*sum)) / sigma
}
