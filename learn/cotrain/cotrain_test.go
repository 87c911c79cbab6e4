package cotrain

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"slices"
	"sync"
	"testing"

	"assay/learn"
	"assay/learn/fold"
)

// probabilityFunc is a two-class Model that gives each row's probability of class 1.
type probabilityFunc func(row []float64) float64

func (o probabilityFunc) Predict(_ context.Context, x learn.Matrix) (learn.Prediction, error) {
	p := learn.Prediction{Y: make([]float64, x.Rows), Confidence: learn.NewMatrix(x.Rows, 2)}
	for i := range x.Rows {
		one := o(x.Row(i))
		copy(p.Confidence.Row(i), []float64{1 - one, one})
		if one > 0.5 {
			p.Y[i] = 1
		}
	}
	return p, nil
}

// scriptedProblem is a Problem whose two learners each read their probability from one column,
// whatever they are trained on. It records their fits.
type scriptedProblem struct {
	Problem
	mu   sync.Mutex
	fits [3][]Training
}

func newScriptedProblem(rule Rule, rounds int, pool ...[]float64) *scriptedProblem {
	s := &scriptedProblem{Problem: Problem{Pool: learn.FromRows(pool), Views: []View{{Columns: []int{0}}, {Columns: []int{1}}}, Rule: rule, Rounds: rounds}}
	s.Labelled = Labelled{
		// The mean of the learners gets three of the four measured rows right.
		Scored:   Scored{learn.FromRows([][]float64{{0, 0}, {1, 1}, {1, 1}, {1, 1}, {0, 0}}), []float64{0, 1, 1, 0, 1}},
		Measured: []int{0, 1, 2, 3},
		Prior:    []float64{0.5, 0.5},
		Fit: func(learner int, t Training) (Model, error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.fits[learner] = append(s.fits[learner], t)
			return probabilityFunc(func(row []float64) float64 { return row[0] }), nil
		},
	}
	return s
}

func (s *scriptedProblem) run(t *testing.T) *Result {
	t.Helper()
	r, err := Run(t.Context(), &s.Problem, s.Rounds)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// expectLast checks the pseudo-labels of a learner's last fit.
func (s *scriptedProblem) expectLast(t *testing.T, learner int, rows []int, classes ...float64) {
	t.Helper()
	last := s.fits[learner][len(s.fits[learner])-1]
	actual, same := last.Y[len(s.Labelled.Y):], len(last.Pseudo) == len(rows)
	for i, row := range rows {
		at := slices.Index(last.Pseudo, row)
		same = same && at >= 0 && actual[at] == classes[i]
	}
	if !same {
		t.Errorf("learner %d got rows %v as %v, expected %v as %v", learner, last.Pseudo, actual, rows, classes)
	}
}

var sixRows = [][]float64{{0.99, 0.6}, {0.98, 0.55}, {0.3, 0.97}, {0.4, 0.01}, {0.6, 0.4}, {0.45, 0.7}}

func TestOriginalSelectsTheMostConfidentOfEachClass(t *testing.T) {
	s := newScriptedProblem(Original{Fraction: 1.0 / 3}, 1, sixRows...)
	s.Views = append(s.Views, View{UsesPool: true})
	r := s.run(t)
	expected := []Label{{0, 1, 0.99, ByFirst}, {2, 0, 0.7, ByFirst}, {2, 1, 0.97, BySecond}, {3, 0, 0.99, BySecond}}
	if !slices.Equal(r.Rounds[0].Labels, expected) || r.Rounds[0].Fraction != 0.5 || r.Status != RoundLimit {
		t.Errorf("got %+v", r)
	}
	s.expectLast(t, Final, []int{0, 2, 3}, 1, 1, 0) // Row 2 has the surer of its two labels.
	if last := s.fits[Final][0]; !slices.Equal(last.Remaining, []int{1, 4, 5}) || !slices.Equal(last.Pool.Row(1), sixRows[4]) || last.X.Cols != 2 {
		t.Errorf("the final learner got %+v", last)
	}
	if len(s.fits[First]) != 1 || len(s.fits[Final]) != 1 {
		t.Errorf("%d and %d fits, but one of each is enough", len(s.fits[First]), len(s.fits[Final]))
	}
}

func TestOriginalExhaustsThePool(t *testing.T) {
	s := newScriptedProblem(Original{Fraction: 1.0 / 3}, 99, sixRows...)
	if r := s.run(t); r.Status != PoolExhausted || r.Kept != 2 {
		t.Errorf("got %+v", r)
	}
	s.expectLast(t, First, []int{2, 3, 4, 5}, 1, 0, 0, 1)
	s.expectLast(t, Second, []int{0, 1, 2, 5}, 1, 1, 0, 0)
}

func TestRankingByError(t *testing.T) {
	s := newScriptedProblem(Original{Fraction: 0.25, ByError: true}, 1, []float64{0.9, 0.9}, []float64{0.8, 0.8}, []float64{0.7, 0.7}, []float64{0.6, 0.6})
	s.Labelled.Prior = []float64{0, 1}
	s.Labelled.Fit = func(_ int, t Training) (Model, error) {
		// The later the added row, the nearer to the 2/3 that is best for the measured rows.
		return probabilityFunc(func(row []float64) float64 {
			if len(t.Pseudo) == 0 {
				return row[0]
			}
			return row[0] * (1 - 0.1*float64(t.Pseudo[0]))
		}), nil
	}
	if actual := s.run(t).Rounds[0].Labels; len(actual) != 2 || actual[0].Row != 1 || actual[1].Row != 1 {
		t.Errorf("got %v, expected the better of the two surest rows", actual)
	}
}

func TestCutEdgeConfidenceAgreesWithSciPy(t *testing.T) {
	var c struct {
		X, Confidence [][]float64
		Y             []float64
		K             int
	}
	data, err := os.ReadFile("testdata/cutedge.json")
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	if err != nil {
		t.Fatal(err)
	}
	s := newScriptedProblem(Edited{Original: Original{Fraction: 1}, K: c.K}, 1, c.X[len(c.Y):]...)
	s.Views = []View{{Columns: []int{0, 1}}, {Columns: []int{2, 3}}}
	s.Labelled = Labelled{Scored{learn.FromRows(c.X[:len(c.Y)]), c.Y}, fold.Sequence(len(c.Y)), []float64{0.7, 0.3},
		func(int, Training) (Model, error) {
			return probabilityFunc(func(row []float64) float64 { return 0.5 + row[0]/100 }), nil
		}}
	labels := s.run(t).Rounds[0].Labels
	if len(labels) != 2*s.Pool.Rows {
		t.Fatalf("%d labels", len(labels))
	}
	for _, l := range labels {
		if expected := c.Confidence[l.By-1][l.Row]; math.Abs(float64(l.Confidence)-expected) > 1e-7 {
			t.Errorf("%+v: expected %v", l, expected)
		}
	}
	s.Rule = Edited{Original: Original{Fraction: 0.1}, K: c.K}
	for _, l := range s.run(t).Rounds[0].Labels {
		surer := 0
		for _, other := range labels {
			if other.By == l.By && other.Class == l.Class && other.Confidence > l.Confidence {
				surer++
			}
		}
		if surer >= 2-int(l.Class) { // Two places for class 0, and one for class 1.
			t.Errorf("%+v was chosen before %d surer rows", l, surer)
		}
	}
}

// The learners agree, agree, disagree both ways, disagree evenly, and doubt.
var mixedRows = [][]float64{{1, 0.96}, {0.2, 0.1}, {0.99, 0.04}, {0.97, 0.01}, {1, 0}, {0.99, 0.6}, {0.5, 0.5}, {0.5, 0.5}}

func TestEnhancedCertainty(t *testing.T) {
	s := newScriptedProblem(Enhanced{Threshold: 0.95, Relabel: true, Certainty: true}, 10, mixedRows...)
	if r := s.run(t); r.Status != Converged || r.Kept != 1 {
		t.Errorf("got %+v", r)
	}
	s.expectLast(t, First, []int{0, 3}, 1, 0)
	s.expectLast(t, Second, []int{0, 2}, 1, 1)

	s = newScriptedProblem(Enhanced{Threshold: 0.95, Relabel: true}, 10, mixedRows...)
	s.run(t)
	s.expectLast(t, First, []int{0}, 1)
	s.expectLast(t, Second, []int{0}, 1)
}

func TestEnhancedThreshold(t *testing.T) {
	heldOut := Scored{learn.FromRows([][]float64{{1, 1}, {0, 0}}), []float64{1, 1}}
	easy := Scored{heldOut.X, []float64{1, 0}}
	for name, c := range map[string]struct {
		fold, test *Scored
		expected   []float64
	}{
		// (0.95 + 3/4 + 1/2 + 3/8) / 4, then (0.64375 + 3/4 + 1/2 + 4/8) / 4
		"held-out rows": {fold: &heldOut, expected: []float64{0.95, 0.64375, 0.5984375}},
		"test rows":     {fold: &easy, test: &heldOut, expected: []float64{0.95, 0.64375, 0.5984375}},
		"neither":       {expected: []float64{0.95, 2.075 / 3, (2.075/3 + 1.25) / 3}},
	} {
		s := newScriptedProblem(Enhanced{Threshold: 0.95, Relabel: true, Moving: true, Certainty: true, HeldOut: c.test}, 3, mixedRows...)
		if c.fold != nil {
			s.Fold = &Fold{Train: s.Labelled, HeldOut: *c.fold}
		}
		for i, round := range s.run(t).Rounds {
			if math.Abs(round.Threshold-c.expected[i]) > 1e-15 {
				t.Errorf("%s, round %d: threshold %v, expected %v", name, i+1, round.Threshold, c.expected[i])
			}
		}
	}
}

func TestUnchangedLearnersAreNotRefitted(t *testing.T) {
	s := newScriptedProblem(Enhanced{Threshold: 0.95, Relabel: true, Moving: true, Certainty: true}, 6, []float64{1, 0.02}, []float64{0.5, 0.5})
	if r := s.run(t); r.Kept != 6 || len(s.fits[First]) != 1 || len(s.fits[Second]) != 2 {
		t.Errorf("%d rounds took %d and %d fits, expected 1 and 2", r.Kept, len(s.fits[First]), len(s.fits[Second]))
	}
}

func TestRelabellingCorrectsAnEarlierLabel(t *testing.T) {
	for relabel, expected := range map[bool]float64{true: 0, false: 1} {
		s := newScriptedProblem(Enhanced{Threshold: 0.9, Relabel: relabel}, 5, []float64{1, 1})
		record := s.Labelled.Fit
		s.Labelled.Fit = func(learner int, t Training) (Model, error) {
			_, err := record(learner, t)
			return probabilityFunc(func([]float64) float64 { return float64(1 - len(t.Pseudo)) }), err
		}
		s.run(t)
		s.expectLast(t, First, []int{0}, expected)
	}
}

func TestTiesDoNotFollowTheOrderOfThePool(t *testing.T) {
	s := newScriptedProblem(Original{Fraction: 0.2}, 1, slices.Repeat([][]float64{{1, 1}}, 100)...)
	s.run(t)
	if first := s.fits[First][1].Pseudo[:5]; slices.Min(first) > 25 || slices.Max(first) < 75 {
		t.Errorf("the first rows given are %v", first)
	}
}

func TestRejectedRoundsAreReportedButNotLearnt(t *testing.T) {
	s := newScriptedProblem(Original{Fraction: 1.0 / 3}, 99, sixRows...)
	r, err := Run(t.Context(), &s.Problem, 1)
	if err != nil || r.Kept != 1 || len(r.Rounds) != 2 {
		t.Fatalf("got %+v, %v", r, err)
	}
	s.expectLast(t, First, []int{2, 3}, 1, 0)
}

func TestSharedGraphsChangeNothing(t *testing.T) {
	shared := new(Graphs)
	for range 2 {
		for _, c := range []struct{ k, moved int }{{2, 0}, {3, 0}, {3, 1}} {
			var labels [2][]Label
			for i, graphs := range []*Graphs{nil, shared} {
				s := newScriptedProblem(Edited{Original{Fraction: 1}, c.k, graphs}, 1, sixRows...)
				s.Labelled.X.Data[0] += float64(c.moved)
				labels[i] = s.run(t).Rounds[0].Labels
			}
			if !slices.Equal(labels[0], labels[1]) {
				t.Errorf("%+v: got %v, expected %v", c, labels[1], labels[0])
			}
		}
	}
	if len(shared.cached) != 6 {
		t.Errorf("%d graphs were built, expected one for each case and view", len(shared.cached))
	}
}

func TestEmptyPool(t *testing.T) {
	s := newScriptedProblem(Original{Fraction: 0.1}, 5)
	if r := s.run(t); r.Status != NoPool || len(r.Rounds) != 0 || len(r.Models) != 2 {
		t.Errorf("got %+v", r)
	}
}
