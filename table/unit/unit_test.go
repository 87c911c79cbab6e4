package unit

import (
	"math"
	"strings"
	"testing"
)

func TestConversionsAreExactForDecimalFactors(t *testing.T) {
	for _, c := range []struct {
		from, to        string
		value, expected float64
	}{
		{"PERC", "v/v", 25, 0.25}, {"GR/CC", "K/M3", 2.5, 2500}, {"API-GR", "gAPI", 80, 80},
		{"K/M3", "G/CC", 2550, 2.55}, {"g/cm³", "kg m-3", 2.5, 2500}, {"Mg/m3", "G/C3", 2, 2}, {"mg/m3", "ug/L", 2, 2},
		{"%", "v/v_decimal", 25, 0.25}, {"m3/m3", "PU", 0.25, 25}, {"V/V", "m3/m3", 0.3, 0.3}, {"gAPI", "API", 80, 80},
		{"µg/L", "mg/L", 50, 0.05}, {"μg·L⁻¹", "MG/L", 50, 0.05}, {"ppm", "mg/L", 7, 7}, {"g/t", "ppb", 2, 2000}, {"ppm", "%", 5000, 0.5},
		{"mM", "mol/L", 5, 0.005}, {"MM", "m", 5, 0.005}, {"US/M", "us/ft", 1250, 381}, {"US/F", "uspf", 80, 80},
		{"uS/cm", "mS/m", 100, 10}, {"mmho/m", "MS/M", 3, 3}, {"Ω·m", "OHMM", 3, 3}, {"mD", "D", 500, 0.5},
		{"℃", "K", 20, 293.15}, {"DEGF", "°C", 212, 100}, {"F", "degC", -40, -40}, {"F", "M", 1250, 381}, {"0.1 degC", "C", 215, 21.5},
		{"degC/km", "K/m", 30, 0.03}, {"0.1 in", "mm", 100, 254}, {".1IN", "in", 100, 10}, {"km/h", "m s-1", 36, 10}, {"hPa", "kPa", 1013, 101.3},
		{"MJ/m^2/day", "W/m2", 8.64, 100}, {"ｍｇ／Ｌ", "毫克/升", 1, 1}, {"SHOTS/M", "shots/m", 4, 4}, {"UNKNOWN", "m", 4, 4}, {"%", "", 4, 4},
	} {
		conversion, err := FindConversion(c.from, c.to)
		if actual := conversion.Apply(c.value); err != nil || actual != c.expected || conversion.IsIdentity() && c.value != c.expected {
			t.Errorf("%v %s in %s = %v, %v; expected %v", c.value, c.from, c.to, actual, err, c.expected)
		}
	}
}

func TestEverySpellingConvertsThereAndBack(t *testing.T) {
	for _, scale := range scales {
		base := strings.Fields(scale.units[0])[1]
		for _, unit := range scale.units {
			for _, spelling := range strings.Fields(unit)[1:] {
				forward, err := FindConversion(spelling, base)
				backward, _ := FindConversion(base, spelling)
				if actual := backward.Apply(forward.Apply(3)); err != nil || normalize(spelling) != spelling || math.Abs(actual-3) > 1e-12 {
					t.Errorf("%s to %s and back: %v, %v", spelling, base, actual, err)
				}
			}
		}
	}
}

func TestInconvertibleUnitsAreErrors(t *testing.T) {
	for _, c := range [][3]string{
		{"m", "s", "m (length) to s (time)"}, {"mg/L", "mmol/L", "amount/volume"}, {"g/t", "v/v", "mass/mass"}, {"CPS", "API", "count rate"},
		{"furlong", "m", `unknown unit "furlong"`}, {"m", "0 m", `unknown unit "0 m"`}, {"mM", "mm", "length"}, {"m/s/s/s", "m", "unknown unit"},
	} {
		if _, err := FindConversion(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s to %s: error %v, expected %q", c[0], c[1], err, c[2])
		}
	}
}
