package cli

import (
	"github.com/spf13/cobra"

	"assay/runner/reference"
	"assay/runner/result"
)

func init() { commands = append(commands, newSchemaCommand) }

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a config, for completion in editors",
		Long: `Print the JSON Schema of a config, for completion in editors.

Save it as assay.schema.json. An editor that uses the YAML language server then finds
it through this first line of a config:

  # yaml-language-server: $schema=assay.schema.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return result.WriteJSON(cmd.OutOrStdout(), reference.Schema())
		},
	}
}
