package cotrain

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"assay/internal/par"
	"assay/learn"
)

const (
	// noClass is the class of a row with no label.
	noClass = learn.Undecided
	// batchCells is how much of the pool is copied at a time, for prediction.
	batchCells = 4 << 20
)

// run is the state of co-training on one set of labelled rows.
type run struct {
	*Problem
	Fold
	// usesPool is false while the learners stand for the labelled rows alone.
	usesPool bool
	learners []learner
}

type learner struct {
	// pseudoLabels holds the class that the learner has been given for each row of the pool.
	// The Final learner's is the union of the others'.
	pseudoLabels []int32
	// labelConfidence holds the confidence of those labels, for the Final learner only.
	labelConfidence []float32
	// model is nil until it is needed, and again once the learner's rows change.
	model Model
	// predictions holds what model makes of each row of the pool, as far as it has been asked.
	predictions []rowPrediction
}

type rowPrediction struct {
	confidence float64
	class      int32
	known      bool
}

func (p *Problem) newRun(f Fold) *run {
	if f.Preprocessed != nil {
		own := *p
		own.Pool, own.Views = f.Preprocessed.Pool, f.Preprocessed.Views
		p = &own
	}
	r := &run{Problem: p, Fold: f, learners: make([]learner, len(p.Views))}
	for i := range r.learners {
		r.learners[i].pseudoLabels = slices.Repeat([]int32{noClass}, p.Pool.Rows)
	}
	if len(p.Views) > Final {
		r.learners[Final].labelConfidence = make([]float32, p.Pool.Rows)
	}
	return r
}

func (l *learner) invalidateModel() { l.model, l.predictions = nil, nil }

// invalidatePoolModels drops the models that depend on which rows have no label.
func (r *run) invalidatePoolModels() {
	for i, view := range r.Views {
		if view.UsesPool {
			r.learners[i].invalidateModel()
		}
	}
}

func (r *run) enablePool() {
	r.usesPool = true
	r.invalidatePoolModels()
}

// listUnlabelled lists the rows of the pool that neither learner has labelled.
func (r *run) listUnlabelled() []int {
	var rows []int
	for i, class := range r.learners[First].pseudoLabels {
		if class == noClass && r.learners[Second].pseudoLabels[i] == noClass {
			rows = append(rows, i)
		}
	}
	return rows
}

func (r *run) labelledFraction() float64 {
	return float64(r.Pool.Rows-len(r.listUnlabelled())) / float64(r.Pool.Rows)
}

// applyRound hands over a round's labels, and reports whether that changed anything.
func (r *run) applyRound(round Round) (changed bool) {
	remaining := r.listUnlabelled()
	for i := range r.learners {
		l := &r.learners[i]
		given := slices.Clone(l.pseudoLabels)
		for row := 0; round.Replaces && row < len(given); row++ {
			given[row] = noClass
		}
		for _, label := range round.Labels {
			switch {
			case i != Final && label.By != 1<<i:
				given[label.Row] = label.Class
			case i == Final && (given[label.Row] == noClass || label.Confidence > l.labelConfidence[label.Row]):
				given[label.Row], l.labelConfidence[label.Row] = label.Class, label.Confidence
			}
		}
		if !slices.Equal(given, l.pseudoLabels) {
			l.pseudoLabels, changed = given, true
			l.invalidateModel()
		}
	}
	if !slices.Equal(remaining, r.listUnlabelled()) {
		r.invalidatePoolModels()
	}
	return changed
}

// compareScrambled compares rows in a fixed order that spreads evenly through the pool. Ties in
// confidence or distance go to the first row, and in a sorted file that would favour one
// well, county or category every time.
func compareScrambled(a, b int) int {
	const golden = 2654435769 // 2^32 over the golden ratio.
	return cmp.Compare(uint32(a)*golden, uint32(b)*golden)
}

// buildTraining gathers a learner's rows.
func (r *run) buildTraining(i int) Training {
	view, t := r.Views[i], Training{Y: slices.Clone(r.Train.Y)}
	for row, class := range r.learners[i].pseudoLabels {
		if class != noClass {
			t.Pseudo = append(t.Pseudo, row)
		}
	}
	slices.SortFunc(t.Pseudo, compareScrambled)
	for _, row := range t.Pseudo {
		t.Y = append(t.Y, float64(r.learners[i].pseudoLabels[row]))
	}
	t.X = r.stackRows(t.Pseudo, view.Columns)
	t.Pool.Cols = t.X.Cols
	if view.UsesPool && r.usesPool {
		t.Remaining = r.listUnlabelled()
		t.Pool = selectRows(r.Pool, t.Remaining, view.Columns)
	}
	return t
}

// stackRows returns the labelled rows followed by some rows of the pool.
func (r *run) stackRows(rows, columns []int) learn.Matrix {
	labelled := selectColumns(r.Train.X, columns)
	if len(rows) == 0 {
		return labelled
	}
	if len(rows)*labelled.Cols > batchCells {
		// The last round's rows have just been dropped. Collecting them now lets these reuse
		// the memory, where the collector's own pace would double the memory first.
		runtime.GC()
	}
	x := learn.NewMatrix(labelled.Rows+len(rows), labelled.Cols)
	copy(x.Data, labelled.Data)
	copyRows(x.Slice(labelled.Rows, x.Rows), r.Pool, rows, columns)
	return x
}

// fitLearners returns the models of the learners from lo to hi-1, and trains those that have none.
func (r *run) fitLearners(ctx context.Context, lo, hi int) ([]Model, error) {
	sets, models := make([]*Training, hi), make([]Model, hi)
	for i := lo; i < hi; i++ {
		switch {
		case r.learners[i].model != nil:
		case i == Second && sets[First] != nil && r.haveSameTraining():
			sets[i] = sets[First]
		default:
			sets[i] = new(r.buildTraining(i))
		}
	}
	err := par.For(ctx, hi-lo, func(_, i int) (err error) {
		i += lo
		if sets[i] != nil {
			r.learners[i].model, err = r.Train.Fit(i, *sets[i])
		}
		models[i] = r.learners[i].model
		return err
	})
	return models[lo:], err
}

// haveSameTraining reports whether both learners have the same Training, which can be most of the pool.
func (r *run) haveSameTraining() bool {
	a, b := r.Views[First], r.Views[Second]
	return a.UsesPool == b.UsesPool && slices.Equal(a.Columns, b.Columns) && slices.Equal(r.learners[First].pseudoLabels, r.learners[Second].pseudoLabels)
}

// fitResult returns the models that the run would end with now.
func (r *run) fitResult(ctx context.Context) ([]Model, error) {
	if len(r.Views) > Final {
		return r.fitLearners(ctx, Final, Final+1)
	}
	return r.fitLearners(ctx, First, Final)
}

// predictMean predicts with the mean of the two learners.
func (r *run) predictMean(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	models, err := r.fitLearners(ctx, First, Final)
	if err != nil {
		return learn.Prediction{}, err
	}
	return Mean(ctx, models, [][]int{r.Views[First].Columns, r.Views[Second].Columns}, x)
}

// predict predicts with the run's result.
func (r *run) predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	if len(r.Views) <= Final {
		return r.predictMean(ctx, x)
	}
	models, err := r.fitResult(ctx)
	if err != nil {
		return learn.Prediction{}, err
	}
	return models[0].Predict(ctx, x)
}

// predictPool returns a fitted learner's predictions for the pool, in which the given rows are known.
func (r *run) predictPool(ctx context.Context, i int, rows []int) ([]rowPrediction, error) {
	l := &r.learners[i]
	if l.predictions == nil {
		l.predictions = make([]rowPrediction, r.Pool.Rows)
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return l.predictions[row].known })
	for batch := range slices.Chunk(rows, max(1, batchCells/r.Pool.Cols)) {
		p, err := l.model.Predict(ctx, selectRows(r.Pool, batch, r.Views[i].Columns))
		if err != nil {
			return nil, err
		}
		for k, row := range batch {
			l.predictions[row] = rowPrediction{class: int32(p.Y[k]), known: true}
			if p.Y[k] != noClass {
				l.predictions[row].confidence = p.Confidence.Row(k)[int(p.Y[k])]
			}
		}
	}
	return l.predictions, nil
}

// takeMeasuredRows returns the labelled rows that may be scored.
func (r *run) takeMeasuredRows() Scored {
	return Scored{r.Train.X.TakeRows(r.Train.Measured), learn.Take(r.Train.Y, r.Train.Measured)}
}
