package parquet

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	_ "time/tzdata" // Windows has no zone database.
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"assay/table"
)

// newAppender sets c's kind, and returns the function that appends a value of type t to it.
func newAppender(t parquet.Type, a annotation, c *table.Cells) func(parquet.Value) {
	if a.durationTicks != 0 && t.Kind() == parquet.Int64 {
		c.Unit = "s"
		return func(v parquet.Value) { c.AddNumber(toSeconds(v.Int64(), a.durationTicks), 0) }
	}
	if period, ok := periods[a.periodFrequency]; ok && t.Kind() == parquet.Int64 {
		c.Kind = table.Time
		return func(v parquet.Value) {
			n := int(v.Int64())
			c.AddNumber(float64(time.Date(1970, time.Month(1+n*period.months), 1, n*period.hours, 0, 0, 0, time.UTC).Unix()), 0)
		}
	}
	var logical format.LogicalTypeValue
	if t.LogicalType() != nil {
		logical = t.LogicalType().Value
	}
	switch logical := logical.(type) {
	case *format.DateType:
		c.Kind = table.Time
		return func(v parquet.Value) { c.AddNumber(float64(v.Int32())*86400, 0) }
	case *format.TimestampType:
		ticks := ticksPerSecond(logical.Unit)
		if zone := loadZone(a.timeZone); zone != time.UTC {
			// As text, so that the rule for a zone is the same as in any other format.
			return func(v parquet.Value) {
				instant := time.Unix(v.Int64()/ticks, v.Int64()%ticks*(1e9/ticks))
				c.AddText(instant.In(zone).AppendFormat(nil, time.RFC3339Nano))
			}
		}
		c.Kind = table.Time
		return func(v parquet.Value) { c.AddNumber(toSeconds(v.Int64(), ticks), 0) }
	case *format.Float16Type:
		return func(v parquet.Value) { c.AddNumber(decodeFloat16(v.ByteArray()), 0) }
	case *format.TimeType:
		c.Unit = "s"
		return func(v parquet.Value) { c.AddNumber(float64(toInt64(v))/float64(ticksPerSecond(logical.Unit)), 0) }
	case *format.DecimalType:
		return func(v parquet.Value) { c.Add(formatDecimal(v, int(logical.Scale)), '.') }
	case *format.IntType:
		if !logical.IsSigned && t.Kind() == parquet.Int32 {
			return func(v parquet.Value) { c.AddInt(int64(v.Uint32())) }
		} else if !logical.IsSigned {
			return func(v parquet.Value) { c.Add(strconv.AppendUint(nil, v.Uint64(), 10), '.') }
		}
	}
	switch t.Kind() {
	case parquet.Boolean, parquet.Int32, parquet.Int64:
		return func(v parquet.Value) { c.AddInt(toInt64(v)) }
	case parquet.Float:
		return func(v parquet.Value) { c.AddNumber(float64(v.Float()), 0) }
	case parquet.Double:
		return func(v parquet.Value) { c.AddNumber(v.Double(), 0) }
	case parquet.Int96: // Spark's timestamp: nanoseconds, then the Julian day.
		c.Kind = table.Time
		return func(v parquet.Value) {
			t := v.Int96()
			c.AddNumber(float64((float64(t[2])-2440588)*86400)+float64(uint64(t[1])<<32|uint64(t[0]))/1e9, 0)
		}
	default:
		c.Kind = table.Text
		return func(v parquet.Value) {
			if text := v.ByteArray(); t.Kind() == parquet.ByteArray && utf8.Valid(text) {
				c.AddText(table.Trim(text))
			} else {
				c.AddText(hex.AppendEncode(nil, text))
			}
		}
	}
}

// periods gives the length of each pandas period that is read as the date of its start.
// A period is stored as its ordinal from 1970.
var periods = map[string]struct{ months, hours int }{
	"Y-DEC": {12, 0}, "A-DEC": {12, 0}, "Q-DEC": {3, 0}, "M": {1, 0}, "D": {0, 24}, "h": {0, 1}, "H": {0, 1},
}

// loadZone returns the zone that an IANA name or an offset such as +08:00 stands for, or else UTC.
func loadZone(name string) *time.Location {
	if t, err := time.Parse("-07:00", name); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset)
	}
	if zone, err := time.LoadLocation(name); err == nil && zone != time.Local {
		return zone
	}
	return time.UTC
}

func toSeconds(ticks, ticksPerSecond int64) float64 {
	return float64(ticks/ticksPerSecond) + float64(ticks%ticksPerSecond)/float64(ticksPerSecond)
}

// decodeFloat16 decodes a little-endian IEEE 754 half-precision number.
func decodeFloat16(b []byte) float64 {
	if len(b) != 2 {
		return math.NaN()
	}
	bits := int(b[1])<<8 | int(b[0])
	sign, exponent, fraction := 1-2*(bits>>15), bits>>10&0x1f, bits&0x3ff
	switch {
	case exponent == 0:
		return math.Ldexp(float64(sign*fraction), -24)
	case exponent < 0x1f:
		return math.Ldexp(float64(sign*(0x400+fraction)), exponent-25)
	case fraction == 0:
		return math.Inf(sign)
	}
	return math.NaN()
}

func toInt64(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func ticksPerSecond(unit format.TimeUnit) int64 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 1e3
	case *format.MicroSeconds:
		return 1e6
	}
	return 1e9
}

// formatDecimal formats an integer, which may be in two's complement bytes, over 10^scale.
func formatDecimal(v parquet.Value, scale int) []byte {
	n := big.NewInt(toInt64(v))
	if v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray {
		b := v.ByteArray()
		n.SetBytes(b)
		if len(b) > 0 && b[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	scale = min(max(scale, 0), 100)
	digits := fmt.Sprintf("%0*d", scale+1, new(big.Int).Abs(n))
	if scale > 0 {
		digits = digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
	}
	if n.Sign() < 0 {
		digits = "-" + digits
	}
	return []byte(digits)
}
