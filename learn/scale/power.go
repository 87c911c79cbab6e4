package scale

import (
	"math"
	"slices"

	"assay/learn"
	"assay/learn/optimize"
	"assay/learn/vec"
)

// maxPowerSampleSize bounds the values from which the exponent is estimated.
const maxPowerSampleSize = 5000

// Power is the transformation of Yeo and Johnson (2000), followed by standardization.
type Power struct {
	Lambda float64 `cbor:"Lambda"`
	// Origin is subtracted from the signed logarithm of a value, which changes the output
	// only by an affine map. Without it, values far from 0 would all round to one output.
	Origin float64 `cbor:"Origin"`
	Mean   float64 `cbor:"Mean"`
	Factor float64 `cbor:"Factor"`
}

func computeSignedLog(v float64) float64 { return math.Copysign(vec.Log1p(math.Abs(v)), v) }

// FitPower estimates the exponent by maximum likelihood, from the values that are not NaN.
func FitPower(values []float64) *Power {
	logs := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	p := &Power{Lambda: 1, Factor: 1}
	if len(logs) == 0 {
		return p
	}
	for i, v := range logs {
		logs[i] = computeSignedLog(v)
	}
	lowest, highest := slices.Min(logs), slices.Max(logs)
	p.Origin = min(max(0, lowest), highest)
	if highest-lowest < 1e-290 {
		return p
	}
	p.estimateLambda(learn.Take(logs, learn.SpacedIndices(len(logs), maxPowerSampleSize)), highest-lowest)
	for i, u := range logs {
		logs[i] = p.transformLog(u)
	}
	s := FitStandardizer(learn.Matrix{Rows: len(logs), Cols: 1, Data: logs}, nil)
	p.Mean, p.Factor = s.Mean[0], s.Factor[0]
	return p
}

// estimateLambda searches the exponents for which nothing overflows over the logs' range.
func (p *Power) estimateLambda(logs []float64, logRange float64) {
	slices.Sort(logs)
	if logs[0] == logs[len(logs)-1] {
		return
	}
	negativeCount, _ := slices.BinarySearch(logs, p.Origin)
	if p.Origin < 0 {
		negativeCount = len(logs)
	}
	for i := range logs {
		logs[i] = (logs[i] - p.Origin) / logRange
	}
	n, outputs := float64(len(logs)), make([]float64, len(logs))
	meanLog := vec.Sum(logs) / n
	// theta is (lambda - 1) * logRange.
	theta := optimize.MinimizeScalar(func(theta float64) float64 {
		applyBoxCox(outputs[:negativeCount], logs[:negativeCount], theta-logRange)
		applyBoxCox(outputs[negativeCount:], logs[negativeCount:], theta+logRange)
		mean := vec.Sum(outputs) / n
		for i := range outputs {
			outputs[i] -= mean
		}
		return math.FMA(-2*theta, meanLog, vec.Log(vec.Dot(outputs, outputs)))
	}, -200, 200, 1e-5)
	p.Lambda = 1 + theta/logRange
}

// applyBoxCox is computeBoxCox for logs within [-1, 1].
func applyBoxCox(dst, logs []float64, lambda float64) {
	if math.Abs(lambda) < 1e-6 {
		copy(dst, logs)
		return
	}
	vec.ExpScaled(dst, logs, lambda)
	for i, v := range dst {
		dst[i] = (v - 1) / lambda
	}
}

// computeBoxCox returns (exp(lambda u) - 1) / lambda.
func computeBoxCox(u, lambda float64) float64 {
	exponent := min(lambda*u, 600)
	if math.Abs(exponent) < 1e-6 {
		return math.FMA(u/2, exponent, u)
	}
	return (vec.Exp(exponent) - 1) / lambda
}

// transformLog integrates the transformation's derivative from Origin to u. Its exponent changes at 0.
func (p *Power) transformLog(u float64) float64 {
	nearLambda, farLambda := p.Lambda, p.Lambda-2
	if p.Origin < 0 {
		nearLambda, farLambda = farLambda, nearLambda
	}
	if (u < 0) == (p.Origin < 0) {
		return computeBoxCox(u-p.Origin, nearLambda)
	}
	slopeAtZero := vec.Exp(min(-nearLambda*p.Origin, 100))
	return math.FMA(slopeAtZero, computeBoxCox(u, farLambda), computeBoxCox(-p.Origin, nearLambda))
}

// Apply transforms one value. NaN stays NaN.
func (p *Power) Apply(v float64) float64 {
	return clampMagnitude((p.transformLog(computeSignedLog(v)) - p.Mean) * p.Factor)
}
