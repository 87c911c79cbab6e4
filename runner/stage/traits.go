package stage

import (
	"slices"
	"strings"

	"assay/runner/config"
	"assay/table"
)

// TaskSet lists the tasks that a stage supports. The empty set means any task.
type TaskSet []table.Task

// The task sets of a classifier and of a regressor.
var (
	ClassificationOnly = TaskSet{table.Classification}
	RegressionOnly     = TaskSet{table.Regression}
)

// Supports reports whether the set admits task.
func (s TaskSet) Supports(task table.Task) bool { return len(s) == 0 || slices.Contains(s, task) }

// Traits declares what a stage accepts and what the runner may assume about it.
// The zero value is always safe: it only costs time, or rejects an input.
type Traits struct {
	// Tasks is checked before any work.
	Tasks TaskSet
	// Deterministic means that the stage never draws from Env.Rand. If false, the
	// stage runs again for each repeat.
	Deterministic bool
	// RowIndependent means that a Transform's output for a row depends on that row
	// alone. If false, predict applies it to the whole table and not in batches.
	RowIndependent bool
	// ReadsTarget gives a Transform every label. It must then name the target in
	// table.Derived.From for each column that it computes from the target. If false,
	// Apply receives test labels and hidden labels as missing values.
	ReadsTarget bool
	// InspectsRows gives a Stateless Fitter the rows, where it would get none. It may read their
	// spacing, or values from a period that it records in Dataset.References.
	InspectsRows bool
	// MissingValues lets a Learner's matrices hold NaN.
	MissingValues bool
	// Categories gives a Learner text features as codes: see Examples.Levels. It
	// requires MissingValues, since a category that training lacked becomes NaN.
	Categories bool
	// SampleWeights means that a Learner honours Examples.Weights.
	SampleWeights bool
	// Preprocesses means that the stage prepares the features of the learners among
	// its options, so that their MissingValues and Categories do not restrict its own.
	Preprocesses bool
}

// TraitsProvider is implemented by a stage's options, or by a fitted Transform, to
// replace the zero Traits.
type TraitsProvider interface {
	Traits() Traits
}

func declaredTraits(v any) Traits {
	if provider, ok := v.(TraitsProvider); ok {
		return provider.Traits()
	}
	return Traits{}
}

// TraitsOf resolves the traits of options or of a fitted Transform. A stage has a
// capability only if the stages among its options, at any depth, have it too.
func TraitsOf(options any) Traits {
	traits := declaredTraits(options)
	if _, registered := DefOf(options); !registered {
		return traits
	}
	var preprocessorPaths []string
	config.Walk(options, func(path string, pointer any) {
		if def, ok := DefOf(pointer); !ok || def.Kind() == KindNone {
			return
		}
		nested := declaredTraits(pointer)
		preprocessed := slices.ContainsFunc(preprocessorPaths, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
		if nested.Preprocesses {
			preprocessorPaths = append(preprocessorPaths, strings.TrimPrefix(path+".", "."))
		}
		isLearner := KindOf(pointer) == KindLearner
		if preprocessed || !isLearner {
			nested.MissingValues, nested.Categories = true, true
		}
		nested.SampleWeights = nested.SampleWeights || !isLearner
		traits = traits.Intersect(nested)
	})
	traits.Categories = traits.Categories && traits.MissingValues
	return traits
}

// Intersect returns the traits of a stage that may run a stage with the other traits.
// If the two support no common task, t keeps its own, and CheckTask reports the conflict.
func (t Traits) Intersect(other Traits) Traits {
	if len(t.Tasks) == 0 {
		t.Tasks = other.Tasks
	}
	t.Deterministic = t.Deterministic && other.Deterministic
	t.MissingValues = t.MissingValues && other.MissingValues
	t.Categories = t.Categories && other.Categories
	t.SampleWeights = t.SampleWeights && other.SampleWeights
	return t
}

// CheckTask returns an error if options, or a stage among them, do not support the
// task of d. It accepts a dataset whose task is not known yet.
func CheckTask(options any, d *table.Dataset) (err error) {
	config.Walk(options, func(path string, pointer any) {
		def, registered := DefOf(pointer)
		if err != nil || !registered || d.Task == "" {
			return
		}
		if tasks := declaredTraits(pointer).Tasks; !tasks.Supports(d.Task) {
			err = Errorf(path, "%s as configured supports only %s, but the task of target %q is %s; change the stage, or set `task: %s` beside `target`",
				def.Name, tasks[0], d.Target, d.Task, tasks[0])
		}
	})
	return err
}
