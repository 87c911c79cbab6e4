package plot

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	registerKind[piperKind]("piper", "A Piper diagram of the major ions, coloured by class.")
}

type piperKind struct {
	Ions Ions `opt:"ions" required:"yes" doc:"The column of each ion, as in {ca: Ca, mg: Mg, na: Na+K, cl: Cl, so4: SO4, hco3: HCO3}."`
	ClassOption
	PanelsOption
}

func (*piperKind) traits() kindTraits { return kindTraits{} }

// Ions names the columns of a Piper diagram.
type Ions struct {
	Ca   string `opt:"ca" required:"yes" doc:"Calcium."`
	Mg   string `opt:"mg" required:"yes" doc:"Magnesium."`
	Na   string `opt:"na" required:"yes" doc:"Sodium, or sodium and potassium together, which is then converted as sodium."`
	K    string `opt:"k" doc:"Potassium, if it has its own column."`
	Cl   string `opt:"cl" required:"yes" doc:"Chloride."`
	SO4  string `opt:"so4" required:"yes" doc:"Sulphate."`
	HCO3 string `opt:"hco3" required:"yes" doc:"Bicarbonate."`
	CO3  string `opt:"co3" doc:"Carbonate, if it was measured."`
	Unit string `opt:"unit" default:"mg/L" oneof:"mg/L mmol/L meq/L" doc:"The unit of all these columns."`
}

// The corners of the two triangles, as indexes in the collected table.
const (
	calcium = 1 + iota
	magnesium
	alkalis
	carbonates
	sulphate
	chloride
)

// collect gives each row's class, and then its meq/L at each corner.
func (k *piperKind) collect(_ *stage.Env, in stage.Data) (*table.Table, error) {
	class, err := k.findClassColumn(in.Dataset)
	errs, t := []error{err}, table.New(class)
	for range chloride {
		t.Columns = append(t.Columns, table.Numbers("", make([]float64, len(in.Rows))))
	}
	for _, ion := range []struct {
		option, column string
		corner         int
		mass, charge   float64 // The mass is in g/mol.
	}{
		{"ca", k.Ions.Ca, calcium, 40.078, 2}, {"mg", k.Ions.Mg, magnesium, 24.305, 2},
		{"na", k.Ions.Na, alkalis, 22.990, 1}, {"k", k.Ions.K, alkalis, 39.098, 1},
		{"hco3", k.Ions.HCO3, carbonates, 61.017, 1}, {"co3", k.Ions.CO3, carbonates, 60.009, 2},
		{"so4", k.Ions.SO4, sulphate, 96.06, 2}, {"cl", k.Ions.Cl, chloride, 35.45, 1},
	} {
		minor := ion.option == "k" || ion.option == "co3"
		if ion.column == "" && minor {
			continue
		}
		c, err := findNumericColumn(in.Dataset, "ions."+ion.option, ion.column)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		factor := map[string]float64{"mg/L": ion.charge / ion.mass, "mmol/L": ion.charge, "meq/L": 1}[k.Ions.Unit]
		for i, v := range c.Values {
			if v < 0 {
				return nil, stage.Errorf("ions."+ion.option, "column %q has the negative concentration %s in row %d; draw the diagram before any scaling",
					c.Name, c.String(i), in.Rows[i].ID)
			}
			if !minor || !math.IsNaN(v) { // Laboratories omit a trace.
				t.Columns[ion.corner].Values[i] += v * factor
			}
		}
	}
	return t, errors.Join(errs...)
}

// The triangles have sides of 1 and stand on y = 0, the cations' from x = 0.
const (
	triangleHeight = 0.8660254037844386 // The height of a triangle.
	piperGap       = 0.26
	anionLeft      = 1 + piperGap
)

// projectTernary converts fractions of a triangle's top and right corners.
func projectTernary(left, top, right float64) point {
	return point{left + right + top/2, top * triangleHeight}
}

// projectDiamond converts the fractions of Na + K and of SO4 + Cl. It is where the lines from
// the triangles, parallel to their outer sides, meet.
func projectDiamond(alkali, strongAcid float64) point {
	from, to := alkali, anionLeft+strongAcid
	return point{(from + to) / 2, (to - from) * triangleHeight}
}

func (*piperKind) draw(s *selection) ([]figure.Figure, error) {
	colors, omittedCount := s.newClassPalette(), 0
	f := s.buildFigure(s.Translate("Piper diagram of the major ions, in per cent of meq/L."), func(cells []*cell) figure.Panel {
		t, panel := cells[0].folds[0], newPiperFrame(len(s.panels) == 1)
		var x, y []float64
		var rows []int
		for i := range t.Len() {
			getValue := func(corner int) float64 { return t.Columns[corner].Values[i] }
			cations, anions := getValue(calcium)+getValue(magnesium)+getValue(alkalis), getValue(carbonates)+getValue(sulphate)+getValue(chloride)
			if !(cations > 0 && anions > 0) || math.IsInf(cations+anions, 0) {
				omittedCount++
				continue
			}
			for _, p := range []point{
				projectTernary(0, getValue(magnesium)/cations, getValue(alkalis)/cations),
				projectTernary(anionLeft, getValue(sulphate)/anions, getValue(chloride)/anions),
				projectDiamond(getValue(alkalis)/cations, (getValue(sulphate)+getValue(chloride))/anions),
			} {
				x, y, rows = append(x, p.x), append(y, p.y), append(rows, i)
			}
		}
		panel.Series = append(panel.Series, colors.listPointSeries(t.Columns[0].Take(rows), x, y)...)
		return panel
	})
	if omittedCount > 0 {
		s.addNote(s.Translatef("Left out, with an ion missing or no ions at all: %s.", s.TranslateCount(omittedCount, "row")))
	}
	return []figure.Figure{fitDiagram(f)}, nil
}

// newPiperFrame draws the triangles and the diamond, with numbers if they fit.
func newPiperFrame(numbered bool) figure.Panel {
	panel := figure.Panel{
		X: figure.Axis{Hidden: true, Tight: true, Include: []float64{-0.08, anionLeft + 1.08}},
		Y: figure.Axis{Hidden: true, Tight: true, Include: []float64{-0.2, projectDiamond(0, 1).y + 0.04}},
	}
	grid, edges := figure.Series{Style: figure.LightGrey}, figure.Series{Style: figure.Black}
	// labelEdge labels an edge along which a fraction increases. out is 1 if the outside is to its left.
	labelEdge := func(from, to point, out float64, name string) {
		along := to.addScaled(from, -1)
		normal := point{-along.y * out, along.x * out}
		addText := func(fraction, distance float64, text figure.Text) {
			p := from.addScaled(along, fraction).addScaled(normal, distance)
			text.X, text.Y, text.Degrees = p.x, p.y, math.Round(math.Atan(along.y/along.x)*180/math.Pi)
			panel.Texts = append(panel.Texts, text)
		}
		distance := 0.07
		for step := 1; step < 5 && numbered; step++ {
			addText(float64(step)/5, 0.045, figure.Text{Text: strconv.Itoa(20 * step), Small: true})
			distance = 0.125
		}
		addText(0.5, distance, figure.Text{Text: name})
	}
	for step := 1; step < 5; step++ {
		v := float64(step) / 5
		for _, left := range []float64{0, anionLeft} {
			appendPolyline(&grid, projectTernary(left, v, 0), projectTernary(left, v, 1-v), projectTernary(left, 0, 1-v), projectTernary(left, 1-v, 0))
		}
		appendPolyline(&grid, projectDiamond(v, 0), projectDiamond(v, 1))
		appendPolyline(&grid, projectDiamond(0, v), projectDiamond(1, v))
	}
	listCorners := func(left float64) []point {
		return []point{projectTernary(left, 0, 0), projectTernary(left, 1, 0), projectTernary(left, 0, 1)}
	}
	cation, anion := listCorners(0), listCorners(anionLeft)
	for _, shape := range [][]point{cation, anion, {projectDiamond(0, 0), projectDiamond(0, 1), projectDiamond(1, 1), projectDiamond(1, 0)}} {
		appendPolyline(&edges, slices.Concat(shape, shape[:1])...)
	}
	labelEdge(cation[2], cation[0], 1, "Ca²⁺")
	labelEdge(cation[0], cation[1], 1, "Mg²⁺")
	labelEdge(anion[0], anion[2], -1, "Cl⁻")
	labelEdge(anion[2], anion[1], -1, "SO₄²⁻")
	labelEdge(projectDiamond(0, 0), projectDiamond(0, 1), 1, "SO₄²⁻ + Cl⁻")
	labelEdge(projectDiamond(1, 1), projectDiamond(0, 1), -1, "Ca²⁺ + Mg²⁺")
	labelEdge(cation[1], cation[2], 1, "Na⁺ + K⁺")
	labelEdge(anion[1], anion[0], -1, "HCO₃⁻ + CO₃²⁻")
	panel.Series = []figure.Series{grid, edges}
	return panel
}
