package stats

import (
	"math"

	"assay/learn/vec"
)

// MinUnitCount is the fewest independent units that give an interval.
const MinUnitCount = 3

// Jackknife is the evidence on a score, or on a difference of scores, from the
// independent units of its test rows and from its repeats.
type Jackknife struct {
	// Repeats is the mean over the repeats, with its error from the seeds alone.
	// That is undefined for one repeat.
	Repeats Estimate
	// LeaveOneOut holds the score without each unit's rows, and UnitSizes their weight.
	LeaveOneOut, UnitSizes []float64
	// Serial is set if the units are consecutive intervals, whose neighbours may be dependent.
	Serial bool
	// TrainingFactor comes from ComputeTrainingFactor.
	TrainingFactor float64
	// MinError is a lower bound on the units' standard error. A score that counts rows
	// needs one, since a few rows that all agree show no variance.
	MinError float64
}

// ComputeTrainingFactor returns the variance that the draw of training rows adds to a score, as
// a multiple of that from the draw of test rows. The arguments count the distinct rows that
// were tested on, that were trained on, and that there are.
//
// It is Nadeau and Bengio's (2003) ratio of test to training rows, except that a row with both
// roles counts twice. An outlier is predicted badly and also misleads the predictions of its
// neighbours, so its two effects are correlated. That correlation is taken as one half.
func ComputeTrainingFactor(testCount, trainCount, rowCount int) float64 {
	bothCount := max(0, testCount+trainCount-rowCount)
	return float64(testCount+bothCount) / float64(max(1, trainCount))
}

// Estimate returns the score with an error that covers new data as well as new seeds.
// The error is undefined if there are too few units.
//
// The variance is a sum of three terms: the jackknife's, for the draw of test units;
// TrainingFactor times that, for the draw of training rows; and that of the mean over
// repeats. Repeats reduce only the last, since they reuse the same rows.
func (j Jackknife) Estimate() Estimate {
	data, seeds := j.estimateUnitError(), j.Repeats
	data.StandardError *= math.Sqrt(1 + j.TrainingFactor)
	if !seeds.Defined() {
		seeds.StandardError = 0
	}
	return seeds.Subtract(data)
}

// estimateUnitError returns the error from the draw of test units, about a mean of 0.
func (j Jackknife) estimateUnitError() Estimate {
	undefined := Estimate{StandardError: math.NaN()}
	if len(j.LeaveOneOut) < MinUnitCount {
		return undefined
	}
	// An influence is a unit's additive contribution to the score, so blocks merge by addition.
	influences, fractions := make([]float64, len(j.UnitSizes)), make([]float64, len(j.UnitSizes))
	totalSize, center := vec.Sum(j.UnitSizes), 0.0
	for i, size := range j.UnitSizes {
		fractions[i] = size / totalSize
		center += float64((1 - fractions[i]) * (j.LeaveOneOut[i] - j.LeaveOneOut[0]))
	}
	center /= float64(len(fractions) - 1)
	for i, score := range j.LeaveOneOut {
		influences[i] = (1 - fractions[i]) * (center - (score - j.LeaveOneOut[0]))
	}
	inflation := 1.0
	if j.Serial {
		influences, fractions, inflation = mergeBlocks(influences, fractions)
	}
	if len(influences) < MinUnitCount {
		return undefined
	}
	count, variance, squaredFractions := float64(len(influences)), 0.0, 0.0
	for i, influence := range influences {
		variance += square(influence / (1 - fractions[i]))
		squaredFractions += square(fractions[i])
	}
	// Units of unequal size carry the information of fewer equal ones.
	df := max(1, 1/squaredFractions-1)
	return Estimate{0, max(j.MinError, math.Sqrt(inflation*variance*(count-1)/count)), df}
}

const (
	// A merged block is this many correlation times long, where there are enough for minBlockCount.
	correlationTimesPerBlock = 6
	minBlockCount            = 4
)

// mergeBlocks merges consecutive units into blocks that are longer than their dependence.
// inflation corrects the variance for the dependence that remains between blocks, under
// a first-order autoregression. It returns no blocks if the units span too few correlation times.
func mergeBlocks(influences, fractions []float64) (blockInfluences, blockFractions []float64, inflation float64) {
	n, correlationTime := float64(len(influences)), estimateCorrelationTime(influences)
	if !(n/correlationTime >= MinUnitCount) {
		return nil, nil, 0
	}
	blockCount := min(n, max(minBlockCount, math.Floor(n/(correlationTimesPerBlock*correlationTime))))
	start, lastBlock := 0.0, -1
	for i, fraction := range fractions {
		if block := int((start + float64(fraction/2)) * blockCount); block != lastBlock {
			blockInfluences, blockFractions, lastBlock = append(blockInfluences, 0), append(blockFractions, 0), block
		}
		blockInfluences[len(blockInfluences)-1] += influences[i]
		blockFractions[len(blockFractions)-1] += fraction
		start += fraction
	}
	rho := (correlationTime - 1) / (correlationTime + 1)
	varianceOfMean := func(length float64) float64 {
		return (correlationTime - 2*rho*(1-vec.Pow(rho, length))/(length*square(1-rho))) / length
	}
	return blockInfluences, blockFractions, (blockCount - 1) * varianceOfMean(n) / (varianceOfMean(n/blockCount) - varianceOfMean(n))
}

// estimateCorrelationTime returns the number of consecutive values that carry the information
// of one independent value. The values sum to 0.
//
// It takes the larger of two estimates. One assumes a first-order autoregression. The other
// sums the autocorrelations while they are positive, and so sees a slow trend under noise.
func estimateCorrelationTime(values []float64) float64 {
	n, squares := float64(len(values)), 0.0
	for _, v := range values {
		squares += square(v)
	}
	autoregressive, summed := 1.0, 1.0
	for lag := 1; lag < len(values) && squares > 0; lag++ {
		rho := 0.0
		for i, v := range values[lag:] {
			rho += float64(v*values[i]) / squares
		}
		// Centring biases every autocorrelation down by about the correlation time over n.
		if lag == 1 {
			corrected := min(1, max(0, rho+(1+float64(3*rho))/n))
			autoregressive = (1 + corrected) / (1 - corrected)
		}
		if rho <= 0 {
			break
		}
		summed += 2 * (rho + autoregressive/n)
	}
	return max(autoregressive, summed)
}
