package svm

import (
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"testing"

	"assay/internal/par"
)

func useRoutines(t *testing.T, set routines) {
	old := simd
	simd = set
	t.Cleanup(func() { simd = old })
}

// A fit passes through every routine, and any differing bit changes its path.
func TestSameBitsForEveryRoutineAndWorkerCount(t *testing.T) {
	results := func(workers int) (all []any) {
		ctx, rng := par.WithLimit(t.Context(), workers), rand.New(rand.NewPCG(1, 1))
		for seed := range uint64(150) {
			n, classes := 1+rng.IntN(70), []int{0, 0, 2, 3}[seed%4]
			params := Params{
				Kernel: Kernel{seed%7 == 6, math.Exp2(20*rng.Float64() - 10)},
				C:      math.Exp2(14*rng.Float64() - 8), Epsilon: float64(seed%3) * rng.Float64() / 4,
			}
			if seed < 3 {
				n, params = []int{500, 700, denseRows + 99}[seed], Params{C: 1, Epsilon: 0.1}
			}
			x, y := generateNoisyData(seed, n, 1+rng.IntN(7), classes)
			p := mustNewProblem(t, x, y, classes)
			m, _, err := p.Fit(ctx, params)
			if classes > 0 && seed%5 == 0 {
				unlabelled, _ := generateNoisyData(seed+1, 150, x.Cols, classes)
				m, _, err = p.FitTransductive(ctx, params, unlabelled, computePrior(p), Annealing{1, 5})
			}
			if err != nil {
				t.Fatal(err)
			}
			out, err := m.Predict(ctx, x)
			all = append(all, m, out, err)
		}
		return all
	}
	expected := results(1)
	for k, set := range listSupportedRoutines() {
		useRoutines(t, set)
		if !reflect.DeepEqual(results(2+3*k), expected) {
			t.Errorf("%s differs from %s on one core", set.name, listSupportedRoutines()[0].name)
		}
	}
}

func TestExpsAreAccurate(t *testing.T) {
	src := make([]float32, 100*panelWidth)
	for i := range src {
		src[i] = float32(i) / 41
	}
	src[1], src[2] = float32(math.Inf(1)), 1e-40
	for _, set := range listSupportedRoutines() {
		dst := make([]float32, len(src))
		set.exps(dst, src, -1)
		for i, x := range src {
			if expected := math.Exp2(float64(max(-x, expFloor))); !(math.Abs(float64(dst[i])/expected-1) < 1.5e-7) || dst[0] != 1 {
				t.Fatalf("%s: 2**%v = %v, expected %v", set.name, -x, dst[i], expected)
			}
		}
	}
}

func TestFMA32RoundsOnce(t *testing.T) {
	wide := func(v float32) *big.Float { return big.NewFloat(float64(v)).SetPrec(400) }
	// Each product lies midway between two float32s, or just beside such a point.
	for _, c := range [][3]float32{
		{1 + 0x1p-12, 1 + 0x1p-12, 0x1p-80}, {1 + 0x1p-12, 1 + 0x1p-12, -0x1p-80}, {1 + 0x1p-12, 1 + 0x1p-12, 0},
		{1 + 0x1p-23, 0x1p-24 - 0x1p-47, 1 + 0x1p-23}, {0x1p-75 + 0x1p-98, 0x1p-75 - 0x1p-98, 0x1p-127 + 0x1p-149},
	} {
		exact := wide(c[0])
		expected, _ := exact.Mul(exact, wide(c[1])).Add(exact, wide(c[2])).Float32()
		var actual [1]float32
		fma32(actual[:], &panel32{c[0]}, &panel32{c[1]}, &panel32{c[2]})
		if actual[0] != expected {
			t.Errorf("fma32%x = %x, expected %x", c, actual[0], expected)
		}
	}
}
