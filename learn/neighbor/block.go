package neighbor

import (
	"context"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
)

// boundingBox bounds some rows in each column.
type boundingBox struct{ low, high []float64 }

func computeBoundingBox(x learn.Matrix, rows []int32) boundingBox {
	low, high := slices.Clone(x.Row(int(rows[0]))), slices.Clone(x.Row(int(rows[0])))
	for _, row := range rows[1:] {
		for j, v := range x.Row(int(row)) {
			if v < low[j] {
				low[j] = v
			}
			if v > high[j] {
				high[j] = v
			}
		}
	}
	return boundingBox{low, high}
}

// squaredGap returns a squared distance that no row of a and row of b are nearer than, even
// after rounding.
func (a boundingBox) squaredGap(b boundingBox) float64 {
	inA, inB := make([]float64, len(a.low)), make([]float64, len(a.low))
	for j := range inA {
		inA[j] = min(max(b.low[j], a.low[j]), a.high[j])
		inB[j] = min(max(inA[j], b.low[j]), b.high[j])
	}
	return squaredDistance(inA, inB)
}

// block is a large leaf of a k-d tree, or part of one. Its rows lie together, so that
// a grid fitted to it is fine even if the data as a whole are spread wide.
type block struct {
	rows []int32
	boundingBox
	// All rows but a few outliers are within radius of center.
	center []float64
	radius float64
}

// dissimilarity is small for blocks that have a similar center and radius.
func (b *block) dissimilarity(other *block) float64 {
	return Distance(b.center, other.center) + math.Abs(b.radius-other.radius)
}

const (
	sampleRows = 16
	// A cluster ends at clusterSpan times the spacing of the sample at its centre.
	clusterSpan = 50
	// maxClusters bounds the parts of one leaf.
	maxClusters = 32
	// maxOutliers is the number that costs less to measure against every row than to
	// put in a block of their own.
	maxOutliers = 8
)

// splitIntoBlocks cuts rows into blocks of at most size.
func splitIntoBlocks(ctx context.Context, x learn.Matrix, rows []int32, size int) ([]block, error) {
	d, err := buildKDTree(ctx, x, rows, size)
	if err != nil {
		return nil, err
	}
	parts := make([][]block, d.leafCount())
	err = par.For(ctx, len(parts), func(_, i int) error {
		lo, hi := d.rowRange(len(parts) + i)
		for rest := rows[lo:hi]; len(rest) > 0; {
			b := extractCluster(x, rest, max(sampleRows, (hi-lo)/maxClusters))
			parts[i], rest = append(parts[i], b), rest[len(b.rows):]
		}
		return nil
	})
	return slices.Concat(parts...), err
}

// extractCluster returns a block of the first rows, after reordering them. That is usually
// all of them. But if least or more lie together and others lie far off, one grid
// could not tell the former apart, so the others are left for another block.
func extractCluster(x learn.Matrix, rows []int32, least int) block {
	// In sorted data, such as a well log, each row would displace the one before.
	var random linearCongruential
	for i := range rows {
		j := random.nextBelow(i + 1)
		rows[i], rows[j] = rows[j], rows[i]
	}
	center, spacing := findDensestRow(x, rows[:min(len(rows), sampleRows)])
	inside, reach, reachAll := 0, 0.0, 0.0
	for i, row := range rows {
		d := Distance(x.Row(int(row)), center)
		reachAll = max(reachAll, d)
		if d <= clusterSpan*spacing {
			rows[i], rows[inside] = rows[inside], row
			inside, reach = inside+1, max(reach, d)
		}
	}
	if inside < least {
		reach = reachAll
	} else if len(rows)-inside > maxOutliers {
		rows = rows[:inside]
	}
	return block{rows, computeBoundingBox(x, rows), center, reach}
}

// findDensestRow returns the row that is closest to its second nearest, and that distance.
// Equal rows do not count.
func findDensestRow(x learn.Matrix, sample []int32) (center []float64, spacing float64) {
	least := math.Inf(1)
	for _, row := range sample {
		first, second := math.Inf(1), math.Inf(1)
		for _, other := range sample {
			if d := squaredDistance(x.Row(int(row)), x.Row(int(other))); d > 0 {
				first, second = min(first, d), min(second, max(first, d))
			}
		}
		if center == nil || second < least {
			center, least = x.Row(int(row)), second
		}
	}
	return center, math.Sqrt(least)
}
