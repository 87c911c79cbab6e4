package budget

import "assay/runner/stage"

// maxFits is the most models that a stage may fit in one trial. Each search has its own
// limit, but searches within searches multiply.
const maxFits = 100_000_000

// Refitter is a learner that fits others many times.
type Refitter interface {
	// FitCount returns about how many models one Learn fits.
	FitCount() float64
}

// CountFits returns about how many models the learners fit together. A learner may be nil.
func CountFits(learners ...stage.Learner) (total float64) {
	for _, l := range learners {
		if r, ok := l.(Refitter); ok {
			total += r.FitCount()
		} else if l != nil {
			total++
		}
	}
	return total
}

// CheckFits returns an error for the option at path if fits exceeds the limit.
func CheckFits(path string, fits float64) error {
	if fits <= maxFits {
		return nil
	}
	return stage.Errorf(path, "with the learners within it, this would fit about %.2g models in each trial, and the limit is %d million; use fewer candidates, subsets, rounds or folds",
		fits, maxFits/1_000_000)
}
