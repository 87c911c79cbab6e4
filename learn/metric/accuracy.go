package metric

import "assay/learn/vec"

func init() {
	register(withMargins(Metric{
		Name: "accuracy", Label: "accuracy", Doc: "The fraction of rows whose class is correct.",
		Classification: true, Higher: true, Max: 1, DefaultRank: 1,
	}, func(c margins) float64 { return vec.Sum(c.correct) / vec.Sum(c.actual) }))
}
