package svm

import (
	"context"
	"fmt"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
)

// Rest is the Against of a Machine that sets one class against all others.
const Rest = -1

// Model is a fitted regression or classifier.
type Model struct {
	Kernel
	// Vectors holds the support vectors less Center, row by row, padded to full groups.
	Center  []float64 `cbor:"Centre"`
	Vectors []float32 `cbor:"Vectors"`
	// Classes is zero for regression. Present lists the classes that had rows.
	Classes  int       `cbor:"Classes"`
	Present  []int     `cbor:"Present"`
	Machines []Machine `cbor:"Machines"`
}

// Machine is one decision function, which is positive for the class For.
type Machine struct {
	For     int     `cbor:"For"`
	Against int     `cbor:"Against"`
	Bias    float64 `cbor:"Bias"`
	// Weights has an element for each of Rows, which number the Vectors. Under a linear
	// kernel it has one for each feature, and there are no Rows.
	Rows    []int32   `cbor:"Rows"`
	Weights []float64 `cbor:"Weights"`
}

// readSolution takes the solution from s, whose points have the given row numbers.
func (m *Machine) readSolution(s *solver, rows []int32) {
	m.Bias, m.Rows, m.Weights = s.computeBias(), m.Rows[:0], m.Weights[:0]
	if !s.kernel.Linear {
		for i, beta := range s.beta {
			if beta != 0 {
				m.Rows, m.Weights = append(m.Rows, rowNumber(rows, i)), append(m.Weights, beta)
			}
		}
		return
	}
	// Σβ(-|x-z|²/2) = x·Σβz - Σβ|z|²/2, since Σβ = 0.
	m.Weights = resize(m.Weights, s.dims)
	clear(m.Weights)
	for i, beta := range s.beta {
		for d, z := range s.row(i) {
			term := float64(beta * float64(z))
			m.Weights[d] += term
			m.Bias -= float64(term * float64(z) / 2)
		}
	}
}

// dropUnusedVectors keeps the Vectors that some machine uses.
func (m *Model) dropUnusedVectors() {
	all := points{dims: len(m.Center), rows: m.Vectors}
	number := make([]int32, len(m.Vectors)/all.dims) // From 1.
	var used []int32
	for _, machine := range m.Machines {
		for k, r := range machine.Rows {
			if number[r] == 0 {
				used = append(used, r)
				number[r] = int32(len(used))
			}
			machine.Rows[k] = number[r] - 1
		}
	}
	var kept points
	kept.gatherRows(&all, used)
	m.Vectors = kept.rows
}

// isValidFor reports whether m is consistent, and takes rows of so many features. A saved Model
// may be corrupt, and the assembly would read wherever its numbers pointed.
func (m *Model) isValidFor(dims int) bool {
	absent := func(class int) bool { return class < 0 || class >= m.Classes }
	if dims == 0 || dims != len(m.Center) || len(m.Vectors)%(groupSize*dims) != 0 || slices.ContainsFunc(m.Present, absent) {
		return false
	}
	for _, machine := range m.Machines {
		if m.Linear && len(machine.Weights) != dims || !m.Linear && len(machine.Weights) != len(machine.Rows) ||
			slices.ContainsFunc(machine.Rows, func(r int32) bool { return r < 0 || int(r) >= len(m.Vectors)/dims }) ||
			m.Classes > 0 && (absent(machine.For) || machine.Against != Rest && absent(machine.Against)) {
			return false
		}
	}
	return m.Classes == 0 && len(m.Machines) == 1 || len(m.Present) == 1 || len(m.Present) > 1 && len(m.Machines) > 0
}

// Width returns the number of values that Predict allocates for each row.
func (m *Model) Width() int { return m.Classes }

// Predict returns a value, or a class and confidences, for each row of x.
func (m *Model) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	if x.Rows == 0 {
		return learn.Prediction{}, nil
	}
	if !m.isValidFor(x.Cols) {
		return learn.Prediction{}, fmt.Errorf("invalid model: the support vector machine of %d features is corrupt, or does not fit rows of %d", len(m.Center), x.Cols)
	}
	out := learn.Prediction{Y: make([]float64, x.Rows)}
	if m.Classes > 0 {
		out.Confidence = learn.NewMatrix(x.Rows, m.Classes)
	}
	return out, m.predictInto(ctx, x, out)
}

func (m *Model) predictInto(ctx context.Context, x learn.Matrix, out learn.Prediction) error {
	workers := make([]predictor, par.Limit(ctx))
	// Enough panels to be worth another core.
	size := panelWidth * (1 + parallelWork/(panelWidth*(len(m.Vectors)+1024)))
	return par.Chunks(ctx, x.Rows, size, func(worker, lo, hi int) error {
		for start := lo; start < hi; start += panelWidth {
			workers[worker].predictPanel(m, x, start, nil, out)
		}
		return nil
	})
}

// predictor is one goroutine's scratch space for predicting.
type predictor struct {
	panel points
	tile  []float32
	// values holds a panel of decision values for each machine.
	values  []float64
	votes   []int
	margins []float64
}

// predictPanel handles the panel of rows from start. distances, unless nil, holds their
// squared distances from each of the Vectors.
func (p *predictor) predictPanel(m *Model, x learn.Matrix, start int, distances []float32, out learn.Prediction) {
	x = x.Slice(start, min(x.Rows, start+panelWidth))
	p.computeDecisionValues(m, x, distances)
	if m.Classes == 0 {
		copy(out.Y[start:], p.values[:x.Rows])
		return
	}
	for c := range x.Rows {
		class := p.countVotes(m, c)
		out.Y[start+c] = float64(class)
		if out.Confidence.Rows > 0 {
			p.computeConfidence(m, class, out.Confidence.Row(start+c))
		}
	}
}

// computeDecisionValues fills in the values for at most a panel of rows.
func (p *predictor) computeDecisionValues(m *Model, x learn.Matrix, distances []float32) {
	p.values, p.tile = resize(p.values, len(m.Machines)*panelWidth), resize(p.tile, len(m.Vectors)/x.Cols*panelWidth)
	switch {
	case m.Linear:
	case distances != nil:
		m.apply(p.tile, distances)
	default:
		p.panel.copyCentered(x, m.Center)
		p.panel.packPanels()
		m.computeTile(p.tile, m.Vectors, p.panel.panels)
	}
	for k := range m.Machines {
		machine, values := &m.Machines[k], p.values[k*panelWidth:][:panelWidth]
		for c := range values {
			values[c] = machine.Bias
		}
		if !m.Linear {
			simd.accumulate(values, p.tile, panelWidth, machine.Rows, machine.Weights)
			continue
		}
		for c := range x.Rows {
			for d, v := range x.Row(c) {
				values[c] += float64(machine.Weights[d] * (v - m.Center[d]))
			}
		}
	}
}

// countVotes returns the class of row c, and notes each class's margin: its worst decision
// value. Between pairs the most wins decide, and then the first class, as in libsvm.
// Against the Rest, the margin does.
func (p *predictor) countVotes(m *Model, c int) int {
	p.votes, p.margins = resize(p.votes, m.Classes), resize(p.margins, m.Classes)
	for _, class := range m.Present {
		p.votes[class], p.margins[class] = 0, math.MaxFloat64
	}
	for k := range m.Machines {
		machine, value := &m.Machines[k], p.values[k*panelWidth+c]
		if math.IsNaN(value) {
			value = 0 // A linear function of features so large that it overflowed.
		}
		value = max(-1e300, min(value, 1e300))
		p.margins[machine.For] = min(p.margins[machine.For], value)
		if machine.Against == Rest {
			continue
		}
		p.margins[machine.Against] = min(p.margins[machine.Against], -value)
		if value > 0 {
			p.votes[machine.For]++
		} else {
			p.votes[machine.Against]++
		}
	}
	best := m.Present[0]
	for _, class := range m.Present[1:] {
		if p.votes[class] > p.votes[best] || m.Machines[0].Against == Rest && p.margins[class] > p.margins[best] {
			best = class
		}
	}
	return best
}

// computeConfidence turns the margins into confidences. The curve 1/2 + m/(2+2|m|) flattens so
// slowly that rows far from the boundary still differ.
func (p *predictor) computeConfidence(m *Model, best int, out []float64) {
	fraction := func(class int) float64 {
		margin := p.margins[class]
		if margin > 0 {
			return 1 - 0.5/(1+margin)
		}
		return 0.5 / (1 - margin)
	}
	clear(out)
	out[best] = fraction(best)
	sum := out[best]
	for _, class := range m.Present {
		if class != best {
			// Where no class beats every other, the votes may go against the margins.
			out[class] = min(fraction(class), out[best]*(1-0x1p-40))
			sum += out[class]
		}
	}
	for class := range out {
		out[class] /= sum
	}
}
