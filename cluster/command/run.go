package command

import (
	"github.com/spf13/cobra"

	"assay/cli"
	"assay/cluster"
	"assay/runner"
	"assay/runner/plan"
)

// withPlans makes a command that checks its configs, and then works on them with the
// cluster as o's Executor.
func withPlans(cmd *cobra.Command, o *runner.Options, work func(*cluster.Cluster, []*plan.Plan) error) *cobra.Command {
	cmd.Args = cobra.MinimumNArgs(1)
	cmd.RunE = func(cmd *cobra.Command, configs []string) error {
		plans, err := cli.LoadPlans(configs, *o)
		if err != nil {
			return err
		}
		return withCluster(cmd, silentLogLevel, func(c *cluster.Cluster) error {
			o.Executor = c
			return work(c, plans)
		})
	}
	cli.AddConfigFlags(cmd, o)
	addStoreFlag(cmd)
	return cmd
}

func newRunCommand() *cobra.Command {
	var o runner.Options
	cmd := &cobra.Command{
		Use:   "run CONFIG...",
		Short: "Run configs on the workers, and write a result folder for each",
		Long: `Run configs on the workers, and write a result folder for each.

Ctrl-C leaves the job running: see attach and cancel.`,
		Example: "  assay-cluster run configs/gas.yaml --store /mnt/lab/assay",
	}
	cmd.Flags().BoolVar(&o.NoCache, "no-cache", false, "compute everything, and neither read nor write the cache")
	cli.AddJSONFlag(cmd)
	return withPlans(cmd, &o, func(_ *cluster.Cluster, plans []*plan.Plan) error {
		return cli.RunPlans(cmd, plans, o, func(outcome *runner.Outcome) error { return cli.Summarize(cmd, outcome) })
	})
}

func newRegressCommand() *cobra.Command {
	var o runner.Options
	var regressionFlags cli.RegressionFlags
	cmd := &cobra.Command{
		Use:   "regress CONFIG...",
		Short: "Rerun configs on the workers, and compare each with its baseline",
	}
	regressionFlags.Register(cmd)
	return withPlans(cmd, &o, func(_ *cluster.Cluster, plans []*plan.Plan) error {
		return cli.Regress(cmd, plans, o, &regressionFlags)
	})
}

func newAttachCommand() *cobra.Command {
	var o runner.Options
	cmd := &cobra.Command{
		Use:   "attach JOB",
		Short: "Follow a job, running or finished, and write its result folder",
		Long:  "Follow a job, running or finished, and write its result folder. It needs no copy of the config or data.",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withCluster(cmd, silentLogLevel, func(c *cluster.Cluster) error {
				o.Progress, o.NoCache = cli.NewProgress(), true
				outcome, err := c.Attach(cmd.Context(), args[0], o)
				if err != nil {
					return err
				}
				return cli.Summarize(cmd, outcome)
			})
		},
	}
	cli.AddOutFlag(cmd, &o.Out)
	cli.AddAllowExecFlag(cmd)
	cli.AddJSONFlag(cmd)
	addStoreFlag(cmd)
	return cmd
}
