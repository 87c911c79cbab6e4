// Package metric scores predictions. The definitions are scikit-learn's, except
// that an undefined score is always NaN, never a substitute value.
//
// A metric is a function of sums over rows. Folds are pooled by adding their sums, and
// a jackknife omits one unit's sums, so resampling costs one pass over the rows.
// A new metric is one file that calls register from init.
package metric

import (
	"cmp"
	"math"
	"slices"

	"assay/learn"
)

// Metric is a way to score predictions.
type Metric struct {
	Name, Doc string
	// Label names the metric in prose and on an axis.
	Label string
	// Undefined completes the sentence "It is undefined when", if it can be.
	Undefined string
	// Classification is false for a regression metric.
	Classification bool
	// Higher is set if a higher score is better. Signed is set if 0 is best.
	Higher, Signed bool
	// TargetUnits is set if the score is in the target's units.
	TargetUnits bool
	// Min and Max bound the score. Max is +Inf if both are omitted.
	Min, Max float64
	// Confidence, Ordinal and Costs are set if the metric reads Prediction.Confidence,
	// Truth.Positions or Truth.Costs.
	Confidence, Ordinal, Costs bool
	// DefaultRank is the metric's position, from 1, among those reported by default.
	// It is 0 for a metric that must be requested.
	DefaultRank int

	// add adds a row to sums, which holds sumCount values and sumsPerClass for each class.
	sumCount, sumsPerClass int
	add                    func(sums []float64, r *row)
	score                  func(sums []float64) float64
	// scoreRanking replaces the fields above for a metric of one class's confidence
	// against the rest. It receives the weight of each side at ascending confidence levels.
	scoreRanking func(positive, negative []float64) float64
}

// registry is written during initialisation only.
var registry []*Metric

func register(m Metric) {
	if ByName(m.Name) != nil {
		panic("metric " + m.Name + " is registered twice")
	}
	if m.Min == 0 && m.Max == 0 {
		m.Max = math.Inf(1)
	}
	registry = append(registry, &m)
	slices.SortFunc(registry, func(a, b *Metric) int {
		return cmp.Or(cmp.Compare(a.sortKey(), b.sortKey()), cmp.Compare(a.Name, b.Name))
	})
}

func (m *Metric) sortKey() int {
	const lastRank = 1000
	key := cmp.Or(m.DefaultRank, lastRank)
	if !m.Classification {
		key += lastRank
	}
	return key
}

// HasSkill reports whether Skill is defined: m has a direction and a best score.
func (m *Metric) HasSkill() bool { return !m.Signed && !m.Costs }

// Skill returns the fraction of the way from a reference's score to a perfect one that score
// has come: 1 if perfect, 0 at the reference and negative if worse. It is NaN if the reference is perfect.
func (m *Metric) Skill(score, reference float64) float64 {
	perfect := m.Min
	if m.Higher {
		perfect = m.Max
	}
	if reference == perfect {
		return math.NaN()
	}
	return 1 - (score-perfect)/(reference-perfect)
}

// All lists the metrics: classification first, and within a task the defaults first.
func All() []*Metric { return registry }

// ByName returns the metric of that name, or nil.
func ByName(name string) *Metric {
	if i := slices.IndexFunc(registry, func(m *Metric) bool { return m.Name == name }); i >= 0 {
		return registry[i]
	}
	return nil
}

// row is one prediction, as a metric sees it.
type row struct {
	// For classes, predicted may be learn.Undecided.
	actual, predicted, weight float64
	// confidence may lack the columns of classes that the model never saw.
	confidence []float64
	classCount int
	origin     origin
	truth      *Truth
}

func (r *row) probability(class int) float64 {
	if class < len(r.confidence) {
		return r.confidence[class]
	}
	return 0
}

// positions returns the positions of the actual and the predicted class on their
// ordinal scale. An undecided row counts as the farthest class.
func (r *row) positions() (actual, predicted float64) {
	position := func(class int) float64 {
		if r.truth.Positions == nil {
			return float64(class)
		}
		return r.truth.Positions[class]
	}
	actual = position(int(r.actual))
	if r.predicted != learn.Undecided {
		return actual, position(int(r.predicted))
	}
	predicted = actual
	for class := range r.classCount {
		if math.Abs(position(class)-actual) > math.Abs(predicted-actual) {
			predicted = position(class)
		}
	}
	return actual, predicted
}
