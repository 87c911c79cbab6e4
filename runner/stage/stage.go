// Package stage is the contract between the runner and its stages.
//
// A stage is a struct of options, described by tags (see config.Field) and added
// with Register. Its options never change after decoding, and several goroutines
// use them at once. A pointer to it implements one of Source, Combiner, Transform,
// Splitter, Fitter, Resampler, Learner, Postprocessor and Reporter. That choice
// decides what the stage is shown: those that learn are never handed a test row.
package stage

import (
	"context"

	"assay/learn"
	"assay/table"
)

// Source brings data in. It declares each file that it reads with a File option.
type Source interface {
	Load(env *Env) (*table.Dataset, error)
}

// Combiner makes one dataset of several, before any split. names holds the stages
// that the inputs come from.
type Combiner interface {
	Combine(env *Env, names []string, inputs []*table.Dataset) (*table.Dataset, error)
}

// Stacker is a Combiner that takes each row from one input. A saved model then has a branch
// for each input, where another Combiner's model needs the columns of all its inputs.
type Stacker interface {
	StacksRows()
}

// Transform changes any rows in a way that is already determined. It is either a
// stage with nothing to learn, or what a Fitter returns. It is saved with a model,
// so it is plain exported data. It must accept a dataset with no rows: that is how
// a config's column names are checked before any work.
type Transform interface {
	Apply(env *Env, d *table.Dataset) (*table.Dataset, error)
}

// Narrower is a Transform that can be cut down for prediction, where only some of
// its columns are required and every row is kept. Narrow returns the Transform that
// makes just those, or nil if it makes none of them. needs lists the columns that
// must then exist before it, among them the required ones that it only passes on.
//
// A narrowed Transform is applied to a file that has the needed columns and no
// roles. It turns a missing value into missing values, never into an error.
type Narrower interface {
	Narrow(required []string) (t Transform, needs []string)
}

// Splitter gives the rows their roles, in Folds ways. Each fold of one repeat gets
// the same random stream.
type Splitter interface {
	Folds() int
	Split(env *Env, d *table.Dataset, fold int) (*table.Dataset, error)
}

// Fitter learns a Transform. Register its type with RegisterFitted.
type Fitter interface {
	Fit(env *Env, train table.Training) (Transform, error)
}

// Stateless is a Fitter that, under some options, reads no value when it fits. It
// may then stand before a split.
type Stateless interface {
	Stateless() bool
}

// Resampler changes which labelled rows there are.
type Resampler interface {
	Resample(env *Env, train *Examples) (*Resampling, error)
}

// Learner learns to predict the target. It works as a stage, and as an option of
// another. Register its Model's type with RegisterFitted.
type Learner interface {
	Learn(env *Env, train *Examples) (Model, error)
}

// Model predicts from the features that it was trained on. It is saved, so it is
// plain exported data, with any Model inside it held in a Saved. Each row's result
// depends on that row alone. Several goroutines may call Predict at once.
type Model interface {
	Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error)
}

// Probabilistic is a regression Model that states its uncertainty, on the scale of its
// predictions. predict writes it as a column.
type Probabilistic interface {
	PredictStandardDeviation(ctx context.Context, x learn.Matrix) ([]float64, error)
}

// Wide is a Model that says how many values Predict allocates for each row. A saved
// one that needs more than it has classes is corrupt, and is rejected before it allocates.
type Wide interface {
	Width() int
}

// WidthOf returns a Model's Width, or 0 if it states none.
func WidthOf(m Model) int {
	if wide, ok := m.(Wide); ok {
		return wide.Width()
	}
	return 0
}

// SemiSupervised is a Learner that is also shown the unlabelled rows. It must
// work with none: that is how it is scored on its labelled rows alone.
type SemiSupervised interface {
	UsesUnlabelled()
}

// UnlabelledReader is a Learner that is shown the unlabelled rows, but is not fitted a
// second time to score it without them.
type UnlabelledReader interface {
	ReadsUnlabelled()
}

// Preparer is a Learner with a fast path for tuning. Prepare does the work that
// all fits on train share while only numeric options differ. It returns a function
// that makes a Refit for one goroutine, or nil if there is no fast path this time.
type Preparer interface {
	Prepare(env *Env, train *Examples, test learn.Matrix) (func() Refit, error)
}

// Refit learns with options, which have the Preparer's type, and predicts the test
// rows into out.Y, and into out.Confidence if that has rows. What it gives must not
// depend on earlier calls.
type Refit func(env *Env, options Learner, out learn.Prediction) error

// Tuner is a Learner that chooses another, and perhaps new options for the stages
// between the split and itself, and for the Postprocessors after it. Its Learn is Tune
// followed by the choice's Learn.
type Tuner interface {
	// CheckSteps checks the options that refer to those stages, before any work.
	CheckSteps(steps []Step) error
	// Tune returns nil steps if they stay as they are. See SplitSteps.
	Tune(env *Env, train *Examples) (Learner, []Step, error)
}

// Reporter sees everything, test labels too, and so can only report. Its input
// passes on unchanged.
type Reporter interface {
	Report(env *Env, in Data) error
}

// Judge is a Reporter that, under its options, needs predictions for test rows.
type Judge interface {
	NeedsPrediction() bool
}

// TrainingJudge is a Judge that, under its options, also needs Prediction.Training.
type TrainingJudge interface {
	ScoresTraining() bool
}

// PipelineReporter is a Judge that, under its options, applies the fitted pipeline itself,
// as an explanation does. It then runs in the first repeat only, in every fold. See Data.
type PipelineReporter interface {
	Judge
	UsesPipeline() bool
}

// Searchable is a Learner with a default space for tune, in the YAML of tune's `space`.
type Searchable interface {
	SearchSpace() string
}

// SearchScaler is a Searchable whose ranges follow the scale of the data. SearchUnits
// returns, by option, the factor by which to multiply its range.
type SearchScaler interface {
	SearchUnits(train *Examples) map[string]float64
}

// Outliner lets a stage that is not a Transform have its column names checked
// before any work. Given its input with no rows, it returns a dataset with every
// column that its output could have. Without it, the stages after a Fitter are
// checked only when they run.
type Outliner interface {
	Outline(d *table.Dataset) (*table.Dataset, error)
}

// Structural is a stage that says what the problem is, not how it is solved: it
// picks the rows, or gives columns their roles. An ablation leaves it in by default.
type Structural interface {
	Structural()
}

// Data is what flows from one stage to the next.
type Data struct {
	*table.Dataset
	// Prediction comes from the nearest Learner upstream, if there is one.
	Prediction *Prediction
	// Pipeline is that Learner with the Transforms since the split, and PipelineInput
	// is the split's output. They are set for a PipelineReporter only.
	Pipeline      *FittedPipeline
	PipelineInput *table.Dataset
}
