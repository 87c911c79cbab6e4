package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"assay/internal/filename"
	"assay/runner/model"
	"assay/runner/plan"
)

// hyphenate joins the parts of a file's name that are not empty.
func hyphenate(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), "-")
}

// writeModels saves each learner's pipeline from each cell's ModelTrial. Cells that have
// the same pipeline share a file, as do those that differ only in their target or horizon.
func (p *publisher) writeModels(ctx context.Context) error {
	g := p.Analysis.Graph
	for _, entry := range g.Plan.Outputs.DefaultModel {
		if p.Manifest.DefaultModel == nil {
			p.Manifest.DefaultModel = map[string]string{}
		}
		p.Manifest.DefaultModel[entry.Key] = entry.Value
	}
	var files []file
	names, paths := filename.Set{}, map[string]string{}
	for _, c := range g.Plan.Cells {
		targets, values := g.Plan.ListModelCells(c)
		for _, s := range c.Stages {
			key := p.computeModelKey(targets, s)
			if _, isDone := paths[key]; !isDone && key != "" {
				paths[key] = ""
				if m, err := p.assembleModel(targets, s); err != nil {
					p.Manifest.Warnings = append(p.Manifest.Warnings, fmt.Sprintf("the model of %s was not saved: %v", hyphenate(plan.Label(values), s.Name), err))
				} else {
					paths[key] = "models/" + names.Reserve(hyphenate(append(slices.Clip(values), s.Name)...)) + model.Extension
					files = append(files, file{paths[key], m.Write})
				}
			}
			p.Manifest.Cells[c.Index].Stages[s.Index].Model = paths[key]
		}
	}
	return p.add(ctx, files)
}

// computeModelKey identifies the model of a stage in the cells of all targets. It returns ""
// if there is none, or if the learner's failure is reported with its trial.
func (p *publisher) computeModelKey(targets []*plan.Cell, s *plan.Stage) (key string) {
	for _, c := range targets {
		trials := p.Analysis.Graph.Trials[c.Index]
		if len(trials) == 0 || trials[0].ModelTrial == nil || p.Analysis.Cells[c.Index].Needed != "" {
			return ""
		}
		calibration := trials[0].ModelTrial.Calibrations[s.Index]
		if calibration == nil || calibration.Record.Failure != nil && trials[0].CompletedRecord(s) == nil {
			return ""
		}
		key += string(calibration.Key[:])
	}
	return key
}

func (p *publisher) assembleModel(targets []*plan.Cell, s *plan.Stage) (*model.Model, error) {
	models, errs := make([]*model.Model, len(targets)), make([]error, len(targets))
	for i, c := range targets {
		models[i], errs[i] = model.Assemble(p.Analysis.Graph.Trials[c.Index][0], s)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	models[0].OtherTargets = models[1:]
	return models[0], nil
}
