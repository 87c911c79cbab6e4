package synth

import (
	"math"
	"strconv"

	"assay/learn/vec"
	"assay/table"
)

// informative is the most features of a numeric table that affect its target.
const informative = 10

func newNumericRecipe(width int, row func(s *rowGenerator, i int, values []float64)) Recipe {
	names := make([]string, width, width+1)
	for j := range names {
		names[j] = "x" + strconv.Itoa(j+1)
	}
	return Recipe{newNumberColumns("", append(names, "y")...), table.Roles{Target: "y"}, row}
}

// Classification has features x1, x2, ... and a class y from 0, taken in turn. Each
// class is two Gaussian clusters, which overlap more as noise rises from 1.
func Classification(seed, width, classes int, noise float64) Recipe {
	centres, rows := newKey(seed, "centres"), newKey(seed, "classification")
	return newNumericRecipe(width, func(s *rowGenerator, i int, values []float64) {
		cluster := centres.deriveKey(i % classes).deriveKey(s.reseed(rows.deriveKey(i)).IntN(2))
		for j := range width {
			if v := s.drawNormal(); j < informative {
				values[j] = roundReading(float64(2*cluster.deriveKey(j).toUniform()) + float64(noise*v))
			} else {
				values[j] = roundReading(v)
			}
		}
		values[width] = float64(i % classes)
	})
}

// Regression has standard normal features, and a y that is a smooth function of them.
func Regression(seed, width int, noise float64) Recipe {
	weights, rows := newKey(seed, "weights"), newKey(seed, "regression")
	return newNumericRecipe(width, func(s *rowGenerator, i int, values []float64) {
		y := 10 + float64(0.3*noise*s.reseed(rows.deriveKey(i)).drawNormal())
		for j := range width {
			values[j] = roundReading(s.drawNormal())
			if j < informative {
				y += float64(weights.deriveKey(j).toUniform() * values[j])
			}
		}
		values[width] = roundReading(y + vec.Sin(2*values[0]) + float64(values[0]*values[min(1, width-1)]/2))
	})
}

// Moons is two half circles that interleave.
func Moons(seed int, noise float64) Recipe {
	rows := newKey(seed, "moons")
	return newNumericRecipe(2, func(s *rowGenerator, i int, values []float64) {
		angle := math.Pi * s.reseed(rows.deriveKey(i)).Float64()
		x, y := vec.Cos(angle), vec.Sin(angle)
		if i%2 == 1 {
			x, y = 1-x, 0.5-y
		}
		values[0], values[1], values[2] = roundReading(x+float64(0.1*noise*s.drawNormal())), roundReading(y+float64(0.1*noise*s.drawNormal())), float64(i%2)
	})
}

// Water has six ions and one of four aquifers, numbered from 1 and taken in turn.
// The charges roughly balance.
func Water(seed int, noise float64) Recipe {
	// Milliequivalents per litre of the first five. Bicarbonate makes up the rest.
	typical := [4][5]float64{{0.6, 3.6, 1.9, 0.3, 0.6}, {3, 3.2, 3.4, 0.9, 1.6}, {11, 0.6, 0.4, 1.6, 0.8}, {1.2, 7, 3, 2, 3}}
	milligrams := [6]float64{23, 20.04, 12.15, 35.45, 48.03, 61.02}
	rows := newKey(seed, "water")
	columns := append(newNumberColumns("mg/L", "Na+K", "Ca", "Mg", "Cl", "SO4", "HCO3"), newNumberColumns("", "aquifer")...)
	return Recipe{columns, table.Roles{Target: "aquifer"}, func(s *rowGenerator, i int, values []float64) {
		s.reseed(rows.deriveKey(i))
		for j, charge := range typical[i%4] {
			values[j] = charge * vec.Exp(0.15*noise*s.drawNormal())
		}
		values[5] = max(0.1, values[0]+values[1]+values[2]-values[3]-values[4]) * vec.Exp(0.03*noise*s.drawNormal())
		for j, weight := range milligrams {
			values[j] = roundReading(values[j] * weight)
		}
		values[6] = float64(i%4 + 1)
	}}
}

// Categories has the columns and levels of the UCI Nursery table, best level first,
// under a rule of its own: the class falls as the levels worsen.
func Categories(seed int, noise float64) Recipe {
	text := func(name string, levels ...string) *table.Column {
		return &table.Column{Name: name, Kind: table.Text, Levels: levels}
	}
	columns := []*table.Column{
		text("parents", "usual", "pretentious", "great_pret"),
		text("has_nurs", "proper", "less_proper", "improper", "critical", "very_crit"),
		text("form", "complete", "completed", "incomplete", "foster"),
		text("children", "1", "2", "3", "more"),
		text("housing", "convenient", "less_conv", "critical"),
		text("finance", "convenient", "inconv"),
		text("social", "nonprob", "slightly_prob", "problematic"),
		text("health", "recommended", "priority", "not_recom"),
		text("classification", "very_recom", "priority", "spec_prior", "not_recom"),
	}
	weights, rows := [...]float64{1, 1, 0.2, 0.2, 0.5, 0.3, 0.4, 1}, newKey(seed, "categories")
	return Recipe{columns, table.Roles{Target: "classification"}, func(s *rowGenerator, i int, values []float64) {
		score := 0.2 * noise * s.reseed(rows.deriveKey(i)).drawNormal()
		for j, weight := range weights {
			values[j] = float64(s.IntN(len(columns[j].Levels)))
			score += float64(weight * values[j])
		}
		values[8] = clamp(math.Floor((score+0.5)/3), 0, 2)
		if values[7] == 2 {
			values[8] = 3
		}
	}}
}
