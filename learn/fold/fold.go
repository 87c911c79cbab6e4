// Package fold divides rows into folds that keep related rows together.
package fold

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"assay/learn"
)

// Rows describes N rows. Class, Group and Order are nil where they do not apply.
type Rows struct {
	N                   int
	Class, Group, Order []float64
	// Cluster is equal and nonzero for rows that are copies of each other. It may be nil.
	Cluster []int32
}

// DefaultMethod returns the split method that keeps related rows together: by group, by block or at random.
func (r Rows) DefaultMethod() string {
	switch {
	case r.Group != nil:
		return "group"
	case r.Order != nil:
		return "block"
	}
	return "random"
}

// Runs returns the rows that share each key, in order of key. NaN is the first key.
func Runs(keys []float64) [][]int {
	rows := sortRowsByKey(keys)
	var runs [][]int
	for lo, hi := 0, 1; hi <= len(rows); hi++ {
		if hi == len(rows) || cmp.Compare(keys[rows[hi]], keys[rows[lo]]) != 0 {
			runs, lo = append(runs, rows[lo:hi:hi]), hi
		}
	}
	return runs
}

// sortRowsByKey is a stable sort of the rows by key. It is a counting sort,
// since there are far fewer classes, groups and dates than rows.
func sortRowsByKey(keys []float64) []int {
	rows := Sequence(len(keys))
	if slices.IsSorted(keys) {
		return rows
	}
	// NaN cannot be a map key, so index 0 is reserved for it.
	keyIndices, distinct, offsets := map[float64]int32{}, []float64{math.NaN()}, []int{0}
	keyIndexByRow := make([]int32, len(keys))
	for i, key := range keys {
		n := keyIndices[key]
		if n == 0 && !math.IsNaN(key) {
			n = int32(len(distinct))
			keyIndices[key], distinct, offsets = n, append(distinct, key), append(offsets, 0)
		}
		keyIndexByRow[i] = n
		offsets[n]++
	}
	slices.Sort(distinct)
	start := 0
	for _, key := range distinct {
		n := keyIndices[key]
		offsets[n], start = start, start+offsets[n]
	}
	for i, n := range keyIndexByRow {
		rows[offsets[n]] = i
		offsets[n]++
	}
	return rows
}

// Sequence returns 0, 1, ... n-1.
func Sequence(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

// Shuffle permutes s.
func Shuffle[T any](s []T, rng *rand.Rand) {
	rng.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
}

// Strata returns the rows of each class, or all rows if there are no classes, each
// list shuffled.
func (r Rows) Strata(rng *rand.Rand) [][]int {
	strata := [][]int{Sequence(r.N)}
	if r.Class != nil {
		strata = Runs(r.Class)
	}
	for _, rows := range strata {
		Shuffle(rows, rng)
	}
	return strata
}

// BlockIndex returns the index of the block that contains v. Blocks start at the integer
// multiples of length.
func BlockIndex(v, length float64) float64 {
	// The relative tolerance keeps 0.3 in the block that starts there, although 0.3/0.1 < 3.
	q := v / length
	return math.Floor(q + float64(math.Abs(q)*1e-15))
}

// Blocks returns the rows of each block that has any, in order.
func (r Rows) Blocks(length float64) [][]int {
	keys := make([]float64, r.N)
	for i, v := range r.Order {
		keys[i] = BlockIndex(v, length)
	}
	return Runs(keys)
}

// Split returns the rows that each of k folds holds out, in ascending order. There
// are fewer folds if there are fewer rows, groups or blocks than k.
//
//   - random assigns each class's rows round-robin.
//   - group gives each group, in random order, to the fold with the fewest rows.
//   - block assigns blocks of the given length round-robin. With length 0 it equals time.
//   - time divides the rows, sorted by Order, into k contiguous ranges. Ties stay together.
//   - position divides the rows, in their given order, into k contiguous ranges.
//
// A cluster of copies is assigned as its first row is.
func Split(r Rows, by string, block float64, k int, rng *rand.Rand) [][]int {
	if representatives, members := r.collapseClusters(); members != nil {
		folds := Split(representatives, by, block, k, rng)
		for i, rows := range folds {
			folds[i] = slices.Concat(learn.Take(members, rows)...)
			slices.Sort(folds[i])
		}
		return folds
	}
	folds := make([][]int, k)
	switch {
	case by == "group":
		groups := Runs(r.Group)
		Shuffle(groups, rng)
		for _, rows := range groups {
			smallest := 0
			for i := range folds {
				if len(folds[i]) < len(folds[smallest]) {
					smallest = i
				}
			}
			folds[smallest] = append(folds[smallest], rows...)
		}
	case by == "block" && block > 0:
		for i, rows := range r.Blocks(block) {
			folds[i%k] = append(folds[i%k], rows...)
		}
	case by == "block" || by == "time":
		before := 0
		for _, rows := range Runs(r.Order) {
			i := (2*before + len(rows)) * k / (2 * r.N)
			folds[i], before = append(folds[i], rows...), before+len(rows)
		}
	case by == "position":
		for row := range r.N {
			folds[row*k/r.N] = append(folds[row*k/r.N], row)
		}
	default:
		for i, row := range slices.Concat(r.Strata(rng)...) {
			folds[i%k] = append(folds[i%k], row)
		}
	}
	for _, rows := range folds {
		slices.Sort(rows)
	}
	return slices.DeleteFunc(folds, func(rows []int) bool { return len(rows) == 0 })
}

// SplitInner is Split for folds within the training partition of a split that was made by
// the given method. Every class stays in the training partition of every fold: if a
// fold has all the rows of a class, it does not hold those out.
func SplitInner(r Rows, by string, block float64, k int, rng *rand.Rand) ([][]int, error) {
	if by == "" || by == "position" {
		by = r.DefaultMethod()
	}
	folds := Split(r, by, block, min(k, max(r.N, 1)), rng)
	if len(folds) < 2 {
		unit := map[string]string{"random": "row", "group": "group", "block": "block", "time": "time"}[by]
		return nil, fmt.Errorf("folds by %s need more than one %s", by, unit)
	}
	if r.Class == nil {
		return folds, nil
	}
	countClasses := func(rows []int) map[float64]int {
		counts := map[float64]int{}
		for _, row := range rows {
			counts[r.Class[row]]++
		}
		return counts
	}
	total := countClasses(Sequence(r.N))
	for i, rows := range folds {
		heldOutCounts := countClasses(rows)
		folds[i] = slices.DeleteFunc(rows, func(row int) bool { return heldOutCounts[r.Class[row]] == total[r.Class[row]] })
	}
	folds = slices.DeleteFunc(folds, func(rows []int) bool { return len(rows) == 0 })
	if len(folds) == 0 {
		return nil, fmt.Errorf("each class lies within one fold, so holding any out would leave its class untrained; label more rows of each of the %d classes", len(total))
	}
	return folds, nil
}
