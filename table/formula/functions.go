package formula

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"

	"assay/internal/suggest"
	"assay/learn/vec"
)

type function struct {
	// arguments is their number, or 0 for one or more.
	arguments int
	compile   func(c *compiler, name string, args []value) value
}

var functions = map[string]function{
	"abs": newNumberFunction(math.Abs), "sqrt": newNumberFunction(math.Sqrt),
	"exp": newNumberFunction(vec.Exp), "ln": newNumberFunction(vec.StandardLog), "log10": newNumberFunction(log10), "log2": newNumberFunction(vec.Log2),
	"floor": newNumberFunction(math.Floor), "ceil": newNumberFunction(math.Ceil), "round": newNumberFunction(math.Round),
	"sin": newNumberFunction(vec.Sin), "cos": newNumberFunction(vec.Cos), "tan": newNumberFunction(vec.Tan),
	"radians": newNumberFunction(func(x float64) float64 { return x * (math.Pi / 180) }),

	"year": newDateFunction(time.Time.Year), "day": newDateFunction(time.Time.Day), "hour": newDateFunction(time.Time.Hour),
	"month": newDateFunction(func(t time.Time) int { return int(t.Month()) }), "dayofyear": newDateFunction(time.Time.YearDay),

	"min": newExtremumFunction(func(x, y float64) float64 { return min(x, y) }),
	"max": newExtremumFunction(func(x, y float64) float64 { return max(x, y) }),

	"if": {3, func(c *compiler, _ string, args []value) value {
		return c.compileConditional(args[0], args[1], args[2])
	}},
	"missing": {0, compileMissing},
	"date":    {0, compileDate},
}

func (c *compiler) compileCall(name string, nodes []ast.Node) value {
	args := make([]value, len(nodes))
	for i, n := range nodes {
		args[i] = c.compile(n)
	}
	f, ok := functions[strings.ToLower(name)]
	switch {
	case strings.EqualFold(name, "log"):
		return c.addErrorf("the base of log is ambiguous; write log10 or ln")
	case !ok:
		return c.addErrorf("no function %q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(functions))))
	case len(args) == 0:
		return c.addErrorf("%s needs at least 1 argument, got 0", name)
	case f.arguments > 0 && len(args) != f.arguments:
		return c.addErrorf("%s has %d arguments, but takes %d", name, len(args), f.arguments)
	}
	return f.compile(c, name, args)
}

func newNumberFunction(f func(float64) float64) function {
	return function{1, func(c *compiler, name string, args []value) value {
		c.requireKind(number, name, args[0])
		return c.map1(number, args[0], f)
	}}
}

func newDateFunction(part func(time.Time) int) function {
	return function{1, func(c *compiler, name string, args []value) value {
		c.requireKind(date, name, args[0])
		return c.map1(number, args[0], func(seconds float64) float64 {
			return float64(part(time.Unix(int64(math.Floor(seconds)), 0).UTC()))
		})
	}}
}

func newExtremumFunction(selectValue func(x, y float64) float64) function {
	return function{0, func(c *compiler, name string, args []value) value {
		if len(args) == 1 {
			return c.addErrorf("%s compares two or more values in one row, not the rows of a column", name)
		}
		best := args[0]
		for _, next := range args[1:] {
			k := c.unifyKinds(name, &best, &next)
			if k == text && best.kind == next.kind {
				return c.addErrorf("%s needs numbers or dates, not text", name)
			}
			best = c.map2(k, best, next, selectValue)
		}
		return best
	}}
}

func compileMissing(c *compiler, _ string, args []value) value {
	found := c.emitConstant(number, 0)
	for _, a := range args {
		found = c.map2WithMissing(number, found, a, func(before, x float64) float64 { return boolToFloat(before == 1 || x != x) })
	}
	found.testsMissing = true
	return found
}

// compileDate builds a date from a year, a month and a day, and optionally an hour and a minute.
// In January the day may count through the whole year.
func compileDate(c *compiler, name string, args []value) value {
	if len(args) < 3 || len(args) > 5 {
		return c.addErrorf("%s has %d arguments, but takes a year, a month and a day, and optionally an hour and a minute", name, len(args))
	}
	c.requireKind(number, name, args...)
	result := c.map2(date, args[0], args[1], func(year, month float64) float64 {
		if year != math.Trunc(year) || math.Abs(year) > 9999 || month != math.Trunc(month) || month < 1 || month > 12 {
			return math.NaN()
		}
		return float64(time.Date(int(year), time.Month(month), 1, 0, 0, 0, 0, time.UTC).Unix())
	})
	result = c.map2(date, result, args[2], func(seconds, day float64) float64 {
		if day != math.Trunc(day) || day < 1 || day > 366 {
			return math.NaN()
		}
		first := time.Unix(int64(seconds), 0).UTC()
		t := first.AddDate(0, 0, int(day)-1)
		if t.Year() != first.Year() || t.Month() != first.Month() && first.Month() != time.January {
			return math.NaN()
		}
		return float64(t.Unix())
	})
	for i, part := range args[3:] {
		unit := []float64{3600, 60}[i]
		result = c.map2(date, result, part, func(seconds, count float64) float64 { return seconds + float64(count*unit) })
	}
	return result
}

// log10 is exact at powers of ten, where vec.Log10(1000) falls just short of 3.
func log10(x float64) float64 {
	y := vec.Log10(x)
	if nearestInteger := math.Round(y); math.Abs(y-nearestInteger) < 1e-12 && math.Pow10(int(nearestInteger)) == x {
		return nearestInteger
	}
	return y
}
