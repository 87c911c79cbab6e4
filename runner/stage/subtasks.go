package stage

import (
	"cmp"
	"context"
	"errors"
	"time"

	"assay/internal/par"
)

// minParallelWork is the least work that pays for waking another core. Clocks decide
// only who does the work, never what it gives.
const minParallelWork = 200 * time.Microsecond

// Subtasks computes batches of independent, deterministic subtasks on the run's cores and,
// on a cluster, on idle workers. In and Out are plain data. One goroutine uses it.
type Subtasks[In, Out any] struct {
	ctx     context.Context
	compute func(worker int, input In) (Out, error)
	// distributor is nil if every subtask stays on this machine.
	distributor Distributor
	// duration is the time per subtask in the last batch.
	duration time.Duration

	inputs  []In
	outputs []Out
	errs    []error
}

// NewSubtasks returns the Subtasks that call compute. Calls that overlap have different workers,
// all below the run's core count. An output must depend only on its input, and on what the stage
// did before NewSubtasks: another machine gets its compute by running the stage up to this call,
// which there returns an error that the stage must return. Only the first Subtasks of a stage's
// own Env, or of a Branch, are distributed.
func NewSubtasks[In, Out any](env *Env, compute func(worker int, input In) (Out, error)) (*Subtasks[In, Out], error) {
	s := &Subtasks[In, Out]{ctx: env.ctx, compute: compute, duration: minParallelWork}
	link := env.link
	env.link = nil
	switch {
	case link == nil:
	case link.newDistributor != nil:
		s.distributor = link.newDistributor(env.branch)
	case link.branch == env.branch:
		link.captured = s.computeEncoded
		return nil, errSubtasksCaptured
	}
	return s, nil
}

// Run stores the result of each input at its index in outputs and errs. It allocates nothing
// per subtask that it computes. Its own error is the context's.
func (s *Subtasks[In, Out]) Run(inputs []In, outputs []Out, errs []error) (err error) {
	if len(inputs) == 0 {
		return s.ctx.Err()
	}
	s.inputs, s.outputs, s.errs = inputs, outputs, errs
	if s.distributor != nil {
		s.distributor.Offer(len(inputs), func(index int) ([]byte, error) { return Marshal(inputs[index]) })
		defer s.distributor.Withdraw()
	}
	started, chunkSize := time.Now(), 1+int(minParallelWork/(s.duration+1))
	if len(inputs) < 2*chunkSize {
		err = cmp.Or(s.runChunk(0, 0, len(inputs)), s.ctx.Err())
	} else {
		err = par.Chunks(s.ctx, len(inputs), chunkSize, s.runChunk)
	}
	s.duration = time.Since(started) / time.Duration(len(inputs))
	return err
}

func (s *Subtasks[In, Out]) runChunk(worker, lo, hi int) error {
	for i := lo; i < hi; i++ {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if s.distributor == nil || !s.receiveOutput(i) {
			s.outputs[i], s.errs[i] = s.compute(worker, s.inputs[i])
		}
	}
	return nil
}

// receiveOutput stores the output of a subtask, if another machine has returned it.
func (s *Subtasks[In, Out]) receiveOutput(index int) bool {
	encoded := s.distributor.Claim(index)
	if encoded == nil {
		return false
	}
	var output Out
	err := Unmarshal(encoded, &output)
	s.outputs[index], s.errs[index] = output, nil
	return err == nil
}

// computeEncoded is the SubtaskFunc.
func (s *Subtasks[In, Out]) computeEncoded(encoded [][]byte) (results [][]byte, err error) {
	inputs, outputs, errs := make([]In, len(encoded)), make([]Out, len(encoded)), make([]error, len(encoded))
	for i := range inputs {
		if err := Unmarshal(encoded[i], &inputs[i]); err != nil {
			return nil, err
		}
	}
	err = s.Run(inputs, outputs, errs)
	results = make([][]byte, len(encoded))
	for i := 0; i < len(results) && err == nil; i++ {
		if errs[i] == nil {
			results[i], err = Marshal(outputs[i])
		}
	}
	return results, err
}

// Distributor is an executor's means to have other machines compute one Subtasks' batches.
// No method waits for them, so a batch ends whatever becomes of them.
type Distributor interface {
	// Offer starts a batch of count subtasks. encodeInput may be called until Withdraw.
	Offer(count int, encodeInput func(index int) ([]byte, error))
	// Claim returns a subtask's encoded output, or nil if the caller must compute it. It is
	// called once for each index, in roughly ascending order, from several goroutines.
	Claim(index int) []byte
	// Withdraw ends the batch.
	Withdraw()
}

// SubtaskFunc computes encoded subtasks for another machine. The output of one that failed is nil:
// that machine repeats it, since an error's type does not survive encoding. Calls must not overlap.
type SubtaskFunc func(inputs [][]byte) (outputs [][]byte, err error)

// subtaskLink connects an Env to an executor. It has newDistributor on the machine that
// computes the stage, and the rest within CaptureSubtasks.
type subtaskLink struct {
	newDistributor func(branch int) Distributor
	branch         int
	captured       SubtaskFunc
}

var errSubtasksCaptured = errors.New("the stage was run only up to its subtasks")

// WithDistributors lets the stage distribute its Subtasks, and returns e. branch identifies them to CaptureSubtasks.
func (e *Env) WithDistributors(newDistributor func(branch int) Distributor) *Env {
	e.link = &subtaskLink{newDistributor: newDistributor}
	return e
}

// Branch is Sub(n), for n >= 0, whose Subtasks may be distributed too. Skip the inner fit unless
// isRequired: a machine that computes the subtasks of one branch needs no other.
func (e *Env) Branch(n int) (branch *Env, isRequired bool) {
	branch = e.Sub(n)
	if e.link == nil || e.branch != 0 {
		return branch, true
	}
	branch.link, branch.branch = e.link, n+1
	return branch, e.link.newDistributor != nil || e.link.branch == branch.branch
}

// CaptureSubtasks calls runStage, which must use e, up to the Subtasks of a branch. The
// result is valid until e's context ends.
func (e *Env) CaptureSubtasks(branch int, runStage func() error) (SubtaskFunc, error) {
	link := &subtaskLink{branch: branch}
	e.link = link
	err := runStage()
	if link.captured == nil {
		return nil, cmp.Or(err, errors.New("the stage ended without calling NewSubtasks"))
	}
	return link.captured, nil
}
