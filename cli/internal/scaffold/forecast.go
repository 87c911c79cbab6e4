package scaffold

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/learn/fold"
	"assay/learn/rolling"
	"assay/table"
)

const (
	// A backtest tests on the latest testPercent of the rows, from backtestFolds origins.
	testPercent, backtestFolds = 30, 3
	// minForecastSteps is the fewest distinct dates, beyond four times the horizon, that allow one.
	minForecastSteps = 20
	// largeForecastRows is the size from which a first run is cut down for speed.
	largeForecastRows = 50_000
)

// forecastMethod is the method of --horizon.
var forecastMethod = method{description: "and from its own past, against persistence and climatology", write: (*generator).writeForecast}

// forecastState is what a generator knows about a forecast's dates.
type forecastState struct {
	// allDates holds the order in every row of the file. dateFormula derives it, or is empty.
	allDates    *table.Column
	dateFormula string
}

// checkHorizon rejects a horizon that the series are too short to test.
func (s *generator) checkHorizon() error {
	if required := minForecastSteps + 4*s.Horizon; s.order.distinctCount < required {
		return table.Errorf("--horizon %d needs values of %q on at least %d dates for a backtest, but there are %d", s.Horizon, s.target.Name, required, s.order.distinctCount)
	}
	if s.inferTargetStep() == (table.Step{}) {
		return table.Errorf("no series has values of %q on two dates; check --group and --order", s.target.Name)
	}
	return nil
}

func (s *generator) inferTargetStep() table.Step {
	return table.InferStep(s.order.Column, s.listSeries(s.group))
}

func (s *generator) writeForecast() {
	if s.dateFormula != "" {
		s.writeStage("dates", "Guessed from the values.", "derive, columns: {%s: %s}", s.order.Name, s.quoteText(s.dateFormula))
		s.writeStage("roles", "", "columns, order: %s", s.order.Name)
	}
	var group *table.Column
	if s.group != nil {
		group = s.file.Column(s.group.Name)
	}
	series := table.SortSeries(group, s.allDates, s.allDates)
	rowStep, step := table.InferStep(s.allDates, series), s.inferTargetStep()
	if slices.ContainsFunc(series, func(rows []int) bool {
		return len(slices.CompactFunc(rows, func(a, b int) bool { return s.allDates.Values[a] == s.allDates.Values[b] })) < len(rows)
	}) {
		s.writeStage("merged", "Some rows repeat a date.", "aggregate")
	}
	s.writeLine("", "\n  # Features, all known on the date when a forecast is issued.")
	s.writeHistory(rowStep, step)
	period := s.writeHarmonics(step)
	if 2*s.rowCount < s.file.Len() && s.OtherTargets == nil {
		s.writeStage("issued", "The other rows have served the windows.", "filter, where: %s", s.quoteText("not missing(`"+s.target.Name+"`)"))
	}

	s.writeLine("", "\n  # One step is %s. Each horizon gets its own model.", step.Format(s.order.Column, 1))
	s.writeStage("ahead", "", "forecast, horizon: %s%s", s.formatHorizons(), period)
	s.writeStage("split", "A backtest: each fold learns from its past alone.", "split, by: time, test: %d%%, folds: %d", testPercent, backtestFolds)
	if s.Task == table.Regression || slices.ContainsFunc(s.features, func(c *column) bool { return c.Kind == table.Number }) {
		s.writeStage("anomaly", "Departures from the seasonal mean of the training rows.", "anomaly, keep_raw: false")
	}
	effort := ""
	if s.rowCount > largeForecastRows {
		effort = ", effort: 1"
	}
	s.writeStage("model", "Persistence is among its candidates.", "auto%s", effort)
	metrics := "rmse, mae, bias, kge"
	if s.Task == table.Classification && s.target.Kind == table.Number {
		metrics = "accuracy, macro_f1, weighted_kappa, class_mae"
	} else if s.Task == table.Classification {
		metrics = "accuracy, macro_f1, kappa"
	}
	s.writeStage("score", "", "evaluate, metrics: [%s]", metrics)
	s.writeLine("", "")
	s.writeStage("series", "", "plot, kind: forecast")
	s.writeStage("skill", "", "plot, kind: skill")
}

// writeHistory writes the lags of the target, and the windows of every quantity.
func (s *generator) writeHistory(rowStep, step table.Step) {
	unit, stepLength := "rows", step.MeanLength()/rowStep.MeanLength()
	hasTimeOfDay := slices.ContainsFunc(s.allDates.Values, func(v float64) bool { return math.Mod(v, table.Day) > 0 })
	if s.allDates.Kind == table.Time && !hasTimeOfDay && rowStep.Months == 0 && (rowStep.Length == table.Day || rowStep.Length == 7*table.Day) {
		unit, stepLength = "days", step.MeanLength()/table.Day
	}
	formatLengths := func(stepCounts ...float64) string {
		var lengths []int
		for _, count := range stepCounts {
			lengths = append(lengths, min(max(int(math.Round(count*stepLength)), 1), rolling.MaxReach))
		}
		return formatIntegers(slices.Compact(lengths))
	}
	targets, stat := append([]string{s.target.Name}, s.OtherTargets...), "value"
	var quantities []string
	if s.Task == table.Regression {
		quantities, stat = slices.Clone(targets), "diff"
	}
	for _, c := range s.features {
		if c.Kind == table.Number {
			quantities = append(quantities, c.Name)
		}
	}
	if stepLength == math.Round(stepLength) { // Otherwise no lag lands on a value, and the windows serve.
		s.writeStage("lags", "", "shift, columns: [%s], %s: %s, stats: [%s]", s.formatList(targets), unit, formatLengths(1, 2, 3), stat)
	}
	stepCounts := []float64{3, 12}
	if step.Length == table.Day {
		stepCounts = []float64{3, 14, 60}
	} else if step.MeanLength() > 1.5*rowStep.MeanLength() {
		stepCounts = []float64{1, 3, 12}
	}
	if quantities != nil {
		s.writeStage("windows", "", "window, columns: [%s], %s: %s, min_count: 1", s.formatList(quantities), unit, formatLengths(stepCounts...))
	}
}

// writeHarmonics writes the seasonal features, and returns the option that states the period, if it needs one.
func (s *generator) writeHarmonics(step table.Step) (option string) {
	const minSerialDate, maxSerialDate = 21916, 54789
	values := slices.DeleteFunc(slices.Clone(s.order.Values), math.IsNaN)
	low, high := slices.Min(values), slices.Max(values)
	switch {
	case s.order.Kind == table.Time && step.MeanLength() > table.Year/2:
		return ""
	case s.order.Kind == table.Time:
	case low >= minSerialDate && high <= maxSerialDate: // A spreadsheet's count of days.
		option = fmt.Sprint(", period: ", table.Year/table.Day)
	case low >= 1800 && high <= 2100 && step.Length < 0.5: // Decimal years.
		option = ", period: 1"
	default:
		return ""
	}
	s.writeStage("season", "", "harmonics%s", option)
	if s.order.Kind == table.Time && step.MeanLength() < table.Day {
		s.writeStage("diurnal", "", "harmonics, period: 1, prefix: diurnal")
	}
	return option
}

// formatHorizons lists the horizons up to the requested one. Of many, it takes a few that double.
func (s *generator) formatHorizons() string {
	limit := 6
	if s.rowCount > largeForecastRows {
		limit = 2
	}
	horizons := fold.Sequence(s.Horizon + 1)[1:]
	if s.Horizon > limit {
		horizons = []int{1}
		for h := s.Horizon; h > 1 && len(horizons) < min(limit, 4); h /= 2 {
			horizons = slices.Insert(horizons, 1, h)
		}
	}
	if len(horizons) == 1 {
		return "1"
	}
	return formatIntegers(horizons)
}

func formatIntegers(values []int) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }
