package svm

import "math"

// dual is the one problem that every machine solves, in signed coefficients β:
//
//	minimise β'Kβ/2 - t'β + ε Σ|β|, subject to Σβ = 0 and lo <= β <= hi.
//
// A classifier has t = ±1, ε = 0 and one bound at zero. In a regression β is
// libsvm's α - α*, which halves the number of variables.
//
// Each slice has an element for each row, and spare capacity up to full panels.
type dual struct {
	*points
	epsilon      float32
	beta, lo, hi []float64
	// grad is t - Kβ.
	grad []float64
	// grad+up is the rate at which the objective falls as a coefficient rises, and
	// grad+down the rate at which it rises as the coefficient falls. Each offset is
	// ±ε, or a barrier where the coefficient is at its bound.
	up, down []float32
}

// reset sizes d for some points. Each row must then be set.
func (d *dual) reset(p *points, epsilon float32) {
	n, stride := p.n, p.stride()
	d.points, d.epsilon = p, epsilon
	d.beta, d.lo, d.hi, d.grad = resize(d.beta, stride), resize(d.lo, stride), resize(d.hi, stride), resize(d.grad, stride)
	d.up, d.down = resize(d.up, stride), resize(d.down, stride)
	for i := n; i < stride; i++ {
		d.grad[i], d.up[i], d.down[i] = 0, -barrier, barrier
	}
	d.beta, d.lo, d.hi, d.grad, d.up, d.down = d.beta[:n], d.lo[:n], d.hi[:n], d.grad[:n], d.up[:n], d.down[:n]
}

// initializeRow sets row i to a coefficient of zero.
func (d *dual) initializeRow(i int, target, lo, hi float64) {
	d.beta[i], d.grad[i] = 0, target
	d.setBounds(i, lo, hi)
}

// setBounds gives row i new bounds, which hold its coefficient.
func (d *dual) setBounds(i int, lo, hi float64) {
	beta, up, down := d.beta[i], -d.epsilon, d.epsilon
	if beta < 0 {
		up = down
	} else if beta > 0 {
		down = up
	}
	if beta >= hi {
		up = -barrier
	}
	if beta <= lo {
		down = barrier
	}
	d.lo[i], d.hi[i], d.up[i], d.down[i] = lo, hi, up, down
}

// signedBounds returns the bounds of a classifier's row with label ±1 and cost c.
func signedBounds(label, c float64) (lo, hi float64) {
	if label > 0 {
		return 0, c
	}
	return -c, 0
}

func (d *dual) increaseSlope(i int) float64 { return d.grad[i] + float64(d.up[i]) }
func (d *dual) decreaseSlope(i int) float64 { return d.grad[i] + float64(d.down[i]) }

// findExtremeSlopes returns the greatest rise and the least fall. The solution is optimal
// when the first does not exceed the second.
func (d *dual) findExtremeSlopes() (top, bottom float64) {
	top, bottom = math.Inf(-1), math.Inf(1)
	up, down := d.up[:len(d.grad)], d.down[:len(d.grad)]
	for i, g := range d.grad {
		if rise := g + float64(up[i]); rise > top {
			top = rise
		}
		if fall := g + float64(down[i]); fall < bottom {
			bottom = fall
		}
	}
	return top, bottom
}

// computeBias returns the constant term of a solved machine, by libsvm's rule: the mean
// over the rows strictly between their bounds, or else the middle of its range.
func (d *dual) computeBias() float64 {
	sum, free := 0.0, 0
	for i, up := range d.up {
		if up == d.down[i] {
			sum += d.increaseSlope(i)
			free++
		}
	}
	if free > 0 {
		return sum / float64(free)
	}
	top, bottom := d.findExtremeSlopes()
	return (top + bottom) / 2
}
