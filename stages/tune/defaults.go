package tune

import (
	"math"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/learn/metric"
	"assay/learn/stats"
	"assay/runner/config"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/stages/internal/scoring"
	"assay/table"
)

const (
	// requiredStandardErrors is the margin by which the best candidate must beat the defaults.
	// A gain that comes from a single unit is one standard error, and must not suffice.
	requiredStandardErrors = 1.1
	// minUnanimousFolds is the least number of folds whose agreement replaces that margin,
	// which a few outliers can inflate.
	minUnanimousFolds = 5
)

// comparison is the evidence for the best candidate against the learner as configured.
type comparison struct {
	// gain is the improvement of the metric, pooled over the folds. margin is NaN if the
	// held-out rows have too few independent units.
	gain, margin float64
	// keepsDefaults is set unless the candidate is clearly better.
	keepsDefaults bool
}

// containsDefaults reports whether the space admits the configured value of every searched
// option. A range admits an option that is absent or 0, which the learner sets from the data.
func (s *searchSpace) containsDefaults() bool {
	for _, a := range s.axes {
		for _, target := range a.targets {
			if !a.contains(stage.Parts().Encode(s.getOptions(target.step)).Lookup(target.path)) {
				return false
			}
		}
	}
	return true
}

func (d *Dimension) contains(value *config.Node) bool {
	if value == nil {
		return d.Values == nil
	}
	number, err := config.ParseNumber(value.Text)
	if d.Values == nil {
		return err == nil && (number == 0 || *d.Min <= number && number <= *d.Max)
	}
	return slices.ContainsFunc(d.Values, func(listed *config.Node) bool {
		listedNumber, listedErr := config.ParseNumber(listed.Text)
		return listed.String() == value.String() || err == nil && listedErr == nil && listedNumber == number
	})
}

// compareWithDefaults tests best against the learner and steps as configured, paired over the
// independent units of the held-out rows. It returns nil if the two cannot be paired, or if
// the configured options fail.
func (o *objective) compareWithDefaults(best []float64) *comparison {
	set, err := o.foldSets.getOrBuild(best, func() (*foldSet, error) { return o.newFoldSet(best) })
	if err != nil {
		return nil
	}
	defaultSet := set
	if len(o.foldSets.axes) > 0 {
		if defaultSet, err = o.newFoldSetWithSteps(o.space.steps); err != nil {
			return nil
		}
	}
	learner, err := o.space.learnerOf(best)
	if err != nil {
		return nil
	}
	tunedFolds, configuredFolds := o.evaluateFolds(set, learner), o.evaluateFolds(defaultSet, o.space.learner)
	if tunedFolds == nil || len(tunedFolds) != len(configuredFolds) {
		return nil
	}
	tuned, configured := metric.NewPool([][]*metric.Evaluation{tunedFolds}), metric.NewPool([][]*metric.Evaluation{configuredFolds})
	gain := o.toggleLoss(configured.ScoreRepeat(0, "", o.metric)) - o.toggleLoss(tuned.ScoreRepeat(0, "", o.metric))
	if !tuned.Units.Equal(&configured.Units) || gain-gain != 0 {
		return nil
	}
	standardError := stats.Jackknife{
		Repeats:     stats.Estimate{StandardError: math.NaN()},
		LeaveOneOut: stats.SubtractPairs(tuned.ScoreWithoutEachUnit("", o.metric), configured.ScoreWithoutEachUnit("", o.metric)),
		UnitSizes:   tuned.UnitSizes,
		Serial:      tuned.Units.Kind == metric.BlockUnits,
	}.Estimate().StandardError
	margin := requiredStandardErrors * standardError
	foldsDecide := math.IsNaN(margin) || len(tunedFolds) >= minUnanimousFolds
	isBetter := gain > margin || foldsDecide && o.winsEveryFold(tunedFolds, configuredFolds)
	return &comparison{gain: gain, margin: margin, keepsDefaults: !isBetter}
}

// evaluateFolds returns the learner's predictions for each fold, or nil if it fails.
func (o *objective) evaluateFolds(set *foldSet, learner stage.Learner) []*metric.Evaluation {
	folds := set.folds
	all, err := crossval.PredictOutOfFold(o.env, folds, learner)
	if err != nil {
		return nil
	}
	evaluations, start := make([]*metric.Evaluation, len(folds)), 0
	for i, f := range folds {
		heldOut := f.HeldOut
		end := start + len(heldOut.Y)
		p := learn.Prediction{Y: all.Y[start:end]}
		if all.Confidence.Rows > 0 {
			p.Confidence = all.Confidence.Slice(start, end)
		}
		if heldOut.Rows == nil {
			for _, id := range fold.Sequence(end)[start:] {
				heldOut.Rows = append(heldOut.Rows, table.Row{ID: int32(id + 1)})
			}
		}
		if p, err = set.postprocessing.Apply(o.env.Context(), p, heldOut.Positions()); err != nil {
			return nil
		}
		evaluations[i] = &metric.Evaluation{
			Truth: o.newScorer(&f).Truth, Classes: f.Train.Classes,
			Predictors: []metric.Predictor{{Prediction: p}},
			Units:      scoring.FindUnits(o.train.Partition, heldOut.Rows, heldOut.Group, heldOut.Order),
		}
		start = end
	}
	return evaluations
}

// winsEveryFold reports whether tuned is better in each fold in which the metric is defined.
func (o *objective) winsEveryFold(tuned, configured []*metric.Evaluation) bool {
	computeLoss := func(e *metric.Evaluation) float64 {
		return o.toggleLoss(metric.NewPool([][]*metric.Evaluation{{e}}).ScoreRepeat(0, "", o.metric))
	}
	for i := range tuned {
		if computeLoss(tuned[i]) >= computeLoss(configured[i]) {
			return false
		}
	}
	return true
}
