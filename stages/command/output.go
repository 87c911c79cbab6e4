package command

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/learn/blend"
	"assay/learn/vec"
)

// readPredictions reads the program's output: a header, and a row for each test row, with
// the column predicted or, for classes, the columns confidence_<class>.
func readPredictions(path string, rowCount int, classes []string) (learn.Prediction, error) {
	file, err := os.Open(path)
	if err != nil {
		return learn.Prediction{}, errors.New("it wrote no output file")
	}
	defer file.Close()
	reader := csv.NewReader(bufio.NewReader(file))
	header, err := reader.Read()
	if err != nil {
		return learn.Prediction{}, fmt.Errorf("cannot read the header: %w", err)
	}
	predictedIndex, confidenceIndices := slices.Index(header, "predicted"), make([]int, len(classes))
	for class, name := range classes {
		confidenceIndices[class] = slices.Index(header, "confidence_"+name)
	}
	hasConfidence := slices.ContainsFunc(confidenceIndices, func(index int) bool { return index >= 0 })
	if predictedIndex < 0 && !hasConfidence {
		return learn.Prediction{}, fmt.Errorf("expected the column predicted, or columns confidence_<class>, got %q", header)
	}
	outputs := learn.NewMatrix(rowCount, max(len(classes), 1))
	for row := 0; ; row++ {
		record, err := reader.Read()
		switch {
		case errors.Is(err, io.EOF) && row == rowCount && len(classes) == 0:
			return learn.Prediction{Y: outputs.Data}, nil
		case errors.Is(err, io.EOF) && row == rowCount:
			return blend.FromProbabilities(outputs), nil
		case errors.Is(err, io.EOF):
			return learn.Prediction{}, fmt.Errorf("expected %d rows, got %d", rowCount, row)
		case err != nil:
		case row == rowCount:
			return learn.Prediction{}, fmt.Errorf("expected %d rows, got more", rowCount)
		case hasConfidence:
			err = parseConfidences(outputs.Row(row), record, confidenceIndices)
		case len(classes) > 0:
			err = parseClass(outputs.Row(row), record[predictedIndex], classes)
		default:
			outputs.Data[row], err = parseFinite(record[predictedIndex])
		}
		if err != nil {
			return learn.Prediction{}, fmt.Errorf("row %d: %w", row+1, err)
		}
	}
}

func parseFinite(text string) (float64, error) {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, fmt.Errorf("expected a finite number, got %q", text)
	}
	return v, nil
}

// parseConfidences gives 0 to a class that has no column, as when training had no row of it.
func parseConfidences(confidences []float64, record []string, indices []int) (err error) {
	for class, index := range indices {
		if index < 0 {
			continue
		}
		if confidences[class], err = parseFinite(record[index]); err != nil {
			return err
		}
	}
	sum := vec.SumInterleaved(confidences)
	if slices.Min(confidences) < 0 || !(sum > 0) || math.IsInf(sum, 1) {
		return fmt.Errorf("confidences must be >= 0 and have a positive sum, got %v", confidences)
	}
	floats.Scale(1/sum, confidences)
	return nil
}

// parseClass accepts another spelling of a numeric class, such as 3.0 for 3.
func parseClass(confidences []float64, text string, classes []string) error {
	class := slices.Index(classes, text)
	if number, err := parseFinite(text); class < 0 && err == nil {
		class = slices.IndexFunc(classes, func(name string) bool {
			value, err := parseFinite(name)
			return err == nil && value == number
		})
	}
	if class < 0 {
		return fmt.Errorf("expected one of the classes %q, got %q", classes, text)
	}
	confidences[class] = 1
	return nil
}
