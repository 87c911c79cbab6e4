package split

import (
	"fmt"
	"math"

	"assay/runner/config"
)

// amount is a count or a fraction. It is text because 1 and 100% differ.
type amount string

func (a amount) parse() (v float64, fraction bool, err error) {
	if v, err = config.ParseNumber(string(a)); err != nil {
		return 0, false, err
	}
	fraction = config.IsFraction(string(a), v)
	if v <= 0 || fraction && v > 1 || !fraction && (v != math.Trunc(v) || v > math.MaxInt32) {
		return 0, false, fmt.Errorf("%s is neither a count such as 20 nor a fraction such as 0.25 or 25%%", a)
	}
	return v, fraction, nil
}

// resolveCount returns the amount out of n. A fraction is raised to minimum, but a count is exact.
func (a amount) resolveCount(n, minimum int) int {
	v, fraction, _ := a.parse()
	if fraction {
		return max(minimum, int(math.Round(v*float64(n))))
	}
	return int(v)
}
