package graph

import (
	"context"
	"errors"
	"slices"

	"assay/internal/par"
	"assay/runner/cache"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

// maxRetainedValues bounds the data that Check keeps for Run. More is read again.
const maxRetainedValues = 128 << 20

// withoutRows returns d with no rows.
func withoutRows(d *table.Dataset) *table.Dataset { return d.Take(nil) }

// Check reads the sources that pending nodes need, and passes their columns through
// every cell, so that a wrong name is found before any work.
func (g *Graph) Check(ctx context.Context, c *cache.Cache) error {
	var trials []*Trial
	for _, cell := range g.Trials {
		for _, t := range cell {
			if len(t.PendingNodes()) > 0 {
				trials = append(trials, cell[0])
				break
			}
		}
	}
	schemas, err := g.readSources(ctx, c, trials)
	if err != nil {
		return err
	}
	var errs []error
	errorsByNode := map[*Node]error{}
	for _, t := range trials {
		for i, n := range t.Nodes {
			if _, done := schemas[n]; !done {
				schemas[n], errorsByNode[n] = g.inferSchema(ctx, n, schemas)
			}
			if errorsByNode[n] != nil && !t.Cell.Optional {
				errs = append(errs, t.Cell.Stages[i].Locate(errorsByNode[n]))
			}
		}
	}
	return config.Join(errs...)
}

func (g *Graph) readSources(ctx context.Context, c *cache.Cache, trials []*Trial) (map[*Node]*table.Dataset, error) {
	schemas := map[*Node]*table.Dataset{}
	var sources []*Node
	for _, t := range trials {
		for _, n := range t.Nodes {
			if _, seen := schemas[n]; !seen && len(n.inputs) == 0 {
				schemas[n], sources = nil, append(sources, n)
			}
		}
	}
	var errs []error
	retainedValues := 0
	// A few at a time, so that a matrix of large files is never all in memory.
	for lo := 0; lo < len(sources); lo += par.Limit(ctx) {
		batch := sources[lo:min(lo+par.Limit(ctx), len(sources))]
		if err := par.For(ctx, len(batch), func(_, i int) error { g.runNode(ctx, c, batch[i]); return nil }); err != nil {
			return nil, err
		}
		for _, n := range batch {
			if f := n.Record.Failure; f != nil {
				if f.Input {
					for _, message := range f.Messages {
						errs = append(errs, errors.New(message))
					}
				}
				continue
			}
			schemas[n] = withoutRows(n.data.Dataset)
			retainedValues += n.countValues()
			if retainedValues > maxRetainedValues && len(sources) > 1 {
				n.data = stage.Data{}
			}
		}
	}
	return schemas, config.Join(errs...)
}

// inferSchema returns a node's columns, or nil if they cannot be known yet. Its error
// is about options only: other errors may be due to there being no rows.
func (g *Graph) inferSchema(ctx context.Context, n *Node, schemas map[*Node]*table.Dataset) (*table.Dataset, error) {
	inputs := make([]*table.Dataset, len(n.inputs))
	for i, input := range n.inputs {
		inputs[i] = schemas[input]
		if inputs[i] == nil {
			return nil, nil
		}
	}
	d, err := n.inferSchema(g.newEnv(ctx, n, nil), inputs)
	if err == nil {
		if d != nil && !d.TaskStated && !slices.Equal(d.Sources[d.Target], inputs[0].Sources[d.Target]) {
			d = d.Clone()
			d.Task = "" // The target was recomputed, and only its values can tell the task.
		}
		return d, nil
	}
	var option *config.OptionError
	if !errors.As(err, &option) {
		return nil, nil
	}
	return nil, err
}

func (n *Node) inferSchema(env *stage.Env, inputs []*table.Dataset) (d *table.Dataset, err error) {
	defer RecoverPanic(&err)
	if kind := n.Stage.Kind; (kind == stage.KindLearner || kind == stage.KindResampler) && inputs[0].Target == "" {
		return nil, stage.Errorf("", "there is no target to learn; name one with `target:` in a load or columns stage")
	}
	if len(inputs) == 1 {
		if err := stage.CheckTask(n.Stage.Options, inputs[0]); err != nil {
			return nil, err
		}
	}
	switch options := n.Stage.Options.(type) {
	case stage.Outliner:
		return options.Outline(inputs[0])
	case stage.Combiner:
		return n.combineInputs(env, options, inputs)
	case stage.Fitter:
		return nil, nil
	case stage.Transform:
		return options.Apply(env, inputs[0])
	}
	return inputs[0], nil
}
