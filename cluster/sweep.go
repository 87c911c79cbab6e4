package cluster

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"assay/cluster/store"
)

const (
	// maxPending is half of the 2,000 activities that Temporal lets a workflow have pending.
	maxPending = 1000
	// A workflow continues as new after eventsPerCore events for each core, within these
	// bounds. It must first wait for its batches, so a large cluster does that seldom.
	// The last of them leaves capacity for maxPending batches below Temporal's 51,200.
	minHistoryEvents, eventsPerCore, maxHistoryEvents = 4000, 50, 35_000

	// heartbeatTimeout is the time without a heartbeat after which a batch is reassigned.
	heartbeatTimeout = 15 * time.Second
	// activityTimeout is effectively unlimited. Temporal requires a value.
	activityTimeout   = 365 * 24 * time.Hour
	coreCountInterval = 30 * time.Second
	progressInterval  = 2 * time.Second
)

// retryPolicy covers some five minutes. It ends a job whose trial kills each worker that takes it.
var retryPolicy = &temporal.RetryPolicy{MaximumAttempts: 10, MaximumInterval: time.Minute}

var activityOptions = workflow.ActivityOptions{
	StartToCloseTimeout: activityTimeout, HeartbeatTimeout: heartbeatTimeout, RetryPolicy: retryPolicy, DisableEagerExecution: true,
}

// sweepState is the state of a job's workflow: its argument, and at the end its result.
type sweepState struct {
	Spec store.Key
	// Phases holds the number of tasks in each phase that is not finished.
	Phases []int
	Phase  int
	// Backlog and Done describe the first of Phases.
	Backlog backlog
	Done    int
	// PriorResults indexes the Records from before this phase, and Results all so far.
	PriorResults, Results store.Key
	Trials                int
	Usage                 Usage
}

// Usage is the resources that a job has used.
type Usage struct {
	Batches int `json:"batches"`
	// Seconds is the sum of the time that batches spent on their tasks.
	Seconds     float64 `json:"seconds"`
	ResultBytes int     `json:"result_bytes"`
	// Histories counts the workflow's runs, and the next two are sums over them.
	Histories    int `json:"histories"`
	Events       int `json:"events"`
	HistoryBytes int `json:"history_bytes"`
}

// batch is the argument of an activity.
type batch struct {
	// Serial identifies it among the batches of the workflow's run.
	Serial             int
	Spec, PriorResults store.Key
	Phase              int
	Tasks              span
	TimeBox            time.Duration
}

// batchResult holds the Records of a batch's first Done tasks.
type batchResult struct {
	Records     store.Key
	Done, Bytes int
	Seconds     float64
}

// yieldRequest is the signal by which a batch that is stuck in a slow task returns those
// after it, so that they need not wait.
type yieldRequest struct{ Serial, Keep int }

// sweepRun is one run of the workflow.
type sweepRun struct {
	sweepState
	cluster                   *Cluster
	cores, serial             int
	lastCoreCount, lastReport time.Time
}

func (c *Cluster) runSweep(ctx workflow.Context, state sweepState) (*sweepState, error) {
	ctx = workflow.WithActivityOptions(ctx, activityOptions)
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{StartToCloseTimeout: time.Minute, RetryPolicy: retryPolicy})
	s := &sweepRun{sweepState: state, cluster: c, cores: 1}
	for len(s.Phases) > 0 && !s.isHistoryFull(ctx) {
		if s.Done == 0 { // The phase starts.
			s.Backlog, s.PriorResults = backlog{Spans: []span{{0, s.Phases[0]}}}, s.Results
		}
		parts, err := s.runBatches(ctx)
		if err != nil {
			return nil, err
		}
		if err := workflow.ExecuteLocalActivity(ctx, c.putIndex, recordIndex{s.Results, parts}).Get(ctx, &s.Results); err != nil {
			return nil, err
		}
		if s.Done == s.Phases[0] {
			s.Phases, s.Phase, s.Done = s.Phases[1:], s.Phase+1, 0
		}
	}
	info, u := workflow.GetInfo(ctx), &s.Usage
	u.Histories, u.Events, u.HistoryBytes = u.Histories+1, u.Events+info.GetCurrentHistoryLength(), u.HistoryBytes+info.GetCurrentHistorySize()
	if len(s.Phases) > 0 {
		return nil, workflow.NewContinueAsNewError(ctx, sweepWorkflow, s.sweepState)
	}
	return &s.sweepState, nil
}

func (s *sweepRun) isHistoryFull(ctx workflow.Context) bool {
	return workflow.GetInfo(ctx).GetCurrentHistoryLength() >= min(max(minHistoryEvents, eventsPerCore*s.cores), maxHistoryEvents)
}

// runBatches works until the phase is done or the history is full, and returns the
// blobs of Records.
func (s *sweepRun) runBatches(ctx workflow.Context) (parts []store.Key, err error) {
	events, pending, timerPending := workflow.NewSelector(ctx), map[int]*span{}, false
	events.AddReceive(workflow.GetSignalChannel(ctx, yieldSignal), func(signals workflow.ReceiveChannel, _ bool) {
		var y yieldRequest
		signals.Receive(ctx, &y)
		if pending[y.Serial] != nil {
			s.Backlog.truncateBatch(pending[y.Serial], y.Keep)
		}
	})
	start := func(tasks span) {
		b := batch{s.serial, s.Spec, s.PriorResults, s.Phase, tasks, computeTimeBox(s.cores)}
		pending[b.Serial], s.serial = &tasks, s.serial+1
		events.AddFuture(workflow.ExecuteActivity(ctx, batchActivity, b), func(f workflow.Future) {
			delete(pending, b.Serial)
			var r batchResult
			if err = f.Get(ctx, &r); err == nil {
				parts, err = append(parts, r.Records), s.recordBatch(ctx, tasks, r)
			}
		})
	}
	for err == nil {
		s.refreshCoreCount(ctx)
		// A few batches wait in the queue, so that no core waits for the workflow.
		for len(s.Backlog.Spans) > 0 && len(pending) < min(s.cores+1+s.cores/4, maxPending) && !s.isHistoryFull(ctx) {
			start(s.Backlog.takeBatch(s.cores))
		}
		if len(pending) == 0 {
			break
		}
		// Workers may join while every batch is a slow one.
		if !timerPending && len(s.Backlog.Spans) > 0 && !s.isHistoryFull(ctx) {
			timerPending = true
			events.AddFuture(workflow.NewTimer(ctx, coreCountInterval), func(f workflow.Future) { timerPending, err = false, f.Get(ctx, nil) })
		}
		events.Select(ctx)
	}
	return parts, err
}

// refreshCoreCount keeps the number of cores fresh. Workers that start together are not all
// seen at once, so it looks more often in a run's first moments.
func (s *sweepRun) refreshCoreCount(ctx workflow.Context) {
	now := workflow.Now(ctx)
	if now.Sub(s.lastCoreCount) < min(coreCountInterval, max(time.Second, s.lastCoreCount.Sub(workflow.GetInfo(ctx).WorkflowStartTime))) {
		return
	}
	var cores int
	s.lastCoreCount = now
	if workflow.ExecuteLocalActivity(ctx, s.cluster.countCores).Get(ctx, &cores) == nil { // On an error, the last count stays.
		s.cores = max(cores, 1)
	}
}

func (s *sweepRun) recordBatch(ctx workflow.Context, tasks span, r batchResult) error {
	s.Backlog.truncateBatch(&tasks, r.Done)
	s.Backlog.SecondsPerTask, s.Done = r.Seconds/float64(r.Done), s.Done+tasks.Hi-tasks.Lo
	u := &s.Usage
	u.Batches, u.Seconds, u.ResultBytes = u.Batches+1, u.Seconds+r.Seconds, u.ResultBytes+r.Bytes
	// With no backlog, there may be no later batch to report for a long time.
	if workflow.Now(ctx).Sub(s.lastReport) < progressInterval && len(s.Backlog.Spans) > 0 {
		return nil
	}
	s.lastReport = workflow.Now(ctx)
	// Unlike a query, a memo can be read while no worker is up.
	return workflow.UpsertMemo(ctx, map[string]any{progressMemo: s.progress()})
}

func (s *sweepState) progress() Progress {
	if len(s.Phases) > 1 {
		return Progress{SharedDone: s.Done, Shared: s.Phases[0]}
	}
	// Equal trials are one task.
	return Progress{Done: s.Trials * s.Done / s.Phases[0]}
}
