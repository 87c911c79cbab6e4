package tree

import (
	"context"
	"slices"

	"assay/internal/par"
	"assay/learn"
)

// Splitter selects how a Grower chooses thresholds.
type Splitter int

const (
	// BestThreshold searches the bins of each drawn column (Breiman et al., 1984).
	BestThreshold Splitter = iota
	// RandomThreshold draws one threshold per column, uniformly over the node's range of
	// values (Geurts et al., 2006). It uses no bins.
	RandomThreshold
)

// TrainingSet is Data in the layout that a Splitter needs. Any number of Growers may share it.
// It is row-major, since each node draws its own columns.
type TrainingSet struct {
	*features
	splitter    Splitter
	y, weights  []float64
	classes     int
	rowsByClass []uint32
	anyMissing  bool

	// codes has codeWidth values per row. With RandomThreshold it is set only if some
	// column is categorical, and only for those columns.
	codes     []uint8
	codeWidth int
	bins      [][]keyRange
	// missingLast maps a column to its copy in codes that has the missing values in the
	// last bin instead of the first, or to itself if it has none. Searching both tries
	// both directions for missing values.
	missingLast []int

	// values has valueWidth scaled values per row. Categorical columns and padding are 0.
	values     []float32
	valueWidth int
}

// transposeRows is the number of rows that a worker converts at a time.
const transposeRows = 1024

// NewTrainingSet prepares d for a splitter.
func NewTrainingSet(ctx context.Context, d Data, splitter Splitter) (*TrainingSet, error) {
	f, err := newFeatures(ctx, d)
	if err != nil {
		return nil, err
	}
	t := &TrainingSet{features: f, splitter: splitter, y: d.Y, weights: d.NormalizeWeights(), classes: d.Classes}
	t.sortRowsByClass()
	if splitter == RandomThreshold {
		err = t.scaleValues(ctx, d.X)
	} else {
		err = t.binValues(ctx, d.X)
	}
	t.anyMissing = slices.Contains(t.hasMissing, true)
	return t, err
}

func (t *TrainingSet) class(row uint32) int32 {
	if t.classes == 0 {
		return 0
	}
	return int32(t.y[row])
}

func (t *TrainingSet) sortRowsByClass() {
	t.rowsByClass = make([]uint32, t.rowCount)
	offsets := make([]int, t.classes+2)
	for row := range uint32(t.rowCount) {
		offsets[t.class(row)+1]++
	}
	for class := range t.classes {
		offsets[class+1] += offsets[class]
	}
	for row := range uint32(t.rowCount) {
		class := t.class(row)
		t.rowsByClass[offsets[class]] = row
		offsets[class]++
	}
}

func (t *TrainingSet) binValues(ctx context.Context, x learn.Matrix) error {
	binned, err := binMatrix(ctx, t.features, x, binning{limit: MaxBins})
	if err != nil {
		return err
	}
	t.bins, t.missingLast = binned.bins, make([]int, x.Cols)
	for column, bins := range binned.bins {
		t.missingLast[column] = column
		if t.hasMissing[column] {
			t.missingLast[column], t.bins = len(t.bins), append(t.bins, slices.Concat(bins[1:], bins[:1]))
		}
	}
	t.codeWidth = len(t.bins)
	t.codes = make([]uint8, x.Rows*t.codeWidth)
	return par.Chunks(ctx, x.Rows, transposeRows, func(_, start, end int) error {
		width, out := t.codeWidth, t.codes[start*t.codeWidth:]
		for column, copyColumn := range t.missingLast {
			codes := binned.column(column)[start:end]
			for i, code := range codes {
				out[i*width+column] = code
			}
			if copyColumn != column {
				lastBin := uint8(len(t.bins[column]) - 1)
				for i, code := range codes {
					out[i*width+copyColumn] = min(code-1, lastBin)
				}
			}
		}
		return nil
	})
}

func (t *TrainingSet) scaleValues(ctx context.Context, x learn.Matrix) error {
	t.valueWidth = (x.Cols + lanes - 1) / lanes * lanes
	t.values = make([]float32, x.Rows*t.valueWidth)
	if t.CategoryCodes != nil {
		t.codes, t.codeWidth = make([]uint8, x.Rows*x.Cols), x.Cols
	}
	return par.Chunks(ctx, x.Cols, 2*lanes, func(_, start, end int) error {
		for i := range x.Rows {
			row, out := x.Row(i), t.values[i*t.valueWidth:]
			for column := start; column < end; column++ {
				if t.isCategorical(column) {
					t.codes[i*x.Cols+column] = lookUpCode(t.CategoryCodes[column], row[column])
					continue
				}
				out[column] = t.Axes[column].scaleValue(row[column])
				if isNaN(out[column]) {
					t.hasMissing[column] = true
				}
			}
		}
		return nil
	})
}
