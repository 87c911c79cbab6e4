package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"assay/cluster/store"
	"assay/runner"
)

// ListPrunable returns the blobs that were written before cutoff, and that neither a schedule
// nor a job started since then refers to. It fails while a job is running, since only the
// job's workflow knows which results it has.
func (c *Cluster) ListPrunable(ctx context.Context, cutoff time.Time) ([]store.Blob, error) {
	blobs, err := c.Store.ListBlobs(ctx)
	if err != nil {
		return nil, err
	}
	m := &blobMarker{store: c.Store, isStored: map[store.Key]bool{}, isMarked: map[store.Key]bool{}}
	for _, b := range blobs {
		m.isStored[b.Key] = true
	}
	if err := c.markJobs(ctx, m, cutoff); err != nil {
		return nil, err
	}
	if err := c.markSchedules(ctx, m); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(blobs, func(b store.Blob) bool { return m.isMarked[b.Key] || !b.Modified.Before(cutoff) }), nil
}

func (c *Cluster) markJobs(ctx context.Context, m *blobMarker, cutoff time.Time) error {
	request := &workflowservice.ListWorkflowExecutionsRequest{Query: jobsQuery}
	for {
		page, err := c.temporal.ListWorkflow(ctx, request)
		if err != nil {
			return err
		}
		for _, execution := range page.Executions {
			job := describeExecution(execution)
			if job.State == Running {
				return runner.InputError{Err: fmt.Errorf("the job %s is running; prune the store when it has finished", job.ID)}
			}
			if job.Started.Before(cutoff) {
				continue
			}
			if err := m.mark(ctx, job.spec, 2); err != nil { // The spec, its bundle and the data files.
				return err
			}
		}
		request.NextPageToken = page.NextPageToken
		if len(page.NextPageToken) == 0 {
			return nil
		}
	}
}

func (c *Cluster) markSchedules(ctx context.Context, m *blobMarker) error {
	schedules, err := c.Schedules(ctx)
	if err != nil {
		return err
	}
	for _, s := range schedules {
		description, err := c.temporal.ScheduleClient().GetHandle(ctx, s.ID).Describe(ctx)
		if err != nil {
			return err
		}
		action, _ := description.Schedule.Action.(*client.ScheduleWorkflowAction)
		if action == nil || len(action.Args) != 1 {
			return fmt.Errorf("the schedule %s does not start a workflow with 1 argument", s.ID)
		}
		var request nightlyRequest
		payload, _ := action.Args[0].(*commonpb.Payload)
		if err := converter.GetDefaultDataConverter().FromPayload(payload, &request); err != nil {
			return fmt.Errorf("cannot read the schedule %s: %w", s.ID, err)
		}
		m.isMarked[request.Baseline] = true
		if err := m.mark(ctx, request.Bundle, 1); err != nil {
			return err
		}
	}
	return nil
}

// blobMarker finds the blobs that others refer to. It treats any string that is a stored key
// as a reference, so that it can read the blobs of every build.
type blobMarker struct {
	store              *store.Store
	isStored, isMarked map[store.Key]bool
}

// mark marks a blob, and follows references from it to the given depth.
func (m *blobMarker) mark(ctx context.Context, key store.Key, depth int) error {
	m.isMarked[key] = true
	if depth == 0 || !m.isStored[key] {
		return nil
	}
	var content any
	if err := m.store.Get(ctx, key, &content); err != nil {
		return err
	}
	for pending := []any{content}; len(pending) > 0; pending = pending[1:] {
		switch value := pending[0].(type) {
		case []any:
			pending = append(pending, value...)
		case map[any]any:
			pending = slices.AppendSeq(pending, maps.Values(value))
		case string:
			if !m.isStored[store.Key(value)] {
				continue
			}
			if err := m.mark(ctx, store.Key(value), depth-1); err != nil {
				return err
			}
		}
	}
	return nil
}
