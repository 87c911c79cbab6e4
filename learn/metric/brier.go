package metric

func init() {
	register(withMeanLoss(Metric{
		Name: "brier", Label: "Brier score", Doc: "The mean squared error of the confidences, summed over the classes, and halved if there are two.",
		Classification: true, Confidence: true, Max: 2,
	}, computeBrierLoss))
}

func computeBrierLoss(r *row) float64 {
	loss := square(1 - r.probability(int(r.actual)))
	for class, p := range r.confidence {
		if class != int(r.actual) {
			loss += square(p)
		}
	}
	if r.classCount == 2 {
		return loss / 2
	}
	return loss
}
