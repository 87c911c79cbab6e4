package svm

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
)

// generateNoisyData returns overlapping classes, or a smooth function plus noise if there are none.
func generateNoisyData(seed uint64, n, dims, classes int) (learn.Matrix, []float64) {
	rng := rand.New(rand.NewPCG(seed, 1))
	x, y := learn.NewMatrix(n, dims), make([]float64, n)
	for i := range y {
		row := x.Row(i)
		for d := range row {
			row[d] = rng.NormFloat64()
		}
		y[i] = math.Sin(2*row[0]) + row[dims-1]/2 + 0.2*rng.NormFloat64()
		if classes > 0 {
			y[i] = float64(i % classes)
			row[0] += 2 * y[i]
		}
	}
	return x, y
}

func mustNewProblem(t testing.TB, x learn.Matrix, y []float64, classes int) *Problem {
	t.Helper()
	p, err := NewProblem(x, y, classes)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func mustFit(t testing.TB, p *Problem, params Params) *Model {
	t.Helper()
	m, status, err := p.Fit(t.Context(), params)
	if err != nil || status != Converged {
		t.Fatalf("status %v, error %v", status, err)
	}
	return m
}

func mustPredict(t testing.TB, m *Model, x learn.Matrix) learn.Prediction {
	t.Helper()
	out, err := m.Predict(t.Context(), x)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// computeDecisions returns each machine's value for one row.
func computeDecisions(m *Model, row []float64) []float64 {
	var p predictor
	p.computeDecisionValues(m, learn.FromRows([][]float64{row}), nil)
	values := make([]float64, len(m.Machines))
	for k := range values {
		values[k] = p.values[k*panelWidth]
	}
	return values
}

// The fixtures are exact optima, and Tolerance allows up to a hundredth from them.
func TestAgreesWithScikitLearn(t *testing.T) {
	var cases []struct {
		Name    string
		Classes int
		X       [][]float64
		Y       []float64
		Fits    []struct {
			Params
			Balanced  bool
			Predicted []float64
			Values    [][]float64
		}
	}
	data, err := os.ReadFile("testdata/fixtures.json")
	if err := errors.Join(err, json.Unmarshal(data, &cases)); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		for k, expected := range c.Fits {
			n := len(c.X) - len(expected.Predicted)
			p := mustNewProblem(t, learn.FromRows(c.X[:n]), c.Y[:n], c.Classes)
			for class, weight := range expected.Weights {
				if expected.Balanced && math.Abs(p.BalancedWeight(class)-weight) > 1e-12 {
					t.Errorf("%s: class %d weighs %v, expected %v", c.Name, class, p.BalancedWeight(class), weight)
				}
			}
			m := mustFit(t, p, expected.Params)
			if actual := mustPredict(t, m, learn.FromRows(c.X[n:])).Y; !floats.EqualApprox(actual, expected.Predicted, 5e-3) {
				t.Errorf("%s, fit %d: predicted %v, expected %v", c.Name, k, actual, expected.Predicted)
			}
			for i, row := range c.X[n:] {
				if actual := computeDecisions(m, row); !floats.EqualApprox(actual, expected.Values[i], 1e-2) {
					t.Errorf("%s, fit %d, row %d: values %v, expected %v", c.Name, k, i, actual, expected.Values[i])
				}
			}
		}
	}
}

// checkOptimal checks the KKT conditions in float64, with a kernel of its own.
func checkOptimal(t *testing.T, x learn.Matrix, targets, beta, lo, hi []float64, bias float64, params Params) {
	t.Helper()
	if sum := floats.Sum(beta); math.Abs(sum) > 1e-9*params.C {
		t.Fatalf("the coefficients sum to %v", sum)
	}
	const slack = 1.2 * Tolerance
	for i, b := range beta {
		residual := targets[i] - bias
		for j, other := range beta {
			if other == 0 {
				continue
			}
			if d := floats.Distance(x.Row(i), x.Row(j), 2); params.Linear {
				residual += other * d * d / 2
			} else {
				residual -= other * math.Exp(-params.Gamma*d*d)
			}
		}
		most, least := params.Epsilon, -params.Epsilon
		if b > 0 {
			least = most
		} else if b < 0 {
			most = least
		}
		if b < lo[i] || b > hi[i] || b < hi[i] && residual > most+slack || b > lo[i] && residual < least-slack {
			t.Fatalf("%d rows, %+v: row %d has coefficient %v and residual %v", x.Rows, params, i, b, residual)
		}
	}
}

func TestSolutionsAreOptimal(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for seed := range uint64(120) {
		n, classes := 2+rng.IntN(70), 2*int(seed%2)
		params := Params{Kernel: Kernel{seed%5 == 0, math.Exp(6*rng.Float64() - 4)}, C: math.Exp(8*rng.Float64() - 5)}
		if seed < 10 {
			n = 600 // Enough to shrink.
		} else if seed < 12 {
			n, params.C = denseRows+300, 2
		}
		if classes == 0 && seed%3 > 0 {
			params.Epsilon = rng.Float64()
		}
		dims := 1 + rng.IntN(6)
		if seed == 1 || seed == 3 {
			dims, params.Gamma, params.C = wideDims, 1e-4, 1000
		}
		x, y := generateNoisyData(seed, n, dims, classes)
		copy(x.Row(n-1), x.Row(0)) // Equal rows have no curvature between them.
		p, s := mustNewProblem(t, x, y, classes), new(solver)
		m := p.newModel(&p.points, 1)
		m.Kernel = params.Kernel
		if status, err := p.fitMachine(t.Context(), s, &params, m, 0, nil); status != Converged || err != nil {
			t.Fatal(seed, status, err)
		}
		for i := range y {
			if classes > 0 {
				y[i] = labelOf(y[i] == 0)
			}
		}
		bias := m.Machines[0].Bias
		for i := 0; params.Linear && i < n; i++ { // checkOptimal's kernel is half the negated squared distance.
			distance := floats.Distance(x.Row(i), p.center, 2)
			bias += s.beta[i] * distance * distance / 2
		}
		checkOptimal(t, x, y, s.beta, s.lo, s.hi, bias, params)
	}
}

func TestLargeTargetsConverge(t *testing.T) {
	x, y := generateNoisyData(1, 200, 2, 0)
	small := mustPredict(t, mustFit(t, mustNewProblem(t, x, y, 0), Params{C: 10, Epsilon: 0.1}), x).Y
	floats.Scale(1e6, y)
	floats.AddConst(1e9, y)
	for i, actual := range mustPredict(t, mustFit(t, mustNewProblem(t, x, y, 0), Params{C: 1e7, Epsilon: 1e5}), x).Y {
		if math.Abs((actual-1e9)/1e6-small[i]) > 5e-3 {
			t.Fatalf("row %d: %v, against %v on the small scale", i, actual, small[i])
		}
	}
}

func TestHugeCostStopsAtTheCap(t *testing.T) {
	x, y := generateNoisyData(1, 30, 1, 2)
	m, status, err := mustNewProblem(t, x, y, 2).Fit(t.Context(), Params{Kernel: Kernel{Gamma: 0.1}, C: 1e12})
	if status != IterationCap || err != nil {
		t.Fatalf("status %v, error %v", status, err)
	}
	if floats.HasNaN(mustPredict(t, m, x).Confidence.Data) {
		t.Error("the model predicts NaN")
	}
}

// countdownContext is a context that ends after so many looks at it.
type countdownContext struct {
	context.Context
	left *int
}

func (c countdownContext) Err() error {
	*c.left--
	if *c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellingStopsAFit(t *testing.T) {
	x, y := generateNoisyData(1, 100, 1, 2)
	p, params, left := mustNewProblem(t, x, y, 2), Params{C: 1e12}, 10
	ctx := countdownContext{t.Context(), &left}
	if _, _, err := p.Fit(ctx, params); !errors.Is(err, context.Canceled) || left < -5 {
		t.Errorf("error %v, %d looks too late", err, -left)
	}
	left = 10
	if _, _, err := p.FitTransductive(ctx, params, x, computePrior(p), Annealing{1, 10}); !errors.Is(err, context.Canceled) || left < -5 {
		t.Errorf("transductive: error %v, %d looks too late", err, -left)
	}
}

func TestConfidenceFollowsTheLabel(t *testing.T) {
	for seed := range uint64(40) {
		present := 1 + int(seed%5)
		x, y := generateNoisyData(seed, 3*present, 2, present)
		floats.AddConst(1, y) // The first and the last class have no row.
		test, _ := generateNoisyData(seed+100, 70, 2, present)
		test.Data[0], test.Data[3] = math.MaxFloat64, -math.MaxFloat64
		params := Params{Kernel: Kernel{Linear: seed%2 == 0}, C: math.Pow(10, float64(seed%7)-4)}
		out := mustPredict(t, mustFit(t, mustNewProblem(t, x, y, present+2), params), test)
		for i, class := range out.Y {
			row := out.Confidence.Row(i)
			if floats.MaxIdx(row) != int(class) || !(math.Abs(floats.Sum(row)-1) < 1e-12) || row[0] != 0 || row[present+1] != 0 {
				t.Fatalf("seed %d: class %v with confidence %v", seed, class, row)
			}
		}
	}
}

func TestConfidenceRanksAsTheDecisionValueDoes(t *testing.T) {
	x, y := generateNoisyData(1, 40, 1, 2)
	m := mustFit(t, mustNewProblem(t, x, y, 2), Params{Kernel: Kernel{Linear: true}, C: 1})
	far := learn.Matrix{Rows: 9, Cols: 1, Data: []float64{-1001, -1000, -50, 0, 1, 2, 50, 1000, 1001}}
	second := mustPredict(t, m, far).Confidence.TakeCols([]int{1}).Data
	if !slices.IsSorted(second) || len(slices.Compact(second)) != far.Rows {
		t.Errorf("confidences %v do not rise strictly", second)
	}
}

func TestTrialIsFitAndPredict(t *testing.T) {
	for _, c := range []struct{ rows, held, classes int }{{1, 1, 0}, {20, 10, 0}, {300, 70, 2}, {90, 0, 3}, {90, 33, 4}, {2100, 2100, 2}} {
		x, y := generateNoisyData(1, c.rows, 3, c.classes)
		test, _ := generateNoisyData(2, c.held, 3, c.classes)
		p := mustNewProblem(t, x, y, c.classes)
		trial := p.NewFold(test).NewTrial()
		for _, params := range []Params{
			{C: 5, Epsilon: 0.01}, {Kernel: Kernel{Linear: true}, C: 0.1}, {Kernel: Kernel{Gamma: 900}, C: 2, Epsilon: 0.3}, {C: 5, Epsilon: 0.01},
		} {
			expected := mustPredict(t, mustFit(t, p, params), test)
			actual := learn.Prediction{Y: slices.Repeat([]float64{9}, c.held), Confidence: expected.Confidence}
			actual.Confidence.Data = slices.Repeat([]float64{9}, len(expected.Confidence.Data))
			if _, err := trial.Run(t.Context(), &params, actual); err != nil || !slices.Equal(actual.Y, expected.Y) || !slices.Equal(actual.Confidence.Data, expected.Confidence.Data) {
				t.Errorf("%+v, %+v: the trial differs, error %v", c, params, err)
			}
		}
	}
}

func TestTrialDoesNotAllocate(t *testing.T) {
	for _, classes := range []int{0, 3} {
		x, y := generateNoisyData(1, 40, 5, classes)
		trial := mustNewProblem(t, x, y, classes).NewFold(x).NewTrial()
		ctx, params, out := t.Context(), &Params{C: 10}, learn.Prediction{Y: make([]float64, x.Rows)}
		// The least of several, since the race detector makes a sync.Pool forget.
		least := math.Inf(1)
		for range 20 {
			least = min(least, testing.AllocsPerRun(1, func() { _, _ = trial.Run(ctx, params, out) }))
		}
		if least > 0 {
			t.Errorf("%d classes: %v allocations", classes, least)
		}
	}
}

func TestLimitsAreEnforced(t *testing.T) {
	x, y := generateNoisyData(1, 300, 2, 300)
	if _, err := NewProblem(x, y, 300); !errors.Is(err, ErrClasses) {
		t.Errorf("300 classes: %v", err)
	}
	y[5] = -1e13
	if _, err := NewProblem(x, y, 0); !reflect.DeepEqual(err, &RangeError{-1}) {
		t.Errorf("a huge target: %v", err)
	}
	x.Row(7)[1] = 1e30
	if _, err := NewProblem(x, y, 0); !reflect.DeepEqual(err, &RangeError{1}) {
		t.Errorf("a huge feature: %v", err)
	}
}

func TestCorruptModelsAreRejected(t *testing.T) {
	x, y := generateNoisyData(1, 30, 2, 3)
	for name, damage := range map[string]func(*Model){
		"row":      func(m *Model) { m.Machines[1].Rows[0] = 1 << 20 },
		"weights":  func(m *Model) { m.Machines[0].Weights = nil },
		"vectors":  func(m *Model) { m.Vectors = m.Vectors[1:] },
		"centre":   func(m *Model) { m.Center = nil },
		"class":    func(m *Model) { m.Machines[2].Against = 3 },
		"machines": func(m *Model) { m.Machines = nil },
	} {
		m := mustFit(t, mustNewProblem(t, x, y, 3), Params{C: 1})
		damage(m)
		if _, err := m.Predict(t.Context(), x); err == nil {
			t.Errorf("a corrupt %s was not detected", name)
		}
	}
}
