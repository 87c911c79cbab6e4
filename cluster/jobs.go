package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"assay/cluster/store"
	"assay/runner"
)

// The fields of a sweep's memo.
const (
	jobHandleMemo = "job"
	progressMemo  = "progress"
)

// jobHandle is what a client needs to attach to a job.
type jobHandle struct {
	Spec   store.Key
	Build  Build
	Trials int
}

// Progress counts a job's finished work.
type Progress struct {
	// Done counts trials.
	Done int `json:"done"`
	// Shared is the number of tasks that come before the trials, while those are running.
	Shared     int `json:"shared,omitempty"`
	SharedDone int `json:"shared_done,omitempty"`
}

// Job describes a sweep or a nightly run.
type Job struct {
	ID      string    `json:"id"`
	Nightly bool      `json:"nightly,omitempty"`
	State   string    `json:"state"`
	Started time.Time `json:"started"`
	Build   Build     `json:"build,omitzero"`
	Trials  int       `json:"trials"`
	Progress
	// Waiting says why a running job is making no progress.
	Waiting string `json:"waiting,omitempty"`
	// Outcome is a nightly run's verdict, or why a job has no result.
	Outcome string `json:"outcome,omitempty"`
	Usage   Usage  `json:"usage,omitzero"`

	spec store.Key
}

// The states of a Job, beside Temporal's others in lower case.
const (
	Running   = "running"
	Completed = "completed"
)

func describeExecution(info *workflowpb.WorkflowExecutionInfo) *Job {
	var t jobHandle
	j := &Job{
		ID: info.Execution.WorkflowId, Nightly: info.Type.Name == nightlyWorkflow,
		State: strings.ToLower(info.Status.String()), Started: info.StartTime.AsTime(),
	}
	// A field that is absent, or another build's, leaves zeros.
	memo, decoder := info.Memo.GetFields(), converter.GetDefaultDataConverter()
	_, _ = decoder.FromPayload(memo[jobHandleMemo], &t), decoder.FromPayload(memo[progressMemo], &j.Progress)
	j.spec, j.Build, j.Trials = t.Spec, t.Build, t.Trials
	if j.State == Completed {
		j.Progress = Progress{Done: j.Trials}
	}
	return j
}

// jobsQuery selects the last workflow run of each job.
const jobsQuery = "WorkflowType IN ('" + sweepWorkflow + "', '" + nightlyWorkflow + "') AND ExecutionStatus != 'ContinuedAsNew'"

// Jobs lists the running jobs, and then the latest others, up to limit in all.
func (c *Cluster) Jobs(ctx context.Context, limit int) ([]*Job, error) {
	list, err := c.temporal.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{
		PageSize: int32(limit),
		Query:    jobsQuery,
	})
	jobs := make([]*Job, len(list.GetExecutions()))
	for i := 0; err == nil && i < len(jobs); i++ {
		jobs[i], err = c.inspectJob(ctx, list.Executions[i].Execution.WorkflowId, list.Executions[i].Execution.RunId)
	}
	return jobs, err
}

// Job describes the latest job that has an ID.
func (c *Cluster) Job(ctx context.Context, id string) (*Job, error) { return c.inspectJob(ctx, id, "") }

func (c *Cluster) inspectJob(ctx context.Context, id, runID string) (*Job, error) {
	described, err := c.temporal.DescribeWorkflow(ctx, id, runID)
	_, missing := errors.AsType[*serviceerror.NotFound](err)
	if missing || err == nil && !slices.Contains([]string{sweepWorkflow, nightlyWorkflow}, described.WorkflowType.Name) {
		return nil, runner.InputError{Err: fmt.Errorf("there is no job %q; `assay-cluster status` lists them", id)}
	} else if err != nil {
		return nil, err
	}
	d := described.RawResponse
	j := describeExecution(d.WorkflowExecutionInfo)
	run := c.temporal.GetWorkflow(ctx, id, d.WorkflowExecutionInfo.Execution.RunId)
	switch {
	case d.WorkflowExecutionInfo.Status == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW: // Only just now.
		return c.Job(ctx, id)
	case j.State == Running:
		j.Waiting, err = c.explainWaiting(ctx, j, d.PendingActivities)
	case j.Nightly:
		err = run.Get(ctx, &j.Outcome)
	default:
		var final sweepState
		err = run.Get(ctx, &final)
		j.Usage = final.Usage
	}
	if reason, ok := errors.AsType[workflowError](convertWorkflowError(err)); ok {
		j.Outcome, err = reason.Error(), nil
	}
	return j, err
}

func (c *Cluster) explainWaiting(ctx context.Context, j *Job, pending []*workflowpb.PendingActivityInfo) (string, error) {
	if slices.ContainsFunc(pending, func(a *workflowpb.PendingActivityInfo) bool { return a.State == enums.PENDING_ACTIVITY_STATE_STARTED }) {
		return "", nil
	}
	for _, a := range pending {
		if a.LastFailure.GetApplicationFailureInfo() != nil {
			return "it will be tried again after a failure " + a.LastFailure.Message, nil
		}
	}
	workers, err := c.Workers(ctx)
	if j.Nightly && len(workers) > 0 { // Any build takes it.
		return "", err
	}
	return explainIdle(workers, j.Build), err
}

// Cancel ends a running job. Its workers stop at their next heartbeat.
func (c *Cluster) Cancel(ctx context.Context, id string) error {
	j, err := c.Job(ctx, id)
	switch {
	case err != nil:
		return err
	case j.State != Running:
		return runner.InputError{Err: fmt.Errorf("%s is not running: it is %s", id, j.State)}
	case j.Nightly: // It has a sweep to end.
		return c.temporal.CancelWorkflow(ctx, id, "")
	}
	return c.terminateWorkflow(ctx, id)
}

// terminateWorkflow needs no worker, unlike Temporal's cancellation, and a sweep has nothing to undo.
func (c *Cluster) terminateWorkflow(ctx context.Context, id string) error {
	return c.temporal.TerminateWorkflow(ctx, id, "", "cancelled")
}
