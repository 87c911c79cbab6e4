package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/grid"
	"assay/internal/plural"
	"assay/runner"
	"assay/runner/analysis"
	"assay/runner/report"
	"assay/runner/result"
)

// The terminal gets the start of a long list. The result folder has the rest.
const (
	maxLines = 60
	maxNotes = 8
)

type summaryRow struct {
	Cell      map[string]string `json:"cell"`
	Stage     string            `json:"stage"`
	Metric    string            `json:"metric"`
	Count     int               `json:"count"`
	Mean      result.Number     `json:"mean"`
	SD        result.Number     `json:"sd"`
	Low       result.Number     `json:"low"`
	High      result.Number     `json:"high"`
	Leak      string            `json:"leak,omitempty"`
	Synthetic bool              `json:"synthetic,omitempty"`
}

// cellValues names a cell's values by their axes.
func cellValues(axes, values []string) map[string]string {
	named := map[string]string{}
	for i, v := range values {
		if v != "" {
			named[axes[i]] = v
		}
	}
	return named
}

// Summarize prints what a run found. Its error gives the exit code if trials failed.
func Summarize(cmd *cobra.Command, o *runner.Outcome) error {
	rows := []summaryRow{}
	for _, c := range o.Analysis.Cells {
		values := cellValues(o.Axes, c.Values)
		for _, s := range c.Series {
			rows = append(rows, summaryRow{values, s.Stage, s.Name, s.N, result.Number(s.Mean), result.Number(s.SD),
				result.Number(s.Low), result.Number(s.High), analysis.JoinLeaks(s.Leaks), s.Synthetic})
		}
	}
	failure := reportFailures(cmd, o)
	err := PrintResult(cmd, struct {
		Folder   string           `json:"folder"`
		Status   result.Status    `json:"status"`
		Summary  []summaryRow     `json:"summary"`
		Claims   []result.Verdict `json:"claims,omitempty"`
		Notes    []result.Warning `json:"notes,omitempty"`
		Failures []result.Warning `json:"failures,omitempty"`
	}{o.Dir, o.Status, rows, o.Claims, o.Notes, o.Failures}, formatSummary(o))
	if err != nil {
		return err
	}
	return failure
}

// reportFailures prints a run's warnings and failures, and returns its exit code.
func reportFailures(cmd *cobra.Command, o *runner.Outcome) error {
	printWarnings(cmd, o.Warnings...)
	for _, f := range o.Failures[:min(len(o.Failures), maxErrorsShown)] {
		cmd.PrintErrf("error: %s\n", f.Text)
		if len(f.Cells) > 0 {
			cmd.PrintErrf("    in %s of %s\n", plural.Count(f.Trials, "trial"), grid.Plain(report.CellList(f)))
		}
	}
	switch {
	case o.Status == result.Complete:
		return nil
	case o.Analysis.BadInput:
		return ExitError(ExitBadInput)
	}
	return ExitError(ExitFailed)
}

func formatTruncated(g *grid.Grid) string {
	if len(g.Rows) <= maxLines {
		return g.String()
	}
	start := grid.Grid{Header: g.Header, Rows: g.Rows[:maxLines]}
	return start.String() + fmt.Sprintf("and %d more rows\n", len(g.Rows)-maxLines)
}

func formatSummary(o *runner.Outcome) string {
	a := o.Analysis
	var b strings.Builder
	printf(&b, "%s: %s in %.1f s\n\n", grid.Plain(o.Name), plural.Count(a.Graph.Plan.Trials(), "trial"), o.Seconds)
	for _, paragraph := range a.BuildOverview() {
		printf(&b, "%s\n", grid.Plain(paragraph))
	}
	b.WriteString("\n")
	for _, h := range a.Headlines {
		if h.Experiment != "" {
			printf(&b, "%s\n", grid.Plain(h.Experiment))
		}
		b.WriteString(formatTruncated(h.Grid))
		for _, note := range h.Footnotes {
			printf(&b, "%s\n", grid.Plain(note))
		}
		b.WriteString("\n")
	}
	if g := a.BuildComparisonGrid(a.LeakEffects); len(g.Rows) > 0 {
		printf(&b, "What the leaks add\n%s\n", formatTruncated(g))
	}
	if g := a.BuildComparisonGrid(a.Ablations); len(g.Rows) > 0 {
		printf(&b, "Ablation\n%s\n", formatTruncated(g))
	}
	for _, note := range o.Notes[:min(len(o.Notes), maxNotes)] {
		printf(&b, "note: %s: %s (%s)\n", grid.Plain(note.Stage), grid.Plain(note.Text), plural.Count(note.Trials, "trial"))
	}
	if len(o.Notes) > maxNotes {
		printf(&b, "and %d more notes, in the report\n", len(o.Notes)-maxNotes)
	}
	if len(o.Notes) > 0 {
		b.WriteString("\n")
	}
	b.WriteString(formatVerdicts(o.Claims))
	return b.String() + o.Dir + "\n"
}

func formatVerdicts(verdicts []result.Verdict) string {
	var b strings.Builder
	for len(verdicts) > 0 {
		says, g := verdicts[0].Says, grid.New("", "", "", "")
		for ; len(verdicts) > 0 && verdicts[0].Says == says; verdicts = verdicts[1:] {
			v, mark := verdicts[0], ""
			if v.Leak != "" {
				mark = "LEAK"
			}
			g.Add("  "+v.Outcome, v.Case, mark, v.Evidence)
		}
		// The claim replaces the empty header.
		printf(&b, "Claim: %s%s\n", grid.Plain(says), formatTruncated(g.WithoutEmptyColumns()))
	}
	return b.String()
}
