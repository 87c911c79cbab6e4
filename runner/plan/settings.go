package plan

import (
	"reflect"
	"sync"

	"assay/internal/message"
	"assay/runner/config"
	"assay/runner/figure"
)

// Settings is a config's top level.
type Settings struct {
	Name        string                     `opt:"name" doc:"Names the directory that holds the result folders. By default it is the config file's name."`
	Seed        int64                      `opt:"seed" default:"1" doc:"Every random stream derives from it."`
	Repeats     int                        `opt:"repeats" default:"1" min:"1" max:"200000" doc:"How often each cell runs, each time with other random streams."`
	Stages      *config.Node               `opt:"stages" required:"yes" doc:"The pipeline, as named stages. Each reads the one above it, unless it says from."`
	Matrix      *config.Node               `opt:"matrix" doc:"Axes to cross. An axis is named sets of overrides, or a path and a list of values."`
	Experiments config.Map[ExperimentSpec] `opt:"experiments" doc:"Named parts of a study, each with its own overrides and matrix."`
	Profiles    config.Map[*config.Node]   `opt:"profiles" doc:"Named sets of overrides, chosen with --profile."`
	Claims      []Claim                    `opt:"claims" doc:"Statements about the metrics. Each gets a verdict."`
	Ablate      Ablate                     `opt:"ablate" default:"{}" doc:"What --ablate takes out or changes."`
	Tolerance   *config.Node               `opt:"tolerance" doc:"How much worse a metric may get before it is a regression: 0.01 in its own units, or 2% of its old value. One for all, or a mapping from metrics, with default for the rest. The default is 1%."`
	Outputs     Outputs                    `opt:"outputs" default:"{}" doc:"Which files the result folder gets beside the tables, and the size of its figures."`
	Language    message.Language           `opt:"language" default:"en" oneof:"en zh" doc:"The language of the built-in labels, captions and report headings: English or Chinese."`
	Font        string                     `opt:"font" doc:"A font for characters that the built-in one lacks: a family name, or a font file. By default a system font is looked for."`
}

// FigureSettings returns the keys that apply to every figure.
func (s *Settings) FigureSettings() figure.Settings {
	return figure.Settings{Font: s.Font, Language: s.Language, DPI: s.Outputs.DPI, Layout: s.Outputs.Layout}
}

// ExperimentSpec is an entry under `experiments`.
type ExperimentSpec struct {
	Set     *config.Node `opt:"set" doc:"Overrides for this experiment."`
	Matrix  *config.Node `opt:"matrix" doc:"Its axes, which are crossed with the config's own. One with the same name replaces the config's."`
	Repeats int          `opt:"repeats" min:"1" max:"200000" doc:"Its repeats, instead of the config's."`
	Final   []string     `opt:"final" doc:"Its last stages. Only these and what they need are run. By default all are."`
}

// Outputs chooses the optional files of a result folder.
type Outputs struct {
	Figures []string `opt:"figures" default:"[svg, png]" oneof:"svg png pdf tiff" doc:"The formats of each figure."`
	DPI     int      `opt:"dpi" default:"300" min:"50" max:"1200" doc:"The resolution of png and tiff figures, in dots per inch."`
	figure.Layout
	Models       bool                 `opt:"models" default:"true" doc:"Save each cell's fitted pipeline, for predict."`
	ModelsWhere  config.Map[[]string] `opt:"models_where" doc:"Save models only for the cells with these values of matrix axes, such as {protocol: sound} or {method: [A, B]}."`
	DefaultModel config.Map[string]   `opt:"default_model" doc:"The model that predict uses by default: values of matrix axes, and perhaps a stage, as in {learner: auto}."`
	Workbook     bool                 `opt:"workbook" default:"true" doc:"Write results.xlsx."`
	Report       bool                 `opt:"report" default:"true" doc:"Write report.html."`
}

// Wiring is the keys of a stage that belong to the runner, beside `use`.
type Wiring struct {
	From  []string `opt:"from" doc:"The stage or stages that it reads. By default, the one above it."`
	Skip  bool     `opt:"skip" doc:"Pass the input on unchanged."`
	FitOn string   `opt:"fit_on" default:"train" oneof:"train all" doc:"The rows that a stage learns from. all includes the test rows, and sets the leak mark."`
}

var settingNames = sync.OnceValue(optionNames[Settings])

func optionNames[T any]() []string {
	var names []string
	for _, f := range config.Fields(reflect.TypeFor[T]()) {
		names = append(names, f.Name)
	}
	return names
}
