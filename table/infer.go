package table

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/table/number"
)

// typeInferrer turns Cells into a Column.
type typeInferrer struct {
	*Cells
	raw   *Raw
	rules Rules
}

// invalidCell is a cell that keeps its column from being numbers or dates.
type invalidCell struct {
	row          int
	problem, fix string
}

// buildColumn returns the column, and a note or an error if it is text against appearances.
func (s typeInferrer) buildColumn() (c *Column, note string, err error) {
	s.clearMissingMarkers()
	stated := true
	var invalid *invalidCell
	switch {
	case s.Kind == Time:
		c = &Column{Name: s.Name, Kind: Time, Values: s.Values}
		if s.isListedIn(s.rules.Text) {
			c = c.AsText()
		}
	case s.isListedIn(s.rules.Text):
	case s.isListedIn(s.rules.Numbers):
		c, note, invalid = s.buildNumberColumn(s.countCellTypes())
	case s.isListedIn(s.rules.Dates):
		c, note, invalid = s.buildTimeColumn(s.buildTextColumn(), true)
	case s.Kind != Text:
		stated = false
		c, note, invalid = s.inferColumn()
	}
	if c == nil {
		c = s.buildTextColumn()
	}
	if invalid == nil {
		return c, note, nil
	}
	where := fmt.Sprintf("row %d", invalid.row+1)
	if s.raw.Where != nil {
		where = fmt.Sprintf("%s (%s)", s.raw.Where(invalid.row), where)
	}
	if !stated && s.isLenient() {
		return c, s.rules.DescribeText("Column %q is read as text, because in %s %s.", s.Name, where, invalid.problem), nil
	}
	if !stated {
		invalid.fix += ", or list the column under `text` or `drop` where the file is loaded"
	}
	return c, "", Errorf("%s, column %q: %s; %s", where, s.Name, invalid.problem, invalid.fix)
}

func (s typeInferrer) isLenient() bool { return s.rules.Lenient != nil && s.rules.Lenient(s.Name) }

// isListedIn reports whether names holds the column's, and not just that of another
// column which differs from it in case.
func (s typeInferrer) isListedIn(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name == s.Name || ContainsName(s.Name, name) && !slices.ContainsFunc(s.raw.Columns, func(c *Cells) bool { return c.Name == name })
	})
}

func (s typeInferrer) decimalMark() byte { return cmp.Or(s.raw.Point, '.') }

// clearMissingMarkers empties the cells that the rules call missing.
func (s typeInferrer) clearMissingMarkers() {
	for _, marker := range s.rules.Missing {
		v, _, isNumber := number.ParseLoosely(marker, '.')
		for i, cell := range s.Values {
			if s.isText(i) && s.Texts[int(cell)] == marker || !s.isText(i) && isNumber && cell == v && s.Kind != Time {
				s.Values[i] = math.NaN()
				if s.Styles != nil {
					s.Styles[i] = 0
				}
			}
		}
	}
}

// inferColumn returns the column that the cells suggest, or nil for text.
func (s typeInferrer) inferColumn() (c *Column, note string, invalid *invalidCell) {
	if len(s.Texts) == 0 {
		return &Column{Name: s.Name, Unit: s.Unit, Values: s.Values, Styles: s.Styles}, "", nil
	}
	n := s.countCellTypes()
	if trained := s.rules.FindTrained(s.Name); trained != nil && trained.Kind == Number && n.words > 0 {
		s.replaceCensored(n) // So that a stray word costs only its own row.
		n = s.countCellTypes()
	}
	switch {
	case s.namesClasses(n):
		return nil, "", nil
	case n.words == 0 && n.numbers == 0 && n.censored == [len(n.censored)]int{} && n.markers > 0 && s.isLenient():
		return nil, "", nil
	case n.words == 0 && n.hasLongInteger && !n.hasFractions:
		return nil, s.rules.DescribeText("Column %q is read as text, to keep every digit of its long integers.", s.Name), nil
	case n.words == 0, n.nearNumbers > 0 && n.numbers > 0, n.nearNumbers == n.words:
		return s.buildNumberColumn(n)
	}
	text := s.buildTextColumn()
	c, note, invalid = s.buildTimeColumn(text, false)
	if c != nil || invalid != nil || n.numbers == 0 {
		return cmp.Or(c, text), note, invalid
	}
	if n.looksLikeNames(text) {
		return text, s.rules.DescribeText("Column %q holds both numbers and words, and is read as text.", s.Name), nil
	}
	return s.buildNumberColumn(n)
}

// parsedText is what one of Texts is as a number.
type parsedText struct {
	value float64
	style number.Style
	// word is set if it is neither a number nor a marker of a missing one, and near
	// if it is plainly meant as a quantity even so.
	word, near bool
	// censoring is set if value is a limit, or is unknown but small.
	censoring censoring
}

// cellTypeCounts counts a column's cells by what they hold.
type cellTypeCounts struct {
	parsedTexts                          []parsedText
	numbers, markers, words, nearNumbers int
	hasFractions, hasLongInteger         bool
	censored                             [trace + 1]int
}

func (s typeInferrer) countCellTypes() cellTypeCounts {
	n := cellTypeCounts{parsedTexts: make([]parsedText, len(s.Texts))}
	point := cmp.Or(s.raw.Point, s.detectDecimalMark())
	for code, text := range s.Texts {
		n.parsedTexts[code] = s.parseText(text, point)
	}
	for i, v := range s.Values {
		if s.isText(i) {
			m := n.parsedTexts[int(v)]
			v = m.value
			switch {
			case m.censoring != notCensored:
				n.censored[m.censoring]++
				continue
			case m.near:
				n.nearNumbers++
				fallthrough
			case m.word:
				n.words++
			case math.IsNaN(v):
				n.markers++
			case math.Abs(v) >= 1e15 && strings.Trim(s.Texts[int(s.Values[i])], "+-0123456789") == "":
				n.hasLongInteger = true
			}
		}
		if !math.IsNaN(v) {
			n.numbers++
			n.hasFractions = n.hasFractions || v != math.Trunc(v)
		}
	}
	return n
}

var spreadsheetErrors = []string{"#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"}

// detectDecimalMark returns the mark that the column's own texts show, or 0. A comma counts
// only if no cell was read with a point.
func (s typeInferrer) detectDecimalMark() byte {
	var mark byte
	for _, text := range s.Texts {
		if _, limit := cutBound(text); strings.ContainsAny(limit, ".,") {
			found := number.Mark(limit)
			if found != 0 && mark != 0 && found != mark {
				return 0
			}
			mark = cmp.Or(mark, found)
		}
	}
	if mark == ',' && slices.ContainsFunc(s.Values, func(v float64) bool { return v-math.Trunc(v) > 0 || v-math.Trunc(v) < 0 }) {
		return 0
	}
	return mark
}

// parseText interprets a text that is not a plain number. point is the decimal mark, or 0 if it is unknown.
func (s typeInferrer) parseText(text string, point byte) parsedText {
	if IsMissingToken(text) {
		return parsedText{value: math.NaN()}
	}
	bound, limit := cutBound(text)
	v, style, ok := number.ParseLoosely(limit, cmp.Or(point, '.'))
	if ok && (point != 0 || !strings.Contains(limit, ",") || number.Mark(limit) == '.') {
		return parsedText{value: v, style: style, censoring: bound}
	}
	if ContainsName(text, s.rules.BelowLimit...) {
		return parsedText{censoring: undetected}
	} else if word := classifyCensoredWord(text); word != notCensored {
		return parsedText{censoring: word}
	}
	m := parsedText{value: math.NaN(), word: true}
	m.near = slices.Contains(spreadsheetErrors, text)
	if m.near {
		return m
	}
	bare := strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(limit, "%"), "％"))
	if bare != text || strings.ContainsAny(text, ".,") {
		_, _, point := number.ParseLoosely(bare, '.')
		_, _, comma := number.ParseLoosely(bare, ',')
		m.near = point || comma
	}
	return m
}

// looksLikeNames tells a column of names or classes, some of which are numbers, from
// a column of numbers with stray words in it.
func (n cellTypeCounts) looksLikeNames(text *Column) bool {
	numbers := 0
	for _, level := range text.Levels {
		if _, _, ok := number.ParseLoosely(level, '.'); ok {
			numbers++
		}
	}
	mostlyWords := n.words > n.numbers && 2*numbers <= len(text.Levels)
	fewClasses := numbers <= maxClasses && n.numbers >= 3*numbers && n.words >= max(3, n.numbers/9)
	return mostlyWords || fewClasses
}

// buildNumberColumn returns a Number column, or the first cell that is no number.
func (s typeInferrer) buildNumberColumn(n cellTypeCounts) (*Column, string, *invalidCell) {
	for i, v := range s.Values {
		if n.words > 0 && s.isText(i) && n.parsedTexts[int(v)].word {
			return nil, "", s.describeNonNumber(i, s.Texts[int(v)], n)
		}
	}
	note, styled := s.replaceCensored(n), false
	for i, style := range s.Styles {
		if style == number.Reserved {
			m := n.parsedTexts[int(s.Values[i])]
			s.Values[i], s.Styles[i] = m.value, m.style
		}
		styled = styled || s.Styles[i] != 0
	}
	c := &Column{Name: s.Name, Unit: s.Unit, Values: s.Values}
	if styled {
		c.Styles = s.Styles
	}
	return c, note, nil
}

func (s typeInferrer) describeNonNumber(row int, text string, n cellTypeCounts) *invalidCell {
	invalid := &invalidCell{row, fmt.Sprintf("%.60q is not a number", text), fmt.Sprintf("correct it, say `missing: [%.60q]` to read it as missing", text)}
	_, _, point := number.ParseLoosely(text, '.')
	_, _, comma := number.ParseLoosely(text, ',')
	switch {
	case point || comma:
		invalid.problem = fmt.Sprintf("%q is a number under one decimal mark or the other, and the file does not show which", text)
		invalid.fix = "use one mark throughout and say `decimal: point` or `decimal: comma`"
	case MayMeanUndetected(text):
		invalid.fix = fmt.Sprintf("say `below_limit: [%[1]q]` if it means not detected, `missing: [%[1]q]` if it means not determined", text)
	case strings.HasSuffix(text, "%"):
		invalid.fix = "save the column as plain numbers"
	case row == 0 && n.words == 1 && n.nearNumbers == 0:
		invalid.fix += ", say `units: true` if that row holds units"
	}
	if n.words > 1 {
		invalid.problem += fmt.Sprintf(" (the first of %d such cells)", n.words)
	}
	return invalid
}

// buildTextColumn returns a Text column, with levels in order of first appearance.
func (s typeInferrer) buildTextColumn() *Column {
	out := Cells{Values: make([]float64, len(s.Values)), Texts: make([]string, 0, len(s.Texts)), codes: make(map[string]float64, len(s.Texts))}
	known := make([]float64, len(s.Texts)) // One more than each text's new code.
	var scratch []byte
	for i, v := range s.Values {
		switch {
		case s.isText(i):
			if known[int(v)] == 0 {
				code, ok := out.codes[s.Texts[int(v)]]
				if !ok {
					code = out.newCode(s.Texts[int(v)])
				}
				known[int(v)] = 1 + code
			}
			v = known[int(v)] - 1
		case !math.IsNaN(v):
			var style number.Style
			if s.Styles != nil {
				style = s.Styles[i]
			}
			scratch = style.Append(scratch[:0], v)
			if at := bytes.IndexByte(scratch, '.'); at >= 0 {
				scratch[at] = s.decimalMark()
			}
			v = out.Code(scratch)
		}
		out.Values[i] = v
	}
	return &Column{Name: s.Name, Unit: s.Unit, Kind: Text, Values: out.Values, Levels: out.Texts}
}
