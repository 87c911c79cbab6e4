package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/runner/config"
	"assay/runner/predict"
	"assay/table/csv"
)

func init() { commands = append(commands, newSuggestCommand) }

type suggestFlags struct {
	predict.Options
	count int
	to    string
}

func newSuggestCommand() *cobra.Command {
	var flags suggestFlags
	cmd := &cobra.Command{
		Use:   "suggest RUN DATA...",
		Short: "List the unlabelled rows that are most worth labelling next",
		Long: `List, as CSV, the unlabelled rows that are most worth labelling next, the most valuable first.
They are uncertain, unlike each other and the labelled rows, and not neighbours in depth or time.

` + writtenRunHelp + `
DATA is read as by predict. Include the rows that have a label already: they are never listed,
and rows like them are avoided.`,
		Example: `  assay suggest mine samples.xlsx --count 20
  assay suggest lithology wells --count 50 --to next.xlsx`,
		Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := (config.Parts{}).Decode(collectReadingOptions(cmd), &flags.Reading, ""); err != nil {
				return wrapInputError(err)
			}
			return runSuggest(cmd, args[0], args[1:], flags)
		},
	}
	cmd.Flags().IntVar(&flags.count, "count", 10, "the number of rows to list")
	cmd.Flags().StringVar(&flags.to, "to", "", "write to this .csv or .xlsx file")
	addModelFlags(cmd, &flags.Options)
	return cmd
}

func runSuggest(cmd *cobra.Command, run string, data []string, flags suggestFlags) error {
	p, err := predict.Open(run, flags.Options)
	if err != nil {
		return err
	}
	if flags.to != "" {
		if !slices.Contains([]string{".csv", ".xlsx"}, strings.ToLower(filepath.Ext(flags.to))) {
			return inputErrorf("the output file must end in .csv or .xlsx, got %q", filepath.Base(flags.to))
		}
		if err := checkDestination(cmd, flags.to, data, p, predict.IsSuggestionFile); err != nil {
			return err
		}
	}
	printLines(cmd, strings.Split(p.Description, "\n"))
	err = p.Suggest(cmd.Context(), data, flags.Options, flags.count)
	printWarnings(cmd, p.Warnings...)
	if err != nil {
		return err
	}
	if flags.to == "" {
		return csv.WriteForExcel(cmd.OutOrStdout(), p.Table)
	}
	_, err = p.WriteFile(flags.to)
	return err
}
