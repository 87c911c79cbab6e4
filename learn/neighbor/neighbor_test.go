package neighbor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"assay/internal/par"
	"assay/learn"
)

// valueGenerator makes the value in a row and column.
type valueGenerator func(r *rand.Rand, i, j int) float64

func drawNormal(r *rand.Rand, _, _ int) float64 { return r.NormFloat64() }

func drawScaled(factor, offset float64) valueGenerator {
	return func(r *rand.Rand, _, _ int) float64 { return r.NormFloat64()*factor + offset }
}

func drawWithOutliers(one int, value float64) valueGenerator {
	return func(r *rand.Rand, _, _ int) float64 {
		if r.IntN(one) == 0 {
			return value
		}
		return r.NormFloat64()
	}
}

// shapes are the kinds of data that strain a bound, a tie rule or the speed.
var shapes = []struct {
	name string
	cell valueGenerator
}{
	{"normal", drawNormal},
	{"offset", drawScaled(1, 1e12)},
	{"last-bits", drawScaled(1e-16, 1)},
	{"past-float32", drawScaled(1e60, 0)},
	{"overflowing", drawScaled(3e153, 0)},
	{"largest", func(r *rand.Rand, _, _ int) float64 { return (2*r.Float64() - 1) * math.MaxFloat64 }},
	{"small", drawScaled(1e-152, 0)},
	{"underflowing", drawScaled(3e-162, 0)},
	{"uneven", func(r *rand.Rand, _, j int) float64 { return r.NormFloat64() * math.Pow(10, float64(6-3*(j%5))) }},
	{"one-wide", func(r *rand.Rand, _, j int) float64 { return r.NormFloat64() * (1 + 1e6*float64(1-min(j, 1))) }},
	{"clusters", func(r *rand.Rand, i, j int) float64 { return r.NormFloat64() + 1e9*float64(i%3*(1-min(j, 1))) }},
	{"sentinels", drawWithOutliers(2000, -9999)},
	{"many-sentinels", drawWithOutliers(100, -9999)},
	{"outliers", drawWithOutliers(300, 1e300)},
	{"cauchy", func(r *rand.Rand, _, _ int) float64 { return r.NormFloat64() / r.NormFloat64() }},
	{"sorted", func(r *rand.Rand, i, _ int) float64 { return float64(i)/100 + r.Float64()/100 }},
	{"ordinal", func(r *rand.Rand, _, _ int) float64 { return float64(r.IntN(3)) / 3 }},
	{"sparse", func(r *rand.Rand, _, _ int) float64 { return float64(r.IntN(30) / 29) }},
	{"copies", func(_ *rand.Rand, i, j int) float64 { return float64((i%7 + 1) * (j + 1) % 5) }},
	{"zeros", func(r *rand.Rand, _, _ int) float64 { return math.Copysign(0, r.NormFloat64()) }},
}

func generateMatrix(r *rand.Rand, rows, cols int, c valueGenerator) learn.Matrix {
	x := learn.NewMatrix(rows, cols)
	for i := range x.Data {
		x.Data[i] = c(r, i/cols, i%cols)
	}
	return x
}

// searchBySorting is the definition of a Result, with no code in common with a search.
func searchBySorting(base, queries learn.Matrix, k int, graph bool) (index []int32, distance []float64) {
	for q := range queries.Rows {
		var all []keyedRow
		for row := range base.Rows {
			var sums [4]float64
			for j, v := range base.Row(row) {
				d := v - queries.Row(q)[j]
				sums[j%4] += float64(d * d)
			}
			if !graph || row != q {
				all = append(all, keyedRow{(sums[0] + sums[1]) + (sums[2] + sums[3]), int32(row)})
			}
		}
		slices.SortFunc(all, func(a, b keyedRow) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.row, b.row)) })
		for _, n := range all[:min(k, len(all))] {
			index, distance = append(index, n.row), append(distance, math.Sqrt(n.key))
		}
	}
	return index, distance
}

// checkEveryMethod compares each method, on each kernel, with bySorting.
func checkEveryMethod(t *testing.T, r *rand.Rand, base, queries learn.Matrix, k int, graph bool) {
	t.Helper()
	index, distance := searchBySorting(base, queries, k, graph)
	check := func(m method, kern kernel) {
		s := newSearch(base, queries, k, graph)
		s.method, s.kernel, s.blockRows = m, kern, []int{16, 40, 150, 8192}[r.IntN(4)]
		actual, err := s.run(par.WithLimit(t.Context(), 1+r.IntN(4)))
		if err != nil || !slices.Equal(actual.Index, index) || !slices.Equal(actual.Distance, distance) {
			t.Fatalf("method %d, %s, blocks of %d, %d x %d, %d queries, k %d, graph %v: wrong neighbours (error %v)",
				m, kern.name, s.blockRows, base.Rows, base.Cols, queries.Rows, k, graph, err)
		}
	}
	check(bruteForce, kernel{})
	check(treeSearch, kernel{})
	for _, kern := range kernels {
		check(screening, kern)
	}
}

func TestEveryMethodAgreesWithSorting(t *testing.T) {
	for seed, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(uint64(seed), 1))
			for _, cols := range []int{1, 2, 3, 4, 7, 8, 33} {
				k := []int{1, 1, 2, 5, 10, heapThreshold + 5}[r.IntN(6)]
				base := generateMatrix(r, 1+r.IntN(200), cols, shape.cell)
				checkEveryMethod(t, r, base, base, k, true)
				checkEveryMethod(t, r, base, generateMatrix(r, 1+r.IntN(60), cols, shape.cell), k, false)
				checkEveryMethod(t, r, base, generateMatrix(r, 1+r.IntN(20), cols, shapes[r.IntN(len(shapes))].cell), k, false)
			}
		})
	}
}

// Rounding adds the most to a distance when every column lies just past half a step.
func TestLimitAllowsForTheWorstRounding(t *testing.T) {
	for _, cols := range []int{1, 2, 9, 64, 1001} {
		g, pairs := newGrid(kernels[0], cols), (cols+1)/2
		g.scale = 1
		for _, half := range []float64{0.500001, 7.500001, 400.500001} {
			a, b := slices.Repeat([]float64{half}, cols), slices.Repeat([]float64{-half}, cols)
			strip, panel := make([]int32, (headerLines+pairs)*stripRows), make([]int32, (headerLines+pairs)*portableWidth)
			g.quantizeRow(strip, stripRows, a, a, -1)
			g.quantizeRow(panel, portableWidth, b, b, 1)
			var sums [stripRows * maxWidth]int32
			screenPortable(strip, panel, pairs, &sums, new([stripRows]uint64))
			if expected := 2 * float64(cols) * math.Ceil(half) * math.Ceil(half); math.Abs(float64(sums[0])-expected) > 1 {
				t.Errorf("%d columns at ±%v: the sum is %d, expected %v", cols, half, sums[0], expected)
			}
			if limit := g.computeLimit(squaredDistance(a, b)); sums[0] >= limit {
				t.Errorf("%d columns at ±%v: a sum of %d does not pass the limit %d", cols, half, sums[0], limit)
			}
		}
	}
}

func TestSmallAndEmptyInputs(t *testing.T) {
	three, none := learn.FromRows([][]float64{{0, 0}, {3, 4}, {-3, 4}}), learn.Matrix{Cols: 2}
	ok := func(r Result, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(r)
	}
	ctx := t.Context()
	for _, c := range [][2]string{
		{ok(Search(ctx, three, three.Slice(0, 1), 9)), "{3 [0 1 2] [0 5 5]}"},
		{ok(Graph(ctx, three, 9)), "{2 [1 2 0 2 0 1] [5 5 5 6 5 6]}"},
		{ok(Graph(ctx, three.Slice(0, 1), 9)), "{0 [] []}"},
		{ok(Graph(ctx, none, 9)), "{0 [] []}"},
		{ok(Graph(ctx, three, 0)), "{0 [] []}"},
		{ok(Graph(ctx, learn.Matrix{Rows: 3}, 1)), "{1 [1 0 0] [0 0 0]}"},
		{ok(Search(ctx, three, none, 2)), "{2 [] []}"},
		{ok(Search(ctx, none, three, 2)), "{0 [] []}"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, expected %s", c[0], c[1])
		}
	}
	if _, err := Search(ctx, three, learn.NewMatrix(1, 3), 1); err == nil {
		t.Error("rows of different lengths were compared")
	}
}

func TestStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	x := generateMatrix(rand.New(rand.NewPCG(1, 1)), 300, 5, drawNormal)
	for _, m := range []method{bruteForce, treeSearch, screening} {
		for _, graph := range []bool{false, true} {
			s := newSearch(x, x, 3, graph)
			s.method = m
			if _, err := s.run(ctx); !errors.Is(err, context.Canceled) {
				t.Errorf("method %d, graph %v: got %v", m, graph, err)
			}
		}
	}
}

func TestLargeTreeAgreesWithEveryPair(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 1))
	base, queries := generateMatrix(r, cachedRows+100, 3, drawNormal), generateMatrix(r, queriesPerTask+50, 3, drawNormal)
	slow := newSearch(base, queries, 3, false)
	slow.method = bruteForce
	expected, _ := slow.run(t.Context())
	if actual, err := Search(t.Context(), base, queries, 3); err != nil || !slices.Equal(actual.Index, expected.Index) {
		t.Errorf("wrong neighbours (error %v)", err)
	}
}

// A grid that fits badly still gives the right answer, so only a count can show it.
func TestScreeningRulesOutMostPairs(t *testing.T) {
	const rows = 2000
	for seed, shape := range shapes {
		if slices.Contains([]string{"overflowing", "largest", "underflowing"}, shape.name) {
			continue // Their distances tie at zero or infinity.
		}
		x := generateMatrix(rand.New(rand.NewPCG(uint64(seed), 2)), rows, 16, shape.cell)
		s, measured := newSearch(x, x, 1, true), 0
		s.kernel.screen = func(strips, panel []int32, pairs int, sums *[stripRows * maxWidth]int32, passed *[stripRows]uint64) int {
			i := kernels[0].screen(strips, panel, pairs, sums, passed)
			if i*(headerLines+pairs)*stripRows < len(strips) {
				for _, mask := range passed {
					measured += bits.OnesCount64(mask)
				}
			}
			return i
		}
		if _, err := s.run(par.WithLimit(t.Context(), 1)); err != nil || measured == 0 || measured > rows*rows/8 {
			t.Errorf("%s: %d of %d pairs passed (error %v)", shape.name, measured, rows*rows/2, err)
		}
	}
}

func BenchmarkGraph(b *testing.B) {
	for _, size := range [][2]int{{300, 4}, {20000, 3}, {20000, 64}} {
		x := generateMatrix(rand.New(rand.NewPCG(1, 1)), size[0], size[1], drawNormal)
		b.Run(fmt.Sprintf("%dx%d", x.Rows, x.Cols), func(b *testing.B) {
			for b.Loop() {
				if _, err := Graph(b.Context(), x, 5); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
