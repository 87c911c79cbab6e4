package dataset

import (
	"regexp"

	"assay/table"
	"assay/table/unit"
)

// timeName matches the name of a numeric column that counts time.
var timeName = regexp.MustCompile(`(?i)time|date|year|month|week|hour|day|(^|[^a-z])(t|yr|doy|jd|mjd|epoch|sec|seconds?|minutes?)($|[^a-z])|时|日|年|月|周|天`)

// IsTimeOrder reports whether an order runs along time, and not along depth or distance. stated
// is the option `along`. Without it the column's kind decides, then its unit, then its name.
func IsTimeOrder(order *table.Column, stated string) bool {
	switch {
	case order != nil && order.Kind == table.Time:
		return true
	case stated != "" || order == nil:
		return stated == "time"
	case unit.IsStated(order.Unit):
		if _, err := unit.FindConversion(order.Unit, "m"); err == nil {
			return false
		}
	}
	return unit.IsTime(order.Unit) || timeName.MatchString(order.Name)
}
