package graph

import (
	"fmt"

	"assay/runner/cache"
	"assay/runner/stage"
)

// Encoded is a Record serialized for another machine that has the same graph.
type Encoded struct {
	// Node is a position in Graph.Nodes.
	Node   int
	Record []byte
}

// encodeRecord makes a Record that cannot be encoded a failure, as storing it would.
func (n *Node) encodeRecord() Encoded {
	record := *n.Record
	record.Report.Tables = record.Report.ListTables()
	data, err := stage.Marshal(&record)
	if err != nil {
		data, _ = stage.Marshal(n.newFailureRecord(err)) // A Failure always encodes.
	}
	return Encoded{n.index, data}
}

// Export returns the Records that the graph has: those of the trials that have nodes
// pending, and the rest.
func (g *Graph) Export() (needed, rest []Encoded) {
	needs := make([]bool, len(g.Nodes))
	for _, t := range g.Order {
		if len(t.PendingNodes()) > 0 {
			t.forEachNode(func(n *Node) { needs[n.index] = true })
		}
	}
	for i, n := range g.Nodes {
		switch {
		case n.Record == nil:
		case needs[i]:
			needed = append(needed, n.encodeRecord())
		default:
			rest = append(rest, n.encodeRecord())
		}
	}
	return needed, rest
}

// Import gives a node that has no Record another machine's, and keeps that in c. The
// node's data cannot be made from it afterwards.
func (g *Graph) Import(e Encoded, c *cache.Cache) error {
	n := g.Nodes[e.Node]
	err := n.importRecord(e, c)
	if err == nil {
		n.Record.dropReplayState()
		g.Spill.offload(n)
	}
	return err
}

func (n *Node) importRecord(e Encoded, c *cache.Cache) error {
	if n.Record != nil {
		return nil
	}
	if !n.DecodeRecord(e.Record) {
		return fmt.Errorf("the result of the stage %s cannot be decoded", n.Stage.Name)
	}
	if n.Record.Failure == nil {
		c.Put(n.findCacheShard(), n.Key, e.Record, false)
	}
	return nil
}

// Digest is equal for two graphs if they have the same nodes in the same order.
func (g *Graph) Digest() cache.Key {
	var h hasher
	for _, n := range g.Nodes {
		h = append(append(h, n.Key[:]...), byte(n.retention))
	}
	return h.sum()
}
