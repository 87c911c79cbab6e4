package svm

import (
	"context"

	"assay/learn"
)

// maxCachedDistances bounds the distances that a Fold keeps, at 256 KiB a feature and
// 16 MiB in all. Beyond that, fetching them is hardly quicker than computing them.
func maxCachedDistances(dims int) int { return min(dims, 64) << 16 }

// Fold is a Problem and rows to predict, with the distances that all fits share.
type Fold struct {
	problem *Problem
	test    learn.Matrix
	// train has an element for each machine, and held one for each panel of test rows.
	// Those that did not fit are nil.
	train, heldOut [][]float32
}

// NewFold does the work that does not depend on Params.
func (p *Problem) NewFold(test learn.Matrix) *Fold {
	f := &Fold{problem: p, test: test, train: make([][]float32, len(p.pairs))}
	capacity, height := maxCachedDistances(p.points.dims), roundUp(p.points.n, groupSize)
	if required := height * roundUp(test.Rows, panelWidth); required <= capacity {
		capacity -= required
		var heldOut points
		heldOut.copyCentered(test, p.center)
		heldOut.packPanels()
		for start := 0; start < test.Rows; start += panelWidth {
			tile := make([]float32, height*panelWidth)
			simd.distances(tile, panelWidth, p.points.rows, heldOut.panel(start), heldOut.dims)
			f.heldOut = append(f.heldOut, tile)
		}
	}
	var s solver
	for k := range p.pairs {
		p.resetMachine(&s, k, Kernel{}, 0)
		if required := roundUp(s.n, groupSize) * s.stride(); s.canCacheMatrix() && required <= capacity {
			capacity -= required
			f.train[k] = s.computeDistances(make([]float32, required), 0, s.n)
		}
	}
	return f
}

// Trial is one goroutine's scratch space for fitting on a Fold.
type Trial struct {
	fold      *Fold
	model     *Model
	predictor predictor
}

// NewTrial returns scratch space for any number of fits, one after another.
func (f *Fold) NewTrial() *Trial {
	return &Trial{fold: f, model: f.problem.newModel(&f.problem.points, len(f.train))}
}

// Run gives the bits of Fit followed by Predict, whatever ran before. It fills in
// out.Confidence only if that has rows. Once warm, it allocates nothing on a fold
// too small for a second core.
func (t *Trial) Run(ctx context.Context, params *Params, out learn.Prediction) (Status, error) {
	f, worst := t.fold, Converged
	t.model.Kernel = f.problem.resolveKernel(params)
	s := solvers.Get().(*solver)
	defer solvers.Put(s)
	for k, distances := range f.train {
		status, err := f.problem.fitMachine(ctx, s, params, t.model, k, distances)
		if err != nil {
			return status, err
		}
		worst = max(worst, status)
	}
	if f.heldOut == nil {
		return worst, t.model.predictInto(ctx, f.test, out)
	}
	for k, distances := range f.heldOut {
		t.predictor.predictPanel(t.model, f.test, k*panelWidth, distances, out)
	}
	return worst, nil
}
