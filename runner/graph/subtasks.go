package graph

import (
	"context"

	"assay/runner/stage"
)

// SubtasksID identifies a stage.Subtasks on every machine that has the graph.
type SubtasksID struct {
	// Node is a position in Graph.Nodes.
	Node, Branch int
}

type distributorsKey struct{}

// WithDistributors returns a context in which learners offer their stage.Subtasks to other machines.
func WithDistributors(ctx context.Context, newDistributor func(SubtasksID) stage.Distributor) context.Context {
	return context.WithValue(ctx, distributorsKey{}, newDistributor)
}

func (n *Node) attachDistributors(env *stage.Env) {
	newDistributor, ok := env.Context().Value(distributorsKey{}).(func(SubtasksID) stage.Distributor)
	if ok && n.Stage.Kind == stage.KindLearner {
		env.WithDistributors(func(branch int) stage.Distributor { return newDistributor(SubtasksID{n.index, branch}) })
	}
}

// CaptureSubtasks computes a node's inputs, and runs its stage up to the subtasks that another
// machine has offered. The result is valid until ctx ends.
func (s *Scheduler) CaptureSubtasks(ctx context.Context, id SubtasksID) (compute stage.SubtaskFunc, err error) {
	defer RecoverPanic(&err)
	n := s.graph.Nodes[id.Node]
	dependencies := n.listDependencies()
	s.mu.Lock()
	for _, dependency := range dependencies {
		dependency.referenceCount++
	}
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, dependency := range dependencies {
			s.releaseNode(dependency)
		}
	}()
	if err := s.computeGroups(ctx, [][]*Node{dependencies}, 1, func() {}); err != nil {
		return nil, err
	}
	for _, dependency := range dependencies {
		if failure := dependency.Record.Failure; failure != nil {
			return nil, failure
		}
	}
	r := &Record{}
	env := s.graph.newFittingEnv(ctx, n, r)
	return env.CaptureSubtasks(id.Branch, func() error { return n.fitStage(env, r) })
}
