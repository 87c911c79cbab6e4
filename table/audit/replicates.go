package audit

import (
	"context"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/fold"
	"assay/learn/neighbor"
	"assay/learn/vec"
)

const (
	// neighborCount reaches past the largest cluster of replicates.
	neighborCount = maxReplicates + 4
	// probeCount is the number of rows whose neighbours decide whether there are replicates.
	probeCount = 300
	// minGapRatio is the least ratio of the distance to the nearest other row to the distance to
	// the farthest replicate.
	minGapRatio = 2.5
	// treeDimensions is few enough for the neighbour search to use its k-d tree on a large table.
	treeDimensions = 6
)

// findReplicates returns the clusters of rows that are far nearer to each other than the density
// of the other rows explains, as laboratory replicates are.
func findReplicates(ctx context.Context, columns []*profile, rows []int) ([][]int, error) {
	if len(rows) < minRows {
		return nil, nil
	}
	columns = sampleItems(columns, maxSignals)
	probedRows := selectSlab(columns[0], rows, len(columns))
	points := buildQuantileMatrix(ctx, columns, probedRows)
	radius, err := estimateReplicateRadius(ctx, points)
	if err != nil || radius == 0 {
		return nil, err
	}
	if len(probedRows) < len(rows) {
		points = buildQuantileMatrix(ctx, columns, rows)
	}
	searched := points
	if points.Rows > maxSampleRows {
		searched = projectColumns(points, treeDimensions)
	}
	graph, err := neighbor.Graph(ctx, searched, neighborCount)
	if err != nil {
		return nil, err
	}
	sets := newDisjointSets(len(rows))
	for i := range rows {
		candidates, _ := graph.Row(i)
		for _, j := range candidates {
			if computeSquaredDistance(points.Row(i), points.Row(int(j))) <= radius*radius {
				sets.merge(i, int(j))
			}
		}
	}
	var clusters [][]int
	for _, members := range sets.listClusters() {
		// Neighbouring clusters may chain. A much larger one is a dense region.
		if len(members) <= max(maxReplicates, len(rows)/20) {
			clusters = append(clusters, learn.Take(rows, members))
		}
	}
	return clusters, nil
}

// selectSlab returns at most about maxSampleRows rows that are adjacent in one column. Unlike a
// random sample, it keeps replicates together. With many columns, the distance to the nearest
// rows barely depends on the row count, so a thinner slab serves.
func selectSlab(c *profile, rows []int, columnCount int) []int {
	const sampleValues, minSlabFraction = 160_000, 16
	size := min(max(sampleValues/columnCount, len(rows)/minSlabFraction), maxSampleRows)
	if len(rows) <= 2*size {
		return rows
	}
	middle, halfWidth := len(c.sample)/2, max(len(c.sample)*size/len(rows)/2, 1)
	low, high := c.sample[middle-halfWidth], c.sample[middle+halfWidth]
	slab := selectRowsWithin(c.Values, rows, low, high)
	return slab[:min(len(slab), 2*size)]
}

func buildQuantileMatrix(ctx context.Context, columns []*profile, rows []int) learn.Matrix {
	const chunkRows = 1024
	m := learn.NewMatrix(len(rows), len(columns))
	// The only error is ctx.Err, which the neighbour search reports.
	_ = par.Chunks(ctx, len(rows), chunkRows, func(_, lo, hi int) error {
		for j, c := range columns {
			for i, v := range newSignal(c, rows[lo:hi]).values {
				m.Data[(lo+i)*m.Cols+j] = v
			}
		}
		return nil
	})
	return m
}

// projectColumns projects m onto at most width columns, by adding those that are width apart.
func projectColumns(m learn.Matrix, width int) learn.Matrix {
	out := learn.NewMatrix(m.Rows, min(width, m.Cols))
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			out.Row(i)[j%width] += v
		}
	}
	return out
}

func computeSquaredDistance(a, b []float64) float64 {
	sum := 0.0
	for j, v := range a {
		sum += float64((v - b[j]) * (v - b[j]))
	}
	return sum
}

// gap is a jump in the sorted distances from a row to its neighbours.
type gap struct {
	inner, outer float64
	// probability is that of so large a jump among independent rows.
	probability float64
}

// estimateReplicateRadius returns the distance within which rows are replicates, or 0 if there
// are none. Among independent rows of intrinsic dimension q, the m-th nearest neighbour is within
// a fraction t of the next one's distance with probability t^(mq). The table has replicates if
// improbable gaps are much more frequent than that.
func estimateReplicateRadius(ctx context.Context, points learn.Matrix) (float64, error) {
	probes := points.TakeRows(sampleItems(fold.Sequence(points.Rows), probeCount))
	neighbors, err := neighbor.Search(ctx, points, probes, neighborCount+1)
	if err != nil || neighbors.K <= neighborCount {
		return 0, err
	}
	// The dimension follows from the growth of the distance as the neighbour count doubles.
	growths := make([]float64, probes.Rows)
	for i := range growths {
		_, distances := neighbors.Row(i)
		growths[i] = vec.StandardLog(distances[neighborCount] / distances[neighborCount/2])
	}
	dimension := min(math.Ln2/max(computeMedian(growths), 1e-9), float64(points.Cols))
	gaps := make([]gap, probes.Rows)
	for i := range gaps {
		_, distances := neighbors.Row(i) // Index 0 is the probe itself.
		gaps[i].probability = 1
		for m := 1; m < maxReplicates; m++ {
			inner, outer := distances[m], distances[m+1]
			probability := vec.Pow(inner/outer, float64(m)*dimension)
			if inner > 0 && outer >= minGapRatio*inner && probability < gaps[i].probability {
				gaps[i] = gap{inner, outer, probability}
			}
		}
	}
	for _, level := range []float64{0.1, 0.01, 0.0001} {
		var inner, outer []float64
		for _, g := range gaps {
			if g.probability <= level {
				inner, outer = append(inner, g.inner), append(outer, g.outer)
			}
		}
		// Each row has several ranks to pass at, and gaps come in pairs of mutual neighbours.
		// At the widest level, minGapRatio leaves little more than the first rank.
		expected := float64(min(3*level, 0.15) * float64(len(gaps)))
		if float64(len(inner)) >= expected+float64(2*math.Sqrt(expected))+6 {
			typical := computeMedian(inner)
			return min(3*typical, math.Sqrt(typical*computeMedian(outer))*1.2), nil
		}
	}
	return 0, nil
}

// computeMedian sorts values, and returns the middle one.
func computeMedian(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
