package tree_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/boost"
	"assay/learn/fold"
	"assay/learn/forest"
	"assay/learn/tree"
)

// runForEachLearner runs a test on small forests and on a few rounds of boosting.
func runForEachLearner(t *testing.T, test func(t *testing.T, fit fitter)) {
	for i, fit := range newDefaultFitters(4) {
		t.Run(fitterNames[i], func(t *testing.T) { test(t, fit) })
	}
}

func encodeModelAndPredictions(ctx context.Context, fit fitter, d examples, explainedRows int) []byte {
	m := must(fit(ctx, d.Data))
	return must(cbor.Marshal([]any{m, must(m.Predict(ctx, d.xTest)), must(m.Explain(ctx, d.xTest.Slice(0, explainedRows), fold.Sequence(d.X.Cols), d.X.Cols))}))
}

func TestSameBitsForAnyWorkers(t *testing.T) {
	sampled := newBoostFitter(boost.Options{Rounds: 4, Subsample: 0.9, Features: 4, SampleGradients: true})
	for i, fit := range append(newDefaultFitters(3), sampled) {
		for _, s := range []shape{
			{Seed: 1, Train: 20_000, Test: 1500, Cols: 20, Classes: 3, Missing: 2}, {Seed: 2, Train: 20_000, Test: 1500, Cols: 20, Classes: 2},
			{Seed: 3, Train: 70_000, Test: 1500, Cols: 4, Levels: 5, Categorical: true, Weighted: true},
		} {
			d := s.generateData()
			if !bytes.Equal(encodeModelAndPredictions(par.WithLimit(t.Context(), 8), fit, d, 0), encodeModelAndPredictions(par.WithLimit(t.Context(), 1), fit, d, 0)) {
				t.Errorf("learner %d, %v: 8 workers differ from 1", i, s)
			}
		}
	}
}

func drawShape(r *rapid.T) shape {
	s := shape{
		Seed: rapid.Uint64().Draw(r, "seed"), Train: rapid.IntRange(1, 600).Draw(r, "rows"), Test: rapid.SampledFrom([]int{40, 40, 530}).Draw(r, "test"),
		Cols: rapid.IntRange(4, 20).Draw(r, "cols"), Levels: rapid.SampledFrom([]int{0, 1, 2, 5, 40, 400}).Draw(r, "levels"),
		Classes: rapid.SampledFrom([]int{0, 1, 2, 3, 7, 30}).Draw(r, "classes"),
		Missing: rapid.IntRange(0, 4).Draw(r, "missing"), Weighted: rapid.Bool().Draw(r, "weighted"),
	}
	s.Categorical = s.Levels > 0 && rapid.Bool().Draw(r, "categorical")
	return s
}

func drawFitter(r *rapid.T) fitter {
	drawInt := func(name string, lo, hi int) int { return rapid.IntRange(lo, hi).Draw(r, name) }
	drawFloat := func(name string, values ...float64) float64 { return rapid.SampledFrom(values).Draw(r, name) }
	if drawInt("learner", 0, 2) > 0 {
		return newForestFitter(forest.Options{
			Trees: 3, Splitter: tree.Splitter(drawInt("splitter", 0, 1)), Bootstrap: rapid.Bool().Draw(r, "bootstrap"), Subsample: drawFloat("subsample", 1, 0.5),
			Depth: drawInt("depth", 0, 9), Features: drawInt("features", 0, 25), MinSplit: drawInt("split", 2, 9), MinLeaf: drawInt("leaf", 1, 4),
		})
	}
	return newBoostFitter(boost.Options{
		Rounds: 4, Subsample: drawFloat("subsample", 1, 0.5), Features: drawInt("features", 0, 12), Quantile: drawFloat("quantile", 0, 0.8),
		SampleGradients: rapid.Bool().Draw(r, "gradients"), Bins: drawInt("bins", 0, 3) * 16, Depth: drawInt("depth", 1, 12),
		Rate: drawFloat("rate", 0.3, 1), Lambda: drawFloat("lambda", 0, 1, 1e12), MinChildWeight: drawFloat("weight", 0, 1, 1e12),
	})
}

func TestVectorKernelsGiveThePortableBits(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		d, fit := drawShape(r).generateData(), drawFitter(r)
		var results [][]byte
		tree.RunWithEachKernelSet(func() { results = append(results, encodeModelAndPredictions(t.Context(), fit, d, 40)) })
		if len(slices.CompactFunc(results, bytes.Equal)) > 1 {
			r.Fatal("the kernels give different models or predictions")
		}
	})
}

func TestPredictionsAreCoherent(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s, fit := drawShape(r), drawFitter(r)
		d := s.generateData()
		m := must(fit(t.Context(), d.Data))
		all := must(m.Predict(t.Context(), d.xTest))
		for i, y := range all.Y[:40] {
			if alone := must(m.Predict(t.Context(), d.xTest.Slice(i, i+1))); alone.Y[0] != y {
				r.Fatalf("row %d gives %v alone, and %v among others", i, alone.Y[0], y)
			}
			if s.Classes == 0 {
				continue
			}
			p := all.Confidence.Row(i)
			if len(p) != s.Classes || math.Abs(floats.Sum(p)-1) > 1e-12 || p[int(y)] != floats.Max(p) {
				r.Fatalf("class %v has the confidences %v", y, p)
			}
			for class, v := range p {
				if v < 0 || v > 0 && !slices.Contains(d.Y, float64(class)) {
					r.Fatalf("class %d has no row, and the confidence %v", class, v)
				}
			}
		}
	})
}

// One column in fifty is not constant, so nearly every node must keep drawing.
func TestUnprunedTreeInterpolatesTrainingRows(t *testing.T) {
	for _, classes := range []int{0, 4} {
		d, rng := tree.Data{X: learn.NewMatrix(250, 50), Y: make([]float64, 250), Classes: classes}, newRand(3)
		for i := range d.Y {
			d.X.Row(i)[17], d.Y[i] = 1.7e9+float64(i), float64(rng.IntN(4))
		}
		d.X.Row(100)[17] = math.NaN()
		for _, splitter := range []tree.Splitter{tree.BestThreshold, tree.RandomThreshold} {
			fit := newForestFitter(forest.Options{Trees: 1, Splitter: splitter, Features: 1})
			assertClose(t, "targets", fitAndPredict(t, fit, d, d.X).Y, d.Y, 0)
		}
	}
}

// newStumpFitters returns learners that fit a two-valued target exactly with one split.
func newStumpFitters() []fitter {
	return []fitter{newForestFitter(forest.Options{Trees: 1, Depth: 1}), newBoostFitter(boost.Options{Rounds: 1, Depth: 1, Rate: 1})}
}

func newColumn(values ...float64) learn.Matrix {
	return learn.Matrix{Rows: len(values), Cols: 1, Data: values}
}

func TestOneSplit(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string]struct {
		x, y, probes, expected []float64
		categoryCount          int
	}{
		"a threshold lies midway":      {[]float64{1, 2, 10, 11}, []float64{0, 0, 1, 1}, []float64{-1e308, 6, 6.001, 1e308}, []float64{0, 0, 1, 1}, 0},
		"missing goes left":            {[]float64{1, nan, 10, 11}, []float64{0, 0, 1, 1}, []float64{nan, 1, 10}, []float64{0, 0, 1}, 0},
		"missing goes right":           {[]float64{1, 2, 10, nan}, []float64{0, 0, 1, 1}, []float64{nan, 1, 10}, []float64{1, 0, 1}, 0},
		"missing is split off":         {[]float64{1, 2, nan, nan}, []float64{0, 0, 1, 1}, []float64{nan, -1e308, 1e308}, []float64{1, 0, 0}, 0},
		"unseen missing, right larger": {[]float64{1, 9, 10, 11}, []float64{0, 1, 1, 1}, []float64{nan}, []float64{1}, 0},
		"unseen missing, left larger":  {[]float64{1, 2, 3, 11}, []float64{0, 0, 0, 1}, []float64{nan}, []float64{0}, 0},
		"categories have no order":     {[]float64{0, 0, 1, 1, 2, 2, 2, 2}, []float64{1, 1, 0, 0, 1, 1, 1, 1}, []float64{0, 1, 2, 3, nan}, []float64{1, 0, 1, 1, 1}, 4},
	} {
		for _, fit := range newStumpFitters() {
			d := tree.Data{X: newColumn(c.x...), Y: c.y, CategoryCounts: []int{c.categoryCount}}
			assertClose(t, name, fitAndPredict(t, fit, d, newColumn(c.probes...)).Y, c.expected, 0)
		}
	}
}

func TestMissingValuesAndCategoriesAreLearnt(t *testing.T) {
	runForEachLearner(t, func(t *testing.T, fit fitter) {
		d, rng := tree.Data{X: learn.NewMatrix(3000, 3), Y: make([]float64, 3000), Classes: 2, CategoryCounts: []int{0, 30, 0}}, newRand(1)
		for i := range d.Y {
			row := d.X.Row(i)
			row[0], row[1], row[2] = 1, float64(rng.IntN(30)), math.NaN()
			if rng.IntN(4) == 0 {
				row[0] = math.NaN()
			}
			if math.IsNaN(row[0]) != (int(row[1])%3 == 0) {
				d.Y[i] = 1
			}
		}
		assertClose(t, "classes", fitAndPredict(t, fit, d, d.X).Y, d.Y, 0)
	})
}

func TestMeaninglessCategoriesCostLittleAccuracy(t *testing.T) {
	runForEachLearner(t, func(t *testing.T, fit fitter) {
		d, rng := shape{Seed: 1, Train: 1500, Test: 2000, Cols: 5}.generateData(), newRand(1)
		for _, x := range []learn.Matrix{d.X, d.xTest} {
			for i := range x.Rows {
				x.Row(i)[4] = float64(rng.IntN(200))
			}
		}
		asNumbers := measureQuality(fitAndPredict(t, fit, d.Data, d.xTest), d.yTest)
		d.CategoryCounts = []int{0, 0, 0, 0, 200}
		if asCategories := measureQuality(fitAndPredict(t, fit, d.Data, d.xTest), d.yTest); asCategories > 1.1*asNumbers {
			t.Errorf("the relative error is %v with categories and %v with numbers", asCategories, asNumbers)
		}
	})
}

func TestWeightsSetTheMeanOfInseparableRows(t *testing.T) {
	d := tree.Data{X: newColumn(1, 1, 2, 2), Y: []float64{0, 4, 10, 20}, Weights: []float64{3e200, 1e200, 1e200, 4e200}}
	for _, fit := range append(newStumpFitters(), newForestFitter(forest.Options{Trees: 1, Splitter: tree.RandomThreshold})) {
		assertClose(t, "values", fitAndPredict(t, fit, d, newColumn(1, 2)).Y, []float64{1, 18}, 1e-6)
	}
}

func TestGradientSamplingKeepsAccuracy(t *testing.T) {
	d := shape{Seed: 1, Train: 10_000, Test: 20_000, Cols: 6, Classes: 5}.generateData()
	exact := measureQuality(fitAndPredict(t, newBoostFitter(boost.Options{Rounds: 40}), d.Data, d.xTest), d.yTest)
	sampled := measureQuality(fitAndPredict(t, newBoostFitter(boost.Options{Rounds: 40, SampleGradients: true}), d.Data, d.xTest), d.yTest)
	if sampled < exact-0.005 {
		t.Errorf("accuracy is %v with sampling and %v without", sampled, exact)
	}
}

func TestEarlyStoppingFollowsTheSignal(t *testing.T) {
	d := shape{Seed: 1, Train: 400, Cols: 5}.generateData()
	rows := fold.Sequence(400)
	folds := []boost.Fold{{Train: rows[:300], HeldOut: rows[300:]}, {Train: rows[100:], HeldOut: rows[:100]}}
	fit := newBoostFitter(boost.Options{Rounds: 1000, Depth: 3, Rate: 0.1, EarlyStopping: boost.EarlyStopping{Folds: folds, IdleRounds: 20}})
	withSignal := must(fit(t.Context(), d.Data)).(*boost.Model).Rounds()
	fold.Shuffle(d.Y, newRand(1))
	withNoise := must(fit(t.Context(), d.Data)).(*boost.Model).Rounds()
	if withSignal < 40 || withSignal > 500 || withNoise > 5 {
		t.Errorf("%d rounds with a signal and %d on noise", withSignal, withNoise)
	}
}

func TestTargetScaleDoesNotMatter(t *testing.T) {
	runForEachLearner(t, func(t *testing.T, fit fitter) {
		d := shape{Seed: 4, Train: 500, Test: 50, Cols: 6}.generateData()
		expected := fitAndPredict(t, fit, d.Data, d.xTest).Y
		for _, unit := range []float64{0x1p-20, 0x1p-200} {
			scaled := tree.Data{X: d.X, Y: floats.ScaleTo(make([]float64, len(d.Y)), unit, d.Y)}
			actual := fitAndPredict(t, fit, scaled, d.xTest).Y
			floats.Scale(1/unit, actual)
			assertClose(t, "values", actual, expected, 0)
		}
	})
}

func TestConstantTargetsAreExact(t *testing.T) {
	runForEachLearner(t, func(t *testing.T, fit fitter) {
		d := shape{Seed: 4, Train: 50, Test: 3, Cols: 4}.generateData()
		d.Y = slices.Repeat([]float64{0.375}, 50)
		assertClose(t, "values", fitAndPredict(t, fit, d.Data, d.xTest).Y, d.Y[:3], 0)
	})
}

// countdownContext is a context that is cancelled after a number of calls to Err.
type countdownContext struct {
	context.Context
	remaining atomic.Int64
}

func (f *countdownContext) Err() error {
	if f.remaining.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationAtAnyPoint(t *testing.T) {
	runForEachLearner(t, func(t *testing.T, fit fitter) {
		d, ctx := shape{Seed: 5, Train: 3000, Test: 10, Cols: 6, Classes: 3}.generateData(), &countdownContext{Context: par.WithLimit(t.Context(), 1)}
		for checks := int64(0); ; checks += 1 + checks/4 {
			ctx.remaining.Store(checks)
			m, err := fit(ctx, d.Data)
			if err == nil {
				_, err = m.Predict(ctx, d.xTest)
			}
			if cancelled := ctx.remaining.Load() < 0; cancelled != errors.Is(err, context.Canceled) {
				t.Fatalf("after %d checks, the error is %v", checks, err)
			} else if !cancelled {
				if checks < 10 {
					t.Errorf("the context was checked only %d times", checks)
				}
				return
			}
		}
	})
}

func TestSavedModelsPredictTheSameAndSurviveCorruption(t *testing.T) {
	runForEachLearner(t, func(t *testing.T, fit fitter) {
		d := shape{Seed: 6, Train: 30, Test: 10, Cols: 4, Levels: 5, Classes: 3, Missing: 2, Categorical: true}.generateData()
		m := must(fit(t.Context(), d.Data))
		predict := func(data []byte) (learn.Prediction, error) {
			loaded := reflect.New(reflect.TypeOf(m).Elem()).Interface().(model)
			if err := cbor.Unmarshal(data, loaded); err != nil {
				return learn.Prediction{}, err
			}
			_, _ = loaded.Explain(t.Context(), d.xTest, fold.Sequence(4), 4) // It must not panic.
			return loaded.Predict(t.Context(), d.xTest)
		}
		saved, rejected := must(cbor.Marshal(m)), 0
		assertClose(t, "outputs", getOutputs(must(predict(saved))), getOutputs(must(m.Predict(t.Context(), d.xTest))), 0)
		for i := range saved {
			for _, b := range []byte{0, 1, 4, 0x7f, 0xff} {
				corrupt := slices.Clone(saved)
				corrupt[i] = b
				if _, err := predict(corrupt); errors.Is(err, tree.ErrCorrupt) {
					rejected++
				}
			}
		}
		if rejected == 0 {
			t.Error("no corruption was detected")
		}
	})
}

func TestInvalidTreesAreRejected(t *testing.T) {
	for name, splits := range map[string][]int32{
		"its own child":        {0, 0, 0, -1},
		"a cycle":              {0, 0, 4, -1, 0, 0, -1, 0},
		"a child out of range": {0, 0, 4, -1},
		"a misaligned child":   {0, 0, 5, -1, 0, 0, -1, -1},
		"no such leaf":         {0, 0, -1, -2},
		"no such column":       {0, 1, -1, -1},
		"a negative column":    {0, -1, -1, -1},
		"no such category set": {0, 1 << 30, -1, -1},
		"half a split":         {0, 0},
		"no root":              {},
	} {
		e := tree.Ensemble{Axes: make([]tree.Axis, 1), Outputs: 1, Trees: []tree.Tree{{Splits: splits, Leaves: []float64{1}}}}
		if _, err := e.Sum(t.Context(), learn.NewMatrix(1, 1)); !errors.Is(err, tree.ErrCorrupt) {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}
