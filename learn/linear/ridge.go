package linear

import (
	"context"
	"errors"
	"math"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// ChooseL2 stands for a penalty that held-out loss chooses.
const ChooseL2 = -1

// Fit is a model, and how it was chosen.
type Fit struct {
	Model
	// L2 is the ridge penalty, and ComponentCount the number of PLS components.
	L2             float64
	ComponentCount int
	// HeldOut holds each row's scores from a fit without it, if the fit was validated, and
	// NaN for a row that no fold holds out. Readout.Decoder decodes them.
	HeldOut   learn.Matrix
	Converged bool
}

// FitRidge minimizes the weighted mean squared error plus l2 times the squared norm of the
// coefficients of the standardized features. With an l2 of 0 it returns the least-squares fit
// of least norm. Classes are fitted as indicators, with calibrated probabilities.
func FitRidge(ctx context.Context, data supervised.Data, l2 float64) (*Fit, error) {
	standardizer := data.FitStandardizer(false)
	data.X = standardizer.Apply(data.X)
	fit, err := FitReadout(ctx, data, l2)
	if err == nil {
		fit.Standardizer = standardizer
	}
	return fit, err
}

// FitReadout is FitRidge for features of about unit scale. It overwrites data.X, and leaves
// the Standardizer empty.
func FitReadout(ctx context.Context, data supervised.Data, l2 float64) (*Fit, error) {
	if err := checkRank(data.X); err != nil {
		return nil, err
	}
	path, err := newRidgePath(ctx, data)
	if err != nil {
		return nil, err
	}
	fit, decoder := &Fit{L2: l2, Converged: true}, path.targets.Decoder
	if l2 == ChooseL2 || data.ClassCount > 0 {
		candidates := []float64{l2}
		if l2 == ChooseL2 {
			candidates = listPenalties()
		}
		if fit.L2, fit.HeldOut, err = path.choosePenalty(ctx, data, candidates); err != nil {
			return nil, err
		}
		decoder = path.targets.Calibrate(fit.HeldOut)
	}
	weights := vec.Product(ctx, vec.ViewOf(path.shrinkCorrelations(fit.L2)), vec.ViewOf(path.axes))
	fit.Readout = supervised.Readout{Weights: weights, Bias: path.targetMean, Decoder: decoder}
	for k := range weights.Rows {
		fit.Readout.Bias[k] -= vec.Dot(weights.Row(k), path.featureMean)
	}
	return fit, ctx.Err()
}

// listPenalties returns the candidates for l2, from 64 down to 4e-9.
func listPenalties() (penalties []float64) {
	for exponent := 6; exponent >= -28; exponent -= 2 {
		penalties = append(penalties, math.Ldexp(1, exponent))
	}
	return penalties
}

// ridgePath holds the singular value decomposition of the centred, weighted features, from
// which the fit under any penalty follows.
type ridgePath struct {
	targets                 supervised.Targets
	z, y                    learn.Matrix
	featureMean, targetMean []float64
	// axes has a unit row for each nonzero eigenvalue of zᵀz, and correlations is yᵀ z axesᵀ.
	axes, correlations learn.Matrix
	eigenvalues        []float64
}

func newRidgePath(ctx context.Context, data supervised.Data) (*ridgePath, error) {
	p := &ridgePath{targets: data.EncodeTargets(), z: data.X}
	p.y = vec.ViewOf(p.targets.Values).Clone()
	p.featureMean, p.targetMean = centerAndWeight(p.z, p.targets.Weights), centerAndWeight(p.y, p.targets.Weights)
	gram := computeSmallerGram(ctx, p.z)
	eigen, err := vec.DecomposeSymmetric(ctx, gram, gram.Rows)
	if err != nil {
		return nil, err
	}
	rank := eigen.Rank()
	p.eigenvalues, p.axes = eigen.Values[:rank], eigen.Vectors.Slice(0, rank)
	if p.z.Cols > p.z.Rows {
		p.axes = vec.Product(ctx, vec.ViewOf(p.axes), vec.ViewOf(p.z))
		for r, value := range p.eigenvalues {
			vec.Scale(p.axes.Row(r), 1/math.Sqrt(value))
		}
	}
	p.correlations = vec.Product(ctx, vec.ViewOf(vec.Product(ctx, vec.ViewOf(p.y).T(), vec.ViewOf(p.z))), vec.ViewOf(p.axes).T())
	return p, nil
}

// shrinkCorrelations returns the coefficients along the axes.
func (p *ridgePath) shrinkCorrelations(l2 float64) learn.Matrix {
	coefficients := vec.ViewOf(p.correlations).Clone()
	for k := range coefficients.Rows {
		for r, value := range p.eigenvalues {
			coefficients.Row(k)[r] /= math.FMA(l2, float64(p.z.Rows), value)
		}
	}
	return coefficients
}

// choosePenalty returns the first candidate of least held-out loss, and its held-out scores.
func (p *ridgePath) choosePenalty(ctx context.Context, data supervised.Data, candidates []float64) (l2 float64, heldOut learn.Matrix, err error) {
	scores := make([]learn.Matrix, len(candidates))
	for c := range scores {
		scores[c] = p.targets.NewHeldOutScores()
	}
	if data.UsesLeaveOneOut() {
		err = p.leaveOneOut(ctx, candidates, scores)
	} else {
		err = par.For(ctx, len(data.Folds), func(_, f int) error { return p.leaveFoldOut(ctx, data.Folds[f], candidates, scores) })
	}
	best := p.targets.FindLeastLoss(scores)
	return candidates[best], scores[best], err
}

// leaveOneOut divides each residual by one minus the row's leverage.
func (p *ridgePath) leaveOneOut(ctx context.Context, candidates []float64, scores []learn.Matrix) error {
	const batchSize = 384
	n, width := float64(p.z.Rows), p.y.Cols
	inverses, coefficients := learn.NewMatrix(len(candidates), p.axes.Rows), learn.Matrix{Rows: len(candidates) * width, Cols: p.axes.Rows}
	for c, l2 := range candidates {
		coefficients.Data = append(coefficients.Data, p.shrinkCorrelations(l2).Data...)
		for r, value := range p.eigenvalues {
			inverses.Row(c)[r] = 1 / math.FMA(l2, n, value)
		}
	}
	buffers := make([][3]learn.Matrix, par.Limit(ctx))
	// multiplyInto returns a bᵀ in the storage of buffer.
	multiplyInto := func(buffer *learn.Matrix, a, b learn.Matrix) learn.Matrix {
		if buffer.Rows < a.Rows {
			*buffer = learn.NewMatrix(a.Rows, b.Rows)
		}
		vec.Multiply(ctx, buffer.Slice(0, a.Rows), vec.ViewOf(a), vec.ViewOf(b).T())
		return buffer.Slice(0, a.Rows)
	}
	return par.Chunks(ctx, p.z.Rows, batchSize, func(worker, lo, hi int) error {
		projected := multiplyInto(&buffers[worker][0], p.z.Slice(lo, hi), p.axes)
		fitted := multiplyInto(&buffers[worker][1], projected, coefficients)
		for i, v := range projected.Data {
			projected.Data[i] = v * v
		}
		leverages := multiplyInto(&buffers[worker][2], projected, inverses)
		for i := lo; i < hi; i++ {
			w, fittedRow, targets := p.targets.Weights[i], fitted.Row(i-lo), p.targets.Values.Row(i)
			rootWeight, unexplained := math.Sqrt(w), 1-w/n
			for c, leverage := range leverages.Row(i - lo) {
				divisor := (unexplained - leverage) * rootWeight
				if divisor <= 0 { // The fit interpolates this row, so its held-out error is unbounded.
					divisor = 1e-14
				}
				for k, target := range targets {
					scores[c].Data[i*width+k] = target - (p.y.Data[i*width+k]-fittedRow[c*width+k])/divisor
				}
			}
		}
		return nil
	})
}

// leaveFoldOut subtracts the fold's rows from the normal equations. In the basis of the axes
// and the intercept, those of all rows are diagonal.
func (p *ridgePath) leaveFoldOut(ctx context.Context, fold supervised.Fold, candidates []float64, scores []learn.Matrix) error {
	rows, rank, n := fold.RemovedRows(), p.axes.Rows, float64(p.z.Rows)
	design := learn.NewMatrix(len(rows), rank+1)
	vec.Copy(vec.ViewOf(design).Block(0, len(rows), 0, rank), vec.ViewOf(vec.Product(ctx, vec.ViewOf(p.z.TakeRows(rows)), vec.ViewOf(p.axes).T())))
	for r, i := range rows {
		design.Row(r)[rank] = math.Sqrt(p.targets.Weights[i])
	}
	normal, correlations := vec.Gram(ctx, vec.ViewOf(design).T()), learn.NewMatrix(p.y.Cols, rank+1)
	vec.Scale(normal.Data, -1)
	normal.Row(rank)[rank] += n
	vec.Copy(vec.ViewOf(correlations).Block(0, p.y.Cols, 0, rank), vec.ViewOf(p.correlations))
	vec.SubtractProduct(ctx, correlations, vec.ViewOf(p.y.TakeRows(rows)).T(), vec.ViewOf(design))
	workspace := learn.NewMatrix(rank+1, rank+1)
	for c, l2 := range candidates {
		copy(workspace.Data, normal.Data)
		for r, value := range p.eigenvalues {
			workspace.Row(r)[r] += math.FMA(l2, n, value)
		}
		factor, err := vec.FactorCholesky(ctx, workspace)
		coefficients := vec.ViewOf(correlations).Clone()
		switch {
		case errors.Is(err, vec.ErrNotPositiveDefinite):
			clear(coefficients.Data) // The penalty is too small for this fold, so it scores as the mean does.
		case err != nil:
			return err
		default:
			factor.SolveRows(coefficients)
		}
		for r, i := range fold.HeldOut {
			for k, mean := range p.targetMean {
				scores[c].Row(i)[k] = mean + vec.Dot(design.Row(r), coefficients.Row(k))/design.Row(r)[rank]
			}
		}
	}
	return nil
}
