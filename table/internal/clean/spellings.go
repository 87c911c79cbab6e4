package clean

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"assay/table"
)

// maxCategories is the level count above which a column is taken for names or free text.
const maxCategories = 10_000

// missingLabels are matched exactly, since Na is sodium and Nan is a name.
var missingLabels = []string{
	"N/A", "n/a", "N/a", "#N/A", "#n/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NAN", "NaT", "NULL", "null", "?", "#VALUE!", "#REF!",
}

// normalizeSeparators removes the spaces that align Chinese words, and writes a space for a
// dash or an underscore that joins two words.
func normalizeSeparators(text string) string {
	runes := []rune(text)
	normalized := make([]rune, 0, len(runes))
	for i, r := range runes {
		isBetween := func(classes ...*unicode.RangeTable) bool {
			return i > 0 && i+1 < len(runes) && unicode.In(runes[i-1], classes...) && unicode.In(runes[i+1], classes...)
		}
		switch {
		case r == ' ' && isBetween(unicode.Han):
		case (r == '_' || unicode.Is(unicode.Dash, r)) && isBetween(unicode.Letter, unicode.Digit):
			normalized = append(normalized, ' ')
		default:
			normalized = append(normalized, r)
		}
	}
	return string(normalized)
}

// normalizeSpelling removes differences of width, composition, separators and final punctuation.
func normalizeSpelling(text string) string {
	text = normalizeSeparators(strings.Join(strings.Fields(norm.NFC.String(width.Fold.String(text))), " "))
	if trimmed := strings.TrimRight(text, ".。,; "); trimmed != "" {
		return trimmed
	}
	return text
}

// makeSpellingKey returns a key that the spellings of one category share. Case is kept in
// symbols of one or two letters, where it carries meaning: Co and CO, Sm and SM, Aa and aa.
func makeSpellingKey(text string) string {
	text = normalizeSpelling(text)
	lower := strings.ToLower(text)
	isSymbol := len([]rune(text)) <= 2 && !strings.ContainsFunc(text, unicode.IsDigit)
	if isSymbol && !slices.Contains([]string{"y", "n", "no", "ok"}, lower) {
		return text
	}
	return lower
}

// isMissingLabel reports whether level stands for a missing value among levels.
func isMissingLabel(level string, levels []string) bool {
	if level != "NA" {
		return slices.Contains(missingLabels, width.Fold.String(level))
	}
	// Among two-letter codes such as EU and AS, NA is one more.
	codeCount := 0
	for _, other := range levels {
		if len(other) == 2 && unicode.IsUpper(rune(other[0])) && unicode.IsUpper(rune(other[1])) {
			codeCount++
		}
	}
	return codeCount < 2 || 2*codeCount <= len(levels)
}

// MergeSpellings gives each category of a Text column one spelling, and makes labels such
// as N/A missing, in place. The spelling is the training data's, or else the most frequent.
func MergeSpellings(c *table.Column, rules *table.Rules) (notes []string) {
	if c.Kind != table.Text || len(c.Levels) > maxCategories || rules.IsVerbatim(c.Name) {
		return nil
	}
	var trainedLevels []string
	if trained := rules.FindTrained(c.Name); trained != nil {
		trainedLevels = trained.Levels
	}
	spellings := chooseSpellings(c, trainedLevels)
	var merged, cleared []string
	for k, level := range c.Levels {
		if spellings[k] == "" {
			cleared = append(cleared, fmt.Sprintf("%q", level))
		} else if spellings[k] != level {
			merged = append(merged, fmt.Sprintf("%q as %q", level, spellings[k]))
		}
	}
	if merged == nil && cleared == nil {
		return nil
	}
	recoded := table.Strings(c.Name, spellings)
	for i, code := range c.Values {
		if !math.IsNaN(code) {
			c.Values[i] = recoded.Values[int(code)]
		}
	}
	c.Levels = recoded.Levels
	const maxShown = 8
	if len(merged) > maxShown {
		merged = append(merged[:maxShown], fmt.Sprintf("and %d more", len(merged)-maxShown))
	}
	if merged != nil {
		notes = append(notes, fmt.Sprintf("Column %q has variant spellings, which are merged: %s. List it under `verbatim` to keep them apart.", c.Name, strings.Join(merged, ", ")))
	}
	if cleared != nil {
		notes = append(notes, fmt.Sprintf("In column %q, %s is read as missing. List the column under `verbatim` to keep such values.", c.Name, strings.Join(cleared, " or ")))
	}
	return notes
}

// chooseSpellings returns the replacement of each level, which is empty for a missing label.
func chooseSpellings(c *table.Column, trainedLevels []string) []string {
	counts := make([]int, len(c.Levels))
	for _, code := range c.Values {
		if !math.IsNaN(code) {
			counts[int(code)]++
		}
	}
	type candidate struct {
		spelling string
		count    int
	}
	best, isTrained := map[string]candidate{}, map[string]bool{}
	for _, level := range slices.Backward(trainedLevels) {
		best[makeSpellingKey(level)], isTrained[level] = candidate{level, math.MaxInt}, true
	}
	spellings := make([]string, len(c.Levels))
	for k, level := range c.Levels {
		if key := makeSpellingKey(level); isTrained[level] || !isMissingLabel(level, c.Levels) {
			spellings[k] = key
			if current, found := best[key]; !found || counts[k] > current.count {
				best[key] = candidate{level, counts[k]}
			}
		}
	}
	for k, level := range c.Levels {
		if isTrained[level] {
			spellings[k] = level
		} else if spellings[k] != "" {
			spellings[k] = best[spellings[k]].spelling
		}
	}
	return spellings
}
