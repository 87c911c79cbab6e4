package scoring

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"assay/runner/stage"
)

// indexClass returns the index of class in names, or -1. Numbers match by value, so
// 30000 names the class 30000.0.
func indexClass(names []string, class string) int {
	if i := slices.Index(names, class); i >= 0 {
		return i
	}
	value, err := strconv.ParseFloat(class, 64)
	if err != nil {
		return -1
	}
	return slices.IndexFunc(names, func(name string) bool {
		v, err := strconv.ParseFloat(name, 64)
		return err == nil && v == value
	})
}

// FindClassPositions returns metric.Truth.Positions for classes. order is the value of
// the option at path, and may be nil if there are two classes, or if their names are
// numbers after a common prefix, such as D0 to D4.
func FindClassPositions(path string, order, classes []string) ([]float64, error) {
	positions := make([]float64, len(classes))
	if order != nil {
		for i, class := range classes {
			index := indexClass(order, class)
			if index < 0 {
				return nil, stage.Errorf(path, "the list lacks the class %q; the classes are %s", class, strings.Join(classes, ", "))
			}
			positions[i] = float64(index)
		}
		return positions, nil
	}
	prefix := classes[0][:max(0, strings.IndexFunc(classes[0], func(r rune) bool { return unicode.IsDigit(r) || r == '-' }))]
	for i, class := range classes {
		number, hasPrefix := strings.CutPrefix(class, prefix)
		value, err := strconv.ParseFloat(number, 64)
		switch {
		case hasPrefix && err == nil:
			positions[i] = value
		case len(classes) <= 2:
			return nil, nil
		default:
			return nil, stage.Errorf(path, "the names of the classes (%s) do not give their order; list them from lowest to highest", strings.Join(classes, ", "))
		}
	}
	return positions, nil
}
