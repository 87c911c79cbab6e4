package cluster

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"assay/cluster/store"
	"assay/runner"
	"assay/runner/graph"
	"assay/runner/regress"
	"assay/runner/result"
)

const (
	// nightlyDirectory is the directory of results in the store.
	nightlyDirectory = "nightly"
	// maxHistoryRuns is how many earlier runs are fetched for the figures of a metric's history.
	maxHistoryRuns = 100
)

// nightlyRequest is the argument of a nightly run. Later builds must read it.
type nightlyRequest struct {
	Bundle, Baseline store.Key
	Tolerance        []string
}

// nightlyResult is how a nightly run ended.
type nightlyResult struct {
	Passed bool
	Text   string
}

// runNightly is the workflow that a Schedule starts. Workers of any build replay it, so
// it must stay one activity. It fails unless the run passes, for Temporal's tools to see.
func runNightly(ctx workflow.Context, request nightlyRequest) (string, error) {
	options := activityOptions
	options.WaitForCancellation = true
	var v nightlyResult
	if err := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), regressActivity, request).Get(ctx, &v); err != nil {
		return "", err
	}
	if !v.Passed {
		return "", temporal.NewApplicationError(v.Text, "Regressed")
	}
	return v.Text, nil
}

// cancellingExecutor is an Executor whose job ends when the activity is cancelled.
type cancellingExecutor struct{ *Cluster }

func (o cancellingExecutor) Execute(ctx context.Context, job *runner.Job, trials []*graph.Trial, step func()) error {
	id, err := o.submitJob(ctx, job, len(trials))
	if err != nil {
		return err
	}
	err = o.collectResults(ctx, id, job, step)
	if temporal.IsCanceledError(context.Cause(ctx)) {
		_ = o.terminateWorkflow(context.WithoutCancel(ctx), id) // It may have ended by itself.
	}
	return err
}

// runRegression is the activity in which a worker acts as the client of a job. So the job
// tests the build that the workers have that night.
func (c *Cluster) runRegression(ctx context.Context, request nightlyRequest) (v nightlyResult, err error) {
	var baseline result.Manifest
	if err := c.Store.Get(ctx, request.Baseline, &baseline); err != nil {
		return v, err
	}
	tolerances, err := regress.ParseTolerances(request.Tolerance)
	if err != nil {
		return v, runner.InputError{Err: err}
	}
	out, err := os.MkdirTemp("", "assay-nightly-")
	if err != nil {
		return v, err
	}
	defer func() { _ = os.RemoveAll(out) }()
	run, err := c.runBundle(ctx, request.Bundle, out)
	if err != nil {
		return v, err
	}
	comparison := regress.Compare(&baseline, &run.Manifest, tolerances)
	var problems []regress.Problem
	for _, f := range run.Failures {
		problems = append(problems, regress.Problem{Name: run.Name, Message: f.Text})
	}
	var junit bytes.Buffer
	if err := regress.WriteJUnit(&junit, []*regress.Comparison{comparison}, problems); err != nil {
		return v, err
	}
	baseDirectory := filepath.ToSlash(result.BaseDirectory(nightlyDirectory, run.Name))
	if err := c.publishRun(ctx, run, baseDirectory); err != nil {
		return v, err
	}
	stem := path.Join(baseDirectory, "verdicts", run.Version)
	if err := c.Store.Write(ctx, stem+".xml", junit.Bytes()); err != nil {
		return v, err
	}
	v.Passed = comparison.Regressions == 0 && run.Status == result.Complete
	v.Text = fmt.Sprintf("regressions: %d, failures: %d; in the store, the verdict is %s.md and the result %s/%s",
		comparison.Regressions, len(run.Failures), stem, baseDirectory, run.Version)
	return v, c.Store.Write(ctx, stem+".md", []byte(comparison.Markdown()+"\n"))
}

func (c *Cluster) runBundle(ctx context.Context, bundle store.Key, out string) (*runner.Outcome, error) {
	p, found, err := c.downloadBundle(ctx, bundle, true)
	if err != nil {
		return nil, err
	}
	job, err := runner.Prepare(ctx, p, runner.Options{Out: out, Jobs: 1, NoCache: true, LocatedFiles: found, Executor: cancellingExecutor{c}})
	if err != nil {
		return nil, err
	}
	return job.Run(ctx)
}

// publishRun copies a run to baseDirectory in the store, with the history of its metrics.
func (c *Cluster) publishRun(ctx context.Context, run *runner.Outcome, baseDirectory string) error {
	directories, err := c.Store.ListDirectories(ctx, baseDirectory)
	if err != nil {
		return err
	}
	for _, directory := range directories[max(0, len(directories)-maxHistoryRuns):] {
		manifest, err := c.Store.Read(ctx, directory+result.ManifestFile)
		if err != nil { // It is not a finished run.
			continue
		}
		dir := filepath.Join(filepath.Dir(run.Dir), filepath.Base(directory))
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, result.ManifestFile), manifest, 0o666); err != nil {
			return err
		}
	}
	history, err := regress.History(ctx, run.Painter, run.Folder)
	if err != nil {
		return err
	}
	figures, err := fs.Glob(os.DirFS(history), "*")
	if err != nil {
		return err
	}
	if err := c.copyFiles(ctx, history, baseDirectory, figures); err != nil {
		return err
	}
	// The manifest comes last, so that a partial copy is never read as a result.
	return c.copyFiles(ctx, run.Dir, baseDirectory, append(slices.Sorted(maps.Keys(run.Files)), result.ManifestFile))
}

func (c *Cluster) copyFiles(ctx context.Context, dir, baseDirectory string, names []string) error {
	for _, name := range names {
		data, err := fs.ReadFile(os.DirFS(dir), name)
		if err != nil {
			return err
		}
		if err := c.Store.Write(ctx, path.Join(baseDirectory, filepath.Base(dir), name), data); err != nil {
			return err
		}
	}
	return nil
}
