package las

import (
	"bytes"
	"regexp"
	"slices"
)

var (
	decimalComma   = regexp.MustCompile(`\d,\d`)
	thousandsComma = regexp.MustCompile(`\d,\d{3}[.,]\d`)
	quotedText     = regexp.MustCompile(`"[^"]*"`)
)

// detectDelimiter returns the delimiter of a data section whose header declares none, or 0
// for runs of white space. The count of curves tells a delimiter from a decimal comma.
func detectDelimiter(firstLine []byte, curveCount int) byte {
	firstLine = quotedText.ReplaceAll(firstLine, []byte("x"))
	splitsAtSpaces := len(bytes.Fields(firstLine)) == curveCount
	for _, delimiter := range []byte(";,\t") {
		fields := bytes.Split(firstLine, []byte{delimiter})
		if last := len(fields) - 1; last == curveCount && len(bytes.TrimSpace(fields[last])) == 0 {
			fields = fields[:last]
		}
		if len(fields) != curveCount || curveCount == 1 {
			continue
		}
		hasInnerSpace := slices.ContainsFunc(fields, func(field []byte) bool { return len(bytes.Fields(field)) > 1 })
		// Tabs are white space too, and may be mixed with spaces in later rows.
		if !splitsAtSpaces || !hasInnerSpace && delimiter != '\t' {
			return delimiter
		}
	}
	return 0
}

// detectDecimalMark returns the decimal mark of a data section that commas do not delimit.
func detectDecimalMark(data section) byte {
	mark := byte('.')
	if bytes.IndexByte(data.body, ',') < 0 {
		return mark
	}
	const sampleSize = 200
	sampled := 0
	for _, line := range data.lines() {
		if bytes.IndexByte(line, ',') < 0 {
			continue
		}
		line = quotedText.ReplaceAll(line, nil)
		if thousandsComma.Match(line) {
			return '.'
		}
		if decimalComma.Match(line) {
			mark = ','
		}
		sampled++
		if mark == ',' && sampled >= sampleSize {
			break
		}
	}
	return mark
}
