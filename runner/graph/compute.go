package graph

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"assay/internal/par"
	"assay/runner/cache"
	"assay/runner/fingerprint"
	"assay/runner/stage"
	"assay/table"
)

// RecoverPanic, when deferred, turns a panic into an error, so that it fails one trial only.
func RecoverPanic(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("the stage panicked, which is a bug in the program: %s", par.DescribePanic(r))
	}
}

func (g *Graph) newEnv(ctx context.Context, n *Node, report *stage.Report) *stage.Env {
	return stage.NewEnv(ctx, n.seed, report).WithFiles(g.paths).WithMatches(g.matches)
}

// minFlushSeconds is the compute time from which a Record is flushed to disk at once, so
// that a killed run loses little.
const minFlushSeconds = 0.005

// runNode gives a node whose inputs are done its Record and its data.
func (g *Graph) runNode(ctx context.Context, c *cache.Cache, n *Node) {
	if n.isComplete() {
		return
	}
	for _, input := range n.inputs {
		if input.Record.Failure != nil {
			n.Record = input.Record
			return
		}
	}
	var err error
	if n.Record != nil {
		n.data, err = g.replayNode(ctx, n)
	} else {
		var r *Record
		r, n.data, err = g.computeNode(ctx, n)
		if err == nil && ctx.Err() == nil { // An interrupted stage may return a partial result.
			n.Record, err = r, n.storeRecord(c, r)
			g.Spill.offload(n)
		}
	}
	if ctx.Err() != nil {
		n.data = stage.Data{}
	} else if err != nil {
		n.Record = n.newFailureRecord(err)
	}
}

func (n *Node) storeRecord(c *cache.Cache, r *Record) error {
	if c == nil {
		return nil
	}
	encoded, err := stage.Marshal(r)
	if err == nil {
		c.Put(n.findCacheShard(), n.Key, encoded, r.Seconds >= minFlushSeconds || n.isCalibration)
	}
	return err
}

// computeNode runs a node that has no Record.
func (g *Graph) computeNode(ctx context.Context, n *Node) (r *Record, out stage.Data, err error) {
	defer RecoverPanic(&err)
	started := time.Now()
	r = &Record{}
	env := g.newFittingEnv(ctx, n, r)
	n.attachDistributors(env)
	if err := n.fitStage(env, r); err != nil || n.isCalibration {
		return r, out, err
	}
	if out, err = n.applyStage(env, r.Fitted); err != nil {
		return nil, out, err
	}
	if err := g.checkUnchanged(n); err != nil {
		return nil, out, err
	}
	if len(out.Rows) == 0 {
		return nil, out, table.Errorf("the stage returned 0 of %d input rows", n.countInputRows())
	}
	r.Seconds, r.Leaks, r.Synthetic = time.Since(started).Seconds(), out.Leaks, out.Synthetic
	if n.Stage.Kind == stage.KindSplitter || n.Stage.Kind == stage.KindLearner {
		r.Test = describeTestRows(out.Dataset)
	}
	if n.Stage.Kind == stage.KindSplitter && n.retention >= RetainDetails {
		r.Design = describeDesign(n.inputs[0].data.Dataset, out.Dataset)
	}
	if n.Stage.Kind == stage.KindSource && len(n.Stage.Files) > 0 {
		r.Fingerprint = fingerprint.New(env.Context(), &out.Table)
		if r.Fingerprint == nil {
			return nil, out, env.Context().Err()
		}
	}
	if n.retention == RetainModels && n.Stage.Kind != stage.KindReporter {
		empty := withoutRows(out.Dataset)
		for _, c := range empty.Columns {
			c.Levels = nil
		}
		r.Schema = &Schema{Columns: empty.Columns, Roles: out.Roles}
		if n.Stage.Kind == stage.KindSource || n.Stage.Kind == stage.KindCombiner {
			r.Schema.Ranges = computeRanges(out.Dataset)
		}
	}
	r.trimFor(n)
	return r, out, nil
}

func (g *Graph) newFittingEnv(ctx context.Context, n *Node, r *Record) *stage.Env {
	env := g.newEnv(ctx, n, &r.Report)
	if n.isCalibration {
		return env.Sub(0)
	}
	return env
}

// fitStage stores in r what the node learns from its inputs, if anything.
func (n *Node) fitStage(env *stage.Env, r *Record) (err error) {
	switch kind := n.Stage.Kind; {
	case n.isCalibration:
		r.Calibration, err = computeCalibration(env, n)
	case kind != stage.KindSource && kind != stage.KindCombiner && kind != stage.KindSplitter:
		step := n.Stage.FittingStep()
		step.PredictsTraining = n.predictsTraining
		r.Fitted, err = step.Fit(env, n.buildInput(), n.buildHistory())
	}
	return err
}

// replayNode makes the output of a node that has a Record.
func (g *Graph) replayNode(ctx context.Context, n *Node) (out stage.Data, err error) {
	defer RecoverPanic(&err)
	if out, err = n.applyStage(g.newEnv(ctx, n, nil), n.Record.Fitted); err != nil {
		return out, err
	}
	return out, g.checkUnchanged(n)
}

func (n *Node) countInputRows() (count int) {
	for _, input := range n.inputs {
		count += len(input.data.Rows)
	}
	return count
}

// checkUnchanged keeps one file's results from being stored under another's key.
func (g *Graph) checkUnchanged(n *Node) error {
	for _, f := range n.Stage.Files {
		if location := g.Files[f]; location.Changed() {
			return table.Errorf("%s changed during the run; run again", location.Path)
		}
	}
	return nil
}

func (n *Node) applyStage(env *stage.Env, fitted stage.Fitted) (out stage.Data, err error) {
	switch options := n.Stage.Options.(type) {
	case stage.Source:
		out.Dataset, err = options.Load(env)
	case stage.Combiner:
		inputs := make([]*table.Dataset, len(n.inputs))
		for i, input := range n.inputs {
			inputs[i] = input.data.Dataset
		}
		out.Dataset, err = n.combineInputs(env, options, inputs)
	case stage.Splitter:
		if n.fold == refitFold {
			out.Dataset, err = splitForRefit(env, options, n.inputs[0].data.Dataset)
		} else {
			out.Dataset, err = options.Split(env, n.inputs[0].data.Dataset, n.fold-1)
		}
	default:
		out, err = n.Stage.Apply(env, n.inputs[0].data, fitted)
	}
	if err != nil {
		return out, err
	}
	if out.Dataset == nil {
		return out, errors.New("the stage returned no dataset")
	}
	// Propagate Leaks and Synthetic from the inputs, even if the stage dropped them.
	for _, input := range n.inputs {
		if len(input.data.Leaks) > 0 || input.data.Synthetic {
			out.Dataset = out.WithLeaks(input.data.Leaks...)
			out.Synthetic = out.Synthetic || input.data.Synthetic
		}
	}
	return out, nil
}

// splitForRefit returns every row of d as a training row. The last fold, which by time is the
// one with all rows, supplies what inner folds follow: the partition and the rows' metadata.
func splitForRefit(env *stage.Env, splitter stage.Splitter, d *table.Dataset) (*table.Dataset, error) {
	env.ResetRand()
	lastFold, err := splitter.Split(env, d, splitter.Folds()-1)
	if err != nil || lastFold == nil {
		return nil, err
	}
	rowsByID := make(map[int32]table.Row, len(lastFold.Rows))
	for _, row := range lastFold.Rows {
		rowsByID[row.ID] = row
	}
	out := lastFold.Clone()
	out.Table, out.Rows = d.Table, slices.Clone(d.Rows)
	for i, original := range d.Rows {
		if row, found := rowsByID[original.ID]; found {
			row.Role = original.Role
			out.Rows[i] = row
		}
	}
	if length := out.Partition.Sliding; length > 0 {
		_, order := out.GroupAndOrder(out.Where(table.Labelled))
		return out.ExcludeBefore(slices.Max(order) - length), nil
	}
	return out, nil
}

func (n *Node) combineInputs(env *stage.Env, c stage.Combiner, inputs []*table.Dataset) (*table.Dataset, error) {
	names := make([]string, len(inputs))
	for i, from := range n.Stage.From {
		names[i] = from.Name
	}
	return c.Combine(env, names, inputs)
}

// buildInput returns what a stage with one input is fitted on.
func (n *Node) buildInput() stage.Data {
	in := n.inputs[0].data
	if n.learner == nil {
		return in
	}
	predictor := n.learner.Record.Fitted.Predictor
	in.PipelineInput, in.Pipeline = n.start.data.Dataset, &stage.FittedPipeline{Transforms: predictor.Retuned, Predictor: predictor}
	if predictor.Retuned != nil {
		return in
	}
	for upstream := n.learner.inputs[0]; upstream != n.start; upstream = upstream.inputs[0] {
		if transform := upstream.Record.Fitted.Transform; transform != nil {
			in.Pipeline.Transforms = slices.Insert(in.Pipeline.Transforms, 0, *transform)
		}
	}
	return in
}

func (n *Node) buildHistory() *stage.History {
	if n.start == nil {
		return nil
	}
	_, steps := n.Stage.History()
	return &stage.History{Split: n.start.data.Dataset, Steps: steps}
}

func describeTestRows(d *table.Dataset) *TestRows {
	t, target := &TestRows{}, d.Column(d.Target)
	for i, row := range d.Rows {
		if row.Role != table.Test && row.Role != table.Excluded && !row.Synthetic() {
			t.Train++
		}
		if row.Role != table.Test {
			continue
		}
		var label uint64
		t.Test++
		if target != nil {
			label = math.Float64bits(target.Values[i])
		}
		const prime = 0x9e3779b97f4a7c15
		t.Digest = (t.Digest ^ uint64(row.ID)) * prime
		t.Digest = (t.Digest ^ t.Digest>>32 ^ label ^ label>>32) * prime
	}
	return t
}
