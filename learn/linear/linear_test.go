package linear

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// The stages' tests hold scikit-learn's values.

func generateData(rowCount, featureCount, classCount int) supervised.Data {
	rng := rand.New(rand.NewPCG(1, 2))
	data := supervised.Data{X: learn.NewMatrix(rowCount, featureCount), ClassCount: classCount}
	for i := range data.X.Data {
		data.X.Data[i] = rng.NormFloat64()
	}
	for i := range rowCount {
		y := data.X.Row(i)[0] + rng.NormFloat64()
		if classCount > 0 {
			y = float64(min(max(int(y+1.5), 0), classCount-1))
		}
		data.Y, data.Weights = append(data.Y, y), append(data.Weights, 1+rng.Float64())
	}
	return data
}

func TestHeldOutScoresEqualRefits(t *testing.T) {
	const rowCount, l2 = 24, 0.1
	for _, featureCount := range []int{4, 40} {
		for _, isLeaveOneOut := range []bool{false, true} {
			data, fold := generateData(rowCount, featureCount, 3), supervised.Fold{HeldOut: []int{7}}
			if !isLeaveOneOut {
				fold = supervised.Fold{HeldOut: []int{7, 2, 11}, Excluded: []int{5}}
				data.Folds = []supervised.Fold{fold}
			}
			train, test := data.TakeRows(fold.TrainingRows(rowCount)), data.X.TakeRows(fold.HeldOut)
			fit, err := FitReadout(t.Context(), data, l2)
			if err != nil {
				t.Fatal(err)
			}
			refit, err := FitReadout(t.Context(), train, l2*floats.Sum(data.Weights)/floats.Sum(train.Weights))
			if err != nil {
				t.Fatal(err)
			}
			actual, expected := fit.HeldOut.TakeRows(fold.HeldOut), learn.NewMatrix(test.Rows, 3)
			refit.Readout.ComputeScores(t.Context(), expected, test)
			if !floats.EqualApprox(actual.Data, expected.Data, 1e-9) {
				t.Errorf("%d features, fold %v: got %v, expected %v", featureCount, fold, actual.Data, expected.Data)
			}
		}
	}
}

func TestPLSWithAllComponentsIsLeastSquares(t *testing.T) {
	for _, classCount := range []int{0, 3} {
		data := generateData(50, 6, classCount)
		vec.Copy(vec.ViewOf(data.X).Block(0, 50, 5, 6), vec.ViewOf(data.X.TakeCols([]int{0}))) // The rank is 5.
		pls, err := FitPLS(t.Context(), data, 20, false)
		if err != nil {
			t.Fatal(err)
		}
		ridge, err := FitRidge(t.Context(), data, 0)
		if err != nil || pls.ComponentCount != 5 || !floats.EqualApprox(pls.Readout.Weights.Data, ridge.Readout.Weights.Data, 1e-9) {
			t.Errorf("%d components give %v, expected %v, %v", pls.ComponentCount, pls.Readout.Weights.Data, ridge.Readout.Weights.Data, err)
		}
	}
}

func TestClassWithNoRowIsNeverPredicted(t *testing.T) {
	data := generateData(40, 3, 3)
	data.ClassCount = 4
	logistic, err := FitLogistic(t.Context(), data, LogisticOptions{L2: 0.01, MaxIterations: 100})
	if err != nil || !logistic.Converged {
		t.Fatal("logistic regression did not converge", err)
	}
	discriminant, _, err := FitDiscriminant(t.Context(), data, ChooseShrinkage)
	if err != nil {
		t.Fatal(err)
	}
	for _, model := range []*Model{&logistic.Model, discriminant} {
		if p, err := model.Predict(t.Context(), data.X); err != nil || !(floats.Max(p.Confidence.TakeCols([]int{3}).Data) < 1e-20) {
			t.Errorf("the probabilities are %v, %v", p.Confidence.Data, err)
		}
	}
}

func TestLogisticConvergesInFewStepsOnManyRows(t *testing.T) {
	for _, classCount := range []int{2, 3} {
		data := generateData(8000, 4, classCount)
		fit, err := FitLogistic(t.Context(), data, LogisticOptions{L2: 1e-2, MaxIterations: 9})
		if err != nil || !fit.Converged {
			t.Fatalf("%d classes: no convergence, %v", classCount, err)
		}
		// A negligible L1 penalty takes the path with no preconditioner.
		expected, err := FitLogistic(t.Context(), data, LogisticOptions{L1: 1e-12, L2: 1e-2, MaxIterations: 1000})
		if err != nil || !floats.EqualApprox(fit.Readout.Weights.Data, expected.Readout.Weights.Data, 1e-3) {
			t.Errorf("got %v, expected %v, %v", fit.Readout.Weights.Data, expected.Readout.Weights.Data, err)
		}
	}
}
