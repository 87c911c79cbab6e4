package stage

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"assay/runner/config"
)

// Direction says which way a metric improves.
type Direction string

// The directions. A Neutral metric describes a run and is never a regression.
const (
	Higher  Direction = "higher"
	Lower   Direction = "lower"
	Neutral Direction = ""
)

// Metric describes a number that a stage can report.
type Metric struct {
	Name   string
	Better Direction
	Doc    string
}

// Prefixes that name a metric's companions, which summaries show beside it.
const (
	Train      = "train_"       // The model's score on its own labelled rows.
	Baseline   = "baseline_"    // The score of the mean or the majority class.
	BaselineBy = "baseline_by_" // The same, for each value of a column.
	Supervised = "supervised_"  // A semi-supervised learner's score with no unlabelled rows.

	Persistence = "persistence_" // The score of the value on a forecast's issue date.
	Climatology = "climatology_" // The score of the group's seasonal mean on its target date.
)

// Skills lists the prefixes of a forecast's skill scores, each with that of its reference.
var Skills = []struct{ Prefix, Reference string }{{"skill_", Persistence}, {"climatology_skill_", Climatology}}

// Def describes a registered struct of options.
type Def struct {
	config.Part
	// Doc starts with a one-sentence summary.
	Doc     string
	Metrics []Metric
}

// Kind returns the Kind of its options.
func (d Def) Kind() Kind { return KindOf(reflect.New(d.Type).Interface()) }

// The registry is written during initialisation only.
var (
	defs  []Def
	parts config.Parts
)

// Register makes the options T available as `use: name`, and declares the metrics
// that it can report. Call it from init. If *T is none of the kinds of stage, it
// can still be an option of one, as a search is of tune.
func Register[T any](name, doc string, metrics ...Metric) {
	i, taken := slices.BinarySearchFunc(defs, name, func(d Def, name string) int { return strings.Compare(d.Name, name) })
	if taken {
		panic(fmt.Sprintf("stage %q is registered twice", name))
	}
	part := config.Part{Name: name, Type: reflect.TypeFor[T]()}
	defs, parts = slices.Insert(defs, i, Def{part, doc, metrics}), slices.Insert(parts, i, part)
	if _, ok := any(new(T)).(Transform); ok {
		RegisterFitted[T](name)
	}
}

// Defs lists what is registered, by name.
func Defs() []Def { return defs }

// Parts is Defs in the form that decodes and encodes options.
func Parts() config.Parts { return parts }

// Lookup returns the Def of a name.
func Lookup(name string) (Def, bool) {
	if i := slices.IndexFunc(defs, func(d Def) bool { return d.Name == name }); i >= 0 {
		return defs[i], true
	}
	return Def{}, false
}

// DefOf returns the Def of a pointer to options.
func DefOf(options any) (Def, bool) {
	t := reflect.TypeOf(options).Elem()
	if i := slices.IndexFunc(defs, func(d Def) bool { return d.Type == t }); i >= 0 {
		return defs[i], true
	}
	return Def{}, false
}

// MetricsOf lists the metrics that options, and those within them, can report.
func MetricsOf(options any) []Metric {
	var metrics []Metric
	config.Walk(options, func(_ string, pointer any) {
		if def, ok := DefOf(pointer); ok {
			metrics = append(metrics, def.Metrics...)
		}
	})
	return metrics
}
