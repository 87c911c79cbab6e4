package las

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"assay/table"
)

// completeWellItems returns the ~Well section: the items that describe the index, the input's
// other items, and any required ones that it lacks.
func completeWellItems(input []table.HeaderItem, index *table.Column, null, defaultWell string) []table.HeaderItem {
	first, last := null, null
	if n := index.Len(); n > 0 {
		first, last = strconv.FormatFloat(index.Values[0], 'f', -1, 64), strconv.FormatFloat(index.Values[n-1], 'f', -1, 64)
	}
	items := []table.HeaderItem{
		{Mnemonic: "STRT", Unit: index.Unit, Value: first, Description: "START"},
		{Mnemonic: "STOP", Unit: index.Unit, Value: last, Description: "STOP"},
		{Mnemonic: "STEP", Unit: index.Unit, Value: formatStep(index.Values), Description: "STEP"},
		{Mnemonic: "NULL", Value: null, Description: "NULL VALUE"},
	}
	for _, it := range input {
		if !slices.Contains(indexMnemonics, strings.ToUpper(it.Mnemonic)) {
			items = append(items, it)
		}
	}
	for _, required := range requiredWellItems {
		if findItem(items, required.Mnemonic) < 0 {
			items = append(items, required)
		}
	}
	if well := &items[findItem(items, "WELL")]; well.Value == "" {
		well.Value = escapeText(defaultWell)
	}
	return items
}

func findItem(items []table.HeaderItem, mnemonic string) int {
	return slices.IndexFunc(items, func(it table.HeaderItem) bool { return strings.EqualFold(it.Mnemonic, mnemonic) })
}

// describeCurves returns the ~Curve section. A column of the input keeps its API code and description.
func describeCurves(input []table.HeaderItem, columns, curves []*table.Column) []table.HeaderItem {
	byMnemonic := make(map[string]table.HeaderItem, len(input))
	for _, it := range input {
		byMnemonic[it.Mnemonic] = it
	}
	items := make([]table.HeaderItem, len(curves))
	for j, curve := range curves {
		it, ok := byMnemonic[columns[j].Name]
		if !ok {
			it.Description = columns[j].Name
		} else if it.Unit != curve.Unit {
			it.Value = ""
		}
		items[j] = table.HeaderItem{Mnemonic: curve.Name, Unit: curve.Unit, Value: escapeText(it.Value), Description: escapeText(it.Description)}
	}
	return items
}

// formatHeader returns every section up to the data. Values that are copied from an input
// are not escaped, so a byte order mark declares UTF-8 if they need it.
func formatHeader(header table.Header) string {
	var b strings.Builder
	writeSection := func(title string, items ...table.HeaderItem) {
		b.WriteString(title + newline)
		for _, it := range items {
			if mnemonic := formatMnemonic(it.Mnemonic); mnemonic != "" {
				description := strings.ReplaceAll(collapseSpaces(it.Description), ":", " ") // The last colon ends the value.
				fmt.Fprintf(&b, " %-20s %-20s : %s%s", mnemonic+"."+formatUnit(it.Unit), collapseSpaces(it.Value), description, newline)
			}
		}
	}
	writeSection("~Version",
		table.HeaderItem{Mnemonic: "VERS", Value: "2.0", Description: "CWLS LOG ASCII STANDARD - VERSION 2.0"},
		table.HeaderItem{Mnemonic: "WRAP", Value: "NO", Description: "ONE LINE PER DEPTH STEP"})
	writeSection("~Well", header.Well...)
	writeSection("~Curve", header.Curves...)
	if len(header.Parameters) > 0 {
		writeSection("~Parameter", header.Parameters...)
	}
	if len(header.Other) > 0 {
		writeSection("~Other")
		for _, line := range header.Other {
			b.WriteString(" " + strings.TrimLeft(collapseSpaces(line), "~") + newline)
		}
	}
	writeSection("~ASCII")
	text := strings.ToValidUTF8(b.String(), "?")
	if !isASCII(text) {
		return "\uFEFF" + text
	}
	return text
}

// formatStep returns the spacing of the index, or 0 if it is uneven.
func formatStep(index []float64) string {
	if len(index) < 2 {
		return "0"
	}
	mean := (index[len(index)-1] - index[0]) / float64(len(index)-1)
	for i, v := range index[1:] {
		if math.Abs(v-index[i]-mean) > 1e-6*math.Abs(mean) {
			return "0"
		}
	}
	return strconv.FormatFloat(math.Round(mean*1e9)/1e9, 'f', -1, 64)
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

var symbolReplacer = strings.NewReplacer("μ", "u", "Ω", "ohm", "°", "deg", "·", ".", "−", "-")

// transliterate replaces symbols, superscripts and accented letters with ASCII ones.
func transliterate(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, symbolReplacer.Replace(norm.NFKD.String(text)))
}

// formatMnemonic returns name as a valid mnemonic, or "" if it has no ASCII form.
func formatMnemonic(name string) string {
	name = transliterate(name)
	if !isASCII(name) {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r >= '~' || strings.ContainsRune(".:#", r) {
			return '_'
		}
		return r
	}, name)
}

func formatUnit(unit string) string {
	return strings.NewReplacer(" ", "", ":", "_").Replace(escapeText(transliterate(unit)))
}

// escapeText returns text on one line, with \uXXXX for each character that is not ASCII.
func escapeText(text string) string {
	var b strings.Builder
	for _, r := range collapseSpaces(text) {
		if r <= unicode.MaxASCII {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// collapseSpaces replaces each run of white space and control characters with one space.
func collapseSpaces(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
