// Package smote balances classes with SMOTE (Chawla and others, 2002) and cleans
// their borders by removing Tomek links (Tomek, 1976).
package smote

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"assay/learn"
	"assay/learn/neighbor"
)

// Set is labelled rows, of which the last len(Parents) are synthetic.
type Set struct {
	X learn.Matrix
	Y []float64
	// Parents holds the row that each synthetic one started from, and the neighbour
	// that it moved towards.
	Parents [][2]int
	// neighborDistances holds each original row's distance to the nearest of its class, or +Inf if
	// the class was not oversampled.
	neighborDistances []float64
}

// CountClasses returns the number of rows in each of the classes.
func CountClasses(y []float64, classes int) []int {
	counts := make([]int, classes)
	for _, class := range y {
		counts[int(class)]++
	}
	return counts
}

// RequiredCounts returns how many rows Oversample adds to each class. A class with fewer
// than two rows has no neighbour to move towards, and gets none.
func RequiredCounts(counts []int) (required []int, total int) {
	required = make([]int, len(counts))
	largest := slices.Max(counts)
	for class, n := range counts {
		if n >= 2 {
			required[class] = largest - n
			total += required[class]
		}
	}
	return required, total
}

// Oversample brings each class up to the size of the largest. A new row is
// x + u (neighbour - x), for a random row x of the class, a random one of its k
// nearest in the class, and u uniform in [0, 1). In a small class, k shrinks.
func Oversample(ctx context.Context, x learn.Matrix, y []float64, classes, k int, rng *rand.Rand) (Set, error) {
	required, total := RequiredCounts(CountClasses(y, classes))
	if total == 0 {
		return Set{X: x, Y: y}, nil
	}
	members := make([][]int, classes)
	for i, class := range y {
		members[int(class)] = append(members[int(class)], i)
	}
	s := Set{X: learn.NewMatrix(x.Rows+total, x.Cols), Y: slices.Grow(slices.Clone(y), total), Parents: make([][2]int, 0, total)}
	copy(s.X.Data, x.Data)
	s.neighborDistances = slices.Repeat([]float64{math.Inf(1)}, x.Rows)
	for class, rows := range members {
		if required[class] == 0 {
			continue
		}
		graph, err := neighbor.Graph(ctx, x.TakeRows(rows), k)
		if err != nil {
			return Set{}, err
		}
		for i, row := range rows {
			s.neighborDistances[row] = graph.Distance[i*graph.K]
		}
		for range required[class] {
			edge := rng.IntN(len(graph.Index))
			from, to := rows[edge/graph.K], rows[graph.Index[edge]]
			interpolate(s.X.Row(len(s.Y)), x.Row(from), x.Row(to), rng.Float64())
			s.Y, s.Parents = append(s.Y, float64(class)), append(s.Parents, [2]int{from, to})
		}
	}
	return s, nil
}

// interpolate sets out to a + u (b - a). Taking the step in halves keeps it finite.
func interpolate(out, a, b []float64, u float64) {
	for j := range out {
		half := float64(u * (float64(b[j]/2) - float64(a[j]/2)))
		out[j] = a[j] + half + half
	}
}
