// Package command is the assay-cluster command. A program that registers stages of
// its own can call Main.
package command

import (
	"cmp"
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"assay/cli"
	"assay/cluster"
	"assay/cluster/store"
	"assay/runner"
	_ "assay/stages" // Registers the built-in stages.
)

// Main runs the command. It does not return.
func Main() {
	root := &cobra.Command{
		Use:   "assay-cluster",
		Short: "Run assay's experiments on several machines",
		Long: `assay-cluster runs a config on the workers of a Temporal server, with the same results as assay.

Exit codes: 0 done, 1 a stage or the cluster failed, 2 bad usage, config or data, 3 a metric regressed.

Environment, beside that of assay:
  ASSAY_STORE          a directory that every machine shares, or a URL such as s3://bucket?region=us-east-1
  TEMPORAL_ADDRESS     the server (default localhost:7233)
  TEMPORAL_NAMESPACE, TEMPORAL_API_KEY, TEMPORAL_TLS_*, TEMPORAL_CONFIG_FILE, TEMPORAL_PROFILE
                       as for the temporal command`,
	}
	root.AddCommand(newWorkerCommand(), newRunCommand(), newAttachCommand(), newRegressCommand(),
		newStatusCommand(), newCancelCommand(), newScheduleCommand(), newUnscheduleCommand(), newPruneCommand())
	os.Exit(cli.Execute(root))
}

const storeFlag = "store"

// addStoreFlag gives a command the flag that makes withCluster open the store. ASSAY_STORE
// is not its default, since help would print that.
func addStoreFlag(cmd *cobra.Command) {
	cmd.Flags().String(storeFlag, "", "the shared directory or s3:// URL (default $ASSAY_STORE)")
}

// A client reports the SDK's errors itself, and only a worker shows its log.
const silentLogLevel = slog.LevelError + 1

// withCluster runs work with a connection to the cluster.
func withCluster(cmd *cobra.Command, level slog.Level, work func(*cluster.Cluster) error) error {
	var opened *store.Store
	if flag := cmd.Flag(storeFlag); flag != nil {
		location := cmp.Or(flag.Value.String(), os.Getenv("ASSAY_STORE"))
		if location == "" {
			return runner.InputError{Err: errors.New("name a directory or s3:// URL that every machine shares, in --store or ASSAY_STORE")}
		}
		var err error
		if opened, err = store.Open(cmd.Context(), location); err != nil {
			return runner.InputError{Err: err}
		}
	}
	c, err := cluster.Dial(cmd.Context(), cmd.ErrOrStderr(), level)
	if err != nil {
		return err
	}
	c.Store = opened
	defer c.Close()
	return work(c)
}
