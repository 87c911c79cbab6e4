package figure

import (
	"math"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// minCellFontSize is the size below which a heatmap omits its text.
const minCellFontSize vg.Length = 4.5

func (a plotArea) drawHeatmap() {
	// One font size for all cells, which the widest text determines.
	var maxWidth vg.Length = 1
	for _, row := range a.Heatmap.Text {
		for _, label := range row {
			maxWidth = max(maxWidth, a.typesetter.measureWidth(sanitizeText(label), tickSize))
		}
	}
	for i, row := range a.Heatmap.Values {
		for j, value := range row {
			from, _ := a.project(float64(i)-0.5, float64(j)-0.5)
			to, _ := a.project(float64(i)+0.5, float64(j)+0.5)
			fill := white
			if !math.IsNaN(value) {
				fill = a.Heatmap.Colormap.lookupColor(value)
				a.FillPolygon(fill, listCorners(from, to))
			}
			if i >= len(a.Heatmap.Text) || j >= len(a.Heatmap.Text[i]) {
				continue
			}
			style := a.typesetter.newStyle(tickSize, text.XCenter, text.YCenter)
			if isDark(fill) {
				style.Color = white
			}
			available := vg.Length(math.Abs(float64(to.X-from.X))) - 3
			style.Font.Size = min(tickSize, available, tickSize*available/maxWidth)
			if style.Font.Size >= minCellFontSize {
				a.FillText(style, from.Add(to).Scale(0.5), sanitizeText(a.Heatmap.Text[i][j]))
			}
		}
	}
}
