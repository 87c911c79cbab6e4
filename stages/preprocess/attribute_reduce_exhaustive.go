package preprocess

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/metric"
	"assay/learn/perceptron"
	"assay/learn/reduce"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/stages/internal/budget"
	"assay/stages/internal/scoring"
	"assay/stages/learner"
	"assay/table"
)

// reduceMaxFeatures limits the exhaustive method to 65,535 subsets.
const reduceMaxFeatures = 16

// subsetSearch holds what the exhaustive method finds, with an entry for each subset.
type subsetSearch struct {
	*AttributeReduce
	env     *stage.Env
	ex      *stage.Examples
	metric  *metric.Metric
	subsets [][]int
	score   []float64
	// verdicts is for a linear learner, and the others for a perceptron. Else they are nil.
	verdicts          []perceptron.Separability
	converged, epochs []float64
}

func (a *AttributeReduce) fitExhaustive(env *stage.Env, ex *stage.Examples) (stage.Transform, error) {
	if ex.X.Cols > reduceMaxFeatures {
		return nil, stage.Errorf("method", "exhaustive tries every subset, so it takes at most %d features, not %d; drop some first, or use `method: importance`", reduceMaxFeatures, ex.X.Cols)
	}
	if err := budget.CheckFits("learner", float64(a.Folds<<ex.X.Cols)*budget.CountFits(a.Learner)); err != nil {
		return nil, err
	}
	usual := "rmse"
	if ex.Task == table.Classification {
		usual = "accuracy"
	}
	m, err := scoring.ResolveObjective(ex, "metric", cmp.Or(a.Metric, usual))
	if err != nil {
		return nil, err
	}
	s := &subsetSearch{AttributeReduce: a, env: env, ex: ex, metric: m, subsets: reduce.Subsets(ex.X.Cols)}
	if err := s.crossValidate(); err != nil {
		return nil, err
	}
	if err := s.testSeparability(); err != nil {
		return nil, err
	}
	best := s.chooseSubset()
	if !env.DiscardsReports() {
		s.reportSubsets(best)
	}
	return &reduction{Features: learn.Take(ex.Features, s.subsets[best])}, nil
}

// crossValidate scores every subset on the same folds, with the same seeds.
func (s *subsetSearch) crossValidate() error {
	folds, err := crossval.Folds(s.env, s.ex, s.Folds)
	if err != nil {
		return err
	}
	// If refitted stages give a fold other features, the subsets cannot be compared on it.
	if slices.ContainsFunc(folds, func(f crossval.Fold) bool { return !slices.Equal(f.Train.Features, s.ex.Features) }) {
		if folds, err = crossval.FoldsWithSteps(s.env, s.ex, s.Folds, nil); err != nil {
			return err
		}
	}
	classes := len(s.ex.Classes)
	folds = slices.DeleteFunc(folds, func(f crossval.Fold) bool { return !metric.NewScorer(f.HeldOut.Y, classes).Defined(s.metric) })
	if len(folds) == 0 {
		return stage.Errorf("metric", "%s is undefined in every fold, as it is when %s; choose another", s.metric.Name, s.metric.Undefined)
	}
	s.score = make([]float64, len(s.subsets))
	return par.For(s.env.Context(), len(s.subsets), func(_, i int) error {
		for k, f := range folds {
			p, err := f.TakeCols(s.subsets[i]).Predict(s.env.Sub(k), s.Learner)
			if err != nil {
				return err
			}
			s.score[i] += scoring.NewScorer(s.metric, f.HeldOut.Y, s.ex.Classes).Score(s.metric, p)
		}
		s.score[i] /= float64(len(folds))
		return nil
	})
}

// testSeparability runs the exact test on all labelled rows, if the learner is linear.
func (s *subsetSearch) testSeparability() error {
	test, n := perceptron.CheckSeparability, len(s.subsets)
	p, _ := s.Learner.(*learner.Perceptron)
	if p != nil {
		s.converged, s.epochs = make([]float64, n), slices.Repeat([]float64{math.NaN()}, n)
	} else if svc, ok := s.Learner.(*learner.SVC); ok && svc.Kernel == "linear" {
		test = perceptron.CheckPairSeparability
	} else {
		return nil
	}
	s.verdicts = make([]perceptron.Separability, n)
	return par.For(s.env.Context(), n, func(_, i int) (err error) {
		part := s.ex.TakeCols(s.subsets[i])
		s.verdicts[i], err = test(s.env.Context(), part.X, part.Y, len(part.Classes))
		if err != nil || p == nil || s.verdicts[i] == perceptron.Inseparable {
			return err
		}
		return s.tryStarts(p, part, i)
	})
}

// tryStarts finds how often and how soon the perceptron converges on subset i.
func (s *subsetSearch) tryStarts(p *learner.Perceptron, part *stage.Examples, i int) error {
	epochs := make([]int, s.Starts) // 0 for a start that does not converge.
	err := par.For(s.env.Context(), s.Starts, func(_, start int) error {
		r, err := p.Train(s.env.Sub(start), part)
		if r.Converged() {
			epochs[start] = len(r.Errors)
		}
		return err
	})
	var converged, total float64
	for _, n := range epochs {
		converged, total = converged+float64(min(n, 1)), total+float64(n)
	}
	s.converged[i], s.epochs[i] = converged/float64(s.Starts), total/converged
	return err
}

// chooseSubset judges a perceptron by whether it learns the rows at all, if it ever does, and
// any other learner by its score.
func (s *subsetSearch) chooseSubset() int {
	if s.converged != nil && slices.Max(s.converged) > 0 {
		return reduce.Smallest(s.subsets, s.converged, s.epochs, s.Tolerance)
	}
	if s.converged != nil {
		s.env.Notef("The perceptron converged on no subset, so the subset was chosen by its score.")
	}
	scores := slices.Clone(s.score)
	for i := 0; i < len(scores) && !s.metric.Higher; i++ {
		scores[i] = -scores[i]
	}
	return reduce.Smallest(s.subsets, scores, make([]float64, len(scores)), s.Tolerance)
}

func (s *subsetSearch) reportSubsets(best int) {
	n := len(s.subsets)
	names, sizes, kept := make([]string, n), make([]int, n), make([]bool, n)
	for i, subset := range s.subsets {
		names[i], sizes[i], kept[i] = strings.Join(learn.Take(s.ex.Features, subset), ", "), len(subset), i == best
	}
	t := table.New(table.Strings("features", names), table.Ints("size", sizes))
	if s.verdicts != nil {
		words, separable := make([]string, n), 0.0
		for i, v := range s.verdicts {
			words[i] = [...]string{perceptron.Unknown: "unknown", perceptron.Separable: "yes", perceptron.Inseparable: "no"}[v]
			if v == perceptron.Separable {
				separable++
			}
		}
		if slices.Contains(s.verdicts, perceptron.Unknown) {
			s.env.Notef("The linear programme could not decide whether some subsets are separable. They are not counted as separable.")
		}
		s.env.Metric("separable_subsets", separable)
		t.Columns = append(t.Columns, table.Strings("separable", words))
	}
	if s.converged != nil {
		t.Columns = append(t.Columns, table.Numbers("converged", s.converged), table.Numbers("epochs", s.epochs))
	}
	t.Columns = append(t.Columns, table.Numbers("score", s.score), table.Booleans("kept", kept))
	s.env.Detail("subsets", t)
	s.env.Metric("features_kept", float64(sizes[best]))
	reportKeptFeatures(s.env, s.ex, s.subsets[best])
}
