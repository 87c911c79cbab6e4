package par

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"testing"
)

func TestNestedLoopsStayWithinTheLimit(t *testing.T) {
	const limit = 3
	ctx := WithLimit(t.Context(), limit)
	var running, calls atomic.Int64
	err := For(ctx, 20, func(_, _ int) error {
		return For(ctx, 50, func(worker, _ int) error {
			defer running.Add(-1)
			if n := running.Add(1); n > limit || worker >= limit {
				return fmt.Errorf("%d calls at once, worker %d", n, worker)
			}
			calls.Add(1)
			runtime.Gosched()
			return nil
		})
	})
	if err != nil || calls.Load() != 1000 {
		t.Fatalf("%d calls, error %v", calls.Load(), err)
	}
}

func TestLowestFailureWins(t *testing.T) {
	for range 50 {
		err := For(WithLimit(t.Context(), 4), 100, func(_, i int) error {
			if i >= 7 {
				return fmt.Errorf("item %d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "item 7" {
			t.Fatalf("got %v", err)
		}
	}
}

func TestCancelStopsTheLoop(t *testing.T) {
	ctx, cancel := context.WithCancel(WithLimit(t.Context(), 1))
	calls := 0
	err := For(ctx, 100, func(_, _ int) error { calls++; cancel(); return nil })
	if !errors.Is(err, context.Canceled) || calls != 1 {
		t.Fatalf("%d calls, error %v", calls, err)
	}
}
