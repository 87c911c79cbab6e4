package metric

import (
	"math"
	"slices"

	"assay/learn"
)

// Pool is the Evaluations of the folds of several repeats, under common classes and
// units. It serves one goroutine.
type Pool struct {
	Classes []string
	// Units has no Index. UnitSizes holds each unit's weight, summed over the repeats.
	Units     Units
	UnitSizes []float64

	repeats     [][]pooledFold
	accumulator accumulator
}

type pooledFold struct {
	*Evaluation
	// unitIndex maps the fold's units to the Pool's.
	unitIndex []uint8
}

// NewPool pools each repeat's folds. There is at least one repeat, and none is empty.
// Constant predictors have the same positions in every fold.
func NewPool(repeats [][]*Evaluation) *Pool {
	all := slices.Concat(repeats...)
	p := &Pool{Classes: mergeClasses(all), Units: Units{Kind: all[0].Units.Kind, Shift: math.MinInt}}
	p.accumulator.row = row{classCount: len(p.Classes), origin: findOrigin(all[0].Actual)}
	for _, e := range all {
		p.Units.Shift = max(p.Units.Shift, e.Units.Shift)
	}
	for _, e := range all {
		for _, key := range e.Units.Keys {
			p.Units.insertKey(key, e.Units.Shift)
		}
	}
	p.UnitSizes, p.repeats = make([]float64, len(p.Units.Keys)), make([][]pooledFold, len(repeats))
	for r, folds := range repeats {
		for _, e := range folds {
			f := pooledFold{e.withClasses(p.Classes), make([]uint8, len(e.Units.Keys))}
			for i, key := range e.Units.Keys {
				f.unitIndex[i] = p.Units.findKey(key, e.Units.Shift)
			}
			for row, unit := range e.Units.Index {
				p.UnitSizes[f.unitIndex[unit]] += e.weight(row)
			}
			p.repeats[r] = append(p.repeats[r], f)
		}
		if p.Classes != nil {
			unifyConstantClasses(p.repeats[r], len(p.Classes))
		}
	}
	return p
}

// unifyConstantClasses gives each constant predictor the class that most folds gave it.
// Holding out rows of a class makes another the majority, so each fold's own choice would
// score below chance: 0 under leave-one-out with balanced classes.
func unifyConstantClasses(folds []pooledFold, classCount int) {
	for index, predictor := range folds[0].Predictors {
		if !predictor.Constant {
			continue
		}
		votes := make([]int, classCount)
		for _, f := range folds {
			votes[int(f.Predictors[index].Y[0])]++
		}
		class := float64(slices.Index(votes, slices.Max(votes)))
		for i, f := range folds {
			if f.Predictors[index].Y[0] != class {
				e := *f.Evaluation
				e.Predictors = slices.Clone(e.Predictors)
				e.Predictors[index].Y = []float64{class}
				folds[i].Evaluation = &e
			}
		}
	}
}

// mergeClasses keeps the order of the longest list.
func mergeClasses(evaluations []*Evaluation) []string {
	classes := slices.MaxFunc(evaluations, func(a, b *Evaluation) int { return len(a.Classes) - len(b.Classes) }).Classes
	for _, e := range evaluations {
		if slices.Equal(e.Classes, classes) {
			continue
		}
		for _, name := range e.Classes {
			if !slices.Contains(classes, name) {
				classes = append(slices.Clip(classes), name)
			}
		}
	}
	return classes
}

// selectRows returns the predictions with a prefix in each fold, if every fold has them.
func selectRows(folds []pooledFold, prefix string, m *Metric) (parts []scoredRows, ok bool) {
	parts = make([]scoredRows, len(folds))
	for i, f := range folds {
		predictor := f.findPredictor(prefix)
		if predictor == nil {
			return nil, false
		}
		parts[i] = scoredRows{&f.Truth, predictor.Prediction}
		if predictor.Constant && m.scoreRanking != nil {
			parts[i].Confidence = learn.Matrix{} // It ranks no row above another, even if it differs between folds.
		}
	}
	return parts, true
}

func (p *Pool) sumParts(parts []scoredRows, m *Metric) []float64 {
	sums := make([]float64, p.accumulator.reset(m, math.MaxInt, parts...))
	for _, rows := range parts {
		p.accumulator.add(sums, nil, rows)
	}
	return sums
}

// ScoreRepeat returns m for the predictions with a prefix, over all folds of the repeat at an index.
func (p *Pool) ScoreRepeat(repeat int, prefix string, m *Metric) float64 {
	parts, ok := selectRows(p.repeats[repeat], prefix, m)
	if !ok {
		return math.NaN()
	}
	return p.accumulator.score(p.sumParts(parts, m))
}

// Defined reports whether m is defined for a perfect prediction of the repeat at an index.
func (p *Pool) Defined(repeat int, m *Metric) bool {
	var parts []scoredRows
	for _, f := range p.repeats[repeat] {
		parts = append(parts, scoredRows{&f.Truth, learn.Prediction{Y: f.Actual}})
	}
	return !math.IsNaN(p.accumulator.score(p.sumParts(parts, m)))
}

// ClassScore is the model's result for one class. Precision and Recall are NaN where they divide by 0.
type ClassScore struct{ Precision, Recall, F1, Support float64 }

// ScoreClasses returns the model's result for each of Classes, over all folds of the repeat at an index.
func (p *Pool) ScoreClasses(repeat int) []ClassScore {
	m := ByName("macro_f1")
	parts, _ := selectRows(p.repeats[repeat], "", m)
	c := splitMargins(p.sumParts(parts, m))
	scores := make([]ClassScore, len(c.actual))
	for class, correct := range c.correct {
		support, predicted := c.actual[class], c.predicted[class]
		scores[class] = ClassScore{correct / predicted, correct / support, 2 * correct / (support + predicted), support}
	}
	return scores
}

// A jackknife distinguishes this many confidence values of a class, which it takes
// from about the first thresholdSampleSize rows. That changes a variance little.
const (
	jackknifeThresholdCount = 64
	thresholdSampleSize     = 20_000
)

// ScoreWithoutEachUnit returns, for each unit, m over the rows of all repeats that are
// in the other units. It returns nil if a fold lacks the predictor.
func (p *Pool) ScoreWithoutEachUnit(prefix string, m *Metric) []float64 {
	folds := slices.Concat(p.repeats...)
	parts, ok := selectRows(folds, prefix, m)
	if !ok {
		return nil
	}
	sampled := 0
	for rowCount := 0; sampled < len(parts) && rowCount < thresholdSampleSize; sampled++ {
		rowCount += len(parts[sampled].Actual)
	}
	unitCount, width := len(p.UnitSizes), p.accumulator.reset(m, jackknifeThresholdCount, parts[:sampled]...)
	sums := learn.NewMatrix(unitCount, width)
	for i, f := range folds {
		p.accumulator.add(sums.Data, func(row int) int { return int(f.unitIndex[f.Units.Index[row]]) * width }, parts[i])
	}
	// Adding the units before and after keeps an absent class at exactly 0. Subtracting from the total might not.
	others, before := learn.NewMatrix(unitCount, width), make([]float64, width)
	for unit := unitCount - 2; unit >= 0; unit-- {
		copy(others.Row(unit), others.Row(unit+1))
		addValues(others.Row(unit), sums.Row(unit+1))
	}
	scores := make([]float64, unitCount)
	for unit := range scores {
		addValues(others.Row(unit), before)
		addValues(before, sums.Row(unit))
		scores[unit] = p.accumulator.score(others.Row(unit))
	}
	return scores
}

func addValues(destination, source []float64) {
	for i, v := range source {
		destination[i] += v
	}
}
