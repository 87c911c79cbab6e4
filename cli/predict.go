package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/grid"
	"assay/runner/config"
	"assay/runner/predict"
	"assay/table/csv"
)

func init() { commands = append(commands, newPredictCommand) }

const writtenRunHelp = "A run is a result folder, or a config's name or file for its latest complete run with no --set or --ablate."

func newPredictCommand() *cobra.Command {
	var o predict.Options
	var to, tracks string
	cmd := &cobra.Command{
		Use:   "predict RUN DATA...",
		Short: "Apply a run's fitted pipeline to raw files",
		Long: `Apply a run's fitted pipeline to raw files, and print CSV with a predicted column.

` + writtenRunHelp + `
Of several models, it takes the config's default_model, or the first with no leak mark.
DATA is files, directories or globs. They need only the columns that the features come from.
A forecast is issued from each group's latest observation, at every horizon.`,
		Example: `  assay predict gas new-samples.xlsx --where method=PCA-AHPSO-SVR
  assay predict oil well.las --to layers.las
  assay predict lithology new-wells --to predicted.csv --tracks figures`,
		Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.Level == 0 {
				return inputErrorf("--level must be > 0 and < 1, got 0")
			}
			if err := (config.Parts{}).Decode(collectReadingOptions(cmd), &o.Reading, ""); err != nil {
				return wrapInputError(err)
			}
			return runPredict(cmd, args[0], args[1:], to, tracks, o)
		},
	}
	cmd.Flags().StringVar(&to, "to", "", "write to this .csv, .xlsx or .las file")
	cmd.Flags().Float64Var(&o.Level, "level", predict.DefaultLevel, "the fraction of true values that a regression's intervals should cover")
	cmd.Flags().StringVar(&tracks, "tracks", "", "also draw each well's logs and predictions into this directory")
	cmd.Flags().IntVar(&o.Contributions, "contributions", 0, "add this many of the features that contribute most to each row's prediction")
	cmd.Flags().BoolVar(&o.AllDates, "all-dates", false, "issue a forecast on every date, and not only on each group's latest")
	addModelFlags(cmd, &o)
	return cmd
}

// addModelFlags adds the flags of a command that applies a saved model to files.
func addModelFlags(cmd *cobra.Command, o *predict.Options) {
	cmd.Flags().StringArrayVar(&o.Where, "where", nil, "pick the model by a matrix axis, as in method=SVR (repeatable)")
	cmd.Flags().StringVar(&o.Stage, "stage", "", "pick the model by its stage's name")
	cmd.Flags().StringVar(&o.Branch, "branch", "", "the input of a concat whose formulas apply to these files")
	cmd.Flags().StringSliceVar(&o.Keep, "keep", nil, "copy these columns to the output, beside the id, group and order")
	addForceFlag(cmd)
	AddOutFlag(cmd, &o.Out)
	addReadingFlags(cmd)
	AddAllowExecFlag(cmd)
}

// checkDestination checks the file that --to names. isOwn recognises an earlier output.
func checkDestination(cmd *cobra.Command, to string, data []string, p *predict.Predictions, isOwn func(context.Context, string) bool) error {
	if _, err := os.Stat(filepath.Dir(to)); err != nil {
		return inputErrorf("--to: there is no directory %s", filepath.Dir(to))
	}
	return checkOutputFile(cmd, "to", to, slices.Concat(data, listRunInputs(p.Run)), func() bool { return isOwn(cmd.Context(), to) })
}

func runPredict(cmd *cobra.Command, run string, data []string, to, tracks string, o predict.Options) error {
	p, err := predict.Open(run, o)
	if err != nil {
		return err
	}
	if to != "" {
		if err := predict.CheckExtension(to); err != nil {
			return err
		}
		if err := checkDestination(cmd, to, data, p, predict.IsOutputFile); err != nil {
			return err
		}
	}
	printLines(cmd, strings.Split(p.Description, "\n"))
	err = p.Compute(cmd.Context(), data, o)
	printWarnings(cmd, p.Warnings...)
	if err != nil {
		return err
	}
	printLines(cmd, p.SummarizeFlags())
	if tracks != "" {
		if err := writeTracks(cmd, p, tracks); err != nil {
			return err
		}
	}
	if to == "" {
		return csv.WriteForExcel(cmd.OutOrStdout(), p.Table)
	}
	legend, err := p.WriteFile(to)
	printLines(cmd, legend)
	return err
}

// printLines prints users' text to stderr, without control characters.
func printLines(cmd *cobra.Command, lines []string) {
	for _, line := range lines {
		cmd.PrintErrln(grid.Plain(line))
	}
}
