package tree

import (
	"math"

	"assay/learn/vec"
)

// quadrature is a Gauss-Legendre rule on [0, 1].
type quadrature struct{ points, weights []float64 }

// newQuadrature finds the roots of the Legendre polynomial of degree size by Newton's method.
func newQuadrature(size int) quadrature {
	const iterationCount = 6 // The error starts below 0.02, and is squared each time.
	rule, n := quadrature{make([]float64, size), make([]float64, size)}, float64(size)
	for i := range size {
		x, slope := vec.Cos(math.Pi*(float64(i)+0.75)/(n+0.5)), 0.0
		for range iterationCount {
			previous, value := 1.0, x
			for k := 1.0; k < n; k++ {
				previous, value = value, (float64((2*k+1)*x*value)-float64(k*previous))/(k+1)
			}
			slope = n * (previous - float64(x*value)) / ((1 - x) * (1 + x))
			x -= value / slope
		}
		rule.points[i], rule.weights[i] = (1+x)/2, 1/((1-x)*(1+x)*slope*slope)
	}
	return rule
}
