package plan

import (
	"slices"

	"assay/runner/config"
)

// buildHorizonAxis returns the axis that gives each listed horizon its own cells, if root lists several.
func (b *builder) buildHorizonAxis(root *config.Node) []axis {
	var horizons axis
	findOptionLists(root, config.Field.ListsHorizons, func(stageName string, f config.Field, list *config.Node) {
		path := stageName + "." + f.Name
		if horizons.key == nil {
			horizons = b.newListAxis(HorizonAxis, list)
		}
		if !slices.EqualFunc(list.Items, horizons.levels, func(item *config.Node, l level) bool { return item.String() == l.name }) {
			b.addError(list.Errorf("%s: %s differs from the list of horizons at %s", path, list, horizons.key.Pos))
			return
		}
		for i, item := range list.Items {
			horizons.levels[i].overrides = append(horizons.levels[i].overrides, config.Override{Path: path, Value: item, Pos: list.Pos})
		}
	})
	if horizons.key == nil {
		return nil
	}
	return []axis{horizons}
}
