package vec

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"assay/learn"
)

// ErrNotFinite reports a matrix that holds NaN or an infinity.
var ErrNotFinite = errors.New("matrix has an entry that is not finite")

// Eigen holds eigenvalues of a symmetric matrix in descending order, and a row of Vectors,
// of length 1, for each of the first ones.
type Eigen struct {
	Values  []float64
	Vectors learn.Matrix
}

// DecomposeSymmetric returns all eigenvalues of a and the first vectorCount eigenvectors, by
// Householder reduction and the implicit QL method. It reads and overwrites the lower triangle.
func DecomposeSymmetric(ctx context.Context, a learn.Matrix, vectorCount int) (Eigen, error) {
	n, largest := a.Rows, 0.0
	for i := range n {
		for _, v := range a.Row(i)[:i+1] {
			largest = max(largest, math.Abs(v))
		}
	}
	if largest-largest != 0 {
		return Eigen{}, ErrNotFinite
	}
	// Scaling by a power of 2 is exact, and keeps squares from overflowing.
	_, exponent := math.Frexp(max(largest, 1e-300))
	for i := range n {
		Scale(a.Row(i)[:i+1], math.Ldexp(1, -exponent))
	}
	diagonal, offDiagonal := reduceToTridiagonal(ctx, a)
	rotated := newRotationLog(n)
	diagonalizeTridiagonal(ctx, diagonal, offDiagonal, rotated)
	order := learn.SpacedIndices(n, n)
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(diagonal[j], diagonal[i]) })
	e := Eigen{learn.Take(diagonal, order), learn.NewMatrix(vectorCount, n)}
	for k, v := range e.Values {
		e.Values[k] = math.Ldexp(v, exponent)
	}
	const groupSize = 8 // These vectors stay in cache while the reflectors pass.
	runTasks(ctx, divideUp(vectorCount, groupSize), vectorCount*n*n, func(_ *scratchSpace, task int) {
		group := e.Vectors.Slice(task*groupSize, min((task+1)*groupSize, vectorCount))
		for k := range group.Rows {
			rotated.copyRow(group.Row(k), order[task*groupSize+k])
		}
		for i := 1; i < n; i++ {
			reflector := a.Row(i)[:i]
			for k := range group.Rows {
				AddScaled(group.Row(k), -Dot(reflector, group.Row(k)), reflector)
			}
		}
	})
	return e, ctx.Err()
}

// reduceToTridiagonal leaves in the first i entries of row i the vector u of the reflection
// I - u uᵀ that reduced that row. offDiagonal[i] joins rows i and i+1.
func reduceToTridiagonal(ctx context.Context, a learn.Matrix) (diagonal, offDiagonal []float64) {
	n := a.Rows
	diagonal, offDiagonal = make([]float64, n), make([]float64, n)
	// Each reflection's update, -u qᵀ - q uᵀ, waits for the next pass over the rows.
	pendingU, pendingQ, q := make([]float64, n), make([]float64, n), make([]float64, n)
	updateRow := func(i int) []float64 {
		row := a.Row(i)[:i+1]
		AddScaled(row, -pendingU[i], pendingQ[:i+1])
		AddScaled(row, -pendingQ[i], pendingU[:i+1])
		return row
	}
	for i := n - 1; i >= 0 && ctx.Err() == nil; i-- {
		row := updateRow(i)
		u := row[:i]
		diagonal[i] = row[i]
		if squares := Dot(u, u); squares > 1e-200 {
			norm := math.Copysign(math.Sqrt(squares), u[i-1])
			offDiagonal[i-1] = -norm
			u[i-1] += norm
			Scale(u, 1/math.Sqrt(norm*u[i-1]))
		} else {
			clear(u)
		}
		for j := range i {
			row := updateRow(j)
			q[j] = Dot(row, u)
			AddScaled(q, u[j], row[:j])
		}
		AddScaled(q, -Dot(u, q)/2, u)
		pendingU, pendingQ, q = u, q, pendingQ
	}
	return diagonal, offDiagonal
}

// diagonalizeTridiagonal leaves the eigenvalues in d, and records its rotations.
func diagonalizeTridiagonal(ctx context.Context, d, e []float64, log *rotationLog) {
	const epsilon, maxSweepsPerValue = 0x1p-53, 60
	norm := 0.0
	for i := range d {
		norm = max(norm, math.Abs(d[i])+math.Abs(e[i]))
	}
	for lo := 0; lo < len(d) && ctx.Err() == nil; lo++ {
		for range maxSweepsPerValue {
			hi := lo
			for hi < len(d)-1 && math.Abs(e[hi]) > epsilon*norm {
				hi++
			}
			if hi == lo {
				break
			}
			log.recordSweep(ctx, hi, sweepQL(d[lo:hi+1], e[lo:hi+1]))
		}
	}
	log.flush(ctx)
}

// sweepQL takes one QL step with Wilkinson's shift. It returns each rotation's cosine and
// sine, from the last pair of rows to the first.
func sweepQL(d, e []float64) (rotations []float64) {
	last := len(d) - 1
	rotations = make([]float64, 0, 2*last)
	gap := (d[1] - d[0]) / (2 * e[0])
	g := d[last] - d[0] + e[0]/(gap+math.Copysign(math.Sqrt(math.FMA(gap, gap, 1)), gap))
	sine, cosine, change := 1.0, 1.0, 0.0
	for i := last - 1; i >= 0; i-- {
		f, b := sine*e[i], float64(cosine*e[i])
		radius := math.Sqrt(math.FMA(f, f, g*g))
		e[i+1] = radius
		if radius < 1e-140 { // The matrix splits here.
			d[i+1] -= change
			e[i+1], e[last] = 0, 0
			return rotations
		}
		sine, cosine = f/radius, g/radius
		g = d[i+1] - change
		r := math.FMA(d[i]-g, sine, 2*cosine*b)
		change = float64(sine * r)
		d[i+1], g = g+change, math.FMA(cosine, r, -b)
		rotations = append(rotations, cosine, sine)
	}
	d[0] -= change
	e[0], e[last] = g, 0
	return rotations
}

// rotationWidth is the number of columns that the rotate kernel updates.
const rotationWidth = 16

// rotationLog applies rotations of adjacent rows to an identity matrix. It collects many
// sweeps, and applies them to one strip of columns at a time, which stays in cache.
type rotationLog struct {
	strips     []learn.Matrix
	lastRows   []int
	sweeps     [][]float64
	valueCount int
}

func newRotationLog(n int) *rotationLog {
	log := &rotationLog{}
	for i := range n {
		if i%rotationWidth == 0 {
			log.strips = append(log.strips, learn.NewMatrix(n, rotationWidth))
		}
		log.strips[i/rotationWidth].Row(i)[i%rotationWidth] = 1
	}
	return log
}

func (l *rotationLog) recordSweep(ctx context.Context, lastRow int, rotations []float64) {
	const maxValueCount = 1 << 16
	l.lastRows, l.sweeps, l.valueCount = append(l.lastRows, lastRow), append(l.sweeps, rotations), l.valueCount+len(rotations)
	if l.valueCount > maxValueCount {
		l.flush(ctx)
	}
}

func (l *rotationLog) flush(ctx context.Context) {
	runTasks(ctx, len(l.strips), 2*l.valueCount*len(l.strips)*rotationWidth, func(_ *scratchSpace, task int) {
		for k, rotations := range l.sweeps {
			kernels.rotate(l.strips[task].Slice(l.lastRows[k]-len(rotations)/2, l.lastRows[k]+1).Data, rotations)
		}
	})
	l.lastRows, l.sweeps, l.valueCount = l.lastRows[:0], l.sweeps[:0], 0
}

func (l *rotationLog) copyRow(dst []float64, row int) {
	for k, strip := range l.strips {
		copy(dst[k*rotationWidth:], strip.Row(row))
	}
}

// Rank counts the eigenvalues of a positive semidefinite matrix that exceed its rounding error.
func (e Eigen) Rank() int {
	rank := 0
	for rank < len(e.Values) && e.Values[rank] > max(1e-14*math.Sqrt(float64(len(e.Values)))*e.Values[0], 0) {
		rank++
	}
	return rank
}
