package regress

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"assay/internal/set"
	"assay/internal/suggest"
	"assay/runner/analysis"
	"assay/runner/plan"
	"assay/runner/result"
	"assay/runner/stage"
)

// Score is a run's value of one metric, in its best cell.
type Score struct {
	Name  string        `json:"name"`
	Value result.Number `json:"value"`
	// Cell labels the best cell, if the run has several.
	Cell      string `json:"cell,omitempty"`
	Leak      bool   `json:"leak,omitempty"`
	Synthetic bool   `json:"synthetic,omitempty"`
	better    string
}

// String returns the value with its marks.
func (s *Score) String() string {
	text := analysis.Format(float64(s.Value))
	if s.Leak {
		text += " LEAK"
	}
	if s.Synthetic {
		text += " synthetic"
	}
	return text
}

// compareScores orders the better score first, and an undefined one last.
func compareScores(a, b *Score) int {
	if a.better == string(stage.Lower) {
		return cmp.Compare(-b.Value, -a.Value)
	}
	return cmp.Compare(b.Value, a.Value)
}

// findScore returns the named metric, or the primary one if name is empty. It returns nil
// if the run has none. It ignores an ablation's variants, and prefers cells with no leak.
func findScore(m *result.Manifest, name string) *Score {
	keys, observations := listObservations(m)
	id, ablationAxis := m.PrimaryMetric, slices.Index(m.Axes, plan.AblationAxis)
	if id != nil && name != "" && name != id.Name {
		id = nil
	}
	var candidates []*Score
	for _, key := range keys {
		o := observations[key]
		if ablationAxis >= 0 && o.cell.Values[ablationAxis] != plan.Full && o.cell.Values[ablationAxis] != "" {
			continue
		}
		// A manifest that names no primary metric has its first score as one.
		if id == nil && (o.Name == name || name == "" && o.Better != "" && o.Stage != "") {
			id = &result.MetricID{Experiment: o.experiment, Stage: o.Stage, Name: o.Name}
		}
		if id != nil && *id == (result.MetricID{Experiment: o.experiment, Stage: o.Stage, Name: o.Name}) {
			candidates = append(candidates, &Score{o.Name, o.Mean, o.label, o.Leak, o.cell.Synthetic, o.Better})
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	if len(candidates) == 1 {
		candidates[0].Cell = ""
	}
	if slices.ContainsFunc(candidates, func(s *Score) bool { return !s.Leak }) {
		candidates = slices.DeleteFunc(candidates, func(s *Score) bool { return s.Leak })
	}
	return slices.MinFunc(candidates, compareScores)
}

// Query selects and orders runs.
type Query struct {
	// Filters holds conditions such as label=final or rmse<2, all of which must hold.
	Filters []string
	// Sort is a key, or empty to keep the order.
	Sort    string
	Reverse bool
	// Metric is shown in place of the primary metric. The default is Sort, if that is a metric.
	Metric string
}

// textKeys gives a run's values for each key that is not a number.
var textKeys = map[string]func(*Run) []string{
	"name":      func(r *Run) []string { return []string{r.Name} },
	"version":   func(r *Run) []string { return []string{r.Version} },
	"profile":   func(r *Run) []string { return []string{r.Profile} },
	"status":    func(r *Run) []string { return []string{string(r.Status)} },
	"label":     func(r *Run) []string { return []string{r.Label} },
	"commit":    func(r *Run) []string { return []string{r.Git.Commit} },
	"overrides": func(r *Run) []string { return r.Overrides },
}

// primaryMetricKey stands for each run's Score.
const primaryMetricKey = "metric"

// findNumber returns a run's value for a numeric key, or nil.
func (r *Run) findNumber(key string) *Score {
	switch {
	case r.manifest == nil:
		return nil
	case key == primaryMetricKey:
		return r.Score
	case key == "trials":
		return &Score{Value: result.Number(r.Trials), better: string(stage.Lower)}
	case key == "seconds":
		return &Score{Value: result.Number(r.Seconds), better: string(stage.Lower)}
	}
	return findScore(r.manifest, key)
}

func listMetricNames(runs []Run) (names []string) {
	for _, r := range runs {
		if r.manifest != nil {
			for _, c := range r.manifest.Cells {
				for _, m := range c.Metrics {
					names = set.Union(names, m.Name)
				}
			}
		}
	}
	return names
}

// Apply returns the runs that match, in the query's order.
func (q Query) Apply(runs []Run) ([]Run, error) {
	metricNames := listMetricNames(runs)
	keys := slices.Concat(slices.Sorted(maps.Keys(textKeys)), []string{"trials", "seconds", primaryMetricKey}, metricNames)
	if q.Sort != "" && !slices.Contains(keys, q.Sort) {
		return nil, fmt.Errorf("--sort: unknown key %q%s", q.Sort, suggest.Hint(q.Sort, keys))
	}
	if q.Metric != "" && !slices.Contains(metricNames, q.Metric) {
		return nil, fmt.Errorf("--metric: no run reports %q%s", q.Metric, suggest.Hint(q.Metric, metricNames))
	}
	runs = slices.Clone(runs)
	if name := cmp.Or(q.Metric, q.Sort); slices.Contains(metricNames, name) {
		for i := range runs {
			runs[i].Score = runs[i].findNumber(name)
		}
	}
	for _, filter := range q.Filters {
		matches, err := parseFilter(filter, keys)
		if err != nil {
			return nil, fmt.Errorf("--filter %s: %w", filter, err)
		}
		runs = slices.DeleteFunc(runs, func(r Run) bool { return !matches(&r) })
	}
	sortRuns(runs, q.Sort)
	if q.Reverse {
		slices.Reverse(runs)
	}
	return runs, nil
}

// sortRuns sorts text in ascending order, and a metric with the best first.
func sortRuns(runs []Run, key string) {
	if getTexts := textKeys[key]; getTexts != nil {
		slices.SortStableFunc(runs, func(a, b Run) int { return slices.Compare(getTexts(&a), getTexts(&b)) })
	} else if key != "" {
		scores := map[string]*Score{}
		for _, r := range runs {
			scores[r.Dir] = r.findNumber(key)
		}
		slices.SortStableFunc(runs, func(a, b Run) int {
			switch x, y := scores[a.Dir], scores[b.Dir]; {
			case x == nil && y == nil:
				return 0
			case x == nil:
				return 1
			case y == nil:
				return -1
			default: // Different metrics cannot be ranked against each other.
				return cmp.Or(cmp.Compare(x.Name, y.Name), compareScores(x, y))
			}
		})
	}
}

var filterPattern = regexp.MustCompile(`(?s)^\s*(\w+)\s*(!=|<=|>=|[=~<>])\s*(.*)$`)

func parseFilter(filter string, keys []string) (matches func(*Run) bool, err error) {
	parts := filterPattern.FindStringSubmatch(filter)
	if parts == nil {
		return nil, errors.New("expected a key, one of = != ~ < <= > >=, and a value, as in label=final or rmse<2")
	}
	key, operator, operand := parts[1], parts[2], parts[3]
	if !slices.Contains(keys, key) {
		return nil, fmt.Errorf("unknown key %q%s", key, suggest.Hint(key, keys))
	}
	if getTexts := textKeys[key]; getTexts != nil {
		return func(r *Run) bool { return matchTexts(key, operator, operand, getTexts(r)) }, nil
	}
	limit, err := strconv.ParseFloat(operand, 64)
	if err != nil || operator == "~" {
		return nil, fmt.Errorf("%s is a number, so expected one of = != < <= > >= and a number, got %q", key, operator+operand)
	}
	return func(r *Run) bool {
		score := r.findNumber(key)
		return score != nil && !math.IsNaN(float64(score.Value)) && satisfiesOperator(operator, cmp.Compare(float64(score.Value), limit))
	}, nil
}

// matchTexts reports whether any of a run's values satisfies a condition, or for != whether
// none equals the operand. A commit equals its prefixes, and an override its path.
func matchTexts(key, operator, operand string, values []string) bool {
	if operator == "!=" {
		return !matchTexts(key, "=", operand, values)
	}
	if len(values) == 0 {
		values = []string{""}
	}
	return slices.ContainsFunc(values, func(value string) bool {
		switch {
		case operator == "~":
			return strings.Contains(strings.ToLower(value), strings.ToLower(operand))
		case operator == "=" && operand != "" && key == "commit":
			return strings.HasPrefix(value, strings.TrimSuffix(operand, "+"))
		case operator == "=" && key == "overrides" && strings.HasPrefix(value, operand+"="):
			return true
		}
		return satisfiesOperator(operator, cmp.Compare(value, operand))
	})
}

// satisfiesOperator applies an operator to the result of cmp.Compare.
func satisfiesOperator(operator string, order int) bool {
	if operator == "!=" {
		return order != 0
	}
	return strings.Contains(operator, []string{"<", "=", ">"}[order+1])
}
