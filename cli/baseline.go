package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"assay/runner"
	"assay/runner/regress"
)

func init() { commands = append(commands, newBaselineCommand) }

func newBaselineCommand() *cobra.Command {
	var out, reason string
	var profiles []string
	cmd := &cobra.Command{
		Use:   "baseline RUN",
		Short: "Pin a run as what regress compares with",
		Long:  "Pin a run under its name and profile, as what regress compares with.\n\n" + writtenRunHelp,
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			profile := strings.Join(profiles, "+")
			run, warnings, err := runner.FindRun(args[0], out, profile)
			printWarnings(cmd, warnings...)
			if err != nil {
				return err
			}
			if profile != "" && run.Profile != profile {
				return inputErrorf("%s was not run with --profile %s", run.Dir, profile)
			}
			path, err := regress.SetBaseline(cmd.Context(), out, run, strings.TrimSpace(reason))
			if _, rejected := errors.AsType[regress.RejectedError](err); rejected {
				return wrapInputError(err)
			} else if err != nil {
				return err
			}
			return PrintResult(cmd, map[string]string{"run": run.Dir, "baseline": path}, "pinned "+run.Dir+" as "+path+"\n")
		},
	}
	cmd.Flags().StringSliceVar(&profiles, "profile", nil, "the profile that the run was made with")
	cmd.Flags().StringVar(&reason, "reason", "", "why the baseline is replaced; it is kept in the file")
	AddOutFlag(cmd, &out)
	AddJSONFlag(cmd)
	return cmd
}
