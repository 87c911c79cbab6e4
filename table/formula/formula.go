// Package formula computes a column from others, as a line of text says.
//
// expr-lang/expr parses the text. Its tree is compiled to steps that each work on
// a block of rows, which gives missing values one rule and leaves no way to loop.
// A condition is a number: 1, 0 or missing.
package formula

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"assay/internal/par"
	"assay/table"
)

// MaxLength is the most characters that a formula may have.
const MaxLength = 4000

// blockSize is the number of rows that a step handles at once.
const blockSize = 512

// Version selects the rules of the language. A saved model keeps those that it was trained under.
type Version int

const (
	// Original reads // as a comment, lets intermediate results be infinite, and evaluates
	// a chain of `and` or `or` in pairs.
	Original Version = iota
	// Current is the documented language.
	Current
)

// Program is a formula that is bound to its columns.
type Program struct {
	steps  []step
	result value
	levels []string
	inputs []*table.Column
}

// step fills out from the results of earlier steps, for the rows from lo on.
type step func(out []float64, results [][]float64, lo int)

// Compile parses text and checks its types. find returns the column that a name
// stands for. The error joins all errors found.
func Compile(text string, version Version, find func(name string) (*table.Column, error)) (*Program, error) {
	source := []rune(text)
	if len(source) > MaxLength {
		return nil, fmt.Errorf("the formula has %d characters, and the limit is %d; compute it in several steps", len(source), MaxLength)
	}
	var floorDivisions map[int]bool
	if version != Original {
		text, floorDivisions = replaceFloorDivisions(source)
	}
	settings := conf.CreateNew()
	settings.DisableIfOperator = true // It is a function, as in a spreadsheet.
	tree, err := parser.ParseWithConfig(text, settings)
	if err != nil {
		return nil, newSyntaxError(source, err)
	}
	c := compiler{
		source: source, find: find, version: version, floorDivisions: floorDivisions,
		nodes: map[ast.Node]value{}, columns: map[string]value{}, codes: map[string]float64{"": math.NaN()},
	}
	c.result = c.compile(tree.Node)
	if len(c.errs) > 0 {
		return nil, errors.Join(c.errs...)
	}
	return &c.Program, nil
}

// replaceFloorDivisions rewrites each // outside quotes as /, since the parser would take
// it for a comment. It returns the positions of those operators.
func replaceFloorDivisions(source []rune) (text string, positions map[int]bool) {
	source, positions = slices.Clone(source), map[int]bool{}
	var quote rune
	for i := 0; i+1 < len(source); i++ {
		switch r := source[i]; {
		case r == '\\' && quote != '`':
			i++
		case r == quote:
			quote = 0
		case quote != 0:
		case r == '\'' || r == '"' || r == '`':
			quote = r
		case r == '/' && source[i+1] == '/':
			source[i+1], positions[i] = ' ', true
		}
	}
	return string(source), positions
}

func newSyntaxError(source []rune, err error) error {
	var at *file.Error
	if !errors.As(err, &at) {
		return err
	}
	hint := "put `backticks` round a name with spaces or signs, and quote a formula that has a comma"
	switch {
	case strings.ContainsAny(string(source), "（），：；？＜＞＝＋－‘’“”"):
		hint = "type brackets, quotes and signs in their ASCII form, not full-width"
	case strings.Contains(at.Message, `Operator("=")`):
		hint = "compare with =="
	}
	return fmt.Errorf("cannot read %q at character %d: %s; %s", string(source), at.From+1, at.Message, hint)
}

// Inputs returns the columns that the formula reads.
func (p *Program) Inputs() []*table.Column { return p.inputs }

// Run computes the column, which has no name yet. rows is the inputs' length. A
// result that is not a finite number is missing.
func (p *Program) Run(ctx context.Context, rows int) (*table.Column, error) {
	out := &table.Column{Values: make([]float64, rows)}
	switch p.result.kind {
	case text:
		out.Kind, out.Levels = table.Text, p.levels
	case date:
		out.Kind = table.Time
	default:
	}
	if p.result.column != nil {
		out.Unit = p.result.column.Unit
	}
	scratch := make([][][]float64, par.Limit(ctx))
	err := par.Chunks(ctx, rows, blockSize, func(worker, lo, hi int) error {
		if scratch[worker] == nil {
			scratch[worker] = make([][]float64, len(p.steps))
			for i := range p.steps {
				scratch[worker][i] = make([]float64, min(rows, blockSize))
			}
		}
		results := scratch[worker]
		for i, s := range p.steps {
			s(results[i][:hi-lo], results, lo)
		}
		for i, v := range results[p.result.step][:hi-lo] {
			if v-v != 0 {
				v = math.NaN()
			}
			out.Values[lo+i] = v + 0 // Never -0, which would be a class of its own.
		}
		return nil
	})
	return out, err
}
