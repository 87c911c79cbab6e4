package cluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"assay/cluster/store"
	"assay/internal/filename"
	"assay/runner"
	"assay/runner/cache"
	"assay/runner/graph"
	"assay/runner/stage"
)

// jobSpec is the blob that describes a job.
type jobSpec struct {
	Bundle    store.Key
	Digest    cache.Key
	Partition graph.Partition
	// Cached indexes the Records that the client had, and that no worker needs.
	Cached store.Key
}

func (s *jobSpec) checkGraph(g *graph.Graph) error {
	if g.Digest() != s.Digest {
		return runner.InputError{Err: fmt.Errorf("the config gives the graph %.12s here, but gave %.12s on the client", g.Digest(), s.Digest)}
	}
	return nil
}

// Execute implements runner.Executor. If ctx ends, the job continues without the client.
func (c *Cluster) Execute(ctx context.Context, job *runner.Job, trials []*graph.Trial, step func()) error {
	id, err := c.submitJob(ctx, job, len(trials))
	if err != nil {
		return err
	}
	return c.followJob(ctx, id, job, step)
}

// makeSlug makes a name easy to type as part of an ID.
func makeSlug(name string) string { return strings.ReplaceAll(filename.Sanitize(name), " ", "-") }

// computeJobID is the same for the same work, so that a command that is run again joins its job.
func computeJobID(name string, s jobSpec) (string, error) {
	s.Cached = "" // It holds timings.
	work, err := stage.Marshal(s)
	return fmt.Sprintf("%.40s-%.5x", makeSlug(name), sha256.Sum256(work)), err
}

// submitJob starts the workflow of a job, unless it is running already.
func (c *Cluster) submitJob(ctx context.Context, job *runner.Job, trials int) (id string, err error) {
	g := job.Graph
	s, state := jobSpec{Digest: g.Digest(), Partition: g.Partition()}, sweepState{Trials: trials}
	for _, phase := range s.Partition.Phases {
		state.Phases = append(state.Phases, len(phase))
	}
	needed, rest := g.Export()
	if s.Bundle, err = c.uploadBundle(ctx, job); err != nil {
		return "", err
	}
	if state.Results, err = c.putRecords(ctx, "", needed); err != nil {
		return "", err
	}
	if s.Cached, err = c.putRecords(ctx, "", rest); err != nil {
		return "", err
	}
	if state.Spec, _, err = c.Store.Put(ctx, s); err != nil {
		return "", err
	}
	if id, err = computeJobID(g.Plan.Name, s); err != nil {
		return "", err
	}
	_, err = c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: id, TaskQueue: c.Build.taskQueue(), WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		Memo: map[string]any{jobHandleMemo: jobHandle{state.Spec, c.Build, trials}},
	}, sweepWorkflow, state)
	if err != nil {
		return "", fmt.Errorf("cannot start the job: %w", err)
	}
	c.logf("the job is %s", id)
	return id, nil
}

// Attach waits for a job that any client started, and writes its result folder.
func (c *Cluster) Attach(ctx context.Context, id string, o runner.Options) (*runner.Outcome, error) {
	info, err := c.Job(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case info.Nightly:
		return nil, runner.InputError{Err: fmt.Errorf("%s is a nightly run; `assay-cluster status %[1]s` says where its result is", id)}
	case info.Build != c.Build:
		return nil, runner.InputError{Err: fmt.Errorf("%s needs the build %s, but this is %s; use a copy of the program that started it", id, info.Build, c.Build)}
	}
	var s jobSpec
	if err := c.Store.Get(ctx, info.spec, &s); err != nil {
		return nil, err
	}
	p, found, err := c.downloadBundle(ctx, s.Bundle, false)
	if err != nil {
		return nil, err
	}
	o.LocatedFiles = found
	job, err := runner.Prepare(ctx, p, o)
	if err != nil {
		return nil, err
	}
	if err := s.checkGraph(job.Graph); err != nil {
		return nil, err
	}
	step, end := o.Progress.Trials(p.Name, info.Trials)
	err = c.followJob(ctx, id, job, step)
	end()
	if err != nil {
		return nil, err
	}
	if err := c.readRecords(ctx, s.Cached, "", job.Import); err != nil {
		return nil, err
	}
	return job.Run(ctx) // Nothing is pending, so it reads no data.
}
