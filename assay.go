// Package assay is the Go interface to the experiment runner, with every built-in
// stage registered. To add a stage, see package assay/runner/stage.
package assay

import (
	"context"
	"os"

	"assay/cli"
	"assay/runner"
	"assay/runner/predict"
	_ "assay/stages" // Registers the built-in stages.
)

type (
	// Options says how to run a config. The zero value is valid.
	Options = runner.Options
	// Outcome is a run that has been written.
	Outcome = runner.Outcome
	// PredictOptions selects a run's model, and says how to apply it. The zero value is valid.
	PredictOptions = predict.Options
	// Predictions is a table with a row for each input row.
	Predictions = predict.Predictions
)

// Run runs a config file and writes its result folder. A run in which trials failed
// is not an error: the Outcome's Status and Failures say so.
func Run(ctx context.Context, config string, o Options) (*Outcome, error) {
	return runner.Run(ctx, config, o)
}

// Predict applies a run's model to the files, directories or globs in data. run is a result
// folder, or a config's name or file for its latest run with no overrides.
func Predict(ctx context.Context, run string, data []string, o PredictOptions) (*Predictions, error) {
	return predict.Run(ctx, run, data, o)
}

// Main is the assay command, with any stages that the program has registered. It
// does not return.
func Main() { os.Exit(cli.Execute(cli.NewCommand())) }
