package ensemble

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/blend"
	"assay/learn/vec"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/table"
)

// race scores candidates fold by fold, and eliminates those that are clearly of no use
// (Maron and Moore, 1997).
type race struct {
	entries []*raceEntry
	// actual holds the targets of the rows that have been held out so far.
	actual   []float64
	folds    *foldCache
	subtasks *stage.Subtasks[raceTask, learn.Prediction]
}

type raceEntry struct {
	candidate
	learner stage.Learner
	// heldOut covers the folds that the candidate took part in.
	heldOut      learn.Prediction
	failure      error
	isEliminated bool
}

// supervisedLearner hides the unlabelled rows from a pipeline, which would transform them in vain.
type supervisedLearner struct{ learner stage.Learner }

func (s supervisedLearner) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	return s.learner.Learn(env, train.WithoutUnlabelled())
}

// newRace decodes the candidates. Those that share a kernel search run it on sampleSize rows.
func newRace(env *stage.Env, train *stage.Examples, candidates []candidate, sampleSize int) (*race, error) {
	r := &race{entries: make([]*raceEntry, len(candidates))}
	return r, par.For(env.Context(), len(candidates), func(_, i int) error {
		entry := &raceEntry{candidate: candidates[i]}
		if entry.sharesKernelSearch {
			entry.failure = entry.fixKernelOptions(env, train, sampleSize)
		}
		if entry.failure == nil {
			entry.learner, entry.failure = decodeLearner(entry.formatOptions())
		}
		if entry.failure == nil && stage.Find[stage.SemiSupervised](entry.learner) == nil {
			entry.learner = supervisedLearner{entry.learner}
		}
		r.entries[i] = entry
		return nil
	})
}

func (e *raceEntry) computeResiduals(actual []float64) learn.Matrix {
	return blend.Residuals(e.heldOut, actual[:len(e.heldOut.Y)])
}

func (r *race) listActive() (indices []int) {
	for i, entry := range r.entries {
		if entry.failure == nil && !entry.isEliminated {
			indices = append(indices, i)
		}
	}
	return indices
}

// run scores folds until they have held out sufficientRows, and trains on at most maxTrainingRows
// of each. It starts from the last, which after a split by time is most like the future.
// It returns the weights.
func (r *race) run(env *stage.Env, builders []func() (crossval.Fold, error), sufficientRows, maxTrainingRows int) ([]float64, error) {
	if err := r.setFolds(env, &foldCache{builders: builders, maxTrainingRows: maxTrainingRows, maxHeldOutRows: math.MaxInt}); err != nil {
		return nil, err
	}
	for foldIndex := range slices.Backward(builders) {
		if len(r.actual) >= sufficientRows {
			break
		}
		r.eliminate(env)
		if err := r.scoreFold(foldIndex); err != nil {
			return nil, err
		}
	}
	return r.selectWeights(env), nil
}

func (r *race) setFolds(env *stage.Env, folds *foldCache) (err error) {
	r.folds = folds
	r.subtasks, err = stage.NewSubtasks(env, func(_ int, task raceTask) (learn.Prediction, error) { return r.predictFold(env, task) })
	return err
}

// scoreFold has each active candidate predict the fold's held-out rows.
func (r *race) scoreFold(foldIndex int) error {
	f, err := r.folds.getOrBuild(foldIndex)
	if err != nil {
		return err
	}
	defer r.folds.evictFold()
	active := r.listActive()
	tasks, predictions, errs := make([]raceTask, len(active)), make([]learn.Prediction, len(active)), make([]error, len(active))
	for k, i := range active {
		tasks[k] = raceTask{Entry: i, Fold: foldIndex}
	}
	if err := r.subtasks.Run(tasks, predictions, errs); err != nil {
		return err
	}
	for k, i := range active {
		r.entries[i].heldOut, r.entries[i].failure = r.entries[i].heldOut.Append(predictions[k]), errs[k]
	}
	if len(r.listActive()) == 0 {
		return r.entries[active[0]].failure
	}
	r.actual = append(r.actual, f.HeldOut.Y...)
	return nil
}

// raceTask is one candidate on one fold.
type raceTask struct{ Entry, Fold int }

func (r *race) predictFold(env *stage.Env, task raceTask) (learn.Prediction, error) {
	f, err := r.folds.getOrBuild(task.Fold)
	if err != nil {
		return learn.Prediction{}, err
	}
	entry := r.entries[task.Entry]
	p, err := f.Predict(env.Sub(task.Entry).Sub(task.Fold), entry.learner)
	outputs := blend.Outputs(p).Data
	if squares := vec.Dot(outputs, outputs); err == nil && squares-squares != 0 {
		err = table.Errorf("the held-out predictions of %s overflow", entry.name)
	}
	return p, err
}

// foldCache keeps only the latest fold in memory.
type foldCache struct {
	builders                        []func() (crossval.Fold, error)
	maxTrainingRows, maxHeldOutRows int

	mu    sync.Mutex
	index int
	fold  crossval.Fold
}

func (c *foldCache) getOrBuild(index int) (crossval.Fold, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fold.Train == nil || c.index != index {
		c.fold = crossval.Fold{}
		f, err := c.builders[index]()
		if err != nil {
			return f, err
		}
		if f.Train.X.Rows > c.maxTrainingRows {
			f.Train = f.Train.TakeRows(learn.SpacedIndices(f.Train.X.Rows, c.maxTrainingRows))
		}
		if len(f.HeldOut.Y) > c.maxHeldOutRows {
			rows := learn.SpacedIndices(len(f.HeldOut.Y), c.maxHeldOutRows)
			f.HeldOut = stage.Holdout{X: f.HeldOut.X.TakeRows(rows), Y: learn.Take(f.HeldOut.Y, rows)}
		}
		c.index, c.fold = index, f
	}
	return c.fold, nil
}

func (c *foldCache) evictFold() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fold = crossval.Fold{}
}

// eliminate drops each candidate that has no weight so far, and whose loss exceeds the
// least by more than eliminationMargin standard errors.
func (r *race) eliminate(env *stage.Env) {
	const minRows, eliminationMargin = 100, 2.5
	if len(r.actual) < minRows {
		return
	}
	active, weights := r.listActive(), r.selectWeights(env)
	rowLosses := make([][]float64, len(active))
	for k, i := range active {
		residuals := r.entries[i].computeResiduals(r.actual)
		for row := range residuals.Rows {
			rowLosses[k] = append(rowLosses[k], vec.Dot(residuals.Row(row), residuals.Row(row)))
		}
	}
	best := slices.Clone(slices.MinFunc(rowLosses, func(a, b []float64) int { return cmp.Compare(vec.Sum(a), vec.Sum(b)) }))
	for k, i := range active {
		excess := rowLosses[k]
		vec.AddScaled(excess, -1, best)
		total := vec.Sum(excess)
		standardError := math.Sqrt(vec.Dot(excess, excess) - total*total/float64(len(excess)))
		r.entries[i].isEliminated = weights[i] == 0 && total > eliminationMargin*standardError
	}
}

// selectWeights returns a weight for each entry, which is 0 for one that is not active.
func (r *race) selectWeights(env *stage.Env) []float64 {
	const minWeight, selectionStream = 0.02, -3 // crossval has the streams -1 and -2.
	active := r.listActive()
	residuals := make([]learn.Matrix, len(active))
	for k, i := range active {
		residuals[k] = r.entries[i].computeResiduals(r.actual)
	}
	weights := make([]float64, len(r.entries))
	for k, weight := range blend.SelectBagged(residuals, minWeight, env.Sub(selectionStream).Rand()) {
		weights[active[k]] = weight
	}
	return weights
}

// blendPredictions returns the held-out predictions of the ensemble with the given weights.
func (r *race) blendPredictions(weights []float64) learn.Prediction {
	active := r.listActive()
	predictions := make([]learn.Prediction, len(active))
	for k, i := range active {
		predictions[k] = r.entries[i].heldOut
	}
	return blend.Average(predictions, learn.Take(weights, active))
}
