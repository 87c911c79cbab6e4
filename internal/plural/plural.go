// Package plural formats a count with its noun.
package plural

import "strconv"

// Count returns "1 trial" or "2 trials".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
