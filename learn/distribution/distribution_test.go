package distribution

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"
)

func TestAgreesWithSciPy(t *testing.T) {
	data, err := os.ReadFile("testdata/oracle.json")
	if err != nil {
		t.Fatal(err)
	}
	var tables map[string][][]float64
	if err := json.Unmarshal(data, &tables); err != nil {
		t.Fatal(err)
	}
	for name, compute := range map[string]func(a []float64) float64{
		"NormalCDF":            func(a []float64) float64 { return NormalCDF(a[0]) },
		"NormalQuantile":       func(a []float64) float64 { return NormalQuantile(a[0]) },
		"Digamma":              func(a []float64) float64 { return Digamma(a[0]) },
		"ChiSquaredTail":       func(a []float64) float64 { return ChiSquaredTail(a[0], a[1]) },
		"LowerGamma":           func(a []float64) float64 { lower, _ := IncompleteGamma(a[0], a[1]); return lower },
		"FTail":                func(a []float64) float64 { return FTail(a[0], a[1], a[2]) },
		"StudentTails":         func(a []float64) float64 { return StudentTails(a[0], a[1]) },
		"StudentCriticalValue": func(a []float64) float64 { return StudentCriticalValue(a[0], a[1]) },
	} {
		if len(tables[name]) == 0 {
			t.Errorf("the oracle has no rows for %s", name)
		}
		for _, row := range tables[name] {
			arguments, expected := row[:len(row)-1], row[len(row)-1]
			if actual := compute(arguments); !(math.Abs(actual-expected) <= 1e-11*math.Abs(expected)) {
				t.Errorf("%s%v = %v, expected %v", name, arguments, actual, expected)
			}
		}
	}
}

func TestQuantilesInvertTails(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		p, df := math.Exp(-20*rng.Float64()), math.Exp(14*rng.Float64())
		normal, student := NormalCDF(NormalQuantile(p)), StudentTails(df, StudentCriticalValue(df, p))
		if !(math.Abs(normal/p-1) < 1e-12 && math.Abs(student/p-1) < 1e-8) {
			t.Fatalf("p = %v with df = %v became %v and %v", p, df, normal, student)
		}
	}
}

func TestInfiniteAndUndefinedArguments(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for i, c := range [][2]float64{
		{NormalCDF(inf), 1}, {NormalCDF(-inf), 0}, {NormalCDF(nan), nan}, {NormalQuantile(0), -inf}, {NormalQuantile(1), inf}, {NormalQuantile(nan), nan},
		{StudentTails(3, inf), 0}, {StudentTails(3, nan), nan}, {StudentCriticalValue(nan, 0.05), nan}, {ChiSquaredTail(2, inf), 0}, {ChiSquaredTail(2, nan), nan},
	} {
		if c[0] != c[1] && (!math.IsNaN(c[0]) || !math.IsNaN(c[1])) {
			t.Errorf("case %d: got %v, expected %v", i, c[0], c[1])
		}
	}
}
