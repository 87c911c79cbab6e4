package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"assay/internal/atomicfile"
	"assay/internal/grid"
	"assay/runner/cache"
	"assay/runner/figure"
	"assay/runner/regress"
)

func init() { commands = append(commands, newRunsCommand) }

func newRunsCommand() *cobra.Command {
	var out string
	var query regress.Query
	var asHTML bool
	cmd := &cobra.Command{
		Use:   "runs [NAME...] [--html [FILE.html]]",
		Short: "List the runs, with their labels, overrides, commits and scores",
		Long: `List the runs, with their labels, overrides, git commits and primary metrics.

The keys of --sort and --filter are name, version, profile, status, label, commit, overrides,
trials, seconds, metric (the primary one) and the name of any metric. A run with several cells
shows its best. A + after a commit means that the config had uncommitted changes.`,
		Example: `  assay runs mine --sort rmse
  assay runs --filter 'label~forest' --filter 'accuracy>=0.9'
  assay runs --html`,
		RunE: func(cmd *cobra.Command, names []string) error {
			pagePath := filepath.Join(out, "runs.html")
			if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(filepath.Ext(name), ".html") }); asHTML && i >= 0 {
				pagePath = names[i]
				names = slices.Delete(slices.Clone(names), i, i+1)
			}
			all, err := regress.Runs(cmd.Context(), out, names...)
			if cmd.Context().Err() != nil {
				return err
			} else if err != nil {
				printWarnings(cmd, err.Error())
			}
			if len(all) == 0 {
				return PrintResult(cmd, all, "There are no runs in "+out+".\n")
			}
			switch runs, err := query.Apply(all); {
			case err != nil:
				return wrapInputError(err)
			case len(runs) == 0:
				return PrintResult(cmd, runs, fmt.Sprintf("No run matches the filters, out of %d.\n", len(all)))
			case asHTML:
				return writeRunsPage(cmd, runs, pagePath)
			default:
				return PrintResult(cmd, runs, buildRunGrid(runs).String())
			}
		},
	}
	cmd.Flags().StringVar(&query.Sort, "sort", "", "sort by this key; a metric puts the best run first")
	cmd.Flags().BoolVar(&query.Reverse, "reverse", false, "reverse the order")
	cmd.Flags().StringArrayVar(&query.Filters, "filter", nil, "keep the runs that match KEY=VALUE, or != ~ (contains) < <= > >= (repeatable)")
	cmd.Flags().StringVar(&query.Metric, "metric", "", "show this metric in place of the primary one")
	cmd.Flags().BoolVar(&asHTML, "html", false, "write a page of the runs to FILE.html, by default runs.html under --out")
	addForceFlag(cmd)
	AddOutFlag(cmd, &out)
	AddJSONFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("html", "json")
	return cmd
}

func buildRunGrid(runs []regress.Run) *grid.Grid {
	const maxWidth = 48 // --json and --html have the full text.
	g := grid.New("folder", "profile", "status", "trials", "seconds", "label", "overrides", "commit", "metric", "value", "best cell", "remark")
	for _, r := range runs {
		var trials, seconds, metric, value, cell string
		remark := r.Problem
		if r.Problem == "" {
			trials, seconds = strconv.Itoa(r.Trials), fmt.Sprintf("%.1f", r.Seconds)
			if r.Pinned {
				remark = "baseline"
			}
		}
		if r.Score != nil {
			metric, value, cell = r.Score.Name, r.Score.String(), r.Score.Cell
		}
		g.Add(r.Dir, r.Profile, string(r.Status), trials, seconds, runewidth.Truncate(r.Label, maxWidth, "…"),
			runewidth.Truncate(strings.Join(r.Overrides, " "), maxWidth, "…"), r.Git.String(), metric, value, cell, remark)
	}
	return g.WithoutEmptyColumns()
}

// writeRunsPage writes the page, and prints its path.
func writeRunsPage(cmd *cobra.Command, runs []regress.Run, path string) error {
	err := checkOutputFile(cmd, "html", path, nil, func() bool {
		content, err := os.ReadFile(path)
		return err == nil && regress.IsPage(content)
	})
	if err != nil {
		return err
	}
	cacheDirectory, err := cache.Dir()
	if err != nil {
		return err
	}
	painter, err := figure.NewPainter(figure.Settings{Language: regress.FindLanguage(runs)}, filepath.Join(cacheDirectory, "fonts"))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	err = atomicfile.Replace(path, func(w io.Writer) error { return regress.WritePage(cmd.Context(), w, runs, filepath.Dir(path), painter) })
	if err != nil {
		return err
	}
	return PrintResult(cmd, path, path+"\n")
}
