// Package guard decides by repeated cross-validation whether unlabelled rows help a
// classifier. It compares candidates that use them with a baseline that does not.
package guard

import (
	"slices"

	"assay/learn"
)

const (
	// acceptanceErrors is the number of standard errors that a gain must exceed. It is below the
	// usual 2: a wrong acceptance costs little if the gain is near 0, and few labels cannot reach 2.
	acceptanceErrors = 1.0
	// decisiveErrors is the number of standard errors at which further folds are not required.
	decisiveErrors = 2.5
	// No further repeat starts after this many held-out predictions.
	maxRepeatedRows = 300
	// No further fold starts after this many held-out rows and units.
	sufficientRows, sufficientUnits = 1000, 20
	// futilityRows is the number of held-out rows after which no gain at all ends the test.
	futilityRows = 200
)

// Unit identifies rows whose errors may be correlated, such as those of one well or block.
// All predictions for a unit, in every repeat, count as one observation.
type Unit [2]float64

// Outcome is the predictions for the rows that one fold holds out.
type Outcome struct {
	Actual   []float64
	Units    []Unit
	Baseline learn.Prediction
	// Candidates are in order of their reliance on the unlabelled rows. If another fold
	// has more, the last stands for those too, or Baseline if there is none.
	Candidates []learn.Prediction
}

// Fold trains on one fold, and returns at most limit candidates.
type Fold func(limit int) (Outcome, error)

// Verdict is the guard's decision.
type Verdict struct {
	// Choice is the number of the accepted candidate, from 1. It is 0 for the baseline.
	Choice int
	// Evidence has an entry for each candidate.
	Evidence []Evidence
}

// IsHarmful reports whether every candidate is decisively worse than the baseline.
func (v Verdict) IsHarmful() bool {
	return len(v.Evidence) > 0 && !slices.ContainsFunc(v.Evidence, func(e Evidence) bool { return !e.isDecisiveLoss() })
}

// Run tests up to limit candidates. Each element of repeats holds the folds of one
// cross-validation. It stops as soon as further folds are unlikely to change the verdict.
func Run(repeats [][]Fold, limit int) (Verdict, error) {
	var verdict Verdict
	var outcomes []Outcome
	for repeat, folds := range repeats {
		for _, fold := range folds {
			outcome, err := fold(limit)
			if err != nil {
				return Verdict{}, err
			}
			outcomes = append(outcomes, outcome)
			evidence := compareCandidates(outcomes, limit)
			// Candidates past the limit keep the evidence on which they were dropped.
			verdict.Evidence = append(evidence, verdict.Evidence[min(len(evidence), len(verdict.Evidence)):]...)
			verdict.Choice = chooseCandidate(evidence)
			for last := len(evidence) - 1; last >= 0 && evidence[last].isDecisiveLoss(); last-- {
				limit = last
			}
			if limit == 0 || repeat == 0 && canSkipFolds(evidence) {
				return verdict, nil
			}
		}
		if canSkipRepeats(verdict) {
			break
		}
	}
	return verdict, nil
}

// chooseCandidate returns the number of the accepted candidate whose gain most exceeds its margin, or 0.
func chooseCandidate(evidence []Evidence) (choice int) {
	bestExcess := 0.0
	for i, e := range evidence {
		if excess := e.Gain - e.Margin(); excess > bestExcess && e.Units > 1 && e.AccuracyGain >= 0 {
			choice, bestExcess = i+1, excess
		}
	}
	return choice
}

func hasGain(evidence []Evidence) bool {
	return slices.ContainsFunc(evidence, func(e Evidence) bool { return e.Gain > 0 })
}

func canSkipFolds(evidence []Evidence) bool {
	if len(evidence) == 0 {
		return false
	}
	first := evidence[0]
	return first.Rows >= sufficientRows && first.Units >= sufficientUnits || first.Rows >= futilityRows && !hasGain(evidence)
}

func canSkipRepeats(v Verdict) bool {
	if !hasGain(v.Evidence) || v.Evidence[0].Rows >= maxRepeatedRows {
		return true
	}
	return v.Choice > 0 && v.Evidence[v.Choice-1].isDecisiveGain()
}
