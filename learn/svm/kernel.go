package svm

import (
	"math"

	"assay/learn"
)

const (
	// The vector routines take rows a group at a time, and columns a panel at a time.
	groupSize  = 4
	panelWidth = 32
	// blockRows of distances stay in the first cache until they become kernel values.
	blockRows = 64
)

// Kernel is exp(-Gamma |x-z|²), or the dot product if Linear.
//
// A machine's coefficients sum to zero, so -|x-z|²/2 gives the same ones as the dot
// product. The solver uses that, and so needs nothing of its rows but distances.
type Kernel struct {
	Linear bool    `cbor:"Linear"`
	Gamma  float64 `cbor:"Gamma"`
}

// apply turns full panels of squared distances into kernel values.
func (k Kernel) apply(dst, distances []float32) {
	switch {
	case k.Linear:
		for i, d := range distances {
			dst[i] = -0.5 * d
		}
	case len(distances) > 0:
		simd.exps(dst[:len(distances)], distances, -float32(min(k.Gamma*math.Log2E, math.MaxFloat32)))
	}
}

// diagonal is the kernel value of a row with itself.
func (k Kernel) diagonal() float32 {
	if k.Linear {
		return 0
	}
	return 1
}

// computeTile writes, row by row, the kernel values of full groups of rows with a panel.
func (k Kernel) computeTile(dst, rows, panel []float32) {
	dims := len(panel) / panelWidth
	for start, n := 0, len(rows)/dims; start < n; start += blockRows {
		end := min(n, start+blockRows)
		block := dst[start*panelWidth : end*panelWidth]
		simd.distances(block, panelWidth, rows[start*dims:end*dims], panel, dims)
		k.apply(block, block)
	}
}

// points holds rows as float32, in both of the layouts that distances need.
type points struct {
	n, dims int
	// rows is row-major, and padded to full groups.
	rows []float32
	// panels holds panelWidth rows at a time, feature by feature.
	panels []float32
}

// copyCentered copies x, less center. Centring keeps the digits that tell rows apart.
func (p *points) copyCentered(x learn.Matrix, center []float64) {
	p.reset(x.Rows, x.Cols)
	for i := range x.Rows {
		row := p.row(i)
		for d, v := range x.Row(i) {
			row[d] = float32(v - center[d])
		}
	}
}

// gatherRows copies some rows of another set. Like copyCentered, it does not pack the panels.
func (p *points) gatherRows(from *points, rows []int32) {
	p.reset(len(rows), from.dims)
	for i, r := range rows {
		copy(p.row(i), from.row(int(r)))
	}
}

func (p *points) reset(n, dims int) {
	p.n, p.dims, p.rows = n, dims, resize(p.rows, roundUp(n, groupSize)*dims)
	clear(p.rows[n*dims:])
}

// packPanels fills the panels from the rows.
func (p *points) packPanels() {
	p.panels = resize(p.panels, p.stride()*p.dims)
	for start := 0; start < p.n; start += panelWidth {
		panel := p.panel(start)
		if p.n-start < panelWidth {
			clear(panel)
		}
		for c := range min(panelWidth, p.n-start) {
			for d, v := range p.row(start + c) {
				panel[d*panelWidth+c] = v
			}
		}
	}
}

func (p *points) row(i int) []float32 { return p.rows[i*p.dims:][:p.dims] }

// panel returns the panel whose first row is start.
func (p *points) panel(start int) []float32 { return p.panels[start*p.dims:][:panelWidth*p.dims] }

// stride is the number of rows, padded to full panels.
func (p *points) stride() int { return roundUp(p.n, panelWidth) }

// computeDistances writes rows lo to hi-1 of the matrix of squared distances, and returns them.
func (p *points) computeDistances(matrix []float32, lo, hi int) []float32 {
	stride, hi := p.stride(), roundUp(hi, groupSize)
	block := matrix[lo*stride : hi*stride]
	for start := 0; start < p.n; start += panelWidth {
		simd.distances(block[start:], stride, p.rows[lo*p.dims:hi*p.dims], p.panel(start), p.dims)
	}
	return block
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// resize returns n elements of any value, in s's storage if that is large enough.
func resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n)
}
