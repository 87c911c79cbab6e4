package metric

import (
	"math"
	"slices"

	"assay/learn"
)

// Truth is what predictions are scored against.
type Truth struct {
	// Actual holds each row's value or class.
	Actual []float64 `cbor:"Actual"`
	// Weights is nil for unweighted rows.
	Weights []float64 `cbor:"Weights,omitempty"`
	// Positions holds each class's position on an ordinal scale. If it is nil, that is
	// the class's index.
	Positions []float64 `cbor:"Positions,omitempty"`
	// Costs has a row for each actual class and a column for each predicted one.
	Costs *learn.Matrix `cbor:"Costs,omitempty"`
}

// Scorer scores predictions of one set of rows. It allocates nothing after its first
// use of a metric, and serves one goroutine.
type Scorer struct {
	// The optional fields of Truth may be set before the first Score.
	Truth
	accumulator accumulator
	sums        []float64
}

// NewScorer returns a Scorer for rows with the given values or classes. classCount is
// the number of classes that a prediction may name. The rows may have others.
func NewScorer(actual []float64, classCount int) *Scorer {
	s := &Scorer{Truth: Truth{Actual: actual}}
	if classCount == 0 {
		s.accumulator.row.origin = findOrigin(actual)
	} else if len(actual) > 0 {
		s.accumulator.row.classCount = max(classCount, int(slices.Max(actual))+1)
	}
	return s
}

// Score returns m for p. p has an entry for each row, or one entry for all rows.
func (s *Scorer) Score(m *Metric, p learn.Prediction) float64 {
	if len(s.Actual) == 0 {
		return math.NaN()
	}
	width := s.accumulator.reset(m, math.MaxInt, scoredRows{&s.Truth, p})
	s.sums = slices.Grow(s.sums[:0], width)[:width]
	clear(s.sums)
	s.accumulator.add(s.sums, nil, scoredRows{&s.Truth, p})
	return s.accumulator.score(s.sums)
}

// Defined reports whether m is defined for a perfect prediction of the rows.
func (s *Scorer) Defined(m *Metric) bool {
	return !math.IsNaN(s.Score(m, learn.Prediction{Y: s.Actual}))
}

// scoredRows is a prediction and its truth.
type scoredRows struct {
	*Truth
	learn.Prediction
}

// accumulator turns rows into a metric's sums, and sums into its score.
type accumulator struct {
	metric  *Metric
	width   int
	row     row
	ranking ranking
}

// reset selects the metric and returns the number of its sums. A ranking metric
// distinguishes up to maxThresholds confidence values of each class in parts.
func (a *accumulator) reset(m *Metric, maxThresholds int, parts ...scoredRows) int {
	a.metric, a.width = m, m.sumCount+m.sumsPerClass*a.row.classCount
	if m.scoreRanking != nil {
		a.width = a.ranking.reset(a.row.classCount, maxThresholds, parts)
	}
	return a.width
}

// add adds row i to the sums that start at offsetOf(i), or at 0 if offsetOf is nil.
func (a *accumulator) add(sums []float64, offsetOf func(i int) int, rows scoredRows) {
	r, target := &a.row, sums[:a.width]
	r.truth, r.weight, r.confidence = rows.Truth, 1, nil
	if len(rows.Y) == 1 {
		r.predicted = rows.Y[0]
	}
	if rows.Confidence.Rows == 1 {
		r.confidence = rows.Confidence.Row(0)
	}
	hasConfidence := a.metric.Confidence && rows.Confidence.Rows == len(rows.Actual)
	for i, actual := range rows.Actual {
		r.actual = actual
		if len(rows.Y) > 1 {
			r.predicted = rows.Y[i]
		}
		if hasConfidence {
			r.confidence = rows.Confidence.Row(i)
		}
		if rows.Weights != nil {
			r.weight = rows.Weights[i]
		}
		if offsetOf != nil {
			target = sums[offsetOf(i):][:a.width]
		}
		if a.metric.scoreRanking != nil {
			a.ranking.add(target, r)
		} else {
			a.metric.add(target, r)
		}
	}
}

func (a *accumulator) score(sums []float64) float64 {
	if a.metric.scoreRanking != nil {
		return a.ranking.score(sums, a.metric.scoreRanking)
	}
	return a.metric.score(sums)
}
