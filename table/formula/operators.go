package formula

import (
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"assay/learn/vec"
	"assay/table"
)

var arithmetic = map[string]func(x, y float64) float64{
	"+":  func(x, y float64) float64 { return x + y },
	"-":  func(x, y float64) float64 { return x - y },
	"*":  func(x, y float64) float64 { return x * y },
	"/":  func(x, y float64) float64 { return x / y },
	"//": divideFloor,
	"%":  computeRemainder,
	"^":  vec.Pow,
	"**": vec.Pow,
}

var comparisons = map[string]func(x, y float64) float64{
	"==": func(x, y float64) float64 { return boolToFloat(x == y) },
	"!=": func(x, y float64) float64 { return boolToFloat(x != y) },
	"<":  func(x, y float64) float64 { return boolToFloat(x < y) },
	"<=": func(x, y float64) float64 { return boolToFloat(x <= y) },
	">":  func(x, y float64) float64 { return boolToFloat(x > y) },
	">=": func(x, y float64) float64 { return boolToFloat(x >= y) },
}

// logicalOperators maps each to the operand value that decides its result.
var logicalOperators = map[string]bool{"and": false, "&&": false, "or": true, "||": true}

var textPredicates = map[string]func(s, part string) bool{
	"contains": strings.Contains, "startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix,
}

// computeRemainder has the sign of y, as in spreadsheets, MATLAB and Python.
func computeRemainder(x, y float64) float64 {
	r := math.Mod(x, y)
	if r != 0 && (r < 0) != (y < 0) {
		r += y
	}
	return r
}

// divideFloor is Python's //, so that x == y*(x // y) + x % y.
func divideFloor(x, y float64) float64 { return math.Round((x - computeRemainder(x, y)) / y) }

func (c *compiler) compileUnary(n *ast.UnaryNode) value {
	a := c.compile(n.Node)
	c.requireKind(number, n.Operator, a)
	switch n.Operator {
	case "+":
		return a
	case "-":
		return c.map1(number, a, func(x float64) float64 { return -x })
	}
	v := c.map1(number, a, func(x float64) float64 { return boolToFloat(x == 0) })
	v.testsMissing = a.testsMissing
	return v
}

func (c *compiler) compileBinary(n *ast.BinaryNode) value {
	if shortCircuitValue, ok := logicalOperators[n.Operator]; ok {
		return c.compileLogical(n.Operator, shortCircuitValue, c.compileOperands(n, shortCircuitValue)...)
	}
	op, a := n.Operator, c.compile(n.Left)
	if op == "/" && c.floorDivisions[n.Location().From] {
		op = "//"
	}
	if left, ok := n.Left.(*ast.UnaryNode); ok && (left.Operator == "not" || left.Operator == "!") && (comparisons[op] != nil || op == "in") {
		return c.addErrorf("%s binds more tightly than %s; use brackets, as in not (a > b)", left.Operator, op)
	}
	if op == "in" {
		return c.compileMembership(a, n.Right)
	}
	b := c.compile(n.Right)
	switch {
	case arithmetic[op] != nil:
		return c.compileArithmetic(op, a, b)
	case comparisons[op] != nil:
		return c.compileComparison(op, a, b)
	case textPredicates[op] != nil:
		return c.compileTextPredicate(op, c.coerceValue(a, text), b)
	case op == "??":
		k := c.unifyKinds(op, &a, &b)
		return c.map2WithMissing(k, a, b, func(x, y float64) float64 {
			if x != x {
				return y
			}
			return x
		})
	}
	return c.addErrorf("a formula cannot use %s", op)
}

// compileArithmetic counts in days where a date is involved.
func (c *compiler) compileArithmetic(op string, a, b value) value {
	f := arithmetic[op]
	if op == "+" && b.kind == date {
		a, b = b, a
	}
	if a.kind == anyKind || b.kind == anyKind {
		return c.emitConstant(anyKind, math.NaN())
	}
	switch {
	case op == "-" && (b.kind == date || a.kind == date && b.kind == text):
		c.unifyKinds(op, &a, &b)
		return c.map2(number, a, b, func(x, y float64) float64 { return (x - y) / table.Day })
	case (op == "+" || op == "-") && a.kind == date:
		c.requireKind(number, op, b)
		return c.map2(date, a, b, func(x, days float64) float64 { return f(x, days*table.Day) })
	}
	c.requireKind(number, op, a, b)
	return c.map2(number, a, b, f)
}

func (c *compiler) compileComparison(op string, a, b value) value {
	for _, v := range []value{a, b} {
		if v.isNil || v.literal != nil && *v.literal == "" {
			return c.addErrorf("comparing with a missing value always gives a missing value; use missing(column)")
		}
	}
	original := [2]value{a, b}
	common := c.unifyKinds(op, &a, &b)
	if common == text && op != "==" && op != "!=" && a.kind == b.kind {
		return c.addErrorf("%s needs numbers or dates, not %s and %s", op, original[0].describe(), original[1].describe())
	}
	return c.map2(number, a, b, comparisons[op])
}

func (c *compiler) compileMembership(a value, list ast.Node) value {
	items, ok := list.(*ast.ArrayNode)
	if !ok || len(items.Nodes) == 0 {
		return c.addErrorf("in needs a list, as in well in ['A', 'B']")
	}
	found, errorCount := c.emitConstant(number, 0), len(c.errs)
	for _, item := range items.Nodes {
		found = c.compileLogical("in", true, found, c.compileComparison("==", a, c.compile(item)))
		if len(c.errs) > errorCount {
			break
		}
	}
	return found
}

func (c *compiler) compileTextPredicate(op string, a, part value) value {
	c.requireKind(text, op, a)
	if part.literal == nil {
		return c.addErrorf("%s needs a text in quotes on its right", op)
	}
	test := textPredicates[op]
	return c.map1(number, a, func(code float64) float64 { return boolToFloat(test(c.levels[int(code)], *part.literal)) })
}

// compileOperands flattens a chain of one logical operator, so that their order cannot matter.
func (c *compiler) compileOperands(chain *ast.BinaryNode, shortCircuitValue bool) (operands []value) {
	for _, node := range []ast.Node{chain.Left, chain.Right} {
		if inner, ok := node.(*ast.BinaryNode); ok && c.version != Original {
			if innerValue, isLogical := logicalOperators[inner.Operator]; isLogical && innerValue == shortCircuitValue {
				operands = append(operands, c.compileOperands(inner, shortCircuitValue)...)
				continue
			}
		}
		operands = append(operands, c.compile(node))
	}
	return operands
}

// compileLogical is `or` if shortCircuitValue is true, and else `and`. A missing operand
// gives a missing result, unless an operand that tests for missing values decides it.
func (c *compiler) compileLogical(op string, shortCircuitValue bool, operands ...value) value {
	c.requireKind(number, op, operands...)
	v := c.emitStep(number, func(out []float64, results [][]float64, _ int) {
		for i := range out {
			isDecided, hasMissing, overridesMissing := false, false, false
			for _, operand := range operands {
				if x := results[operand.step][i]; x != x {
					hasMissing = true
				} else if (x != 0) == shortCircuitValue {
					isDecided, overridesMissing = true, overridesMissing || operand.testsMissing
				}
			}
			out[i] = boolToFloat(isDecided == shortCircuitValue)
			if hasMissing && !overridesMissing {
				out[i] = math.NaN()
			}
		}
	})
	v.testsMissing = slices.ContainsFunc(operands, func(operand value) bool { return operand.testsMissing })
	return v
}

// compileConditional reads only the branch that the condition selects, so the other may be missing.
func (c *compiler) compileConditional(condition, a, b value) value {
	c.requireKind(number, "a condition", condition)
	k := c.unifyKinds("a choice", &a, &b)
	return c.emitStep(k, func(out []float64, results [][]float64, _ int) {
		for i, x := range results[condition.step][:len(out)] {
			switch {
			case x != x:
				out[i] = x
			case x != 0:
				out[i] = results[a.step][i]
			default:
				out[i] = results[b.step][i]
			}
		}
	})
}
