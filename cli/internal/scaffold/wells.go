package scaffold

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"assay/table"
	"assay/table/unit"
)

// wellsMethod is the default method for several wells that are logged along depth.
var wellsMethod = method{description: "and scores each well by a model of the others", write: (*generator).writeWells}

const (
	// trendRows is about 45 m at the usual half-foot sampling.
	trendRows = 301
	// maxTrackCurves keeps a page of tracks legible.
	maxTrackCurves = 9
)

// wellsState is what is known about a set of wells.
type wellsState struct {
	// logs holds the features that are measured at every depth.
	logs []*column
	// costsPath is the cost matrix that lies beside the wells, or is empty.
	costsPath string
}

// isWellSet reports whether the groups are wells and the order is their depth. Outside well log
// formats, an order of integers may count days, along which a centred window would leak.
func (s *generator) isWellSet() bool {
	if s.Like != "" || s.Horizon > 0 || s.group == nil || s.order == nil || s.report.Order.IsTime || unit.IsTime(s.order.Unit) {
		return false
	}
	hasDepth := s.file.isWellLog() || len(s.file.Files) > 1 && !s.order.isInteger && s.report.Series != nil
	return hasDepth && (s.Task == table.Regression || s.target.distinctCount <= maxClasses)
}

// selectWellsMethod returns wellsMethod if the data are wells that have logs, and otherwise fallback.
func (s *generator) selectWellsMethod(ctx context.Context, fallback method) method {
	if !s.isWellSet() || !s.selectLogs() {
		return fallback
	}
	if s.Task == table.Classification && len(s.OtherTargets) == 0 {
		s.costsPath = s.findCostMatrix(ctx)
	}
	return wellsMethod
}

func (s *generator) writeWells() {
	s.writeStage("about", "Summary statistics of each column.", "describe")
	featureCount := s.writeDepthFeatures()

	s.writeLine("", "\n  # Tests on wells that the model has not seen.")
	if s.group.missingCount() > 0 {
		s.writeStage("complete", "A row that lacks it cannot be assigned to a partition.", "impute, method: drop, columns: [%s]", s.quoteText(s.group.Name))
	}
	s.writeStage("split", "", "split, by: group, folds: %d", min(5, s.group.distinctCount))
	s.writeLine("", "  # Wells are few, so the trees are shallow and see few features each. They take missing logs as they are.")
	drawnCount, minLeafWeight := featureCount/10, 1+s.rowCount/40_000
	if s.Task == table.Regression {
		drawnCount, minLeafWeight = featureCount/3, 1+s.rowCount/500
	}
	s.writeStage("model", "", "gradient-boosting, rounds: 300, rate: 0.05, depth: 4, subsample: 0.5, features: %d, min_child_weight: %d, lambda: %d",
		min(max(drawnCount, 5), featureCount), minLeafWeight, 1+s.rowCount/1000)
	costsOption := ""
	if s.Task == table.Regression {
		s.writeStage("smooth", "A running mean of the predictions.", "smooth, rows: 5")
	} else {
		s.writeStage("smooth", "A running mean of the confidences. min_thickness merges thin beds.", "smooth, rows: 5")
		costsOption = s.writeDecision()
	}
	s.writeStage("score", "", "evaluate, predictions: first%s", costsOption)

	s.writeLine("", "")
	s.writeStage("fit", "", "plot, kind: %s", map[table.Task]string{table.Regression: "parity", table.Classification: "confusion"}[s.Task])
	drawn := slices.Clone(s.logs)
	slices.SortStableFunc(drawn, func(a, b *column) int { return b.presentCount - a.presentCount })
	s.writeStage("tracks", "A figure for each well.", "plot, kind: tracks, columns: [%s]", s.formatList(listNames(drawn[:min(len(drawn), maxTrackCurves)])))
	s.writeStage("features", "", "plot, kind: importance")
}

// writeDecision returns the options that make evaluate score the same costs, if there are any.
func (s *generator) writeDecision() string {
	if s.costsPath == "" {
		s.writeLine("", "  # If some errors cost more than others, add `decide: {use: decide, costs: {path: costs.csv}}`, and give score the same costs.")
		return ""
	}
	option := fmt.Sprintf(", costs: {path: %s}", s.quoteText(filepath.ToSlash(s.resolveDataPath(s.costsPath))))
	s.writeStage("decide", "Guessed: that file is a cost matrix of the classes.", "decide%s", option)
	return option + ", metrics: [cost, accuracy, balanced_accuracy, macro_f1]"
}

// writeDepthFeatures returns the number of features that result.
func (s *generator) writeDepthFeatures() int {
	s.writeLine("", "")
	depth, well := &column{Column: s.file.Column(s.order.Name)}, &column{Column: s.file.Column(s.group.Name)}
	if slices.Contains(depth.computeSteps(well), 0) {
		s.writeStage("once", "Some depths occur twice in a well.", "aggregate")
	}
	prefix := "log_"
	for slices.ContainsFunc(s.logs, func(c *column) bool { return s.file.Column(prefix+c.Name) != nil }) {
		prefix += "_"
	}
	names := listNames(s.logs)
	var skewed []string
	for i, c := range s.logs {
		if c.spansDecades() {
			skewed, names[i] = append(skewed, c.Name), prefix+c.Name
		}
	}
	if skewed != nil {
		s.writeStage("decades", "These span decades, as resistivity does.", "derive, each: [%s], formula: log10(x), prefix: %s", s.formatList(skewed), prefix)
	}
	s.writeLine("", "  # A well's own z-scores remove its calibration.")
	s.writeStage("per_well", "", "normalize, by: group, method: zscore, suffix: _z, columns: &logs [%s]", s.formatList(names))
	s.writeStage("beds", "", "window, columns: *logs, rows: [5, 21], stats: [mean, std], align: center, min_count: 3")
	s.writeStage("edges", "", "shift, columns: *logs, rows: [2, -2], stats: [diff]")
	s.writeStage("trends", "", "window, columns: *logs, rows: [%d], stats: [median], align: center, min_count: 3", trendRows)
	s.writeLine("Each reading less the median around it.", "  contrasts:")
	s.writeLine("", "    use: derive\n    columns:")
	for _, name := range names {
		formula := fmt.Sprintf("`%s` - `%[1]s_median_%d`", name, trendRows)
		s.writeLine("", "      %s: %s", s.quoteText(name+"_excess"), s.quoteText(formula))
	}
	const featuresPerLog = 9
	return len(s.features) + len(skewed) + featuresPerLog*len(names)
}

func listNames(columns []*column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}
