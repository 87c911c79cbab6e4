package neighbor

import "math"

// Distance returns the Euclidean distance, with the bits that a search gives it.
func Distance(a, b []float64) float64 { return math.Sqrt(squaredDistance(a, b)) }

// squaredDistance defines the results. Column j goes to partial sum j mod 4, and
// the conversions forbid fusing a product with a sum.
func squaredDistance(a, b []float64) float64 {
	var s0, s1, s2, s3 float64
	b = b[:len(a)]
	j := 0
	for ; j < len(a)-3; j += 4 {
		d0, d1, d2, d3 := a[j]-b[j], a[j+1]-b[j+1], a[j+2]-b[j+2], a[j+3]-b[j+3]
		s0, s1, s2, s3 = s0+float64(d0*d0), s1+float64(d1*d1), s2+float64(d2*d2), s3+float64(d3*d3)
	}
	switch len(a) - j {
	case 3:
		d := a[j+2] - b[j+2]
		s2 += float64(d * d)
		fallthrough
	case 2:
		d := a[j+1] - b[j+1]
		s1 += float64(d * d)
		fallthrough
	case 1:
		d := a[j] - b[j]
		s0 += float64(d * d)
	}
	return (s0 + s1) + (s2 + s3)
}

// squaredDistance4 is squaredDistance in a form that the compiler inlines.
func squaredDistance4(a, b *[4]float64) float64 {
	d0, d1, d2, d3 := a[0]-b[0], a[1]-b[1], a[2]-b[2], a[3]-b[3]
	return (float64(d0*d0) + float64(d1*d1)) + (float64(d2*d2) + float64(d3*d3))
}
