package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/cli/internal/scaffold"
	"assay/internal/atomicfile"
	"assay/learn/rolling"
	"assay/runner"
	"assay/runner/config"
	"assay/runner/plan"
)

func init() { commands = append(commands, newInitCommand) }

func newInitCommand() *cobra.Command {
	var r scaffold.Request
	var to string
	var targets []string
	cmd := &cobra.Command{
		Use:   "init DATA... --target COLUMN",
		Short: "Write a first config for a data file",
		Long: `Write a first config for a data file: the columns' roles, a split that keeps related
rows together, the cleaning that is needed, a few learners to compare, and figures.

Several files, a directory or a glob are stacked. Several wells get depth features, smoothing
and tracks, and are split by well. Roles are guessed from the values, never from the names.
Comments say what was guessed. To stop a guess, state the role, or say none, as in --group none.
The config goes to stdout, to be saved in the current directory, unless --to names a file.`,
		Example: `  assay init samples.xlsx --target gas_content --to mine.yaml
  assay init wells.csv --target facies --group well --like oil > facies.yaml
  assay init wells/ --target LITHOLOGY --to lithology.yaml
  assay init stations.csv --target level --horizon 4 --to level.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(targets) == 0 || slices.Contains(targets, "") {
				return inputErrorf("--target is missing: it names the column to predict, and `assay inspect` lists the columns")
			}
			if cmd.Flags().Changed("horizon") && (r.Horizon < 1 || r.Horizon > rolling.MaxReach) {
				return inputErrorf("--horizon must be from 1 to %d, got %d", rolling.MaxReach, r.Horizon)
			}
			r.Target, r.OtherTargets = targets[0], targets[1:]
			r.Paths, r.Dir, r.Reading, r.ASCII = args, filepath.Dir(to), collectReadingOptions(cmd), to == "" && mayBeRecoded(os.Stdout)
			text, warnings, err := scaffold.Write(cmd.Context(), r)
			if err != nil {
				return wrapInputError(err)
			}
			if err := checkGeneratedConfig(cmd, text, r.Dir); err != nil {
				return err
			}
			printWarnings(cmd, warnings...)
			if to == "" {
				_, err := io.WriteString(cmd.OutOrStdout(), text)
				return err
			}
			if err := atomicfile.Create(to, atomicfile.WriteBytes([]byte(text))); errors.Is(err, fs.ErrExist) {
				return inputErrorf("%s exists already; remove it, or give another name", to)
			} else if err != nil {
				return wrapInputError(err)
			}
			if strings.Contains(to, " ") {
				to = `"` + to + `"`
			}
			cmd.PrintErrf("Check what its comments say was guessed, then: assay run %s\n", to)
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&targets, "target", nil, "the column to predict (repeatable)")
	cmd.Flags().StringVar(&r.ID, "id", "", "the column that names each row")
	cmd.Flags().StringVar(&r.Group, "group", "", "the column that ties rows together, such as the well")
	cmd.Flags().StringVar(&r.Order, "order", "", "the depth or time along which neighbouring rows are alike")
	cmd.Flags().StringVar((*string)(&r.Task), "task", "", "classification or regression")
	cmd.Flags().StringVar(&r.Like, "like", "", "apply a paper's method: "+strings.Join(listPaperNames(), ", "))
	cmd.Flags().IntVar(&r.Horizon, "horizon", 0, "forecast the target up to this many steps of its series ahead")
	cmd.Flags().StringVar(&to, "to", "", "write to this file, which must not exist")
	addReadingFlags(cmd)
	return cmd
}

// mayBeRecoded reports whether output may pass through Windows PowerShell, which reads a
// pipe in the system's code page and so garbles UTF-8.
func mayBeRecoded(f *os.File) bool {
	info, err := f.Stat()
	return runtime.GOOS == "windows" && err == nil && info.Mode()&os.ModeNamedPipe != 0
}

// checkGeneratedConfig does what plan would, so that no config is written that fails there.
func checkGeneratedConfig(cmd *cobra.Command, text, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	root, err := config.Parse([]byte(text), &config.Source{Name: "the new config", Dirs: []string{dir}})
	if err != nil {
		return wrapInputError(fmt.Errorf("a name cannot be written in a config; rename the column: %w", err))
	}
	p, err := plan.New(root, plan.Changes{})
	if err != nil {
		return wrapInputError(err)
	}
	job, err := runner.Prepare(cmd.Context(), p, runner.Options{NoCache: true})
	if err != nil {
		return err
	}
	return job.Check(cmd.Context())
}
