package regress

import (
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/atomicfile"
	"assay/internal/filename"
	"assay/internal/message"
	"assay/internal/par"
	"assay/internal/set"
	"assay/runner/figure"
	"assay/runner/plan"
	"assay/runner/result"
)

const (
	// A history shows the last historyRuns runs, found among the last searchedRuns result folders.
	historyRuns, searchedRuns = 30, 300
	linesPerFigure            = 6
	figuresPerMetric          = 12
)

// History draws each metric that has a direction, across run and the earlier runs
// of its name and profile. It returns the directory of figures, beside the runs.
func History(ctx context.Context, painter *figure.Painter, run *result.Folder) (string, error) {
	baseDirectory := filepath.Dir(run.Dir)
	dir := filepath.Join(baseDirectory, filename.Sanitize("history "+run.Profile))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	figures := buildTrends(listPastRuns(baseDirectory, run), painter.Settings().Language)
	names := filename.Set{}
	for i := range figures {
		figures[i].Name = names.Reserve(figures[i].Name)
	}
	return dir, par.For(ctx, len(figures), func(_, i int) error {
		svg, _, err := painter.Draw(figures[i], "svg") // The run's own figures have warned of missing characters.
		if err != nil {
			return err
		}
		return atomicfile.Replace(filepath.Join(dir, figures[i].Name+".svg"), atomicfile.WriteBytes(svg))
	})
}

// listPastRuns returns the manifests to draw, with run's last.
func listPastRuns(baseDirectory string, run *result.Folder) []*result.Manifest {
	past, versions := []*result.Manifest{&run.Manifest}, result.Versions(baseDirectory)
	for _, version := range slices.Backward(versions[max(0, len(versions)-searchedRuns):]) {
		if version >= run.Version || len(past) == historyRuns {
			continue
		}
		if f, err := result.Open(filepath.Join(baseDirectory, version)); err == nil && f.Profile == run.Profile && f.Status == result.Complete {
			past = append(past, &f.Manifest)
		}
	}
	slices.Reverse(past)
	return past
}

// trendID names the figure of one metric.
type trendID struct{ experiment, stage, metric string }

// buildTrends draws each metric that has a direction, with a line for each cell.
func buildTrends(runs []*result.Manifest, language message.Language) (figures []figure.Figure) {
	ticks, keys, observations := make([]string, len(runs)), make([][]string, len(runs)), make([]map[string]*observation, len(runs))
	oldestFormat := result.Format
	for i, m := range runs {
		ticks[i] = cmp.Or(m.Label, m.Started.UTC().Format("01-02 15:04"))
		oldestFormat = min(oldestFormat, m.Format)
		keys[i], observations[i] = listObservations(m)
	}
	var order []trendID
	lines, marks, seen := map[trendID][]figure.Series{}, map[trendID][]string{}, map[string]bool{}
	for i := range slices.Backward(runs) { // The latest run that has a metric defines its line.
		for _, key := range keys[i] {
			latest := observations[i][key]
			if seen[key] || latest.Better == "" || latest.Name == plan.Seconds {
				continue
			}
			seen[key] = true
			id := trendID{latest.experiment, latest.Stage, latest.Name}
			line := figure.Series{Label: strings.TrimPrefix(strings.TrimPrefix(latest.label, latest.experiment), " / ")}
			for _, byKey := range observations {
				value := math.NaN()
				if o := byKey[key]; o != nil && o.Leak == latest.Leak && o.cell.Synthetic == latest.cell.Synthetic {
					value = o.meanAs(oldestFormat)
				}
				line.Y = append(line.Y, value)
			}
			if latest.Leak {
				line.Label = language.Translatef("%s (leak)", line.Label)
				marks[id] = set.Union(marks[id], language.Translate("Lines marked (leak) used the test rows."))
			}
			if latest.cell.Synthetic {
				marks[id] = set.Union(marks[id], language.Translate("Synthetic data"))
			}
			if lines[id] == nil {
				order = append(order, id)
			}
			lines[id] = append(lines[id], line)
		}
	}
	for _, id := range order {
		name := plan.Label([]string{id.experiment, id.stage, id.metric})
		for chunk := range slices.Chunk(lines[id][:min(len(lines[id]), linesPerFigure*figuresPerMetric)], linesPerFigure) {
			f := figure.NewTrendPlot(name, language.Translate("Run (label or UTC time)"), id.metric, ticks, chunk...)
			f.Name, f.Marks = name, marks[id]
			figures = append(figures, f)
		}
	}
	return figures
}
