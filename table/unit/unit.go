// Package unit recognises the spellings of the units in well logs, water chemistry and
// weather records, and converts between units of one quantity.
package unit

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Conversion is an affine map between two units. The zero value is the identity.
//
// The factor is kept as a reduced fraction, because 2550/1000 is the float64 nearest
// to 2.55 and 2550*0.001 is not.
type Conversion struct{ multiplier, offset, divisor float64 }

// IsIdentity reports whether the two units differ at most in spelling.
func (c Conversion) IsIdentity() bool { return c == Conversion{} }

// Apply converts v.
func (c Conversion) Apply(v float64) float64 {
	if c.IsIdentity() {
		return v
	}
	return (float64(v*c.multiplier) + c.offset) / c.divisor
}

// IsStated reports whether text names a unit, as opposed to being empty or a placeholder
// such as UNKNOWN.
func IsStated(text string) bool { return !slices.Contains(placeholders, normalize(text)) }

// FindConversion returns the conversion between two units. It is the identity if either
// is not stated, or if they are spelt alike, even when the table does not have them.
func FindConversion(from, to string) (Conversion, error) {
	if from == to || !IsStated(from) || !IsStated(to) {
		return Conversion{}, nil
	}
	sources, targets := parse(from), parse(to)
	for _, source := range sources {
		for _, target := range targets {
			if source.quantity == target.quantity {
				return newConversion(source, target), nil
			}
		}
	}
	switch {
	case sources == nil && normalize(from) == normalize(to):
		return Conversion{}, nil
	case sources == nil:
		return Conversion{}, fmt.Errorf("cannot convert %s to %s: unknown unit %q", from, to, from)
	case targets == nil:
		return Conversion{}, fmt.Errorf("cannot convert %s to %s: unknown unit %q", from, to, to)
	}
	return Conversion{}, fmt.Errorf("cannot convert %s (%s) to %s (%s)", from, sources[0].quantity, to, targets[0].quantity)
}

// IsTime reports whether text is a unit of time.
func IsTime(text string) bool {
	return slices.ContainsFunc(parse(text), func(d definition) bool { return d.quantity == "time" })
}

// definition maps a value to its quantity's base unit: value*scale + offset.
type definition struct {
	quantity      string
	scale, offset *big.Rat
}

func newConversion(from, to definition) Conversion {
	factor := new(big.Rat).Quo(from.scale, to.scale)
	offset := new(big.Rat).Sub(from.offset, to.offset)
	offset.Quo(offset, to.scale).Mul(offset, new(big.Rat).SetInt(factor.Denom()))
	var c Conversion
	c.multiplier, _ = factor.Num().Float64()
	c.divisor, _ = factor.Denom().Float64()
	c.offset, _ = offset.Float64()
	if c == (Conversion{1, 0, 1}) {
		return Conversion{}
	}
	return c
}

var (
	symbolReplacer   = strings.NewReplacer("μ", "u", "ω", "ohm", "°", "deg", "−", "-", "·", ".", "⋅", ".", "•", ".", "*", ".", "^", "", " per ", "/")
	negativeExponent = regexp.MustCompile(`[ .]([a-z]+)-([123])\b`)
	leadingMultiple  = regexp.MustCompile(`^(\d{0,9}\.?\d{1,9})([^\d/].*)$`)
)

// normalize folds case, width, superscripts and spaces, and writes "mg·L⁻¹" as "mg/l".
func normalize(text string) string {
	text = symbolReplacer.Replace(strings.ToLower(norm.NFKC.String(text)))
	text = negativeExponent.ReplaceAllStringFunc(text, func(power string) string {
		base, exponent, _ := strings.Cut(power[1:], "-")
		return "/" + base + strings.TrimPrefix(exponent, "1")
	})
	return strings.Join(strings.Fields(text), "")
}

// parse returns every reading of a unit, most usual first: F is feet or degrees Fahrenheit.
// It returns nil for an unknown unit.
func parse(text string) []definition {
	if exact, ok := caseSensitive[norm.NFKC.String(strings.TrimSpace(text))]; ok {
		text = exact
	}
	text = normalize(text)
	groups := leadingMultiple.FindStringSubmatch(text)
	if groups == nil {
		return parseRatio(text)
	}
	multiple, ok := new(big.Rat).SetString(groups[1])
	if !ok || multiple.Sign() == 0 {
		return nil
	}
	readings := slices.Clone(parseRatio(groups[2]))
	for i, reading := range readings {
		readings[i].scale = new(big.Rat).Mul(reading.scale, multiple)
	}
	return readings
}

// parseRatio parses a unit of the table, or up to three of them joined by slashes.
func parseRatio(text string) []definition {
	if readings := definitions()[text]; readings != nil || strings.Count(text, "/") > 2 {
		return readings
	}
	numerator, denominator, ok := strings.CutLast(text, "/")
	if !ok {
		return nil
	}
	var readings []definition
	for _, a := range parseRatio(numerator) {
		for _, b := range definitions()[denominator] {
			// A ratio holds differences, as in degC/km, so the offsets cancel.
			readings = append(readings, definition{a.quantity + "/" + b.quantity, new(big.Rat).Quo(a.scale, b.scale), new(big.Rat)})
		}
	}
	return readings
}
