package learner

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"assay/learn/forest"
	"assay/learn/tree"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	stage.Register[DecisionTree]("decision-tree", "Predicts a class or a value with one decision tree (CART). "+
		"It takes missing values and text, and features need no scaling. "+
		"The table `rules` has the conditions and the prediction of each leaf, and `importance` says how much each feature is used.")
}

// DecisionTree is the options of the decision-tree stage.
type DecisionTree struct {
	Depth    int `opt:"depth" default:"12" min:"0" max:"100000" doc:"The maximum number of splits between the root and a leaf. 0 sets no limit. Use 3 or 4 for rules that fit in a paper."`
	MinSplit int `opt:"min_split" default:"2" min:"2" max:"10000000" doc:"The minimum number of rows in a node that may be split."`
	MinLeaf  int `opt:"min_leaf" default:"0" min:"0" max:"10000000" doc:"The minimum number of rows in a leaf. 0 means half the cube root of the number of training rows, rounded down."`
	ClassWeights
}

// Traits implements stage.TraitsProvider.
func (o *DecisionTree) Traits() stage.Traits { return newTreeTraits(&o.ClassWeights, true) }

// SearchSpace implements stage.Searchable.
func (*DecisionTree) SearchSpace() string {
	return "{depth: {values: [2, 3, 4, 6, 8, 12, 20]}, min_leaf: {values: [1, 2, 5, 10, 20]}}"
}

// Learn implements stage.Learner.
func (o *DecisionTree) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	data, err := newTreeData(train, &o.ClassWeights)
	if err != nil {
		return nil, err
	}
	minLeaf := cmp.Or(o.MinLeaf, max(1, int(math.Cbrt(float64(train.X.Rows)+0.5)/2)))
	limits := tree.Limits{Depth: o.Depth, Features: train.X.Cols, MinSplit: o.MinSplit, MinLeaf: minLeaf}
	// The random stream only breaks ties between features, so it has a fixed seed.
	m, err := forest.Fit(env.Context(), data, forest.Options{Trees: 1, Limits: limits, Subsample: 1}, rand.New(rand.NewPCG(0, 0)))
	if err != nil {
		return nil, wrapTreeError(err)
	}
	reportImportance(env, train.Features, m.Importance)
	if !env.DiscardsReports() {
		env.Detail("rules", tabulateRules(m.Ensemble.ListRules(0), train))
	}
	return m, nil
}

func tabulateRules(rules []tree.Rule, train *stage.Examples) *table.Table {
	hasMissing := make([]bool, train.X.Cols)
	for i, v := range train.X.Data {
		if math.IsNaN(v) {
			hasMissing[i%train.X.Cols] = true
		}
	}
	var numbers []int
	var conditions, classes []string
	var values, supports []float64
	for i, rule := range rules {
		var parts []string
		for _, c := range rule.Constraints {
			parts = append(parts, formatConstraint(c, train, hasMissing[c.Column]))
		}
		numbers, conditions = append(numbers, i+1), append(conditions, cmp.Or(strings.Join(parts, " and "), "always"))
		supports = append(supports, math.Round(rule.Support*1e6)/1e6)
		if train.Task == table.Classification {
			classes, values = append(classes, train.Classes[floats.MaxIdx(rule.Values)]), append(values, slices.Max(rule.Values))
		} else {
			values = append(values, train.Scale.Invert(rule.Values[0]))
		}
	}
	outcome := []*table.Column{table.Numbers("predicted", values)}
	if train.Task == table.Classification {
		outcome = []*table.Column{table.Strings("predicted", classes), table.Numbers("confidence", values)}
	}
	return table.New(append([]*table.Column{table.Ints("rule", numbers), table.Strings("conditions", conditions), table.Numbers("support", supports)}, outcome...)...)
}

// formatConstraint mentions missing values only if the feature has some among the training rows.
func formatConstraint(c tree.Constraint, train *stage.Examples, hasMissing bool) string {
	name, text := train.Features[c.Column], ""
	hasLower, hasUpper := !math.IsInf(c.Lower, -1), !math.IsInf(c.Upper, 1)
	switch {
	case c.Categories != nil:
		var levels []string
		for category, isAccepted := range c.Categories {
			if isAccepted {
				levels = append(levels, train.Levels[c.Column][category])
			}
		}
		if levels != nil {
			text = name + " in {" + strings.Join(levels, ", ") + "}"
		}
	case math.IsInf(c.Lower, 1) || math.IsInf(c.Upper, -1): // No value is accepted.
	case hasLower && hasUpper:
		text = table.FormatNumber(c.Lower) + " < " + name + " <= " + table.FormatNumber(c.Upper)
	case hasLower:
		text = name + " > " + table.FormatNumber(c.Lower)
	case hasUpper:
		text = name + " <= " + table.FormatNumber(c.Upper)
	default:
		text = name + " is not missing"
	}
	if text == "" {
		return name + " is missing"
	}
	if c.Missing && hasMissing {
		return "(" + text + " or missing)"
	}
	return text
}
