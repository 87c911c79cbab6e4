package cluster

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"

	"assay/cluster/store"
	"assay/internal/grid"
	"assay/internal/par"
	"assay/runner/graph"
	"assay/runner/stage"
)

const (
	// maxBatchBytes ends a batch early, since its Records are one blob in memory.
	maxBatchBytes = 32 << 20
	// jobIdleTimeout is how long a job's graph and data outlast its last batch here.
	jobIdleTimeout = 30 * time.Second
)

// jobCache is the jobs whose graphs a worker holds.
type jobCache struct {
	cluster *Cluster
	self    Worker

	mu   sync.Mutex
	jobs map[store.Key]*cachedJob
}

type cachedJob struct {
	// referenceCount counts those that are running, or ended less than jobIdleTimeout ago.
	referenceCount int
	helpers        *helperPool
	// capturedStages maps a graph.SubtasksID to its *capturedStage.
	capturedStages sync.Map

	// mu is held while the rest is loaded.
	mu              sync.Mutex
	spec            jobSpec
	name            string
	scheduler       *graph.Scheduler
	importedRecords store.Key
}

func (o *jobCache) acquireJob(key store.Key) (j *cachedJob, release func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.jobs[key] == nil {
		o.jobs[key] = &cachedJob{helpers: &helperPool{cluster: o.cluster, self: o.self, isAcquired: map[string]bool{}}}
	}
	j = o.jobs[key]
	j.referenceCount++
	return j, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		j.referenceCount--
		if j.referenceCount == 0 {
			delete(o.jobs, key)
		}
	}
}

// prepareJob loads the job's graph, and the Records of earlier phases.
func (j *cachedJob) prepareJob(ctx context.Context, c *Cluster, spec, priorResults store.Key) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.scheduler == nil {
		if err := c.Store.Get(ctx, spec, &j.spec); err != nil {
			return err
		}
		p, found, err := c.downloadBundle(ctx, j.spec.Bundle, true)
		if err != nil {
			return err
		}
		// As a stage's failure, this would depend on which worker took the trial.
		if err := p.CheckExecAllowed(ctx); err != nil {
			return err
		}
		g := graph.New(p, found.Files, c.Build.ID)
		if err := j.spec.checkGraph(g); err != nil {
			return err
		}
		j.name, j.scheduler = grid.Plain(p.Name), g.NewScheduler(j.spec.Partition)
	}
	err := c.readRecords(ctx, priorResults, j.importedRecords, j.scheduler.Import)
	if err == nil {
		j.importedRecords = priorResults
	}
	return err
}

// runBatch is the activity. A stage's failure is a Record like any other, so it is
// never retried.
func (o *jobCache) runBatch(ctx context.Context, b batch) (r batchResult, err error) {
	j, release := o.acquireJob(b.Spec)
	defer func() { time.AfterFunc(jobIdleTimeout, release) }()
	if err := j.prepareJob(ctx, o.cluster, b.Spec, b.PriorResults); err != nil {
		return r, err
	}
	o.cluster.logf("%s: phase %d, tasks %d to %d, attempt %d", j.name, b.Phase+1, b.Tasks.Lo+1, b.Tasks.Hi, activity.GetInfo(ctx).Attempt)
	started := time.Now()
	records, done, err := j.computeBatch(ctx, b, func(keep int) {
		run := activity.GetInfo(ctx).WorkflowExecution
		_ = o.cluster.temporal.SignalWorkflow(ctx, run.ID, run.RunID, yieldSignal, yieldRequest{b.Serial, keep}) // The result says the same, later.
	})
	if err != nil {
		return r, err
	}
	r.Done, r.Seconds = done, time.Since(started).Seconds()
	r.Records, r.Bytes, err = o.cluster.Store.Put(ctx, records)
	return r, err
}

// computeBatch runs a batch's tasks until its time box ends. If the last task overruns, it
// calls yieldTasks with the number of tasks that it keeps.
func (j *cachedJob) computeBatch(ctx context.Context, b batch, yieldTasks func(keep int)) (records []graph.Encoded, done int, err error) {
	par.Reclaim(ctx)
	defer par.Release(ctx)
	requestContext, cancelRequests := context.WithCancel(ctx)
	defer cancelRequests()
	ctx = graph.WithDistributors(ctx, func(id graph.SubtasksID) stage.Distributor { return j.helpers.newDistributor(requestContext, b, id) })
	tasks := j.spec.Partition.Phases[b.Phase][b.Tasks.Lo:b.Tasks.Hi]
	var startedCount atomic.Int64
	overdue := time.AfterFunc(b.TimeBox+b.TimeBox/5, func() {
		if keep := int(startedCount.Load()); keep < len(tasks) {
			yieldTasks(max(keep, 1))
		}
	})
	defer overdue.Stop()
	started, size := time.Now(), 0
	for _, task := range tasks {
		startedCount.Add(1)
		computed, err := j.scheduler.Compute(ctx, task)
		if err != nil {
			return nil, 0, err
		}
		for _, e := range computed {
			size += len(e.Record)
		}
		records = append(records, computed...)
		if time.Since(started) >= b.TimeBox || size >= maxBatchBytes {
			break
		}
	}
	return records, int(startedCount.Load()), nil
}
