package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"assay/cluster/store"
	"assay/internal/par"
	"assay/runner/graph"
	"assay/runner/stage"
)

// subtaskRequest asks one worker for some subtasks of a stage that another is computing.
type subtaskRequest struct {
	Queue              string
	Spec, PriorResults store.Key
	ID                 graph.SubtasksID
	Inputs             store.Key
}

var errHelperBusy = errors.New("the worker has no idle core")

// requestSubtasks has a helper compute the inputs, and returns the outputs.
func (c *Cluster) requestSubtasks(ctx context.Context, helper Worker, request subtaskRequest, inputs [][]byte) (outputs [][]byte, err error) {
	request.Queue = helper.taskQueue()
	if request.Inputs, _, err = c.Store.Put(ctx, inputs); err != nil {
		return nil, err
	}
	id := subtasksWorkflow + "-" + rand.Text()
	run, err := c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: c.Build.taskQueue()}, subtasksWorkflow, request)
	var key store.Key
	if err == nil {
		err = run.Get(ctx, &key)
	}
	switch {
	case ctx.Err() != nil:
		_ = c.temporal.TerminateWorkflow(context.WithoutCancel(ctx), id, "", "its batch has ended") // It may have ended by itself.
		return nil, ctx.Err()
	case err != nil:
		return nil, err
	case key == "":
		return nil, errHelperBusy
	}
	err = c.Store.Get(ctx, key, &outputs)
	return outputs, err
}

// forwardSubtasks is the workflow of a request. It makes one attempt, since the owner repeats what is lost.
func forwardSubtasks(ctx workflow.Context, request subtaskRequest) (outputs store.Key, err error) {
	options := activityOptions
	options.TaskQueue, options.ScheduleToStartTimeout, options.RetryPolicy = request.Queue, heartbeatTimeout, &temporal.RetryPolicy{MaximumAttempts: 1}
	err = workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), subtasksActivity, request).Get(ctx, &outputs)
	return outputs, err
}

// capturedStage is a stage that a helper has run up to its subtasks.
type capturedStage struct {
	// mu is held during a request.
	mu sync.Mutex
	// compute is nil if the stage must be run first. cancel ends its context.
	compute stage.SubtaskFunc
	cancel  context.CancelFunc
	expiry  *time.Timer
}

// runSubtasks is the activity of a request. It returns no key if every core is in use.
func (o *jobCache) runSubtasks(ctx context.Context, request subtaskRequest) (key store.Key, err error) {
	if !par.TryReclaim(ctx) {
		return "", nil
	}
	defer par.Release(ctx)
	j, release := o.acquireJob(request.Spec)
	defer func() { time.AfterFunc(jobIdleTimeout, release) }()
	if err := j.prepareJob(ctx, o.cluster, request.Spec, request.PriorResults); err != nil {
		return "", err
	}
	var inputs [][]byte
	if err := o.cluster.Store.Get(ctx, request.Inputs, &inputs); err != nil {
		return "", err
	}
	entry, _ := j.capturedStages.LoadOrStore(request.ID, &capturedStage{})
	outputs, err := entry.(*capturedStage).computeSubtasks(ctx, inputs, func(ctx context.Context) (stage.SubtaskFunc, error) {
		o.cluster.logf("%s: subtasks of the node %d, branch %d", j.name, request.ID.Node, request.ID.Branch)
		return j.scheduler.CaptureSubtasks(ctx, request.ID)
	})
	if err != nil {
		return "", err
	}
	key, _, err = o.cluster.Store.Put(ctx, outputs)
	return key, err
}

// computeSubtasks keeps the stage for later requests, unless this one fails or is cancelled.
func (s *capturedStage) computeSubtasks(ctx context.Context, inputs [][]byte, capture func(context.Context) (stage.SubtaskFunc, error)) (outputs [][]byte, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var stageContext context.Context
	if s.compute == nil {
		stageContext, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	} else {
		s.expiry.Stop()
	}
	stopCancelling := context.AfterFunc(ctx, s.cancel)
	defer func() {
		if !stopCancelling() || err != nil {
			s.discardStage()
			return
		}
		s.expiry = time.AfterFunc(jobIdleTimeout, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.discardStage()
		})
	}()
	defer graph.RecoverPanic(&err)
	if s.compute == nil {
		if s.compute, err = capture(stageContext); err != nil {
			return nil, err
		}
	}
	return s.compute(inputs)
}

func (s *capturedStage) discardStage() {
	s.cancel()
	s.compute = nil
}
