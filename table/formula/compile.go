package formula

import (
	"fmt"
	"math"

	"github.com/expr-lang/expr/ast"

	"assay/table"
	calendar "assay/table/date"
)

type kind uint8

const (
	// anyKind is compatible with every kind. It is the kind of nil, of an all-missing column,
	// and of an invalid expression, so that each error is reported once.
	anyKind kind = iota
	number
	text // Held as an index into Program.levels.
	date
)

func (k kind) String() string { return [...]string{"nil", "a number", "text", "a date"}[k] }

// value is a compiled expression.
type value struct {
	step    int
	kind    kind
	column  *table.Column // Set if the expression is a column reference.
	literal *string       // Set if it is a string literal.
	isNil   bool
	// testsMissing is set if it tests for a missing value, and so may short-circuit an
	// `and` or an `or` whose other operand is missing.
	testsMissing bool
}

type compiler struct {
	Program
	source  []rune
	version Version
	// floorDivisions holds the positions of the / operators that were written as //.
	floorDivisions map[int]bool
	find           func(string) (*table.Column, error)
	// The parser shares b in a < b < c, so walking the tree afresh could take exponential time.
	nodes   map[ast.Node]value
	columns map[string]value
	codes   map[string]float64
	errs    []error
}

func (c *compiler) emitStep(k kind, s step) value {
	c.steps = append(c.steps, s)
	return value{step: len(c.steps) - 1, kind: k}
}

func (c *compiler) addErrorf(format string, args ...any) value {
	c.errs = append(c.errs, fmt.Errorf(format, args...))
	return value{}
}

func (c *compiler) compile(n ast.Node) value {
	v, done := c.nodes[n]
	if !done {
		v = c.translateNode(n)
		if _, isLiteral := n.(*ast.IntegerNode); v.kind == number && c.version != Original && !isLiteral {
			v = c.maskInfinities(v)
		}
		c.nodes[n] = v
	}
	return v
}

// maskInfinities makes the infinite values of v missing, so that an expression means the
// same inside a formula as in a column of its own.
func (c *compiler) maskInfinities(v value) value {
	operand := v.step
	v.step = c.emitStep(v.kind, func(out []float64, results [][]float64, _ int) {
		for i, x := range results[operand][:len(out)] {
			out[i] = x + (x - x) // NaN unless x is finite.
		}
	}).step
	return v
}

func (c *compiler) translateNode(node ast.Node) value {
	switch n := node.(type) {
	case *ast.NilNode:
		v := c.emitConstant(anyKind, math.NaN())
		v.isNil = true
		return v
	case *ast.IntegerNode:
		return c.emitConstant(number, float64(n.Value))
	case *ast.FloatNode:
		return c.emitConstant(number, n.Value)
	case *ast.BoolNode:
		return c.emitConstant(number, boolToFloat(n.Value))
	case *ast.IdentifierNode:
		return c.compileColumn(n.Value)
	case *ast.StringNode:
		if c.source[n.Location().From] == '`' {
			return c.compileColumn(n.Value)
		}
		v := c.emitConstant(text, c.internText(n.Value))
		v.literal = &n.Value
		return v
	case *ast.UnaryNode:
		return c.compileUnary(n)
	case *ast.BinaryNode:
		return c.compileBinary(n)
	case *ast.ConditionalNode:
		return c.compileConditional(c.compile(n.Cond), c.compile(n.Exp1), c.compile(n.Exp2))
	case *ast.BuiltinNode:
		return c.compileCall(n.Name, n.Arguments)
	case *ast.CallNode:
		if name, ok := n.Callee.(*ast.IdentifierNode); ok {
			return c.compileCall(name.Value, n.Arguments)
		}
	}
	return c.addErrorf("the expression at character %d is not a column, value, operator or function; put `backticks` round a name with dots or brackets",
		node.Location().From+1)
}

func (c *compiler) emitConstant(k kind, v float64) value {
	return c.emitStep(k, func(out []float64, _ [][]float64, _ int) {
		for i := range out {
			out[i] = v
		}
	})
}

// internText returns the number that stands for a text throughout the formula.
func (c *compiler) internText(s string) float64 {
	code, ok := c.codes[s]
	if !ok {
		code = float64(len(c.levels))
		c.codes[s], c.levels = code, append(c.levels, s)
	}
	return code
}

func (c *compiler) compileColumn(name string) value {
	v, done := c.columns[name]
	if done {
		return v
	}
	if column, err := c.find(name); err != nil {
		c.errs = append(c.errs, err)
	} else {
		c.inputs, v = append(c.inputs, column), c.emitColumn(column)
	}
	c.columns[name] = v
	return v
}

func (c *compiler) emitColumn(column *table.Column) value {
	v := c.emitStep(number, func(out []float64, _ [][]float64, lo int) { copy(out, column.Values[lo:]) })
	switch {
	case column.Kind == table.Time:
		v.kind = date
	case column.Kind == table.Text:
		codes := make([]float64, len(column.Levels))
		for i, level := range column.Levels {
			codes[i] = c.internText(level)
		}
		v = c.map1(text, v, func(level float64) float64 { return codes[int(level)] })
	case column.Len() > 0 && column.AllMissing():
		v.kind = anyKind
	}
	v.column = column
	return v
}

// map1 applies f to the values of a that are not missing.
func (c *compiler) map1(k kind, a value, f func(float64) float64) value {
	return c.emitStep(k, func(out []float64, results [][]float64, _ int) {
		for i, x := range results[a.step][:len(out)] {
			if x == x {
				x = f(x)
			}
			out[i] = x
		}
	})
}

// map2 applies f to the rows where neither a nor b is missing.
func (c *compiler) map2(k kind, a, b value, f func(x, y float64) float64) value {
	return c.emitStep(k, func(out []float64, results [][]float64, _ int) {
		xs, ys := results[a.step][:len(out)], results[b.step][:len(out)]
		for i, x := range xs {
			if y := ys[i]; x == x && y == y {
				out[i] = f(x, y)
			} else {
				out[i] = math.NaN()
			}
		}
	})
}

// map2WithMissing applies f to every row.
func (c *compiler) map2WithMissing(k kind, a, b value, f func(x, y float64) float64) value {
	return c.emitStep(k, func(out []float64, results [][]float64, _ int) {
		for i := range out {
			out[i] = f(results[a.step][i], results[b.step][i])
		}
	})
}

// describe names a value in a message.
func (v value) describe() string {
	if v.column != nil {
		return fmt.Sprintf("column %q (%s)", v.column.Name, v.column.Kind)
	}
	return v.kind.String()
}

// requireKind adds an error unless every value is of the kind that an operation takes.
func (c *compiler) requireKind(k kind, operation string, values ...value) {
	for _, v := range values {
		if v.kind != k && v.kind != anyKind {
			c.addErrorf("%s needs %s, not %s", operation, k, v.describe())
		}
	}
}

// unifyKinds brings two values to one kind, which it returns.
func (c *compiler) unifyKinds(operation string, a, b *value) kind {
	*a, *b = c.coerceValue(*a, b.kind), c.coerceValue(*b, a.kind)
	if a.kind == b.kind || a.kind == anyKind || b.kind == anyKind {
		return max(a.kind, b.kind)
	}
	c.addErrorf("%s cannot mix %s and %s; texts and dates go in quotes, as in '2020-01-31'", operation, a.describe(), b.describe())
	return anyKind
}

// coerceValue reads a quoted text as a date, or a column of numbers as text, to match
// the other operand. Labels such as 1, 2 and "more" are all numbers in some files.
func (c *compiler) coerceValue(v value, other kind) value {
	switch {
	case other == date && v.literal != nil:
		if seconds, ok := calendar.Literal(*v.literal); ok {
			return c.emitConstant(date, seconds)
		}
		return c.addErrorf("%q is not a date such as '2020-01-31' or '2020-01-31 08:30'", *v.literal)
	case other == text && v.kind == number && v.column != nil:
		key := "\x00text " + v.column.Name
		if _, done := c.columns[key]; !done {
			c.columns[key] = c.emitColumn(v.column.AsText())
		}
		return c.columns[key]
	}
	return v
}

func boolToFloat(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
