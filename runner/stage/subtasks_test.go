package stage_test

import (
	"context"
	"errors"
	"testing"

	"assay/internal/par"
	"assay/runner/stage"
)

func TestSubtasksStopWithContext(t *testing.T) {
	ctx, cancel := context.WithCancel(par.Serial)
	defer cancel()
	callCount := 0
	subtasks, err := stage.NewSubtasks(stage.NewEnv(ctx, 0, nil), func(_, _ int) (int, error) { callCount++; cancel(); return 0, nil })
	if err == nil {
		err = subtasks.Run(make([]int, 100), make([]int, 100), make([]error, 100))
	}
	if !errors.Is(err, context.Canceled) || callCount != 1 {
		t.Errorf("got %v after %d calls, expected cancellation after 1", err, callCount)
	}
}
