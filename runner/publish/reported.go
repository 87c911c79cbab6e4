package publish

import (
	"slices"

	"assay/runner/analysis"
	"assay/runner/stage"
	"assay/table"
)

// reportedTable is one table of one stage, in the parts that the trials reported.
type reportedTable struct {
	name string
	// header has the columns of all parts, and no rows.
	header *table.Table
	parts  []*tablePart
}

type tablePart struct {
	stageRecord
	// index is the table's position in the report.
	index int
	// axisValues is the cell's, with "" where cells that share the part differ.
	axisValues []string
}

func collectReportedTables(a *analysis.Analysis) []*reportedTable {
	var all []*reportedTable
	byName, sharedParts := map[[2]string]*reportedTable{}, map[*table.Table]*tablePart{}
	for r := range allRecords(a) {
		t, s := r.trial, r.stage
		// Before a split, what draws no random numbers is the same in every trial.
		if first := a.Graph.Trials[t.Cell.Index][0]; s.Split == nil && t != first && t.Nodes[s.Index] == first.Nodes[s.Index] {
			continue
		}
		for index, named := range r.Report.ListTables() {
			if named.Scope == stage.FiguresOnly || named.Scope != stage.EveryTrial && t.Repeat > 1 {
				continue
			}
			if part := sharedParts[named.Table]; part != nil {
				part.clearDifferingAxes(t.Cell.Values)
				continue
			}
			part := &tablePart{r, index, t.Cell.Values}
			if named.Scope == stage.OncePerResult {
				part.axisValues, sharedParts[named.Table] = slices.Clone(part.axisValues), part
			}
			key := [2]string{s.Name, named.Name}
			if byName[key] == nil {
				byName[key] = &reportedTable{name: hyphenate(s.Name, named.Name), header: table.New()}
				all = append(all, byName[key])
			}
			byName[key].addPart(part, named.Table)
		}
	}
	return all
}

func (r *reportedTable) addPart(part *tablePart, content *table.Table) {
	r.parts = append(r.parts, part)
	if !slices.EqualFunc(r.header.Columns, content.Columns, func(a, b *table.Column) bool { return a.Name == b.Name && a.Kind == b.Kind }) {
		r.header = table.Stack(r.header, content.Take(nil))
	}
}

func (p *tablePart) clearDifferingAxes(values []string) {
	for i, v := range values {
		if p.axisValues[i] != v {
			p.axisValues[i] = ""
		}
	}
}

// stackChunks stacks the parts, between the columns that tell trials apart and the marks.
func (r *reportedTable) stackChunks(axes []string) chunks {
	keys := newTableBuilder(axes, "repeat", "fold", "leak", "synthetic")
	for _, p := range r.parts {
		keys.addText(p.axisValues...).addNumbers(float64(p.trial.Repeat), float64(p.trial.Fold))
		keys.addText(analysis.JoinLeaks(p.Leaks)).addFlag(p.Synthetic)
	}
	keys.dropEmptyColumns(append(slices.Clip(axes), "leak", "synthetic")...)
	return func(yield func(*table.Table) bool) {
		tables, partIndexes := []*table.Table{r.header}, []int{}
		for i, p := range r.parts {
			if reported := p.Report.ListTables(); reported != nil { // The spill records why there are none.
				tables = append(tables, reported[p.index].Table)
				partIndexes = append(partIndexes, slices.Repeat([]int{i}, reported[p.index].Table.Len())...)
			}
			if len(partIndexes) < chunkRows && i+1 < len(r.parts) {
				continue
			}
			if !yield(insertBody(keys.Take(partIndexes), table.Stack(tables...))) {
				return
			}
			tables, partIndexes = tables[:1], partIndexes[:0]
		}
	}
}

// insertBody puts the columns of body after the fold column of keys.
func insertBody(keys, body *table.Table) *table.Table {
	columns, position := keys.Columns, slices.Index(keys.Names(), "fold")+1
	for j, c := range columns {
		// The stage's own columns keep their names, since they may be the user's.
		for body.Column(columns[j].Name) != nil {
			columns[j] = c.Renamed("trial_" + columns[j].Name)
		}
	}
	return table.New(slices.Insert(columns, position, body.Columns...)...)
}
