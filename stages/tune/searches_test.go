package tune

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/search"
	"assay/runner/stage"
	"assay/runner/stage/stagetest"
)

func decodeSearch(t *testing.T, text string) Search {
	t.Helper()
	s, err := stagetest.Decode[Search](text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func minimize(t *testing.T, s Search, seed uint64, workerCount, dims int, f func(x []float64) float64) search.Result {
	t.Helper()
	env := stage.NewEnv(par.WithLimit(t.Context(), workerCount), 0, nil)
	subtasks, err := stage.NewSubtasks(env, func(_ int, task search.Task) (float64, error) { return f(task.Candidate), nil })
	if err != nil {
		t.Fatal(err)
	}
	r, err := search.Minimize(s.Plan(rand.New(rand.NewPCG(seed, 7))), search.Problem{
		Dims: dims, Parts: 1, Decode: func(point, candidate []float64) { copy(candidate, point) }, Evaluate: subtasks.Run,
	})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func sphere(x []float64) (sum float64) {
	for _, v := range x {
		sum += (v - 0.3) * (v - 0.3)
	}
	return sum
}

func rastrigin(x []float64) (sum float64) {
	for _, u := range x {
		v := 10.24*u - 4
		sum += v*v + 10 - 10*math.Cos(2*math.Pi*v)
	}
	return sum
}

func rosenbrock(x []float64) float64 {
	a, b := 4*x[0]-2, 4*x[1]-2
	return 100*(b-a*a)*(b-a*a) + (1-a)*(1-a)
}

func TestSwarmsFindStandardMinima(t *testing.T) {
	for _, name := range []string{"pso", "ahpso", "qpso", "de"} {
		s := decodeSearch(t, "{use: "+name+", particles: 40, iterations: 200}")
		for i, f := range []func([]float64) float64{sphere, rastrigin, rosenbrock} {
			for seed := range uint64(3) {
				// Rastrigin's other minima are above 0.99.
				r := minimize(t, s, seed, 1, []int{5, 2, 2}[i], f)
				if r.Fitness > 1e-2 || len(r.Curve) != 200 || r.Curve[199] != r.Fitness || floats.Min(r.Curve) != r.Fitness {
					t.Errorf("%s, function %d, seed %d: %v at %v", name, i, seed, r.Fitness, r.Best)
				}
			}
		}
	}
}

// The minimum is away from the centre of the cube, which some update rules favour.
func TestEverySearchBeatsRandomSearchAndStaysInTheCube(t *testing.T) {
	for _, part := range stage.Parts().Implementing(reflect.TypeFor[Search]()) {
		if part.Name == "random" || part.Name == "grid" {
			continue
		}
		s := decodeSearch(t, part.Name)
		plan := s.Plan(nil)
		control, winCount := &RandomSearch{Trials: plan.Points * plan.Iterations}, 0
		for seed := range uint64(20) {
			if minimize(t, s, seed, 1, 4, sphere).Fitness < minimize(t, control, seed, 1, 4, sphere).Fitness {
				winCount++
			}
		}
		if winCount < 17 {
			t.Errorf("%s beats random search for %d of 20 seeds, expected at least 17", part.Name, winCount)
		}
		if !reflect.DeepEqual(minimize(t, s, 1, 1, 2, rastrigin), minimize(t, s, 1, 8, 2, rastrigin)) {
			t.Errorf("%s depends on the number of workers", part.Name)
		}
		allFailed := minimize(t, s, 1, 1, 1, func(x []float64) float64 {
			if !(x[0] >= 0 && x[0] <= 1) {
				t.Fatalf("%s left the cube: %v", part.Name, x)
			}
			return math.NaN()
		})
		if allFailed.Best != nil {
			t.Errorf("%s chose a candidate that failed", part.Name)
		}
	}
}

// scriptedSource is a random source whose Float64 values are given, and then 0.5.
type scriptedSource []float64

func (s *scriptedSource) Uint64() uint64 {
	v := 0.5
	if len(*s) > 0 {
		v, *s = (*s)[0], (*s)[1:]
	}
	return uint64(v * (1 << 53))
}

func TestUpdateRulesMatchWorkedExamples(t *testing.T) {
	// Positions 0.5, 0.4, 0.9 and velocities 0.1, 0.1, -0.1. Every later draw is 0.5.
	start, fitness := scriptedSource{0.5, 0.4, 0.9, 0.75, 0.75, 0.25}, []float64{1, 2, 6}
	for _, c := range []struct {
		options  string
		draws    scriptedSource
		fitness  [][]float64
		expected []float64
	}{
		// v = 0.08, 0.08 + 0.05, and -0.08 - 0.2, which is clipped to -0.2.
		{"use: pso, particles: 3, c1: 1, c2: 1", start, [][]float64{fitness}, []float64{0.58, 0.53, 0.7}},
		// All got worse. v = 0.064 - 0.04 - 0.04, 0.104 - 0.065 - 0.015, and -0.16 + 0.1 - 0.1.
		{"use: pso, particles: 3, c1: 1, c2: 1", start, [][]float64{fitness, {7, 7, 7}}, []float64{0.564, 0.554, 0.54}},
		// The mean is 3, so w = 0.4, 0.65 and 0.9.
		{"use: ahpso, particles: 3, c1: 1, c2: 1, mutation: 0", start, [][]float64{fitness}, []float64{0.54, 0.515, 0.7}},
		// Position, velocity, r1, r2, the mutation draw, the coordinate and its new value.
		{"use: ahpso, particles: 1", scriptedSource{0.5, 0.5, 0.5, 0.5, 0.1, 0, 0.125}, [][]float64{{1}}, []float64{0.125}},
		// mbest = 0.6, p = 0.5, 0.45 and 0.7, and u = 0.5.
		{"use: qpso, particles: 3", start[:3], [][]float64{fitness}, []float64{0.5 + 0.1*math.Ln2, 0.45 + 0.2*math.Ln2, 0.7 + 0.3*math.Ln2}},
		// For the first wolf and leader A = 1 and C = 1.5, so 0.9 - |0.6 - 0.4| replaces 0.9. Elsewhere A = 0.
		{"use: gwo, particles: 3", scriptedSource{0.9, 0.4, 0.5, 0.75, 0.75}, [][]float64{fitness}, []float64{1.6 / 3, 0.6, 0.6}},
		// The spiral with l = 0 gives best + |best - x|.
		{"use: woa, particles: 2", scriptedSource{0.6, 0.4, 0.1, 0.5, 0.1}, [][]float64{{1, 2}}, []float64{0.6, 0.8}},
	} {
		plan := decodeSearch(t, "{"+c.options+"}").Plan(rand.New(&c.draws))
		points := learn.NewMatrix(plan.Points, 1)
		for iteration, f := range slices.Concat([][]float64{nil}, c.fitness) {
			plan.Propose(iteration, points, f)
		}
		if !floats.EqualApprox(points.Data, c.expected, 1e-12) {
			t.Errorf("%s: got %v, expected %v", c.options, points.Data, c.expected)
		}
	}
}

func TestGridVisitsCombinationsInOrder(t *testing.T) {
	var visited []float64
	minimize(t, &Grid{sizes: []int{2, 2}, order: []int{1, 0}}, 1, 1, 2, func(x []float64) float64 {
		visited = append(visited, x...)
		return 0
	})
	if expected := []float64{0.25, 0.25, 0.75, 0.25, 0.25, 0.75, 0.75, 0.75}; !slices.Equal(visited, expected) {
		t.Errorf("visited %v, expected %v", visited, expected)
	}
}

func TestDefaultSpaceSkipsStatedOptionsAndFollowsTheTarget(t *testing.T) {
	_, report := runTune(t, 1, newDataset(t, curvedTarget), "learner: {use: svr, gamma: 0.5}, search: {use: random, trials: 20}")
	if names := report.Table("best").Names(); !slices.Equal(names, []string{"c", "epsilon", "score"}) {
		t.Errorf("searched %v", names)
	}
	_, scaled := runTune(t, 1, newDataset(t, func(a, b float64) float64 { return curvedTarget(a, b) / 4096 }), "learner: {use: svr, gamma: 0.5}, search: {use: random, trials: 20}")
	actual, _ := scaled.Metric("best_score")
	if expected, _ := report.Metric("best_score"); math.Abs(4096*actual/expected-1) > 0.02 {
		t.Errorf("the error on the scaled target is %v, expected %v", 4096*actual, expected)
	}
}

func TestRandomControlHasTheSameBudget(t *testing.T) {
	_, report := runTune(t, 1, newDataset(t, constantTarget), "learner: test-guess, space: {a: {min: 0, max: 100}}, search: {use: pso, particles: 6, iterations: 30}, random_control: true")
	best, _ := report.Metric("best_score")
	control, _ := report.Metric("random_best_score")
	gain, _ := report.Metric("gain_over_random")
	curve := report.Table("convergence").Column("random").Values
	if gain <= 0 || gain != control-best || len(curve) != 30 || curve[29] != control {
		t.Errorf("best %v, control %v, gain %v, control curve %v", best, control, gain, curve)
	}
}
