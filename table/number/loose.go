package number

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"
)

// groupedPatterns matches a number whose thousands are separated, for each decimal mark.
var groupedPatterns = map[byte]*regexp.Regexp{
	'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([, '\x{a0}\x{202f}]\d{3})+(\.\d+)?$`),
	',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([. '\x{a0}\x{202f}]\d{3})+(,\d+)?$`),
}

var fortran = strings.NewReplacer("D+", "E+", "D-", "E-", "−", "-")

// ParseLoosely is Parse for the rarer forms, whose spelling may be lost: any count
// of digits, thousands separators, full-width digits, a typeset minus sign, Fortran's
// 1.5D+03, and infinity.
func ParseLoosely(text string, point byte) (v float64, s Style, ok bool) {
	if v, s, ok := Parse([]byte(text), point); ok || text == "" {
		return v, s, ok
	}
	// Most words and dates stop here.
	if c := text[0]; c > '9' && c < 0xe2 && c|0x20 != 'i' || strings.IndexByte(text, ':') >= 0 {
		return 0, 0, false
	}
	text = fortran.Replace(width.Fold.String(text))
	switch strings.ToLower(strings.TrimLeft(text, "+-")) {
	case "inf", "infinity":
		v, err := strconv.ParseFloat(text, 64)
		return v, 0, err == nil
	}
	const allowed = "0123456789+-eE"
	if strings.Trim(text, allowed+"., '\u00a0\u202f") != "" {
		return 0, 0, false
	}
	if len(text) > 4 && groupedPatterns[point].MatchString(text) {
		text = strings.Map(func(r rune) rune {
			if r == rune(point) || strings.ContainsRune(allowed, r) {
				return r
			}
			return -1
		}, text)
	}
	if v, s, ok := Parse([]byte(text), point); ok || strings.Trim(text, allowed+string(point)) != "" {
		return v, s, ok
	}
	v, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if !strings.ContainsAny(text, "eE") {
		s = 1 << widthShift
	}
	return v, s, err == nil
}

// Mark returns the decimal mark that text must have if it is a number. It returns 0
// if text is no number, or is one under both marks, as 12 and 1,234 are.
func Mark(text string) byte {
	_, _, point := ParseLoosely(text, '.')
	_, _, comma := ParseLoosely(text, ',')
	switch {
	case point == comma:
		return 0
	case point:
		return '.'
	}
	return ','
}
