package number

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// checkNumber compares Scan's two paths with each other and with strconv, and spells the
// number again. It reports whether text was taken for a number.
func checkNumber(t *testing.T, text string) bool {
	t.Helper()
	v, style, ok := Parse([]byte(text), '.')
	fast, fastStyle, n := Scan([]byte(text+strings.Repeat(",", 40)), '.')
	if !ok {
		return false
	}
	expected, err := strconv.ParseFloat(text, 64)
	if err != nil || math.Float64bits(v) != math.Float64bits(expected) || math.Float64bits(fast) != math.Float64bits(expected) || n != len(text) {
		t.Fatalf("%q gave %v and %v (%d bytes), expected %v (%v)", text, v, fast, n, expected, err)
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	digits := len(strings.TrimLeft(strings.ReplaceAll(mantissa, ".", ""), "+-0"))
	for _, s := range []Style{style, fastStyle} {
		actual := string(s.Append(nil, v))
		if back, _ := strconv.ParseFloat(actual, 64); s == Reserved || back != v || digits <= exactDigits && actual != text {
			t.Fatalf("%q was written as %q", text, actual)
		}
	}
	return true
}

func TestSpellingIsKept(t *testing.T) {
	for text := range strings.FieldsSeq(`0 -0 7 0050 1.10 3e-8 3E-08 1.45E+12 0.145E+13 .5 -.5 5. +5 12e3 1e5 0.00000003 0.0 00.50
		0.000000e+00 530.00 123456789012345 0.30000000000000004 1.000000000000000056e-01 000000000000000123 1e308 1.e3`) {
		if !checkNumber(t, text) {
			t.Errorf("%q was rejected", text)
		}
	}
	for text := range strings.FieldsSeq(`- . e5 1e 1e+ 1.2.3 0x10 1_000 <0.01 1e999 110101199001011234 NaN 1,5`) {
		if checkNumber(t, text) {
			t.Errorf("%q was taken for a number", text)
		}
	}
}

func TestAgreesWithStrconv(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		v := rng.NormFloat64() * math.Pow10(rng.IntN(24)-12)
		for _, text := range []string{
			strconv.FormatFloat(v, 'g', -1, 64), strconv.FormatFloat(v, 'e', rng.IntN(19), 64),
			strconv.FormatFloat(math.Mod(v, 1e6), 'f', rng.IntN(13), 64),
		} {
			if !checkNumber(t, text) {
				t.Fatalf("%q was rejected", text)
			}
		}
		checkNumber(t, strconv.FormatUint(1<<52+rng.Uint64N(1<<52), 10)+".5") // Halfway between two floats.
	}
}

func TestStyleNeverChangesAValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for s := range 1 << 16 {
		v := rng.NormFloat64() * math.Pow10(rng.IntN(24)-12)
		text := string(Style(s).Append(nil, v))
		if back, err := strconv.ParseFloat(text, 64); err != nil || back != v {
			t.Fatalf("style %#x wrote %v as %q", s, v, text)
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, text := range []string{"0050", "-1.10", "3e-8", "0.12345678901234567", ".5E+010"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Scan([]byte(text), '.')
		checkNumber(t, text)
	})
}
