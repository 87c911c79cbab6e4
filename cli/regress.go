package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"assay/runner"
	"assay/runner/plan"
	"assay/runner/regress"
)

func init() { commands = append(commands, newRegressCommand) }

func newRegressCommand() *cobra.Command {
	var o runner.Options
	var flags RegressionFlags
	cmd := &cobra.Command{
		Use:   "regress CONFIG...",
		Short: "Rerun configs without the cache, and compare each with its baseline",
		Long: `Rerun configs without the cache, and compare each with its baseline.

It exits 3 if a metric is worse beyond its tolerance, missing, newly undefined or newly
leaking. It also draws each metric across past runs.`,
		Example: "  assay regress configs/gas.yaml --profile quick --junit nightly.xml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, configs []string) error {
			plans, err := LoadPlans(configs, o)
			if err != nil {
				return err
			}
			return Regress(cmd, plans, o, &flags)
		},
	}
	AddConfigFlags(cmd, &o)
	AddJobsFlag(cmd, &o)
	flags.Register(cmd)
	return cmd
}

// ReadBaselines returns the baseline of each plan under out.
func ReadBaselines(plans []*plan.Plan, out string) (_ map[*plan.Plan]*regress.Baseline, err error) {
	baselines := map[*plan.Plan]*regress.Baseline{}
	for _, p := range plans {
		path := regress.BaselinePath(out, p.Name, p.Profile)
		baselines[p], err = regress.ReadBaseline(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, inputErrorf("there is no baseline at %s; run the config with the same --profile, and pin that run with `assay baseline`", path)
		} else if err != nil {
			return nil, wrapInputError(err)
		}
	}
	return baselines, nil
}

// Regress runs plans without the cache and compares each with its baseline.
func Regress(cmd *cobra.Command, plans []*plan.Plan, o runner.Options, flags *RegressionFlags) error {
	tolerances, err := regress.ParseTolerances(flags.Tolerance)
	if err != nil {
		return wrapInputError(err)
	}
	baselines, err := ReadBaselines(plans, o.Out)
	if err != nil {
		return err
	}
	for _, p := range plans {
		if err := flags.checkJUnitPath(cmd, append(listPlanInputs(p), regress.BaselinePath(o.Out, p.Name, p.Profile))); err != nil {
			return err
		}
	}
	var comparisons []*regress.Comparison
	var finished []*plan.Plan
	o.NoCache = true
	runErr := RunPlans(cmd, plans, o, func(run *runner.Outcome) error {
		p := run.Analysis.Graph.Plan
		failure := reportFailures(cmd, run)
		c := regress.Compare(&baselines[p].Run, &run.Manifest, tolerances)
		comparisons = append(comparisons, c)
		if failure == nil {
			finished = append(finished, p)
		}
		if dir, err := regress.History(cmd.Context(), run.Painter, run.Folder); err != nil {
			printWarnings(cmd, "cannot draw the history: "+err.Error())
		} else {
			cmd.PrintErrf("%s: the run is in %s, and its history in %s\n", c.Name, run.Dir, dir)
		}
		if failure == nil && c.Regressions > 0 {
			failure = ExitError(ExitRegressed)
		}
		return cmp.Or(flags.printComparison(cmd, c), failure)
	})
	var problems []regress.Problem
	for _, p := range plans {
		if !slices.Contains(finished, p) {
			problems = append(problems, regress.Problem{Name: p.Name, Message: "the run did not complete; see its log"})
		}
	}
	return cmp.Or(flags.writeJUnit(comparisons, problems), runErr)
}
