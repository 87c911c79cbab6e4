package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/grid"
	"assay/internal/suggest"
	"assay/runner/reference"
	"assay/runner/stage"
)

func init() { commands = append(commands, newStagesCommand) }

func newStagesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:       "stages [NAME]",
		Short:     "List the stages, or show one's options and metrics",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: stage.Parts().Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			all, g := reference.Stages(), grid.New("name", "kind", "does")
			for _, s := range all {
				if len(args) > 0 && s.Name == args[0] {
					return PrintResult(cmd, s, formatStage(s))
				}
				if s.Kind == "" {
					s.Kind = "option"
				}
				g.Add(s.Name, s.Kind, s.Summary())
			}
			if len(args) > 0 {
				return inputErrorf("unknown stage %q%s", args[0], suggest.Hint(args[0], stage.Parts().Names()))
			}
			return PrintResult(cmd, all, g.String())
		},
	}
	AddJSONFlag(cmd)
	return cmd
}

func formatStage(s reference.Stage) string {
	var b strings.Builder
	printf(&b, "%s: %s\n", s.Name, s.Doc)
	if len(s.Options) > 0 {
		b.WriteString("\nOptions:\n")
	}
	writeOptions(&b, s.Options)
	for _, v := range s.Variants {
		printf(&b, "\nWith %s: %s\n  %s\n", v.Option, v.Name, v.Doc)
		writeOptions(&b, v.Options)
	}
	if len(s.Metrics) > 0 {
		g := grid.New("Metrics:", "better", "")
		for _, m := range s.Metrics {
			g.Add("  "+m.Name, m.Better, m.Doc)
		}
		printf(&b, "\n%s", g.WithoutEmptyColumns())
	}
	return b.String()
}

func writeOptions(b *strings.Builder, options []reference.Option) {
	for _, o := range options {
		if o.Required {
			o.Type += "; required"
		} else if o.Default != "" {
			o.Type += "; default " + o.Default
		}
		printf(b, "  %s (%s)\n      %s\n", o.Name, o.Type, o.Doc)
	}
}
