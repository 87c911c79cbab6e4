package perceptron

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"assay/learn"
)

// trainByDefinition trains all outputs together, a row at a time, as the method is defined.
func trainByDefinition(x learn.Matrix, y []float64, classCount int, o Options, rng *rand.Rand) (w learn.Matrix, errs []int32) {
	w = learn.NewMatrix(classCount, x.Cols+1)
	for i := range w.Data {
		w.Data[i] = 2*rng.Float64() - 1
	}
	for len(errs) < o.Epochs && (errs == nil || errs[len(errs)-1] > 0) {
		errs = append(errs, 0)
		for i := range x.Rows {
			input := append(slices.Clone(x.Row(i)), -1)
			for class := range classCount {
				sum, e := 0.0, 0.0
				for j, v := range input {
					sum += w.Row(class)[j] * v
				}
				if y[i] == float64(class) {
					e++
				}
				if sum >= 0 {
					e--
				}
				for j, v := range input {
					w.Row(class)[j] += o.Rate * e * v
				}
				errs[len(errs)-1] += int32(e * e)
			}
		}
	}
	return w, errs
}

type problem struct {
	X         [][]float64
	Y         []float64
	Classes   int
	Separable bool
}

func readProblems(t *testing.T) (all []problem) {
	t.Helper()
	data, err := os.ReadFile("testdata/separable.json")
	if err == nil {
		err = json.Unmarshal(data, &all)
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestFitFollowsTheDefinition(t *testing.T) {
	converged := 0
	for i, p := range readProblems(t) {
		x, o := learn.FromRows(p.X), Options{Rate: 0.125, Epochs: 200}
		actual, err := Fit(t.Context(), x, p.Y, p.Classes, o, rand.New(rand.NewPCG(1, uint64(i))))
		w, errs := trainByDefinition(x, p.Y, p.Classes, o, rand.New(rand.NewPCG(1, uint64(i))))
		if err != nil || !slices.Equal(actual.Weights.Data, w.Data) || !slices.Equal(actual.Errors, errs) {
			t.Fatalf("problem %d: got %v (%v), expected %v and %v", i, actual, err, w, errs)
		}
		if actual.Converged() {
			converged++
			if out, _ := actual.Predict(t.Context(), x); !p.Separable || !slices.Equal(out.Y, p.Y) {
				t.Errorf("problem %d converged, but predicts %v for %v", i, out.Y, p.Y)
			}
		}
	}
	if converged < 10 {
		t.Errorf("only %d problems converged", converged)
	}
}

func TestOutputsThatAreNotOneHotAreUndecided(t *testing.T) {
	m := Model{learn.FromRows([][]float64{{1, 1}, {1, 2}, {1, 9}, {1, 9}})}
	actual, _ := m.Predict(t.Context(), learn.FromRows([][]float64{{0}, {1}, {2}}))
	if !slices.Equal(actual.Y, []float64{learn.Undecided, 0, learn.Undecided}) ||
		!slices.Equal(actual.Confidence.Data, []float64{.25, .25, .25, .25, 1, 0, 0, 0, .5, .5, 0, 0}) {
		t.Errorf("got %v", actual)
	}
}

func TestSeparabilityAgreesWithHiGHS(t *testing.T) {
	for i, p := range readProblems(t) {
		actual, err := CheckSeparability(t.Context(), learn.FromRows(p.X), p.Y, p.Classes)
		if err != nil || actual == Unknown || (actual == Separable) != p.Separable {
			t.Errorf("problem %d: got %v (%v), but separable is %v", i, actual, err, p.Separable)
		}
	}
}

// Rows on a lattice are labelled by a hyperplane. The midpoint of two rows of one
// class, given the other, then makes the classes touch.
func TestSeparabilityOnLattices(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for trial := range 150 {
		x := learn.NewMatrix(3+rng.IntN(200), 1+rng.IntN(16))
		y, levels := make([]float64, x.Rows), 2+rng.IntN(3)
		for i := range x.Rows {
			sum := 0
			for j := range x.Cols {
				v := rng.IntN(levels)
				x.Row(i)[j], sum = float64(v)*1e3, sum+v*(j%5-2)
			}
			if sum >= -1 {
				y[i] = 1
			}
		}
		if actual, _ := CheckSeparability(t.Context(), x, y, 2); actual != Separable {
			t.Fatalf("trial %d: got %v, expected separable", trial, actual)
		}
		if y[0] != y[1] {
			continue
		}
		for j := range x.Cols {
			x.Row(2)[j], y[2] = (x.Row(0)[j]+x.Row(1)[j])/2, 1-y[0]
		}
		if actual, _ := CheckSeparability(t.Context(), x, y, 2); actual != Inseparable {
			t.Fatalf("trial %d: got %v, expected inseparable", trial, actual)
		}
	}
}

func TestSeparabilityAtTheEdges(t *testing.T) {
	for name, p := range map[string]problem{
		"one row":        {[][]float64{{3}}, []float64{0}, 1, true},
		"a narrow gap":   {[][]float64{{0}, {0.5}, {0.500001}, {1}}, []float64{0, 0, 1, 1}, 2, true},
		"huge values":    {[][]float64{{-1.7e308}, {1.7e308}}, []float64{0, 1}, 2, true},
		"equal rows":     {[][]float64{{1, 1}, {1, 1}}, []float64{0, 1}, 2, false},
		"a middle class": {[][]float64{{0}, {1}, {2}}, []float64{0, 1, 2}, 3, false},
	} {
		if actual, _ := CheckSeparability(t.Context(), learn.FromRows(p.X), p.Y, p.Classes); actual == Unknown || (actual == Separable) != p.Separable {
			t.Errorf("%s: got %v", name, actual)
		}
	}
}

func TestPairSeparabilityIsWeaker(t *testing.T) {
	x := learn.FromRows([][]float64{{0}, {1}, {2}, {3}})
	if actual, _ := CheckPairSeparability(t.Context(), x, []float64{0, 1, 1, 3}, 4); actual != Separable {
		t.Errorf("classes in a row: got %v", actual)
	}
	if actual, _ := CheckPairSeparability(t.Context(), x, []float64{0, 1, 2, 1}, 3); actual != Inseparable {
		t.Errorf("a class within another: got %v", actual)
	}
}

func TestInterruption(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	x, y := learn.FromRows([][]float64{{0}, {0}}), []float64{0, 1}
	if _, err := Fit(ctx, x, y, 2, Options{1, 1 << 30}, rand.New(rand.NewPCG(1, 1))); !errors.Is(err, context.Canceled) {
		t.Errorf("Fit: %v", err)
	}
	if _, err := CheckSeparability(ctx, x, y, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("CheckSeparability: %v", err)
	}
}
