package boost

import (
	"context"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/shap"
	"assay/learn/tree"
	"assay/learn/vec"
)

// Model is boosted trees. Its Importance holds what XGBoost calls weight and total_gain.
type Model struct {
	// Classes is 0 for a regression. Seen lists the classes that had a training row.
	Classes int   `cbor:"Classes"`
	Seen    []int `cbor:"Seen"`
	// Base plus the Ensemble's outputs gives the scores: a value, the log odds of
	// the second of two classes, or a score for each class in Seen.
	Base       []float64       `cbor:"Base"`
	Ensemble   tree.Ensemble   `cbor:"Ensemble"`
	Importance tree.Importance `cbor:"Importance"`
}

// countOutputs returns the number of scores per row for so many classes.
func countOutputs(classCount int) int {
	if classCount > 2 {
		return classCount
	}
	return 1
}

// Rounds returns the number of boosting rounds.
func (m *Model) Rounds() int { return len(m.Ensemble.Trees) / m.Ensemble.Outputs }

// Width returns the number of values that Predict allocates per row.
func (m *Model) Width() int { return max(m.Classes, m.Ensemble.Outputs) }

// Predict returns values, or classes and their probabilities.
func (m *Model) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	if err := m.validate(); err != nil {
		return learn.Prediction{}, err
	}
	scores, err := m.Ensemble.Sum(ctx, x)
	if err != nil {
		return learn.Prediction{}, err
	}
	for i := range scores.Data {
		scores.Data[i] += m.Base[i%len(m.Base)]
	}
	if m.Classes == 0 {
		return learn.Prediction{Y: scores.Data}, nil
	}
	out := learn.NewMatrix(x.Rows, m.Classes)
	err = par.Chunks(ctx, x.Rows, chunkRows, func(_, start, end int) error {
		p := make([]float64, len(m.Seen))
		for i := start; i < end; i++ {
			p[0] = 0 // With two classes, the first has a score of 0.
			copy(p[len(p)-scores.Cols:], scores.Row(i))
			applySoftmax(p)
			for j, class := range m.Seen {
				out.Row(i)[class] = p[j]
			}
		}
		return nil
	})
	return tree.Classify(out), err
}

// Explain implements shap.Explainer. For classes it explains the scores, as XGBoost does.
func (m *Model) Explain(ctx context.Context, x learn.Matrix, groups []int, groupCount int) (shap.Explanation, error) {
	if err := m.validate(); err != nil {
		return shap.Explanation{}, err
	}
	e, err := m.Ensemble.Explain(ctx, x, groups, groupCount)
	for output := range e.Base {
		e.Base[output] += m.Base[output]
	}
	if m.Classes > 0 {
		e.Classes, e.IsLogit = m.Seen[len(m.Seen)-len(m.Base):], true
	}
	return e, err
}

func (m *Model) validate() error {
	if len(m.Base) != countOutputs(len(m.Seen)) || len(m.Base) != m.Ensemble.Outputs {
		return tree.CorruptErrorf("%d base scores for %d classes and %d outputs", len(m.Base), len(m.Seen), m.Ensemble.Outputs)
	}
	isOutOfRange := func(class int) bool { return class < 0 || class >= m.Classes }
	if len(m.Seen) == 0 && m.Classes != 0 || m.Classes > tree.MaxRows || slices.ContainsFunc(m.Seen, isOutOfRange) {
		return tree.CorruptErrorf("classes %v do not match the class count %d", m.Seen, m.Classes)
	}
	return nil
}

// applySoftmax turns scores into probabilities, in place. Saved models must keep predicting
// the same bits, so vec.Softmax cannot replace it.
func applySoftmax(p []float64) {
	largest, sum := slices.Max(p), 0.0
	for j, v := range p {
		p[j] = approximateExp(v - largest)
		sum += p[j]
	}
	sum = 1 / sum
	for j := range p {
		p[j] *= sum
	}
}

// rootsOfTwo holds 2**(i/256).
var rootsOfTwo = func() (table [256]float64) {
	for i := range table {
		table[i] = vec.Exp(float64(i) * (math.Ln2 / 256))
	}
	return table
}()

// approximateExp returns e**x for x <= 0, to nine digits.
func approximateExp(x float64) float64 {
	if x < -700 {
		return 0
	}
	const roundingBias = 3 << 51 // Adding it leaves the nearest integer in the lowest bits.
	shifted := float64(x*(256/math.Ln2)) + roundingBias
	k, r := math.Float64bits(shifted), x-float64((shifted-roundingBias)*(math.Ln2/256))
	return float64(math.Float64frombits(math.Float64bits(rootsOfTwo[k%256])+k>>8<<52) * (1 + r + float64(r*r*0.5)))
}
