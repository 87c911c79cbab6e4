package cluster

import (
	"math"
	"slices"
	"time"
)

// Bounds on a batch's time.
const (
	// A worker starts no task in a batch after its time box, and returns the rest to the backlog.
	// The box grows with the cluster, so that one workflow completes at most ten batches a second.
	minTimeBox, timeBoxPerCore = 5 * time.Second, 100 * time.Millisecond
	// The shortest batch is the time box divided by this, so that Temporal's round trip stays small beside it.
	minBatchDivisor = 20
)

func computeTimeBox(cores int) time.Duration {
	return max(minTimeBox, time.Duration(cores)*timeBoxPerCore)
}

// span is the tasks from Lo up to Hi.
type span struct{ Lo, Hi int }

// backlog is the tasks of a phase that no batch holds.
type backlog struct {
	// Spans is in order, so that neighbours, which share data, run close in time.
	Spans []span
	// SecondsPerTask is the seconds that a task took in the last batch, or 0.
	SecondsPerTask float64
}

// takeBatch removes the next batch. Each is a fraction of what is left, so batches shrink
// towards the end, and the cores finish together.
func (b *backlog) takeBatch(cores int) span {
	left := 0
	for _, s := range b.Spans {
		left += s.Hi - s.Lo
	}
	size := (left + 2*cores - 1) / (2 * cores)
	if b.SecondsPerTask > 0 {
		within := func(d time.Duration) int { return int(min(math.Ceil(d.Seconds()/b.SecondsPerTask), float64(left))) }
		size = min(max(size, within(computeTimeBox(cores)/minBatchDivisor)), within(computeTimeBox(cores)))
	}
	first := &b.Spans[0]
	taken := span{first.Lo, min(first.Lo+size, first.Hi)}
	first.Lo = taken.Hi
	if first.Lo == first.Hi {
		b.Spans = b.Spans[1:]
	}
	return taken
}

// truncateBatch leaves a batch at most its first keep tasks, and returns the rest to the backlog.
func (b *backlog) truncateBatch(batch *span, keep int) {
	rest := span{batch.Lo + keep, batch.Hi}
	if rest.Lo >= rest.Hi {
		return
	}
	batch.Hi = rest.Lo
	i, _ := slices.BinarySearchFunc(b.Spans, rest.Lo, func(s span, lo int) int { return s.Lo - lo })
	if i < len(b.Spans) && b.Spans[i].Lo == rest.Hi {
		b.Spans[i].Lo = rest.Lo
	} else {
		b.Spans = slices.Insert(b.Spans, i, rest)
	}
}
