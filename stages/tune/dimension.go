package tune

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"assay/learn/vec"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

// Dimension is one entry of tune's space.
type Dimension struct {
	Min    *float64       `opt:"min" min:"-1e100" max:"1e100" doc:"The lower end of a range. An option that takes integers is rounded."`
	Max    *float64       `opt:"max" min:"-1e100" max:"1e100" doc:"The upper end of the range."`
	Scale  string         `opt:"scale" oneof:"linear log" doc:"How the range is spaced. The default is log if min is above 0 and max is over 100 times min."`
	Steps  int            `opt:"steps" min:"2" max:"10000" doc:"How many values of the range a grid tries. Other searches ignore it."`
	Values []*config.Node `opt:"values" doc:"The values to try, in place of a range. They need not be numbers."`
	Sets   []string       `opt:"sets" doc:"The options that this dimension drives together. Its key is then only a name."`
}

// maxListedValues is the most values that a dimension may list.
const maxListedValues = 10000

// Check implements config.Checker.
func (d *Dimension) Check() error {
	switch {
	case d.Sets != nil && len(d.Sets) == 0:
		return stage.Errorf("sets", "name at least one option")
	case d.Values != nil && (d.Min != nil || d.Max != nil || d.Scale != "" || d.Steps != 0):
		return stage.Errorf("values", "a list of values takes no min, max, scale or steps")
	case d.Values != nil && (len(d.Values) == 0 || len(d.Values) > maxListedValues):
		return stage.Errorf("values", "list from 1 to %d values, got %d", maxListedValues, len(d.Values))
	case d.Values != nil:
		return nil
	case d.Min == nil || d.Max == nil:
		return stage.Errorf("", "give both `min` and `max`, or a list of `values`")
	case *d.Min > *d.Max:
		return stage.Errorf("max", "must be at least min, which is %s, got %s", table.FormatNumber(*d.Min), table.FormatNumber(*d.Max))
	case d.Scale == "log" && *d.Min <= 0:
		return stage.Errorf("scale", "min must be > 0 on a log scale, got %s", table.FormatNumber(*d.Min))
	}
	return nil
}

// axis is a Dimension that is bound to its options. A candidate holds one number
// for it: the value itself, or its index in Values if those are not all numbers.
type axis struct {
	Dimension
	name    string
	targets []optionTarget
	// isNumeric says that every target holds a number, and isInteger that one holds an integer.
	isNumeric, isInteger bool
	// choices, if set, are the only numbers that a candidate can hold.
	choices []float64
	// A log range starts at exp(logMin).
	log             bool
	logMin, logSpan float64
}

// optionTarget is an option of the learner, or of the upstream step at a position.
type optionTarget struct {
	step int
	path string
}

const learnerStep = -1

// probeValues returns the values that stand for the axis when it is checked.
func (a *axis) probeValues() []*config.Node {
	if a.Values != nil {
		return a.Values
	}
	return []*config.Node{config.Number(*a.Min), config.Number(*a.Max)}
}

// resolveValues computes the axis's numbers, once its targets have been probed.
func (a *axis) resolveValues(grid *Grid) {
	for i, n := range a.Values {
		v := float64(i)
		if a.isNumeric {
			v, _ = config.ParseNumber(n.Text)
		}
		a.choices = append(a.choices, v)
	}
	if a.Values != nil {
		return
	}
	a.log = a.Scale == "log" || a.Scale == "" && *a.Min > 0 && *a.Max > 100**a.Min
	if a.log {
		a.logMin = vec.Log(*a.Min)
		a.logSpan = vec.Log(*a.Max) - a.logMin
	}
	if grid == nil {
		return
	}
	choices := make([]float64, cmp.Or(a.Steps, grid.Steps))
	for i := range choices {
		// Fewer digits make a grid say 0.1 and 8, not 0.10000000000000002 and 7.999999999999998.
		v, _ := strconv.ParseFloat(strconv.FormatFloat(a.valueAt(float64(i)/float64(len(choices)-1)), 'g', 13, 64), 64)
		choices[i] = max(*a.Min, min(v, *a.Max))
	}
	a.choices = slices.Compact(choices)
}

// valueAt returns the candidate's number for a coordinate from 0 to 1.
func (a *axis) valueAt(u float64) float64 {
	var v float64
	switch {
	case a.choices != nil:
		return a.choices[min(int(u*float64(len(a.choices))), len(a.choices)-1)]
	case u == 0:
		return *a.Min
	case u == 1:
		return *a.Max
	case a.log:
		v = vec.Exp(a.logMin + float64(u*a.logSpan))
	default:
		v = float64(*a.Min*(1-u)) + float64(*a.Max*u)
	}
	if a.isInteger {
		v = math.Round(v)
	}
	return max(*a.Min, min(v, *a.Max))
}

func (a *axis) isCategorical() bool { return a.Values != nil && !a.isNumeric }

// toNode returns the option's value for a candidate's number.
func (a *axis) toNode(v float64) *config.Node {
	if a.isCategorical() {
		return a.Values[int(v)]
	}
	if !a.isNumeric && v == 1 && *a.Max == 1 && *a.Min < 1 {
		return config.Text("1.0") // A range of fractions ends at all, and not at a count of 1.
	}
	return config.Number(v)
}

func (a *axis) toColumn(v float64) *table.Column {
	if a.isCategorical() {
		return table.Strings(a.name, []string{a.toNode(v).String()})
	}
	return table.Numbers(a.name, []float64{v})
}

// isUpstream reports whether the axis changes a stage before tune.
func (a *axis) isUpstream() bool {
	return slices.ContainsFunc(a.targets, func(t optionTarget) bool { return t.step != learnerStep })
}

// isSetInPlace reports whether the axis can change without a learner being prepared anew.
func (a *axis) isSetInPlace() bool { return a.isNumeric && !a.isUpstream() }

// changeCost ranks axes by how much work a change of value discards.
func (a *axis) changeCost() int {
	switch {
	case a.isUpstream():
		return 3
	case !a.isSetInPlace():
		return 2
	case slices.ContainsFunc(a.targets, func(t optionTarget) bool { return strings.HasSuffix(t.path, "gamma") }):
		return 1 // The kernel's values.
	}
	return 0
}
