package command

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"assay/cli"
	"assay/cluster"
	"assay/internal/plural"
	"assay/runner"
)

// maxKeepDays is a century.
const maxKeepDays = 36_500

func newPruneCommand() *cobra.Command {
	var keepDays int
	var yes bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove old jobs' data and results from the store",
		Long: `Show how much of the store only old jobs use, and with --yes remove it.

Those jobs can then no longer be attached. Schedules and their nightly results are kept.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if keepDays < 0 || keepDays > maxKeepDays {
				return runner.InputError{Err: fmt.Errorf("--keep-days must be from 0 to %d, got %d", maxKeepDays, keepDays)}
			}
			return withCluster(cmd, silentLogLevel, func(c *cluster.Cluster) error {
				blobs, err := c.ListPrunable(cmd.Context(), time.Now().AddDate(0, 0, -keepDays))
				if err != nil {
					return err
				}
				var size int64
				for _, b := range blobs {
					size += b.Size
					if !yes {
						continue
					}
					if err := c.Store.Delete(cmd.Context(), b.Key); err != nil {
						return err
					}
				}
				amount := fmt.Sprintf("%s of %.1f MiB", plural.Count(len(blobs), "blob"), float64(size)/(1<<20))
				text := amount + " can be removed. Nothing was removed: add --yes for that.\n"
				if yes {
					text = "Removed " + amount + ".\n"
				}
				return cli.PrintResult(cmd, map[string]any{"blobs": len(blobs), "bytes": size, "removed": yes}, text)
			})
		},
	}
	cmd.Flags().IntVar(&keepDays, "keep-days", 30, "keep the jobs that started within this many days")
	cmd.Flags().BoolVar(&yes, "yes", false, "remove what is shown")
	addStoreFlag(cmd)
	cli.AddJSONFlag(cmd)
	return cmd
}
