package figure

import (
	"bytes"
	"sync"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// pdf draws text as outlines, since vgpdf's own text is Latin only.
type pdf struct {
	*vgpdf.Canvas
	zoom vg.Length
}

// fixPDFDates makes equal figures give equal bytes. vgpdf hides its document, so fpdf's
// defaults are the only way in.
var fixPDFDates = sync.OnceFunc(func() {
	epoch := time.Unix(0, 0).UTC()
	fpdf.SetDefaultCreationDate(epoch)
	fpdf.SetDefaultModificationDate(epoch)
	fpdf.SetDefaultCatalogSort(true)
})

func newPDF(g geometry) surface {
	fixPDFDates()
	zoom := vg.Length(g.zoom)
	return pdf{vgpdf.New(g.width*zoom, g.height*zoom), zoom}
}

// Stroke draws a sharp corner as two lines. vgpdf mitres corners, which would make
// a peak look higher than it is.
func (p pdf) Stroke(path vg.Path) {
	out := make(vg.Path, 0, len(path))
	for i, c := range path {
		out = append(out, c)
		if i > 0 && i+1 < len(path) && c.Pos.Sub(path[i-1].Pos).Dot(path[i+1].Pos.Sub(c.Pos)) < 0 {
			out.Move(c.Pos)
		}
	}
	p.Canvas.Stroke(transformPath(out, vg.Point{}, p.zoom, 0))
}

func (p pdf) Fill(path vg.Path) { p.Canvas.Fill(transformPath(path, vg.Point{}, p.zoom, 0)) }

func (p pdf) SetLineWidth(width vg.Length) { p.Canvas.SetLineWidth(width * p.zoom) }

func (p pdf) SetLineDash(dashes []vg.Length, offset vg.Length) {
	scaled := make([]vg.Length, len(dashes))
	for i, length := range dashes {
		scaled[i] = length * p.zoom
	}
	p.Canvas.SetLineDash(scaled, offset*p.zoom)
}

func (p pdf) fillCopies(shape vg.Path, at []vg.Point) {
	for _, point := range at {
		p.Fill(transformPath(shape, point, 1, 0))
	}
}

func (p pdf) drawText(l textLine) {
	p.SetColor(l.color)
	l.fillOutlines(p.Fill)
}

func (p pdf) encode() ([]byte, error) {
	var out bytes.Buffer
	_, err := p.WriteTo(&out)
	return out.Bytes(), err
}
