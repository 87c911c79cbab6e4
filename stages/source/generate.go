package source

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"assay/internal/set"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/stages/reshape"
	"assay/table"
	"assay/table/date"
	"assay/table/synth"
)

func init() {
	stage.Register[Generate]("generate", "Makes up a table, for demos, tests and benchmarks. "+
		"Its columns have their usual roles, which the options of `columns` change. Results from it are marked as synthetic.")
}

const generateMaxCells = 500_000_000

// Generate is the options of the generate stage.
type Generate struct {
	Kind    string   `opt:"kind" default:"classification" oneof:"classification regression moons categories well wells weather water" doc:"What the table imitates."`
	Rows    int      `opt:"rows" default:"1000" min:"1" max:"100000000" doc:"The number of rows. Rows times columns may not pass 500 million."`
	Seed    int      `opt:"seed" default:"1" doc:"Chooses the table. The config's seed does not, so every repeat sees the same one."`
	Noise   float64  `opt:"noise" default:"1" min:"0" max:"10" doc:"Multiplies the usual amount of noise."`
	Width   int      `opt:"width" min:"1" max:"10000" doc:"For classification and regression, the number of features, 10 by default. Those after the tenth are pure noise."`
	Classes int      `opt:"classes" min:"2" max:"1000" doc:"For classification, the number of classes, 2 by default."`
	Groups  int      `opt:"groups" min:"1" max:"100000" doc:"For weather, the number of counties that share the rows, 1 by default. For wells, the number of wells, 6 by default."`
	Start   string   `opt:"start" doc:"For weather, the first date, 2017-01-01 by default."`
	Layout  string   `opt:"layout" oneof:"f12-logs f12-interpretation f15c-logs f15c-interpretation" doc:"For well, gives the columns of that Volve file, with no roles. A well's two layouts match by depth."`
	Names   []string `opt:"names" doc:"New names for all the columns, in order."`
	reshape.ColumnRoles
}

// Traits implements stage.TraitsProvider.
func (*Generate) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Check implements config.Checker.
func (o *Generate) Check() error {
	var errs []error
	for _, option := range []struct {
		name  string
		given bool
		kinds []string
	}{
		{"width", o.Width != 0, []string{"classification", "regression"}}, {"classes", o.Classes != 0, []string{"classification"}},
		{"groups", o.Groups != 0, []string{"weather", "wells"}}, {"start", o.Start != "", []string{"weather"}}, {"layout", o.Layout != "", []string{"well"}},
	} {
		if option.given && !slices.Contains(option.kinds, o.Kind) {
			errs = append(errs, stage.Errorf(option.name, "it is for kind %s, not %s", dataset.FormatNames(option.kinds), o.Kind))
		}
	}
	recipe, err := o.buildRecipe()
	if err != nil {
		return errors.Join(append(errs, err)...)
	}
	width := len(recipe.Columns)
	if o.Rows*width > generateMaxCells {
		errs = append(errs, stage.Errorf("rows", "%d rows of %d columns are past the limit of %d cells", o.Rows, width, generateMaxCells))
	}
	if distinct := set.Of(o.Names); o.Names != nil && (len(o.Names) != width || len(distinct) != width || distinct[""]) {
		errs = append(errs, stage.Errorf("names", "give %d different names, for %s", width, dataset.FormatNames(table.New(recipe.Columns...).Names())))
	}
	return errors.Join(errs...)
}

func (o *Generate) buildRecipe() (synth.Recipe, error) {
	switch o.Kind {
	case "regression":
		return synth.Regression(o.Seed, cmp.Or(o.Width, 10), o.Noise), nil
	case "moons":
		return synth.Moons(o.Seed, o.Noise), nil
	case "categories":
		return synth.Categories(o.Seed, o.Noise), nil
	case "well":
		return synth.Well(o.Seed, o.Layout, o.Noise), nil
	case "wells":
		return synth.Wells(o.Seed, cmp.Or(o.Groups, 6), o.Noise), nil
	case "water":
		return synth.Water(o.Seed, o.Noise), nil
	case "weather":
		start, ok := date.Literal(cmp.Or(o.Start, "2017-01-01"))
		if !ok || math.Mod(start, table.Day) != 0 {
			return synth.Recipe{}, stage.Errorf("start", "%q is not a date such as 2017-01-31", o.Start)
		}
		return synth.Weather(o.Seed, cmp.Or(o.Groups, 1), time.Unix(int64(start), 0).UTC(), o.Noise), nil
	}
	return synth.Classification(o.Seed, cmp.Or(o.Width, 10), cmp.Or(o.Classes, 2), o.Noise), nil
}

// Load implements stage.Source.
func (o *Generate) Load(env *stage.Env) (*table.Dataset, error) {
	recipe, err := o.buildRecipe()
	if err != nil {
		return nil, err
	}
	if err := table.CheckMemory("the table", o.Rows*len(recipe.Columns)); err != nil {
		return nil, err
	}
	t, err := recipe.Make(env.Context(), o.Rows)
	if err != nil {
		return nil, err
	}
	if o.Classes > 0 { // Many classes would be taken for a regression.
		recipe.Roles.Task, recipe.Roles.TaskStated = table.Classification, true
	}
	d, names := table.NewDataset(t).WithRoles(recipe.Roles), map[string]string{}
	for j, name := range o.Names {
		names[t.Columns[j].Name] = name
	}
	d = dataset.Rename(d, names)
	d.Synthetic = true
	return o.Assign(d)
}
