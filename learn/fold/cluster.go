package fold

import (
	"math/rand/v2"
	"slices"

	"assay/learn"
)

// collapseClusters returns one row for each cluster and each row outside a cluster, and
// the rows that each represents. members is nil if no row is in a cluster.
func (r Rows) collapseClusters() (representatives Rows, members [][]int) {
	if !slices.ContainsFunc(r.Cluster, func(cluster int32) bool { return cluster != 0 }) {
		return r, nil
	}
	var firstRows []int
	indexByCluster := map[int32]int{}
	for row, cluster := range r.Cluster {
		if i, ok := indexByCluster[cluster]; ok && cluster != 0 {
			members[i] = append(members[i], row)
			continue
		}
		indexByCluster[cluster] = len(members)
		firstRows, members = append(firstRows, row), append(members, []int{row})
	}
	return Rows{
		N:     len(firstRows),
		Class: learn.Take(r.Class, firstRows),
		Group: learn.Take(r.Group, firstRows),
		Order: learn.Take(r.Order, firstRows),
	}, members
}

// SampleClusters is Sample, except that it draws a cluster of copies whole. The row count is
// as near to n as the clusters allow. Of two or more clusters it draws some, but never all.
func (r Rows) SampleClusters(n int, rng *rand.Rand) []int {
	representatives, members := r.collapseClusters()
	if members == nil {
		return r.Sample(n, rng)
	}
	var sample []int
	for _, i := range representatives.Sample(max(representatives.N-1, 1), rng) {
		if sample != nil && 2*len(sample)+len(members[i]) > 2*n {
			break
		}
		sample = append(sample, members[i]...)
	}
	return sample
}
