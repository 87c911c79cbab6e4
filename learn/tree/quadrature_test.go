package tree

import (
	"math"
	"testing"
)

// Only the Gauss-Legendre rule integrates every power below twice its size.
func TestQuadratureIntegratesPowers(t *testing.T) {
	for _, size := range []int{1, 2, 3, 8, 21, 150} {
		rule := newQuadrature(size)
		for power := 0.0; power < float64(2*size); power++ {
			sum := 0.0
			for i, x := range rule.points {
				sum += rule.weights[i] * math.Pow(x, power)
			}
			if !(math.Abs(sum*(power+1)-1) < 1e-12) {
				t.Fatalf("%d points integrate x**%v to %v, expected %v", size, power, sum, 1/(power+1))
			}
		}
	}
}
