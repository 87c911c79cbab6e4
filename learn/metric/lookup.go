package metric

import (
	"math"
	"slices"

	"assay/learn"
)

// Lookup is a baseline that reads no feature. For each of queryKeys it predicts the
// mean of y, or if classCount > 0 its majority class, over the rows with that key.
// A key that no row has gets fallback. So does a tie that includes fallback; any other
// tie goes to the first class.
func Lookup(keys, y, queryKeys []float64, classCount int, fallback float64) learn.Prediction {
	index := map[float64]int{} // From 1, since row 0 of sums is for all rows.
	for _, key := range queryKeys {
		if index[key] == 0 && !math.IsNaN(key) {
			index[key] = len(index) + 1
		}
	}
	sums, counts := learn.NewMatrix(len(index)+1, max(classCount, 1)), make([]float64, len(index)+1)
	add := func(k int, y float64) {
		counts[k]++
		if classCount == 0 {
			sums.Data[k] += y
		} else if int(y) < classCount {
			sums.Row(k)[int(y)]++
		}
	}
	for i, key := range keys {
		add(0, y[i])
		if index[key] > 0 {
			add(index[key], y[i])
		}
	}
	p := learn.Prediction{Y: make([]float64, len(queryKeys)), Confidence: learn.NewMatrix(len(queryKeys), classCount)}
	for i, key := range queryKeys {
		k := index[key]
		if counts[k] == 0 {
			k = 0
		}
		sum := sums.Row(k)
		switch largest := slices.Max(sum); {
		case k == 0 || classCount > 0 && sum[int(fallback)] == largest:
			p.Y[i] = fallback
		case classCount > 0:
			p.Y[i] = float64(slices.Index(sum, largest))
		default:
			p.Y[i] = largest / counts[k]
		}
		for class := range classCount {
			p.Confidence.Row(i)[class] = sum[class] / max(counts[k], 1)
		}
	}
	return p
}
