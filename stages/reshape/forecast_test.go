package reshape_test

import (
	"math"
	"testing"

	"assay/stages/internal/fixture"
	"assay/table"
)

func parseSeries(t *testing.T, roles, text string) *table.Dataset {
	return fixture.AssignRoles(t, "target: y, task: regression, order: t"+roles, fixture.ParseTable(text))
}

func TestForecastFindsTheLaterValue(t *testing.T) {
	for _, c := range []struct{ name, roles, options, text, expected string }{
		{
			"gaps and groups", ", group: g", "horizon: 1", "g,t,y;a,2020-01-01,1;b,2020-01-02,20;a,2020-01-02,2;a,2020-01-04,4;b,2020-01-01,10;a,2020-01-05,5",
			"2,2020-01-02;,2020-01-03;,2020-01-03;5,2020-01-05;20,2020-01-02;,2020-01-06",
		},
		{
			"a target sparser than its rows", "", "horizon: 1", "t,y;2020-01-07,1;2020-01-08,;2020-01-14,2;2020-01-15,;2020-01-21,3",
			"2,2020-01-14;,2020-01-15;3,2020-01-21;,2020-01-22;,2020-01-28",
		},
		{
			"month ends", "", "horizon: 2", "t,y;2019-12-31,1;2020-01-31,2;2020-02-29,3;2020-03-31,4;2020-04-30,5",
			"3,2020-02-29;4,2020-03-31;5,2020-04-30;,2020-05-31;,2020-06-30",
		},
		{
			"any day of a month", "", "horizon: 1, step: month", "t,y;2020-01-03,1;2020-02-27,2;2020-03-01,3;2020-05-01,5",
			"2,2020-02-03;3,2020-03-27;,2020-04-01;,2020-06-01",
		},
		{"numbers", "", "horizon: 2", "t,y;1,1;2,2;3,3;5,5", "3,3;,4;5,5;,7"},
	} {
		out := fixture.RunStage(t, "{use: forecast, "+c.options+"}", parseSeries(t, c.roles, c.text))
		if actual, expected := fixture.FormatTable(out.Dataset, "y_ahead", "target_date"), "y_ahead,target_date;"+c.expected; actual != expected {
			t.Errorf("%s: got %s, expected %s", c.name, actual, expected)
		}
	}
}

const plannedSeries = "t,y,rain,plan;1,1,5,0;2,3,6,1;3,2,7,0;4,5,8,1;5,4,9,0"

func TestForecastAdmitsThePastAndMarksTheFuture(t *testing.T) {
	const forecast = "{use: forecast, horizon: 2}"
	for _, c := range []struct {
		roles, features string
		stages          []string
		isLeak          bool
	}{
		{"", "rain plan y y_lag_1", []string{"{use: shift, columns: y, rows: 1}", forecast}, false},
		{"", "rain plan y y_lag_1", []string{forecast, "{use: shift, columns: y, rows: 1}"}, false},
		{"", "rain plan y", []string{forecast, "{use: derive, columns: {twice: 2 * y_ahead}}"}, false},
		{"", "y_ahead_copy", []string{forecast, "{use: derive, columns: {y_ahead_copy: y_ahead + 0}}", "{use: columns, features: y_ahead_copy}"}, true},
		{"", "rain plan rain_lead_1 y", []string{"{use: shift, columns: rain, rows: -1, along: depth}", forecast}, true},
		{"", "rain plan y rain_mean_3", []string{forecast, "{use: window, columns: rain, rows: 3, align: center, along: depth}"}, true},
		{", known: plan", "rain plan plan_lead_1 y plan_ahead", []string{"{use: shift, columns: plan, rows: -1}", forecast}, false},
		{", known: plan", "rain plan y plan_ahead rain_lead_1", []string{forecast, "{use: shift, columns: rain, rows: -1}"}, true},
	} {
		d := parseSeries(t, c.roles, plannedSeries)
		for _, text := range c.stages {
			d = fixture.RunStage(t, text, d).Dataset
		}
		fixture.AssertEqual(t, d.Features, c.features)
		if (len(d.Leaks) > 0) != c.isLeak {
			t.Errorf("%v%s: the leak marks are %q", c.stages, c.roles, d.Leaks)
		}
	}
}

func TestSavedForecastKeepsItsStep(t *testing.T) {
	fitted := fixture.RunStage(t, "{use: forecast, horizon: 2}", parseSeries(t, ", known: plan", plannedSeries))
	columns, needs := fixture.ApplyNarrowed(t, fitted, fixture.ParseTable("t,y,plan;10,7,0;12,,1"), "target_date", "plan_ahead")
	fixture.AssertEqual(t, columns, "target_date,plan_ahead;12,1;14,")
	fixture.AssertEqual(t, needs, "plan t y")
}

func TestForecastRejects(t *testing.T) {
	d := parseSeries(t, "", plannedSeries)
	fixture.AssertRejects(t, map[string]string{
		"{use: forecast, horizon: 9}":             `no value of "y" has another 9 in t later`,
		"{use: forecast, horizon: 1, step: week}": "week needs dates",
		"{use: forecast, horizon: 1, step: soon}": "expected hour, day",
	}, d)
	fixture.AssertRejects(t, map[string]string{
		"{use: forecast, horizon: 1}":  "a forecast already",
		"{use: columns, target: rain}": "cannot change after a forecast stage",
	}, fixture.RunStage(t, "{use: forecast, horizon: 1}", d).Dataset)
	fixture.AssertRejects(t, map[string]string{"{use: forecast, horizon: 1}": "rows 2 and 3 of one series"}, parseSeries(t, "", "t,y;1,1;2,2;2,3;3,4"))
	fixture.AssertRejects(t, map[string]string{"{use: forecast, horizon: 1}": "needs a `target` and an `order`"}, fixture.ParseTable(plannedSeries))
}

func TestAnomalyRemovesEachGroupsSeasonOfTheTrainingRows(t *testing.T) {
	const stepCount, trainingCount = 60, 48
	var groups, times, values []float64
	for row := range 2 * stepCount {
		group, step := float64(row/stepCount), float64(row%stepCount)
		value := 10*group + (1+group)*math.Sin(2*math.Pi*step/12) + math.Cos(4*math.Pi*step/12)
		if step >= trainingCount {
			value += 5
		}
		groups, times, values = append(groups, group), append(times, step), append(values, value)
	}
	d := table.NewDataset(table.New(table.Numbers("g", groups), table.Numbers("t", times), table.Numbers("y", values)))
	d = fixture.RunStage(t, "{use: forecast, horizon: 3, period: 12}", fixture.AssignRoles(t, "target: y, group: g, order: t", d)).Dataset
	d.Partition.By = "time"
	for row, step := range times {
		if step >= trainingCount {
			d.Rows[row].Role = table.Test
		}
	}
	d = fixture.RunStage(t, "{use: anomaly}", d).Dataset
	for row, step := range times {
		expectedAnomaly, expectedMean := 5*math.Floor(step/trainingCount), values[row/stepCount*stepCount+(int(step)+3)%12]
		anomaly, mean := d.Column("y_anomaly").Values[row], d.Column("y_climatology").Values[row]
		if !(math.Abs(anomaly-expectedAnomaly) < 1e-5 && math.Abs(mean-expectedMean) < 1e-5) {
			t.Fatalf("row %d: got the anomaly %v and the mean %v, expected %v and %v", row, anomaly, mean, expectedAnomaly, expectedMean)
		}
	}
}
