package command

import (
	"github.com/spf13/cobra"

	"assay/cli"
	"assay/cluster"
	"assay/runner"
	"assay/runner/plan"
	"assay/runner/regress"
)

func newScheduleCommand() *cobra.Command {
	o := runner.Options{NoCache: true}
	var when cluster.Timetable
	var tolerance []string
	cmd := &cobra.Command{
		Use:   "schedule CONFIG...",
		Short: "Have the workers run regress every night",
		Long: `Have the workers run regress every night, with whatever build they then have.

It uploads each config, its data and its baseline under --out as they are now. Run it again
when one of them changes. Results and verdicts go to the directory nightly in the store.`,
		Example: "  assay-cluster schedule configs/gas.yaml --cron '30 1 * * *' --zone Asia/Shanghai",
	}
	cmd.Flags().StringVar(&when.Cron, "cron", "0 2 * * *", "when to run: minute, hour, day, month, weekday")
	cmd.Flags().StringVar(&when.Zone, "zone", "UTC", "the time zone of --cron, such as Asia/Shanghai")
	cmd.Flags().BoolVar(&when.Now, "now", false, "also start a run at once")
	cli.AddToleranceFlag(cmd, &tolerance)
	cli.AddJSONFlag(cmd)
	return withPlans(cmd, &o, func(c *cluster.Cluster, plans []*plan.Plan) error {
		if _, err := regress.ParseTolerances(tolerance); err != nil {
			return runner.InputError{Err: err}
		}
		baselines, err := cli.ReadBaselines(plans, o.Out)
		if err != nil {
			return err
		}
		var schedules []*cluster.Schedule
		for _, p := range plans {
			job, err := runner.Prepare(cmd.Context(), p, o)
			if err != nil {
				return err
			}
			if err := job.Check(cmd.Context()); err != nil {
				return err
			}
			s, err := c.SetSchedule(cmd.Context(), job, baselines[p], tolerance, when)
			if err != nil {
				return err
			}
			schedules = append(schedules, s)
		}
		return cli.PrintResult(cmd, schedules, buildScheduleGrid(schedules).String())
	})
}

func newUnscheduleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "unschedule SCHEDULE",
		Short: "Remove a schedule",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withCluster(cmd, silentLogLevel, func(c *cluster.Cluster) error { return c.RemoveSchedule(cmd.Context(), args[0]) })
		},
	}
}
