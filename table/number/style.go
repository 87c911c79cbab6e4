// Package number reads decimal numbers exactly, and remembers in two bytes how each
// was formatted, so that 0050, 1.10 and 3e-8 can be written back as they came.
package number

import (
	"bytes"
	"math"
	"strconv"
)

// Style is the layout of a number's text. The zero Style is the shortest text that
// reads back as the number. A Style never drops a digit, so it is harmless on a
// number that it did not come from.
type Style uint16

// The fields of a Style.
const (
	maxDigits = 31 // The low five bits count the digits after the point.

	// Five bits count the digits before the point. With an exponent, none means 0.5e3.
	widthShift = 5
	// Three bits are 0 for no exponent, or its least digits (1 to 3) plus signedExponent.
	exponentShift        = 10
	signedExponent       = 4
	upperCase      Style = 1 << 13
	plusSign       Style = 1 << 14
	barePoint      Style = 1 << 15 // No digit on one side of the point: .5 or 5.
)

// Reserved is a Style that no number has, for callers to use as a mark.
const Reserved Style = signedExponent << exponentShift

// Append appends v as the Style spells it.
func (s Style) Append(dst []byte, v float64) []byte {
	if s == 0 || v-v != 0 {
		return appendShortest(dst, v)
	}
	if math.Signbit(v) {
		dst, v = append(dst, '-'), -v
	} else if s&plusSign != 0 {
		dst = append(dst, '+')
	}
	decimals, width := int(s&maxDigits), int(s>>widthShift&maxDigits)
	var scratch [64]byte
	if s>>exponentShift&7 == 0 {
		integerPart, fraction, _ := bytes.Cut(formatMinDecimals(scratch[:0], v, 'f', decimals), []byte("."))
		return s.appendDigits(appendZeros(dst, width-len(integerPart)), integerPart, fraction)
	}

	mantissa, power, _ := bytes.Cut(formatMinDecimals(scratch[:0], v, 'e', max(width+decimals-1, 0)), []byte("e"))
	exponent, _ := strconv.Atoi(string(power))
	digits := append(mantissa[:1], mantissa[min(2, len(mantissa)):]...)
	if v != 0 {
		exponent += 1 - width
	}
	if width == 0 {
		dst = s.appendDigits(dst, []byte("0"), digits)
	} else {
		dst = s.appendDigits(dst, digits[:width], digits[width:])
	}
	return s.appendExponent(dst, exponent)
}

func appendShortest(dst []byte, v float64) []byte {
	switch a := math.Abs(v); {
	case a != 0 && (a < 1e-5 || a >= 1e15):
		return strconv.AppendFloat(dst, v, 'g', -1, 64)
	case a >= 1 && v == float64(int64(v)):
		return strconv.AppendInt(dst, int64(v), 10)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, 64)
}

// formatMinDecimals formats v into the empty buffer with the given digits after the point, or
// with more if v needs them.
func formatMinDecimals(buffer []byte, v float64, format byte, decimals int) []byte {
	text := strconv.AppendFloat(buffer, v, format, -1, 64)
	mantissa, _, _ := bytes.Cut(text, []byte("e"))
	if _, fraction, _ := bytes.Cut(mantissa, []byte(".")); len(fraction) >= decimals {
		return text
	}
	return strconv.AppendFloat(buffer, v, format, decimals, 64)
}

func (s Style) appendDigits(dst, integerPart, fraction []byte) []byte {
	if s&barePoint == 0 || len(fraction) == 0 || string(integerPart) != "0" {
		dst = append(dst, integerPart...)
	}
	if s&barePoint != 0 || len(fraction) > 0 {
		dst = append(dst, '.')
	}
	return append(dst, fraction...)
}

func (s Style) appendExponent(dst []byte, exponent int) []byte {
	if s&upperCase != 0 {
		dst = append(dst, 'E')
	} else {
		dst = append(dst, 'e')
	}
	if exponent < 0 {
		dst, exponent = append(dst, '-'), -exponent
	} else if s>>exponentShift&signedExponent != 0 {
		dst = append(dst, '+')
	}
	var scratch [8]byte
	digits := strconv.AppendInt(scratch[:0], int64(exponent), 10)
	return append(appendZeros(dst, int(s>>exponentShift&3)-len(digits)), digits...)
}

func appendZeros(dst []byte, n int) []byte {
	for range n {
		dst = append(dst, '0')
	}
	return dst
}
