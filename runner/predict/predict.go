// Package predict applies a run's saved model to raw files.
package predict

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"assay/internal/plural"
	"assay/internal/set"
	"assay/runner"
	"assay/runner/model"
	"assay/runner/result"
	"assay/table"
	"assay/table/file"
)

// DefaultLevel is the Level of Options that state none.
const DefaultLevel = 0.9

// largeTableValues is the size from which garbage is collected eagerly.
const largeTableValues = 1 << 21

// Options says which model to use, and how. The zero value is valid.
type Options struct {
	// Out is the directory of results in which a run's name is looked up.
	Out string
	// Where holds conditions of the form axis=value. With Stage, they select the model.
	Where []string
	Stage string
	// Branch names the input of a concat whose transforms apply to the files.
	Branch string
	// Keep lists columns to copy to the output, beside the id, group and order.
	Keep []string
	// Level is the fraction of true values that a regression's intervals should cover.
	Level float64
	// Contributions is the number of leading SHAP values to add to each row.
	Contributions int
	// AllDates makes a forecast be issued on every date, and not only on each group's latest.
	AllDates bool
	// Reading overrides the options that the files inherit from the training data.
	Reading file.Options
}

// Predictions is a table with a row for each row of the files.
type Predictions struct {
	*table.Table
	Run   *result.Folder
	Model *model.Model
	// Description names the run, the model, and each target with its number of training rows.
	Description string
	Warnings    []string

	input *input
}

// Run predicts the rows of the files, directories or globs in paths. run is as for runner.FindRun.
func Run(ctx context.Context, run string, paths []string, o Options) (*Predictions, error) {
	p, err := Open(run, o)
	if err != nil {
		return nil, err
	}
	if err := p.Compute(ctx, paths, o); err != nil {
		return nil, err
	}
	return p, nil
}

// Open is the first half of Run. It selects the model, and reads no data.
func Open(run string, o Options) (*Predictions, error) {
	if level := cmp.Or(o.Level, DefaultLevel); !(level > 0 && level < 1) {
		return nil, runner.InputError{Err: fmt.Errorf("level must be > 0 and < 1, got %v", level)}
	}
	folder, warnings, err := runner.FindRun(run, o.Out, "")
	if err != nil {
		return nil, err
	}
	m, choice, err := model.Open(folder, o.Where, o.Stage)
	if err == nil {
		err = m.SelectBranch(o.Branch)
	}
	if err == nil && o.AllDates {
		err = m.RequestAllDates()
	}
	if err != nil {
		return nil, runner.InputError{Err: err}
	}
	return &Predictions{Run: folder, Model: m, Description: describeModel(folder, m, choice), Warnings: warnings}, nil
}

func describeModel(run *result.Folder, m *model.Model, choice string) string {
	var b strings.Builder
	b.WriteString("run: " + run.Dir)
	if run.Profile != "" {
		b.WriteString(" (profile " + run.Profile + ")")
	}
	b.WriteString("\nmodel: " + choice)
	for _, target := range m.Targets() {
		rows := "an unrecorded number of rows"
		if target.TrainingRows > 0 {
			rows = plural.Count(target.TrainingRows, "row")
		}
		name := target.TargetName()
		if f := target.Predictor.Forecast; f != nil {
			name += ", " + plural.Count(f.Horizon, "step") + " ahead"
		}
		fmt.Fprintf(&b, "\ntarget: %s, trained on %s", name, rows)
	}
	return b.String()
}

// Compute is the second half of Run. It sets the Table.
func (p *Predictions) Compute(ctx context.Context, paths []string, o Options) error {
	in, err := p.readFiles(ctx, paths, o)
	if err != nil {
		return err
	}
	if in.Size() > largeTableValues {
		// The batches' garbage would double the heap. Columns hold no pointers, so
		// collecting often costs little.
		defer debug.SetGCPercent(debug.SetGCPercent(10))
	}
	if err := p.Model.RequestContributions(o.Contributions); err != nil {
		return runner.InputError{Err: err}
	}
	var warnings []string
	p.Table, warnings, err = p.Model.PredictFiles(ctx, in.Table, in.rowCounts, cmp.Or(o.Level, DefaultLevel))
	p.Warnings = append(p.Warnings, warnings...)
	return err
}

// readFiles reads the input, and tells the Model which columns to copy to the output.
func (p *Predictions) readFiles(ctx context.Context, paths []string, o Options) (*input, error) {
	in, err := readInput(ctx, p.Model, paths, o.Reading)
	if err != nil {
		return nil, err
	}
	for _, name := range o.Keep {
		if _, err := in.Find(name); err != nil {
			return nil, runner.InputError{Err: fmt.Errorf("--keep: %w", err)}
		}
	}
	p.input, p.Warnings = in, append(p.Warnings, in.warnings...)
	p.Model.Carried = slices.Concat(p.Model.Carried, []string{in.group, in.order}, o.Keep)
	return in, nil
}

// SummarizeFlags returns a line for each flag column that is set in some rows.
func (p *Predictions) SummarizeFlags() (lines []string) {
	for _, target := range p.Model.Targets() {
		for _, flag := range [][2]string{
			{model.Reason, "no prediction"},
			{model.Outside, "outside the range of the training rows"},
			{model.Filled, "predicted despite missing values"},
		} {
			c, setCount := p.Column(flag[0]+p.Model.ColumnSuffix(target)), 0
			for i := range c.Len() {
				if !c.Missing(i) {
					setCount++
				}
			}
			if setCount > 0 {
				lines = set.Union(lines, fmt.Sprintf("%d of %s: %s; see the column %s", setCount, plural.Count(c.Len(), "row"), flag[1], c.Name))
			}
		}
	}
	return lines
}
