package kernel

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// The stages' tests hold scikit-learn's values for kernel ridge regression and kernel PCA.

func generateData(rowCount, classCount int) supervised.Data {
	rng := rand.New(rand.NewPCG(uint64(rowCount), 2))
	data := supervised.Data{X: learn.NewMatrix(rowCount, 3), ClassCount: classCount}
	for i := range rowCount {
		row := data.X.Row(i)
		for j := range row {
			row[j] = rng.NormFloat64()
		}
		y := math.Sin(2*row[0]) + row[1]/2 + rng.NormFloat64()/10
		if classCount > 0 {
			y = float64(int(math.Abs(2*y)) % classCount)
		}
		data.Y, data.Weights = append(data.Y, y), append(data.Weights, 1+rng.Float64())
	}
	return data
}

func mustPredict(t *testing.T, data supervised.Data, o RidgeOptions, x learn.Matrix) []float64 {
	t.Helper()
	model, _, err := FitRidge(t.Context(), data, o)
	if err != nil {
		t.Fatal(err)
	}
	p, err := model.Predict(t.Context(), x)
	if err != nil {
		t.Fatal(err)
	}
	return p.Y
}

func TestHeldOutScoresEqualRefits(t *testing.T) {
	const l2 = 0.3
	data, kernel := generateData(30, 0), Kernel{RBF, 0.4}
	for _, folds := range [][]supervised.Fold{nil, {{HeldOut: []int{9, 3, 20}, Excluded: []int{1}}, {HeldOut: []int{4, 29}}}} {
		data.Folds = folds
		solution, err := NewSolver(data).Solve(t.Context(), ComputeDistances(t.Context(), data.X, RBF), kernel, l2)
		if err != nil {
			t.Fatal(err)
		}
		actual := solution.Readout.Decoder.Decode(vec.ViewOf(solution.HeldOut).Clone()).Y
		if math.IsNaN(actual[0]) != (folds != nil) {
			t.Errorf("row 0 is predicted as %v under folds %v", actual[0], folds)
		}
		if folds == nil {
			folds = []supervised.Fold{{HeldOut: []int{0}}, {HeldOut: []int{17}}}
		}
		for _, fold := range folds {
			train := data.TakeRows(fold.TrainingRows(30))
			meanWeightRatio := floats.Sum(data.Weights) / 30 / (floats.Sum(train.Weights) / float64(len(train.Y)))
			expected := mustPredict(t, train, RidgeOptions{Kernel: kernel, L2: l2 * meanWeightRatio, KeepScale: true}, data.X.TakeRows(fold.HeldOut))
			if !floats.EqualApprox(learn.Take(actual, fold.HeldOut), expected, 1e-10) {
				t.Errorf("fold %v: got %v, expected %v", fold, learn.Take(actual, fold.HeldOut), expected)
			}
		}
	}
}

func TestNystromApproachesTheExactFit(t *testing.T) {
	data, test := generateData(1100, 0), generateData(20, 0).X
	for _, kind := range []Kind{RBF, Linear} {
		o := RidgeOptions{Kernel: Kernel{kind, 0.2}, L2: 0.1}
		expected := mustPredict(t, data, o, test)
		o.Rank = 250
		if actual := mustPredict(t, data, o, test); !floats.EqualApprox(actual, expected, 0.01) {
			t.Errorf("%s: got %v, expected %v", kind, actual, expected)
		}
	}
}

func TestSearchIsNearTheBestOfAGrid(t *testing.T) {
	for _, classCount := range []int{0, 3} {
		data := generateData(80, classCount)
		solver, distances := NewSolver(data), ComputeDistances(t.Context(), data.X, RBF)
		found, err := solver.Search(t.Context(), distances, Kernel{Kind: RBF}, 0)
		if err != nil {
			t.Fatal(err)
		}
		for gamma := 0.001; gamma < 30; gamma *= 3 {
			for l2 := 1e-6; l2 < 30; l2 *= 5 {
				if other, err := solver.Solve(t.Context(), distances, Kernel{RBF, gamma}, l2); err != nil || other.Loss < 0.9*found.Loss {
					t.Fatalf("the search found a loss of %v, but gamma %v and l2 %v give %v, %v", found.Loss, gamma, l2, other.Loss, err)
				}
			}
		}
	}
}

func TestLikelihoodGradientEqualsFiniteDifferences(t *testing.T) {
	for i, kind := range []Kind{RBF, Matern32, Matern52} {
		l := newLikelihood(generateData(25, 3*(i%2)), kind)
		for _, parameters := range [][]float64{{-0.2, -1, 0.3, -2}, {-0.5, -3}} {
			actual := make([]float64, len(parameters))
			expected := fd.Gradient(nil, func(x []float64) float64 { return l.evaluate(t.Context(), x, actual) }, parameters, &fd.Settings{Formula: fd.Central})
			l.evaluate(t.Context(), parameters, actual)
			if !floats.EqualApprox(actual, expected, 1e-6) {
				t.Errorf("%s: got %v, expected %v", kind, actual, expected)
			}
		}
	}
}

func TestGaussianProcessAgreesWithScikitLearn(t *testing.T) {
	var oracle struct {
		X, Test [][]float64
		Y       []float64
		Cases   []struct {
			Kind                     Kind
			Factors, Mean, Deviation []float64
			Variance, Noise          float64
		}
	}
	if text, err := os.ReadFile("testdata/oracle.json"); err != nil || json.Unmarshal(text, &oracle) != nil {
		t.Fatal("cannot read the fixture", err)
	}
	data, test := supervised.Data{X: learn.FromRows(oracle.X), Y: oracle.Y}, learn.FromRows(oracle.Test)
	for _, c := range oracle.Cases {
		// The priors and the constant mean move the optimum a little.
		scales, err := FitLengthScales(t.Context(), data, GaussianOptions{Kind: c.Kind, SearchRows: 100, MaxIterations: 100})
		if ratios := floats.DivTo(make([]float64, 3), scales.Factors, c.Factors); err != nil || slices.Min(ratios) < 0.8 || slices.Max(ratios) > 1.25 {
			t.Errorf("%s: the factors are %v, %v, expected about %v", c.Kind, scales.Factors, err, c.Factors)
		}
		process, err := FitGaussianProcess(t.Context(), data, LengthScales{c.Factors, scales.Kernel, c.Noise})
		if err != nil || math.Abs(process.Variance/c.Variance-1) > 0.03 {
			t.Fatalf("%s: the variance is %v, %v, expected %v", c.Kind, process.Variance, err, c.Variance)
		}
		process.Variance = c.Variance
		if p, err := process.Predict(t.Context(), test); err != nil || !floats.EqualApprox(p.Y, c.Mean, 1e-5) {
			t.Errorf("%s: the means are %v, %v, expected %v", c.Kind, p.Y, err, c.Mean)
		}
		if actual, err := process.PredictStandardDeviation(t.Context(), test); err != nil || !floats.EqualApprox(actual, c.Deviation, 1e-5) {
			t.Errorf("%s: the standard deviations are %v, %v, expected %v", c.Kind, actual, err, c.Deviation)
		}
	}
}
