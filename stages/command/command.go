// Package command holds the learner that runs an outside program.
package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/runner/config"
	"assay/runner/stage"
)

func init() {
	stage.Register[Command]("command", "Runs an outside program as the learner. "+
		"It receives the training rows and the features to predict as CSV files, and never a test label. It runs only with --allow-exec.")
	stage.RegisterFitted[commandModel]("command")
}

// maxScriptBytes bounds the script, which is saved in the model.
const maxScriptBytes = 16 << 20

// Command is the command learner.
type Command struct {
	Run     []string    `opt:"run" required:"yes" doc:"The program and its arguments, which no shell reads. {script}, {train}, {test}, {output}, {task} and {seed} are replaced. Without {output}, the paths of the training, test and output files are appended."`
	Script  config.Path `opt:"script" doc:"The file that {script} stands for, relative to the config. Its content is in the cache key and in the saved model."`
	Version string      `opt:"version" doc:"Any text. Change it when something that the program depends on changes, so that cached results are not reused."`
	Timeout float64     `opt:"timeout" default:"3600" above:"0" max:"1e6" doc:"The seconds after which one call of the program is stopped."`
}

// Traits implements stage.TraitsProvider.
func (*Command) Traits() stage.Traits {
	return stage.Traits{MissingValues: true, Categories: true, SampleWeights: true}
}

// Program implements stage.ProgramRunner.
func (c *Command) Program() (name string, files []stage.File) {
	if c.Script != "" {
		files = []stage.File{{Path: c.Script}}
	}
	return c.Run[0], files
}

// Check implements config.Checker.
func (c *Command) Check() error {
	usesScript := slices.ContainsFunc(c.Run, func(argument string) bool { return strings.Contains(argument, "{script}") })
	switch {
	case len(c.Run) == 0 || c.Run[0] == "":
		return stage.Errorf("run", `expected a program and its arguments, as in [python3, "{script}"], got %q`, c.Run)
	case usesScript != (c.Script != ""):
		return stage.Errorf("run", "`script` and the argument {script} go together, got run: %q", c.Run)
	}
	return nil
}

// Learn implements stage.Learner. It keeps the training rows, since the program trains and predicts in one call.
func (c *Command) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	m := &commandModel{
		Run: c.Run, Timeout: c.Timeout, Seed: env.Rand().Int32(),
		Features: train.Features, Levels: train.Levels, Classes: train.Classes,
		X: train.X, Y: train.Y, Weights: train.Weights, Group: train.Group, Order: train.Order,
	}
	if c.Script == "" {
		return m, nil
	}
	path := env.Path(stage.File{Path: c.Script})
	info, err := os.Stat(path)
	if err == nil && info.Size() > maxScriptBytes {
		return nil, stage.Errorf("script", "the script has %d bytes, and the limit is %d", info.Size(), maxScriptBytes)
	}
	script, readErr := os.ReadFile(path)
	m.Script, m.ScriptExtension = script, filepath.Ext(string(c.Script))
	return m, readErr
}
