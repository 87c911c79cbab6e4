package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

const (
	// resolution is the finest detail that decimation keeps, in points.
	resolution vg.Length = 0.4
	// maxVertices is the most vertices that a line has, whatever the order of its X.
	maxVertices = 8000
	// maxMarkers is the most markers that a series has.
	maxMarkers = 2000
)

// decimateLine returns the segments of a line between its gaps. Of the points in each
// strip of the width resolution, it keeps the lowest and the highest, so no peak is lost.
func (a plotArea) decimateLine(xs, ys []float64) [][]vg.Point {
	sparse := len(xs) <= maxSparsePoints
	// Within this function, X is along the positions and Y along the values.
	transpose := func(p vg.Point) vg.Point {
		if a.Transposed {
			return vg.Point{X: p.Y, Y: p.X}
		}
		return p
	}
	var runs [][]vg.Point
	var strip []vg.Point
	total := 0
	flush := func() {
		low, high := 0, 0
		for i, p := range strip {
			if p.Y < strip[low].Y {
				low = i
			} else if p.Y > strip[high].Y {
				high = i
			}
		}
		for i, p := range strip {
			if i == low || i == high || sparse {
				runs[len(runs)-1], total = appendVertex(runs[len(runs)-1], transpose(p)), total+1
			}
		}
		strip = strip[:0]
	}
	var last vg.Point
	gap := false
	for i, x := range xs {
		p, ok := a.project(x, ys[i])
		if !ok {
			gap = true
			continue
		}
		// In a dense line, a gap narrower than resolution cannot be seen.
		p = transpose(p)
		if runs == nil || gap && (sparse || max(p.X-last.X, last.X-p.X) > resolution) {
			flush()
			runs = append(runs, nil)
		} else if int(p.X/resolution) != int(last.X/resolution) {
			flush()
		}
		strip, last, gap = append(strip, p), p, false
	}
	flush()
	if stride := 1 + total/maxVertices; stride > 1 {
		return a.decimateLine(subsample(xs, stride), subsample(ys, stride))
	}
	return runs
}

// appendVertex adds p to a line, in place of the last vertex if that is collinear.
func appendVertex(line []vg.Point, p vg.Point) []vg.Point {
	if n := len(line); n > 1 {
		u, v := line[n-1].Sub(line[n-2]), p.Sub(line[n-1])
		if u.X*v.Y == u.Y*v.X && u.Dot(v) > 0 {
			line = line[:n-1]
		}
	}
	return append(line, p)
}

func subsample(values []float64, stride int) (out []float64) {
	for chunk := range slices.Chunk(values, stride) {
		out = append(out, chunk[0])
	}
	return out
}

// decimatePoints keeps one point in each cell of the finest grid that leaves at most
// maxMarkers. The outline of a cloud and its outliers stay.
func decimatePoints(points []vg.Point) []vg.Point {
	for cell := resolution; len(points) > maxMarkers; cell *= 1.25 {
		taken := map[[2]int32]bool{}
		points = slices.DeleteFunc(points, func(p vg.Point) bool {
			key := [2]int32{int32(math.Floor(float64(p.X / cell))), int32(math.Floor(float64(p.Y / cell)))}
			was := taken[key]
			taken[key] = true
			return was
		})
	}
	return points
}
