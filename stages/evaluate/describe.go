package evaluate

import (
	"math"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/learn/stats"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[Describe]("describe", "Writes a table that describes the data to tables/<stage>.csv. "+
		"A column of numbers gets its count, missing values, mean, standard deviation, extremes and quartiles. "+
		"A column of categories, or a class target, also gets a row with the count of each category. Put it before the split.")
}

// Describe is the describe stage.
type Describe struct {
	Columns []string `opt:"columns" doc:"The columns to describe. The default is the features and the target."`
	By      string   `opt:"by" doc:"Describe the rows separately for each value of this column, such as the class or the well."`
}

const (
	// maxListedCategories is the most categories of a column that get a row each.
	maxListedCategories = 50
	maxDescribedGroups  = 1000
)

// Traits implements stage.TraitsProvider.
func (*Describe) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Outline implements stage.Outliner.
func (o *Describe) Outline(d *table.Dataset) (*table.Dataset, error) {
	_, _, err := o.findColumns(d)
	return d, err
}

func (o *Describe) findColumns(d *table.Dataset) (names []string, by *table.Column, err error) {
	if o.By != "" {
		if by, err = stage.Column(d, "by", o.By); err != nil {
			return nil, nil, err
		}
	}
	if o.Columns != nil {
		names, err = stage.Columns(d, "columns", o.Columns)
		return names, by, err
	}
	return slices.DeleteFunc(append(slices.Clone(d.Features), d.Target), func(name string) bool {
		return name == "" || by != nil && name == by.Name
	}), by, nil
}

var statisticNames = []string{"count", "missing", "distinct", "mean", "sd", "min", "q1", "median", "q3", "max"}

// description is the rows of the table under construction.
type description struct {
	// groupRows holds, for each row, a row of the dataset that is in its group.
	groupRows                []int
	names, units, categories []string
	statistics               [][]float64
}

// add appends a row. The statistics that it is not given are missing.
func (d *description) add(groupRow int, c *table.Column, category string, statistics ...float64) {
	d.groupRows, d.names = append(d.groupRows, groupRow), append(d.names, c.Name)
	d.units, d.categories = append(d.units, c.Unit), append(d.categories, category)
	d.statistics = append(d.statistics, append(statistics, slices.Repeat([]float64{math.NaN()}, len(statisticNames)-len(statistics))...))
}

func (d *description) addColumn(c *table.Column, rows []int, isCategorical bool) {
	present := slices.DeleteFunc(slices.Clone(rows), c.Missing)
	values := learn.Take(c.Values, present)
	statistics := []float64{float64(len(present)), float64(len(rows) - len(present))}
	if isCategorical {
		categories := fold.Runs(values)
		d.add(rows[0], c, "", append(statistics, float64(len(categories)))...)
		if len(categories) <= maxListedCategories {
			for _, members := range categories {
				d.add(rows[0], c, c.String(present[members[0]]), float64(len(members)))
			}
		}
		return
	}
	slices.Sort(values)
	statistics = append(statistics, float64(len(slices.Compact(slices.Clone(values)))))
	if c.Kind == table.Number && len(values) > 0 {
		s := stats.Summarize(values, 0)
		statistics = append(statistics, s.Mean, s.SD, s.Min, stats.Quantile(values, 0.25), stats.Quantile(values, 0.5), stats.Quantile(values, 0.75), s.Max)
	}
	d.add(rows[0], c, "", statistics...)
}

// Report implements stage.Reporter.
func (o *Describe) Report(env *stage.Env, in stage.Data) error {
	names, by, err := o.findColumns(in.Dataset)
	if err != nil || env.DiscardsReports() {
		return err
	}
	groups := [][]int{fold.Sequence(in.Len())}
	if by != nil {
		groups = fold.Runs(by.Values)
	}
	if len(groups) > maxDescribedGroups {
		return stage.Errorf("by", "column %q has %d distinct values, but the limit is %d", by.Name, len(groups), maxDescribedGroups)
	}
	var d description
	for _, rows := range groups {
		for _, name := range names {
			c := in.Column(name)
			d.addColumn(c, rows, c.Kind == table.Text || name == in.Target && in.Task == table.Classification)
		}
	}
	columns := []*table.Column{table.Strings("column", d.names), table.Strings("unit", d.units), table.Strings("category", d.categories)}
	for j, name := range statisticNames {
		values := make([]float64, len(d.statistics))
		for i, statistics := range d.statistics {
			values[i] = statistics[j]
		}
		columns = append(columns, table.Numbers(name, values))
	}
	if by != nil {
		columns = append(dataset.AvoidNameCollisions(columns, by.Take(d.groupRows)), columns...)
	}
	env.Summary("", table.New(columns...))
	return nil
}
