package model

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"assay/internal/suggest"
	"assay/runner/plan"
	"assay/runner/result"
	"assay/table"
)

type candidate struct {
	cell  *result.Cell
	stage result.Stage
}

// Open reads a model of a run. Each of where is axis=value, and stage may be empty. If
// several match, it prefers the config's default_model, and then the first that has no leak
// mark, never the best on the test rows. choice names the model, and any others.
func Open(run *result.Folder, where []string, stage string) (m *Model, choice string, err error) {
	var all []candidate
	for i := range run.Cells {
		for _, s := range run.Cells[i].Stages {
			if s.Model != "" {
				all = append(all, candidate{&run.Cells[i], s})
			}
		}
	}
	if len(all) == 0 {
		return nil, "", fmt.Errorf("%s has no model: its config has no learner, or says `outputs: {models: false}`", run.Dir)
	}
	target, horizon := "", ""
	for _, condition := range where {
		axis, value, _ := strings.Cut(condition, "=")
		if !slices.Contains(run.Axes, axis) {
			return nil, "", fmt.Errorf("--where %s: expected axis=value, but the run has no axis %q%s", condition, axis, suggest.Hint(axis, run.Axes))
		}
		if all, err = filterCandidates(run, all, axis, value); err != nil {
			return nil, "", fmt.Errorf("--where %s: %w", condition, err)
		}
		switch axis {
		case plan.TargetAxis:
			target = value
		case plan.HorizonAxis:
			horizon = value
		}
	}
	if stage != "" {
		if all, err = filterCandidates(run, all, plan.StageKey, stage); err != nil {
			return nil, "", fmt.Errorf("--stage %s: %w", stage, err)
		}
	}
	paths := map[string]bool{}
	for _, c := range all {
		paths[c.stage.Model] = true
	}
	for _, key := range slices.Sorted(maps.Keys(run.DefaultModel)) {
		if preferred, err := filterCandidates(run, all, key, run.DefaultModel[key]); err == nil {
			all = preferred
		}
	}
	chosen := all[max(0, slices.IndexFunc(all, func(c candidate) bool { return len(c.cell.Leaks) == 0 }))]
	data, err := run.ReadFile(chosen.stage.Model)
	if err != nil {
		return nil, "", err
	}
	if m, err = Read(data); err != nil {
		return nil, "", err
	}
	if target != "" {
		m = m.selectTargets(func(t *Model) bool { return table.ContainsName(t.TargetName(), target) })
	}
	if horizon != "" && m.Predictor.Forecast != nil {
		m = m.selectTargets(func(t *Model) bool { return plan.SameValue(strconv.Itoa(t.Predictor.Forecast.Horizon), horizon) })
	}
	choice = chosen.describe(run.Axes, m)
	if len(paths) > 1 {
		choice += fmt.Sprintf(" (%d models fit; choose another with --where or --stage)", len(paths))
	}
	return m, choice, nil
}

// selectTargets returns a Model of the Targets that match, or of the first if none does.
func (m *Model) selectTargets(matches func(*Model) bool) *Model {
	targets := slices.DeleteFunc(m.Targets(), func(t *Model) bool { return !matches(t) })
	m.OtherTargets = nil
	if len(targets) == 0 {
		return m
	}
	if len(targets) > 1 {
		targets[0].OtherTargets = targets[1:]
	}
	return targets[0]
}

// filterCandidates returns the candidates that have a value on an axis, or under plan.StageKey.
func filterCandidates(run *result.Folder, all []candidate, key, requested string) ([]candidate, error) {
	var matches []candidate
	var choices []string
	for _, c := range all {
		value := c.stage.Name
		if axis := slices.Index(run.Axes, key); axis >= 0 {
			value = c.cell.Values[axis]
		}
		if plan.SameValue(value, requested) {
			matches = append(matches, c)
		} else if value != "" && !slices.Contains(choices, value) {
			choices = append(choices, value)
		}
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("no model has %s %q%s", key, requested, suggest.Hint(requested, choices))
	}
	return matches, nil
}

func (c candidate) describe(axes []string, m *Model) string {
	hasSeveralHorizons := slices.ContainsFunc(m.OtherTargets, func(other *Model) bool { return other.TargetName() == m.TargetName() })
	var b strings.Builder
	for i, value := range c.cell.Values {
		isShared := m.hasSeveralTargets() && axes[i] == plan.TargetAxis || hasSeveralHorizons && axes[i] == plan.HorizonAxis
		if value != "" && !isShared {
			fmt.Fprintf(&b, "%s=%s, ", axes[i], value)
		}
	}
	return b.String() + "stage " + c.stage.Name
}
