package model

import (
	"bytes"
	"slices"

	"assay/internal/set"
	"assay/runner/graph"
	"assay/runner/plan"
	"assay/runner/stage"
	"assay/table"
)

// Assemble returns the pipeline that leads to a learner, in the ModelTrial of a cell's first trial.
func Assemble(first *graph.Trial, learner *plan.Stage) (m *Model, err error) {
	defer graph.RecoverPanic(&err)
	t := first.ModelTrial
	learner = t.Cell.Stages[learner.Index]
	fitted, calibrated := t.CompletedRecord(learner), t.Calibrations[learner.Index].Record
	if fitted == nil {
		return nil, t.Failure()
	} else if calibrated.Failure != nil {
		return nil, calibrated.Failure
	}
	predictor, calibration := *fitted.Fitted.Predictor, calibrated.Calibration
	m = &Model{
		Predictor: &predictor, Leaks: fitted.Leaks, Synthetic: fitted.Synthetic,
		TrainingRows: calibration.TrainingRows + len(fitted.Fitted.Revealed), Residuals: calibration.Residuals, NoResiduals: calibration.NoResiduals,
	}
	last := learner
	for _, last = range learner.Downstream {
		record := t.CompletedRecord(last)
		if record == nil {
			return nil, t.Failure()
		}
		m.Postprocessing, m.Leaks = append(m.Postprocessing, *record.Fitted.PredictionTransform), record.Leaks
	}
	if scored := first.CompletedRecord(last); scored != nil {
		m.Leaks = scored.Leaks // The mark qualifies the run's metrics.
	}
	m.Labels = fitted.Schema.Roles.Labels
	start, _ := learner.History()
	after := &tracer{trial: t, stop: start, retuned: predictor.Retuned}
	after.traceColumns(learner.Inputs[0], set.Union(slices.Clone(predictor.Features), set.Difference([]string{predictor.Group, predictor.Order}, "")...))
	m.After, predictor.Retuned = after.transforms, nil

	roles := t.CompletedRecord(start).Schema.Roles
	isRequired := set.Of(after.requiredAtStop)
	for _, r := range calibration.Ranges {
		identifiesRows := slices.Contains([]string{roles.ID, roles.Group, roles.Order}, r.Column) && !slices.Contains(roles.Features, r.Column)
		if f := predictor.Forecast; f != nil && r.Column == f.TargetDate {
			continue
		} else if f != nil && r.Column == f.Persistence && isRequired[f.Observed] {
			continue // It would repeat that column's flag.
		}
		if isRequired[r.Column] && !identifiesRows {
			m.Ranges = append(m.Ranges, r)
		}
	}
	if f := predictor.Forecast; f != nil { // These select and date the forecasts.
		after.requiredAtStop = set.Union(after.requiredAtStop, f.Persistence, f.TargetDate)
	}
	m.Branch = traceBranch(t, start, nil, after.requiredAtStop)
	branches := traceBranches(t, start, after.requiredAtStop)
	if slices.ContainsFunc(branches, func(b Branch) bool { return !haveEqualTransforms(b, m.Branch) }) {
		m.Branch, m.Branches = Branch{}, branches
	}
	return m, nil
}

func stacksRows(s *plan.Stage) bool {
	_, ok := s.Options.(stage.Stacker)
	return ok
}

// traceBranches returns a Branch for each input of the innermost stackers upstream of end.
func traceBranches(t *graph.Trial, end *plan.Stage, required []string) (branches []Branch) {
	nameCounts := map[string]int{}
	for _, stacker := range end.Upstream() {
		for i, input := range stacker.Inputs {
			if !stacksRows(stacker) || slices.ContainsFunc(input.Upstream(), stacksRows) {
				continue
			}
			b := traceBranch(t, end, input, required)
			for _, s := range slices.Backward(stacker.From[i].Upstream()) {
				b.Names = append(b.Names, s.Name)
				nameCounts[s.Name]++
			}
			branches = append(branches, b)
		}
	}
	for i, b := range branches { // A stage that several branches share selects none of them.
		branches[i].Names = append(b.Names[:1], slices.DeleteFunc(b.Names[1:], func(name string) bool { return nameCounts[name] > 1 })...)
	}
	return branches
}

// traceBranch returns what produces the required columns in the output of end.
func traceBranch(t *graph.Trial, end, via *plan.Stage, required []string) Branch {
	before := &tracer{trial: t, via: via}
	before.traceColumns(end, required)
	b := Branch{Source: before.source.Resolved, Inputs: before.inputs, InputRanges: before.inputRanges, Before: before.transforms}
	traceRole := func(column string) (rawColumn string) {
		carried := &tracer{trial: t, via: via}
		if column != "" {
			carried.traceColumns(end, []string{column})
		}
		b.Carried = append(b.Carried, table.New(carried.inputs...).Names()...)
		if len(carried.inputs) != 1 {
			return ""
		}
		return carried.inputs[0].Name
	}
	roles := t.CompletedRecord(end).Schema.Roles
	traceRole(roles.ID)
	b.Group = traceRole(roles.Group)
	b.Order = traceRole(roles.Order)
	if b.Group == b.Order { // The groups are ranges of the order, which no raw column names.
		b.Group = ""
	}
	target := &tracer{trial: t, via: via}
	target.traceColumns(end, []string{roles.Target})
	if names := table.New(target.inputs...).Names(); len(names) > 0 && !slices.Equal(names, []string{roles.Target}) {
		b.TargetInputs = names
	}
	return b
}

func haveEqualTransforms(a, b Branch) bool {
	encodedA, errA := stage.Marshal(a.Before)
	encodedB, errB := stage.Marshal(b.Before)
	return errA == nil && errB == nil && bytes.Equal(encodedA, encodedB)
}
