package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"assay/internal/plural"
	"assay/runner/cache"
	"assay/runner/regress"
)

func init() { commands = append(commands, newCleanCommand) }

func newCleanCommand() *cobra.Command {
	var out string
	var keep int
	var yes, keepCache bool
	cmd := &cobra.Command{
		Use:   "clean [NAME...]",
		Short: "Prune old runs and the cache",
		Long: `Show the old runs and the cached results that can be removed, and with --yes remove them.

A pinned run is never removed, nor one whose manifest is corrupt, nor downloaded data.`,
		RunE: func(cmd *cobra.Command, names []string) error {
			if keep < 0 {
				return inputErrorf("--keep must be >= 0, got %d", keep)
			}
			runs, err := regress.Runs(cmd.Context(), out, names...)
			if err != nil {
				return wrapInputError(errors.Join(err, errors.New("nothing was removed")))
			}
			old, size := regress.Prunable(runs, keep), int64(0)
			var segments []cache.Segment
			if dir, err := cache.Dir(); err == nil && !keepCache {
				segments = cache.Segments(dir)
			}
			for _, s := range segments {
				size += s.Size
			}
			text := fmt.Sprintf("%s and %.1f MiB of cache", plural.Count(len(old), "run"), float64(size)/(1<<20))
			if yes {
				text = "Removing " + text + ".\n"
			} else {
				text += " can be removed. Nothing was removed: add --yes for that.\n"
			}
			if len(old) > 0 {
				text = buildRunGrid(old).String() + text
			}
			if err := PrintResult(cmd, map[string]any{"runs": old, "cache_bytes": size, "removed": yes}, text); err != nil || !yes {
				return err
			}
			errs := []error{regress.Prune(cmd.Context(), out, old)}
			for _, s := range segments {
				errs = append(errs, s.Remove())
			}
			return errors.Join(errs...)
		},
	}
	cmd.Flags().IntVar(&keep, "keep", 10, "the number of complete runs to keep of each name and profile")
	cmd.Flags().BoolVar(&keepCache, "keep-cache", false, "leave the cache as it is")
	cmd.Flags().BoolVar(&yes, "yes", false, "remove what is shown")
	AddOutFlag(cmd, &out)
	AddJSONFlag(cmd)
	return cmd
}
