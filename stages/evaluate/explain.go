package evaluate

import (
	"math"
	"slices"

	"assay/learn"
	"assay/runner/config"
	"assay/runner/explain"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	stage.Register[Explain]("explain", "Explains any model on the test rows of every fold, in terms of the data's own columns, "+
		"through scaling, encoding, windows and PCA. It writes the tables `importance`, `shap` with `shap-totals`, and `dependence`, for the first repeat.")
}

// Explain is the explain stage.
type Explain struct {
	Methods  []string             `opt:"methods" default:"[permutation, shap, dependence]" oneof:"permutation shap dependence" doc:"permutation: how much the metric worsens when a feature is shuffled. shap: each feature's contribution to each prediction. dependence: the mean prediction as one feature varies."`
	Metric   string               `opt:"metric" oneof:"$objectives" doc:"permutation: the metric. The default is accuracy or rmse."`
	Shuffles int                  `opt:"shuffles" default:"5" min:"1" max:"1000" doc:"permutation: how many times each feature is shuffled."`
	Groups   config.Map[[]string] `opt:"groups" doc:"permutation and shap: columns that count as one feature, as in {resistivity: [RDEP, RMED]}. Group correlated columns, which otherwise hide each other."`
	Derived  string               `opt:"derived" default:"merge" oneof:"merge separate" doc:"merge: a column that was derived from one other, such as a window or a lag, counts as part of that one. separate: each column that was made before the split is a feature of its own."`
	Rows     int                  `opt:"rows" default:"0" min:"0" max:"1000000" doc:"shap and dependence: the maximum number of test rows per fold, evenly spaced. 0 means 1,000, or fewer where SHAP values must be sampled for many features."`
	Samples  int                  `opt:"samples" default:"64" min:"1" max:"100000" doc:"shap: the number of random feature orders per row, where the values must be sampled."`
}

// defaultExplainedRows is the default of Rows.
const defaultExplainedRows = 1000

// Traits implements stage.TraitsProvider.
func (*Explain) Traits() stage.Traits { return stage.Traits{} }

// NeedsPrediction implements stage.Judge.
func (*Explain) NeedsPrediction() bool { return true }

// UsesPipeline implements stage.PipelineReporter.
func (*Explain) UsesPipeline() bool { return true }

// Outline implements stage.Outliner. It checks the options before any work.
func (o *Explain) Outline(d *table.Dataset) (*table.Dataset, error) {
	if d.Task == "" {
		return d, nil
	}
	_, err := o.resolveMetric(d.Task)
	return d, err
}

// explanation is the state of one fold's explain stage.
type explanation struct {
	*Explain
	*testSet
	env *stage.Env
	// input is the pipeline's input. testRows and trainingRows index it.
	input                  *table.Dataset
	testRows, trainingRows []int
}

// Report implements stage.Reporter.
func (o *Explain) Report(env *stage.Env, in stage.Data) error {
	if env.DiscardsReports() {
		return nil
	}
	if in.Pipeline == nil {
		return stage.Errorf("", "there is no fitted pipeline to explain; put this stage after a learner")
	}
	t, err := (&Evaluate{Metrics: []string{o.selectMetricName(in.Task)}}).newTestSet(env, in)
	if err != nil {
		return err
	}
	x := &explanation{Explain: o, testSet: t, env: env, input: in.PipelineInput}
	if err := x.locateRows(); err != nil {
		return err
	}
	groups, err := o.resolveGroups(x.input)
	if err != nil {
		return err
	}
	for _, method := range []struct {
		name   string
		groups map[string]string
		report func(*explain.Explainer) error
	}{{"permutation", groups, x.reportImportance}, {"shap", groups, x.reportSHAP}, {"dependence", nil, x.reportDependence}} {
		if !slices.Contains(o.Methods, method.name) {
			continue
		}
		explainer, err := explain.New(env.Context(), in.Pipeline, x.input, explain.Grouping{SeparateDerived: o.Derived == "separate", Groups: method.groups})
		if err != nil {
			return err
		}
		if err := method.report(explainer); err != nil {
			return err
		}
	}
	return nil
}

// resolveGroups maps each grouped column to its group.
func (o *Explain) resolveGroups(d *table.Dataset) (map[string]string, error) {
	groups := map[string]string{}
	for _, group := range o.Groups {
		path := "groups." + group.Key
		members, err := stage.Columns(d, path, group.Value)
		if err != nil {
			return nil, err
		}
		if d.Column(group.Key) != nil && !slices.Contains(members, group.Key) {
			return nil, stage.Errorf(path, "group %q has the name of a column that is not in it; rename the group", group.Key)
		}
		for _, member := range members {
			if other, exists := groups[member]; exists {
				return nil, stage.Errorf(path, "column %q is already in group %q", member, other)
			}
			groups[member] = group.Key
		}
	}
	return groups, nil
}

// locateRows finds the test rows, and the real rows that the learner was trained on, in the pipeline's input.
func (x *explanation) locateRows() error {
	indexByID := make(map[int32]int, x.input.Len())
	for i, row := range x.input.Rows {
		indexByID[row.ID] = i
	}
	for _, row := range learn.Take(x.data.Rows, x.rows) {
		index, exists := indexByID[row.ID]
		if !exists {
			return table.Errorf("test row %d is not among the split's rows, so it cannot be explained", row.ID)
		}
		x.testRows = append(x.testRows, index)
	}
	for _, row := range x.data.Rows {
		if index, exists := indexByID[row.ID]; exists && row.Role == table.Labelled {
			x.trainingRows = append(x.trainingRows, index)
		}
	}
	if x.trainingRows == nil {
		x.trainingRows = x.testRows
	}
	return nil
}

// sampleTestRows returns at most limit evenly spaced test rows.
func (x *explanation) sampleTestRows(limit int) []int {
	return learn.Take(x.testRows, learn.SpacedIndices(len(x.testRows), limit))
}

// getNumber returns an input's value in a row, or NaN if that is not a number.
func getNumber(input explain.Input, row int) float64 {
	if input.Column == nil || input.Column.Kind != table.Number {
		return math.NaN()
	}
	return input.Column.Values[row]
}

func newTextColumn(name string, levels []string) *table.Column {
	return &table.Column{Name: name, Kind: table.Text, Levels: levels}
}

func listInputNames(e *explain.Explainer) []string {
	names := make([]string, len(e.Inputs))
	for i, input := range e.Inputs {
		names[i] = input.Name
	}
	return names
}

// appendRow appends a value to each column of t.
func appendRow(t *table.Table, values ...float64) {
	for j, c := range t.Columns {
		c.Values = append(c.Values, values[j])
	}
}

// newClassTable returns a table of the columns, followed in a classification by `class`.
func (x *explanation) newClassTable(columns ...*table.Column) *table.Table {
	if x.classes != nil {
		columns = append(columns, newTextColumn("class", x.prediction.Classes))
	}
	return table.New(columns...)
}
