package config

import (
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"assay/learn/vec"
)

var decimalPattern = regexp.MustCompile(`^[-+]?(\d+(_\d{3})*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// ParseNumber reads a number as researchers write one: 0.5, 1e-3, 2^-10 or 5%.
// Leading zeros mean nothing.
func ParseNumber(s string) (float64, error) {
	plain := func(s string) (float64, bool) {
		s = strings.TrimSpace(s)
		v, err := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64)
		return v, err == nil && decimalPattern.MatchString(s)
	}
	v, ok := plain(s)
	if base, exponent, isPower := strings.Cut(s, "^"); isPower {
		b, okBase := plain(base)
		e, okExponent := plain(exponent)
		v, ok = math.Copysign(computePower(math.Abs(b), e), b), okBase && okExponent
	} else if percent, isPercent := strings.CutSuffix(s, "%"); isPercent {
		v, ok = plain(strings.TrimSpace(percent) + "e-2")
	}
	if !ok || math.IsInf(v, 0) || math.IsNaN(v) {
		return 0, fmt.Errorf("%q is not a number such as 0.5, 1e-3 or 2^-10", s)
	}
	return v, nil
}

// IsFraction reports whether a number that may be a count or a fraction, with this text and
// value, is a fraction. 1.0 and 100% are, and 1 is not.
func IsFraction(text string, value float64) bool {
	return value < 1 || strings.HasSuffix(text, "%") || value == 1 && strings.Contains(text, ".")
}

// computePower is vec.Pow, correctly rounded for integer exponents so that 10^-3 is 1e-3.
func computePower(base, exponent float64) float64 {
	if exponent != math.Trunc(exponent) || math.Abs(exponent) > 1100 || base == 0 {
		return vec.Pow(base, exponent)
	}
	p, square := big.NewFloat(1).SetPrec(200), big.NewFloat(base).SetPrec(200)
	for bits := int(math.Abs(exponent)); bits > 0; bits >>= 1 {
		if bits&1 == 1 {
			p.Mul(p, square)
		}
		square.Mul(square, square)
	}
	if exponent < 0 {
		p.Quo(big.NewFloat(1), p)
	}
	v, _ := p.Float64()
	return v
}

// decodeScalar stores n in v, which has a basic type, within the tag's bounds.
func decodeScalar(n *Node, v reflect.Value, tag reflect.StructTag) error {
	switch v.Kind() {
	case reflect.String:
		if v.Type() == reflect.TypeFor[Path]() {
			n.path = n.resolvePath()
			v.SetString(n.path)
			return nil
		}
		v.SetString(n.Text)
		return checkChoice(n.Text, Field{Tag: tag}.Choices())
	case reflect.Bool:
		switch strings.ToLower(n.Text) {
		case "true", "yes", "on":
			v.SetBool(true)
		case "false", "no", "off":
			v.SetBool(false)
		default:
			return fmt.Errorf("%q is not true or false", n.Text)
		}
		return nil
	default:
	}
	x, err := ParseNumber(n.Text)
	if err != nil {
		return err
	}
	if err := checkBounds(x, n.Text, tag); err != nil {
		return err
	}
	switch {
	case v.CanFloat():
		v.SetFloat(x)
	case x != math.Trunc(x):
		return fmt.Errorf("%s is not an integer", n.Text)
	case math.Abs(x) >= 1<<53 || v.OverflowInt(int64(x)):
		return fmt.Errorf("%s is too large", n.Text)
	default:
		v.SetInt(int64(x))
	}
	return nil
}

func checkBounds(x float64, text string, tag reflect.StructTag) error {
	for _, bound := range []struct {
		tag, words string
		holds      func(limit float64) bool
	}{
		{"min", "at least", func(limit float64) bool { return x >= limit }},
		{"max", "at most", func(limit float64) bool { return x <= limit }},
		{"above", "above", func(limit float64) bool { return x > limit }},
		{"below", "below", func(limit float64) bool { return x < limit }},
	} {
		if limit, err := strconv.ParseFloat(tag.Get(bound.tag), 64); err == nil && !bound.holds(limit) {
			return fmt.Errorf("must be %s %s, not %s", bound.words, tag.Get(bound.tag), text)
		}
	}
	return nil
}

// resolvePath returns the absolute path that a Scalar names. Either slash separates
// directories, so that a config written on Windows runs elsewhere.
func (n *Node) resolvePath() string {
	if n.path != "" { // It may have been resolved on another machine.
		return n.path
	}
	path := filepath.FromSlash(strings.ReplaceAll(n.Text, `\`, "/"))
	if filepath.IsAbs(path) || n.Pos.Source == nil || len(n.Pos.Dirs) == 0 {
		return path
	}
	for _, dir := range n.Pos.Dirs {
		if _, err := os.Stat(filepath.Join(dir, path)); err == nil {
			return filepath.Join(dir, path)
		}
	}
	return filepath.Join(n.Pos.Dirs[0], path)
}
