package boost

import (
	"math"
	"testing"
)

func TestApproximateExpHasNineDigits(t *testing.T) {
	for x := 0.0; x > -700; x -= 0.0137 {
		if actual, expected := approximateExp(x), math.Exp(x); !(math.Abs(actual/expected-1) < 1e-9) {
			t.Fatalf("approximateExp(%v) = %v, expected %v", x, actual, expected)
		}
	}
	if approximateExp(0) != 1 || approximateExp(math.Inf(-1)) != 0 {
		t.Errorf("approximateExp is %v at 0 and %v at -Inf", approximateExp(0), approximateExp(math.Inf(-1)))
	}
}
