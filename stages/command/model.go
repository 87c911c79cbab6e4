package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/learn"
	"assay/runner/stage"
	"assay/table"
	"assay/table/csv"
)

// commandModel is a program and its training rows.
type commandModel struct {
	Run             []string `cbor:"Run"`
	Script          []byte   `cbor:"Script"`
	ScriptExtension string   `cbor:"ScriptExtension"`
	Timeout         float64  `cbor:"Timeout"`
	Seed            int32    `cbor:"Seed"`

	// These are as in stage.Examples.
	Features []string     `cbor:"Features"`
	Levels   [][]string   `cbor:"Levels"`
	Classes  []string     `cbor:"Classes"`
	X        learn.Matrix `cbor:"X"`
	Y        []float64    `cbor:"Y"`
	Weights  []float64    `cbor:"Weights"`
	Group    []float64    `cbor:"Group"`
	Order    []float64    `cbor:"Order"`
}

// Width implements stage.Wide.
func (m *commandModel) Width() int { return len(m.Classes) }

// Predict implements stage.Model. It runs the program in a temporary directory.
func (m *commandModel) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	if err := stage.CheckExecAllowed(ctx, m.Run[0]); err != nil {
		return learn.Prediction{}, err
	}
	directory, err := os.MkdirTemp("", "assay-command-")
	if err != nil {
		return learn.Prediction{}, err
	}
	defer os.RemoveAll(directory)
	paths := map[string]string{"script": filepath.Join(directory, "script"+filepath.Ext(m.ScriptExtension))}
	for _, name := range []string{"train", "test", "output"} {
		paths[name] = filepath.Join(directory, name+".csv")
	}
	err = errors.Join(
		os.WriteFile(paths["script"], m.Script, 0o700),
		writeTable(paths["train"], m.buildTrainingTable()),
		writeTable(paths["test"], table.New(stage.DecodeFeatures(x, m.Features, m.Levels)...)))
	if err == nil {
		err = m.runProgram(ctx, directory, m.expandArguments(paths))
	}
	if err != nil {
		return learn.Prediction{}, err
	}
	prediction, err := readPredictions(paths["output"], x.Rows, m.Classes)
	if err != nil {
		return learn.Prediction{}, fmt.Errorf("invalid output of %s: %w", m.Run[0], err)
	}
	return prediction, nil
}

func (m *commandModel) buildTrainingTable() *table.Table {
	target := table.Numbers("assay_target", m.Y)
	if len(m.Classes) > 0 {
		target.Kind, target.Levels = table.Text, m.Classes
	}
	t := table.New(append(stage.DecodeFeatures(m.X, m.Features, m.Levels), target)...)
	for _, c := range []*table.Column{table.Numbers("assay_weight", m.Weights), table.Numbers("assay_group", m.Group), table.Numbers("assay_order", m.Order)} {
		if c.Len() > 0 {
			t.Columns = append(t.Columns, c)
		}
	}
	return t
}

func writeTable(path string, t *table.Table) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(csv.Write(file, t), file.Close())
}

func (m *commandModel) expandArguments(paths map[string]string) []string {
	arguments, task := slices.Clone(m.Run), table.Regression
	if len(m.Classes) > 0 {
		task = table.Classification
	}
	if !strings.Contains(strings.Join(arguments, " "), "{output}") {
		arguments = append(arguments, "{train}", "{test}", "{output}")
	}
	replacements := []string{"{task}", string(task), "{seed}", strconv.Itoa(int(m.Seed))}
	for name, path := range paths {
		replacements = append(replacements, "{"+name+"}", path)
	}
	replacer := strings.NewReplacer(replacements...)
	for i, argument := range arguments {
		arguments[i] = replacer.Replace(argument)
	}
	return arguments
}

func (m *commandModel) runProgram(ctx context.Context, directory string, arguments []string) error {
	program, err := exec.LookPath(arguments[0])
	if err == nil {
		program, err = filepath.Abs(program) // A relative path must not start at the temporary directory.
	}
	if err != nil {
		return table.Errorf("cannot start the program: %w", err)
	}
	timeoutContext, cancel := context.WithTimeout(ctx, time.Duration(m.Timeout*float64(time.Second)))
	defer cancel()
	var stderr tailBuffer
	cmd := exec.CommandContext(timeoutContext, program, arguments[1:]...)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = directory, &stderr, time.Second
	killDescendantsOnCancel(cmd)
	err = cmd.Run()
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case timeoutContext.Err() != nil:
		err = fmt.Errorf("it exceeded the timeout of %g s", m.Timeout)
	}
	if len(stderr) == 0 {
		return fmt.Errorf("%s failed: %w", m.Run[0], err)
	}
	return fmt.Errorf("%s failed: %w; its stderr ends with:\n%s", m.Run[0], err, bytes.ToValidUTF8(bytes.TrimSpace(stderr), nil))
}

// tailBuffer keeps the last bytes that are written to it.
type tailBuffer []byte

func (b *tailBuffer) Write(p []byte) (int, error) {
	const capacity = 4096
	*b = append(*b, p...)
	*b = (*b)[max(0, len(*b)-capacity):]
	return len(p), nil
}
