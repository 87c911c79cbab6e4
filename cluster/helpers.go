package cluster

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/activity"
)

const (
	helperRefreshInterval = 3 * time.Second
	// helperBackoff is how long a helper is left alone after it was busy, or failed.
	helperBackoff = 10 * time.Second
)

// helperPool is the workers to which this one may send the subtasks of one job.
type helperPool struct {
	cluster *Cluster
	self    Worker

	// mu is held while helpers is refreshed, so Claim must not need it.
	mu          sync.Mutex
	helpers     []Worker
	lastRefresh time.Time
	// isAcquired holds the names of those that have a request, or are in their backoff.
	isAcquired map[string]bool
}

// acquireFree returns the helpers that are free, each of which must be released, and the
// cores of this worker and all its helpers. ctx is that of a batch's activity.
func (p *helperPool) acquireFree(ctx context.Context) (free []Worker, totalCores int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.lastRefresh) >= helperRefreshInterval {
		p.helpers, _ = p.listHelpers(ctx) // With none, the owner does the work.
		p.lastRefresh = time.Now()
	}
	totalCores = p.self.Cores
	for _, helper := range p.helpers {
		totalCores += helper.Cores
		if !p.isAcquired[helper.Name] {
			p.isAcquired[helper.Name], free = true, append(free, helper)
		}
	}
	return free, totalCores
}

// release frees a helper, after helperBackoff if its last request ended in err.
func (p *helperPool) release(helper Worker, err error) {
	if err != nil {
		if !errors.Is(err, errHelperBusy) && !errors.Is(err, context.Canceled) {
			p.cluster.logf("worker %s returned no subtasks, so they are computed here: %v", helper.Name, err)
		}
		time.Sleep(helperBackoff)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.isAcquired, helper.Name)
}

// listHelpers divides the workers that have no batch of the job among those that have one, and
// returns this worker's part. It is empty while a batch waits for a worker.
func (p *helperPool) listHelpers(ctx context.Context) (helpers []Worker, err error) {
	run := activity.GetInfo(ctx).WorkflowExecution
	description, err := p.cluster.temporal.DescribeWorkflow(ctx, run.ID, run.RunID)
	if err != nil {
		return nil, err
	}
	owners := []string{p.self.identity()}
	for _, pending := range description.RawResponse.GetPendingActivities() {
		if pending.State != enums.PENDING_ACTIVITY_STATE_STARTED {
			return nil, nil
		}
		owners = append(owners, pending.LastWorkerIdentity)
	}
	slices.Sort(owners)
	owners = slices.Compact(owners)
	workers, err := p.cluster.Workers(ctx)
	idle := slices.DeleteFunc(workers, func(w Worker) bool {
		return w.Build != p.self.Build || slices.Contains(owners, w.identity())
	})
	for i := slices.Index(owners, p.self.identity()); i < len(idle); i += len(owners) {
		helpers = append(helpers, idle[i])
	}
	return helpers, err
}
