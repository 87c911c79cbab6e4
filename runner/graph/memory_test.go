package graph

import (
	"sync/atomic"
	"testing"
	"time"

	"assay/internal/par"
)

func TestGateRunsOnlyWhatFitsTogether(t *testing.T) {
	const inputBytes = 1 << 30
	ctx := par.WithLimit(t.Context(), 4)
	gate := newMemoryGate(2.5 * assumedFittedRatio * inputBytes)
	releaseFirst := gate.acquire(ctx, "forest", true, inputBytes)
	defer gate.acquire(ctx, "forest", true, inputBytes)()

	var hasStarted atomic.Bool
	done := make(chan func())
	go func() {
		release := gate.acquire(ctx, "forest", true, inputBytes)
		hasStarted.Store(true)
		done <- release
	}()
	time.Sleep(20 * time.Millisecond)
	if hasStarted.Load() {
		t.Fatal("a third node started, with memory for two")
	}
	releaseFirst()
	defer (<-done)()
	// The first was measured to need little, so these would block only under the assumed ratio.
	for range 4 {
		defer gate.acquire(ctx, "forest", true, inputBytes)()
	}
}

func TestGateNeverDelaysALoneNode(t *testing.T) {
	gate := newMemoryGate(0)
	gate.acquire(t.Context(), "forest", true, 1<<30)()
	if gate.runningCount != 0 || gate.reserved != 0 {
		t.Errorf("%d nodes and %v bytes remain reserved", gate.runningCount, gate.reserved)
	}
}
