package guard

import (
	"math/rand/v2"
	"slices"
	"testing"

	"assay/learn"
	"assay/learn/vec"
)

// predictFromScores returns a two-class prediction for the given log odds of class 1.
func predictFromScores(scores []float64, factor float64) learn.Prediction {
	p := learn.Prediction{Y: make([]float64, len(scores)), Confidence: learn.NewMatrix(len(scores), 2)}
	for i, score := range scores {
		one := 1 / (1 + vec.Exp(-factor*score))
		copy(p.Confidence.Row(i), []float64{1 - one, one})
		if score > 0 {
			p.Y[i] = 1
		}
	}
	return p
}

// drawOutcome draws a baseline with a signal of 0.5 against unit noise, and a candidate for each given signal.
func drawOutcome(rng *rand.Rand, rowCount int, signals ...float64) Outcome {
	o := Outcome{Actual: make([]float64, rowCount), Units: make([]Unit, rowCount)}
	shared := make([]float64, rowCount)
	for i := range rowCount {
		o.Actual[i], o.Units[i], shared[i] = float64(i%2), Unit{rng.Float64()}, rng.NormFloat64()
	}
	predict := func(signal float64) learn.Prediction {
		scores := make([]float64, rowCount)
		for i, y := range o.Actual {
			scores[i] = signal*(2*y-1) + 0.9*shared[i] + 0.44*rng.NormFloat64()
		}
		return predictFromScores(scores, 1)
	}
	o.Baseline = predict(0.5)
	for _, signal := range signals {
		o.Candidates = append(o.Candidates, predict(signal))
	}
	return o
}

// runRepeats runs three repeats of foldCount folds, and returns the limit that each fold received.
func runRepeats(t *testing.T, foldCount int, draw func() Outcome) (verdict Verdict, limits []int) {
	t.Helper()
	fold := func(limit int) (Outcome, error) {
		limits = append(limits, limit)
		return draw(), nil
	}
	verdict, err := Run(slices.Repeat([][]Fold{slices.Repeat([]Fold{fold}, foldCount)}, 3), 5)
	if err != nil {
		t.Fatal(err)
	}
	return verdict, limits
}

func TestAcceptanceRatesWithFortyLabels(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		signal    float64
		low, high int
	}{{0.2, 0, 2}, {0.5, 0, 20}, {1, 85, 100}} {
		acceptedCount := 0
		for range 100 {
			outcome := drawOutcome(rng, 40, c.signal)
			verdict, _ := runRepeats(t, 1, func() Outcome { return outcome })
			acceptedCount += verdict.Choice
		}
		if acceptedCount < c.low || acceptedCount > c.high {
			t.Errorf("signal %v: accepted %d of 100, expected %d to %d", c.signal, acceptedCount, c.low, c.high)
		}
	}
}

func TestRepeatsOfOneUnitAreOneObservation(t *testing.T) {
	outcome := drawOutcome(rand.New(rand.NewPCG(1, 2)), 30, 0.8)
	once, thrice := compareCandidates([]Outcome{outcome}, 1)[0], compareCandidates(slices.Repeat([]Outcome{outcome}, 3), 1)[0]
	if ratio := thrice.StandardError / once.StandardError; ratio < 0.999 || ratio > 1.001 || thrice.Units != 30 {
		t.Errorf("got %+v after three repeats, and %+v after one", thrice, once)
	}
	clear(outcome.Units)
	if verdict, _ := runRepeats(t, 1, func() Outcome { return outcome }); verdict.Choice != 0 {
		t.Errorf("a single unit passed: %+v", verdict)
	}
}

func TestConfidenceAloneIsNoGain(t *testing.T) {
	scores := []float64{-1, 1, -2, 2, -1, 1, -3, -0.5, 0.5, 1}
	outcome := drawOutcome(rand.New(rand.NewPCG(1, 2)), len(scores))
	outcome.Baseline, outcome.Candidates = predictFromScores(scores, 1), []learn.Prediction{predictFromScores(scores, 2)}
	if e := compareCandidates([]Outcome{outcome}, 1)[0]; e.Gain > 1e-12 || e.Gain < -1e-12 {
		t.Errorf("got %+v", e)
	}
}

func TestDecidedCasesSkipWork(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	verdict, limits := runRepeats(t, 5, func() Outcome { return drawOutcome(rng, 100, -1, -1) })
	if !verdict.IsHarmful() || len(limits) != 1 {
		t.Errorf("harmful candidates: %d folds gave %+v", len(limits), verdict)
	}
	verdict, limits = runRepeats(t, 5, func() Outcome { return drawOutcome(rng, 500, 1, 2, -1) })
	if verdict.Choice != 2 || len(verdict.Evidence) != 3 || !slices.Equal(limits, []int{5, 2}) {
		t.Errorf("many rows: folds with the limits %v gave %+v", limits, verdict)
	}
}
