package evaluate

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/learn/metric"
	"assay/learn/season"
	"assay/learn/vec"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

// declareForecastMetrics returns the companions that m has in a forecast.
func declareForecastMetrics(m *metric.Metric) []stage.Metric {
	metrics := []stage.Metric{
		{Name: stage.Persistence + m.Name, Doc: m.Name + " of the value on a forecast's issue date."},
		{Name: stage.Climatology + m.Name, Doc: m.Name + " of the group's seasonal mean, or its most likely class, in the labelled rows."},
	}
	for _, skill := range stage.Skills {
		if m.HasSkill() {
			metrics = append(metrics, stage.Metric{
				Name: skill.Prefix + m.Name, Better: stage.Higher,
				Doc: "The skill of " + m.Name + " against " + skill.Reference + m.Name + ": 1 if perfect, 0 if equal, negative if worse.",
			})
		}
	}
	return metrics
}

// reportSkills reports a forecast's skill scores, given all other scores by name.
func (t *testSet) reportSkills(env *stage.Env, scores map[string]float64) {
	for _, skill := range stage.Skills {
		for _, m := range t.metrics {
			if reference, exists := scores[skill.Reference+m.Name]; exists && m.HasSkill() {
				env.Metric(skill.Prefix+m.Name, m.Skill(scores[m.Name], reference))
			}
		}
	}
}

// listForecastPredictors returns persistence and climatology.
func (t *testSet) listForecastPredictors() ([]metric.Predictor, error) {
	persistence, err := t.predictPersistence()
	if err != nil {
		return nil, err
	}
	climatology, err := t.predictClimatology()
	return []metric.Predictor{{Prefix: stage.Persistence, Prediction: persistence}, {Prefix: stage.Climatology, Prediction: climatology}}, err
}

func (t *testSet) predictPersistence() (p learn.Prediction, err error) {
	present := t.data.Clone()
	present.Target = present.Forecast.Persistence
	if p.Y, _, err = present.Targets(t.rows, t.classes); err != nil || t.classes == nil {
		return p, err
	}
	p.Confidence = learn.NewMatrix(len(p.Y), len(t.classes))
	for i, class := range p.Y {
		if int(class) < len(t.classes) {
			p.Confidence.Row(i)[int(class)] = 1
		} else { // No target has this class.
			p.Y[i] = learn.Undecided
		}
	}
	return p, nil
}

// predictClimatology fits the labelled targets against their dates. For classes it fits each one's frequency.
func (t *testSet) predictClimatology() (p learn.Prediction, err error) {
	d := t.data
	labelled := slices.DeleteFunc(d.Where(table.Labelled), func(r int) bool { return d.Rows[r].Synthetic() })
	y, _, err := d.Targets(labelled, t.classes)
	if err != nil {
		return p, err
	}
	var trainingGroup, testGroup *table.Column
	if group := d.Column(d.Group); group != nil {
		trainingGroup, testGroup = group.Take(labelled), group.Take(t.rows)
	}
	names, series := dataset.ListSeries(trainingGroup, len(labelled))
	indices, dates := dataset.IndexSeries(testGroup, len(t.rows), names), d.Column(d.Forecast.TargetDate).Values
	trainingDates := learn.Take(dates, labelled)
	predict := func(values []float64) []float64 {
		climatology, means := season.Fit(series, trainingDates, values, d.Forecast.Periods), make([]float64, len(t.rows))
		for i, row := range t.rows {
			means[i] = climatology.Evaluate(indices[i], dates[row])
		}
		return means
	}
	if t.classes == nil {
		return learn.Prediction{Y: predict(y)}, nil
	}
	p = learn.Prediction{Y: make([]float64, len(t.rows)), Confidence: learn.NewMatrix(len(t.rows), len(t.classes))}
	for class := range t.classes {
		indicators := make([]float64, len(y))
		for i, label := range y {
			if int(label) == class {
				indicators[i] = 1
			}
		}
		for i, frequency := range predict(indicators) {
			p.Confidence.Row(i)[class] = max(frequency, minFrequency)
		}
	}
	for i := range p.Y {
		row := p.Confidence.Row(i)
		floats.Scale(1/vec.Sum(row), row)
		p.Y[i] = float64(floats.MaxIdx(row))
	}
	return p, nil
}

// minFrequency bounds a class's seasonal frequency, since harmonics can dip below 0.
const minFrequency = 1e-3
