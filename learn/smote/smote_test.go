package smote

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
)

func TestLinksAgreeWithImbalancedLearn(t *testing.T) {
	data, err := os.ReadFile("testdata/oracle.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		X        [][]float64
		Y        []float64
		Classes  int
		Majority bool
		Removed  []int
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	for i, c := range cases {
		ends := Both
		if c.Majority {
			ends = Majority
		}
		links, err := Set{X: learn.FromRows(c.X), Y: c.Y}.FindLinks(t.Context())
		if actual, _ := SelectRemovals(links, c.Y, CountClasses(c.Y, c.Classes), ends); err != nil || len(actual) == 0 || !slices.Equal(actual, c.Removed) {
			t.Errorf("case %d: removed %v, expected %v (error %v)", i, actual, c.Removed, err)
		}
	}
}

func TestRemove(t *testing.T) {
	links, y := [][2]int{{0, 3}, {1, 4}, {2, 6}}, []float64{0, 0, 1, 1, 2, 0, 2}
	for name, c := range map[string]struct {
		sizes        []int
		ends         Ends
		rows, spared []int
	}{
		"both spares two classes": {[]int{3, 2, 2}, Both, []int{0, 1, 3, 6}, []int{1, 2}},
		"equal classes stay":      {[]int{3, 2, 2}, Majority, []int{0, 1}, nil},
		"sizes decide, not y":     {[]int{1, 2, 1}, Majority, []int{3}, []int{1}},
	} {
		if rows, retained := SelectRemovals(links, y, c.sizes, c.ends); !slices.Equal(rows, c.rows) || !slices.Equal(retained, c.spared) {
			t.Errorf("%s: removed %v and spared %v", name, rows, retained)
		}
	}
}

func TestNewRowsLieBetweenNeighboursOfTheirClass(t *testing.T) {
	const k = 3
	rng, sizes := rand.New(rand.NewPCG(1, 2)), []int{60, 0, 900, 2, 1}
	var y []float64
	for class, n := range sizes {
		y = append(y, slices.Repeat([]float64{float64(class)}, n)...)
	}
	rng.Shuffle(len(y), func(i, j int) { y[i], y[j] = y[j], y[i] })
	x := learn.NewMatrix(len(y), 6)
	for i := range x.Data {
		x.Data[i] = rng.NormFloat64()
	}
	s, err := Oversample(t.Context(), x, y, len(sizes), k, rng)
	if actual := CountClasses(s.Y, len(sizes)); err != nil || !slices.Equal(actual, []int{900, 0, 900, 900, 1}) {
		t.Fatalf("counts %v, error %v", actual, err)
	}
	if !slices.Equal(s.X.Slice(0, x.Rows).Data, x.Data) {
		t.Error("the given rows changed")
	}
	var quarters [4]int
	edges := map[[2]int]bool{}
	for i, p := range s.Parents {
		row, class, from, to := s.X.Row(x.Rows+i), s.Y[x.Rows+i], x.Row(p[0]), x.Row(p[1])
		length, nearer := floats.Distance(from, to, 2), 0
		for other := range y {
			if y[other] == class && other != p[0] && floats.Distance(from, x.Row(other), 2) < length {
				nearer++
			}
		}
		if y[p[0]] != class || y[p[1]] != class || p[0] == p[1] || nearer >= k {
			t.Fatalf("rows %v are not neighbours in class %v", p, class)
		}
		along := floats.Distance(from, row, 2)
		if math.Abs(along+floats.Distance(row, to, 2)-length) > 1e-12 {
			t.Fatalf("row %d is off its segment", i)
		}
		quarters[int(4*along/length)]++
		edges[p] = true
	}
	if slices.Min(quarters[:]) < len(s.Parents)/5 || len(edges) < 170 {
		t.Errorf("uneven draws: %v along the segments, and %d of 182 segments", quarters, len(edges))
	}
}

func TestBetweenStaysFiniteAndKeepsConstants(t *testing.T) {
	out := make([]float64, 2)
	interpolate(out, []float64{-math.MaxFloat64, 0.1}, []float64{math.MaxFloat64, 0.1}, 0.75)
	if math.Abs(out[0]/math.MaxFloat64-0.5) > 1e-15 || out[1] != 0.1 {
		t.Errorf("got %v", out)
	}
}
