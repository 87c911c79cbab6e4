package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"assay/runner/analysis"
	"assay/runner/plan"
)

// Sizes in a diagram, in pixels.
const (
	boxWidth, boxHeight = 112, 44
	stepX, stepY        = 138, 66
	maxLabelWidth       = 15
	// boxesPerLine is the number of boxes after which a long pipeline goes on below.
	boxesPerLine = 7
	maxOrders    = 4
)

// diagram is the pipeline of the cells of an experiment that order their stages alike.
type diagram struct {
	Title         string
	Width, Height int
	Boxes         []*box
	Edges         []string
}

type box struct {
	Name, Use string
	X, Y      int
	// Optional is set if some cells skip the stage, and Leaks if it leaks in any.
	Optional, Leaks bool

	uses, from []string
	cells      int
	depth, row int
}

// Label and UseLabel are the box's two lines, truncated to fit.
func (b *box) Label() string    { return runewidth.Truncate(b.Name, maxLabelWidth, "…") }
func (b *box) UseLabel() string { return runewidth.Truncate(b.Use, maxLabelWidth+3, "…") }

func buildDiagrams(a *analysis.Analysis) []diagram {
	var all []diagram
	p := a.Graph.Plan
	for _, e := range p.Experiments {
		var groups [][]*plan.Cell
		for _, c := range slices.DeleteFunc(slices.Clone(e.Cells), p.Ablated) {
			if i := slices.IndexFunc(groups, func(g []*plan.Cell) bool { return haveSameOrder(g[0], c) }); i >= 0 {
				groups[i] = append(groups[i], c)
			} else if len(groups) < maxOrders {
				groups = append(groups, []*plan.Cell{c})
			}
		}
		for _, cells := range groups {
			d := diagram{Title: e.Name}
			if len(groups) > 1 {
				d.Title = p.Language.Translatef("As in %s", cells[0].Label())
			}
			d.layOut(d.collectBoxes(cells))
			all = append(all, d)
		}
	}
	return all
}

// haveSameOrder reports whether two cells run the stages that both have in one order.
func haveSameOrder(a, b *plan.Cell) bool {
	position, last := map[string]int{}, -1
	for _, s := range a.Stages {
		position[s.Name] = s.Index
	}
	for _, s := range b.Stages {
		if i, ok := position[s.Name]; ok && i < last {
			return false
		} else if ok {
			last = i
		}
	}
	return true
}

func (d *diagram) collectBoxes(cells []*plan.Cell) map[string]*box {
	byName := map[string]*box{}
	for _, c := range cells {
		for _, s := range c.Stages {
			b := byName[s.Name]
			if b == nil {
				b = &box{Name: s.Name}
				byName[s.Name], d.Boxes = b, append(d.Boxes, b)
			}
			if !slices.Contains(b.uses, s.Use) {
				b.uses = append(b.uses, s.Use)
			}
			for _, from := range s.From {
				if !slices.Contains(b.from, from.Name) {
					b.from = append(b.from, from.Name)
				}
			}
			b.cells, b.Leaks = b.cells+1, b.Leaks || len(s.Leaks()) > 0
		}
	}
	for _, b := range d.Boxes {
		b.Use, b.Optional = strings.Join(b.uses, ", "), b.cells < len(cells)
	}
	return byName
}

func (d *diagram) layOut(byName map[string]*box) {
	// Cells may order two stages in opposite ways, so the passes are counted.
	for pass, moved := 0, true; moved && pass < len(d.Boxes); pass++ {
		moved = false
		for _, b := range d.Boxes {
			for _, name := range b.from {
				if depth := min(byName[name].depth+1, len(d.Boxes)); depth > b.depth {
					b.depth, moved = depth, true
				}
			}
		}
	}
	rowCounts, tops := map[int]int{}, make([]int, len(d.Boxes)/boxesPerLine+2)
	for _, b := range d.Boxes {
		b.row = rowCounts[b.depth]
		rowCounts[b.depth]++
		tops[b.depth/boxesPerLine+1] = max(tops[b.depth/boxesPerLine+1], rowCounts[b.depth]*stepY)
	}
	for i := 1; i < len(tops); i++ {
		tops[i] += tops[i-1]
	}
	for _, b := range d.Boxes {
		b.X, b.Y = 16+b.depth%boxesPerLine*stepX, 2+tops[b.depth/boxesPerLine]+b.row*stepY
		d.Width, d.Height = max(d.Width, b.X+boxWidth+16), max(d.Height, b.Y+boxHeight+2)
	}
	for _, b := range d.Boxes {
		for _, name := range b.from {
			from := byName[name]
			// An edge that only bypasses a stage that some cells skip is left out.
			if !slices.ContainsFunc(b.from, func(other string) bool { return byName[other].Optional && byName[other].depth > from.depth }) {
				d.Edges = append(d.Edges, formatEdge(from, b, tops[b.depth/boxesPerLine]))
			}
		}
	}
}

// formatEdge returns an SVG path. top is where the line of boxes that holds to starts.
func formatEdge(from, to *box, top int) string {
	x0, y0, x1, y1 := from.X+boxWidth, from.Y+boxHeight/2, to.X, to.Y+boxHeight/2
	if from.depth/boxesPerLine == to.depth/boxesPerLine {
		return fmt.Sprintf("M%d %dH%dC%d %d %d %d %d %d", x0, y0, x1-stepX+boxWidth, x1-10, y0, x1-18, y1, x1, y1)
	}
	return fmt.Sprintf("M%d %dh10V%dH%dV%dH%d", x0, y0, top-9, x1-14, y1, x1)
}
