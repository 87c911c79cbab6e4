package tree

import (
	"math"
	"slices"
	"strconv"
)

// Constraint is the values of one column that satisfy all the splits on a path.
type Constraint struct {
	Column int
	// A numeric value must be above Lower and at most Upper.
	Lower, Upper float64
	// Categories tells, for a categorical column, whether each category is accepted.
	Categories []bool
	// Missing tells whether a missing value or an unknown category is accepted.
	Missing bool
}

// Rule is a leaf, and the constraints on the path to it.
type Rule struct {
	Constraints []Constraint
	// Values holds the leaf's value, or its class fractions.
	Values []float64
	// Support is the leaf's fraction of the training weight.
	Support float64
}

// ListRules returns the leaves of a newly grown tree, from left to right.
func (e *Ensemble) ListRules(index int) (rules []Rule) {
	t, extension := &e.Trees[index], e.Extensions[index]
	var visit func(node int32, constraints []Constraint, support float64)
	visit = func(node int32, constraints []Constraint, support float64) {
		if node < 0 {
			rules = append(rules, Rule{constraints, e.readLeaf(t, node, make([]float64, e.Outputs)), support})
			return
		}
		split, leftFraction := t.Splits[node:][:splitSize], float64(extension.LeftFractions[node/splitSize])
		c := decodeCondition(split, extension.CategorySets)
		visit(split[splitLeft], e.addConstraint(constraints, c, 0), support*leftFraction)
		visit(split[splitRight], e.addConstraint(constraints, c, 1), support*(1-leftFraction))
	}
	visit(t.Root, nil, 1)
	return rules
}

// readLeaf returns the values of the leaf that node refers to. It may store them in buffer,
// which has a length of Outputs.
func (e *Ensemble) readLeaf(t *Tree, node int32, buffer []float64) []float64 {
	index := int(^node)
	switch {
	case !e.Votes:
		return t.Leaves[index : index+1]
	case index >= e.Outputs:
		return t.Leaves[(index-e.Outputs)*e.Outputs:][:e.Outputs]
	}
	clear(buffer)
	buffer[index] = 1
	return buffer
}

// addConstraint returns a copy of constraints that also requires one side of a split.
func (e *Ensemble) addConstraint(constraints []Constraint, c condition, side int) []Constraint {
	constraints = slices.Clone(constraints)
	index := slices.IndexFunc(constraints, func(other Constraint) bool { return other.Column == c.column })
	if index < 0 {
		index, constraints = len(constraints), append(constraints, Constraint{c.column, math.Inf(-1), math.Inf(1), nil, true})
	}
	constraint := &constraints[index]
	if c.categories != nil {
		accepted := make([]bool, len(e.CategoryCodes[c.column]))
		for category, code := range e.CategoryCodes[c.column] {
			accepted[category] = c.categories.selectSide(code) == side && (constraint.Categories == nil || constraint.Categories[category])
		}
		constraint.Categories, constraint.Missing = accepted, constraint.Missing && c.categories.selectSide(otherCode) == side
		return constraints
	}
	constraint.Missing = constraint.Missing && c.selectSide(missingKey) == side
	threshold := e.Axes[c.column].roundThreshold(c.threshold)
	if side == 0 {
		constraint.Upper = min(constraint.Upper, threshold)
	} else {
		constraint.Lower = max(constraint.Lower, threshold)
	}
	return constraints
}

// roundThreshold returns the value with the fewest digits whose key is within rounding error of key.
func (a Axis) roundThreshold(key int32) float64 {
	switch key {
	case missingKey:
		return math.Inf(-1)
	case math.MaxInt32:
		return math.Inf(1)
	}
	value := keyToFloat(key)/a.Scale + a.Origin
	for digits := range 16 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits, 64), 64)
		if difference := int64(a.computeKey(rounded)) - int64(key); -1 <= difference && difference <= 1 {
			return rounded
		}
	}
	return value
}
