package stage

import (
	"slices"

	"assay/table"
)

// EstimatePrior returns the fraction of the unlabelled rows that each class is expected to have.
//
// That is its fraction of the real labelled rows, or of all labelled rows if the unlabelled
// ones were resampled too. An inner fold has the prior of the Examples that it came from: it
// keeps all their unlabelled rows, while holding out a group or block skews its own labels.
func (ex *Examples) EstimatePrior() []float64 {
	if len(ex.prior) == len(ex.Classes) {
		return ex.prior
	}
	isReal := func(row table.Row) bool { return !row.Synthetic() }
	countsAll := !slices.ContainsFunc(ex.Rows, isReal) || slices.ContainsFunc(ex.UnlabelledRows, table.Row.Synthetic)
	prior, total := make([]float64, len(ex.Classes)), 0.0
	for i, y := range ex.Y {
		if countsAll || isReal(ex.Rows[i]) {
			prior[int(y)]++
			total++
		}
	}
	for class := range prior {
		prior[class] /= total
	}
	return prior
}

// InheritPrior declares that ex has the unlabelled rows of parent, or a sample of them.
func (ex *Examples) InheritPrior(parent *Examples) {
	if parent.UnlabelledX.Rows > 0 {
		ex.prior = parent.EstimatePrior()
	}
}
