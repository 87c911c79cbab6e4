package fold

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"assay/learn"
)

func newRand(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 1)) }

func generateRows(seed int) Rows {
	rng := newRand(seed)
	r := Rows{N: 1 + rng.IntN(60)}
	for range r.N {
		r.Class = append(r.Class, float64(rng.IntN(1+rng.IntN(5))))
		r.Group, r.Order = append(r.Group, float64(rng.IntN(8))), append(r.Order, float64(rng.IntN(50)-10))
	}
	return r
}

func countByKey(keys []float64, rows []int) map[float64]int {
	counts := map[float64]int{}
	for _, row := range rows {
		counts[keys[row]]++
	}
	return counts
}

func TestRunsIsAStableSort(t *testing.T) {
	for seed := range 100 {
		keys := append(generateRows(seed).Order, math.NaN(), 0, math.Copysign(0, -1), math.NaN())
		expected := Sequence(len(keys))
		slices.SortStableFunc(expected, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
		if runs := Runs(keys); !slices.Equal(slices.Concat(runs...), expected) || len(runs[0]) != 2 {
			t.Fatalf("%v gives %v", keys, runs)
		}
	}
}

func TestFoldsHoldEachRowOnceAndKeepRelatedRowsTogether(t *testing.T) {
	for seed := range 200 {
		r, k := generateRows(seed), 2+seed%5
		blocks := make([]float64, r.N)
		for i, v := range r.Order {
			blocks[i] = math.Floor(v / 7)
		}
		for by, keys := range map[string][]float64{"random": nil, "position": nil, "group": r.Group, "block": blocks, "time": r.Order} {
			folds := Split(r, by, 7, k, newRand(seed))
			if all := slices.Sorted(slices.Values(slices.Concat(folds...))); !slices.Equal(all, Sequence(r.N)) || len(folds) > k {
				t.Fatalf("%s: %v", by, folds)
			}
			for _, rows := range folds {
				if keys != nil {
					total := countByKey(keys, Sequence(r.N))
					for key, n := range countByKey(keys, rows) {
						if n != total[key] {
							t.Fatalf("%s cuts through %v", by, key)
						}
					}
				}
			}
			inner, _ := SplitInner(r, by, 7, k, newRand(seed))
			total := countByKey(r.Class, Sequence(r.N))
			for _, rows := range inner {
				for class, n := range countByKey(r.Class, rows) {
					if n == total[class] || by == "random" && n > (total[class]+min(k, r.N)-1)/min(k, r.N) {
						t.Fatalf("%s holds out %d of the %d rows of class %v", by, n, total[class], class)
					}
				}
			}
		}
	}
}

func TestSplitInnerRejectsIndivisibleRows(t *testing.T) {
	for _, r := range []Rows{{N: 1}, {N: 2, Group: []float64{1, 1}}, {N: 2, Class: []float64{0, 1}}} {
		if folds, err := SplitInner(r, "", 0, 5, newRand(1)); err == nil {
			t.Errorf("%+v gives %v", r, folds)
		}
	}
}

func TestSamplesAreNestedAndStratified(t *testing.T) {
	for seed := range 100 {
		r := generateRows(seed)
		all, total := r.Sample(r.N, newRand(seed)), countByKey(r.Class, Sequence(r.N))
		if !slices.Equal(slices.Sorted(slices.Values(all)), Sequence(r.N)) {
			t.Fatalf("not a permutation: %v", all)
		}
		for n := range r.N {
			sample := r.Sample(n, newRand(seed))
			counts := countByKey(r.Class, sample)
			if !slices.Equal(sample, all[:n]) || len(counts) != min(n, len(total)) {
				t.Fatalf("%d rows: %v, classes %v", n, sample, learn.Take(r.Class, sample))
			}
			for class, size := range total {
				if proportional := float64(n*size) / float64(r.N); n >= r.N/2 && n > 2*len(total) && math.Abs(float64(counts[class])-proportional) > 2 {
					t.Fatalf("class %v has %d rows, not about %v", class, counts[class], proportional)
				}
			}
		}
	}
}

func TestBlocksStartAtMultiples(t *testing.T) {
	for _, c := range [][3]float64{{0.3, 0.1, 3}, {0.299, 0.1, 2}, {-0.1, 10, -1}, {-10, 10, -1}, {3110, 10, 311}} {
		if actual := BlockIndex(c[0], c[1]); actual != c[2] {
			t.Errorf("%v is in block %v", c, actual)
		}
	}
}

func TestLatestKeepsTiesTogether(t *testing.T) {
	r := Rows{N: 8, Order: []float64{3, 3, 1, 1, 2, 2, 2, 2}}
	for n, expected := range map[int]int{1: 2, 2: 2, 3: 2, 4: 6, 6: 6, 7: 6, 8: 6} {
		if actual := r.SelectLatest(n); len(actual) != expected || slices.Contains(actual, 2) {
			t.Errorf("the latest %d are %v", n, actual)
		}
	}
	if actual := (Rows{N: 2, Order: []float64{1, 1}}).SelectLatest(1); actual != nil {
		t.Errorf("a tie is cut: %v", actual)
	}
}

func TestClustersStayTogether(t *testing.T) {
	for seed := range 100 {
		r, rng := generateRows(seed), newRand(seed)
		clusters := make([]float64, r.N)
		for i := range clusters {
			r.Cluster = append(r.Cluster, int32(rng.IntN(12)))
			clusters[i] = float64(r.Cluster[i])
		}
		subsets := [][]int{r.SampleClusters(max(r.N/2, 1), rng)}
		for _, by := range []string{"random", "position", "group", "block", "time"} {
			folds := Split(r, by, 7, 3, rng)
			if all := slices.Sorted(slices.Values(slices.Concat(folds...))); !slices.Equal(all, Sequence(r.N)) {
				t.Fatalf("%s: folds %v do not partition %d rows", by, folds, r.N)
			}
			subsets = append(subsets, folds...)
		}
		total := countByKey(clusters, Sequence(r.N))
		for _, rows := range subsets {
			for cluster, n := range countByKey(clusters, rows) {
				if cluster != 0 && n != total[cluster] {
					t.Fatalf("seed %d: %d of the %d rows of cluster %v", seed, n, total[cluster], cluster)
				}
			}
		}
	}
}
