package postprocess

import (
	"context"
	"math"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/learn/rolling"
	"assay/runner/stage"
)

func init() { stage.RegisterFitted[runningFilter]("smooth-filter") }

// runningFilter replaces each prediction by a statistic of its window.
type runningFilter struct {
	Method   string `cbor:"Method"`
	Length   int    `cbor:"Length"`
	Centered bool   `cbor:"Centered"`
	IsTime   bool   `cbor:"IsTime"`
}

func (f *runningFilter) newWindow() rolling.Window {
	window := rolling.Window{Stat: rolling.Stat(f.Method), Length: f.Length, Centered: f.Centered, MinCount: 1}
	if f.Method == "mode" {
		window.Stat = rolling.Sum
	}
	return window
}

func (f *runningFilter) ReadsFuture() bool { return f.IsTime && f.newWindow().Lead() > 0 }

func (f *runningFilter) TransformPrediction(ctx context.Context, p learn.Prediction, positions stage.Positions) (learn.Prediction, error) {
	series, err := newSeries(positions)
	if err != nil {
		return p, err
	}
	filtered, err := series.Compute(ctx, f.buildColumns(p), fold.Sequence(len(p.Y)))
	if err != nil {
		return p, err
	}
	out := learn.Prediction{Y: slices.Clone(p.Y), Confidence: p.Confidence}
	out.Confidence.Data = slices.Clone(p.Confidence.Data)
	values := make([]float64, len(filtered))
	for i := range p.Y {
		sum := 0.0
		for j := range values {
			values[j] = filtered[j][0][i]
			sum += values[j]
		}
		switch {
		case math.IsNaN(sum): // The row is in no series.
		case p.Confidence.Cols == 0:
			out.Y[i] = values[0]
		case sum > 0: // The medians of all classes can be 0.
			out.Y[i] = selectClass(values, p.Y[i])
			for j := 0; j < len(values) && f.Method != "mode"; j++ {
				out.Confidence.Row(i)[j] = values[j] / sum
			}
		}
	}
	return out, nil
}

// buildColumns returns what is filtered: the values, or each class's confidences or indicators.
func (f *runningFilter) buildColumns(p learn.Prediction) []rolling.Column {
	windows := []rolling.Window{f.newWindow()}
	if p.Confidence.Cols == 0 {
		return []rolling.Column{{Values: p.Y, Windows: windows}}
	}
	columns := make([]rolling.Column, p.Confidence.Cols)
	for class := range columns {
		values := make([]float64, len(p.Y))
		for i, y := range p.Y {
			if f.Method != "mode" {
				values[i] = p.Confidence.Row(i)[class]
			} else if y == float64(class) {
				values[i] = 1
			}
		}
		columns[class] = rolling.Column{Values: values, Windows: windows}
	}
	return columns
}

// selectClass returns the class with the highest score. A tie goes to the row's own class, or else to the first.
func selectClass(scores []float64, ownClass float64) float64 {
	best := max(int(ownClass), 0)
	for class, score := range scores {
		if score > scores[best] {
			best = class
		}
	}
	return float64(best)
}
