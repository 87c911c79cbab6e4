package guard

import (
	"math"

	"assay/learn"
	"assay/learn/vec"
)

// Evidence compares one candidate with the baseline, on held-out rows.
type Evidence struct {
	// Rows counts a row once for each repeat that held it out.
	Rows, Units int
	// Gain is the fall in the calibrated Brier score.
	Gain float64
	// StandardError is that of Gain if each unit were as likely to lose as to gain.
	StandardError float64
	AccuracyGain  float64
}

// Margin returns the value that Gain must exceed for the candidate to be accepted.
func (e Evidence) Margin() float64 { return float64(acceptanceErrors * e.StandardError) }

func (e Evidence) isDecisiveGain() bool { return e.Gain > decisiveErrors*e.StandardError }
func (e Evidence) isDecisiveLoss() bool { return -e.Gain > decisiveErrors*e.StandardError }

// compareCandidates pools the outcomes, for up to limit candidates.
func compareCandidates(outcomes []Outcome, limit int) []Evidence {
	var actual []float64
	var unitIndices []int
	indexByUnit, candidateCount := map[Unit]int{}, 0
	for _, o := range outcomes {
		actual, candidateCount = append(actual, o.Actual...), max(candidateCount, len(o.Candidates))
		for _, unit := range o.Units {
			if _, found := indexByUnit[unit]; !found {
				indexByUnit[unit] = len(indexByUnit)
			}
			unitIndices = append(unitIndices, indexByUnit[unit])
		}
	}
	baseline := poolPredictions(outcomes, 0)
	baselineLosses, rowCount := computeCalibratedLosses(baseline.Confidence, actual), float64(len(actual))
	evidence := make([]Evidence, min(candidateCount, limit))
	for k := range evidence {
		candidate, unitGains := poolPredictions(outcomes, k+1), make([]float64, len(indexByUnit))
		for i, loss := range computeCalibratedLosses(candidate.Confidence, actual) {
			unitGains[unitIndices[i]] += baselineLosses[i] - loss
		}
		evidence[k] = Evidence{
			Rows: len(actual), Units: len(unitGains),
			Gain:          vec.Sum(unitGains) / rowCount,
			StandardError: math.Sqrt(vec.Dot(unitGains, unitGains)) / rowCount,
			AccuracyGain:  float64(countCorrect(candidate.Y, actual)-countCorrect(baseline.Y, actual)) / rowCount,
		}
	}
	return evidence
}

// poolPredictions concatenates the predictions of a candidate, numbered as in Verdict.Choice.
func poolPredictions(outcomes []Outcome, number int) (pooled learn.Prediction) {
	for _, o := range outcomes {
		if last := min(number, len(o.Candidates)); last > 0 {
			pooled = pooled.Append(o.Candidates[last-1])
		} else {
			pooled = pooled.Append(o.Baseline)
		}
	}
	return pooled
}

func countCorrect(predicted, actual []float64) (count int) {
	for i, y := range actual {
		if predicted[i] == y {
			count++
		}
	}
	return count
}

// computeCalibratedLosses returns each row's Brier loss, after the probabilities are raised to the
// best of the powers 1/2, 1, 2 and 4. Pseudo-labels make a model more confident whether or not
// they make it more accurate, and the plain Brier score would mostly measure that.
func computeCalibratedLosses(confidence learn.Matrix, actual []float64) (best []float64) {
	const powerCount = 4
	powered := learn.NewMatrix(confidence.Rows, confidence.Cols)
	for i, p := range confidence.Data {
		powered.Data[i] = math.Sqrt(p)
	}
	for range powerCount {
		losses := make([]float64, len(actual))
		for i, y := range actual {
			row := powered.Row(i)
			total := vec.Sum(row)
			for class, weight := range row {
				residual := weight / total
				if class == int(y) {
					residual--
				}
				losses[i] += float64(residual * residual)
				row[class] = weight * weight
			}
		}
		if best == nil || vec.Sum(losses) < vec.Sum(best) {
			best = losses
		}
	}
	return best
}
