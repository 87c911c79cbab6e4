// Package date reads dates and times in the forms that people and spreadsheets write.
package date

import (
	"strconv"
	"strings"
	"time"
)

// Order is the order of a date's parts.
type Order uint8

// The orders.
const (
	YMD Order = iota
	DMY
	MDY
)

// Orders names each Order.
var Orders = [...]string{"ymd", "dmy", "mdy"}

// Candidates holds what a text means under each Order.
type Candidates struct {
	// Seconds counts from 1970 to the day and time as written, whatever the zone.
	Seconds [len(Orders)]float64
	// Valid has bit 1<<order set if the text is a date under that Order. A text that
	// shows its own order, as 2019/1/1 and 3 April 2019 do, is valid under all.
	Valid uint8
	// ZoneOffset is the seconds by which the stated zone is ahead of UTC.
	ZoneOffset float64
}

// AnyOrder is the Valid of a text that shows its own order.
const AnyOrder = 1<<len(Orders) - 1

var (
	chinese      = strings.NewReplacer("年", "-", "月", "-", "日", " ")
	clockLayouts = []string{
		"15:04:05", "15:04", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04Z07:00", "3:04:05PM", "3:04PM", "15:04:05UTC",
		"15:04Z0700", "15:04Z07", "15:04UTC", "15:04:05GMT", "15:04GMT",
	}
)

// Parse reads a date, with or without a time of day.
func Parse(text string) Candidates {
	if len(text) < 6 || len(text) > 48 {
		return Candidates{}
	}
	if strings.Contains(text, "年") {
		text = chinese.Replace(text)
	}
	var parts [3]string
	var separators [2]string
	for i := range parts {
		parts[i], text = cutPart(text)
		if parts[i] == "" {
			return Candidates{}
		}
		if i < len(separators) {
			rest := strings.TrimLeft(text, "-/., ")
			separators[i], text = text[:len(text)-len(rest)], rest
		}
	}
	offset, zoneOffset, ok := parseClock(text)
	if !ok {
		return Candidates{}
	}
	r := Candidates{ZoneOffset: zoneOffset}
	try := func(valid uint8, year, month, day string) {
		if seconds, ok := parseMidnight(year, month, day); ok {
			r.Valid |= valid
			for order := range r.Seconds {
				if valid&(1<<order) != 0 {
					r.Seconds[order] = seconds + offset
				}
			}
		}
	}
	a, b, c := parts[0], parts[1], parts[2]
	switch {
	case separators[0] == "" || separators[1] == "":
	case !isDigit(a[0]):
		try(AnyOrder, c, a, b)
	case !isDigit(b[0]) && len(a) <= 2:
		try(AnyOrder, c, b, a)
	case separators[0] != separators[1] || separators[0] == "," || separators[0] == " ":
	case len(a) == 4:
		try(AnyOrder, a, b, c)
	case len(c) == 4 || separators[0] == "/": // 15-9-12 is more often the name of a sample.
		try(1<<YMD, a, b, c)
		try(1<<DMY, c, b, a)
		try(1<<MDY, c, a, b)
	}
	return r
}

// ParseStated is Parse for a text that is known to be a date. It also reads forms
// that could be numbers or names, such as 20190131 and 2019-01.
func ParseStated(text string) Candidates {
	for _, layout := range []string{"20060102", "2006010215", "200601021504", "20060102150405", "2006-1", "2006/1", "2006年1月", "2006"} {
		if t, err := time.Parse(layout, text); err == nil {
			s := float64(t.Unix())
			return Candidates{Seconds: [...]float64{s, s, s}, Valid: AnyOrder}
		}
	}
	if r := Parse(text); r.Valid != 0 {
		return r
	}
	return Parse(strings.Replace(strings.Replace(text, "-", "/", 2), ".", "/", 2))
}

// Literal reads a date that a config gives. No other cell is there to determine the
// order of its parts, so it has to show its own.
func Literal(text string) (seconds float64, ok bool) {
	r := ParseStated(text)
	s := r.Seconds
	return s[YMD], r.Valid == AnyOrder && s[YMD] == s[DMY] && s[YMD] == s[MDY]
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// cutPart cuts a run of digits, or one of letters, off the start of text.
func cutPart(text string) (part, rest string) {
	n := 0
	for n < len(text) && (isDigit(text[0]) && isDigit(text[n]) || isLetter(text[0]) && isLetter(text[n])) {
		n++
	}
	return text[:n], text[n:]
}

// parseClock returns the seconds from midnight to the time that follows a date, and its zone's offset.
func parseClock(text string) (seconds, zoneOffset float64, ok bool) {
	text = strings.TrimLeft(text, "T, ")
	if text == "" {
		return 0, 0, true
	}
	text = strings.ToUpper(strings.ReplaceAll(text, " ", ""))
	for _, layout := range clockLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			_, offset := t.Zone()
			return t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)).Seconds() + float64(offset), float64(offset), true
		}
	}
	return 0, 0, false
}

func parseMidnight(year, month, day string) (float64, bool) {
	y, err := strconv.Atoi(year)
	if err != nil || len(year) != 2 && len(year) != 4 || len(day) > 2 {
		return 0, false
	}
	if len(year) == 2 { // Excel's rule: 1930 to 2029.
		y = 1930 + (y+70)%100
	}
	m := parseMonth(month)
	d, _ := strconv.Atoi(day)
	t := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	return float64(t.Unix()), int(t.Month()) == m && t.Day() == d
}

// parseMonth returns 0 if text is not a month.
func parseMonth(text string) int {
	if len(text) <= 2 {
		m, _ := strconv.Atoi(text)
		return m
	}
	for m := time.January; m <= time.December; m++ {
		if name := m.String(); len(text) <= len(name) && strings.EqualFold(text, name[:len(text)]) {
			return int(m)
		}
	}
	return 0
}
