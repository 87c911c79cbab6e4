package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"assay/cluster/store"
	"assay/internal/par"
	"assay/runner"
)

const heartbeatInterval = 2 * time.Second

// Work runs a batch on each of cores cores, until ctx ends. Inside a stage, a batch
// also uses the cores that have none.
func (c *Cluster) Work(ctx context.Context, cores int) error {
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	self := Worker{Name: fmt.Sprintf("%d@%s", os.Getpid(), host), Cores: cores, Build: c.Build}
	ctx, stop := context.WithCancelCause(par.WithLimit(ctx, cores))
	defer stop(nil)
	par.Release(ctx) // This goroutine only waits.
	options := worker.Options{
		Identity: self.identity(), BackgroundActivityContext: context.WithoutCancel(ctx), OnFatalError: stop,
		MaxHeartbeatThrottleInterval: heartbeatInterval / 2, DeadlockDetectionTimeout: heartbeatTimeout,
	}
	common := worker.New(c.temporal, commonQueue, options)
	common.RegisterWorkflowWithOptions(runNightly, workflow.RegisterOptions{Name: nightlyWorkflow})
	common.RegisterActivityWithOptions(withHeartbeat(self, c.runRegression), activity.RegisterOptions{Name: regressActivity})

	options.MaxConcurrentActivityExecutionSize = cores
	own, jobs := worker.New(c.temporal, c.Build.taskQueue(), options), &jobCache{cluster: c, self: self, jobs: map[store.Key]*cachedJob{}}
	own.RegisterWorkflowWithOptions(forwardSubtasks, workflow.RegisterOptions{Name: subtasksWorkflow})
	own.RegisterWorkflowWithOptions(c.runSweep, workflow.RegisterOptions{Name: sweepWorkflow})
	own.RegisterActivityWithOptions(withHeartbeat(self, jobs.runBatch), activity.RegisterOptions{Name: batchActivity})

	options.DisableWorkflowWorker, options.MaxConcurrentActivityExecutionSize = true, cores+1 // The last one only declines.
	helper := worker.New(c.temporal, self.taskQueue(), options)
	helper.RegisterActivityWithOptions(withHeartbeat(self, jobs.runSubtasks), activity.RegisterOptions{Name: subtasksActivity})

	for _, w := range []worker.Worker{helper, common, own} {
		if err := w.Start(); err != nil {
			return err
		}
		defer w.Stop()
	}
	c.logf("worker %s is ready, with --jobs %d, on the build %s", self.Name, cores, c.Build)
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// withHeartbeat makes an activity that sends heartbeats, and whose errors name the worker
// and say whether another attempt can help.
func withHeartbeat[In, Out any](self Worker, work func(context.Context, In) (Out, error)) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (Out, error) {
		var heartbeats sync.WaitGroup
		defer heartbeats.Wait()
		heartbeatContext, stop := context.WithCancel(ctx)
		defer stop()
		heartbeats.Go(func() {
			for ticks := time.Tick(heartbeatInterval); ; {
				select {
				case <-ticks:
					activity.RecordHeartbeat(ctx)
				case <-heartbeatContext.Done():
					return
				}
			}
		})
		out, err := work(ctx, in)
		if err == nil || ctx.Err() != nil {
			return out, err
		}
		_, badInput := errors.AsType[runner.InputError](err)
		_, ended := errors.AsType[workflowError](err)
		return out, temporal.NewApplicationErrorWithOptions(fmt.Sprintf("on worker %s: %v", self.Name, err), "",
			temporal.ApplicationErrorOptions{NonRetryable: badInput || ended || errors.Is(err, store.ErrCorrupt)})
	}
}
