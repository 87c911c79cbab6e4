package active

import (
	"context"
	"math"

	"assay/learn"
	"assay/learn/blend"
	"assay/learn/neighbor"
)

const (
	// localNeighbors is the number of rows among which the variation of the predictions is measured.
	localNeighbors = 10
	// maxReferenceRows bounds the rows in which every candidate's neighbours are searched.
	maxReferenceRows = 5000
)

func sampleReferences(rows []int) []int {
	return learn.Take(rows, learn.SpacedIndices(len(rows), maxReferenceRows))
}

// estimateUncertainties returns a value for each row, by the first of these measures that
// is available and is positive for count candidates:
//
//   - 1 minus the margin between the two likeliest classes, or the model's own standard deviation.
//   - For a regression, the distance to the nearest labelled row, in features and prediction.
//   - The local variation of the predictions, which serves even a single decision tree.
func estimateUncertainties(ctx context.Context, p Problem, points learn.Matrix, count int) ([]float64, error) {
	uncertainties := p.StandardDeviations
	if confidence := p.Prediction.Confidence; confidence.Cols > 0 {
		uncertainties = make([]float64, confidence.Rows)
		for _, row := range p.Candidates {
			uncertainties[row] = 1 - computeMargin(confidence.Row(row))
		}
	} else if uncertainties == nil && len(p.Labelled) > 0 {
		found, err := neighbor.Search(ctx, points.TakeRows(sampleReferences(p.Labelled)), points, 1)
		if err != nil {
			return nil, err
		}
		uncertainties = found.Distance
	}
	uncertainCount := 0
	for _, uncertainty := range learn.Take(uncertainties, p.Candidates) {
		if uncertainty > 0 {
			uncertainCount++
		}
	}
	if uncertainCount >= count {
		return uncertainties, nil
	}
	return computeLocalVariations(ctx, p, points)
}

func computeMargin(probabilities []float64) float64 {
	var first, second float64
	for _, probability := range probabilities {
		first, second = max(first, probability), max(second, min(first, probability))
	}
	return first - second
}

// computeLocalVariations returns the root mean square difference between each candidate's
// prediction and those of its neighbours. It is high near a class boundary, and on a steep slope.
func computeLocalVariations(ctx context.Context, p Problem, points learn.Matrix) ([]float64, error) {
	references := sampleReferences(p.Candidates)
	found, err := neighbor.Search(ctx, points.TakeRows(references), points.TakeRows(p.Candidates), localNeighbors)
	if err != nil {
		return nil, err
	}
	outputs, variations := blend.Outputs(p.Prediction), make([]float64, points.Rows)
	for i, row := range p.Candidates {
		indices, _ := found.Row(i)
		squares := 0.0
		for _, index := range indices {
			for j, output := range outputs.Row(references[index]) {
				difference := output - outputs.Row(row)[j]
				squares += float64(difference * difference)
			}
		}
		variations[row] = math.Sqrt(min(squares, math.MaxFloat64) / float64(len(indices)))
	}
	return variations, nil
}
