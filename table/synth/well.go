package synth

import (
	"strings"

	"assay/learn/vec"
	"assay/table"
)

// Samples are half a foot apart, from about 3100 m down. Depths are counted in
// tenths of an inch, so that they are exact in either unit.
const firstDepth, depthStep = 1_220_640, 60

// rock is what the tools measure at one depth. All are fractions.
type rock struct{ shale, porosity, water, lime float64 }

func generateRock(k key, sample int) rock {
	z := float64(sample)
	shale := clamp(0.35+float64(0.6*k.deriveKey(0).smoothNoise(z/25))+float64(0.15*k.deriveKey(1).smoothNoise(z/4)), 0, 1)
	return rock{
		shale:    shale,
		porosity: 0.05 + float64((1-shale)*(0.18+float64(0.04*k.deriveKey(2).smoothNoise(z/10)))),
		water:    clamp(0.1+float64(0.7*shale)+float64(1.5*max(0, k.deriveKey(3).smoothNoise(z/40)-0.1)), 0.05, 1),
		lime:     max(0, k.deriveKey(4).smoothNoise(z/8)-0.6) * 2.5,
	}
}

func (r rock) isSand() bool { return r.shale < 0.5 }

// lithologyCode returns the FORCE 2020 code of limestone, sandstone, shaly sandstone or shale.
func (r rock) lithologyCode() float64 {
	switch {
	case r.lime > 0.5:
		return 70000
	case r.shale < 0.25:
		return 30000
	case r.isSand():
		return 65030
	}
	return 65000
}

// resistivity is Archie's law, with a path through the shale.
func (r rock) resistivity() float64 {
	return 1 / (r.porosity*r.porosity*r.water*r.water/0.03 + float64(0.2*r.shale) + 0.002)
}

func boolToFloat(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// curve is a tool's reading, and the standard deviation of its logarithm.
type curve struct {
	unit      string
	logStdDev float64
	read      func(r rock) float64
}

var curves = func() map[string]curve {
	all := map[string]curve{}
	add := func(names, unit string, stdDev float64, read func(r rock) float64) {
		for name := range strings.FieldsSeq(names) {
			all[name] = curve{unit, stdDev, read}
		}
	}
	add("GR GRMA", "API", 0.15, func(r rock) float64 { return 20 + float64(100*r.shale) })
	add("DT DTCO DTC", "us/ft", 0.05, func(r rock) float64 { return 55 + float64(130*r.porosity) + float64(35*r.shale) - float64(8*r.lime) })
	add("NPHI TNPH", "v/v", 0.1, func(r rock) float64 { return float64(r.porosity*(0.8+float64(0.2*r.water))) + float64(0.25*r.shale) })
	add("RHOB", "g/cm3", 0.02, func(r rock) float64 {
		return 2.65 + float64(0.06*r.lime) - float64(r.porosity*(1.85-float64(0.2*r.water)))
	})
	add("RD RT RDEP A28H A34H A40H P28H P28L P34H P34L P40H P40L", "ohm.m", 0.4, rock.resistivity)
	add("RS RMED P16H P16L P22H P22L", "ohm.m", 0.4, func(r rock) float64 { r.water = (r.water + 0.8) / 2; return r.resistivity() })
	add("ROP5_RM", "m/h", 0.3, func(r rock) float64 { return 12 + float64(60*r.porosity) })
	add("PEF", "b/e", 0.1, func(r rock) float64 { return 1.8 + float64(1.6*r.shale) + float64(3*r.lime) })
	add("DRHO", "g/cm3", 0.5, func(rock) float64 { return 0.03 })
	add("UCAV DCAV CALI", "in", 0.02, func(r rock) float64 { return 8.5 + float64(0.3*r.shale) })
	add("DWAL_WAL DWFE_WAL DWTI_WAL", "kg/kg", 0.3, func(r rock) float64 { return 0.01 + float64(0.08*r.shale) })
	add("DWCA_WAL DWSU_WAL", "kg/kg", 0.3, func(r rock) float64 { return 0.01 + float64(0.2*r.lime) })
	add("DWSI_WAL", "kg/kg", 0.1, func(r rock) float64 { return 0.44 - float64(0.18*r.shale) - float64(0.15*r.lime) })
	add("DWGD_WAL", "ppm", 0.3, func(r rock) float64 { return 2 + float64(8*r.shale) })
	add("SW", "v/v", 0, func(r rock) float64 { return r.water })
	add("PHIF", "v/v", 0, func(r rock) float64 { return r.porosity })
	add("VSH", "v/v", 0, func(r rock) float64 { return r.shale })
	add("BVW", "v/v", 0, func(r rock) float64 { return r.porosity * r.water })
	add("KLOGH", "mD", 0, func(r rock) float64 { return 0.001 * vec.Exp(55*r.porosity) })
	add("SAND_FLAG", "", 0, func(r rock) float64 { return boolToFloat(r.isSand()) })
	add("CARB_FLAG", "", 0, func(r rock) float64 { return boolToFloat(r.lime > 0.5) })
	add("COAL_FLAG", "", 0, func(rock) float64 { return 0 })
	add("DTS", "us/ft", 0.05, func(r rock) float64 { return 90 + float64(250*r.porosity) + float64(110*r.shale) - float64(10*r.lime) })
	add("lithology", "", 0, rock.lithologyCode)
	add("oil", "", 0, func(r rock) float64 { return boolToFloat(r.isSand() && r.water < 0.5) })
	return all
}()

// wellLayouts names the columns of each layout, the depth first.
var wellLayouts = map[string]string{
	"":                    "DEPTH DT GR NPHI RD RHOB ROP5_RM RS RT oil",
	"f12-logs":            "DEPTH CARB_FLAG COAL_FLAG DT GR NPHI RD RHOB ROP5_RM RS RT SAND_FLAG",
	"f12-interpretation":  "DEPTH BVW KLOGH PHIF SW VSH",
	"f15c-interpretation": "DEPTH BVW CARB_FLAG COAL_FLAG KLOGH PHIF SAND_FLAG SW VSH",
	"f15c-logs": "DEPT A28H A34H A40H DCAV DRHO DTCO DWAL_WAL DWCA_WAL DWFE_WAL DWGD_WAL DWSI_WAL DWSU_WAL DWTI_WAL GRMA " +
		"P16H P16L P22H P22L P28H P28L P34H P34L P40H P40L PEF RHOB TNPH UCAV",
}

// Well has a depth, logs and the class oil. Other layouts have the columns of a
// Volve file and no roles: f12-logs, f12-interpretation, f15c-logs and
// f15c-interpretation. Those of one well and seed describe the same rock.
func Well(seed int, layout string, noise float64) Recipe {
	names := strings.Fields(wellLayouts[layout])
	well, _, _ := strings.Cut(layout, "-")
	r, perUnit := Recipe{Columns: newNumberColumns("m", names[0])}, 0.00254
	switch well {
	case "f15c":
		r.Columns[0].Unit, perUnit = "0.1 in", 1
	case "":
		r.Roles = table.Roles{Target: "oil", Order: "DEPTH"}
	}
	var tools []curve
	for _, name := range names[1:] {
		tools, r.Columns = append(tools, curves[name]), append(r.Columns, newNumberColumns(curves[name].unit, name)...)
	}
	rockKey, noiseKey := newKey(seed, "rock "+well), newKey(seed, "tools "+layout)
	r.fillRow = func(s *rowGenerator, i int, values []float64) {
		formation := generateRock(rockKey, i)
		s.reseed(noiseKey.deriveKey(i))
		values[0] = roundReading(float64(firstDepth+depthStep*i) * perUnit)
		for j, tool := range tools {
			values[j+1] = roundReading(tool.read(formation) * vec.Exp(tool.logStdDev*noise*s.drawNormal()))
		}
	}
	return r
}
