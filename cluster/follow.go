package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/grpc/codes"

	"assay/runner"
)

const (
	pollInterval = time.Second
	// idleTimeout is how long a job may be idle before the reason is logged.
	idleTimeout = 3 * time.Second
)

// workflowError says why a workflow has no result.
type workflowError struct{ reason string }

func (e workflowError) Error() string { return e.reason }

// convertWorkflowError returns a workflowError for a workflow's own failure, and other errors as they are.
func convertWorkflowError(err error) error {
	failure, ok := errors.AsType[*temporal.WorkflowExecutionError](err)
	if !ok {
		return err
	}
	if app, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return workflowError{app.Message()}
	}
	switch {
	case temporal.IsCanceledError(err), temporal.IsTerminatedError(err):
		return workflowError{"it was cancelled"}
	case temporal.IsTimeoutError(err):
		return workflowError{fmt.Sprintf("%d workers in a row were lost on one batch; its trials may need more memory than they have", retryPolicy.MaximumAttempts)}
	}
	return workflowError{failure.Unwrap().Error()}
}

// collectResults waits for a job's workflow, and gives the job its Records.
func (c *Cluster) collectResults(ctx context.Context, id string, job *runner.Job, step func()) error {
	var watcher sync.WaitGroup
	watching, stop := context.WithCancel(ctx)
	watcher.Go(func() { c.watchProgress(watching, id, step) })
	final, err := c.awaitWorkflow(ctx, id)
	stop()
	watcher.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return fmt.Errorf("the job %s has no result: %w", id, err)
	}
	return c.readRecords(ctx, final.Results, "", job.Import)
}

// followJob is collectResults, and logs how to reattach after Ctrl-C.
func (c *Cluster) followJob(ctx context.Context, id string, job *runner.Job, step func()) error {
	err := c.collectResults(ctx, id, job, step)
	if ctx.Err() != nil {
		c.logf("the job continues: `assay-cluster attach %s` gets its result, and `assay-cluster cancel %[1]s` ends it", id)
	}
	return err
}

// awaitWorkflow retries during an outage of the server, since the job survives one.
func (c *Cluster) awaitWorkflow(ctx context.Context, id string) (final sweepState, err error) {
	for {
		err = c.temporal.GetWorkflow(ctx, id, "").Get(ctx, &final)
		if code := serviceerror.ToStatus(err).Code(); code != codes.Unavailable && code != codes.DeadlineExceeded || !waitPollInterval(ctx) {
			return final, convertWorkflowError(err)
		}
	}
}

func waitPollInterval(ctx context.Context) bool {
	select {
	case <-time.After(pollInterval):
		return true
	case <-ctx.Done():
		return false
	}
}

// watchProgress calls step for each finished trial, and logs why the job is blocked.
func (c *Cluster) watchProgress(ctx context.Context, id string, step func()) {
	done, lastProgress, reportedReason := 0, time.Now(), ""
	for waitPollInterval(ctx) {
		info, err := c.Job(ctx, id)
		if err != nil {
			info = &Job{Waiting: "Temporal does not respond"}
		}
		for ; done < info.Done; done++ {
			step()
			lastProgress = time.Now()
		}
		if info.Waiting == "" {
			lastProgress, reportedReason = time.Now(), ""
		} else if info.Waiting != reportedReason && time.Since(lastProgress) >= idleTimeout && ctx.Err() == nil {
			reportedReason = info.Waiting
			c.logf("%s is waiting: %s", id, reportedReason)
		}
	}
}
