package tree_test

import "testing"

func BenchmarkFitAndPredict(b *testing.B) {
	shapes := []shape{
		{Train: 300, Test: 5000, Cols: 216, Classes: 5}, {Train: 4000, Test: 8000, Cols: 8, Levels: 4, Classes: 5},
		{Train: 45_000, Test: 20_000, Cols: 47, Classes: 4}, {Train: 500, Test: 100, Cols: 20}, {Train: 5000, Test: 5000, Cols: 64},
	}
	for i, fit := range newDefaultFitters(100) {
		for _, s := range shapes {
			b.Run(fitterNames[i]+"/"+s.String(), func(b *testing.B) {
				d := s.generateData()
				m := must(fit(b.Context(), d.Data))
				b.Run("fit", func(b *testing.B) {
					for b.Loop() {
						must(fit(b.Context(), d.Data))
					}
				})
				b.Run("predict", func(b *testing.B) {
					for b.Loop() {
						must(m.Predict(b.Context(), d.xTest))
					}
				})
			})
		}
	}
}
