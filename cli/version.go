package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"assay/internal/build"
	"assay/runner/model"
	"assay/runner/result"
)

func init() { commands = append(commands, newVersionCommand) }

func newVersionCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Show the version, and the build that result folders record",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			id, err := build.ID()
			if err != nil {
				return err
			}
			return PrintResult(cmd, struct {
				Version      string `json:"version"`
				Build        string `json:"build"`
				Platform     string `json:"platform"`
				Go           string `json:"go"`
				ResultFormat int    `json:"result_format"`
				ModelFormat  int    `json:"model_format"`
			}{build.Version(), id, build.Platform, runtime.Version(), result.Format, model.Format},
				fmt.Sprintf("assay %s %s %s, build %s\n", build.Version(), build.Platform, runtime.Version(), id))
		},
	}
	AddJSONFlag(cmd)
	return cmd
}
