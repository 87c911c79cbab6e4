package predict

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"

	"assay/runner"
	"assay/runner/config"
	"assay/runner/graph"
	"assay/runner/model"
	"assay/runner/stage"
	"assay/table"
	"assay/table/file"
)

// FileSource is a stage.Source whose reading options carry over to the files of predict.
type FileSource interface {
	// OptionsForNewFile returns the options for the file with that name. The warning is shown
	// if the file then lacks the model's first input.
	OptionsForNewFile(name string) (options file.Options, warning string)
}

// sourceColumn tells the files apart, if the model has no column for that.
const sourceColumn = "source"

// input is the files' rows, stacked.
type input struct {
	*table.Table
	info      file.Info
	firstPath string
	rowCounts []int
	// group and order name columns, or are empty.
	group, order string
	warnings     []string
}

// readInput reads files with the stated options and, where those are silent, as the training
// files were read. A value that is not a number costs only its own row.
func readInput(ctx context.Context, m *model.Model, patterns []string, stated file.Options) (*input, error) {
	if len(patterns) == 0 {
		return nil, runner.InputError{Err: errors.New("got 0 files to predict, expected at least 1")}
	}
	paths, _, err := file.Expand(patterns[0])
	if err != nil {
		return nil, runner.InputError{Err: err}
	}
	inherited, namesWarning, err := inheritOptions(m, paths[0])
	if err != nil {
		return nil, runner.InputError{Err: fmt.Errorf("invalid model: %w", err)}
	}
	options, err := mergeOptions(inherited, stated)
	if err != nil {
		return nil, runner.InputError{Err: err}
	}
	if m.IsTrainedOnRawValues() {
		options.AllVerbatim, options.Zones = true, cmp.Or(options.Zones, "utc")
	}
	describeInputs(m, &options)
	sourceName := options.Source
	options.Source = cmp.Or(options.Source, hiddenSourceColumn)
	in := &input{firstPath: paths[0]}
	if in.Table, in.info, err = readInEitherDialect(ctx, patterns, options, stated); err != nil {
		return nil, err
	}
	in.warnings, in.rowCounts = in.info.Notes, []int{in.Len()}
	if len(in.info.Files) > 0 {
		in.rowCounts = nil
		for _, f := range in.info.Files {
			in.rowCounts = append(in.rowCounts, f.Rows)
		}
	}
	if namesWarning != "" && options.Names == nil && !in.hasColumn(m.Inputs[0].Name) {
		return nil, table.Errorf("the model needs the column %q, but %s", m.Inputs[0].Name, namesWarning)
	}
	in.assignOrder(m)
	in.assignGroup(m, sourceName)
	return in, nil
}

// hiddenSourceColumn holds each row's file until assignGroup names or drops it.
const hiddenSourceColumn = "\x00source"

func (in *input) hasColumn(name string) bool {
	_, err := in.Find(name)
	return name != "" && err == nil
}

func (in *input) isWellLog() bool {
	return slices.Contains([]string{"las", "json", "dlis"}, in.info.Format)
}

// assignOrder finds the order column. In a well log, that is the index whatever its name.
func (in *input) assignOrder(m *model.Model) {
	switch index := in.Columns[0]; {
	case in.hasColumn(m.Order):
		in.order = m.Order
	case m.Order == table.RowNumberColumn:
		in.order, in.Columns = m.Order, append(in.Columns, in.numberRows(m.Group == ""))
	case !in.isWellLog():
	case table.New(m.Inputs...).Column(m.Order) == nil:
		in.order = index.Name
	default:
		in.order, in.Columns = m.Order, append(in.Columns, index.Renamed(m.Order))
		in.warnings = append(in.warnings, fmt.Sprintf("the index %s serves as the model's order column %s", index.Name, m.Order))
	}
}

// numberRows returns the row numbers, which count through all files or within each.
func (in *input) numberRows(isPerFile bool) *table.Column {
	rowCounts := []int{in.Len()}
	if isPerFile {
		rowCounts = in.rowCounts
	}
	numbers := make([]float64, 0, in.Len())
	for _, rowCount := range rowCounts {
		for i := range rowCount {
			numbers = append(numbers, float64(i+1))
		}
	}
	return table.Numbers(table.RowNumberColumn, numbers)
}

// assignGroup finds the group column. If the files lack one, each file is a group, named by
// the well in its header or else by its file name.
func (in *input) assignGroup(m *model.Model, sourceName string) {
	source := in.Column(cmp.Or(sourceName, hiddenSourceColumn))
	in.Columns = slices.DeleteFunc(in.Columns, func(c *table.Column) bool { return c.Name == hiddenSourceColumn })
	trained := table.New(m.Inputs...).Column(m.Group)
	switch {
	case in.hasColumn(m.Group):
		in.group = m.Group
	case m.Group != "" && (trained != nil && trained.Kind == table.Text || trained == nil && in.isWellLog()):
		in.group, in.Columns = m.Group, append(in.Columns, source.Renamed(m.Group))
	case sourceName != "":
		in.group = sourceName
	case len(in.rowCounts) > 1:
		for in.group = sourceColumn; in.hasColumn(in.group); {
			in.group += "_file"
		}
		in.Columns = append(in.Columns, source.Renamed(in.group))
	}
}

func inheritOptions(m *model.Model, name string) (options file.Options, warning string, err error) {
	var header struct {
		Use string `json:"use"`
	}
	if err := json.Unmarshal(m.Source, &header); err != nil {
		return options, "", err
	}
	if _, isRegistered := stage.Lookup(header.Use); !isRegistered {
		return options, "", nil
	}
	node, err := config.ParseValue(string(m.Source), &config.Source{Name: "the model"})
	if err != nil {
		return options, "", err
	}
	var source any
	err = stage.Parts().Decode(node, &source, "")
	if fileSource, ok := source.(FileSource); ok && err == nil {
		options, warning = fileSource.OptionsForNewFile(name)
	}
	return options, warning, err
}

// mergeOptions returns base with the options that overrides states.
func mergeOptions(base, overrides file.Options) (merged file.Options, err error) {
	var parts config.Parts
	node, overriding := parts.Encode(&base), parts.Encode(&overrides)
	for _, name := range overriding.Names() {
		node = node.With(name, overriding.Get(name))
	}
	merged.Keys = base.Keys
	err = parts.Decode(node, &merged, "")
	return merged, err
}

// describeInputs tells the reader what the model's columns held in training.
func describeInputs(m *model.Model, options *file.Options) {
	for _, target := range m.Targets() {
		for _, c := range target.Inputs {
			trained := table.TrainedColumn{Name: c.Name, Unit: c.Unit, Kind: c.Kind}
			if i := slices.IndexFunc(target.InputRanges, func(r graph.Range) bool { return r.Column == c.Name }); i >= 0 {
				r := target.InputRanges[i]
				trained.Min, trained.Max, trained.Levels = r.Min, r.Max, r.Levels
			}
			options.Trained = append(options.Trained, trained)
			switch c.Kind {
			case table.Time:
				options.Dates = append(options.Dates, c.Name)
			case table.Text:
				options.Text = append(options.Text, c.Name)
			}
		}
	}
	options.Keys = append(options.Keys, m.Group)
	dates := options.Dates
	options.Lenient = func(column string) bool { return !table.ContainsName(column, dates...) }
}
