package scaffold

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"assay/runner"
	"assay/runner/config"
	"assay/table"
	"assay/table/file"
)

// stationSeries is a seasonal mean plus a first-order autoregression with unit innovations.
type stationSeries struct {
	stationCount, stepCount int
	// monthly selects months in place of weeks.
	monthly           bool
	memory, amplitude float64
}

func (s stationSeries) computeDate(step int) time.Time {
	if s.monthly {
		return time.Date(1981, time.Month(1+step), 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(2001, 1, 1+7*step, 0, 0, 0, 0, time.UTC)
}

func (s stationSeries) computeMean(station int, seconds float64) float64 {
	return 10*float64(station) + s.amplitude*math.Sin(2*math.Pi*seconds/table.Year+float64(station))
}

// format returns the file. The values after the step lastShared come from another random stream.
func (s stationSeries) format(lastShared int) string {
	var b strings.Builder
	b.WriteString("station,date,level,rain\n")
	for station := range s.stationCount {
		rng, anomaly := rand.New(rand.NewPCG(1, uint64(station))), 0.0
		for step := range s.stepCount {
			day := s.computeDate(step)
			anomaly = s.memory*anomaly + rng.NormFloat64()
			level, rain := s.computeMean(station, float64(day.Unix()))+anomaly, rng.ExpFloat64()
			if step > lastShared {
				level, rain = 100*rng.NormFloat64(), 100*rng.ExpFloat64()
			}
			fmt.Fprintf(&b, "%d,%s,%.4f,%.4f\n", 100+station, day.Format(time.DateOnly), level, rain)
		}
	}
	return b.String()
}

// writeForecastConfig saves data, and returns the config of init and its directory.
func writeForecastConfig(t *testing.T, data string, horizon int) (text, directory string) {
	t.Helper()
	directory = t.TempDir()
	path := filepath.Join(directory, "data.csv")
	if err := os.WriteFile(path, []byte(data), 0o666); err != nil {
		t.Fatal(err)
	}
	text, _, err := Write(t.Context(), Request{Paths: []string{path}, Dir: directory, Reading: &config.Node{Kind: config.Mapping}, Target: "level", Horizon: horizon})
	if err != nil {
		t.Fatal(err)
	}
	return text, directory
}

// runForecast runs a config without figures or models, and returns its overview and its predictions.
func runForecast(t *testing.T, text, directory string, overrides ...string) (string, *table.Table) {
	t.Helper()
	path, options := filepath.Join(directory, "test.yaml"), runner.Options{Out: directory, NoCache: true}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	options.Set = append(overrides, "outputs={figures: [], models: false, report: false}")
	outcome, err := runner.Run(t.Context(), path, options)
	if err != nil || outcome.Failures != nil || outcome.Analysis.HasLeaks() {
		t.Fatalf("error %v, outcome %+v", err, outcome)
	}
	predictions, _, err := file.ReadAll(t.Context(), []string{filepath.Join(outcome.Dir, "tables", "score-predictions.csv")}, file.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(outcome.Analysis.BuildOverview(), "\n"), predictions
}

// compareWithOptimum returns the model's RMSE over that of the best forecast, at one step.
func (s stationSeries) compareWithOptimum(predictions *table.Table) float64 {
	var squares, optimalSquares float64
	for row, actual := range predictions.Column("actual").Values {
		get := func(name string) float64 { return predictions.Column(name).Values[row] }
		station := int(get("station")) - 100
		optimum := s.computeMean(station, get("target_date")) + s.memory*(get("persistence")-s.computeMean(station, get("date")))
		squares, optimalSquares = squares+get("error")*get("error"), optimalSquares+(optimum-actual)*(optimum-actual)
	}
	return math.Sqrt(squares / optimalSquares)
}

func TestForecastFindsNoSkillInARandomWalk(t *testing.T) {
	s := stationSeries{stationCount: 3, stepCount: 400, memory: 1}
	text, directory := writeForecastConfig(t, s.format(s.stepCount), 1)
	overview, predictions := runForecast(t, text, directory)
	if ratio := s.compareWithOptimum(predictions); ratio > 1.05 || strings.Contains(overview, "It beats persistence") {
		t.Errorf("the RMSE is %v times that of persistence: %s", ratio, overview)
	}
}

func TestForecastApproachesTheOptimumOfASeasonalAutoregression(t *testing.T) {
	s := stationSeries{stationCount: 3, stepCount: 480, monthly: true, memory: 0.7, amplitude: 5}
	text, directory := writeForecastConfig(t, s.format(s.stepCount), 1)
	overview, predictions := runForecast(t, text, directory)
	if ratio := s.compareWithOptimum(predictions); ratio > 1.03 || !strings.Contains(overview, "It beats persistence") {
		t.Errorf("the RMSE is %v times the optimum: %s", ratio, overview)
	}
}

func TestForecastsDoNotDependOnLaterValues(t *testing.T) {
	s := stationSeries{stationCount: 2, stepCount: 200, monthly: true, memory: 0.7, amplitude: 3}
	initial, directory := writeForecastConfig(t, s.format(s.stepCount), 3)
	const custom = `stages:
  data:    {use: load, path: data.csv, target: level, group: station, order: date}
  ahead:   {use: forecast, horizon: 3, change: true}
  lags:    {use: shift, months: [1, 12]}
  split:   {use: split, test: 30%, folds: 3, sliding: 3650}
  index:   {use: spi, column: rain, months: [6], min_years: 6}
  anomaly: {use: anomaly}
  fill:    {use: impute}
  scale:   {use: normalize, method: zscore, target: true}
  model:   {use: tune, learner: knn, search: grid, space: {k: {values: [3, 9, 27]}}}
  score:   {use: evaluate}
`
	rng := rand.New(rand.NewPCG(2, 3))
	for text, overrides := range map[string][]string{initial: {"ahead.horizon=3", "model.effort=1"}, custom: nil} {
		predict := func(lastShared int) *table.Table {
			if err := os.WriteFile(filepath.Join(directory, "data.csv"), []byte(s.format(lastShared)), 0o666); err != nil {
				t.Fatal(err)
			}
			_, predictions := runForecast(t, text, directory, overrides...)
			return predictions
		}
		reference := predict(s.stepCount)
		// The first issue date of the test period is the strictest case.
		firstDate := time.Unix(int64(reference.Column("date").Values[0]), 0).UTC()
		firstStep := 12*(firstDate.Year()-1981) + int(firstDate.Month()) - 1
		for _, lastShared := range []int{firstStep, firstStep + 1 + rng.IntN(25), firstStep + 26 + rng.IntN(25)} {
			changed, end := predict(lastShared), float64(s.computeDate(lastShared).Unix())
			laterDiffers := false
			for row, issued := range reference.Column("date").Values {
				before, after := reference.Column("predicted").Values[row], changed.Column("predicted").Values[row]
				if issued <= end && before != after {
					t.Fatalf("values after %s change the forecast of %s from %v to %v", table.FormatTime(end), table.FormatTime(issued), before, after)
				}
				laterDiffers = laterDiffers || before != after
			}
			if !laterDiffers {
				t.Errorf("values after %s change no forecast at all", table.FormatTime(end))
			}
		}
	}
}

func TestForecastFindsDatesAndStations(t *testing.T) {
	formatLayout := func(layout string, months, days int) func(int) string {
		return func(step int) string {
			return time.Date(2001, time.Month(1+months*step), 1+days*step, 0, 0, 0, 0, time.UTC).Format(layout)
		}
	}
	for _, c := range []struct {
		header     string
		formatDate func(step int) string
		// targetInterval is the number of rows from one value of the target to the next.
		targetInterval int
		expected       []string
	}{
		{"y,m,d", formatLayout("2006,1,2", 0, 1), 1, []string{"date(`y`, `m`, `d`)", "is 1 day."}},
		{"y,m", formatLayout("2006,1", 1, 0), 1, []string{"date(`y`, `m`, 1)", "is 1 month."}},
		{"y,doy", formatLayout("2006,002", 0, 1), 1, []string{"date(`y`, 1, `doy`)", "is 1 day."}},
		{"day", formatLayout("20060102", 0, 7), 1, []string{"`day` // 10000", "is 7 days."}},
		{"month", formatLayout("2006-01", 1, 0), 1, []string{"dates: [month]", "is 1 month."}},
		{"day", formatLayout(time.DateOnly, 0, 1), 7, []string{"days: [7, 14, 21]", "use: filter", "is 7 days."}},
		{"t", func(step int) string { return fmt.Sprint(step) }, 1, []string{"order: t", "is 1 in t."}},
	} {
		for _, stationCount := range []int{1, 3} {
			rng, data := rand.New(rand.NewPCG(4, 5)), "site,"+c.header+",level\n"
			for row := range 400 * stationCount {
				level := fmt.Sprintf("%.3f", rng.NormFloat64())
				if row%400%c.targetInterval != 0 {
					level = ""
				}
				if row%37 != 36 {
					data += fmt.Sprintf("site %d,%s,%s\n", row/400, c.formatDate(row%400), level)
				}
			}
			text, directory := writeForecastConfig(t, data, 2)
			for _, expected := range c.expected {
				if !strings.Contains(text, expected) || strings.Contains(text, "group: site") != (stationCount > 1) {
					t.Errorf("%s at %d stations: expected %q, and a group only for several, in\n%s", c.header, stationCount, expected, text)
				}
			}
			runForecast(t, text, directory, "ahead.horizon=2", "model={use: persistence}")
		}
	}
}
