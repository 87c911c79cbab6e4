package graph

import (
	"context"
	"runtime/metrics"
	"sync"

	"assay/internal/par"
)

// Until a stage has been measured, it is assumed to need this multiple of its input's size.
// The first is that of a deep forest.
const (
	assumedFittedRatio = 128
	assumedOtherRatio  = 4
)

// memoryFraction is the part of the machine's memory that the running nodes may need together.
// The rest is for garbage, and for other programs.
const memoryFraction = 0.6

// minGatedBytes is the input size below which a node is not worth measuring.
const minGatedBytes = 1 << 20

// memoryGate delays a node while it might not fit in memory beside those that are running.
// A node that runs alone is never delayed, and its loops then get the idle cores.
type memoryGate struct {
	budget float64

	mu           sync.Mutex
	isReleased   sync.Cond
	reserved     float64
	runningCount int
	// ratios holds the largest measured memory per input byte, by registered stage name.
	ratios map[string]float64
}

func newMemoryGate(budget float64) *memoryGate {
	g := &memoryGate{budget: budget, ratios: map[string]float64{}}
	g.isReleased.L = &g.mu
	return g
}

// acquire waits until a stage fits, and returns the function to call when it is done.
func (g *memoryGate) acquire(ctx context.Context, use string, isFitted bool, inputBytes float64) (release func()) {
	if inputBytes < minGatedBytes {
		return func() {}
	}
	estimate := func() float64 {
		if ratio, isMeasured := g.ratios[use]; isMeasured {
			return ratio * inputBytes
		} else if isFitted {
			return assumedFittedRatio * inputBytes
		}
		return assumedOtherRatio * inputBytes
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for g.runningCount > 0 && readMetric("/gc/heap/live:bytes")+g.reserved+estimate() > g.budget {
		par.Release(ctx)
		g.isReleased.Wait()
		par.Reclaim(ctx)
	}
	reservation, allocatedBefore := estimate(), readMetric("/gc/heap/allocs:bytes")
	g.reserved += reservation
	g.runningCount++
	return func() {
		// Both the bytes allocated meanwhile and the process's high-water mark bound its peak.
		peak := min(readMetric("/gc/heap/allocs:bytes")-allocatedBefore, readMetric("/memory/classes/total:bytes"))
		g.mu.Lock()
		defer g.mu.Unlock()
		g.ratios[use] = max(g.ratios[use], peak/inputBytes)
		g.reserved -= reservation
		g.runningCount--
		g.isReleased.Broadcast()
	}
}

func readMetric(name string) float64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return float64(samples[0].Value.Uint64())
}

// reserveMemory is acquire for a node that has yet to be computed. The caller holds its runLock.
func (g *memoryGate) reserveMemory(ctx context.Context, n *Node) (release func()) {
	if n.Record != nil {
		return func() {}
	}
	valueCount := 0
	for _, input := range n.inputs {
		valueCount += input.countValues()
	}
	return g.acquire(ctx, n.Stage.Use, n.isFitted(), 8*float64(valueCount))
}
