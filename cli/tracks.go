package cli

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/atomicfile"
	"assay/internal/fetch"
	"assay/internal/filename"
	"assay/internal/par"
	"assay/internal/plural"
	"assay/internal/set"
	"assay/runner/cache"
	"assay/runner/figure"
	"assay/runner/plan"
	"assay/runner/predict"
	"assay/runner/result"
	"assay/stages/plot"
)

// checksumsFile lists the SHA-256 of each figure that predict has written to a directory,
// since an image does not show who wrote it.
const checksumsFile = ".assay-checksums"

// writeTracks draws each well's logs and predictions into directory, with the run's figure settings.
func writeTracks(cmd *cobra.Command, p *predict.Predictions, directory string) error {
	settings := &plan.Settings{}
	if runPlan, err := plan.Load(filepath.Join(p.Run.Dir, result.ConfigFile), plan.Changes{}); err == nil {
		settings = &runPlan.Settings
	}
	formats := settings.Outputs.Figures
	if len(formats) == 0 {
		formats = []string{"png"}
	}
	figures, err := buildTracks(p, settings)
	if err != nil {
		return err
	}
	cacheDirectory, err := cache.Dir()
	if err != nil {
		return err
	}
	painter, err := figure.NewPainter(settings.FigureSettings(), filepath.Join(cacheDirectory, "fonts"))
	if err != nil {
		return wrapInputError(err)
	}
	checksumsPath := filepath.Join(directory, checksumsFile)
	inputs := listRunInputs(p.Run)
	known, _ := os.ReadFile(checksumsPath) // Without it, no figure is known to be assay's.
	var paths []string
	names := filename.Set{}
	for _, f := range figures {
		name := names.Reserve(f.Name)
		for _, format := range formats {
			path := filepath.Join(directory, name+"."+format)
			isOwn := func() bool {
				sum, err := fetch.Checksum(path)
				return err == nil && strings.Contains(string(known), sum)
			}
			if err := checkOutputFile(cmd, "tracks", path, inputs, isOwn); err != nil {
				return err
			}
			paths = append(paths, path)
		}
	}
	if err := os.MkdirAll(directory, 0o777); err != nil {
		return err
	}
	sums, warnings := make([]string, len(paths)), make([][]string, len(paths))
	err = par.For(cmd.Context(), len(paths), func(_, i int) error {
		data, drawWarnings, err := painter.Draw(figures[i/len(formats)], formats[i%len(formats)])
		if err != nil {
			return err
		}
		sum := sha256.Sum256(data)
		sums[i], warnings[i] = hex.EncodeToString(sum[:]), drawWarnings
		return atomicfile.Replace(paths[i], atomicfile.WriteBytes(data))
	})
	if err != nil {
		return err
	}
	printWarnings(cmd, set.Union(nil, slices.Concat(warnings...)...)...)
	cmd.PrintErrf("%s in %s\n", plural.Count(len(paths), "figure file"), directory)
	sums = set.Union(strings.Fields(string(known)), sums...)
	return atomicfile.Replace(checksumsPath, atomicfile.WriteBytes([]byte(strings.Join(sums, "\n")+"\n")))
}

// buildTracks returns a figure for each well and target.
func buildTracks(p *predict.Predictions, settings *plan.Settings) (all []figure.Figure, err error) {
	for _, target := range p.Model.Targets() {
		logs, err := p.CollectLogs(target)
		if err != nil {
			return nil, err
		}
		figures, err := plot.DrawWellTracks(plot.WellLogs{
			Depth: logs.Order, Well: logs.Group, Curves: logs.Curves, Predicted: logs.Predicted, Actual: logs.Actual,
			Classes: target.Predictor.Classes, Labels: target.Labels, Language: settings.Language,
		})
		if err != nil {
			return nil, wrapInputError(err)
		}
		for _, f := range figures {
			f.Name = cmp.Or(f.Name, "tracks") + p.Model.ColumnSuffix(target)
			all = append(all, f)
		}
	}
	return all, nil
}
