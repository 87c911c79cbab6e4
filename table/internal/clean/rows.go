package clean

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"assay/table"
	"assay/table/number"
)

var footnotePattern = regexp.MustCompile(`(?i)^(#+(\s|$)|\*+\s*\pL|©|((data )?sources?|notes?|remarks?|comments?|footnotes?|references?|units?|legend|` +
	`(prepared|checked|approved|generated|exported|downloaded)( by| on| at)?|quelle|fuente|` +
	`(数据|资料)?来源|[备附]?注|说明|单位|(制表|填表|审核|校对|校核|分析)人?)\s*\d?\s*[:：])`)

// IsFootnote reports whether text starts as a comment or a source line does.
func IsFootnote(text string) bool {
	return text != "" && text[0]-'0' > 9 && strings.ContainsAny(text, "#*:：©") && footnotePattern.MatchString(text)
}

// IsSentence reports whether text is too long for a name.
func IsSentence(text string) bool {
	hanCount := 0
	for _, r := range text {
		if unicode.Is(unicode.Han, r) {
			hanCount++
		}
	}
	return hanCount >= 10 || len(strings.Fields(text)) >= 5
}

// getText returns cell i if it is text, and else "".
func getText(c *table.Cells, i int) string {
	if c.Styles == nil || c.Styles[i] != number.Reserved {
		return ""
	}
	return c.Texts[int(c.Values[i])]
}

// findRows returns the rows of a column whose text satisfies matches.
func findRows(c *table.Cells, matches func(text string) bool) (rows []int) {
	if c.Styles == nil || !slices.ContainsFunc(c.Texts, matches) {
		return nil
	}
	isMatch := make([]bool, len(c.Texts))
	for k, text := range c.Texts {
		isMatch[k] = matches(text)
	}
	for i, style := range c.Styles {
		if style == number.Reserved && isMatch[int(c.Values[i])] {
			rows = append(rows, i)
		}
	}
	return rows
}

// rowFilter collects the rows of a table that are not samples.
type rowFilter struct {
	*table.Raw
	rules    *table.Rules
	rowCount int
	// dropped maps each such row to the text that shows it.
	dropped map[int]string
}

// DropNonDataRows removes footnotes, repeated headers, and rows such as totals that
// summarize other rows. It returns an error for a row that could also be a sample.
func DropNonDataRows(raw *table.Raw, rules *table.Rules) error {
	if len(raw.Columns) < 2 {
		return nil
	}
	f := rowFilter{raw, rules, len(raw.Columns[0].Values), map[int]string{}}
	f.markFootnotes()
	f.markRepeatedHeaders()
	footnotes := maps.Clone(f.dropped)
	if rules.Totals != "keep" {
		if err := f.markSummaries(); err != nil {
			return err
		}
		f.markUnlabelledTotal()
	}
	summaries := maps.Clone(f.dropped)
	maps.DeleteFunc(summaries, func(row int, _ string) bool { return footnotes[row] != "" })
	f.addNote(summaries, "Rows that summarize others are left out: %s. `totals: keep` reads them as samples.")
	f.addNote(footnotes, "Notes and repeated headers are left out: %s.")
	f.deleteRows()
	return nil
}

func (f *rowFilter) locateRow(row int) string {
	if f.Where == nil {
		return fmt.Sprintf("row %d", row+1)
	}
	return f.Where(row)
}

func (f *rowFilter) addNote(rows map[int]string, format string) {
	const maxShown = 4
	var items []string
	for _, row := range slices.Sorted(maps.Keys(rows))[:min(len(rows), maxShown)] {
		items = append(items, fmt.Sprintf("%s (%.40q)", f.locateRow(row), rows[row]))
	}
	if len(rows) > maxShown {
		items = append(items, fmt.Sprintf("and %d more", len(rows)-maxShown))
	}
	if items != nil {
		f.Notes = append(f.Notes, fmt.Sprintf(format, strings.Join(items, ", ")))
	}
}

// describeRow returns the index of a row's first filled cell, and its counts of filled and numeric cells.
func (f *rowFilter) describeRow(row int) (first, filledCount, numberCount int) {
	first = -1
	for j, c := range slices.Backward(f.Columns) {
		if !math.IsNaN(c.Values[row]) {
			first, filledCount = j, filledCount+1
			if getText(c, row) == "" {
				numberCount++
			}
		}
	}
	return first, filledCount, numberCount
}

func (f *rowFilter) markFootnotes() {
	for j, c := range f.Columns {
		for _, row := range findRows(c, IsFootnote) {
			_, _, usualNumbers := f.describeRow(0)
			if first, filled, numbers := f.describeRow(row); first == j && numbers == 0 && (usualNumbers > 0 || 2*filled <= len(f.Columns)) {
				f.dropped[row] = getText(c, row)
			}
		}
	}
	// Below the table, a text alone in its row is a note too, unless it could be a sample's name.
	var loneRows []int
	for row := f.rowCount - 1; row > 0; row-- {
		_, filled, _ := f.describeRow(row)
		if filled != 1 && f.dropped[row] == "" {
			break
		}
		loneRows = append(loneRows, row)
	}
	isProse := func(text string) bool {
		return IsSentence(text) || strings.Contains(text, ": ") || strings.Contains(text, "：")
	}
	followsHeading := false
	for _, row := range slices.Backward(loneRows) {
		first, _, _ := f.describeRow(row)
		text := getText(f.Columns[first], row)
		followsHeading = followsHeading || text != "" && IsFootnote(text+":") // As in "Notes".
		if text != "" && (followsHeading || isProse(text) && !isProse(getText(f.Columns[first], 0))) {
			f.dropped[row] = text
		}
	}
}

// markRepeatedHeaders finds the header lines of files that were joined end to end.
func (f *rowFilter) markRepeatedHeaders() {
	last := f.Columns[len(f.Columns)-1]
	for _, row := range findRows(last, func(text string) bool { return text == last.Name }) {
		if !slices.ContainsFunc(f.Columns, func(c *table.Cells) bool { return getText(c, row) != c.Name }) {
			f.dropped[row] = last.Name
		}
	}
}

func (f *rowFilter) deleteRows() {
	if len(f.dropped) == 0 {
		return
	}
	rows := slices.Sorted(maps.Keys(f.dropped))
	for _, c := range f.Columns {
		c.Values = deleteIndexes(c.Values, rows)
		if c.Styles != nil {
			c.Styles = deleteIndexes(c.Styles, rows)
		}
	}
	if locate := f.Where; locate != nil {
		f.Where = func(row int) string {
			for _, dropped := range rows {
				if dropped <= row {
					row++
				}
			}
			return locate(row)
		}
	}
}

// deleteIndexes removes the elements at sorted indexes, in place.
func deleteIndexes[T any](values []T, indexes []int) []T {
	kept := values[:indexes[0]]
	for k, i := range indexes {
		end := len(values)
		if k+1 < len(indexes) {
			end = indexes[k+1]
		}
		kept = append(kept, values[i+1:end]...)
	}
	return kept
}
