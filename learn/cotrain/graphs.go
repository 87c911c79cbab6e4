package cotrain

import (
	"context"
	"slices"
	"sync"

	"assay/learn/fold"
	"assay/learn/neighbor"
)

// maxCachedEdges bounds what one Graphs holds, to about 50 MB.
const maxCachedEdges = 1 << 22

// Graphs keeps Edited's neighbour graphs, which do not depend on the learners. It serves
// any number of runs at once, if they have the same Pool and Views.
type Graphs struct {
	mu     sync.Mutex
	cached []cachedGraph
	edges  int
}

type cachedGraph struct {
	view, k  int
	labelled []float64
	graph    neighbor.Result
}

// getOrBuild returns the graph of a run's labelled rows and pool, in one view. g may be nil.
func (g *Graphs) getOrBuild(ctx context.Context, r *run, view, k int) (neighbor.Result, error) {
	build := func() (neighbor.Result, error) {
		return neighbor.Graph(ctx, r.stackRows(fold.Sequence(r.Pool.Rows), r.Views[view].Columns), k)
	}
	if g == nil {
		return build()
	}
	g.mu.Lock()
	kept := g.cached
	g.mu.Unlock()
	for _, e := range kept {
		if e.view == view && e.k == k && slices.Equal(e.labelled, r.Train.X.Data) {
			return e.graph, nil
		}
	}
	// Two runs may both build a graph, which is better than one of them waiting.
	graph, err := build()
	g.mu.Lock()
	defer g.mu.Unlock()
	if err == nil && g.edges+len(graph.Index) <= maxCachedEdges {
		g.cached, g.edges = append(g.cached, cachedGraph{view, k, r.Train.X.Data, graph}), g.edges+len(graph.Index)
	}
	return graph, err
}
