package vec

// SumInterleaved adds the values in eight partial sums. The order is that of gonum's floats.Sum on
// amd64 for an aligned slice, which differs from its order for other addresses and architectures.
func SumInterleaved(values []float64) float64 {
	var sums [8]float64
	addBlock := func(size int) {
		for i, v := range values[:size] {
			sums[i] += v
		}
		values = values[size:]
	}
	for len(values) >= 8 {
		addBlock(8)
	}
	sums[0], sums[1], sums[2], sums[3] = sums[0]+sums[6], sums[1]+sums[7], sums[2]+sums[4], sums[3]+sums[5]
	for size := 4; size > 0; size /= 2 {
		if len(values) >= size {
			addBlock(size)
		}
		for i := range size / 2 {
			sums[i] += sums[i+size/2]
		}
	}
	return sums[0]
}

// ComputeMoments returns the mean of values and the sum of their squared deviations from it, by
// the corrected two-pass algorithm (Chan, Golub and LeVeque, 1983).
func ComputeMoments(values []float64) (mean, squares float64) {
	n, residual := float64(len(values)), 0.0
	mean = SumInterleaved(values) / n
	for _, v := range values {
		deviation := v - mean
		squares, residual = squares+float64(deviation*deviation), residual+deviation
	}
	return mean, squares - residual*residual/n
}
