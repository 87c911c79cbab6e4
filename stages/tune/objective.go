package tune

import (
	"slices"
	"sync"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/metric"
	"assay/learn/search"
	"assay/runner/config"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/stages/internal/scoring"
)

const (
	// maxCachedValues is the most feature values that are kept in folds for reuse.
	maxCachedValues = 1 << 26
	// maxCachedSettings is the most settings that are kept at each level of reuse.
	maxCachedSettings = 64
)

// objective scores candidates. Work is shared at three levels: folds, by those
// with the same upstream options; preparation, by those that differ only in the
// learner's numbers; and scratch space, by all that one worker scores.
type objective struct {
	env       *stage.Env
	train     *stage.Examples
	space     *searchSpace
	metric    *metric.Metric
	foldCount int
	foldSets  *boundedCache[*foldSet]
	// costs is set if the metric needs it.
	costs *learn.Matrix
}

// foldSet is the folds under one setting of the upstream stages and the postprocessors.
type foldSet struct {
	folds            []crossval.Fold
	postprocessing   stage.Postprocessing
	isScored         []bool
	preparedLearners *boundedCache[*preparedLearner]
}

// preparedLearner is a learner that has been prepared for each fold of a foldSet.
type preparedLearner struct {
	// start is the candidate that preparer has. preparer is nil if there is no fast path.
	start    []float64
	preparer stage.Preparer
	// refits gives nil for a fold with no fast path.
	refits  []func() (func() stage.Refit, error)
	workers []*workerState
}

// workerState is what one worker keeps for a preparedLearner.
type workerState struct {
	learner  stage.Learner
	checkers []config.Checker
	setters  []numericSetter
	folds    []foldScratch
}

type numericSetter struct {
	axis int
	set  func(float64)
}

type foldScratch struct {
	env    *stage.Env
	refit  stage.Refit
	out    learn.Prediction
	scorer *metric.Scorer
}

// countFoldValues estimates the feature values in k folds.
func countFoldValues(train *stage.Examples, k int) int {
	return max(k, 1) * (len(train.X.Data) + len(train.UnlabelledX.Data))
}

func makeObjective(env *stage.Env, train *stage.Examples, space *searchSpace, m *metric.Metric, k int) *objective {
	capacity := min(maxCachedSettings, 2+maxCachedValues/(1+countFoldValues(train, k)))
	return &objective{env, train, space, m, k, &boundedCache[*foldSet]{axes: space.selectAxes((*axis).isUpstream), capacity: capacity}, nil}
}

func (o *objective) newFoldSet(candidate []float64) (*foldSet, error) {
	steps, err := o.space.stepsOf(candidate)
	if err != nil {
		return nil, err
	}
	return o.newFoldSetWithSteps(steps)
}

func (o *objective) newFoldSetWithSteps(steps []stage.Step) (*foldSet, error) {
	upstream, postprocessors := stage.SplitSteps(steps)
	postprocessing, err := o.env.BindPostprocessors(postprocessors)
	if err != nil {
		return nil, err
	}
	folds, err := o.buildFolds(upstream)
	set := &foldSet{folds: folds, postprocessing: postprocessing, preparedLearners: &boundedCache[*preparedLearner]{capacity: o.foldSets.capacity}}
	set.preparedLearners.axes = o.space.selectAxes(func(a *axis) bool { return !a.isSetInPlace() })
	for _, f := range folds {
		set.isScored = append(set.isScored, o.newScorer(&f).Defined(o.metric))
	}
	return set, err
}

func (o *objective) newScorer(f *crossval.Fold) *metric.Scorer {
	scorer := scoring.NewScorer(o.metric, f.HeldOut.Y, f.Train.Classes)
	scorer.Costs = o.costs
	return scorer
}

func (o *objective) buildFolds(steps []stage.Step) ([]crossval.Fold, error) {
	if o.foldCount > 0 {
		return crossval.FoldsWithSteps(o.env, o.train, o.foldCount, steps)
	}
	f, err := crossval.LeakedFold(o.env, o.train, steps)
	if err != nil {
		return nil, err
	}
	return []crossval.Fold{f}, nil
}

func (o *objective) prepareLearner(set *foldSet, candidate []float64) *preparedLearner {
	prepared := &preparedLearner{start: slices.Clone(candidate), workers: make([]*workerState, par.Limit(o.env.Context()))}
	// Nothing may depend on which candidate came first.
	for _, j := range o.space.selectAxes((*axis).isSetInPlace) {
		prepared.start[j] = o.space.axes[j].valueAt(0)
	}
	// If those numbers do not go together there is no fast path, and others still may.
	if learner, err := o.space.learnerOf(prepared.start); err == nil {
		prepared.preparer, _ = learner.(stage.Preparer)
	}
	for i, f := range set.folds {
		prepared.refits = append(prepared.refits, sync.OnceValues(func() (func() stage.Refit, error) {
			if prepared.preparer == nil {
				return nil, nil
			}
			return prepared.preparer.Prepare(o.env.Sub(i), f.Train, f.HeldOut.X)
		}))
	}
	return prepared
}

func (o *objective) newWorker(prepared *preparedLearner) (w *workerState, err error) {
	w = &workerState{folds: make([]foldScratch, len(prepared.refits))}
	if prepared.preparer == nil {
		return w, nil
	}
	if w.learner, err = o.space.learnerOf(prepared.start); err != nil {
		return nil, err
	}
	w.checkers = stage.Find[config.Checker](w.learner)
	for _, j := range o.space.selectAxes((*axis).isSetInPlace) {
		for _, t := range o.space.axes[j].targets {
			set, _ := stage.NewNumericSetter(w.learner, t.path)
			w.setters = append(w.setters, numericSetter{j, set})
		}
	}
	return w, nil
}

// setCandidate gives the worker's learner a candidate's numbers.
func (w *workerState) setCandidate(candidate []float64) error {
	for _, setter := range w.setters {
		setter.set(candidate[setter.axis])
	}
	for _, checker := range w.checkers {
		if err := checker.Check(); err != nil {
			return err
		}
	}
	return nil
}

func (o *objective) newScratch(set *foldSet, prepared *preparedLearner, i int) (foldScratch, error) {
	f := &set.folds[i]
	newRefit, err := prepared.refits[i]()
	if err != nil {
		return foldScratch{}, err
	}
	s := foldScratch{env: o.env.Sub(i), scorer: o.newScorer(f)}
	if newRefit != nil {
		s.refit, s.out.Y = newRefit(), make([]float64, len(f.HeldOut.Y))
		if o.metric.Confidence || set.postprocessing != nil && len(f.Train.Classes) > 0 {
			s.out.Confidence = learn.NewMatrix(len(f.HeldOut.Y), len(f.Train.Classes))
		}
	}
	return s, nil
}

// evaluateCandidate returns a candidate's loss on fold i. On the fast path it allocates nothing.
func (o *objective) evaluateCandidate(worker int, candidate []float64, i int) (float64, error) {
	set, err := o.foldSets.getOrBuild(candidate, func() (*foldSet, error) { return o.newFoldSet(candidate) })
	if err != nil {
		return 0, err
	}
	if i >= len(set.folds) || !set.isScored[i] {
		return 0, search.ErrSkip
	}
	prepared, _ := set.preparedLearners.getOrBuild(candidate, func() (*preparedLearner, error) { return o.prepareLearner(set, candidate), nil })
	if prepared.workers[worker] == nil {
		if prepared.workers[worker], err = o.newWorker(prepared); err != nil {
			return 0, err
		}
	}
	w, f := prepared.workers[worker], &set.folds[i]
	s := &w.folds[i]
	if s.env == nil {
		if *s, err = o.newScratch(set, prepared, i); err != nil {
			return 0, err
		}
	}
	// Every candidate gets the same random numbers, so noise does not separate them.
	s.env.ResetRand()
	p := s.out
	if s.refit == nil {
		p, err = o.fitAndPredict(s.env, f, candidate)
	} else {
		err = w.refit(s, f, candidate)
	}
	if err == nil && set.postprocessing != nil {
		p, err = set.postprocessing.Apply(o.env.Context(), p, f.HeldOut.Positions())
	}
	if err != nil {
		return 0, err
	}
	return o.toggleLoss(s.scorer.Score(o.metric, p)), nil
}

// refit is the fast path. It predicts into s.out, in the target's own units.
func (w *workerState) refit(s *foldScratch, f *crossval.Fold, candidate []float64) error {
	if err := w.setCandidate(candidate); err != nil {
		return err
	}
	err := s.refit(s.env, w.learner, s.out)
	for row, y := range s.out.Y {
		s.out.Y[row] = f.Train.Scale.Invert(y)
	}
	return err
}

// fitAndPredict is the path for any learner.
func (o *objective) fitAndPredict(env *stage.Env, f *crossval.Fold, candidate []float64) (learn.Prediction, error) {
	learner, err := o.space.learnerOf(candidate)
	if err != nil {
		return learn.Prediction{}, err
	}
	return f.Predict(env, learner)
}

// toggleLoss turns a score into a loss, and back.
func (o *objective) toggleLoss(v float64) float64 {
	if o.metric.Higher {
		return 0 - v // Never -0.
	}
	return v
}
