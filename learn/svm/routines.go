package svm

//go:generate go run -C ../../tools ./svm -pkg svm -out ../learn/svm/vector_amd64.s -stubs ../learn/svm/vector_amd64.go
//go:generate go run -C ../../tools ./neon ../learn/svm/vector_amd64.s

// routines is the inner loops for one instruction set. Every set gives the bits of
// the portable one, since each lane holds a row and does that row's arithmetic in
// order. The assembly checks no bounds.
type routines struct {
	name       string
	distances  func(dst []float32, stride int, rows, panel []float32, dims int)
	exps       func(dst, src []float32, factor float32)
	accumulate func(sums []float64, k []float32, stride int, rows []int32, weights []float64)
	smo        func(k, grad, up, down []float32, beta, lo, hi []float64, stride, limit int, mask uint32, diagonal, epsilon, tolerance float32) int
}

var portable = routines{"portable", distancesGo, expsGo, accumulateGo, smoGo}

// simd is the fastest set that this CPU has.
var simd = listSupportedRoutines()[0]

// barrier is an offset that keeps a row from being chosen. An infinity would turn
// into NaN when a row's number is put in its low bits.
const barrier = 0x1p120

// The assembly reads these variables too.
var (
	// expTerms is a least-squares fit to 2**x on [-1/2, 1/2], good to 2e-8.
	expTerms = [7]float32{0.00015370705, 0.0013399848, 0.009618374, 0.05550329, 0.24022648, 0.6931472, 1}
	// Kernel values stop at 2**expFloor, far above the slow denormal numbers.
	expFloor   float32 = -48
	expRounder float32 = 0x1.8p23

	// tau stands in for the curvature between two equal rows.
	tau float32 = 1e-12
	// boundSlack lets a coefficient that stops a rounding error short reach its bound.
	boundSlack = 1 + 0x1p-40
	barriers   = [2]float32{-barrier, barrier}
)

// laneNumbers is for the assembly.
var laneNumbers = [17]int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16} //nolint:unused
