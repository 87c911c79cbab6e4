package cluster

import (
	"context"
	"sync"
	"time"

	"assay/runner/graph"
)

const (
	// minDistributedTime is the least local time of a batch of subtasks that is worth round trips.
	minDistributedTime = time.Second
	// The time of one request's subtasks lies between these, where their size allows.
	minRequestTime, maxRequestTime = 250 * time.Millisecond, 5 * time.Second
	// dispatchInterval is how often an offer looks for helpers that have become free.
	dispatchInterval = 100 * time.Millisecond
)

// distributor implements stage.Distributor. The owner of a batch computes it from the first
// subtask, and helpers get ranges from the last. The owner never waits: it repeats
// what has not come back when it gets there. So a helper may be slow, busy or lost.
type distributor struct {
	ctx     context.Context
	helpers *helperPool
	// template is a request with no Inputs.
	template subtaskRequest

	mu sync.Mutex
	// current is nil between batches.
	current *offer
	// duration is the owner's time per subtask in the last batch, or 0.
	duration time.Duration
}

// offer is one batch of subtasks.
type offer struct {
	started     time.Time
	timer       *time.Timer
	encodeInput func(index int) ([]byte, error)
	// unassigned is the subtasks that neither the owner nor a helper has started.
	unassigned span
	outputs    map[int][]byte
	localCount int
}

func (p *helperPool) newDistributor(ctx context.Context, b batch, id graph.SubtasksID) *distributor {
	return &distributor{ctx: ctx, helpers: p, template: subtaskRequest{Spec: b.Spec, PriorResults: b.PriorResults, ID: id}}
}

// Offer contacts helpers at once if the last batch's pace makes this one worth it, and otherwise once it has proved to be.
func (d *distributor) Offer(count int, encodeInput func(index int) ([]byte, error)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	o, delay := &offer{started: time.Now(), encodeInput: encodeInput, unassigned: span{0, count}}, minDistributedTime
	if time.Duration(count)*d.duration >= minDistributedTime {
		delay = 0
	}
	d.current, o.timer = o, time.AfterFunc(delay, func() { d.dispatchOffer(o) })
}

func (d *distributor) Claim(index int) []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	o := d.current
	o.unassigned.Lo = max(o.unassigned.Lo, index+1)
	output := o.outputs[index]
	if output == nil {
		o.localCount++
	}
	return output
}

func (d *distributor) Withdraw() {
	d.mu.Lock()
	defer d.mu.Unlock()
	o := d.current
	o.timer.Stop()
	o.unassigned = span{}
	d.current, d.duration = nil, o.estimateDuration()
}

// estimateDuration returns the owner's time per subtask so far.
func (o *offer) estimateDuration() time.Duration {
	return time.Since(o.started)/time.Duration(max(o.localCount, 1)) + 1
}

func (d *distributor) hasUnassigned(o *offer) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return o.unassigned.Lo < o.unassigned.Hi && d.ctx.Err() == nil
}

func (d *distributor) dispatchOffer(o *offer) {
	for ; d.hasUnassigned(o); time.Sleep(dispatchInterval) {
		free, totalCores := d.helpers.acquireFree(d.ctx)
		for _, helper := range free {
			go func() { d.helpers.release(helper, d.feedHelper(o, helper, totalCores)) }()
		}
	}
}

// feedHelper sends a helper one request after another. A request outlasts its offer, so that
// a helper's first one, which prepares the stage, is not lost to a short batch.
func (d *distributor) feedHelper(o *offer, helper Worker, totalCores int) error {
	for {
		first, inputs, err := d.assignInputs(o, helper.Cores, totalCores)
		if err != nil || len(inputs) == 0 {
			return err
		}
		outputs, err := d.helpers.cluster.requestSubtasks(d.ctx, helper, d.template, inputs)
		if err != nil {
			return err
		}
		d.mu.Lock()
		if o.outputs == nil {
			o.outputs = map[int][]byte{}
		}
		for i, output := range outputs {
			o.outputs[first+i] = output
		}
		d.mu.Unlock()
	}
}

// assignInputs removes the last unassigned subtasks: half of the helper's fraction of them, so that all finish together.
func (d *distributor) assignInputs(o *offer, cores, totalCores int) (first int, inputs [][]byte, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	remaining, duration := o.unassigned.Hi-o.unassigned.Lo, d.duration
	if remaining <= 0 {
		return 0, nil, nil
	}
	if duration == 0 {
		duration = o.estimateDuration()
	}
	size := min(remaining*cores/(2*totalCores), int(maxRequestTime/duration))
	inputs = make([][]byte, min(max(size, cores, int(minRequestTime/duration)), remaining))
	o.unassigned.Hi -= len(inputs)
	for i := 0; i < len(inputs) && err == nil; i++ {
		inputs[i], err = o.encodeInput(o.unassigned.Hi + i)
	}
	return o.unassigned.Hi, inputs, err
}
