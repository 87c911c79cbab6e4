package cluster

import (
	"context"
	"crypto/rand"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"pgregory.net/rapid"

	"assay/cluster/store"
	"assay/runner/graph"
)

// RequireEnv returns a variable that scripts/servers.sh gives, or skips the test.
func RequireEnv(t *testing.T, name string) string {
	t.Helper()
	if os.Getenv(name) == "" {
		t.Skipf("%s is not set: run `scripts/servers.sh start DIR`, and then `. DIR/env`", name)
	}
	return os.Getenv(name)
}

func TestBacklogAssignsEachTaskOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, cores := rapid.IntRange(1, 300).Draw(t, "tasks"), rapid.IntRange(1, 20).Draw(t, "cores")
		b, done := backlog{Spans: []span{{0, n}}}, make([]int, n)
		var pending []span
		for len(b.Spans)+len(pending) > 0 {
			for len(b.Spans) > 0 && len(pending) < cores {
				pending = append(pending, b.takeBatch(cores))
			}
			i := rapid.IntRange(0, len(pending)-1).Draw(t, "batch")
			b.truncateBatch(&pending[i], rapid.IntRange(1, 40).Draw(t, "keep"))
			if rapid.Bool().Draw(t, "yields") {
				continue
			}
			for task := pending[i].Lo; task < pending[i].Hi; task++ {
				done[task]++
			}
			pending, b.SecondsPerTask = slices.Delete(pending, i, i+1), rapid.Float64Range(0, 100).Draw(t, "pace")
		}
		if slices.Min(done) != 1 || slices.Max(done) != 1 {
			t.Fatalf("the tasks ran %v times", done)
		}
	})
}

// TestLongSweepContinuesAsNew mocks the workers, with tasks that claim a
// minute each, so that every batch has one.
func TestLongSweepContinuesAsNew(t *testing.T) {
	for name, value := range map[string]string{
		"TEMPORAL_ADDRESS": RequireEnv(t, "ASSAY_TEST_TEMPORAL"), "TEMPORAL_CONFIG_FILE": filepath.Join(t.TempDir(), "none"),
	} {
		t.Setenv(name, value)
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx := t.Context()
	c, err := Dial(ctx, io.Discard, slog.LevelError)
	check(err)
	defer c.Close()
	c.Build.ID = rand.Text()
	c.Store, err = store.Open(ctx, t.TempDir())
	check(err)

	phases := []int{100, 900}
	w := worker.New(c.temporal, c.Build.taskQueue(), worker.Options{DeadlockDetectionTimeout: heartbeatTimeout})
	w.RegisterWorkflowWithOptions(c.runSweep, workflow.RegisterOptions{Name: sweepWorkflow})
	w.RegisterActivityWithOptions(func(ctx context.Context, b batch) (batchResult, error) {
		key, _, err := c.Store.Put(ctx, []graph.Encoded{{Node: b.Phase*phases[0] + b.Tasks.Lo}})
		return batchResult{Records: key, Done: 1, Seconds: 60}, err
	}, activity.RegisterOptions{Name: batchActivity})
	check(w.Start())
	defer w.Stop()
	_, err = c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: c.Build.ID, TaskQueue: c.Build.taskQueue(), Memo: map[string]any{jobHandleMemo: jobHandle{Trials: 900}},
	}, sweepWorkflow, sweepState{Phases: phases, Trials: 900})
	check(err)
	final, err := c.awaitWorkflow(ctx, c.Build.ID)
	check(err)

	seen := make([]int, 1000)
	check(c.readRecords(ctx, final.Results, "", func(e graph.Encoded) error { seen[e.Node]++; return nil }))
	if slices.Min(seen) != 1 || slices.Max(seen) != 1 {
		t.Errorf("the tasks have %v results", seen)
	}
	j, err := c.Job(ctx, c.Build.ID)
	check(err)
	t.Logf("%+v", j.Usage)
	if j.Done != 900 || j.Usage.Histories < 2 || j.Usage.Batches != 1000 {
		t.Errorf("the job is %+v", j)
	}
}
