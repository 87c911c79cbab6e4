package analysis

import (
	"math"
	"strconv"
	"strings"

	"assay/learn/vec"
	"assay/runner/config"
)

// Format returns a number for people to read: four decimals below 1, and about
// four digits otherwise.
func Format(v float64) string {
	switch a := math.Abs(v); {
	case math.IsNaN(v):
		return "undefined"
	case a < 1e15 && (v == math.Trunc(v) || a >= 1000):
		return strconv.FormatFloat(v+0, 'f', 0, 64)
	case a < 5e-5 || a >= 1e15:
		return strconv.FormatFloat(v, 'g', 2, 64)
	case a < 1:
		return strconv.FormatFloat(v, 'f', 4, 64)
	default:
		return strconv.FormatFloat(v, 'f', 3-int(vec.Log10(a)), 64)
	}
}

// formatAxisValue returns a value of an axis. A bare number gets the axis's last word before it.
func formatAxisValue(axis, value string) string {
	if _, err := config.ParseNumber(value); err != nil {
		return value
	}
	return axis[strings.LastIndexByte(axis, '.')+1:] + " " + value
}

// FormatInterval returns an interval in brackets, or "" if there is none.
func FormatInterval(low, high float64) string {
	if math.IsNaN(low) {
		return ""
	}
	return "[" + Format(low) + ", " + Format(high) + "]"
}

// FormatP returns a p-value with its relation, as in "= 0.012", or "" if there is none.
func FormatP(p float64) string {
	switch {
	case math.IsNaN(p):
		return ""
	case p < 0.001:
		return "< 0.001"
	}
	return "= " + strconv.FormatFloat(p, 'f', 3, 64)
}

// String returns the mean, with the standard deviation if the values differ.
func (s *Series) String() string {
	if s.N < 2 || !(s.SD > 0) {
		return Format(s.Mean)
	}
	return Format(s.Mean) + " ± " + Format(s.SD)
}
