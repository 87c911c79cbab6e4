package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/grid"
	"assay/internal/plural"
	"assay/runner"
)

func init() { commands = append(commands, newPlanCommand) }

func newPlanCommand() *cobra.Command {
	var o runner.Options
	cmd := &cobra.Command{
		Use:   "plan CONFIG",
		Short: "Check a config, and show what a run would compute and why",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, configs []string) error {
			plans, err := LoadPlans(configs, o)
			if err != nil {
				return err
			}
			p := plans[0]
			o.Progress = NewProgress()
			job, err := runner.Prepare(cmd.Context(), p, o)
			if err != nil {
				return err
			}
			stages := job.DryRun()
			if err := job.Check(cmd.Context()); err != nil {
				return err
			}
			printWarnings(cmd, p.Warnings...)
			g, pending := grid.New("experiment", "stage", "use", "from", "distinct", "to run", "why"), 0
			for _, f := range stages {
				g.Add(f.Experiment, f.Stage, strings.Join(f.Uses, ", "), strings.Join(f.From, ", "),
					strconv.Itoa(f.Nodes), strconv.Itoa(f.Pending), strings.Join(f.Why, "; "))
				pending += f.Pending
			}
			text := fmt.Sprintf("%s: %s in %s\n\n%s", grid.Plain(p.Name), plural.Count(p.Trials(), "trial"), plural.Count(len(p.Cells), "cell"), g.WithoutEmptyColumns())
			if pending == 0 {
				text += "\nEverything is in the cache.\n"
			}
			return PrintResult(cmd, struct {
				Name   string                `json:"name"`
				Cells  int                   `json:"cells"`
				Trials int                   `json:"trials"`
				Stages []*runner.DryRunEntry `json:"stages"`
			}{p.Name, len(p.Cells), p.Trials(), stages}, text)
		},
	}
	AddConfigFlags(cmd, &o)
	AddJSONFlag(cmd)
	return cmd
}
