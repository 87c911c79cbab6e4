package neighbor

import "math"

// gridRadius is the radius in steps of the ball that a grid covers. Half of the
// squared distance between two rounded rows then fits an int32.
const gridRadius = 30000

// The limits that no sum is below, and that every sum is. A sum is at least -1,
// since half norms are rounded down.
const (
	passNone = -1
	passAll  = math.MaxInt32
)

// grid rounds the rows of two blocks to integers, so that distances on the grid
// bound the true ones from below.
//
// A row is first moved to the nearest point of a ball, which brings no two rows
// further apart. Rounding then moves it by at most half a step in each column. So a
// distance on the grid, where arithmetic is exact, exceeds the true one by at most
// sqrt(columns) steps. How well the ball fits the rows affects only the speed.
type grid struct {
	kernel kernel
	center []float64
	// scale is the number of steps in a unit of the data.
	scale float64
	// slack is the most that rounding adds to a distance, in steps.
	slack float64
	// steps is scratch for one row, and origin is a row of zeros.
	steps, origin []float64
}

func newGrid(k kernel, columns int) grid {
	return grid{
		kernel: k, center: make([]float64, columns), steps: make([]float64, columns), origin: make([]float64, columns),
		// The extra step covers the rounding errors of float64, here and in squaredDistance.
		slack: math.Sqrt(float64(columns)) + 1,
	}
}

// fitBlocks fits the grid to two blocks.
func (g *grid) fitBlocks(a, b *block) {
	for j := range g.center {
		g.center[j] = float64(a.center[j]/2) + float64(b.center[j]/2)
	}
	radius := float64(Distance(a.center, b.center)/2) + max(a.radius, b.radius)
	// Between these bounds, what squaredDistance loses to underflow is far less than
	// a step, and nothing here overflows.
	g.scale = gridRadius / min(max(radius, 1e-150), 1e160)
}

// computeLimit returns the limit of a row that needs every row up to a squared distance.
func (g *grid) computeLimit(squared float64) int32 {
	steps := float64(math.Sqrt(squared)*g.scale) + g.slack
	if half := float64(steps*steps/2) + 1; half < passAll {
		return int32(half)
	}
	return passAll
}

// quantizeRow rounds a row, times sign, into the first slot of a strip of the given width.
func (g *grid) quantizeRow(strip []int32, width int, row, ahead []float64, sign float64) {
	lines, alignedLength := strip[headerLines*width:], len(row)&^3
	norm, squares := g.kernel.round(lines, width, row[:alignedLength], g.center, ahead, sign*g.scale)
	if alignedLength < len(row) {
		n, s := roundPortable(lines[alignedLength/2*width:], width, row[alignedLength:], g.center[alignedLength:], nil, sign*g.scale)
		norm, squares = norm+n, squares+s
	}
	if norm > gridRadius*gridRadius {
		// Into the ball by way of a cube around it, which keeps the norm finite.
		for j, v := range row {
			g.steps[j] = min(max((v-g.center[j])*g.scale, -1e100), 1e100)
		}
		shrink := gridRadius / Distance(g.steps, g.origin)
		_, squares = roundPortable(lines, width, g.steps, g.origin, nil, sign*shrink)
	}
	strip[normLine*width] = squares / 2
}
