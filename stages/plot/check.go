package plot

import (
	"errors"
	"slices"
	"strings"

	"assay/internal/suggest"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

// Check implements config.Checker.
func (p *Plot) Check() error {
	var errs []error
	r, assigned := p.newRequest(), map[string]string{}
	for _, role := range r.listRoles() {
		for _, axis := range role.axes {
			if other, exists := assigned[axis]; exists {
				errs = append(errs, stage.Errorf(role.option, "the axis %q is already given in %s", axis, other))
			}
			assigned[axis] = role.option
		}
	}
	for _, filter := range p.Where {
		if len(filter.Value) == 0 {
			errs = append(errs, stage.Errorf("where."+filter.Key, "expected at least one value of %q, got an empty list", filter.Key))
		}
	}
	if checker, ok := p.Kind.(interface{ checkPlot(*Plot) error }); ok {
		errs = append(errs, checker.checkPlot(p))
	}
	return errors.Join(errs...)
}

// CheckCells implements stage.CellChecker.
func (p *Plot) CheckCells(axes []string, cells []stage.PlannedCell) error {
	r := p.newRequest()
	if err := r.checkAxes(axes); err != nil {
		return err
	}
	var errs []error
	for _, filter := range p.Where {
		axis := slices.Index(axes, filter.Key)
		var known nameIndex
		for _, c := range cells {
			known.add(c.Values[axis])
		}
		for _, value := range filter.Value {
			if !slices.Contains(known.names, value) {
				errs = append(errs, stage.Errorf("where."+filter.Key, "the axis %q has no value %q%s", filter.Key, value, suggest.Hint(value, known.names)))
			}
		}
	}
	errs = append(errs, r.checkSource(cells))
	if checker, ok := p.Kind.(interface {
		checkCells([]stage.PlannedCell) error
	}); ok && errors.Join(errs...) == nil {
		return checker.checkCells(cells)
	}
	return errors.Join(errs...)
}

func (r *request) checkTask(task table.Task) error {
	if r.task != "" && r.task != task {
		return stage.Errorf("kind", "%s is for %s, but the target's task is %s; choose another kind, or set `task:` beside `target`", r.kindName, r.task, task)
	}
	return nil
}

func (r *request) checkAxes(axes []string) error {
	var errs []error
	checkAxis := func(path, axis string) {
		if len(axes) == 0 {
			errs = append(errs, stage.Errorf(path, "%q must be an axis of the matrix, but there is no matrix", axis))
		} else if !slices.Contains(axes, axis) {
			errs = append(errs, stage.Errorf(path, "the matrix has no axis %q%s", axis, suggest.Hint(axis, axes)))
		}
	}
	for _, role := range r.listRoles() {
		for _, axis := range role.axes {
			checkAxis(role.option, axis)
		}
	}
	for _, filter := range r.Where {
		checkAxis("where."+filter.Key, filter.Key)
	}
	return errors.Join(errs...)
}

// checkSource verifies that, in some cell, an earlier stage can report what is to be drawn.
func (r *request) checkSource(cells []stage.PlannedCell) error {
	if r.collector != nil && r.Source == "" {
		return nil
	}
	var names, metrics nameIndex
	for _, c := range cells {
		for _, step := range c.Upstream {
			names.add(step.Name)
			if r.Source != "" && step.Name != r.Source {
				continue
			}
			if r.canBeSource(step) {
				return nil
			}
			for _, m := range stage.MetricsOf(step.Options) {
				metrics.add(m.Name)
			}
		}
	}
	subject, path := "no stage before this one is", "kind"
	if r.Source != "" {
		subject, path = "the stage "+r.Source+" is not", "source"
	}
	switch {
	case r.Source != "" && !slices.Contains(names.names, r.Source):
		return stage.Errorf(path, "no stage %q precedes this one%s", r.Source, suggest.Hint(r.Source, names.names))
	case r.Metric == secondsMetric:
		return stage.Errorf("metric", "no learner precedes this stage; name the stage to time with `source:`")
	case r.Metric != "":
		return stage.Errorf("metric", "%s known to report %q%s", subject, r.Metric, suggest.Hint(r.Metric, append(metrics.names, secondsMetric)))
	case r.drawsMetric:
		return stage.Errorf(path, "%s an evaluate; put this stage after one, or name a `metric:`", subject)
	case r.collector != nil:
		return stage.Errorf(path, "%s a plot of kind %s", subject, r.kindName)
	}
	return stage.Errorf(path, "%s known to use %s, whose results kind %s draws; put the plot after such a stage, or point to one with `from:`",
		subject, strings.Join(r.producers, " or "), r.kindName)
}

// canBeSource reports whether a step, or a stage within its options, can report what is
// to be drawn.
func (r *request) canBeSource(step stage.Step) bool {
	switch {
	case r.Metric == secondsMetric:
		return r.Source != "" || stage.KindOf(step.Options) == stage.KindLearner
	case r.drawsMetric:
		return slices.ContainsFunc(stage.MetricsOf(step.Options), func(m stage.Metric) bool { return slices.Contains(r.listMetrics(), m.Name) })
	case r.collector != nil:
		other, ok := step.Options.(*Plot)
		return ok && config.VariantName(other.Kind) == r.kindName
	}
	return slices.ContainsFunc(stage.Find[any](step.Options), func(options any) bool {
		def, ok := stage.DefOf(options)
		return ok && slices.Contains(r.producers, def.Name)
	})
}
