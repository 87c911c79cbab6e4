package graph

import (
	"slices"

	"assay/runner/stage"
)

// Task is the pending nodes that one trial is the first to need, as positions in
// Graph.Nodes.
type Task []int

// Partition is a graph's pending nodes, divided for several machines.
type Partition struct {
	// Phases holds each pending node once. The tasks of a phase can run anywhere, in any
	// order. If several tasks need what one stage learns, that is in a phase before them.
	Phases [][]Task
	// Shared lists the nodes whose data more than one task may read.
	Shared []int
}

// isFitted reports whether the node's Record saves work when its data is recomputed.
func (n *Node) isFitted() bool {
	kind := n.Stage.Kind
	return kind == stage.KindFitter || kind == stage.KindResampler || kind == stage.KindLearner
}

// Partition divides the pending nodes.
func (g *Graph) Partition() Partition {
	var d Partition
	shared, early := make([]bool, len(g.Nodes)), make([]bool, len(g.Nodes))
	for i, n := range slices.Backward(g.Nodes) {
		if shared[i] {
			d.Shared = append(d.Shared, i)
			early[i] = early[i] || n.Record == nil && n.isFitted()
		}
		for _, input := range n.listDependencies() {
			shared[input.index] = shared[input.index] || shared[i] || input.Trial != n.Trial
			early[input.index] = early[input.index] || early[i]
		}
	}
	for _, first := range []bool{true, false} {
		var phase []Task
		var last *Trial
		// The nodes that a trial was the first to use are adjacent.
		for i, n := range g.Nodes {
			if n.Record != nil || early[i] != first {
				continue
			}
			if n.Trial != last {
				phase, last = append(phase, nil), n.Trial
			}
			phase[len(phase)-1] = append(phase[len(phase)-1], i)
		}
		if len(phase) > 0 {
			d.Phases = append(d.Phases, phase)
		}
	}
	return d
}
