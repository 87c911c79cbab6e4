package tree_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/learn/boost"
	"assay/learn/forest"
	"assay/learn/shap"
	"assay/learn/tree"
)

// shape describes seeded data. With no levels, the features are continuous.
type shape struct {
	Seed                               uint64
	Train, Test, Cols, Levels, Classes int
	// Missing is the number of leading columns that have missing values.
	Missing int
	// Categorical makes the first column a permutation of its levels.
	Categorical, Weighted bool
}

func (s shape) String() string {
	return fmt.Sprintf("%dx%d,levels=%d,classes=%d,missing=%d,categorical=%t,weighted=%t", s.Train, s.Cols, s.Levels, s.Classes, s.Missing, s.Categorical, s.Weighted)
}

type examples struct {
	tree.Data
	xTest learn.Matrix
	yTest []float64
}

// generateData makes the same data as generate_data in testdata/oracle.py.
func (s shape) generateData() examples {
	drawUniform := func() float64 {
		s.Seed = s.Seed*6364136223846793005 + 1442695040888963407
		return float64(s.Seed>>40) / (1 << 24)
	}
	x, y, u := learn.NewMatrix(s.Train+s.Test, s.Cols), make([]float64, s.Train+s.Test), make([]float64, s.Cols)
	for i := range y {
		for j := range u {
			u[j] = drawUniform()
		}
		y[i] = (u[0] + 2*u[1]*u[2] + 2*math.Abs(u[3]-0.5) + drawUniform()/2) / 4
		if s.Classes > 0 {
			y[i] = float64(min(max(int((y[i]-0.15)*1.6*float64(s.Classes)), 0), s.Classes-1))
		}
		row := x.Row(i)
		for j, v := range u {
			row[j] = v*v - 0.25
			if s.Levels > 0 {
				row[j] = math.Floor(v * float64(s.Levels))
			}
		}
		if s.Categorical {
			row[0] = float64(int(row[0]) * 3 % s.Levels)
		}
		for j := range s.Missing {
			if drawUniform() < u[j]/2 {
				row[j] = math.NaN()
			}
		}
	}
	d := tree.Data{X: x.Slice(0, s.Train), Y: y[:s.Train], Classes: s.Classes}
	if s.Categorical {
		d.CategoryCounts = make([]int, s.Cols)
		d.CategoryCounts[0] = s.Levels
	}
	for i := 0; s.Weighted && i < s.Train; i++ {
		d.Weights = append(d.Weights, math.Sqrt(float64(1+i%37)))
	}
	return examples{d, x.Slice(s.Train, x.Rows), y[s.Train:]}
}

// must panics on an error that no test expects.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func assertClose(t *testing.T, name string, actual, expected []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(actual, expected, tolerance) {
		t.Errorf("%s:\n  actual %.6v\nexpected %.6v", name, actual, expected)
	}
}

// getOutputs returns the probabilities of a classification, or else the values.
func getOutputs(p learn.Prediction) []float64 {
	if p.Confidence.Cols > 0 {
		return p.Confidence.Data
	}
	return p.Y
}

type model interface {
	shap.Explainer
	Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error)
}

type fitter func(ctx context.Context, d tree.Data) (model, error)

// newForestFitter takes scikit-learn's defaults for the options that are 0.
func newForestFitter(o forest.Options) fitter {
	return func(ctx context.Context, d tree.Data) (model, error) {
		o := o
		if o.Features == 0 {
			o.Features = d.X.Cols
			if d.Classes > 0 {
				o.Features = int(math.Sqrt(float64(d.X.Cols)))
			}
		}
		o.Subsample = cmp.Or(o.Subsample, 1)
		return forest.Fit(ctx, d, o, newRand(1))
	}
}

var xgboostPenalties = tree.Penalties{Depth: 6, Rate: 0.3, Lambda: 1, MinChildWeight: 1}

// newBoostFitter takes XGBoost's defaults for the options that are 0.
func newBoostFitter(o boost.Options) fitter {
	return func(ctx context.Context, d tree.Data) (model, error) {
		o := o
		o.Penalties, o.Bins = cmp.Or(o.Penalties, xgboostPenalties), cmp.Or(o.Bins, tree.MaxBins)
		o.Subsample, o.Features = cmp.Or(o.Subsample, 1), cmp.Or(o.Features, d.X.Cols)
		return boost.Fit(ctx, d, o)
	}
}

// newDefaultFitters returns a random forest, extra trees and boosting, of size trees or rounds.
func newDefaultFitters(size int) []fitter {
	return []fitter{
		newForestFitter(forest.Options{Trees: size, Bootstrap: true}),
		newForestFitter(forest.Options{Trees: size, Splitter: tree.RandomThreshold}),
		newBoostFitter(boost.Options{Rounds: size}),
	}
}

var fitterNames = []string{"forest", "extra-trees", "boost"}

func fitAndPredict(t *testing.T, fit fitter, d tree.Data, x learn.Matrix) learn.Prediction {
	return must(must(fit(t.Context(), d)).Predict(t.Context(), x))
}
