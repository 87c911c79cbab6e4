package metric

func init() {
	register(withMargins(Metric{
		Name: "macro_f1", Label: "macro F1", Doc: "The mean F1 of the classes that are actual or predicted.",
		Classification: true, Higher: true, Max: 1, DefaultRank: 3,
	}, computeMacroF1))
}

func computeMacroF1(c margins) float64 {
	sum, classCount := 0.0, 0.0
	for class, support := range c.actual {
		if total := support + c.predicted[class]; total > 0 {
			sum += 2 * c.correct[class] / total
			classCount++
		}
	}
	return sum / classCount
}
