package learn

// SpacedIndices returns min(n, limit) ascending indices below n, one from each of that many
// equal intervals. The position within an interval is pseudo-random, so that the sample does
// not follow a period in the rows.
func SpacedIndices(n, limit int) []int {
	indices := make([]int, min(n, limit))
	for k := range indices {
		lo, hi := k*n/len(indices), (k+1)*n/len(indices)
		indices[k] = lo + int(Mix(uint64(k))%uint64(hi-lo))
	}
	return indices
}
