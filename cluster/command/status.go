package command

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assay/cli"
	"assay/cluster"
	"assay/internal/grid"
)

const maxListedJobs = 20

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [JOB]",
		Short: "List the workers, the latest jobs and the schedules, or describe one job",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withCluster(cmd, silentLogLevel, func(c *cluster.Cluster) error {
				if len(args) == 0 {
					return printOverview(cmd, c)
				}
				job, err := c.Job(cmd.Context(), args[0])
				if err != nil {
					return err
				}
				return cli.PrintResult(cmd, job, buildJobGrid([]*cluster.Job{job}).String()+formatJobDetail(job)+formatUsage(job.Usage))
			})
		},
	}
	cli.AddJSONFlag(cmd)
	return cmd
}

func printOverview(cmd *cobra.Command, c *cluster.Cluster) error {
	ctx := cmd.Context()
	workers, err := c.Workers(ctx)
	if err != nil {
		return err
	}
	schedules, err := c.Schedules(ctx)
	if err != nil {
		return err
	}
	jobs, err := c.Jobs(ctx, maxListedJobs)
	if err != nil {
		return err
	}
	var details strings.Builder
	for _, job := range jobs {
		details.WriteString(formatJobDetail(job))
	}
	text := fmt.Sprintf("This program is the build %s.\n\n%s\n%s\n%s%s", c.Build,
		formatOrNone(buildWorkerGrid(workers), "workers"), formatOrNone(buildScheduleGrid(schedules), "schedules"), formatOrNone(buildJobGrid(jobs), "jobs"), &details)
	return cli.PrintResult(cmd, map[string]any{"build": c.Build, "workers": workers, "jobs": jobs, "schedules": schedules}, text)
}

func formatOrNone(g *grid.Grid, what string) string {
	if len(g.Rows) == 0 {
		return "There are no " + what + ".\n"
	}
	return g.String()
}

func formatLocalTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format("2006-01-02 15:04:05 MST")
}

func buildWorkerGrid(workers []cluster.Worker) *grid.Grid {
	g := grid.New("worker", "cores", "build", "last seen")
	for _, w := range workers {
		g.Add(w.Name, strconv.Itoa(w.Cores), w.Build.String(), formatLocalTime(w.Seen))
	}
	return g
}

func buildScheduleGrid(schedules []*cluster.Schedule) *grid.Grid {
	g := grid.New("schedule", "next run")
	for _, s := range schedules {
		g.Add(s.ID, formatLocalTime(s.Next))
	}
	return g
}

func buildJobGrid(jobs []*cluster.Job) *grid.Grid {
	g := grid.New("job", "state", "progress", "started", "build")
	for _, j := range jobs {
		progress := fmt.Sprintf("%d/%d trials", j.Done, j.Trials)
		if j.Nightly {
			progress = ""
		} else if j.Shared > 0 {
			progress = fmt.Sprintf("%d/%d shared fits", j.SharedDone, j.Shared)
		}
		g.Add(j.ID, j.State, progress, formatLocalTime(j.Started), fmt.Sprintf("%.12s", j.Build.ID))
	}
	return g.WithoutEmptyColumns()
}

func formatJobDetail(j *cluster.Job) string {
	if j.Waiting == "" && j.Outcome == "" {
		return ""
	}
	return grid.Plain(j.ID+": "+cmp.Or(j.Outcome, "waiting: "+j.Waiting)) + "\n"
}

func formatUsage(u cluster.Usage) string {
	if u.Batches == 0 {
		return ""
	}
	return fmt.Sprintf("batches: %d, their time: %.1f s, results: %d KiB, history: %d events in %d KiB\n",
		u.Batches, u.Seconds, u.ResultBytes>>10, u.Events, u.HistoryBytes>>10)
}

func newCancelCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cancel JOB",
		Short: "End a running job",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withCluster(cmd, silentLogLevel, func(c *cluster.Cluster) error { return c.Cancel(cmd.Context(), args[0]) })
		},
	}
}
