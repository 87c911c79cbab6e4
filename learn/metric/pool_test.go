package metric

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"assay/learn"
	"assay/learn/vec"
)

// drawRows returns noisy predictions of three classes, or of a quantity.
func drawRows(rng *rand.Rand, rowCount int, classification bool) scoredRows {
	rows := scoredRows{Truth: &Truth{}}
	if classification {
		rows.Confidence, rows.Costs = learn.NewMatrix(rowCount, 3), new(learn.FromRows([][]float64{{0, 1, 2}, {3, 0, 4}, {5, 6, 0}}))
	}
	for i := range rowCount {
		actual := 10 + rng.NormFloat64()
		predicted := actual + rng.NormFloat64()/2
		if classification {
			actual = float64(rng.IntN(3))
			confidence := rows.Confidence.Row(i)
			for class := range confidence {
				confidence[class] = float64(1+rng.IntN(5)) / 20
			}
			confidence[int(actual)] += 0.1
			predicted = float64(slices.Index(confidence, slices.Max(confidence)))
		}
		rows.Actual, rows.Y = append(rows.Actual, actual), append(rows.Y, predicted)
	}
	return rows
}

// selectFold returns the Evaluation of the rows for which keep is true, with each row as its own id.
func selectFold(all scoredRows, keep func(row int) bool) *Evaluation {
	var rows []int
	var ids []uint64
	for row := range all.Actual {
		if keep(row) {
			rows, ids = append(rows, row), append(ids, uint64(row))
		}
	}
	e := &Evaluation{Truth: Truth{Actual: learn.Take(all.Actual, rows), Costs: all.Costs}, Units: NewUnorderedUnits(RowUnits, ids)}
	e.Predictors = []Predictor{{Prediction: learn.Prediction{Y: learn.Take(all.Y, rows), Confidence: all.Confidence.TakeRows(rows)}}}
	if all.Costs != nil {
		e.Classes = []string{"a", "b", "c"}
	}
	return e
}

func scoreDirectly(e *Evaluation, m *Metric) float64 {
	s := NewScorer(e.Actual, len(e.Classes))
	s.Truth = e.Truth
	return s.Score(m, e.Predictors[0].Prediction)
}

func TestPoolEqualsScoringTheRowsTogether(t *testing.T) {
	const rowCount = 900
	rng := rand.New(rand.NewPCG(1, 1))
	for _, m := range All() {
		all := drawRows(rng, rowCount, m.Classification)
		// The first fold has few enough rows to keep finer units than the others.
		folds := []*Evaluation{
			selectFold(all, func(row int) bool { return row < 10 }),
			selectFold(all, func(row int) bool { return row >= 10 && row%2 == 0 }),
			selectFold(all, func(row int) bool { return row >= 10 && row%2 == 1 }),
		}
		if m.Classification { // One fold numbers its classes in another order.
			folds[2] = folds[2].withClasses([]string{"c", "a", "b"})
			folds[2].Positions = []float64{2, 0, 1}
		}
		for _, e := range folds {
			e.Compact([]*Metric{m})
		}
		whole, pool := selectFold(all, func(int) bool { return true }), NewPool([][]*Evaluation{folds})
		if actual, expected := pool.ScoreRepeat(0, "", m), scoreDirectly(whole, m); !(math.Abs(actual-expected) < 1e-12) || !pool.Units.Equal(&whole.Units) {
			t.Errorf("%s: the pooled score is %v, expected %v with the same units", m.Name, actual, expected)
		}
		scores := pool.ScoreWithoutEachUnit("", m)
		for _, unit := range []int{0, 31, len(scores) - 1} {
			expected := scoreDirectly(selectFold(all, func(row int) bool { return int(whole.Units.Index[row]) != unit }), m)
			if !(math.Abs(scores[unit]-expected) < 1e-12) {
				t.Errorf("%s: the score without unit %d is %v, expected %v", m.Name, unit, scores[unit], expected)
			}
		}
	}
}

func TestCompactBoundsALargeTestSet(t *testing.T) {
	e := selectFold(drawRows(rand.New(rand.NewPCG(1, 2)), 20_000, true), func(int) bool { return true })
	e.Compact([]*Metric{ByName("accuracy")})
	if len(e.Actual) > maxUnitCount*3*3 || vec.Sum(e.Weights) != 20_000 || e.Predictors[0].Confidence.Rows > 0 {
		t.Errorf("%d rows of total weight %v remain", len(e.Actual), vec.Sum(e.Weights))
	}
}

func TestBlockUnitsAreConsecutive(t *testing.T) {
	for _, scale := range []float64{1e-9, 0.1524, 86400e9} {
		order := make([]float64, 1000)
		for i := range order {
			order[i] = scale * float64(i-300)
		}
		u := NewBlockUnits(order)
		if !slices.IsSorted(u.Index) || len(u.Keys) <= maxUnitCount/2 || len(u.Keys) > maxUnitCount {
			t.Errorf("step %v gives %d blocks: %v", scale, len(u.Keys), u.Index)
		}
	}
}

func TestLeaveOneOutBaselineIsAtChance(t *testing.T) {
	// With balanced classes, the majority of the other rows is always the wrong class.
	var folds []*Evaluation
	for row := range 10 {
		class := float64(row % 2)
		majority := learn.Prediction{Y: []float64{1 - class}, Confidence: learn.FromRows([][]float64{{0.4 + 0.2*class, 0.6 - 0.2*class}})}
		folds = append(folds, &Evaluation{
			Truth: Truth{Actual: []float64{class}}, Classes: []string{"a", "b"}, Units: NewUnorderedUnits(RowUnits, []uint64{uint64(row)}),
			Predictors: []Predictor{{Prefix: "baseline_", Constant: true, Prediction: majority}},
		})
	}
	pool := NewPool([][]*Evaluation{folds})
	for _, name := range []string{"accuracy", "auc"} {
		if score := pool.ScoreRepeat(0, "baseline_", ByName(name)); score != 0.5 {
			t.Errorf("%s is %v, expected 0.5", name, score)
		}
	}
}
