package command

import (
	"cmp"
	"log/slog"
	"runtime"

	"github.com/spf13/cobra"

	"assay/cli"
	"assay/cluster"
	"assay/runner"
)

func newWorkerCommand() *cobra.Command {
	var o runner.Options
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Compute trials until stopped",
		Long: `Compute trials until stopped. Its unfinished batches are then reassigned to other workers.

A worker takes only the jobs that were started from a copy of the same executable.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cli.CheckJobs(o); err != nil {
				return err
			}
			return withCluster(cmd, slog.LevelWarn, func(c *cluster.Cluster) error {
				return c.Work(cmd.Context(), cmp.Or(o.Jobs, runtime.GOMAXPROCS(0)))
			})
		},
	}
	cli.AddJobsFlag(cmd, &o)
	cli.AddAllowExecFlag(cmd)
	addStoreFlag(cmd)
	return cmd
}
