// Package runner takes a config through a whole run: plan, graph, execution,
// analysis and result folder. It knows no stage by name.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"assay/internal/build"
	"assay/internal/git"
	"assay/internal/par"
	"assay/runner/analysis"
	"assay/runner/cache"
	"assay/runner/figure"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/publish"
	"assay/runner/result"
)

// DefaultOut is the directory of results, unless Options names another.
const DefaultOut = "reports"

const (
	// tableBudget is the bytes of later repeats' tables that stay in memory.
	tableBudget = 16 << 20
	// A graph of more than largeGraphNodes runs with GOGC at largeGraphGCPercent.
	largeGraphNodes, largeGraphGCPercent = 200_000, 50
)

// Options says how to run a config. The zero value is valid.
type Options struct {
	plan.Changes
	// Out is the directory of results.
	Out string
	// Label is a short text that distinguishes the run in assay runs.
	Label string
	// Jobs is the number of cores to use, or 0 for all.
	Jobs    int
	NoCache bool
	// Progress, if set, receives progress updates.
	Progress Progress
	// Executor, if set, computes the trials instead of the local scheduler.
	Executor Executor
	// LocatedFiles, if set, holds the plan's data files, so that none is located or downloaded.
	LocatedFiles *LocatedFiles
}

// Progress follows a run.
type Progress interface {
	// Download wraps the body of a download. size is -1 if it is not known.
	Download(name string, size int64, body io.Reader) io.Reader
	// Trials starts counting the trials that have work to do. Any goroutine may call
	// step, once for each. end follows the last call.
	Trials(name string, total int) (step, end func())
}

// Executor gives every node of a job's trials its Record, and calls step after each
// trial. Its error is about itself: a stage's failure goes into the Record.
type Executor interface {
	Execute(ctx context.Context, job *Job, trials []*graph.Trial, step func()) error
}

// localExecutor is the Executor of this machine.
type localExecutor struct{}

func (localExecutor) Execute(ctx context.Context, job *Job, trials []*graph.Trial, step func()) error {
	return job.Graph.Run(ctx, trials, job.cache, step)
}

// InputError is an error in the config or the data that stops a run before its work.
type InputError struct{ Err error }

func (e InputError) Error() string { return e.Err.Error() }

// Unwrap returns the cause.
func (e InputError) Unwrap() error { return e.Err }

func wrapInputError(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return InputError{err}
}

// Outcome is a run that has been written. Some of its trials may have failed: see
// the manifest's Status.
type Outcome struct {
	*result.Folder
	Analysis *analysis.Analysis
	// Painter draws with the config's font.
	Painter *figure.Painter
}

// Run runs a config file.
func Run(ctx context.Context, config string, o Options) (*Outcome, error) {
	p, err := plan.Load(config, o.Changes)
	if err != nil {
		return nil, wrapInputError(err)
	}
	job, err := Prepare(ctx, p, o)
	if err != nil {
		return nil, err
	}
	return job.Run(ctx)
}

// Job is a plan whose data files are located and whose cached results are loaded.
type Job struct {
	Graph *graph.Graph
	// Data lists the files that it reads.
	Data []result.Data

	options  Options
	started  time.Time
	buildID  string
	cache    *cache.Cache
	painter  *figure.Painter
	warnings []string
}

func (o Options) withCoreLimit(ctx context.Context) context.Context {
	if o.Jobs == 0 {
		return par.WithLimit(ctx, runtime.GOMAXPROCS(0))
	}
	return par.WithLimit(ctx, o.Jobs)
}

// Prepare makes the Job of a plan. It computes nothing.
func Prepare(ctx context.Context, p *plan.Plan, o Options) (*Job, error) {
	if o.Out == "" {
		o.Out = DefaultOut
	}
	j := &Job{options: o, started: time.Now(), warnings: p.Warnings}
	ctx = o.withCoreLimit(ctx)
	dir, err := cache.Dir()
	if err != nil {
		return nil, fmt.Errorf("cannot determine the cache directory; set ASSAY_CACHE: %w", err)
	}
	if j.painter, err = figure.NewPainter(p.FigureSettings(), filepath.Join(dir, "fonts")); err != nil {
		return nil, wrapInputError(p.Config.Get("font").Locate("font", err))
	}
	if j.buildID, err = build.ID(); err != nil {
		return nil, err
	}
	located, err := j.locateFiles(ctx, p, dir)
	if err != nil {
		return nil, wrapInputError(err)
	}
	if !o.NoCache {
		j.cache = cache.Open(dir)
	}
	j.Graph = graph.New(p, located, j.buildID)
	return j, j.Graph.LoadCachedRecords(ctx, j.cache)
}

// Check reads the data and checks every cell's column names against it. It stores
// nothing. Run does the same before its work.
func (j *Job) Check(ctx context.Context) error {
	return wrapInputError(j.Graph.Check(j.options.withCoreLimit(ctx), nil))
}

// Import gives a node the Record that an Executor has had computed, and caches it.
func (j *Job) Import(e graph.Encoded) error { return j.Graph.Import(e, j.cache) }

// Run computes what is pending and writes the result folder. If ctx ends, it writes
// no result folder, and the cache keeps the work that was finished.
func (j *Job) Run(ctx context.Context) (*Outcome, error) {
	ctx = j.options.withCoreLimit(ctx)
	defer j.cache.Close()
	baseDirectory := result.BaseDirectory(j.options.Out, j.Graph.Plan.Name)
	if err := j.Graph.Plan.CheckExecAllowed(ctx); err != nil {
		return nil, wrapInputError(err)
	}
	revision := make(chan git.Revision, 1) // Starting git takes as long as a small run.
	go func() { revision <- git.FindRevision(ctx, cmp.Or(j.Graph.Plan.Path, ".")) }()
	if err := j.Graph.Check(ctx, j.cache); err != nil {
		return nil, wrapInputError(err)
	}
	if err := result.Prepare(baseDirectory); err != nil {
		return nil, err
	}
	defer j.Graph.SpillTables(tableBudget).Close()
	if len(j.Graph.Nodes) > largeGraphNodes {
		// The graph is long-lived, so the default would allow as much garbage again.
		defer debug.SetGCPercent(debug.SetGCPercent(largeGraphGCPercent))
	}
	if err := j.executeTrials(ctx); err != nil {
		return nil, err
	}
	if err := j.cache.Flush(); err != nil {
		j.warnings = append(j.warnings, fmt.Sprintf("the cache cannot be written, so the next run will compute everything again: %v", err))
	}
	a := analysis.New(j.Graph)
	folder, err := publish.Job{
		Analysis: a, Painter: j.painter, Cache: j.cache,
		Manifest: result.Manifest{
			Started: j.started.UTC(), Build: result.Build{Version: build.Version(), ID: j.buildID}, Platform: build.Platform,
			Data: j.Data, Warnings: j.warnings,
			Label: j.options.Label, Git: <-revision,
		},
	}.Write(ctx, baseDirectory)
	if err != nil {
		return nil, err
	}
	return &Outcome{folder, a, j.painter}, nil
}

func (j *Job) executeTrials(ctx context.Context) error {
	var trials []*graph.Trial
	for _, t := range j.Graph.Order {
		if len(t.PendingNodes()) > 0 {
			trials = append(trials, t)
		}
	}
	if len(trials) == 0 {
		return nil
	}
	step := func() {}
	if j.options.Progress != nil {
		var end func()
		step, end = j.options.Progress.Trials(j.Graph.Plan.Name, len(trials))
		defer end()
	}
	executor := j.options.Executor
	if executor == nil {
		executor = localExecutor{}
	}
	return executor.Execute(ctx, j, trials, step)
}
