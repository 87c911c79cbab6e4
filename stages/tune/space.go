package tune

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"assay/internal/suggest"
	"assay/learn/fold"
	"assay/runner/config"
	"assay/runner/stage"
)

// searchSpace is tune's space, bound to its learner, the upstream stages and the postprocessors.
type searchSpace struct {
	learner stage.Learner
	steps   []stage.Step
	axes    []axis
	// search is the Search, bound to these axes.
	search Search
	// traits holds the capabilities that all candidates share.
	traits stage.Traits
}

// errUpstreamKey stands for a key that only the stages before tune can explain.
var errUpstreamKey = errors.New("the key is not the learner's")

// resolveSpace checks every key, with each listed value and both ends of each range. While
// the steps are not known, it skips the keys that may lead into them. train may be nil.
func (t *Tune) resolveSpace(train *stage.Examples, steps []stage.Step, known bool) (*searchSpace, error) {
	dimensions, errs := t.Space, []error{nil}
	if dimensions == nil {
		dimensions, errs[0] = buildDefaultSpace(t.Learner, train)
	}
	if len(dimensions) == 0 || len(dimensions) > maxDimensions {
		errs = append(errs, stage.Errorf("space", "give from 1 to %d dimensions, as in {c: {min: 0.1, max: 100}}, got %d", maxDimensions, len(dimensions)))
	}
	s := &searchSpace{learner: t.Learner, steps: steps, axes: make([]axis, len(dimensions)), search: t.Search, traits: stage.TraitsOf(t.Learner)}
	grid, _ := t.Search.(*Grid)
	for i, entry := range dimensions {
		a := &s.axes[i]
		*a = axis{Dimension: entry.Value, name: entry.Key, isNumeric: true}
		keys := a.Sets
		if keys == nil {
			keys = []string{a.name}
		}
		for _, key := range keys {
			if err := s.bindKey(a, key, known); err != nil && !errors.Is(err, errUpstreamKey) {
				errs = append(errs, stage.Errorf("space."+a.name, "%w", err))
			}
		}
		a.resolveValues(grid)
	}
	if grid != nil {
		grid = grid.bindSpace(s)
		s.search = grid
		if size := grid.countPoints(); size > maxCandidates {
			errs = append(errs, stage.Errorf("space", "the grid has %.0f points, but a search may try at most %d; use fewer steps, or another search", size, maxCandidates))
		}
	}
	return s, errors.Join(errs...)
}

// bindKey makes a key one of an axis's targets.
func (s *searchSpace) bindKey(a *axis, key string, known bool) error {
	target, err := s.resolveKey(key, known)
	if err != nil {
		return err
	}
	for _, other := range s.axes {
		for _, t := range other.targets {
			if t.step == target.step && (config.Override{Path: t.path}).Overlaps(config.Override{Path: target.path}) {
				return fmt.Errorf("%s is already set by the dimension %q", key, other.name)
			}
		}
	}
	a.targets = append(a.targets, target)
	options := s.getOptions(target.step)
	for _, value := range a.probeValues() {
		varied, err := applyOverrides(options, []config.Override{{Path: target.path, Value: value}})
		switch {
		case err != nil:
			return err
		case stage.KindOf(varied) != stage.KindOf(options):
			return fmt.Errorf("%s would turn a %s into another kind of stage", value, stage.KindOf(options))
		// What a learner is shown is fixed before the search, from its own options.
		case stage.ScoresOnTest(varied) && !stage.ScoresOnTest(options):
			return errors.New("a search cannot turn on `score_on: test`; compare the two in a matrix")
		case stage.Find[stage.ProgramRunner](varied) != nil && stage.Find[stage.ProgramRunner](options) == nil:
			return fmt.Errorf("%s starts an outside program, so `learner` must be a command too", value)
		case stage.Find[stage.SemiSupervised](varied) != nil && stage.Find[stage.SemiSupervised](options) == nil:
			return fmt.Errorf("%s needs unlabelled rows, so `learner` must be semi-supervised too", value)
		}
		set, isInteger := stage.NewNumericSetter(varied, target.path)
		_, notNumber := config.ParseNumber(value.Text)
		a.isNumeric, a.isInteger = a.isNumeric && set != nil && notNumber == nil, a.isInteger || isInteger
		if target.step == learnerStep {
			s.traits = s.traits.Intersect(stage.TraitsOf(varied))
		}
	}
	return nil
}

// getOptions returns the learner, or the options of the upstream step at an index, as configured.
func (s *searchSpace) getOptions(step int) any {
	if step == learnerStep {
		return s.learner
	}
	return s.steps[step].Options
}

// resolveKey reads a key. The learner's own options come before stages of the same name.
func (s *searchSpace) resolveKey(key string, known bool) (optionTarget, error) {
	var names []string
	for _, f := range config.Fields(reflect.TypeOf(s.learner).Elem()) {
		names = append(names, f.Name)
	}
	head, rest, dotted := strings.Cut(key, ".")
	if slices.Contains(names, head) || key == "use" {
		return optionTarget{learnerStep, key}, nil
	}
	if head == "learner" && dotted {
		return optionTarget{learnerStep, rest}, nil
	}
	def, _ := stage.DefOf(s.learner)
	if !dotted {
		return optionTarget{}, fmt.Errorf("%s has no option %q%s", def.Name, key, suggest.Hint(key, names))
	}
	if !known {
		return optionTarget{}, errUpstreamKey
	}
	for i, step := range s.steps {
		if path, ok := strings.CutPrefix(key, step.Name+"."); ok {
			return optionTarget{i, path}, nil
		}
		names = append(names, step.Name)
	}
	return optionTarget{}, fmt.Errorf("%q is neither an option of %s nor a stage that runs between the split and this one, or changes its predictions%s", head, def.Name, suggest.Hint(head, names))
}

// applyOverrides is stage.CloneWithOverrides, with only the first error and without
// its location, which is the dimension's.
func applyOverrides[T any](options T, overrides []config.Override) (T, error) {
	if len(overrides) == 0 {
		return options, nil
	}
	varied, err := stage.CloneWithOverrides(options, overrides...)
	if located, ok := errors.AsType[*config.Error](err); ok {
		err = located.Err
	}
	return varied, err
}

func (s *searchSpace) decodePoint(point, candidate []float64) {
	for j := range s.axes {
		candidate[j] = s.axes[j].valueAt(point[j])
	}
}

func (s *searchSpace) overridesFor(step int, candidate []float64) (overridesFor []config.Override) {
	for j := range s.axes {
		for _, t := range s.axes[j].targets {
			if t.step == step {
				overridesFor = append(overridesFor, config.Override{Path: t.path, Value: s.axes[j].toNode(candidate[j])})
			}
		}
	}
	return overridesFor
}

// learnerOf returns the learner with a candidate's options.
func (s *searchSpace) learnerOf(candidate []float64) (stage.Learner, error) {
	return applyOverrides(s.learner, s.overridesFor(learnerStep, candidate))
}

// stepsOf returns the steps with a candidate's options.
func (s *searchSpace) stepsOf(candidate []float64) (steps []stage.Step, err error) {
	steps = slices.Clone(s.steps)
	for i := range steps {
		if steps[i].Options, err = applyOverrides(steps[i].Options, s.overridesFor(i, candidate)); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// selectAxes returns the indices of the axes that satisfy the predicate.
func (s *searchSpace) selectAxes(test func(*axis) bool) []int {
	return slices.DeleteFunc(fold.Sequence(len(s.axes)), func(j int) bool { return !test(&s.axes[j]) })
}
