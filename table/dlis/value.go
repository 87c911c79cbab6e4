package dlis

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// code is a representation code, named as in appendix B of RP66.
type code uint8

const (
	fshort code = iota + 1
	fsingl
	fsing1
	fsing2
	isingl
	vsingl
	fdoubl
	fdoub1
	fdoub2
	csingl
	cdoubl
	sshort
	snorm
	slong
	ushort
	unorm
	ulong
	uvari
	ident
	ascii
	dtime
	origin
	obname
	objref
	attref
	status
	units
)

func (c code) isValid() bool   { return fshort <= c && c <= units }
func (c code) isComplex() bool { return c == csingl || c == cdoubl }

func (c code) isText() bool {
	return c == ident || c == ascii || c == units || obname <= c && c <= attref
}

// objectName identifies an object within a logical file.
type objectName struct {
	origin, copyNumber int
	identifier         string
}

// decoder reads values from a record. Past the end it sets failed, and reads zeros.
type decoder struct {
	rest   []byte
	failed bool
}

var zeros [24]byte

func (d *decoder) readBytes(n int) []byte {
	if n > len(d.rest) {
		d.rest, d.failed = nil, true
		return zeros[:min(n, len(zeros))]
	}
	b := d.rest[:n]
	d.rest = d.rest[n:]
	return b
}

func (d *decoder) readByte() byte { return d.readBytes(1)[0] }

// readVariableInt reads a UVARI, whose first two bits give its length of 1, 2 or 4 bytes.
func (d *decoder) readVariableInt() int {
	first := int(d.readByte())
	switch {
	case first < 0x80:
		return first
	case first < 0xc0:
		return first&0x3f<<8 | int(d.readByte())
	}
	b := d.readBytes(3)
	return first&0x3f<<24 | int(b[0])<<16 | int(b[1])<<8 | int(b[2])
}

func (d *decoder) readIdentifier() string { return decodeText(d.readBytes(int(d.readByte()))) }

func (d *decoder) readObjectName() objectName {
	var name objectName
	name.origin = d.readVariableInt()
	name.copyNumber = int(d.readByte())
	name.identifier = d.readIdentifier()
	return name
}

// decodeText decodes ISO 8859-1, as the standard has it, unless the bytes are UTF-8.
func decodeText(b []byte) string {
	if !utf8.Valid(b) {
		b, _ = charmap.ISO8859_1.NewDecoder().Bytes(b) // Every byte is valid.
	}
	return strings.Trim(string(b), " \x00")
}

// readText reads a value of any code as text. A reference gives its object's identifier.
func (d *decoder) readText(c code) string {
	switch c {
	case ident, units:
		return d.readIdentifier()
	case ascii:
		return decodeText(d.readBytes(d.readVariableInt()))
	case obname:
		return d.readObjectName().identifier
	case objref, attref:
		d.readIdentifier()
		name := d.readObjectName()
		if c == attref {
			d.readIdentifier()
		}
		return name.identifier
	default:
		v, _ := d.readNumber(c)
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
}

// skipValue moves past a value.
func (d *decoder) skipValue(c code) {
	if c.isText() {
		d.readText(c)
	} else {
		d.readNumber(c)
	}
}

// readNumber reads a value whose code is not text. The error bounds of a validated number
// are dropped, and a date is in seconds since 1970 on its own clock.
func (d *decoder) readNumber(c code) (v, imaginary float64) {
	order := binary.BigEndian
	switch c {
	case fshort: // A 12-bit two's complement fraction and a 4-bit exponent.
		bits := int16(order.Uint16(d.readBytes(2)))
		return math.Ldexp(float64(bits>>4), int(bits&0xf)-11), 0
	case fsingl, fsing1, fsing2:
		return widenFloat32(math.Float32frombits(order.Uint32(d.readBytes(4 * int(c-fsingl+1))))), 0
	case isingl: // IBM: a sign, a 7-bit power of 16 and a 24-bit fraction.
		bits := order.Uint32(d.readBytes(4))
		return applySign(bits, math.Ldexp(float64(bits&0xffffff), 4*(int(bits>>24&0x7f)-64)-24)), 0
	case vsingl: // VAX: two little-endian words of a sign, an 8-bit exponent and a 23-bit fraction.
		b := d.readBytes(4)
		bits := order.Uint32([]byte{b[1], b[0], b[3], b[2]})
		if exponent := int(bits >> 23 & 0xff); exponent != 0 {
			return applySign(bits, math.Ldexp(float64(bits&0x7fffff|0x800000), exponent-128-24)), 0
		} else if bits>>31 == 0 {
			return 0, 0
		}
		return math.NaN(), 0
	case fdoubl, fdoub1, fdoub2:
		return math.Float64frombits(order.Uint64(d.readBytes(8 * int(c-fdoubl+1)))), 0
	case csingl, cdoubl:
		part := fsingl
		if c == cdoubl {
			part = fdoubl
		}
		v, _ = d.readNumber(part)
		imaginary, _ = d.readNumber(part)
		return v, imaginary
	case sshort:
		return float64(int8(d.readByte())), 0
	case snorm:
		return float64(int16(order.Uint16(d.readBytes(2)))), 0
	case slong:
		return float64(int32(order.Uint32(d.readBytes(4)))), 0
	case ushort, status:
		return float64(d.readByte()), 0
	case unorm:
		return float64(order.Uint16(d.readBytes(2))), 0
	case ulong:
		return float64(order.Uint32(d.readBytes(4))), 0
	case uvari, origin:
		return float64(d.readVariableInt()), 0
	case dtime:
		b := d.readBytes(8)
		t := time.Date(1900+int(b[0]), time.Month(b[1]&0xf), int(b[2]), int(b[3]), int(b[4]), int(b[5]), 0, time.UTC)
		return float64(t.Unix()) + float64(order.Uint16(b[6:]))/1000, 0
	default:
		d.rest, d.failed = nil, true
		return math.NaN(), 0
	}
}

func applySign(bits uint32, magnitude float64) float64 {
	if bits>>31 != 0 {
		return -magnitude
	}
	return magnitude
}

// widenFloat32 returns the shortest decimal that rounds to v, so that 0.1 stays 0.1, as it
// does in an export of the same log to LAS or JSON.
func widenFloat32(v float32) float64 {
	var scratch [24]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(scratch[:0], float64(v), 'e', -1, 32)), 64)
	return wide
}
