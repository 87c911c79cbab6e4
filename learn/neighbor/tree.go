package neighbor

import (
	"context"

	"assay/internal/par"
	"assay/learn"
)

const (
	leafRows       = 16
	queriesPerTask = 512
	// cachedRows is the size of tree past which it pays to take nearby queries together.
	cachedRows = 1 << 15
)

// treeTraversal is a search of a k-d tree for one query at a time.
type treeTraversal struct {
	*search
	kdTree
	// points holds the base's rows in the tree's order, with zeros up to four columns.
	points learn.Matrix

	query, self int32
	target      []float64
	// corner is the point nearest to target in the cell that is being visited. No row
	// of the cell is nearer in any column, and rounding keeps that order. So its
	// distance is an exact bound.
	corner []float64
}

// searchTree answers queries from a k-d tree of the base's rows.
func (s *search) searchTree(ctx context.Context, rows, queries []int32) error {
	d, err := buildKDTree(ctx, s.base, rows, leafRows)
	if err != nil {
		return err
	}
	if !s.graph && len(rows) > cachedRows { // A graph's queries are the rows, so already in order.
		if _, err := buildKDTree(ctx, s.queries, queries, queriesPerTask); err != nil {
			return err
		}
	}
	points := learn.NewMatrix(len(rows), max(4, s.base.Cols))
	for i, row := range rows {
		copy(points.Row(i), s.base.Row(int(row)))
	}
	bounds := computeBoundingBox(s.base, rows)
	return par.Chunks(ctx, len(queries), queriesPerTask, func(_, lo, hi int) error {
		// Padding keeps two workers' scratch off one cache line.
		scratch := make([]float64, 2*points.Cols+16)
		w := treeTraversal{search: s, kdTree: d, points: points, self: -1, target: scratch[:points.Cols], corner: scratch[points.Cols:][:points.Cols]}
		for _, w.query = range queries[lo:hi] {
			if s.graph {
				w.self = w.query
			}
			for j, v := range s.queries.Row(int(w.query)) {
				w.target[j], w.corner[j] = v, min(max(v, bounds.low[j]), bounds.high[j])
			}
			w.visitNode(1)
		}
		return nil
	})
}

func (w *treeTraversal) visitNode(node int) {
	if node >= len(w.splits) {
		w.scanLeaf(w.rowRange(node))
		return
	}
	c := &w.splits[node]
	near, far, edge := 2*node, 2*node+1, c.high
	if v := w.target[c.column]; v-c.low > c.high-v {
		near, far, edge = far, near, c.low
	}
	w.visitNode(near)
	before := w.corner[c.column]
	w.corner[c.column] = edge
	if squaredDistance(w.target, w.corner) <= w.farthestDistance(w.query) {
		w.visitNode(far)
	}
	w.corner[c.column] = before
}

// scanLeaf measures a whole leaf before it offers any row, so that the arithmetic does
// not wait on mispredicted branches.
func (w *treeTraversal) scanLeaf(lo, hi int) {
	var near [leafRows + 1]keyedRow
	n, worst, points := 0, w.farthestDistance(w.query), w.points.Slice(lo, hi).Data
	for _, row := range w.rows[lo:hi] {
		var d float64
		if len(w.target) == 4 {
			d = squaredDistance4((*[4]float64)(w.target), (*[4]float64)(points))
		} else {
			d = squaredDistance(w.target, points)
		}
		near[n], points = keyedRow{d, row}, points[len(w.target):]
		n += boolToInt(d <= worst)
	}
	for _, c := range near[:n] {
		if c.row != w.self {
			w.insertCandidate(w.query, c.row, c.key)
		}
	}
}
