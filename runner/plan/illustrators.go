package plan

import (
	"slices"

	"assay/learn"
	"assay/runner/stage"
)

// checkIllustrators shows each stage.CellChecker the cells that it is in, an
// experiment at a time.
func (b *builder) checkIllustrators() {
	p := b.plan
	for _, e := range p.Experiments {
		axes := slices.DeleteFunc(slices.Clone(e.Axes), func(axis int) bool { return p.Axes[axis] == AblationAxis })
		var checkers []*Stage
		cells, seen := map[string][]stage.PlannedCell{}, map[[2]string]bool{}
		for _, c := range e.Cells {
			for _, s := range c.Stages {
				if _, ok := s.Options.(stage.CellChecker); !ok || p.Ablated(c) {
					continue
				}
				if key := [2]string{s.Name, string(s.Resolved)}; !seen[key] {
					seen[key], checkers = true, append(checkers, s)
				}
				cell, upstream := stage.PlannedCell{Values: learn.Take(c.Values, axes)}, s.Upstream()
				for _, u := range upstream[:len(upstream)-1] {
					cell.Upstream = append(cell.Upstream, u.Step)
				}
				cells[s.Name] = append(cells[s.Name], cell)
			}
		}
		for _, s := range checkers {
			b.addError(s.Locate(s.Options.(stage.CellChecker).CheckCells(learn.Take(p.Axes, axes), cells[s.Name])))
		}
	}
}
