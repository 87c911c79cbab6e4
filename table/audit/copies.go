package audit

import (
	"context"
	"maps"
	"math"
	"slices"

	"assay/internal/set"
	"assay/learn"
	"assay/learn/fold"
)

// maxReplicates is the largest cluster of rows that are not equal in every column.
const maxReplicates = 12

// Copies describes the rows that are exact or near copies of each other.
type Copies struct {
	// Cluster holds the value of table.Row.Cluster for each row of the dataset.
	Cluster []int32
	// RowCount counts the rows in all clusters.
	RowCount, ClusterCount int
}

// findCopies compares all measurements, not only the features, so that configurations that
// differ in their features get the same split.
func (a *auditor) findCopies(ctx context.Context) (*Copies, error) {
	d := a.dataset
	columns := a.selectColumns(func(c *profile) bool {
		return c.isMeasurement() && c.Name != d.ID && c.Name != d.Group && c.Name != d.Order
	})
	sets := newDisjointSets(d.Len())
	sets.mergeAll(findEqualRows(columns, a.rows, max(maxReplicates, len(a.rows)/10)))
	// Replicates may differ in a discrete column, such as the replicate number.
	continuous := slices.DeleteFunc(slices.Clone(columns), func(c *profile) bool { return !c.isContinuous() })
	if len(continuous) >= 2 && 2*len(continuous) >= len(columns) {
		if len(continuous) < len(columns) {
			sets.mergeAll(findEqualRows(continuous, a.rows, maxReplicates))
		}
		distinctRows := slices.DeleteFunc(slices.Clone(a.rows), func(row int) bool { return sets[row] != row })
		replicates, err := findReplicates(ctx, continuous, distinctRows)
		if err != nil {
			return nil, err
		}
		sets.mergeAll(replicates)
	}
	clusters := sets.listClusters()
	if len(clusters) == 0 {
		return nil, nil
	}
	copies := &Copies{Cluster: make([]int32, d.Len()), ClusterCount: len(clusters)}
	for _, rows := range clusters {
		copies.RowCount += len(rows)
		for _, row := range rows {
			copies.Cluster[row] = d.Rows[rows[0]].ID
		}
	}
	return copies, nil
}

// findEqualRows returns the clusters of at most maxSize rows that are equal in all columns. It
// returns none if independent rows would be equal about as often, as those of a few discrete
// features are.
func findEqualRows(columns []*profile, rows []int, maxSize int) [][]int {
	// A few columns tell nearly all rows apart, which spares hashing a wide table.
	for _, count := range []int{2, 8} {
		if len(columns) > count && !set.HasDuplicateHashes(hashRows(sampleItems(columns, count), rows)) {
			return nil
		}
	}
	hashes := hashRows(columns, rows)
	firstRows, clusterByFirstRow := make(map[uint64]int, len(rows)), map[int][]int{}
	var distinctRows []int
	for i, row := range rows {
		if first, ok := firstRows[hashes[i]]; ok {
			clusterByFirstRow[first] = append(clusterByFirstRow[first], row)
		} else {
			firstRows[hashes[i]], distinctRows = row, append(distinctRows, row)
		}
	}
	if len(clusterByFirstRow) == 0 || len(distinctRows) < 4 {
		return nil
	}
	expectedPerRow := float64(len(rows))
	for _, c := range columns {
		// The distinct rows of a single discrete column have no ties, hence the lower bound.
		expectedPerRow *= max(computeTieProbability(c.Values, sampleItems(distinctRows, profileSampleRows)), 1/float64(len(distinctRows)))
	}
	var clusters [][]int
	pairCount := 0
	for _, first := range slices.Sorted(maps.Keys(clusterByFirstRow)) {
		if others := clusterByFirstRow[first]; len(others) < maxSize {
			clusters, pairCount = append(clusters, append(others, first)), pairCount+len(others)
		}
	}
	expectedPairs := float64(expectedPerRow * float64(len(rows)) / 2)
	if expectedPerRow >= 0.25 || float64(pairCount) <= 3*(expectedPairs+math.Sqrt(expectedPairs)) {
		return nil
	}
	return clusters
}

func hashRows(columns []*profile, rows []int) []uint64 {
	hashes := make([]uint64, len(rows))
	for _, c := range columns {
		for i, row := range rows {
			hashes[i] = learn.Hash(hashes[i], c.Values[row])
		}
	}
	return hashes
}

// computeTieProbability returns the fraction of the pairs of rows that have equal values.
func computeTieProbability(values []float64, rows []int) float64 {
	counts, tieCount := make(map[uint64]int, len(rows)), 0
	for _, row := range rows {
		key := learn.Hash(0, values[row])
		tieCount += counts[key]
		counts[key]++
	}
	return float64(2*tieCount) / float64(len(rows)*(len(rows)-1))
}

// disjointSets is a union-find forest. The root of a set is its least member.
type disjointSets []int

func newDisjointSets(size int) disjointSets { return fold.Sequence(size) }

func (s disjointSets) findRoot(i int) int {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

func (s disjointSets) merge(i, j int) {
	i, j = s.findRoot(i), s.findRoot(j)
	s[max(i, j)] = min(i, j)
}

func (s disjointSets) mergeAll(clusters [][]int) {
	for _, members := range clusters {
		for _, member := range members[1:] {
			s.merge(members[0], member)
		}
	}
}

// listClusters returns the sets of two or more members, each in ascending order.
func (s disjointSets) listClusters() [][]int {
	var clusters [][]int
	indexByRoot := map[int]int{}
	for i := range s {
		root := s.findRoot(i)
		if root == i {
			continue
		}
		if _, ok := indexByRoot[root]; !ok {
			indexByRoot[root], clusters = len(clusters), append(clusters, []int{root})
		}
		clusters[indexByRoot[root]] = append(clusters[indexByRoot[root]], i)
	}
	return clusters
}
