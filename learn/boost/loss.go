package boost

import (
	"math"

	"assay/learn"
	"assay/learn/vec"
)

// loss is a function of a row's scores. In its matrices, rows are outputs and columns are examples.
type loss interface {
	// computeBase returns the best constant scores for the given rows.
	computeBase(rows []uint32, weight func(row uint32) float64) []float64
	// computeGradients sets the gradients of examples start to end-1, which are at most chunkRows.
	computeGradients(gradients, scores learn.Matrix, start, end int)
	computeHessians(hessians, gradients []float64)
	evaluateRow(gradients, scores learn.Matrix, row int) float64
}

func fillOnes(values []float64) {
	for i := range values {
		values[i] = 1
	}
}

type squaredLoss struct{ y []float64 }

func (l squaredLoss) computeBase(rows []uint32, weight func(uint32) float64) []float64 {
	// Summing differences from one target makes the mean of equal targets exact.
	first, sum, totalWeight := l.y[rows[0]], 0.0, 0.0
	for _, row := range rows {
		sum, totalWeight = sum+float64((l.y[row]-first)*weight(row)), totalWeight+weight(row)
	}
	return []float64{first + sum/totalWeight}
}

func (l squaredLoss) computeVariance() (variance float64) {
	mean := vec.Sum(l.y) / float64(len(l.y))
	for _, v := range l.y {
		variance += (v - mean) * (v - mean) / float64(len(l.y))
	}
	return variance
}

func (l squaredLoss) computeGradients(gradients, scores learn.Matrix, start, end int) {
	out, current := gradients.Data[start:end], scores.Data[start:end]
	for i, y := range l.y[start:end] {
		out[i] = current[i] - y
	}
}

func (squaredLoss) computeHessians(hessians, _ []float64) { fillOnes(hessians) }

func (squaredLoss) evaluateRow(gradients, _ learn.Matrix, row int) float64 {
	return gradients.Data[row] * gradients.Data[row]
}

// pinballLoss is minimised by a quantile. It has no curvature, so trees are split by least
// squares on its gradients, and each leaf takes the quantile of its residuals.
type pinballLoss struct {
	y        []float64
	quantile float64
}

func (l pinballLoss) computeBase(rows []uint32, weight func(uint32) float64) []float64 {
	values := make([]weightedValue, len(rows))
	for i, row := range rows {
		values[i] = weightedValue{l.y[row], weight(row)}
	}
	return []float64{selectQuantile(values, l.quantile)}
}

func (l pinballLoss) computeGradients(gradients, scores learn.Matrix, start, end int) {
	for i := start; i < end; i++ {
		gradient := 0.0
		if scores.Data[i] > l.y[i] {
			gradient = 1 - l.quantile
		} else if scores.Data[i] < l.y[i] {
			gradient = -l.quantile
		}
		gradients.Data[i] = gradient
	}
}

func (pinballLoss) computeHessians(hessians, _ []float64) { fillOnes(hessians) }

func (l pinballLoss) evaluateRow(gradients, scores learn.Matrix, row int) float64 {
	return gradients.Data[row] * (scores.Data[row] - l.y[row])
}

// logLoss is the logistic loss for two classes, and the softmax loss for more.
type logLoss struct {
	labels     []int32 // Indices into the classes that have a row.
	classCount int
}

// minProbability keeps Newton steps and losses finite where a probability rounds to 0 or 1.
const minProbability = 1e-16

// newLogLoss also returns the classes that have a row.
func newLogLoss(y []float64, classCount int) (l logLoss, seen []int) {
	indices := make([]int32, classCount)
	for _, class := range y {
		indices[int(class)] = 1
	}
	for class, hasRow := range indices {
		if hasRow == 1 {
			indices[class], seen = int32(len(seen)), append(seen, class)
		}
	}
	l = logLoss{make([]int32, len(y)), len(seen)}
	for i, class := range y {
		l.labels[i] = indices[int(class)]
	}
	return l, seen
}

func (l logLoss) computeBase(rows []uint32, weight func(uint32) float64) []float64 {
	base := make([]float64, l.classCount)
	for _, row := range rows {
		base[l.labels[row]] += weight(row)
	}
	total := vec.Sum(base)
	for class, classWeight := range base {
		base[class] = vec.Log(max(classWeight/total, minProbability))
	}
	if l.classCount == 2 {
		return []float64{base[1] - base[0]}
	}
	return base
}

func (l logLoss) computeGradients(gradients, scores learn.Matrix, start, end int) {
	if l.classCount == 2 {
		out := gradients.Data[start:end]
		vec.Logistic(out, scores.Data[start:end])
		for i, label := range l.labels[start:end] {
			out[i] -= float64(label)
		}
		return
	}
	var buffer [chunkRows]float64
	sums := buffer[:end-start]
	for class := range scores.Rows {
		out := gradients.Row(class)[start:end]
		vec.ExpScaled(out, scores.Row(class)[start:end], 1)
		vec.AddScaled(sums, 1, out)
	}
	for i, sum := range sums {
		if !(sum > 1e-200 && sum < 1e200) { // Subtracting the largest score is rarely needed.
			setStableSoftmax(gradients, scores, start+i)
			sum = 1
		}
		sums[i] = 1 / sum
	}
	for class := range scores.Rows {
		out := gradients.Row(class)[start:end]
		for i, inverse := range sums[:len(out)] {
			out[i] *= inverse
		}
	}
	for i, label := range l.labels[start:end] {
		gradients.Data[int(label)*gradients.Cols+start+i]--
	}
}

func setStableSoftmax(probabilities, scores learn.Matrix, example int) {
	p := scores.TakeCols([]int{example}).Data
	applySoftmax(p)
	for class, v := range p {
		probabilities.Row(class)[example] = v
	}
}

// computeHessians uses the diagonal p(1-p), which is |g|(1-|g|). The steps of K softmax
// outputs interact, so Friedman and LightGBM multiply it by K/(K-1). XGBoost multiplies by
// 2, which shortens every step by up to half.
func (l logLoss) computeHessians(hessians, gradients []float64) {
	factor := 1.0
	if l.classCount > 2 {
		factor = float64(l.classCount) / float64(l.classCount-1)
	}
	for i, g := range gradients[:len(hessians)] {
		magnitude := math.Abs(g)
		hessians[i] = float64(factor*magnitude*math.Abs(1-magnitude)) + minProbability
	}
}

func (l logLoss) evaluateRow(gradients, _ learn.Matrix, row int) float64 {
	output := 0
	if l.classCount > 2 {
		output = int(l.labels[row])
	}
	return -vec.Log(max(1-math.Abs(gradients.Row(output)[row]), minProbability))
}
