package plan

import (
	"errors"
	"slices"

	"assay/runner/config"
)

// SavesModel reports whether the config asks for the fitted pipelines of c.
func (p *Plan) SavesModel(c *Cell) bool {
	if !p.Outputs.Models {
		return false
	}
	for _, entry := range p.Outputs.ModelsWhere {
		axis := slices.Index(p.Axes, entry.Key)
		if axis >= 0 && !slices.ContainsFunc(entry.Value, func(value string) bool { return SameValue(value, c.Values[axis]) }) {
			return false
		}
	}
	return true
}

// checkModelsWhere checks that outputs.models_where names values of matrix axes. An axis
// whose named values --set or a profile has all removed selects every cell instead.
func (b *builder) checkModelsWhere() {
	const path = "outputs.models_where"
	p, known := b.plan, b.listAxisValues()
	var kept config.Map[[]string]
	stored := &config.Node{Kind: config.Mapping}
	for _, entry := range p.Outputs.ModelsWhere {
		var errs []error
		present, axis := &config.Node{Kind: config.List}, slices.Index(p.Axes, entry.Key)
		for _, value := range entry.Value {
			errs = append(errs, checkValues(known, path, config.Map[string]{{Key: entry.Key, Value: value}}))
			if axis >= 0 && slices.ContainsFunc(p.Cells, func(c *Cell) bool { return SameValue(value, c.Values[axis]) }) {
				present.Items = append(present.Items, config.Text(value))
			}
		}
		if entry.Key == TargetAxis || entry.Key == HorizonAxis && slices.ContainsFunc(p.Experiments, func(e *Experiment) bool { return e.Horizons != nil }) {
			b.addError(locateOption(p.Config, path+"."+entry.Key, "one model holds every target and horizon, so this axis cannot select models"))
		}
		b.addError(p.Config.Locate("", errors.Join(errs...)))
		if len(present.Items) > 0 {
			kept, stored = append(kept, entry), stored.With(entry.Key, present)
		}
	}
	// The stored config must run as it is, so it loses the values that have no cell.
	if b.changed && p.Outputs.ModelsWhere != nil {
		p.Outputs.ModelsWhere = kept
		p.Config = p.Config.With("outputs", p.Config.Get("outputs").With("models_where", stored))
	}
}
