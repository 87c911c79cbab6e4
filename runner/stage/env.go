package stage

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"assay/learn"
	"assay/learn/metric"
	"assay/table"
)

// Env is a stage's link to the run: its context, its random stream and the destination
// of what it reports. One goroutine uses it. Others get a Sub.
type Env struct {
	ctx     context.Context
	seed    uint64
	rng     *rand.Rand
	report  *Report
	files   map[File]string
	matches map[File][]LocalFile
	// history is that of the Fitter that is being fitted.
	history *History
	// postprocessors and schema are those of the Tuner that is being fitted.
	postprocessors []Step
	schema         PredictionSchema
	// link is nil unless the next Subtasks may be distributed. branch is 1 + the argument of Branch, or 0.
	link   *subtaskLink
	branch int
}

// NewEnv returns an Env whose stream starts from seed. What the stage reports goes
// to report, or nowhere if that is nil.
func NewEnv(ctx context.Context, seed uint64, report *Report) *Env {
	return &Env{ctx: ctx, seed: seed, report: report}
}

// WithFiles says where on this machine each File is, and returns e.
func (e *Env) WithFiles(files map[File]string) *Env {
	e.files = files
	return e
}

// Path returns where on this machine a File is. Its name there may be a checksum.
func (e *Env) Path(f File) string {
	if path, ok := e.files[f]; ok {
		return path
	}
	return string(f.Path)
}

// Context ends when the run is interrupted. It carries the run's share of cores.
func (e *Env) Context() context.Context { return e.ctx }

// Rand returns the stage's random stream. See Traits.Deterministic.
func (e *Env) Rand() *rand.Rand {
	if e.rng == nil {
		e.rng = rand.New(rand.NewPCG(e.seed, learn.Mix(e.seed)))
	}
	return e.rng
}

// ResetRand makes the random stream start again.
func (e *Env) ResetRand() { e.rng = nil }

// Sub returns an Env for an inner fit. It reports nothing, and its stream depends
// only on e's seed and on n. Any goroutine may call Sub.
func (e *Env) Sub(n int) *Env {
	return &Env{ctx: e.ctx, seed: learn.Mix(e.seed + learn.Mix(uint64(n)+1)), files: e.files}
}

// DiscardsReports reports whether what the stage reports is discarded, so that it need
// not be computed.
func (e *Env) DiscardsReports() bool { return e.report == nil }

// Metric reports a number that the stage declared to Register. NaN is undefined.
func (e *Env) Metric(name string, value float64) {
	if !e.DiscardsReports() {
		e.report.Metrics = append(e.report.Metrics, Value{name, value})
	}
}

// Evaluation reports the predictions behind the stage's metrics. The runner then pools
// those metrics over folds, and resamples the test rows for their intervals.
func (e *Env) Evaluation(evaluation *metric.Evaluation) {
	if !e.DiscardsReports() {
		e.report.Evaluation = evaluation
	}
}

// Notef reports something that a reader of the results should know, as a sentence.
// Equal notes from many trials are shown once, with their count.
func (e *Env) Notef(format string, args ...any) {
	if e.DiscardsReports() {
		return
	}
	if note := fmt.Sprintf(format, args...); !slices.Contains(e.report.Notes, note) {
		e.report.Notes = append(e.report.Notes, note)
	}
}

// Table reports rows for tables/<stage>-<name>.csv, or for tables/<stage>.csv if
// name is empty. The runner adds the columns that tell trials apart.
func (e *Env) Table(name string, t *table.Table) { e.addTable(name, t, EveryTrial) }

// Detail is Table for long tables, which are kept for the first repeat only.
func (e *Env) Detail(name string, t *table.Table) { e.addTable(name, t, FirstRepeat) }

// Summary is Detail for a table that is written once for all the cells that share the stage's result.
func (e *Env) Summary(name string, t *table.Table) { e.addTable(name, t, OncePerResult) }

// Private is Detail for a table that is not written, but shown to an Illustrator.
func (e *Env) Private(name string, t *table.Table) { e.addTable(name, t, FiguresOnly) }

func (e *Env) addTable(name string, t *table.Table, scope Scope) {
	if !e.DiscardsReports() {
		e.report.Tables = append(e.report.Tables, NamedTable{name, scope, t})
	}
}

// PseudoLabels reports the labels that a semi-supervised Learner gave, for a
// Reporter to score. See Prediction.
func (e *Env) PseudoLabels(labels []PseudoLabel) {
	if !e.DiscardsReports() {
		e.report.pseudo = append(e.report.pseudo, labels...)
	}
}

// Report is what a stage reported in one trial.
type Report struct {
	Metrics    []Value      `cbor:",omitempty"`
	Tables     []NamedTable `cbor:",omitempty"`
	loadTables func() []NamedTable
	Notes      []string `cbor:",omitempty"`
	// Evaluation is set by Env.Evaluation.
	Evaluation *metric.Evaluation `cbor:",omitempty"`
	pseudo     []PseudoLabel
}

// OffloadTables frees Tables. ListTables and Table then get them from load.
func (r *Report) OffloadTables(load func() []NamedTable) { r.Tables, r.loadTables = nil, load }

// ListTables returns Tables, even if the runner has offloaded them, as it may after the first repeat.
func (r *Report) ListTables() []NamedTable {
	if r.loadTables != nil {
		return r.loadTables()
	}
	return r.Tables
}

// Table returns the table of that name, or nil.
func (r *Report) Table(name string) *table.Table {
	for _, t := range r.ListTables() {
		if t.Name == name {
			return t.Table
		}
	}
	return nil
}

// Metric returns the metric of that name, if it was reported.
func (r *Report) Metric(name string) (float64, bool) {
	for _, m := range r.Metrics {
		if m.Name == name {
			return m.Value, true
		}
	}
	return 0, false
}

// Value is a metric's value in one trial.
type Value struct {
	Name  string
	Value float64
}

// Scope says for which trials a table is kept, and whether it is written.
type Scope uint8

// The scopes of Env.Table, Env.Detail, Env.Private and Env.Summary.
const (
	EveryTrial Scope = iota
	FirstRepeat
	FiguresOnly
	OncePerResult
)

// NamedTable is a table that a stage reported.
type NamedTable struct {
	Name  string
	Scope Scope
	Table *table.Table
}
