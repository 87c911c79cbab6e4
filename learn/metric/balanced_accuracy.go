package metric

func init() {
	register(withMargins(Metric{
		Name: "balanced_accuracy", Label: "balanced accuracy", Doc: "The mean recall of the classes that the rows have.",
		Classification: true, Higher: true, Max: 1, DefaultRank: 2,
	}, computeBalancedAccuracy))
}

func computeBalancedAccuracy(c margins) float64 {
	sum, classCount := 0.0, 0.0
	for class, support := range c.actual {
		if support > 0 {
			sum += c.correct[class] / support
			classCount++
		}
	}
	return sum / classCount
}
