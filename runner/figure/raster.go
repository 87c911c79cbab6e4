package figure

import (
	"image"
	"image/draw"
	"math"

	"golang.org/x/image/vector"
	"gonum.org/v1/plot/vg"
)

// raster draws pixels at a cost proportional to the area covered, where gonum's own image
// canvas pays for the whole page.
type raster struct {
	graphicsState
	size image.Point
	dpi  int
	// pixelsPerUnit converts page units.
	pixelsPerUnit float64
	// pixels holds 0xRRGGBB inverted, so that a new page is white.
	pixels     []uint32
	rasterizer vector.Rasterizer
	mask       image.Alpha
}

func (g geometry) pixelsPerUnit() float64 { return g.zoom * float64(g.dpi) / float64(vg.Inch) }

func (g geometry) pixelSize() image.Point {
	return image.Pt(int(math.Round(float64(g.width)*g.pixelsPerUnit())), int(math.Round(float64(g.height)*g.pixelsPerUnit())))
}

func newRaster(g geometry) *raster {
	size := g.pixelSize()
	return &raster{size: size, dpi: g.dpi, pixelsPerUnit: g.pixelsPerUnit(), pixels: make([]uint32, size.X*size.Y)}
}

func (r *raster) toPixels(p vg.Point) (x, y float64) {
	return float64(p.X) * r.pixelsPerUnit, float64(r.size.Y) - float64(p.Y)*r.pixelsPerUnit
}

// blendPixel composites the current colour over a pixel, with a coverage in 255ths. Sixteen
// levels are enough at this resolution, and keep the palette small.
func (r *raster) blendPixel(pixel *uint32, coverage uint8) {
	alpha := (uint32(coverage) + 8) &^ 15
	rgbValue := ^(uint32(r.color.R)<<16 | uint32(r.color.G)<<8 | uint32(r.color.B)) & 0xffffff
	redBlue := (rgbValue&0xff00ff*alpha + *pixel&0xff00ff*(256-alpha)) >> 8 & 0xff00ff
	green := (rgbValue&0xff00*alpha + *pixel&0xff00*(256-alpha)) >> 8 & 0xff00
	*pixel = redBlue | green
}

// rasterizeMask makes the mask of path, and returns where on the page its corner lies.
func (r *raster) rasterizeMask(path vg.Path) image.Point {
	var bounds image.Rectangle
	include := func(p vg.Point) {
		x, y := r.toPixels(p)
		at := image.Pt(int(math.Floor(x)), int(math.Floor(y)))
		bounds = bounds.Union(image.Rectangle{at, at.Add(image.Pt(2, 2))})
	}
	for _, c := range path {
		if c.Type != vg.CloseComp {
			include(c.Pos)
		}
		for _, p := range c.Control {
			include(p)
		}
	}
	local := func(p vg.Point) (float32, float32) {
		x, y := r.toPixels(p)
		return float32(x - float64(bounds.Min.X)), float32(y - float64(bounds.Min.Y))
	}
	w, h := bounds.Dx(), bounds.Dy()
	r.rasterizer.Reset(w, h)
	r.rasterizer.DrawOp = draw.Src
	for _, c := range path {
		x, y := local(c.Pos)
		switch c.Type {
		case vg.MoveComp:
			r.rasterizer.ClosePath()
			r.rasterizer.MoveTo(x, y)
		case vg.LineComp:
			r.rasterizer.LineTo(x, y)
		case vg.CurveComp:
			ax, ay := local(c.Control[0])
			bx, by := local(c.Control[1])
			r.rasterizer.CubeTo(ax, ay, bx, by, x, y)
		}
	}
	r.rasterizer.ClosePath()
	if cap(r.mask.Pix) < w*h {
		r.mask.Pix = make([]uint8, w*h)
	}
	r.mask = image.Alpha{Pix: r.mask.Pix[:w*h], Stride: w, Rect: image.Rect(0, 0, w, h)}
	r.rasterizer.Draw(&r.mask, r.mask.Rect, image.Opaque, image.Point{})
	return bounds.Min
}

// compositeMask blends the mask onto the page.
func (r *raster) compositeMask(corner image.Point) {
	box := r.mask.Rect.Add(corner).Intersect(image.Rectangle{Max: r.size})
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := r.pixels[y*r.size.X+box.Min.X:][:box.Dx()]
		for i, coverage := range r.mask.Pix[r.mask.PixOffset(box.Min.X-corner.X, y-corner.Y):][:len(row)] {
			if coverage >= 8 {
				r.blendPixel(&row[i], coverage)
			}
		}
	}
}

func (r *raster) Fill(path vg.Path) { r.compositeMask(r.rasterizeMask(path)) }

func (r *raster) fillCopies(shape vg.Path, at []vg.Point) {
	corner := r.rasterizeMask(shape)
	for _, p := range at {
		r.compositeMask(corner.Add(image.Pt(int(math.Round(float64(p.X)*r.pixelsPerUnit)), -int(math.Round(float64(p.Y)*r.pixelsPerUnit)))))
	}
}

func (r *raster) drawText(l textLine) {
	r.SetColor(l.color)
	l.fillOutlines(r.Fill)
}

// Stroke draws a path of straight lines, which is all that figures stroke.
func (r *raster) Stroke(path vg.Path) {
	if r.width <= 0 {
		return
	}
	dash, left := 0, vg.Length(math.Inf(1))
	if len(r.dashes) > 0 {
		left = r.dashes[0]
	}
	for i := 1; i < len(path); i++ {
		from, step := path[i-1].Pos, path[i].Pos.Sub(path[i-1].Pos)
		length := vg.Length(math.Sqrt(float64(step.Dot(step))))
		for done := vg.Length(0); done < length; {
			end := min(done+left, length)
			if dash%2 == 0 {
				starts := done == 0 && i == 1 || len(r.dashes) > 0 && left == r.dashes[dash]
				r.strokeSegment(from.Add(step.Scale(done/length)), from.Add(step.Scale(end/length)), !starts)
			}
			left -= end - done
			if end < length {
				dash = (dash + 1) % len(r.dashes)
				left = r.dashes[dash]
			}
			done = end
		}
	}
}

// strokeSegment fills the pixels near a straight line. Its ends are square, but its start
// is round if it joins the one before.
func (r *raster) strokeSegment(from, to vg.Point, joined bool) {
	x0, y0 := r.toPixels(from)
	x1, y1 := r.toPixels(to)
	length := math.Hypot(x1-x0, y1-y0)
	if length == 0 {
		return
	}
	ux, uy := (x1-x0)/length, (y1-y0)/length
	radius := float64(r.width)*r.pixelsPerUnit/2 + 0.5
	for y := max(int(min(y0, y1)-radius), 0); y < min(int(max(y0, y1)+radius)+1, r.size.Y); y++ {
		dy := float64(y) + 0.5 - y0
		left, right := min(x0, x1)-radius, max(x0, x1)+radius
		if math.Abs(uy) > 1e-6 {
			center, half := x0+dy*ux/uy, radius/math.Abs(uy)
			left, right = max(left, center-half), min(right, center+half)
		}
		for x := max(int(left), 0); x < min(int(right)+1, r.size.X); x++ {
			dx := float64(x) + 0.5 - x0
			along, off := dx*ux+dy*uy, math.Abs(dx*uy-dy*ux)
			coverage := min(radius-off, 1, length-along+0.5)
			if !joined {
				coverage = min(coverage, along+0.5)
			} else if along < 0 {
				coverage = min(coverage, radius-math.Sqrt(dx*dx+dy*dy))
			}
			if coverage > 0 {
				r.blendPixel(&r.pixels[y*r.size.X+x], uint8(coverage*255))
			}
		}
	}
}
