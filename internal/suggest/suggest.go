// Package suggest finds the valid name that a misspelt one was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

// maxListedNames is the most names that a hint spells out.
const maxListedNames = 12

// Hint ends a message about the name unknown. It starts with "; " and gives
// the nearest valid name or, if none is near, the choices.
func Hint(unknown string, valid []string) string {
	if len(valid) == 0 {
		return ""
	}
	nearest, isClose := FindNearest(unknown, valid)
	switch {
	case isClose:
		return FormatSuggestion(nearest)
	case len(valid) > maxListedNames:
		return fmt.Sprintf("; the nearest of the %d choices is %q", len(valid), nearest)
	}
	return "; the choices are " + strings.Join(valid, ", ")
}

// FormatSuggestion returns the suffix of a message that suggests name.
func FormatSuggestion(name string) string { return fmt.Sprintf("; did you mean %q?", name) }

// FindNearest returns the valid name with the least edit distance to unknown, and
// whether that distance is small enough for a typo.
func FindNearest(unknown string, valid []string) (nearest string, isClose bool) {
	unknown = norm.NFKC.String(unknown) // An input method for Chinese may have typed full-width letters.
	minDistance := -1
	for _, name := range valid {
		d := levenshtein.ComputeDistance(strings.ToLower(unknown), strings.ToLower(name))
		if d == 2 && sortRunes(unknown) == sortRunes(name) { // A transposition counts as one edit.
			d = 1
		}
		if minDistance < 0 || d < minDistance {
			nearest, minDistance = name, d
		}
	}
	length := utf8.RuneCountInString(unknown)
	maxDistance := length / 2
	if length <= 4 { // Two edits turn one short name into an unrelated one, such as ROP into RDEP.
		maxDistance = 1
	}
	maxDistance = min(maxDistance, utf8.RuneCountInString(nearest)-1)
	return nearest, minDistance >= 0 && minDistance <= maxDistance
}

func sortRunes(s string) string { return string(slices.Sorted(slices.Values([]rune(s)))) }
