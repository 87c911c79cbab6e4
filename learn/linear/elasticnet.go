package linear

import (
	"context"
	"math"

	"assay/learn"
	"assay/learn/optimize"
	"assay/learn/scale"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// FitElasticNet minimizes half the weighted mean squared error plus l1 |β|₁ + l2/2 |β|₂², with
// the features and the target standardized. It uses coordinate descent (Friedman, Hastie and
// Tibshirani, 2010). The target is a quantity.
func FitElasticNet(ctx context.Context, data supervised.Data, l1, l2 float64) (*Fit, error) {
	const operationBudget, tolerance = 20_000_000_000, 1e-9
	if err := checkRank(data.X); err != nil {
		return nil, err
	}
	fit, targets := &Fit{L2: l2}, data.EncodeTargets()
	fit.Standardizer = data.FitStandardizer(false)
	x, n := data.X, float64(data.X.Rows)
	fit.Readout = supervised.Readout{Weights: learn.NewMatrix(1, x.Cols), Bias: []float64{0}, Decoder: targets.Decoder}

	coefficients, residuals := fit.Readout.Weights.Data, newResidualState(ctx, x, fit.Standardizer, targets)
	maxSweeps := min(max(operationBudget/(x.Cols*min(x.Rows, x.Cols)), 1000), 100_000)
	// Most sweeps visit only the nonzero coefficients. Convergence is judged on a full one.
	const fullSweepInterval = 16
	isStable := true
	for sweep := 0; sweep < maxSweeps && !fit.Converged && ctx.Err() == nil; sweep++ {
		isFull := isStable || sweep%fullSweepInterval == 0
		isStable = true
		for j, old := range coefficients {
			if old == 0 && !isFull {
				continue
			}
			// A standardized feature has a mean square of 1.
			coefficients[j] = optimize.SoftThreshold(residuals.correlateWith(j)/n+old, l1) / (1 + l2)
			if change := coefficients[j] - old; change != 0 {
				vec.AddScaled(residuals.values, -change, residuals.updates.Row(j))
				isStable = isStable && math.Abs(change) <= tolerance
			}
		}
		fit.Converged = isStable && isFull
	}
	return fit, ctx.Err()
}

// residualState holds the residuals of wide data, and for tall data their inner products with
// the features, which are fewer. A unit change of coefficient j subtracts row j of updates.
type residualState struct {
	values  []float64
	updates learn.Matrix
	isWide  bool
}

func newResidualState(ctx context.Context, x learn.Matrix, standardizer scale.Standardizer, targets supervised.Targets) residualState {
	if x.Cols > x.Rows {
		z := standardizer.Apply(x)
		scaleRows(z, targets.Weights)
		scaleRows(targets.Values, targets.Weights)
		return residualState{targets.Values.Data, vec.ViewOf(z).T().Clone(), true}
	}
	scatter := computeJointScatter(ctx, x, standardizer, targets.Values, targets.Weights)
	return residualState{scatter.Row(x.Cols), scatter, false}
}

// correlateWith returns the inner product of the residuals and feature j.
func (r *residualState) correlateWith(j int) float64 {
	if r.isWide {
		return vec.Dot(r.updates.Row(j), r.values)
	}
	return r.values[j]
}

// multiplyTransposed returns zᵀ v.
func multiplyTransposed(z learn.Matrix, v []float64) []float64 {
	product := make([]float64, z.Cols)
	for i, factor := range v {
		vec.AddScaled(product, factor, z.Row(i))
	}
	return product
}
