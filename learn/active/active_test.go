package active

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/fold"
)

// newProblem returns unlabelled rows with one feature, and the given probability of class 1.
func newProblem(x []float64, probability func(x float64) float64) Problem {
	p := Problem{X: learn.Matrix{Rows: len(x), Cols: 1, Data: x}, Candidates: fold.Sequence(len(x))}
	p.Prediction = learn.Prediction{Y: make([]float64, len(x)), Confidence: learn.NewMatrix(len(x), 2)}
	for i, v := range x {
		copy(p.Prediction.Confidence.Row(i), []float64{1 - probability(v), probability(v)})
	}
	return p
}

func listValues(count int) []float64 {
	values := make([]float64, count)
	for i := range values {
		values[i] = float64(i)
	}
	return values
}

// selectRows returns the selected rows in ascending order, and checks that they are distinct candidates.
func selectRows(t *testing.T, p Problem, count int) (rows []int) {
	t.Helper()
	selections, err := Select(t.Context(), p, count)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range selections {
		if slices.Contains(rows, s.Row) || !slices.Contains(p.Candidates, s.Row) || math.IsNaN(s.Uncertainty) {
			t.Fatalf("%+v is repeated, undefined or no candidate", s)
		}
		rows = append(rows, s.Row)
	}
	if expected := min(count, len(p.Candidates)); len(rows) != expected {
		t.Fatalf("got %d rows, expected %d", len(rows), expected)
	}
	slices.Sort(rows)
	return rows
}

func TestSelectionsAreUncertainAndUnlikeEachOther(t *testing.T) {
	// Three regions are uncertain, and the first has all of the most uncertain rows.
	p := newProblem(listValues(300), func(x float64) float64 {
		if math.Mod(x, 100) < 10 {
			return 0.5 + x/2000
		}
		return 0.99
	})
	for i, row := range selectRows(t, p, 3) {
		if row/100 != i || row%100 >= 10 {
			t.Errorf("selection %d is row %d", i, row)
		}
	}
	p.Labelled, p.Candidates = []int{5}, slices.Delete(p.Candidates, 5, 6)
	if selections, err := Select(t.Context(), p, 3); err != nil || selections[0].Row < 100 || selections[1].Row < 100 {
		t.Errorf("with row 5 labelled, got %v (%v)", selections, err)
	}
}

func TestModelWithoutProbabilitiesGetsItsBoundary(t *testing.T) {
	p := newProblem(listValues(200), func(x float64) float64 { return math.Floor(x / 140) })
	if rows := selectRows(t, p, 2); rows[0] < 134 || rows[1] > 145 {
		t.Errorf("got %v, expected rows near 140", rows)
	}
}

func TestRegressionAvoidsTheLabelledRange(t *testing.T) {
	p := newProblem(listValues(200), math.Abs)
	p.Prediction = learn.Prediction{Y: listValues(200)}
	p.Labelled, p.Candidates = []int{0, 20, 40, 60, 80, 100}, fold.Sequence(200)[101:]
	if rows := selectRows(t, p, 2); rows[0] < 150 {
		t.Errorf("got %v", rows)
	}
	p.StandardDeviations = make([]float64, 200)
	p.StandardDeviations[110], p.StandardDeviations[130] = 1, 1
	if rows := selectRows(t, p, 2); !slices.Equal(rows, []int{110, 130}) {
		t.Errorf("with the model's own uncertainty, got %v", rows)
	}
}

func TestSelectionsAreApartAlongTheOrderOfEachGroup(t *testing.T) {
	p := newProblem(listValues(1000), func(x float64) float64 { return 0.5 + math.Abs(x-500)/1001 })
	p.Order = listValues(1000)
	rows := selectRows(t, p, 10)
	for i := range rows[1:] {
		if rows[i+1]-rows[i] <= 10 {
			t.Errorf("rows %d and %d are neighbours", rows[i], rows[i+1])
		}
	}
	p.Group = listValues(1000)
	if rows := selectRows(t, p, 10); rows[0] < 450 || rows[9] > 550 {
		t.Errorf("rows of different groups are no neighbours, but got %v", rows)
	}
}

func TestAnyProblemGivesTheCountOnAnyNumberOfWorkers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		x := make([]float64, 1+rng.IntN(60))
		for i := range x {
			x[i] = []float64{0, 1, 1e300, math.NaN(), rng.Float64()}[rng.IntN(1+len(x)%5)]
		}
		probability := float64(rng.IntN(3)) / 2
		p, count := newProblem(x, func(float64) float64 { return probability }), 1+rng.IntN(len(x)+2)
		p.Labelled, p.Candidates = p.Candidates[:len(x)/4], p.Candidates[len(x)/4:]
		if rng.IntN(2) == 0 {
			p.Order = x
		}
		selectRows(t, p, count)
		serial, _ := Select(par.WithLimit(t.Context(), 1), p, count)
		if parallel, _ := Select(par.WithLimit(t.Context(), 4), p, count); !slices.Equal(serial, parallel) {
			t.Fatalf("got %v and %v", serial, parallel)
		}
	}
}
