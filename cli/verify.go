package cli

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/runner"
	"assay/runner/plan"
	"assay/runner/regress"
	"assay/runner/result"
)

func init() { commands = append(commands, newVerifyCommand) }

type verification struct {
	Run      string `json:"run"`
	Verified bool   `json:"verified"`
	// Altered lists the files that are not as the run wrote them, and Differing those
	// that differ when recomputed.
	Altered    []string            `json:"altered,omitempty"`
	Differing  []string            `json:"differing,omitempty"`
	Comparison *regress.Comparison `json:"comparison"`
}

func newVerifyCommand() *cobra.Command {
	var o runner.Options
	cmd := &cobra.Command{
		Use:   "verify RUN",
		Short: "Recompute a run, and report any difference",
		Long: "Check a run's files against its manifest, recompute it from its config.yaml without the cache,\n" +
			"and compare the metrics and tables byte for byte. It exits 3 if anything differs.\n\n" + runHelp,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run, err := findRun(cmd, args[0], o.Out, "")
			if err != nil {
				return err
			}
			plans, err := LoadPlans([]string{filepath.Join(run.Dir, result.ConfigFile)}, o)
			if err != nil {
				return err
			}
			plans[0].Outputs = plan.Outputs{}
			if o.Out, err = os.MkdirTemp("", "assay-verify"); err != nil {
				return err
			}
			defer func() { _ = os.RemoveAll(o.Out) }()
			o.NoCache = true
			return RunPlans(cmd, plans, o, func(recomputed *runner.Outcome) error {
				_ = reportFailures(cmd, recomputed) // What counts is whether the files are the same.
				v := verifyRun(run, recomputed.Folder)
				if err := PrintResult(cmd, v, v.String()); err != nil || v.Verified {
					return err
				}
				return ExitError(ExitRegressed)
			})
		},
	}
	AddOutFlag(cmd, &o.Out)
	AddJobsFlag(cmd, &o)
	AddAllowExecFlag(cmd)
	AddJSONFlag(cmd)
	return cmd
}

func verifyRun(run, recomputed *result.Folder) verification {
	recomputed.Profile, recomputed.Version = run.Profile, "recomputed"
	v := verification{Run: run.Dir, Altered: run.Altered()}
	v.Comparison = regress.Compare(&run.Manifest, &recomputed.Manifest, regress.Tolerances{plan.AnyMetric: {}})
	for _, name := range slices.Sorted(maps.Keys(run.Files)) {
		timed := name == result.TimingsFile || name == "tables/claims.csv" // A claim may be about run time.
		// An earlier format computed its summaries and intervals differently.
		outdated := run.Format < result.Format && slices.Contains([]string{result.SummaryFile, "tables/comparisons.csv", "tables/leaks.csv", "tables/ablation.csv"}, name)
		if path.Ext(name) == ".csv" && !timed && !outdated && run.Files[name] != recomputed.Files[name] {
			v.Differing = append(v.Differing, name)
		}
	}
	v.Verified = len(v.Altered)+len(v.Differing) == 0
	return v
}

func (v verification) String() string {
	if v.Verified {
		return v.Run + " is verified: its files are intact, and its metrics and tables come out the same, byte for byte.\n"
	}
	text := v.Run + " is NOT verified.\n"
	if len(v.Altered) > 0 {
		text += "Missing, or changed since the run: " + strings.Join(v.Altered, ", ") + "\n"
	}
	if len(v.Differing) > 0 {
		text += "Different when recomputed: " + strings.Join(v.Differing, ", ") + "\n\n" + v.Comparison.String()
	}
	return text
}
