package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"assay/runner"
	"assay/runner/config"
	"assay/runner/plan"
)

func init() { commands = append(commands, newRunCommand) }

// maxJobs is far above any machine's cores.
const maxJobs = 4096

// AddConfigFlags adds the flags that change a config, and --out.
func AddConfigFlags(cmd *cobra.Command, o *runner.Options) {
	cmd.Flags().StringArrayVar(&o.Set, "set", nil, "override a value, as in model.c=10 (repeatable)")
	cmd.Flags().StringSliceVar(&o.Profiles, "profile", nil, "apply one of the config's profiles (repeatable)")
	cmd.Flags().BoolVar(&o.Ablate, "ablate", false, "also run without each optional stage, and the variants in the config's ablate key")
	AddOutFlag(cmd, &o.Out)
	AddAllowExecFlag(cmd)
}

const allowExecFlag = "allow-exec"

// AddAllowExecFlag adds --allow-exec, which Execute applies to the command's context.
func AddAllowExecFlag(cmd *cobra.Command) {
	cmd.Flags().Bool(allowExecFlag, false, "let the command learner start its outside program")
}

// AddJobsFlag adds --jobs.
func AddJobsFlag(cmd *cobra.Command, o *runner.Options) {
	cmd.Flags().IntVarP(&o.Jobs, "jobs", "j", 0, "the number of cores to use (default all)")
}

// CheckJobs checks the value of --jobs.
func CheckJobs(o runner.Options) error {
	if o.Jobs < 0 || o.Jobs > maxJobs {
		return inputErrorf("--jobs must be from 1 to %d, got %d", maxJobs, o.Jobs)
	}
	return nil
}

// LoadPlans checks every config before any of them runs.
func LoadPlans(configs []string, o runner.Options) ([]*plan.Plan, error) {
	if err := CheckJobs(o); err != nil {
		return nil, err
	}
	var plans []*plan.Plan
	var errs []error
	for _, path := range configs {
		p, err := loadPlan(path, o)
		plans, errs = append(plans, p), append(errs, config.Flatten(err)...)
	}
	return plans, wrapInputError(errors.Join(errs...))
}

func newRunCommand() *cobra.Command {
	var o runner.Options
	cmd := &cobra.Command{
		Use:   "run CONFIG...",
		Short: "Run configs, and write a result folder for each",
		Long: `Run configs, and write a result folder for each.

A CONFIG is a file, or the name of a built-in paper (see assay papers).
Stdout gets the summary, the verdicts and, as its last line, the result folder.`,
		Example: `  assay run gas --profile quick
  assay run mine.yaml --set model.search.particles=20 --ablate`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, configs []string) error {
			plans, err := LoadPlans(configs, o)
			if err != nil {
				return err
			}
			return RunPlans(cmd, plans, o, func(outcome *runner.Outcome) error { return Summarize(cmd, outcome) })
		},
	}
	AddConfigFlags(cmd, &o)
	AddJobsFlag(cmd, &o)
	cmd.Flags().StringVar(&o.Label, "label", "", "a short text that distinguishes this run in assay runs")
	cmd.Flags().BoolVar(&o.NoCache, "no-cache", false, "compute everything, and neither read nor write the cache")
	AddJSONFlag(cmd)
	return cmd
}

// RunPlans runs each plan and passes its outcome to handleOutcome. One that fails does not stop the
// others. The error gives the exit code of the first that did.
func RunPlans(cmd *cobra.Command, plans []*plan.Plan, o runner.Options, handleOutcome func(*runner.Outcome) error) error {
	ctx := cmd.Context()
	o.Progress = NewProgress()
	var first error
	for _, p := range plans {
		job, err := runner.Prepare(ctx, p, o)
		var outcome *runner.Outcome
		if err == nil {
			outcome, err = job.Run(ctx)
		}
		if err == nil {
			err = handleOutcome(outcome)
		}
		if ctx.Err() != nil && err != nil {
			return err
		}
		var exit ExitError
		if err != nil && !errors.As(err, &exit) {
			err = ExitError(reportError(cmd.ErrOrStderr(), err))
		}
		if first == nil {
			first = err
		}
	}
	return first
}
