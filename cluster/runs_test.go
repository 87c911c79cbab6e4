package cluster_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/cluster"
	"assay/runner/result"
)

// TestPapers runs each paper with a directory, and then with S3 while a worker, the
// server and the client are killed.
func TestPapers(t *testing.T) {
	if os.Getenv("ASSAY_DATA") == "" {
		t.Skip("ASSAY_DATA does not name the directory of the papers' data")
	}
	for _, paper := range []string{"drought", "oil", "gas", "inrush"} {
		t.Run(paper, func(t *testing.T) {
			tc := newTestCluster(t)
			args := []string{"run", must(filepath.Abs("../configs/" + paper + ".yaml")), "--profile", "quick", "--set", "outputs.figures=[]"}
			expected := tc.startLocal(args...).expectResult(0)
			a, b := tc.startWorker(), tc.startWorker()
			tc.assertSameResults(tc.startClient(args...).expectResult(0), expected)
			a.kill()
			b.kill()

			tc.useS3()
			restart := tc.useOwnServer()
			killedWorker, run := tc.startWorker(), tc.startClient(args...)
			job := run.waitForJobID()
			killedWorker.waitForStderr("tasks")
			killedWorker.kill()
			run.kill()
			if j := tc.getStatus(job); j.State != cluster.Running {
				t.Logf("the job was %s before the worker was killed", j.State)
			}
			restart()
			tc.startWorker("--jobs", "2")
			tc.assertSameResults(tc.startClient("attach", job).expectResult(0), expected)
		})
	}
}

func TestTenThousandTrials(t *testing.T) {
	tc := newTestCluster(t)
	tc.startWorker()
	tc.startWorker()
	args := []string{"run", tc.writeConfig(countingConfig), "--set", "count={use: normalize}", "--set", "repeats=2000"}
	run := tc.startClient(args...)
	tc.assertSameResults(run.expectResult(0), tc.startLocal(args...).expectResult(0))
	j := tc.getStatus(run.waitForJobID())
	t.Logf("%+v", j.Usage)
	if j.Done != 10_000 || j.Usage.Batches > 500 {
		t.Errorf("the job is %+v", j)
	}
}

// Temporal spreads a task queue's pollers over partitions, which two workers do not show.
func TestTwelveWorkers(t *testing.T) {
	const workerCount = 12
	tc := newTestCluster(t)
	tc.useOwnServer()
	var workers []*process
	for range workerCount {
		workers = append(workers, tc.startWorker())
	}
	var status struct{ Workers []cluster.Worker }
	for attempt := 0; attempt < 10 && len(status.Workers) != workerCount; attempt++ {
		time.Sleep(time.Second)
		tc.requireNoError(json.Unmarshal([]byte(tc.startClient("status", "--json").expectExitCode(0)), &status))
	}
	if len(status.Workers) != workerCount {
		t.Fatalf("status lists %d workers, expected %d", len(status.Workers), workerCount)
	}
	// Each worker blocks in its third trial, so the gate opens only if all of them get work.
	args := []string{"run", tc.writeConfig(gatedConfig), "--set", "repeats=300"}
	run := tc.startClient(args...)
	for _, worker := range workers {
		tc.waitUntilBlocked(worker)
	}
	tc.openGate()
	tc.assertSameResults(run.expectResult(0), tc.startLocal(args...).expectResult(0))
}

func TestNightly(t *testing.T) {
	tc := newTestCluster(t)
	tc.useOwnServer()
	config, out := tc.writeConfig(countingConfig), t.TempDir()
	schedule := []string{"schedule", config, "--out", out, "--now", "--cron", "0 0 29 2 *", "--zone", "Asia/Shanghai"}
	tc.startClient(schedule...).waitForStderr("there is no baseline")
	pinned := tc.startLocal("run", config, "--out", out).expectResult(0)
	tc.startLocal("baseline", pinned.Dir, "--out", out).expectExitCode(0)
	tc.startClient(append(schedule, "--cron", "at night")...).expectExitCode(2)

	var status struct {
		Jobs      []cluster.Job
		Schedules []cluster.Schedule
	}
	waitForState := func(state string) (last cluster.Job) {
		tc.waitUntil("a nightly run is "+state, func() bool {
			status.Jobs = nil
			tc.requireNoError(json.Unmarshal([]byte(tc.startClient("status", "--json").expectExitCode(0)), &status))
			for _, last = range status.Jobs {
				if last.Nightly && last.State == state && len(status.Schedules) == 1 {
					return true
				}
			}
			return false
		})
		return last
	}
	// The workers have a later build than the one that made the schedule.
	tc.startClient(schedule...).expectExitCode(0)
	tc.program = tc.newBuild()
	worker := tc.startWorker()
	waitForState(cluster.Completed)
	run, _, err := result.Find("lab", filepath.Join(tc.store, "nightly"), "")
	tc.requireNoError(err)
	tc.assertSameResults(run, pinned)
	if run.Build.ID == pinned.Build.ID {
		t.Error("the nightly run did not use the workers' build")
	}
	tc.startClient("regress", config, "--out", out).expectExitCode(0)

	tc.startClient(append(schedule, "--set", "data.features=[z]")...).expectExitCode(0)
	verdict := waitForState("failed").Outcome
	_, path, _ := strings.Cut(verdict, "the verdict is ")
	path, _, _ = strings.Cut(path, " ")
	if text := string(must(os.ReadFile(filepath.Join(tc.store, path)))); strings.Contains(verdict, "regressions: 0") || !strings.Contains(text, "rmse") {
		t.Errorf("%s\n%s", verdict, text)
	}
	if figures := must(filepath.Glob(filepath.Join(tc.store, "nightly/lab/history*/*.svg"))); len(figures) == 0 {
		t.Error("there is no history")
	}

	tc.startClient(append(schedule, "--set", "count={use: gate}")...).expectExitCode(0)
	tc.waitUntilBlocked(worker)
	tc.startClient("cancel", waitForState(cluster.Running).ID).expectExitCode(0)
	tc.waitUntil("its sweep stops", func() bool { return !tc.isBlocked(worker) })

	tc.startClient("unschedule", status.Schedules[0].ID).expectExitCode(0)
	tc.startClient("unschedule", status.Schedules[0].ID).expectExitCode(2)
}

func TestPrune(t *testing.T) {
	tc := newTestCluster(t)
	tc.useOwnServer()
	config, out := tc.writeConfig(countingConfig), t.TempDir()
	expected := tc.startLocal("run", config, "--out", out).expectResult(0)
	tc.startLocal("baseline", expected.Dir, "--out", out).expectExitCode(0)
	tc.startClient("schedule", config, "--out", out, "--cron", "0 0 29 2 *").expectExitCode(0)
	listBlobs := func() []string { return must(filepath.Glob(filepath.Join(tc.store, "blobs/*/*"))) }
	scheduled := listBlobs()
	// Temporal's lists lag behind its state.
	waitForStatus := func(pattern string) {
		tc.waitUntil("status shows "+pattern, func() bool {
			return regexp.MustCompile(pattern).MatchString(tc.startClient("status").expectExitCode(0))
		})
	}

	run := tc.startClient("run", config)
	job := run.waitForJobID()
	waitForStatus(`(?s)nightly-lab.*` + job + ` +running`)
	tc.startClient("prune", "--keep-days", "0", "--yes").expectExitCode(2)
	tc.startWorker()
	run.expectExitCode(0)
	tc.waitUntil("the job is listed as finished", func() bool {
		prune := tc.startClient("prune", "--yes")
		<-prune.ended
		return prune.ProcessState.Success()
	})
	tc.startClient("prune", "--keep-days", "0").expectExitCode(0)
	tc.assertSameResults(tc.startClient("attach", job).expectResult(0), expected)

	tc.startClient("prune", "--keep-days", "0", "--yes").expectExitCode(0)
	if remaining := listBlobs(); len(scheduled) != 3 || !slices.Equal(remaining, scheduled) {
		t.Errorf("the store holds %q, expected the schedule's config, data and baseline: %q", remaining, scheduled)
	}
}

func TestSecretsAreNotExposed(t *testing.T) {
	tc := newTestCluster(t)
	const apiKey = "key-that-must-not-show"
	tc.useS3()
	tc.env = append(tc.env, "TEMPORAL_API_KEY="+apiKey, "TEMPORAL_TLS=false")
	worker, run := tc.startWorker(), tc.startClient("run", tc.writeConfig(countingConfig))
	manifest := must(os.ReadFile(filepath.Join(run.expectResult(0).Dir, result.ManifestFile)))
	history := tc.startProcess(cluster.RequireEnv(t, "ASSAY_TEST_TEMPORAL_BIN"), nil, "workflow", "show", "--workflow-id", run.waitForJobID(), "--output", "json", "--tls=false").expectExitCode(0)
	for _, payload := range regexp.MustCompile(`"data": *"([^"]+)"`).FindAllStringSubmatch(history, -1) {
		history += string(must(base64.StdEncoding.DecodeString(payload[1])))
	}
	if !strings.Contains(history, `"Spec"`) {
		t.Errorf("the history's payloads cannot be read:\n%s", history)
	}

	settings := filepath.Join(t.TempDir(), "temporal.toml")
	tc.requireNoError(os.WriteFile(settings, []byte("[profile.default]\napi_key = "+apiKey+"\n"), 0o666))
	mistyped := tc.startProcess(tc.program, []string{"TEMPORAL_CONFIG_FILE=" + settings}, "status")
	mistyped.waitForStderr("line 2 of")

	all := fmt.Sprint(string(manifest), history, &worker.stderr, &run.stderr, &run.stdout, &mistyped.stderr, tc.startClient("run", "--help").expectExitCode(0))
	for _, secret := range []string{apiKey, s3Secret, "use_path_style"} {
		if strings.Contains(all, secret) {
			t.Errorf("%s is exposed", secret)
		}
	}
}

func TestAPIKeyTurnsOnTLS(t *testing.T) {
	tc := newTestCluster(t)
	tc.env = append(tc.env, "TEMPORAL_API_KEY=any")
	tc.startClient("status").waitForStderr("cannot reach Temporal.*(?i:tls|handshake)")
}

func TestAssayLinksNoClusterLibrary(t *testing.T) {
	packages := string(must(exec.Command("go", "list", "-deps", "assay/cmd/assay").Output()))
	if !strings.Contains(packages, "assay/runner\n") {
		t.Fatalf("go list gives:\n%s", packages)
	}
	for _, library := range []string{"go.temporal.io", "gocloud.dev", "google.golang.org/grpc", "github.com/aws", "assay/cluster"} {
		if strings.Contains(packages, library) {
			t.Errorf("assay imports %s", library)
		}
	}
}
