package metric

import "assay/learn/vec"

// minProbability keeps the loss finite. It is the machine epsilon, as in scikit-learn.
const minProbability = 0x1p-52

func init() {
	register(withMeanLoss(Metric{
		Name: "log_loss", Label: "log loss", Doc: "The mean negative logarithm of the confidence in the actual class.",
		Classification: true, Confidence: true,
	}, func(r *row) float64 { return 0 - vec.StandardLog(max(r.probability(int(r.actual)), minProbability)) }))
}
