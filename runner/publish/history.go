package publish

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"assay/internal/atomicfile"
	"assay/runner/analysis"
	"assay/runner/fingerprint"
	"assay/runner/plan"
	"assay/runner/result"
)

// maxSources bounds the size of a result folder whose matrix reads many tables.
const maxSources = 64

// writeHistory records what assay runs and assay compare show of a run: its primary metric,
// and a fingerprint of each table that it read.
func (p *publisher) writeHistory(context.Context) error {
	g, m := p.Analysis.Graph, &p.Manifest
	m.PrimaryMetric = findPrimaryMetric(p.Analysis)
	byStage := map[string][]*fingerprint.Table{}
	for _, n := range g.Nodes {
		if n.Record == nil || n.Record.Fingerprint == nil || len(m.Sources) == maxSources {
			continue
		}
		name, t := n.Stage.Name, n.Record.Fingerprint
		isSame := func(other *fingerprint.Table) bool {
			return slices.Equal(other.Columns, t.Columns) && bytes.Equal(other.Hashes, t.Hashes)
		}
		if slices.ContainsFunc(byStage[name], isSame) {
			continue
		}
		byStage[name] = append(byStage[name], t)
		if len(byStage[name]) > 1 {
			name += " in " + n.Trial.Cell.Label()
		}
		source := result.NewSource(name, *t, fmt.Sprintf("fingerprints/%d.bin", len(m.Sources)+1))
		m.Sources = append(m.Sources, source)
		if source.HashesFile != "" {
			if err := p.out.Add(source.HashesFile, atomicfile.WriteBytes(t.Hashes)); err != nil {
				return err
			}
		}
	}
	return nil
}

// findPrimaryMetric returns the first score in the summary tables, or else their first metric.
func findPrimaryMetric(a *analysis.Analysis) (first *result.MetricID) {
	for _, e := range a.Graph.Plan.Experiments {
		if !slices.ContainsFunc(a.Headlines, func(h analysis.Headline) bool { return h.Experiment == e.Name }) {
			continue
		}
		column := a.ListColumns(e)[0]
		id := &result.MetricID{Experiment: e.Name, Stage: column.Stage, Name: column.Metric}
		isScore := func(c *plan.Cell) bool {
			series := a.FindSeries(c, column.Stage, column.Metric)
			return series != nil && series.IsScore()
		}
		if slices.ContainsFunc(e.Cells, isScore) {
			return id
		}
		first = cmp.Or(first, id)
	}
	return first
}
