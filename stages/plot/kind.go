package plot

import (
	"assay/runner/config"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

// Kind is the options of one kind of plot. A new kind is one file: a struct that embeds
// the shared options it supports, these two methods, and a call of registerKind in init.
type Kind interface {
	traits() kindTraits
	// draw returns the figures of a selection, without titles, marks or the user's labels.
	draw(s *selection) ([]figure.Figure, error)
}

// collector is a Kind that draws the plot stage's own input. collect runs in each fold of
// the first repeat, and its tables become cell.folds. Unless the kind needs predictions,
// collect must accept a dataset with no rows, which is how column names are checked.
type collector interface {
	collect(env *stage.Env, in stage.Data) (*table.Table, error)
}

// kindTraits says what a Kind reads, and how its cells can be arranged.
type kindTraits struct {
	// table is what an earlier stage must report, and producers names the stages that do.
	// tableColumn, if set, distinguishes the table from another stage's of the same name.
	table, tableColumn string
	producers          []string
	// needsPrediction is set if it draws predictions, and task if it supports only one task.
	needsPrediction bool
	task            table.Task
	// predictsAllRows is set if it applies the fitted pipeline to the training rows too.
	predictsAllRows bool
	// overlayKey is equal for cells that can share a panel. If it is nil, none can.
	overlayKey func(*cell) uint64
	// panelPerColumn is set if each column has a panel, so that cells cannot.
	panelPerColumn bool
	// figurePerGroup is set if each group has a figure, however many there are.
	figurePerGroup bool
	// labelsByDirection is set if x_label names the horizontal axis of a transposed panel.
	labelsByDirection bool
}

func registerKind[T any](name, doc string) { config.RegisterVariant[Kind, T](name, doc) }

// SeriesOption is for kinds that can draw several cells in one panel.
type SeriesOption struct {
	Series []string `opt:"series" doc:"The matrix axes whose values share a panel."`
}

// PanelsOption is for kinds that draw one panel for a cell.
type PanelsOption struct {
	Panels []string `opt:"panels" doc:"The matrix axes whose values get a panel each."`
}

// SourceOption is for kinds that read an earlier stage.
type SourceOption struct {
	Source string `opt:"source" doc:"The earlier stage to read. The default is the nearest that has the table or metric."`
}

// LogOption is for kinds whose axes can be logarithmic.
type LogOption struct {
	Log []string `opt:"log" oneof:"x y" doc:"The axes to draw on a log scale."`
}

// MetricOptions is for kinds that draw a metric along a matrix axis.
type MetricOptions struct {
	Metric string `opt:"metric" doc:"Any metric of an earlier stage, or seconds. The default is accuracy or rmse."`
	X      string `opt:"x" doc:"The matrix axis to draw along."`
}

// request is a Plot with its kind's traits and shared options. An option that the kind
// does not have is zero.
type request struct {
	*Plot
	kindTraits
	SeriesOption
	PanelsOption
	SourceOption
	LogOption
	MetricOptions
	kindName    string
	drawsMetric bool
	// collector is nil if the kind reads only earlier stages.
	collector collector
}

func (p *Plot) newRequest() *request {
	r := &request{Plot: p, kindTraits: p.Kind.traits(), kindName: config.VariantName(p.Kind)}
	r.collector, _ = p.Kind.(collector)
	config.Walk(p.Kind, func(_ string, pointer any) {
		switch option := pointer.(type) {
		case *SeriesOption:
			r.SeriesOption = *option
		case *PanelsOption:
			r.PanelsOption = *option
		case *SourceOption:
			r.SourceOption = *option
		case *LogOption:
			r.LogOption = *option
		case *MetricOptions:
			r.MetricOptions, r.drawsMetric = *option, true
		}
	})
	return r
}
