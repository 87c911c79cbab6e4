package vec

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Each function must agree with its reference closely, and exactly where the reference is free of fused
// operations. The checksum of its results holds it to those bits on the other architectures too.
func TestStandardFunctionsHaveTheBitsOfAMD64(t *testing.T) {
	newRand := func(x float64) *rand.Rand { return rand.New(rand.NewPCG(math.Float64bits(x), 1)) }
	drawSample := func(x float64) []float64 {
		rng := newRand(x)
		values := make([]float64, 2+rng.IntN(40), 64) // This capacity aligns the slice.
		for i := range values {
			values[i] = 1 / rng.Float64()
		}
		return values
	}
	for _, c := range []struct {
		name                string
		function, reference func(float64) float64
		checksum            uint32
	}{
		{"StandardLog", StandardLog, math.Log, 0xb15c4c26},
		{"Log2", Log2, math.Log2, 0xc2102a33},
		{"Log10", Log10, math.Log10, 0x64424c5c},
		{"Sin", Sin, math.Sin, 0xdd447827},
		{"Cos", Cos, math.Cos, 0x2ef70ca1},
		{"Tan", Tan, math.Tan, 0xea76e256},
		{"Hypot", func(x float64) float64 { return Hypot(x, 3) }, func(x float64) float64 { return math.Hypot(x, 3) }, 0xc2da3571},
		{"DrawNormal", func(x float64) float64 { return DrawNormal(newRand(x)) }, func(x float64) float64 { return newRand(x).NormFloat64() }, 0xf2e6d3be},
		{"SumInterleaved", func(x float64) float64 { return SumInterleaved(drawSample(x)) }, func(x float64) float64 { return floats.Sum(drawSample(x)) }, 0xe5a2f49c},
		{"ComputeMoments", func(x float64) float64 {
			values := drawSample(x)
			_, squares := ComputeMoments(values)
			return squares / float64(len(values))
		}, func(x float64) float64 { return stat.PopVariance(drawSample(x), nil) }, 0x2936f2c9},
	} {
		rng, checksum := newRand(0), fnv.New32a()
		xs := []float64{0, math.Copysign(0, -1), 1, 8, 1000, math.Sqrt2 / 2, math.Pi / 2, 1 << 29, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()}
		for range 20000 {
			xs = append(xs, math.Ldexp(DrawNormal(rng), rng.IntN(12)-6), math.Ldexp(DrawNormal(rng), rng.IntN(1900)-900))
		}
		for _, x := range xs {
			actual, expected := c.function(x), c.reference(x)
			if math.IsNaN(actual) && math.IsNaN(expected) {
				continue
			}
			isClose := runtime.GOARCH != "amd64" && math.Abs(actual-expected) <= 1e-14*max(1, math.Abs(expected))
			if math.Float64bits(actual) != math.Float64bits(expected) && !isClose {
				t.Fatalf("%s at %v = %v, expected %v", c.name, x, actual, expected)
			}
			_, _ = checksum.Write(binary.BigEndian.AppendUint64(nil, math.Float64bits(actual))) // It never fails.
		}
		if checksum.Sum32() != c.checksum {
			t.Errorf("%s has checksum %#x, expected %#x", c.name, checksum.Sum32(), c.checksum)
		}
	}
}

func TestStandardLogOfSubnormal(t *testing.T) {
	requireClose(t, "StandardLog", []float64{StandardLog(0x1p-1074) / math.Ln2}, []float64{-1074}, 1e-12)
}
