package cluster_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"assay/runner"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/stage"
)

func init() {
	stage.Register[slowLearner]("slow", "Counts a worker's fits, and delays them until the file `open` exists.")
}

type slowLearner struct {
	Learner stage.Learner `opt:"learner" required:"yes" doc:"The learner."`
}

func (s *slowLearner) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	if directory := os.Getenv(gateVariable); directory != "" {
		if _, err := os.MkdirTemp(directory, strconv.Itoa(os.Getpid())+"-"); err != nil {
			return nil, err
		}
		if !fileExists(filepath.Join(directory, "open")) {
			time.Sleep(200 * time.Millisecond)
		}
	}
	return s.Learner.Learn(env, train)
}

func (tc *testCluster) countSlowFits(worker *process) int {
	return len(must(filepath.Glob(filepath.Join(tc.gate, strconv.Itoa(worker.Process.Pid)+"-*"))))
}

const oneTrialConfig = `
stages:
  data:  {use: load, path: 数据 1.csv, target: y}
  split: {use: split, test: 0.25}
  scale: {use: normalize}
  pca:   {use: pca, components: 2}
  model: {use: %s}
  score: {use: evaluate}
outputs: {figures: [], report: false, workbook: false}
`

func TestOneTuneUsesIdleWorkers(t *testing.T) {
	const fitCount = 20*20*5 + 1
	tc := newTestCluster(t)
	config := tc.writeConfig(fmt.Sprintf(oneTrialConfig, `tune, learner: {use: slow, learner: svr}, prefer_defaults: false,
    search: {use: de, particles: 20, iterations: 20}, space: {learner.c: {min: 0.1, max: 10}, learner.gamma: {min: 0.1, max: 1}}`))
	args := []string{"run", config, "--set", "outputs.models=false"}
	owner, run := tc.startWorker(), tc.startClient(args...)
	tc.waitUntil("one worker makes progress alone", func() bool { return tc.countSlowFits(owner) > 10 })
	killedHelper := tc.startWorker()
	tc.waitUntil("a second worker gets subtasks", func() bool { return tc.countSlowFits(killedHelper) > 0 })
	killedHelper.kill()
	helper := tc.startWorker("--jobs", "2")
	tc.waitUntil("a third worker gets those of two batches", func() bool { return tc.countSlowFits(helper) > 100 })
	tc.openGate()
	tc.assertSameResults(run.expectResult(0), tc.startLocal(args...).expectResult(0))
	if actual := tc.countSlowFits(owner); actual > fitCount-50 {
		t.Errorf("the first worker made %d of the %d fits, expected it to use the others' results", actual, fitCount)
	}
	if count := strings.Count(helper.stderr.String(), "subtasks of"); count != 1 {
		t.Errorf("the third worker prepared the stage %d times, expected once", count)
	}
}

func TestKilledOwnerOfSubtasks(t *testing.T) {
	tc := newTestCluster(t)
	config := tc.writeConfig(fmt.Sprintf(oneTrialConfig, `tune, learner: {use: slow, learner: svr}, search: {use: random, trials: 100}, space: {learner.c: {min: 0.1, max: 10}}`))
	owner, run := tc.startWorker(), tc.startClient("run", config)
	tc.waitUntil("one worker has the trial", func() bool { return tc.countSlowFits(owner) > 0 })
	helper := tc.startWorker()
	helper.waitForStderr("subtasks of")
	owner.kill()
	tc.openGate()
	tc.assertSameResults(run.expectResult(0), tc.startLocal("run", config).expectResult(0))
}

// eagerDistributor has another graph compute the whole batch before Offer returns.
type eagerDistributor struct {
	compute stage.SubtaskFunc
	outputs [][]byte
	onClaim func(output []byte)
}

func (d *eagerDistributor) Offer(count int, encodeInput func(int) ([]byte, error)) {
	inputs := make([][]byte, count)
	for i := range inputs {
		inputs[i] = must(encodeInput(i))
	}
	d.outputs = must(d.compute(inputs))
}

func (d *eagerDistributor) Claim(index int) []byte {
	d.onClaim(d.outputs[index])
	return d.outputs[index]
}

func (d *eagerDistributor) Withdraw() { d.outputs = nil }

// It needs no server, and leaves the owner only the subtasks that fail.
func TestCapturedSubtasksGiveLocalResults(t *testing.T) {
	t.Setenv("ASSAY_CACHE", t.TempDir())
	tc := &testCluster{T: t}
	for model, expectsFailures := range map[string]bool{
		"auto, effort: 1": false,
		"tune, learner: {use: random-forest, trees: 3}, search: grid, space: {pca.components: {values: [1, 2, 3]}, min_split: {values: [2, 9]}}": true,
	} {
		config := tc.writeConfig(fmt.Sprintf(oneTrialConfig, model))
		options := runner.Options{Out: t.TempDir(), NoCache: true, Jobs: 1}
		helperGraph := must(runner.Prepare(t.Context(), must(plan.Load(config, plan.Changes{})), options)).Graph
		scheduler := helperGraph.NewScheduler(helperGraph.Partition())
		receivedBranches, hasFailures := map[int]bool{}, false
		ctx := graph.WithDistributors(t.Context(), func(id graph.SubtasksID) stage.Distributor {
			return &eagerDistributor{compute: must(scheduler.CaptureSubtasks(t.Context(), id)), onClaim: func(output []byte) {
				if output == nil {
					hasFailures = true
				} else {
					receivedBranches[id.Branch] = true
				}
			}}
		})
		tc.assertSameResults(must(runner.Run(ctx, config, options)).Folder, must(runner.Run(t.Context(), config, options)).Folder)
		if len(receivedBranches) != 6 || hasFailures != expectsFailures {
			t.Errorf("%s: got outputs in the branches %v and failures %t, expected the learner's, 5 of its intervals, and failures %t", model, receivedBranches, hasFailures, expectsFailures)
		}
	}
}
