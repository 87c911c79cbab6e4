// Package cli is the assay command: its flags, its output and its exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"assay/runner"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

// The exit codes.
const (
	ExitFailed      = 1
	ExitBadInput    = 2
	ExitRegressed   = 3
	ExitInterrupted = 130
)

// ExitError is an error that has been reported already, and only sets the exit code.
type ExitError int

func (e ExitError) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// wrapInputError attributes err to the user's input, which gives ExitBadInput.
func wrapInputError(err error) error {
	if err == nil {
		return nil
	}
	return runner.InputError{Err: err}
}

func inputErrorf(format string, args ...any) error {
	return wrapInputError(fmt.Errorf(format, args...))
}

// commands holds a function that makes each subcommand. Each file adds its own.
var commands []func() *cobra.Command

// NewCommand returns the root command.
func NewCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "assay",
		Short: "Run a machine-learning experiment from one YAML file",
		Long: `assay runs a YAML pipeline as a graph, and writes a versioned result folder of tables and figures.

Exit codes: 0 done, 1 a stage failed, 2 bad usage, config or data, 3 a metric regressed
or verify found a difference.

Environment:
  ASSAY_DATA     a directory that is searched for public data files, by checksum
  ASSAY_OFFLINE  1 forbids downloads
  ASSAY_CACHE    the cache directory`,
	}
	for _, command := range commands {
		cmd := command()
		addCompletions(cmd)
		root.AddCommand(cmd)
	}
	return root
}

// Execute runs a root command on the process's arguments, and returns the exit code.
func Execute(root *cobra.Command) int {
	// Go has no minimum heap size. This ballast is never touched, so it takes no memory,
	// and it spares small runs a collection for every 4 MiB.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the program at once.
	started := false
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		started = true
		if isAllowed, _ := cmd.Flags().GetBool(allowExecFlag); isAllowed { // A command without the flag gives false.
			cmd.SetContext(stage.WithExecAllowed(cmd.Context()))
		}
	}
	root.SilenceUsage, root.SilenceErrors = true, true
	cmd, err := root.ExecuteContextC(ctx)

	var exit ExitError
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		root.PrintErrln("interrupted")
		return ExitInterrupted
	case errors.As(err, &exit):
		return int(exit)
	case !started:
		root.PrintErrf("error: %v\nSee %s --help.\n", err, cmd.CommandPath())
		return ExitBadInput
	}
	return reportError(root.ErrOrStderr(), err)
}

// maxErrorsShown keeps the first errors on the screen.
const maxErrorsShown = 30

// reportError prints each of the errors in err, and returns the exit code for them.
func reportError(w io.Writer, err error) int {
	code := ExitFailed
	var input runner.InputError
	var data table.DataError
	if errors.As(err, &input) || errors.As(err, &data) {
		code = ExitBadInput
	}
	if top, ok := err.(runner.InputError); ok {
		err = top.Err
	}
	all := config.Flatten(err)
	for _, e := range all[:min(len(all), maxErrorsShown)] {
		printf(w, "error: %v\n", e)
	}
	if len(all) > maxErrorsShown {
		printf(w, "and %d more errors\n", len(all)-maxErrorsShown)
	}
	return code
}

// printf is for messages, whose failure there is nowhere to report.
func printf(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

func printWarnings(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		cmd.PrintErrln("warning:", warning)
	}
}
