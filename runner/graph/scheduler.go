package graph

import (
	"container/heap"
	"context"
	"sync"

	"assay/internal/par"
	"assay/runner/cache"
	"assay/runner/stage"
	"assay/table"
)

// Scheduler computes nodes in dependency order, and frees each node's data after its last
// reader. A local run is one request for every pending node. A cluster worker makes one
// request per Task, from several goroutines, and those share Records and data.
type Scheduler struct {
	graph  *Graph
	cache  *cache.Cache
	memory *memoryGate
	// sharedData is nil if there will be no later request.
	sharedData *dataCache

	// mu guards every request, sharedData, and the scheduling fields of the nodes.
	mu sync.Mutex
}

// nodeState is a Node's part in scheduling.
type nodeState struct {
	// runLock guards the Record, and is held while data is computed.
	runLock sync.Mutex
	// data is valid while referenceCount is positive.
	data           stage.Data
	referenceCount int
	// step is set only while a request is being built.
	step *step
}

// request is a set of nodes to compute, with the nodes whose data they read.
type request struct {
	ready       stepQueue
	stepIsReady sync.Cond
	remaining   int
	// steps holds the unfinished steps, and nil for the finished ones.
	steps []*step
}

// step is one node within one request. It holds a reference to its node and to its dependencies.
type step struct {
	node         *Node
	index        int
	dependencies []*Node
	waitCount    int
	dependents   []*step
	onFinish     []func()
}

// Run computes the trials' pending nodes on the cores that ctx gives, and calls onTrial
// after each trial that had any. A node's failure goes into its Record, and into those
// downstream. The only error is ctx's. Call it once per graph.
func (g *Graph) Run(ctx context.Context, trials []*Trial, c *cache.Cache, onTrial func()) error {
	groups := make([][]*Node, len(trials))
	for i, t := range trials {
		groups[i] = t.PendingNodes()
	}
	return (&Scheduler{graph: g, cache: c, memory: newMemoryGate(memoryFraction * table.MemorySize())}).computeGroups(ctx, groups, par.Limit(ctx), onTrial)
}

// NewScheduler returns a Scheduler for the Tasks of p, which partitions an equal graph.
func (g *Graph) NewScheduler(p Partition) *Scheduler {
	return &Scheduler{graph: g, memory: newMemoryGate(memoryFraction * table.MemorySize()), sharedData: newDataCache(p.Shared)}
}

// Import gives a node that has no Record another machine's. Tasks may be running.
func (s *Scheduler) Import(e Encoded) error {
	n := s.graph.Nodes[e.Node]
	n.runLock.Lock()
	defer n.runLock.Unlock()
	return n.importRecord(e, nil)
}

// Compute returns the Records of a task, which it runs on the caller's goroutine. The only
// error is ctx's.
func (s *Scheduler) Compute(ctx context.Context, task Task) ([]Encoded, error) {
	nodes := make([]*Node, len(task))
	for i, index := range task {
		nodes[i] = s.graph.Nodes[index]
	}
	if err := s.computeGroups(ctx, [][]*Node{nodes}, 1, func() {}); err != nil {
		return nil, err
	}
	records := make([]Encoded, len(nodes))
	for i, n := range nodes {
		n.lock(ctx)
		records[i] = n.encodeRecord()
		n.runLock.Unlock()
	}
	return records, nil
}

// computeGroups gives each node its Record, and calls onGroup when a group has all of them.
func (s *Scheduler) computeGroups(ctx context.Context, groups [][]*Node, workerCount int, onGroup func()) error {
	r := s.newRequest(groups, onGroup)
	var workers sync.WaitGroup
	for range min(workerCount, r.remaining) - 1 {
		par.Reclaim(ctx)
		workers.Go(func() {
			defer par.Release(ctx)
			s.runSteps(ctx, r)
		})
	}
	s.runSteps(ctx, r)
	workers.Wait()

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, cancelled := range r.steps {
		if cancelled != nil {
			s.releaseReferences(cancelled)
		}
	}
	return ctx.Err()
}

func (s *Scheduler) newRequest(groups [][]*Node, onGroup func()) *request {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := &request{}
	r.stepIsReady.L = &s.mu
	for _, nodes := range groups {
		pendingCount := len(nodes)
		onFinish := func() {
			pendingCount--
			if pendingCount == 0 {
				onGroup()
			}
		}
		for _, n := range nodes {
			added := r.addStep(n)
			added.onFinish = append(added.onFinish, onFinish)
		}
	}
	for _, added := range r.steps {
		added.node.step = nil
	}
	r.remaining = len(r.steps)
	return r
}

// addStep returns the step of n, after adding those of the nodes whose data it needs.
func (r *request) addStep(n *Node) *step {
	if n.step != nil {
		return n.step
	}
	added := &step{node: n, index: len(r.steps), dependencies: n.listMissingDependencies()}
	n.step, r.steps = added, append(r.steps, added)
	n.referenceCount++
	for _, dependency := range added.dependencies {
		dependency.referenceCount++
		previous := r.addStep(dependency)
		previous.dependents = append(previous.dependents, added)
	}
	added.waitCount = len(added.dependencies)
	if added.waitCount == 0 {
		heap.Push(&r.ready, added)
	}
	return added
}

// listDependencies lists the nodes whose data n reads when it is computed.
func (n *Node) listDependencies() []*Node {
	if n.start == nil {
		return n.inputs
	}
	return append([]*Node{n.start}, n.inputs...)
}

// listMissingDependencies is listDependencies, less what n's Record and data make unnecessary.
func (n *Node) listMissingDependencies() []*Node {
	if !n.runLock.TryLock() { // Another request is computing it, but may be cancelled.
		return n.listDependencies()
	}
	defer n.runLock.Unlock()
	switch {
	case n.isComplete():
		return nil
	case n.Record != nil:
		return n.inputs
	}
	return n.listDependencies()
}

// isComplete reports whether the node has its Record and any data, or has failed.
func (n *Node) isComplete() bool {
	return n.Record != nil && (n.data.Dataset != nil || n.isCalibration || n.Record.Failure != nil)
}

// lock acquires runLock. While it waits, the caller's core is free for the holder's loops.
func (n *Node) lock(ctx context.Context) {
	if !n.runLock.TryLock() {
		par.Release(ctx)
		n.runLock.Lock()
		par.Reclaim(ctx)
	}
}

func (s *Scheduler) runSteps(ctx context.Context, r *request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for r.remaining > 0 && ctx.Err() == nil {
		if len(r.ready) == 0 {
			// The core goes to the loops inside the nodes that are running.
			par.Release(ctx)
			r.stepIsReady.Wait()
			par.Reclaim(ctx)
			continue
		}
		next := heap.Pop(&r.ready).(*step)
		s.mu.Unlock()
		next.node.lock(ctx)
		releaseMemory := s.memory.reserveMemory(ctx, next.node)
		s.graph.runNode(ctx, s.cache, next.node)
		releaseMemory()
		valueCount := next.node.countValues()
		next.node.runLock.Unlock()
		s.mu.Lock()
		if ctx.Err() == nil {
			s.sharedData.retain(next.node, valueCount, s.releaseNode)
			s.finishStep(r, next)
		}
	}
	r.stepIsReady.Broadcast()
}

func (s *Scheduler) finishStep(r *request, finished *step) {
	r.remaining--
	r.steps[finished.index] = nil
	s.releaseReferences(finished)
	for _, dependent := range finished.dependents {
		dependent.waitCount--
		if dependent.waitCount == 0 {
			heap.Push(&r.ready, dependent)
		}
	}
	// This worker takes one of the ready steps itself.
	for range min(len(r.ready), len(finished.dependents)) - 1 {
		r.stepIsReady.Signal()
	}
	for _, notify := range finished.onFinish {
		notify()
	}
}

func (s *Scheduler) releaseReferences(holder *step) {
	s.releaseNode(holder.node)
	for _, dependency := range holder.dependencies {
		s.releaseNode(dependency)
	}
}

// releaseNode drops a reference, and frees the node's data after the last one.
func (s *Scheduler) releaseNode(n *Node) {
	n.referenceCount--
	if n.referenceCount > 0 {
		return
	}
	n.data = stage.Data{}
	if s.sharedData == nil && n.Record != nil {
		n.Record.dropReplayState()
	}
}

// stepQueue is a heap that yields the step whose node is first in the graph. That finishes
// one trial before it starts another, so that few datasets are in memory at once.
type stepQueue []*step

func (q stepQueue) Len() int           { return len(q) }
func (q stepQueue) Less(i, j int) bool { return q[i].node.index < q[j].node.index }
func (q stepQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *stepQueue) Push(added any)    { *q = append(*q, added.(*step)) }

func (q *stepQueue) Pop() any {
	last := len(*q) - 1
	popped := (*q)[last]
	(*q)[last] = nil
	*q = (*q)[:last]
	return popped
}
