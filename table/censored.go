package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// censoring is the way in which a cell bounds its value, in place of stating it.
type censoring uint8

const (
	notCensored censoring = iota
	belowLimit            // <0.01
	aboveLimit            // >1000
	undetected            // Below a limit that the cell does not state.
	trace                 // Precipitation too small to measure.
)

var (
	// undetectedWords leaves out ND and n.d., which also mean "not determined".
	undetectedWords = []string{
		"bdl", "b.d.l.", "b.d.l", "b.d.", "b.d", "bld",
		"not detected", "non-detect", "nondetect", "below detection", "below detection limit", "未检出", "低于检出限", "<检出限",
	}
	// unstatedLimitPattern matches the abbreviation of a limit, as in <LOD, <LOR and <d.l.
	unstatedLimitPattern = regexp.MustCompile(`^<([a-z]\.?){1,3}[dlqr]\.?$`)
	// qualifiedLimitPatterns match a limit with a laboratory's mark: 0.004L in China, 0.5 U in the USA, ND(0.01).
	qualifiedLimitPatterns = []*regexp.Regexp{
		regexp.MustCompile(`^(0[.,]\d+) ?L$`),
		regexp.MustCompile(`^<? ?([\d.,]+) UJ?$`),
		regexp.MustCompile(`^(?:ND|未检出) ?[(（<＜]+ ?([\d.,]+)[)）]?$`),
	}
	traceWords = []string{"T", "tr", "tr.", "trace", "微量", "痕量"}
)

// cutBound splits text such as <0.01 or >=1000 into its censoring and its limit.
func cutBound(text string) (censoring, string) {
	if limit := findQualifiedLimit(text); limit != "" {
		return belowLimit, limit
	}
	for _, prefix := range []string{"<", "≤", "＜", "⩽", "﹤"} {
		if limit, found := strings.CutPrefix(text, prefix); found {
			return belowLimit, strings.TrimLeft(limit, "= ")
		}
	}
	for _, prefix := range []string{">", "≥", "＞", "⩾", "﹥"} {
		if limit, found := strings.CutPrefix(text, prefix); found {
			return aboveLimit, strings.TrimLeft(limit, "= ")
		}
	}
	return notCensored, text
}

// findQualifiedLimit returns the limit in text such as 0.004L, or "".
func findQualifiedLimit(text string) string {
	if !strings.ContainsAny(text, "LUN未") {
		return ""
	}
	for _, pattern := range qualifiedLimitPatterns {
		if match := pattern.FindStringSubmatch(text); match != nil {
			return match[1]
		}
	}
	return ""
}

// classifyCensoredWord returns the censoring of a word such as BDL or T.
func classifyCensoredWord(text string) censoring {
	if len(text) > 24 || text == "" || text[len(text)-1]-'0' <= 9 {
		return notCensored
	}
	folded := strings.Replace(strings.ToLower(width.Fold.String(text)), "< ", "<", 1)
	switch {
	case slices.Contains(undetectedWords, folded), unstatedLimitPattern.MatchString(folded):
		return undetected
	case ContainsName(folded, traceWords...):
		return trace
	}
	return notCensored
}

// IsCensored reports whether a column of numbers accepts text as a bound on a value, as
// it does <0.01, >1000, BDL and T.
func IsCensored(text string) bool {
	s := typeInferrer{raw: &Raw{}}
	return s.parseText(text, '.').censoring != notCensored || s.parseText(text, ',').censoring != notCensored
}

// MayMeanUndetected reports whether text is an abbreviation of both "not detected" and
// "not determined".
func MayMeanUndetected(text string) bool { return ContainsName(text, "nd", "n.d.", "n.d", "n/d") }

// namesClasses reports whether a column's censored cells are better read as class names,
// as in "<30, >30", "T" alone, "1, 2, 3, >3" or "1, 2, Tr".
func (s typeInferrer) namesClasses(n cellTypeCounts) bool {
	below, above := n.censored[belowLimit]+n.censored[undetected], n.censored[aboveLimit]
	switch trained := s.rules.FindTrained(s.Name); {
	case below+above+n.censored[trace] == 0:
		return false
	case ContainsName(s.Name, s.rules.Keys...):
		return true
	case trained != nil:
		return trained.Kind == Text
	case n.numbers == 0:
		// Among no plain numbers, 0.5L and 0.2L are volumes.
		return above > 0 || below == 0 || slices.ContainsFunc(s.Texts, func(text string) bool { return strings.HasPrefix(text, "0") })
	case below > 0 || n.hasFractions:
		return false
	}
	const maxClassCode = 10
	minClassCode := 0.0
	if n.censored[trace] > 0 { // Precipitation is often 0.
		minClassCode = 1
	}
	for i, v := range s.Values {
		if s.isText(i) {
			m := n.parsedTexts[int(v)]
			if m.censoring == trace {
				continue
			}
			v = m.value
		}
		if v < minClassCode || v > maxClassCode {
			return false
		}
	}
	return n.numbers >= maxClassCode
}

// replaceCensored turns the censored cells into numbers, and returns a note if there are any.
func (s typeInferrer) replaceCensored(n cellTypeCounts) string {
	if n.censored == [len(n.censored)]int{} {
		return ""
	}
	fraction := map[string]float64{"": 0.5, "half": 0.5, "limit": 1, "zero": 0}[s.rules.Censored]
	undetectedValue := s.estimateUndetected(n, fraction)
	var examples [len(n.censored)]string
	for i, code := range s.Values {
		if !s.isText(i) || n.parsedTexts[int(code)].censoring == notCensored {
			continue
		}
		m := n.parsedTexts[int(code)]
		switch {
		case m.censoring == belowLimit && m.value > 0:
			m.value *= fraction
		case m.censoring == undetected:
			m.value = undetectedValue
		}
		s.Values[i], s.Styles[i] = m.value, 0
		if examples[m.censoring] == "" {
			examples[m.censoring] = fmt.Sprintf("%q is read as %s", s.Texts[int(code)], FormatNumber(m.value))
		}
	}
	total := 0
	for _, count := range n.censored {
		total += count
	}
	return fmt.Sprintf("Column %q has a limit or a trace in %d of %d cells: %s. `censored` sets the rule below a limit, now %s.", s.Name, total, len(s.Values),
		strings.Join(slices.DeleteFunc(examples[:], func(example string) bool { return example == "" }), ", "), cmp.Or(s.rules.Censored, "half"))
}

// estimateUndetected returns the value for a cell below an unstated limit. The limit is
// taken to be the column's least positive value or stated limit.
func (s typeInferrer) estimateUndetected(n cellTypeCounts, fraction float64) float64 {
	if trained := s.rules.FindTrained(s.Name); trained != nil && trained.Min < trained.Max {
		return max(trained.Min, 0)
	}
	limit := math.Inf(1)
	for i, v := range s.Values {
		if s.isText(i) {
			v = n.parsedTexts[int(v)].value
		}
		if v > 0 {
			limit = min(limit, v)
		}
	}
	if math.IsInf(limit, 1) {
		return 0
	}
	return limit * fraction
}
