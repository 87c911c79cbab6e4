package graph

import "slices"

// Bounds on each list of a dataCache. Between the two node counts, the value count applies.
const (
	minRetainedNodes, maxRetainedNodes = 4, 256
	maxValuesAfterSplit                = 16 << 20
)

// dataCache keeps the data of shared nodes between a Scheduler's requests. It has two
// least-recently-used lists: data from before a split serves the whole job, and must not
// be evicted by data that serves one repeat.
type dataCache struct {
	isShared                map[int]bool
	beforeSplit, afterSplit lruList
}

// lruList has the most recently used entry last.
type lruList struct {
	entries []lruEntry
	// capacity is the number of table values that still fit.
	capacity int
}

type lruEntry struct {
	node       *Node
	valueCount int
}

func newDataCache(sharedNodes []int) *dataCache {
	c := &dataCache{isShared: map[int]bool{}}
	c.beforeSplit.capacity, c.afterSplit.capacity = maxRetainedValues, maxValuesAfterSplit
	for _, index := range sharedNodes {
		c.isShared[index] = true
	}
	return c
}

// retain holds a reference to a shared node until it is evicted, and then calls release.
// A nil dataCache retains nothing.
func (c *dataCache) retain(n *Node, valueCount int, release func(*Node)) {
	if c == nil || !c.isShared[n.index] || valueCount == 0 {
		return
	}
	list := &c.afterSplit
	if n.Stage.Split == nil {
		list = &c.beforeSplit
	}
	if i := slices.IndexFunc(list.entries, func(e lruEntry) bool { return e.node == n }); i >= 0 {
		list.entries = slices.Delete(list.entries, i, i+1)
	} else {
		n.referenceCount++
		list.capacity -= valueCount
	}
	list.entries = append(list.entries, lruEntry{n, valueCount})
	for len(list.entries) > maxRetainedNodes || len(list.entries) > minRetainedNodes && list.capacity < 0 {
		evicted := list.entries[0]
		list.entries = list.entries[1:]
		list.capacity += evicted.valueCount
		release(evicted.node)
	}
}

// countValues returns the number of table values in the node's data.
func (n *Node) countValues() int {
	if n.data.Dataset == nil {
		return 0
	}
	return n.data.Len() * len(n.data.Columns)
}
