package svm

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"assay/learn"
)

// computePrior returns each class's fraction of the labelled rows.
func computePrior(p *Problem) (prior []float64) {
	for _, members := range p.members {
		prior = append(prior, float64(len(members))/float64(len(p.y)))
	}
	return prior
}

func mustFitTransductive(t testing.TB, p *Problem, params Params, unlabelled learn.Matrix) *Model {
	t.Helper()
	m, status, err := p.FitTransductive(t.Context(), params, unlabelled, computePrior(p), Annealing{1, 10})
	if err != nil || status != Converged {
		t.Fatalf("status %v, error %v", status, err)
	}
	return m
}

func computeAccuracy(t testing.TB, m *Model, x learn.Matrix, y []float64) float64 {
	right := 0.0
	for i, class := range mustPredict(t, m, x).Y {
		if class == y[i] {
			right++
		}
	}
	return right / float64(len(y))
}

// The rows lie along the lines y = 1 and y = -1. The two labelled ones alone put the
// boundary at x + y = 0, which cuts both lines, so the pool starts with wrong labels.
// The widest margin of any balanced labelling is that of f = y.
func TestTransductionFindsTheGapBetweenTwoLines(t *testing.T) {
	p := mustNewProblem(t, learn.FromRows([][]float64{{1, 1}, {-1, -1}}), []float64{0, 1}, 2)
	var unlabelled [][]float64
	for x := -1.5; x <= 1.5; x += 0.25 {
		unlabelled = append(unlabelled, []float64{x, 1}, []float64{x, -1})
	}
	params := Params{Kernel: Kernel{Linear: true}, C: 10}
	alone, helped := mustFit(t, p, params), mustFitTransductive(t, p, params, learn.FromRows(unlabelled))
	for _, row := range unlabelled {
		if actual := computeDecisions(alone, row)[0]; math.Abs(actual-(row[0]+row[1])/2) > 2e-3 {
			t.Errorf("without the pool, f%v = %v", row, actual)
		}
		if actual := computeDecisions(helped, row)[0]; math.Abs(actual-row[1]) > 2e-3 {
			t.Errorf("with the pool, f%v = %v", row, actual)
		}
	}
}

func generateMoons(rng *rand.Rand, n int) (learn.Matrix, []float64) {
	x, y := learn.NewMatrix(n, 2), make([]float64, n)
	for i := range y {
		sin, cos := math.Sincos(math.Pi * rng.Float64())
		y[i] = float64(i % 2)
		if y[i] == 1 {
			sin, cos = 0.5-sin, 1-cos
		}
		copy(x.Row(i), []float64{cos + 0.08*rng.NormFloat64(), sin + 0.08*rng.NormFloat64()})
	}
	return x, y
}

func TestTransductionBeatsSVCOnTwoMoons(t *testing.T) {
	const draws = 20
	var alone, helped float64
	for seed := range uint64(draws) {
		rng := rand.New(rand.NewPCG(seed, 2))
		x, y := generateMoons(rng, 6)
		unlabelled, _ := generateMoons(rng, 300)
		test, truth := generateMoons(rng, 300)
		p, params := mustNewProblem(t, x, y, 2), Params{Kernel: Kernel{Gamma: 4}, C: 10}
		alone += computeAccuracy(t, mustFit(t, p, params), test, truth) / draws
		helped += computeAccuracy(t, mustFitTransductive(t, p, params, unlabelled), test, truth) / draws
	}
	t.Logf("accuracy %.3f alone, %.3f with the pool", alone, helped)
	if helped < alone+0.03 {
		t.Fail()
	}
}

// After all its warm starts, the search must hold the optimum for its last labels,
// in the ratio that it was given, with no pair left to swap.
func TestTransductionEndsAtALocalOptimum(t *testing.T) {
	for seed, n := range []int{21, 60, 400, 900, denseRows + 100} {
		const labelled = 20
		x, y := generateNoisyData(uint64(seed), n, 2, 2)
		params, positives := Params{Kernel: Kernel{Gamma: 0.5}, C: 3}, (n-labelled)*2/5
		search := transduction{solver: new(solver), labelled: labelled, labels: make([]float64, n)}
		search.resetProblem(&mustNewProblem(t, x, y, 2).points, params.Kernel, 0)
		for i := range labelled {
			search.labels[i] = labelOf(y[i] == 0)
		}
		if status, err := search.run(t.Context(), params.C, positives, Annealing{0.5, 6}); status != Converged || err != nil {
			t.Fatal(status, err)
		}
		lo, hi, worst := make([]float64, n), make([]float64, n), map[float64]float64{}
		for i, label := range search.labels {
			lo[i], hi[i] = signedBounds(label, params.C)
			if i >= labelled {
				lo[i], hi[i] = signedBounds(label, params.C/2)
				worst[label] = max(worst[label], 1-label*(search.decisionValue(int32(i))+search.computeBias()))
				positives -= int(max(label, 0))
			}
		}
		checkOptimal(t, x, search.labels, search.beta, lo, hi, search.computeBias(), params)
		if positives != 0 || min(worst[1], worst[-1]) > 0 && worst[1]+worst[-1] > 2+Tolerance {
			t.Errorf("%d rows: %d positive labels missing, worst slacks %v", n, positives, worst)
		}
	}
}

func TestTransductionWithThreeClassesOrNoPool(t *testing.T) {
	x, y := generateNoisyData(1, 30, 2, 3)
	unlabelled, truth := generateNoisyData(2, 300, 2, 3)
	p, params := mustNewProblem(t, x, y, 4), Params{C: 1}
	// Unit normals two apart allow 0.79 at best.
	if actual := computeAccuracy(t, mustFitTransductive(t, p, params, unlabelled), unlabelled, truth); actual < 0.7 {
		t.Errorf("accuracy %v", actual)
	}
	if !reflect.DeepEqual(mustFitTransductive(t, p, params, learn.Matrix{Cols: 2}), mustFit(t, p, params)) {
		t.Error("an empty pool changes the fit")
	}
}

// The labelled rows are balanced, but the gap in the pool lies after its first fifth.
func TestTransductionFollowsTheGivenPrior(t *testing.T) {
	p := mustNewProblem(t, learn.FromRows([][]float64{{0}, {10}}), []float64{0, 1}, 2)
	unlabelled := learn.FromRows([][]float64{{0.5}, {1}, {4}, {4.3}, {4.6}, {6}, {7}, {8}, {9}, {9.5}})
	m, _, err := p.FitTransductive(t.Context(), Params{Kernel: Kernel{Linear: true}, C: 100}, unlabelled, []float64{0.2, 0.8}, Annealing{1, 10})
	if err != nil {
		t.Fatal(err)
	}
	if actual := computeAccuracy(t, m, unlabelled, []float64{0, 0, 1, 1, 1, 1, 1, 1, 1, 1}); actual != 1 {
		t.Errorf("accuracy on the pool is %v, expected 1", actual)
	}
}
