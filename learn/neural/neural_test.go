package neural

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/learn/supervised"
)

const oracleL2 = 0.01

type oracle struct {
	X     [][]float64
	Cases []struct {
		Activation            Activation
		ClassCount            int
		Y, Start, Losses, End []float64
	}
	ELM struct {
		Weights         [][]float64
		Bias, Predicted []float64
	}
}

func readOracle(t *testing.T) (o oracle) {
	t.Helper()
	data, err := os.ReadFile("testdata/oracle.json")
	if err == nil {
		err = json.Unmarshal(data, &o)
	}
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestAdamStepsAgreeWithScikitLearn(t *testing.T) {
	o := readOracle(t)
	for _, c := range o.Cases {
		a := architecture{[]int{3, 5, 4, max(c.ClassCount, 1)}, c.Activation, supervised.Decoder{IsClassifier: c.ClassCount > 0}}
		data := examples{learn.FromRows(o.X), c.Y, slices.Repeat([]float64{1}, len(c.Y))}
		objective, optimizer, gradient := newEvaluator(a).newObjective(t.Context(), oracleL2), newAdam(c.Start, 0.01), make([]float64, len(c.Start))
		var losses []float64
		for range c.Losses {
			losses = append(losses, objective(optimizer.current, gradient, data))
			optimizer.update(gradient, 1)
		}
		if !floats.EqualApprox(losses, c.Losses, 1e-10) || !floats.EqualApprox(optimizer.average, c.End, 1e-9) {
			t.Errorf("%s: the losses are %v, expected %v", c.Activation, losses, c.Losses)
		}
	}
}

func TestELMAgreesWithScikitLearn(t *testing.T) {
	o := readOracle(t)
	data := supervised.Data{X: learn.FromRows(o.X), Y: o.Cases[0].Y}
	network, _, err := fitReadout(t.Context(), data, Layer{learn.FromRows(o.ELM.Weights), o.ELM.Bias}, ELMOptions{Activation: Sigmoid, L2: oracleL2})
	if err != nil {
		t.Fatal(err)
	}
	if p, err := network.Predict(t.Context(), data.X); err != nil || !floats.EqualApprox(p.Y, o.ELM.Predicted, 1e-10) {
		t.Errorf("got %v, %v", p.Y, err)
	}
}

func TestEarlyStoppingEndsTrainingOnNoise(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	data := supervised.Data{X: learn.NewMatrix(120, 8), Y: make([]float64, 120), Folds: []supervised.Fold{{HeldOut: learn.SpacedIndices(120, 40)}}}
	fillUniform(data.X.Data, 1, rng)
	fillUniform(data.Y, 1, rng)
	for _, usesLBFGS := range []bool{false, true} {
		for _, earlyStopping := range []int{0, 5} {
			o := MLPOptions{Layers: []int{30}, Activation: ReLU, UsesLBFGS: usesLBFGS, Rate: 0.02, BatchSize: 32, MaxEpochs: 100, EarlyStopping: earlyStopping}
			_, losses, err := FitMLP(t.Context(), data, o, rng)
			if err != nil {
				t.Fatal(err)
			}
			if hasOverfitted := losses[len(losses)-1] < 0.1; hasOverfitted != (earlyStopping == 0) {
				t.Errorf("%+v: the loss is %v after %d epochs", o, losses[len(losses)-1], len(losses))
			}
		}
	}
}
