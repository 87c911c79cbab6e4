package number

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// exactDigits is the most digits that every float64 can give back.
const exactDigits = 15

// The powers of ten that a float64 holds exactly, and those of ten and five that a uint64 holds.
var (
	floatPowersOfTen   = [23]float64(listPowers[float64](10, 23))
	integerPowersOfTen = [20]uint64(listPowers[uint64](10, 20))
	powersOfFive       = [28]uint64(listPowers[uint64](5, 28))
)

func listPowers[T float64 | uint64](base T, n int) []T {
	list := []T{1}
	for len(list) < n {
		list = append(list, list[len(list)-1]*base)
	}
	return list
}

// Parse reads text that is one number and nothing else. See Scan.
func Parse(text []byte, point byte) (v float64, s Style, ok bool) {
	v, s, n := scanAny(text, point)
	return v, s, n > 0 && n == len(text)
}

// Scan reads the number at the start of text, whose decimal mark is point, and
// returns the nearest float64, its Style and its length. The length is 0 if there is
// none, or if the Style could not give the text back: that excludes integers
// of over 15 digits, which are more often names than quantities.
func Scan(text []byte, point byte) (v float64, s Style, n int) {
	// The usual form, [-]digits[.digits], is read eight bytes at a time, with few
	// branches that depend on the digits.
	if len(text) < 40 {
		return scanAny(text, point)
	}
	b := (*[40]byte)(text)
	var negative uint
	if b[0] == '-' {
		negative = 1
	}
	word := binary.LittleEndian.Uint64(b[negative:])
	width := countDigits(word)
	if width-1 >= 7 || b[negative] == '0' && width > 1 {
		return scanAny(text, point)
	}
	end, decimals := negative+width, uint(0)
	var m uint64
	if b[end] != point {
		m = decodeDigits(word, width)
	} else {
		fraction := binary.LittleEndian.Uint64(b[end+1:])
		decimals = countDigits(fraction)
		if decimals == 0 {
			return scanAny(text, point)
		}
		if width+decimals <= 8 {
			shift := width * 8 & 63
			m = decodeDigits(word&(1<<shift-1)|fraction<<shift, width+decimals)
		} else {
			m = decodeDigits(word, width)*integerPowersOfTen[decimals] + decodeDigits(fraction, decimals)
			for more := decimals; more == 8 && decimals < 24; decimals += more {
				fraction = binary.LittleEndian.Uint64(b[end+1+decimals:])
				more = countDigits(fraction)
				high, low := bits.Mul64(m, integerPowersOfTen[more])
				m = low + decodeDigits(fraction, more)
				if high != 0 || m < low || m >= 1e19 {
					return scanAny(text, point)
				}
			}
		}
		end += 1 + decimals
	}
	if b[end]|0x20 == 'e' || decimals >= uint(len(floatPowersOfTen)) {
		return scanAny(text, point)
	}
	if width+decimals <= exactDigits {
		v = float64(int64(m)) / floatPowersOfTen[decimals] // Both are exact, so the quotient is rounded once.
	} else {
		v = divideByPowerOfTen(m, int(decimals))
	}
	explicitStyle := Style(1<<widthShift | decimals)
	if b[end-1] == '0' {
		s = explicitStyle
	}
	if v < 1e-5 {
		s = explicitStyle
	}
	if decimals == 0 {
		s = 0
	}
	return math.Float64frombits(math.Float64bits(v) | uint64(negative)<<63), s, int(end)
}

// countDigits returns how many of the bytes in word, from the lowest, are digits.
func countDigits(word uint64) uint {
	x := word ^ 0x3030303030303030
	return uint(bits.TrailingZeros64((x+0x7676767676767676|x)&0x8080808080808080)) / 8
}

// decodeDigits returns the number that the lowest n bytes of word spell.
func decodeDigits(word uint64, n uint) uint64 {
	x := word & 0x0f0f0f0f0f0f0f0f << (64 - 8*n)
	x = x * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	x = x * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return x * (10000<<32 + 1) >> 32
}

// divideByPowerOfTen returns the float64 nearest to m / 10^k, for k below len(fives).
func divideByPowerOfTen(m uint64, k int) float64 {
	if m == 0 {
		return 0
	}
	// With both operands shifted to fill 64 bits, the quotient has 62 or 63. A
	// remainder sets its lowest bit, which then breaks a tie as the full value would.
	up, down := bits.LeadingZeros64(m), bits.LeadingZeros64(powersOfFive[k])
	m <<= up
	q, r := bits.Div64(m>>2, m<<62, powersOfFive[k]<<down)
	if r != 0 {
		q |= 1
	}
	return float64(int64(q)) * math.Float64frombits(uint64(1023-62-up+down-k)<<52)
}

// scanAny is Scan for every form of number.
func scanAny(text []byte, point byte) (v float64, s Style, n int) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		n++
		if text[0] == '+' {
			s = plusSign
		}
	}
	integerPart := cutLeadingDigits(text[n:])
	n += len(integerPart)
	var fraction []byte
	if n < len(text) && text[n] == point {
		fraction = cutLeadingDigits(text[n+1:])
		n += 1 + len(fraction)
		if len(integerPart) == 0 || len(fraction) == 0 {
			s |= barePoint
		}
	}
	exponent, form, length := scanExponent(text[n:])
	n += length
	if len(integerPart)+len(fraction) == 0 || len(integerPart) > maxDigits || len(fraction) > maxDigits {
		return 0, 0, 0
	}
	var m uint64
	significant := 0
	for _, digits := range [...][]byte{integerPart, fraction} {
		for _, c := range digits {
			m = m*10 + uint64(c-'0')
			if significant > 0 || c != '0' {
				significant++
			}
		}
	}
	if significant >= len(integerPowersOfTen) || significant > exactDigits && len(fraction) == 0 && length == 0 {
		return 0, 0, 0
	}
	v = scaleByPowerOfTen(m, exponent-len(fraction))
	if math.IsInf(v, 0) || m != 0 && v < 0x1p-1022 {
		return 0, 0, 0
	}

	width, padded := len(integerPart), len(integerPart) > 1 && integerPart[0] == '0'
	switch {
	case length == 0:
		if !padded {
			width = 1
		}
		trailing := len(fraction) > 0 && fraction[len(fraction)-1] == '0'
		if s != 0 || padded || trailing || v != 0 && (v < 1e-5 || v >= 1e15) {
			s |= Style(width<<widthShift | len(fraction))
		}
	case m == 0 && exponent == 0 && width == 1, m != 0 && significant == width+len(fraction):
		s |= form | Style(width<<widthShift|len(fraction))
	case m != 0 && significant == len(fraction) && width == 1:
		s |= form | Style(len(fraction))
	default:
		return 0, 0, 0
	}
	if text[0] == '-' {
		v = -v
	}
	return v, s, n
}

func cutLeadingDigits(text []byte) []byte {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n]
}

// scanExponent reads the exponent at the start of text. n is 0 if there is none.
func scanExponent(text []byte) (exponent int, form Style, n int) {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return 0, 0, 0
	}
	n++
	if text[0] == 'E' {
		form = upperCase
	}
	if text[1] == '+' || text[1] == '-' {
		n++
		form |= signedExponent << exponentShift
	}
	digits := cutLeadingDigits(text[n:])
	for _, c := range digits {
		exponent = exponent*10 + int(c-'0')
	}
	if len(digits) == 0 || len(digits) > 3 || text[1] == '-' && exponent == 0 {
		return 0, 0, 0
	}
	if text[1] == '-' {
		exponent = -exponent
	}
	return exponent, form | Style(len(digits))<<exponentShift, n + len(digits)
}

// scaleByPowerOfTen returns the float64 nearest to m * 10^k.
func scaleByPowerOfTen(m uint64, k int) float64 {
	switch {
	case m < 1<<53 && 0 <= k && k < len(floatPowersOfTen):
		return float64(m) * floatPowersOfTen[k]
	case k <= 0 && -k < len(powersOfFive):
		return divideByPowerOfTen(m, -k)
	}
	var scratch [32]byte
	text := strconv.AppendInt(append(strconv.AppendUint(scratch[:0], m, 10), 'e'), int64(k), 10)
	v, _ := strconv.ParseFloat(string(text), 64) // Out of range, it gives infinity.
	return v
}
