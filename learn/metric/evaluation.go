package metric

import (
	"math/bits"
	"slices"
	"strings"

	"assay/learn"
)

// Evaluation is the test rows of one trial with their predictions: what a Pool needs
// to score folds together and to resample them.
type Evaluation struct {
	Truth `cbor:"Truth"`
	// Classes names the classes that Actual and the predictions index. It is nil for regression.
	Classes    []string    `cbor:"Classes,omitempty"`
	Predictors []Predictor `cbor:"Predictors"`
	Units      Units       `cbor:"Units"`
	// TrainCount counts the training rows that have a target, and LabelledCount those whose target is not hidden.
	TrainCount    int `cbor:"TrainCount"`
	LabelledCount int `cbor:"LabelledCount"`
}

// Predictor is one source of predictions for the test rows: the model, or a baseline.
type Predictor struct {
	// Prefix starts the names of its metrics, as baseline_ does. The model's is empty.
	Prefix           string `cbor:"Prefix,omitempty"`
	learn.Prediction `cbor:"Prediction"`
	// Constant is set if Prediction has one entry, which stands for every row.
	Constant bool `cbor:"Constant,omitempty"`
}

// ParseName splits a reported name such as baseline_rmse into a predictor's prefix and
// a metric. m is nil if e does not determine that name.
func (e *Evaluation) ParseName(name string) (prefix string, m *Metric) {
	for _, p := range e.Predictors {
		if rest, ok := strings.CutPrefix(name, p.Prefix); ok && ByName(rest) != nil {
			return p.Prefix, ByName(rest)
		}
	}
	return "", nil
}

func (e *Evaluation) findPredictor(prefix string) *Predictor {
	if i := slices.IndexFunc(e.Predictors, func(p Predictor) bool { return p.Prefix == prefix }); i >= 0 {
		return &e.Predictors[i]
	}
	return nil
}

func (e *Evaluation) weight(row int) float64 {
	if e.Weights == nil {
		return 1
	}
	return e.Weights[row]
}

// Compact drops what metrics do not read. Unless one reads confidences, it merges
// classified rows that agree in unit, class and predictions into one weighted row, so
// that e's size does not grow with the test set. It writes to no slice that e shares.
func (e *Evaluation) Compact(metrics []*Metric) {
	if slices.ContainsFunc(metrics, func(m *Metric) bool { return m.Confidence }) {
		return
	}
	e.Predictors = slices.Clone(e.Predictors)
	for i := range e.Predictors {
		e.Predictors[i].Confidence = learn.Matrix{}
	}
	const unitBits, minRowCount = 8, 4 * maxUnitCount
	classBits := bits.Len(uint(len(e.Classes)))
	if e.Classes == nil || len(e.Actual) < minRowCount || unitBits+classBits*(1+len(e.Predictors)) > 64 {
		return
	}
	var firstRows []int
	var weights []float64
	indexOf := map[uint64]int{}
	for row, actual := range e.Actual {
		key := uint64(e.Units.Index[row])<<classBits | uint64(actual)
		for _, p := range e.Predictors {
			if !p.Constant {
				key = key<<classBits | uint64(p.Y[row]-learn.Undecided)
			}
		}
		i, found := indexOf[key]
		if !found {
			i = len(firstRows)
			indexOf[key], firstRows, weights = i, append(firstRows, row), append(weights, 0)
		}
		weights[i] += e.weight(row)
	}
	e.Actual, e.Weights, e.Units.Index = learn.Take(e.Actual, firstRows), weights, learn.Take(e.Units.Index, firstRows)
	for i, p := range e.Predictors {
		if !p.Constant {
			e.Predictors[i].Y = learn.Take(p.Y, firstRows)
		}
	}
}

// withClasses returns e renumbered to classes, which include its own.
func (e *Evaluation) withClasses(classes []string) *Evaluation {
	if slices.Equal(e.Classes, classes) {
		return e
	}
	newIndex := make([]int, len(e.Classes))
	for i, name := range e.Classes {
		newIndex[i] = slices.Index(classes, name)
	}
	renumber := func(labels []float64) []float64 {
		labels = slices.Clone(labels)
		for i, label := range labels {
			if label != learn.Undecided {
				labels[i] = float64(newIndex[int(label)])
			}
		}
		return labels
	}
	scatter := func(destination, source []float64) {
		for class, v := range source {
			destination[newIndex[class]] = v
		}
	}
	out := *e
	out.Classes, out.Actual, out.Predictors = classes, renumber(e.Actual), slices.Clone(e.Predictors)
	if e.Positions != nil {
		out.Positions = slices.Repeat(e.Positions[:1], len(classes))
		scatter(out.Positions, e.Positions)
	}
	if e.Costs != nil {
		out.Costs = new(learn.NewMatrix(len(classes), len(classes)))
		for class, i := range newIndex {
			scatter(out.Costs.Row(i), e.Costs.Row(class))
		}
	}
	for i, p := range e.Predictors {
		confidence := learn.NewMatrix(p.Confidence.Rows, len(classes))
		for row := range confidence.Rows {
			scatter(confidence.Row(row), p.Confidence.Row(row))
		}
		out.Predictors[i].Prediction = learn.Prediction{Y: renumber(p.Y), Confidence: confidence}
	}
	return &out
}
