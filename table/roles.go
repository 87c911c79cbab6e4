package table

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"assay/internal/set"
)

// Roles names the columns that have a role. Any but Features may be empty.
type Roles struct {
	Features                 []string
	Target, ID, Group, Order string
	// Weight holds each row's weight in training.
	Weight string
	Task   Task
	// TaskStated is set when Task was given, not inferred from the target.
	TaskStated bool
	// Named lists the features that were asked for by name.
	Named []string
	// Dropped lists the columns that are never features by default.
	Dropped []string
	// Labels says how figures show the target's classes.
	Labels []ClassLabel
	// Known lists the columns whose later values are known in advance.
	Known []string `cbor:",omitempty"`
	// Forecast is set if the target is a later value of another column.
	Forecast *Forecast `cbor:",omitempty"`
}

// ClassLabel gives a class a display name, a colour, or both.
type ClassLabel struct {
	Code  string `cbor:"Code"`
	Name  string `cbor:"Name"`
	Color string `cbor:"Color"`
}

// WithRoles returns the dataset under new roles. If r.Named is nil, the features
// are the columns that have no other role, are not dropped and share no source
// with the target. Otherwise they are r.Named, less the dropped ones.
func (d *Dataset) WithRoles(r Roles) *Dataset {
	out := d.Clone()
	out.Roles, out.Views = r, nil
	candidates := r.Named
	if candidates == nil {
		candidates = d.Names()
		candidates = slices.DeleteFunc(candidates, func(name string) bool {
			return name == r.Target || name == r.ID || name == r.Group || name == r.Order || name == r.Weight
		})
	}
	out.Features = slices.DeleteFunc(slices.Clone(candidates), func(name string) bool {
		return slices.Contains(r.Dropped, name)
	})
	if r.Target != d.Target {
		out.TargetScale = Scale{}
	}
	out.resolveTarget()
	out.excludeTargetRelatives()
	return out
}

// resolveTarget infers what follows from the target's values: the task, and which
// rows have no label.
func (d *Dataset) resolveTarget() {
	target := d.Column(d.Target)
	if target == nil {
		return
	}
	if !d.TaskStated && target.Len() > 0 {
		d.Task, _ = d.InferTask()
	}
	d.Rows = slices.Clone(d.Rows)
	for i, row := range d.Rows {
		switch {
		case row.Role == Test, row.Role == Excluded:
		case target.Missing(i):
			d.Rows[i].Role = Unlabelled
		case d.Partition.By == "": // After a split, the label may be hidden.
			d.Rows[i].Role = Labelled
		}
	}
}

// RelatedToTarget returns a test for the target, its sources, and whatever
// derives from either. In a forecast, present and past values of those sources are sound.
func (d *Dataset) RelatedToTarget() func(name string) bool {
	family := set.Of(append([]string{d.Target}, d.Sources[d.Target]...))
	if d.Forecast != nil {
		return func(name string) bool {
			return name == d.Target || slices.ContainsFunc(d.Sources[name], func(source string) bool {
				return source == d.Target || family[source] && d.Offsets.BySource[name][source].Latest > 0 && !d.IsKnown(source)
			})
		}
	}
	return func(name string) bool {
		return family[name] || slices.ContainsFunc(d.Sources[name], func(source string) bool { return family[source] })
	}
}

// excludeTargetRelatives removes the columns related to the target from the features. One that was asked for
// by name stays, and sets the leak mark.
func (d *Dataset) excludeTargetRelatives() {
	if d.Target == "" {
		return
	}
	related := d.RelatedToTarget()
	var leaky []string
	d.Features = slices.DeleteFunc(slices.Clone(d.Features), func(name string) bool {
		if !related(name) {
			return false
		}
		if slices.Contains(d.Named, name) {
			leaky = append(leaky, name)
			return false
		}
		return true
	})
	if len(leaky) > 0 && !d.hasDerivedLeak {
		d.Leaks, d.hasDerivedLeak = set.Union(d.Leaks, "a feature shares a source with the target: "+strings.Join(leaky, ", ")), true
	}
}

// Classes numbers the classes that the given rows of the target hold. Those in
// known keep their numbers, and the others follow in order: by value if all are
// numbers, else by text. It returns each row's class, or NaN, and all the names.
func (d *Dataset) Classes(rows []int, known []string) (y []float64, names []string) {
	target := d.Column(d.Target)
	// An integer is one class however it is formatted. 1.1 and 1.10 are two.
	key := func(name string) string {
		if target.Kind == Number {
			if v, err := strconv.ParseFloat(name, 64); err == nil && v == math.Trunc(v) {
				return FormatNumber(v + 0)
			}
		}
		return name
	}
	names = slices.Clone(known)
	index := make(map[string]int, len(known))
	for i, name := range known {
		index[key(name)] = i
	}
	y = make([]float64, len(rows))
	var byValue integerMap
	for i, r := range rows {
		v := target.Values[r]
		class, ok := byValue.get(v)
		if math.IsNaN(v) {
			y[i] = v
			continue
		} else if !ok {
			name := target.String(r)
			class, ok = index[key(name)]
			if !ok {
				class, names = len(names), append(names, name)
				index[key(name)] = class
			}
			if v == math.Trunc(v) {
				byValue.set(v, class)
			}
		}
		y[i] = float64(class)
	}

	SortNames(names[len(known):])
	renumber := make([]float64, len(names))
	for i, name := range names {
		renumber[index[key(name)]] = float64(i)
	}
	for i, v := range y {
		if !math.IsNaN(v) {
			y[i] = renumber[int(v)]
		}
	}
	return y, names
}

// SortNames sorts names by value if all are numbers, else by text.
func SortNames(names []string) {
	values := make(map[string]float64, len(names))
	for _, name := range names {
		v, err := strconv.ParseFloat(name, 64)
		if err != nil {
			slices.Sort(names)
			return
		}
		values[name] = v
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(values[a], values[b]), cmp.Compare(a, b)) })
}
