// Package spreading implements label spreading (Zhou, Bousquet, Lal, Weston and Schölkopf, 2004)
// on the symmetric k-nearest-neighbour graph.
package spreading

import (
	"context"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/neighbor"
	"assay/learn/vec"
)

const (
	// tolerance is the largest change of any probability at which the iteration stops.
	tolerance     = 1e-5
	maxIterations = 1000
	rowsPerTask   = 4096
)

// Problem is a table whose first rows are labelled.
type Problem struct {
	// X is finite. Its first len(Y) rows have the classes Y, and Weights if that is not nil.
	X          learn.Matrix
	Y, Weights []float64
	ClassCount int
	K          int
	// Alpha, from 0 to below 1, is the fraction of a row's scores that comes from its neighbours.
	Alpha float64
}

// Fit iterates F = Alpha S F + (1 - Alpha) Y, where S is the normalised adjacency matrix.
// A row that no label reaches gets the class frequencies of the labelled rows.
func Fit(ctx context.Context, p Problem) (*Model, error) {
	neighbors, err := neighbor.Graph(ctx, p.X, p.K)
	if err != nil {
		return nil, err
	}
	seeds, prior := make([]float64, len(p.Y)), make([]float64, p.ClassCount)
	for i, y := range p.Y {
		seeds[i] = 1
		if p.Weights != nil {
			seeds[i] = p.Weights[i]
		}
		prior[int(y)] += seeds[i]
	}
	scores, err := p.iterate(ctx, buildEdges(neighbors, p.X.Rows), seeds)
	if err != nil {
		return nil, err
	}
	for i := range scores.Rows {
		if vec.Sum(scores.Row(i)) == 0 {
			copy(scores.Row(i), prior)
		}
		normalizeRow(scores.Row(i))
	}
	return &Model{X: p.X, Probabilities: scores, K: p.K}, nil
}

type edge struct {
	target int32
	weight float64
}

// buildEdges returns each row's entries of S = D^-1/2 W D^-1/2, where W = A + Aᵀ and A is the
// adjacency matrix of neighbors. Mutual neighbours so have twice the weight.
func buildEdges(neighbors neighbor.Result, rowCount int) [][]edge {
	degrees := slices.Repeat([]int{neighbors.K}, rowCount)
	for _, target := range neighbors.Index {
		degrees[target]++
	}
	edges, storage := make([][]edge, rowCount), make([]edge, 2*len(neighbors.Index))
	for i, degree := range degrees {
		edges[i], storage = storage[:0:degree], storage[degree:]
	}
	for i := range rowCount {
		targets, _ := neighbors.Row(i)
		for _, j := range targets {
			weight := 1 / math.Sqrt(float64(degrees[i]*degrees[j]))
			edges[i], edges[j] = append(edges[i], edge{j, weight}), append(edges[j], edge{int32(i), weight})
		}
	}
	for i, row := range edges {
		slices.SortFunc(row, func(a, b edge) int { return int(a.target - b.target) })
		merged := row[:0]
		for _, e := range row {
			if last := len(merged) - 1; last >= 0 && merged[last].target == e.target {
				merged[last].weight += e.weight
			} else {
				merged = append(merged, e)
			}
		}
		edges[i] = merged
	}
	return edges
}

// iterate returns F, up to a factor. Convergence is tested on each row's proportions, since
// the scores of a row far from every label are tiny but still decide its class.
func (p Problem) iterate(ctx context.Context, edges [][]edge, seeds []float64) (learn.Matrix, error) {
	scores, next := learn.NewMatrix(p.X.Rows, p.ClassCount), learn.NewMatrix(p.X.Rows, p.ClassCount)
	hasChanged := make([]bool, p.X.Rows)
	for range maxIterations {
		err := par.Chunks(ctx, p.X.Rows, rowsPerTask, func(_, lo, hi int) error {
			for i := lo; i < hi; i++ {
				row := next.Row(i)
				for class := range row {
					sum := 0.0
					for _, e := range edges[i] {
						sum += float64(e.weight * scores.Data[int(e.target)*p.ClassCount+class])
					}
					row[class] = float64(p.Alpha * sum)
				}
				if i < len(seeds) {
					row[int(p.Y[i])] += seeds[i]
				}
				hasChanged[i] = differInProportions(scores.Row(i), row)
			}
			return nil
		})
		scores, next = next, scores
		if err != nil || !slices.Contains(hasChanged, true) {
			return scores, err
		}
	}
	return scores, nil
}

func differInProportions(before, after []float64) bool {
	totalBefore, totalAfter := vec.Sum(before), vec.Sum(after)
	if totalBefore == 0 {
		return totalAfter > 0
	}
	for class := range after {
		if math.Abs(after[class]/totalAfter-before[class]/totalBefore) > tolerance {
			return true
		}
	}
	return false
}

func normalizeRow(row []float64) {
	total := vec.Sum(row)
	for class := range row {
		row[class] /= total
	}
}
