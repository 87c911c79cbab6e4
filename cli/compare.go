package cli

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/atomicfile"
	"assay/runner/regress"
	"assay/runner/result"
)

func init() { commands = append(commands, newCompareCommand) }

const runHelp = "A run is a result folder, its version alone, or a config's name for its latest complete run."

// findRun opens the run that an argument names.
func findRun(cmd *cobra.Command, run, out, profile string) (*result.Folder, error) {
	f, warnings, err := result.Find(run, out, profile)
	printWarnings(cmd, warnings...)
	return f, wrapInputError(err)
}

// RegressionFlags is the flags of the commands that compare runs.
type RegressionFlags struct {
	Tolerance []string
	JUnit     string
	Markdown  bool
}

// AddToleranceFlag adds --tolerance.
func AddToleranceFlag(cmd *cobra.Command, tolerance *[]string) {
	cmd.Flags().StringArrayVar(tolerance, "tolerance", nil,
		"how much worse a metric may get: 0.01, 2% or rmse=0.5 (repeatable; default the config's, or 1%)")
}

// Register adds them to a command.
func (f *RegressionFlags) Register(cmd *cobra.Command) {
	AddToleranceFlag(cmd, &f.Tolerance)
	cmd.Flags().StringVar(&f.JUnit, "junit", "", "also write JUnit XML to this file")
	addForceFlag(cmd)
	cmd.Flags().BoolVar(&f.Markdown, "markdown", false, "print Markdown")
	AddJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("markdown", "json")
}

func (f *RegressionFlags) printComparison(cmd *cobra.Command, c *regress.Comparison) error {
	if f.Markdown {
		return PrintResult(cmd, c, c.Markdown()+"\n")
	}
	return PrintResult(cmd, c, c.String())
}

// checkJUnitPath rejects a --junit that would replace one of inputs, or another program's file.
func (f *RegressionFlags) checkJUnitPath(cmd *cobra.Command, inputs []string) error {
	return checkOutputFile(cmd, "junit", f.JUnit, inputs, func() bool {
		data, err := os.ReadFile(f.JUnit)
		return err == nil && regress.IsJUnit(data)
	})
}

func (f *RegressionFlags) writeJUnit(comparisons []*regress.Comparison, problems []regress.Problem) error {
	if f.JUnit == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(f.JUnit), 0o777); err != nil {
		return err
	}
	return atomicfile.Replace(f.JUnit, func(w io.Writer) error { return regress.WriteJUnit(w, comparisons, problems) })
}

func newCompareCommand() *cobra.Command {
	var flags RegressionFlags
	var out string
	cmd := &cobra.Command{
		Use:   "compare OLD NEW...",
		Short: "Compare runs' metrics, and say what changed between them",
		Long: "Compare each NEW run's metrics with OLD's, and say what changed between them. It exits 3 if a metric regressed.\n\n" +
			runHelp + " A baseline file will do too.",
		Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			tolerances, err := regress.ParseTolerances(flags.Tolerance)
			if err != nil {
				return wrapInputError(err)
			}
			if err := flags.checkJUnitPath(cmd, args); err != nil {
				return err
			}
			runs := make([]*result.Manifest, len(args))
			for i, arg := range args {
				if runs[i], err = readComparedRun(cmd, arg, out); err != nil {
					return wrapInputError(err)
				}
			}
			all := regress.CompareAll(runs, tolerances)
			if len(all.Comparisons) == 1 {
				err = flags.printComparison(cmd, all.Comparisons[0])
			} else {
				err = PrintResult(cmd, all.Comparisons, all.Format(flags.Markdown))
			}
			if err != nil {
				return err
			}
			hasRegressions := slices.ContainsFunc(all.Comparisons, func(c *regress.Comparison) bool { return c.Regressions > 0 })
			if err := flags.writeJUnit(all.Comparisons, nil); err != nil || !hasRegressions {
				return err
			}
			return ExitError(ExitRegressed)
		},
	}
	flags.Register(cmd)
	AddOutFlag(cmd, &out)
	return cmd
}

func readComparedRun(cmd *cobra.Command, arg, out string) (*result.Manifest, error) {
	if strings.EqualFold(filepath.Ext(arg), ".json") {
		b, err := regress.ReadBaseline(arg)
		if err != nil {
			return nil, err
		}
		return &b.Run, nil
	}
	f, err := findRun(cmd, arg, out, "")
	if err != nil {
		return nil, err
	}
	if f.Status != result.Complete {
		printWarnings(cmd, f.Dir+" has failed trials, which its means leave out")
	}
	f.LoadHashes(f.Dir)
	_, err = f.ReadFile(result.MetricsFile)
	return &f.Manifest, err
}
