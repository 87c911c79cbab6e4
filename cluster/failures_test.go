package cluster_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"assay/cluster"
)

const gatedConfig = `
repeats: 40
stages:
  data:  {use: load, path: 数据 1.csv, target: y}
  split: {use: split, test: 0.25}
  gate:  {use: gate}
  model: {use: knn, k: 3}
  score: {use: evaluate}
outputs: {figures: [], report: false, workbook: false}
`

const countingConfig = `
repeats: 6
stages:
  data:  {use: load, path: 数据 1.csv, target: y}
  split: {use: split, test: 0.25}
  count: {use: count}
  model: {use: knn}
  score: {use: evaluate}
matrix:
  model.k: [1, 2, 3, 4, 5]
outputs: {figures: [], report: false, workbook: false}
`

func TestKilledWorker(t *testing.T) {
	tc := newTestCluster(t)
	config, killedWorker := tc.writeConfig(gatedConfig), tc.startWorker()
	run := tc.startClient("run", config)
	tc.waitUntilBlocked(killedWorker)
	killedWorker.kill()
	tc.openGate()
	replacement := tc.startWorker()
	tc.assertSameResults(run.expectResult(0), tc.startLocal("run", config).expectResult(0))
	if !strings.Contains(replacement.stderr.String(), "attempt 2") {
		t.Error("no batch was retried")
	}
}

func TestRestartedServer(t *testing.T) {
	tc := newTestCluster(t)
	restart := tc.useOwnServer()
	config, worker := tc.writeConfig(gatedConfig), tc.startWorker()
	run := tc.startClient("run", config)
	tc.waitUntilBlocked(worker)
	restart()
	tc.openGate()
	tc.assertSameResults(run.expectResult(0), tc.startLocal("run", config).expectResult(0))
}

func TestKilledClient(t *testing.T) {
	tc := newTestCluster(t)
	config, worker := tc.writeConfig(gatedConfig), tc.startWorker()
	expected, run := tc.startLocal("run", config).expectResult(0), tc.startClient("run", config)
	job := run.waitForJobID()
	tc.waitUntilBlocked(worker)
	run.kill()

	again := tc.startClient("run", config)
	if id := again.waitForJobID(); id != job {
		t.Errorf("the same command starts %s, and does not join %s", id, job)
	}
	tc.requireNoError(again.Process.Signal(os.Interrupt))
	again.expectExitCode(130)
	again.waitForStderr("assay-cluster attach " + job)

	tc.requireNoError(os.RemoveAll(filepath.Dir(config)))
	attached := tc.startClient("attach", job)
	tc.openGate()
	tc.assertSameResults(attached.expectResult(0), expected)
	worker.kill()
	tc.assertSameResults(tc.startClient("attach", job).expectResult(0), expected)
}

func TestSlowTrialBlocksNoOther(t *testing.T) {
	tc := newTestCluster(t)
	config, worker := tc.writeConfig(gatedConfig), tc.startWorker("--jobs", "2")
	run := tc.startClient("run", config)
	job := run.waitForJobID()
	tc.waitUntilBlocked(worker)
	// A batch counts when it ends, and the held one has begun at most three trials.
	tc.waitUntil("the other trials are done", func() bool { return tc.getStatus(job).Done >= 37 })
	tc.openGate()
	tc.assertSameResults(run.expectResult(0), tc.startLocal("run", config).expectResult(0))
}

func TestOtherBuildNeverTakesTheJob(t *testing.T) {
	tc := newTestCluster(t)
	tc.useOwnServer()
	run := tc.startClient("run", tc.writeConfig(countingConfig))
	job := run.waitForJobID()
	run.waitForStderr("no worker is running")

	other := tc.newBuild()
	otherWorker := tc.startProcess(other, nil, "worker")
	run.waitForStderr("it needs the build .*, but .* has " + otherWorker.waitForStderr(`on the build (\w+)`))
	tc.startProcess(other, nil, "attach", job).waitForStderr("needs the build")
	if text := tc.startClient("status").expectExitCode(0); !strings.Contains(text, job+": waiting: it needs the build") {
		t.Errorf("status does not say why:\n%s", text)
	}

	tc.startWorker()
	run.expectExitCode(0)
	if log := otherWorker.stderr.String(); strings.Contains(log, "tasks") {
		t.Errorf("the other build has worked:\n%s", log)
	}
}

func TestStageErrorIsNotRetried(t *testing.T) {
	tc := newTestCluster(t)
	tc.startWorker()
	args := []string{"run", tc.writeConfig(countingConfig), "--set", "matrix={count.fail: [false, true]}"}
	actual, expected := tc.startClient(args...).expectResult(1), tc.startLocal(args...).expectResult(1)
	tc.assertSameResults(actual, expected)
	if len(expected.Failures) == 0 || !reflect.DeepEqual(actual.Failures, expected.Failures) {
		t.Errorf("the failures are %v, not %v", actual.Failures, expected.Failures)
	}
	before := tc.countFits()
	tc.startClient("run", args[1], "--set", "count.fail=true").expectExitCode(1)
	if tc.countFits()-before != 6 {
		t.Errorf("the stage of 6 repeats failed %d times", tc.countFits()-before)
	}
}

func TestSharedAndCachedFitsRunOnce(t *testing.T) {
	tc := newTestCluster(t)
	tc.startWorker()
	tc.startWorker("--jobs", "2")
	tc.env = append(tc.env, "ASSAY_CACHE="+t.TempDir())
	args := []string{"run", tc.writeConfig(countingConfig), "--set", "outputs.models=false"}
	tc.startClient(args...).expectExitCode(0)
	args = append(args, "--set", "matrix={model.k: [5, 6, 7]}")
	more := tc.startClient(args...)
	expected := tc.startLocal(append(args, "--no-cache")...).expectResult(0)
	tc.assertSameResults(more.expectResult(0), expected)
	if tc.countFits() != 6 {
		t.Errorf("the stage of 6 repeats was fitted %d times", tc.countFits())
	}
	tc.assertSameResults(tc.startClient("attach", more.waitForJobID()).expectResult(0), expected)
}

func TestCancel(t *testing.T) {
	tc := newTestCluster(t)
	worker := tc.startWorker()
	run := tc.startClient("run", tc.writeConfig(gatedConfig))
	job := run.waitForJobID()
	tc.waitUntilBlocked(worker)
	tc.startClient("cancel", job).expectExitCode(0)
	run.expectExitCode(1)
	run.waitForStderr("it was cancelled")
	tc.waitUntil("the worker stops", func() bool { return !tc.isBlocked(worker) })
	tc.startClient("cancel", job).expectExitCode(2)
	tc.startClient("status", "no-such-job").expectExitCode(2)
}

func TestBadStore(t *testing.T) {
	tc := newTestCluster(t)
	config := tc.writeConfig(countingConfig)
	run := tc.startClient("run", config)
	job := run.waitForJobID()
	misconfigured := tc.startWorker("--store", t.TempDir())
	run.waitForStderr("on worker .* every machine must name the same store")
	misconfigured.kill()

	data := must(os.ReadFile(filepath.Join(filepath.Dir(config), "数据 1.csv")))
	for _, blob := range must(filepath.Glob(filepath.Join(tc.store, "blobs/*/*"))) {
		if string(must(os.ReadFile(blob))) == string(data) {
			tc.requireNoError(os.WriteFile(blob, append(data, "1,2,3\n"...), 0o666))
		}
	}
	tc.startWorker()
	run.expectExitCode(1)
	run.waitForStderr("does not match its checksum")
	if j := tc.getStatus(job); j.State == cluster.Completed || !strings.Contains(j.Outcome, "checksum") {
		t.Errorf("the job is %+v", j)
	}
}
