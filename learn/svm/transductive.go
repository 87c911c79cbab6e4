package svm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"assay/learn"
)

// Annealing says how the cost C* of an unlabelled row rises.
type Annealing struct {
	// Weight is the last C* as a multiple of C.
	Weight float64
	// C* doubles from each of the Steps to the next.
	Steps int
}

// swapRounds bounds the refits at one C*. Each lowers the objective, so they end
// long before, unless the solver's tolerance lets them go in a circle.
const swapRounds = 1000

// FitTransductive learns a classifier that keeps its boundary away from the rows of
// unlabelled as well (Joachims, 1999). More than two classes get a machine each, against
// the rest. prior holds each class's fraction of those rows. With no such rows it is Fit.
// It takes no Weights.
func (p *Problem) FitTransductive(ctx context.Context, params Params, unlabelled learn.Matrix, prior []float64, annealing Annealing) (*Model, Status, error) {
	if unlabelled.Rows == 0 || len(p.present) < 2 {
		return p.Fit(ctx, params)
	}
	if err := p.checkRange(unlabelled); err != nil {
		return nil, 0, err
	}
	var all, centered points
	centered.copyCentered(unlabelled, p.center)
	all.reset(p.points.n+unlabelled.Rows, unlabelled.Cols)
	copy(all.rows, p.points.rows)
	copy(all.rows[p.points.n*all.dims:], centered.rows[:unlabelled.Rows*all.dims])
	all.packPanels()

	machines, against := len(p.present), Rest
	if machines == 2 {
		machines, against = 1, p.present[1]
	}
	m := p.newModel(&all, machines)
	m.Kernel = p.resolveKernel(&params)
	status, err := m.fitMachines(ctx, func(s *solver, k int) (Status, error) {
		machine := &m.Machines[k]
		machine.For, machine.Against = p.present[k], against
		s.resetProblem(&all, m.Kernel, 0)
		t := transduction{solver: s, labelled: p.points.n, labels: make([]float64, all.n)}
		for i, class := range p.y {
			t.labels[i] = labelOf(int(class) == machine.For)
		}
		status, err := t.run(ctx, params.C, int(math.Round(prior[machine.For]*float64(unlabelled.Rows))), annealing)
		machine.readSolution(s, nil)
		return status, err
	})
	return m, status, err
}

// transduction is one machine's search for the pool's labels. The pool's rows follow
// the labelled ones. Every refit starts from the last solution, and all of them
// share one iteration cap.
type transduction struct {
	*solver
	labelled int
	// labels holds ±1, or 0 for a row that has none yet.
	labels []float64
	// positive and negative list the pool's rows of each label that may be swapped.
	positive, negative []int32
}

func (t *transduction) run(ctx context.Context, c float64, positives int, annealing Annealing) (Status, error) {
	for i, label := range t.labels {
		lo, hi := signedBounds(label, c)
		if i >= t.labelled {
			lo, hi = 0, 0
		}
		t.initializeRow(i, label, lo, hi)
	}
	if status, err := t.solve(ctx, Tolerance); status != Converged || err != nil {
		return status, err
	}
	t.assignInitialLabels(positives)
	for step := range annealing.Steps {
		t.raiseCost(math.Ldexp(c*annealing.Weight, step+1-annealing.Steps))
		// The earlier steps only determine labels, which needs fewer digits.
		tolerance := 10 * Tolerance
		if step == annealing.Steps-1 {
			tolerance = Tolerance
		}
		if status, err := t.solveAndSwap(ctx, tolerance); status != Converged || err != nil {
			return status, err
		}
	}
	return Converged, nil
}

// solveAndSwap solves and swaps in turn, until no pair is left to swap.
func (t *transduction) solveAndSwap(ctx context.Context, tolerance float64) (Status, error) {
	for range swapRounds {
		if status, err := t.solve(ctx, tolerance); status != Converged || err != nil || !t.swapLabels(tolerance) {
			return status, err
		}
	}
	_, err := t.solve(ctx, tolerance)
	return IterationCap, err
}

// raiseCost doubles the pool's cost, to the one given. Where most support vectors sit at
// their bounds, most will follow them. Doubling every coefficient then saves an
// iteration for each, and the gradient follows without the kernel.
func (t *transduction) raiseCost(cost float64) {
	bounded, free := 0, 0
	for i := t.labelled; i < t.n; i++ {
		if t.up[i] == t.down[i] {
			free++
		} else if t.beta[i] != 0 {
			bounded++
		}
		t.lo[i], t.hi[i] = signedBounds(t.labels[i], cost)
	}
	if bounded > 4*free {
		t.doubleCoefficients()
	}
	for i := range t.n {
		t.setBounds(i, t.lo[i], t.hi[i])
	}
}

// doubleCoefficients doubles the coefficients, as far as their bounds and their zero sum allow.
func (t *transduction) doubleCoefficients() {
	excess := 0.0
	for i, label := range t.labels {
		t.beta[i], t.grad[i] = 2*t.beta[i], 2*t.grad[i]-label
		excess += t.beta[i]
	}
	shift := func(i int, decrease float64) {
		t.recordDecrease(i, decrease)
		t.beta[i], excess = t.beta[i]-decrease, excess-decrease
	}
	for i, beta := range t.beta[:t.labelled] {
		shift(i, beta-max(t.lo[i], min(beta, t.hi[i])))
	}
	for i := t.n - 1; i >= 0 && excess != 0; i-- {
		shift(i, max(min(t.beta[i], 0), min(excess, max(t.beta[i], 0))))
	}
}

// decisionValue is row i's decision value, without the bias.
func (t *transduction) decisionValue(i int32) float64 { return t.labels[i] - t.grad[i] }

// compareRows orders rows by value, and then by number.
func (t *transduction) compareRows(i, j int32) int {
	if a, b := t.decisionValue(i), t.decisionValue(j); a < b {
		return -1
	} else if a > b {
		return 1
	}
	return cmp.Compare(i, j)
}

func (t *transduction) relabel(i int, label float64) {
	t.grad[i] += label - t.labels[i]
	t.labels[i] = label
}

// assignInitialLabels gives the positive label to so many rows, those with the greatest values.
func (t *transduction) assignInitialLabels(positives int) {
	t.isSelected, t.scores, t.working = resize(t.isSelected, t.n), resize(t.scores, t.n), t.working[:0]
	for i := range t.n {
		t.isSelected[i], t.scores[i] = i < t.labelled, t.decisionValue(int32(i))
	}
	t.addTopRows(positives)
	for i := t.labelled; i < t.n; i++ {
		t.relabel(i, labelOf(t.isSelected[i]))
	}
	t.working = t.working[:0]
}

// swapLabels exchanges the labels of opposite rows whose slacks are positive and sum to
// more than 2, the worst with the worst. It reports whether there were any.
//
// The sum exceeds 2 just when the positive row has the lower value.
func (t *transduction) swapLabels(tolerance float64) bool {
	bias := t.computeBias()
	lowest, highest := math.Inf(1), math.Inf(-1)
	t.positive, t.negative = t.positive[:0], t.negative[:0]
	for i := int32(t.labelled); int(i) < t.n; i++ {
		switch value := t.decisionValue(i); {
		case t.labels[i]*(value+bias) >= 1:
		case t.labels[i] > 0:
			t.positive, lowest = append(t.positive, i), min(lowest, value)
		default:
			t.negative, highest = append(t.negative, i), max(highest, value)
		}
	}
	t.positive = slices.DeleteFunc(t.positive, func(i int32) bool { return t.decisionValue(i) >= highest })
	t.negative = slices.DeleteFunc(t.negative, func(i int32) bool { return t.decisionValue(i) <= lowest })
	slices.SortFunc(t.positive, t.compareRows)
	slices.SortFunc(t.negative, t.compareRows)
	slices.Reverse(t.negative)

	swapped := false
	for k := range min(len(t.positive), len(t.negative)) {
		i, j := int(t.positive[k]), int(t.negative[k])
		if t.decisionValue(int32(j))-t.decisionValue(int32(i)) <= tolerance {
			break
		}
		// Each row takes the other's coefficient and bounds, which keeps the sum at zero.
		t.recordDecrease(i, t.beta[i]-t.beta[j])
		t.recordDecrease(j, t.beta[j]-t.beta[i])
		t.beta[i], t.beta[j] = t.beta[j], t.beta[i]
		cost := t.hi[i]
		t.setBounds(i, -cost, 0)
		t.setBounds(j, 0, cost)
		t.relabel(i, -1)
		t.relabel(j, 1)
		swapped = true
	}
	return swapped
}
