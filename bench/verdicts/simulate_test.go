package main

import "testing"

// TestRates is the short version. It pools the experiments, since each has too few data sets for a rate.
func TestRates(t *testing.T) {
	const nullCount, powerCount = 8, 2
	var falseRate, power float64
	experiments := listExperiments(scenarios)
	for i, e := range experiments {
		f, p, err := e.measureRates(t.Context(), i*nullCount, nullCount, powerCount)
		if err != nil {
			t.Fatal(err)
		}
		falseRate, power = falseRate+f/float64(len(experiments)), power+p/float64(len(experiments))
	}
	if falseRate > maxFalseRate || power < minPower {
		t.Errorf("the false verdict rate is %v and the power %v, expected at most %v and at least %v", falseRate, power, maxFalseRate, minPower)
	}
}
