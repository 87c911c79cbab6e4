package cli

import (
	"io"

	"github.com/spf13/cobra"

	"assay/runner"
	"assay/runner/result"
)

// AddJSONFlag gives a command the flag that PrintResult reads.
func AddJSONFlag(cmd *cobra.Command) { cmd.Flags().Bool("json", false, "print JSON instead of text") }

// AddOutFlag adds --out.
func AddOutFlag(cmd *cobra.Command, out *string) {
	cmd.Flags().StringVar(out, "out", runner.DefaultOut, "the output directory for result folders")
}

// PrintResult prints what a command reports: value under --json, and else text.
func PrintResult(cmd *cobra.Command, value any, text string) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON { // With no such flag, it is text.
		return result.WriteJSON(cmd.OutOrStdout(), value)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}
