package svm

import (
	"fmt"
	"math"
	"testing"

	"assay/learn/vec"
)

// computePrimal returns the objective that a linear machine minimizes.
func computePrimal(p *Problem, params Params, m *Machine) float64 {
	objective := vec.Dot(m.Weights, m.Weights) / 2
	for i, y := range p.y {
		value := m.Bias
		for j, v := range p.points.row(i) {
			value += m.Weights[j] * float64(v)
		}
		if p.classes == 0 {
			objective += params.C * max(math.Abs(y-value)-params.Epsilon, 0)
		} else {
			objective += params.cost(int(y)) * max(1-labelOf(int(y) == m.For)*value, 0)
		}
	}
	return objective
}

// solveBySMO fits the only machine of p with the solver that other kernels use.
func solveBySMO(t *testing.T, p *Problem, params Params) *Machine {
	var s solver
	machine := &Machine{For: p.pairs[0][0], Against: p.pairs[0][1]}
	rows := p.initializeMachine(&s, &params, params.Kernel, 0)
	status, err := s.solve(t.Context(), Tolerance)
	if status != Converged || err != nil {
		t.Fatalf("SMO stopped with status %d: %v", status, err)
	}
	machine.readSolution(&s, rows)
	return machine
}

func TestLinearSolverAgreesWithSMO(t *testing.T) {
	for seed := range uint64(12) {
		classes := int(seed % 2 * 2)
		params := Params{Kernel: Kernel{Linear: true}, C: math.Pow(10, float64(seed/2%5)-3), Epsilon: float64(seed%3) / 4, Weights: []float64{1, float64(1 + seed%3)}}
		x, y := generateNoisyData(seed, minLinearRows+20*int(seed), 1+int(seed%7), classes)
		p := mustNewProblem(t, x, y, classes)
		m, status, err := p.Fit(t.Context(), params)
		if status != Converged || err != nil {
			t.Fatalf("seed %d: status %d: %v", seed, status, err)
		}
		actual, expected := &m.Machines[0], solveBySMO(t, p, params)
		if ratio := computePrimal(p, params, actual) / computePrimal(p, params, expected); math.Abs(ratio-1) > 1e-4 {
			t.Errorf("seed %d: the objective is %v times that of SMO", seed, ratio)
		}
		for j, weight := range append(expected.Weights, expected.Bias) {
			if v := append(actual.Weights, actual.Bias)[j]; math.Abs(v-weight) > 0.01 {
				t.Errorf("seed %d: parameter %d is %v, expected %v", seed, j, v, weight)
			}
		}
	}
}

// SMO does not converge on most of these, so the test is that no small step lowers the objective.
func TestLinearSolverConvergesAtAnyScale(t *testing.T) {
	for seed := range uint64(60) {
		classes, cost := int(seed%2*2), []float64{1e-12, 1e-3, 1, 1e4, 1e12}[seed/2%5]
		kind := []string{"plain", "scaled", "separable", "collinear", "constant", "rare"}[seed/10%6]
		t.Run(fmt.Sprint(seed, kind, classes, "/", cost), func(t *testing.T) {
			x, y := generateNoisyData(seed, 600, 5, classes)
			for i := range y {
				switch row := x.Row(i); kind {
				case "scaled":
					row[0], row[1] = 1e6*row[0], 1e-3*row[1]
					y[i] *= []float64{1e5, 0, 1}[classes]
				case "separable":
					y[i] = []float64{row[0] - row[1], 0, (1 + labelOf(row[0] > row[1])) / 2}[classes]
				case "collinear":
					row[0] = math.Round(row[0])
					row[1], row[2] = row[0], 0
				case "constant":
					clear(row)
				case "rare":
					y[i] = (1 + labelOf(i == 7)) / 2
				}
			}
			p, params := mustNewProblem(t, x, y, classes), Params{Kernel: Kernel{Linear: true}, C: cost, Epsilon: 0.125}
			m, status, err := p.Fit(t.Context(), params)
			if status != Converged || err != nil {
				t.Fatalf("status %d: %v", status, err)
			}
			machine := &m.Machines[0]
			// A violation of Tolerance may cost each row that much.
			floor := computePrimal(p, params, machine)*(1-1e-6) - cost*Tolerance*float64(x.Rows)
			for _, parameter := range []*float64{&machine.Bias, &machine.Weights[0], &machine.Weights[1], &machine.Weights[4]} {
				original := *parameter
				for _, factor := range []float64{0.9, 1.1} {
					*parameter = original * factor
					if objective := computePrimal(p, params, machine); !(objective >= floor) {
						t.Errorf("a step lowers the objective to %v, below %v", objective, floor)
					}
				}
				*parameter = original
			}
		})
	}
}
