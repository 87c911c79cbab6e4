package plan

import (
	"errors"
	"slices"

	"assay/internal/suggest"
	"assay/runner/config"
	"assay/runner/stage"
)

// Declared is a stage as a config describes it. Cells share those that they do not
// override.
type Declared struct {
	stage.Step
	// Use is its registered name.
	Use  string
	Kind stage.Kind
	// UsesHistory is set for a learner, or a stage that holds one. Its inner folds refit earlier stages.
	UsesHistory bool
	// Resolved holds its options as JSON, with every default filled in.
	Resolved []byte
	Random   bool
	Files    []stage.File
	Metrics  []stage.Metric
	// Programs names the outside programs that it starts.
	Programs []string

	node   *config.Node
	wiring Wiring
	err    error
}

type declaredKey struct {
	name string
	node *config.Node
}

// Locate gives the errors of the stage their positions in the config.
func (d *Declared) Locate(err error) error { return d.node.Locate(d.Name, err) }

func (d *Declared) errorf(path, format string, args ...any) error {
	return d.Locate(stage.Errorf(path, format, args...))
}

// declareStage decodes a stage, once for all the cells that share it.
func (b *builder) declareStage(name string, n *config.Node) *Declared {
	key := declaredKey{name, n}
	if d := b.declared[key]; d != nil {
		return d
	}
	if n.Kind == config.Scalar { // `score: evaluate` is short for `score: {use: evaluate}`.
		n = (&config.Node{Kind: config.Mapping, Pos: n.Pos}).With("use", n)
	}
	d := &Declared{Step: stage.Step{Name: name}, node: n}
	d.err = d.decodeOptions()
	b.declared[key] = d
	return d
}

func (d *Declared) decodeOptions() error {
	parts := stage.Parts()
	if slices.Contains(settingNames(), d.Name) || d.Name == "" {
		return d.node.Errorf("a stage cannot be called %q, since an override of that name means the config's own key", d.Name)
	}
	if use := d.node.Get("use"); use != nil && !slices.Contains(listStageNames(), use.Text) {
		return d.errorf("use", "unknown stage %q%s", use.String(), suggest.Hint(use.Text, listStageNames()))
	}
	err := parts.Decode(d.node, &d.Options, d.Name, optionNames[Wiring]()...)
	if d.node.Kind == config.Mapping {
		err = errors.Join(err, parts.Decode(d.node.Only(optionNames[Wiring]()...), &d.wiring, d.Name))
	}
	if err != nil {
		return err
	}
	d.FitOnAll = d.wiring.FitOn == "all"
	d.deriveProperties()
	if d.FitOnAll && !d.Kind.IsFitted() {
		return d.errorf("fit_on", "%s learns nothing, so it is fitted on no rows", d.Use)
	}
	return nil
}

// deriveProperties fills in what follows from the options.
func (d *Declared) deriveProperties() {
	if def, ok := stage.DefOf(d.Options); ok {
		d.Use = def.Name
	}
	d.Kind, d.Random, d.Metrics = stage.KindOf(d.Options), !stage.TraitsOf(d.Options).Deterministic, stage.MetricsOf(d.Options)
	d.UsesHistory = len(stage.Find[stage.Learner](d.Options)) > 0
	resolved := stage.Parts().Encode(d.Options)
	if d.FitOnAll {
		resolved = resolved.With("fit_on", config.Text("all"))
	}
	d.Resolved, _ = resolved.MarshalJSON() // A Node always encodes.
	for _, f := range stage.Find[*stage.File](d.Options) {
		if *f != (stage.File{}) || d.Kind == stage.KindSource { // Elsewhere a file is optional, as beside a cost matrix in the config.
			d.Files = append(d.Files, *f)
		}
	}
	for _, set := range stage.Find[*stage.FileSet](d.Options) {
		d.Files = append(d.Files, set.ListFiles()...)
	}
	for _, runner := range stage.Find[stage.ProgramRunner](d.Options) {
		program, files := runner.Program()
		d.Programs, d.Files = append(d.Programs, program), append(d.Files, files...)
	}
}

// listStageNames lists what `use` may say at the top of a stage.
func listStageNames() []string {
	var names []string
	for _, def := range stage.Defs() {
		if def.Kind() != "" {
			names = append(names, def.Name)
		}
	}
	return names
}
