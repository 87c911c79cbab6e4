package analysis

import (
	"fmt"

	"assay/internal/message"
	"assay/runner/figure"
)

// listCliques returns the maximal runs of methods, from the first index to the last, in which no two differ.
func (r *Ranking) listCliques() (cliques [][2]int) {
	canExtend := func(first, next int) bool {
		for i := first; i < next; i++ {
			if r.Differ(i, next) {
				return false
			}
		}
		return true
	}
	last := 0
	for first := range r.Methods {
		previous := last
		last = max(last, first)
		for last+1 < len(r.Methods) && canExtend(first, last+1) {
			last++
		}
		if last > first && last > previous {
			cliques = append(cliques, [2]int{first, last})
		}
	}
	return cliques
}

// buildFigure returns the critical-difference diagram. Each method has a labelled row, from
// which a line runs to its mean rank and then down to the axis, through the bars of its cliques.
func (r *Ranking) buildFigure(language message.Language) figure.Figure {
	const rowHeight = 17
	methodCount, cliques := float64(len(r.Methods)), r.listCliques()
	axisPosition, margin := methodCount+float64(len(cliques))-0.5, float64(0.03*methodCount)
	panel := figure.Panel{
		Transposed: true,
		Y: figure.Axis{
			Label:   language.Translatef("Mean rank by %s over %d data sets (1 is best)", r.Column.Metric, r.DatasetCount),
			Integer: true, Tight: true, Include: []float64{1 - margin, methodCount + margin},
		},
	}
	points := figure.Series{Shape: figure.Points, X: figure.NewSequence(0, len(r.Methods))}
	for i, m := range r.Methods {
		panel.X.Names = append(panel.X.Names, fmt.Sprintf("%s (%.2f)", m.Label, m.MeanRank))
		panel.Series = append(panel.Series, figure.Series{
			Style: figure.Grey, Dash: figure.Solid,
			X: []float64{float64(i), float64(i), axisPosition}, Y: []float64{1 - margin, m.MeanRank, m.MeanRank},
		})
		points.Y = append(points.Y, m.MeanRank)
	}
	for i, clique := range cliques {
		position := methodCount + float64(i)
		panel.X.Names = append(panel.X.Names, language.Translate("not different"))
		panel.Series = append(panel.Series, figure.Series{
			Style: figure.Black, Dash: figure.Solid, LineWidth: 3,
			X: []float64{position, position}, Y: []float64{r.Methods[clique[0]].MeanRank - margin/3, r.Methods[clique[1]].MeanRank + margin/3},
		})
	}
	panel.Series = append(panel.Series, points)
	f := figure.Figure{
		Panels: []figure.Panel{panel}, Height: rowHeight * (axisPosition + 0.5),
		Caption: language.Translatef("Critical-difference diagram. Friedman's test gives p %s. A bar joins methods that do not differ by Wilcoxon's test with Holm's adjustment.", FormatP(r.FriedmanP)),
	}
	if r.Synthetic {
		f.Marks = []string{language.Translate("Synthetic data.")}
	}
	return f
}
