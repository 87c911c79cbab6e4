package plot

import (
	"strconv"

	"gonum.org/v1/gonum/floats"

	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	registerKind[confusionKind]("confusion", "Counts of actual against predicted classes, shaded by their fraction of the actual class.")
}

type confusionKind struct {
	predictionCollector
	PanelsOption
}

func (*confusionKind) traits() kindTraits {
	return kindTraits{needsPrediction: true, task: table.Classification, labelsByDirection: true}
}

const maxConfusionClasses = 60

func (*confusionKind) draw(s *selection) ([]figure.Figure, error) {
	classCount := 0
	for _, c := range s.cells {
		classCount = max(classCount, len(listClasses(c).names))
	}
	if classCount > maxConfusionClasses {
		return nil, stage.Errorf("kind", "a confusion matrix shows at most %d classes, and there are %d", maxConfusionClasses, classCount)
	}
	f := s.buildFigure(s.Translatef("Actual against predicted classes on %s. Numbers count rows.", s.describeTestRows()), func(cells []*cell) figure.Panel {
		classes := listClasses(cells...)
		outputs := s.listPredictedNames(classes, cells)
		heatmap := &figure.Heatmap{}
		for range classes.names {
			heatmap.Values, heatmap.Text = append(heatmap.Values, make([]float64, len(outputs))), append(heatmap.Text, make([]string, len(outputs)))
		}
		predicted := encodeClasses(cells[0].poolColumn(predictedColumn), classes)
		for i, actual := range encodeClasses(cells[0].poolColumn(actualColumn), classes) {
			heatmap.Values[int(actual)][int(predicted[i])]++
		}
		for i, row := range heatmap.Values {
			for j, count := range row {
				heatmap.Text[i][j] = strconv.Itoa(int(count))
			}
			floats.Scale(1/max(floats.Sum(row), 1), row)
		}
		return figure.Panel{
			Transposed: true, Heatmap: heatmap,
			X: figure.Axis{Label: s.Translate("Actual class"), Names: outputs[:len(classes.names)]},
			Y: figure.Axis{Label: s.Translate("Predicted class"), Names: outputs},
		}
	})
	f = makeSquare(f)
	if classCount > 8 {
		f.Width, f.Columns = 510, 1
	}
	f.ShareY = false
	f.ColorBar = &figure.ColorBar{Label: s.Translate("Fraction of the actual class"), Ticks: []string{"0", "0.5", "1"}}
	return []figure.Figure{f}, nil
}
