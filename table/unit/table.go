package unit

import (
	"math/big"
	"strings"
	"sync"
)

// placeholders are written where a file has no unit to state.
var placeholders = []string{"", "unknown", "unkn", "none", "null", "na", "n/a", "-", "--", "_", "?"}

// caseSensitive holds the spellings whose case decides their meaning. All others are
// compared without case, since LAS files write units in capitals.
var caseSensitive = map[string]string{"mM": "mmol/L", "μM": "umol/L", "uM": "umol/L", "Mg/m3": "t/m3"}

// scales lists, for each quantity, the size of a unit in the base unit and then its
// normalized spellings. A ratio of two listed units, such as us/ft, needs no entry.
// Where a spelling is listed twice, the other unit of the conversion selects the quantity.
var scales = []struct {
	quantity string
	units    []string
}{
	{"length", []string{
		"1 m meter meters metre metres 米", "1000 km 千米 公里", "0.1 dm", "0.01 cm 厘米", "0.001 mm 毫米", "1e-6 um micron microns 微米",
		"0.3048 f ft foot feet 英尺", "0.0254 in inch inches 英寸", "1609.344 mi mile miles", "1200/3937 ftus usft",
	}},
	{"area", []string{"1 m2", "1e-4 cm2", "1e6 km2", "1e4 ha", "0.09290304 ft2"}},
	{"volume", []string{
		"1 m3 立方米", "0.001 l liter litre liters litres dm3 升", "1e-6 ml cc c3 cm3 毫升",
		"0.028316846592 ft3 f3", "0.003785411784 gal", "0.158987294928 bbl",
	}},
	{"mass", []string{
		"1 kg 千克", "0.001 g gm gram grams 克", "1e-6 mg 毫克", "1e-9 ug 微克", "1e-12 ng", "1000 t tonne tonnes 吨", "0.45359237 lb lbm lbs",
	}},
	{"time", []string{
		"1 s sec second seconds 秒", "0.001 ms msec 毫秒", "1e-6 us usec 微秒", "1e-9 ns",
		"60 min minute minutes 分钟", "3600 h hr hour hours 小时", "86400 d day days 天",
	}},
	{"temperature", []string{"1 k degk kelvin"}}, // The scales with an offset are in definitions.
	{"pressure", []string{
		"1 pa", "100 hpa mb mbar millibar 百帕", "1000 kpa", "1e6 mpa", "1e9 gpa", "1e5 bar", "101325 atm",
		"44482216152605/6451600000 psi", "133.322387415 mmhg", "3386.388640341 inhg",
	}},
	{"angle", []string{"1 deg dega degree degrees 度", "57.29577951308232 rad radian radians"}},
	{"amount", []string{"1 mol", "0.001 mmol", "1e-6 umol", "1e-9 nmol"}},
	{"equivalents", []string{"1 eq", "0.001 meq", "1e-6 ueq"}},
	{"energy", []string{"1 j", "1000 kj", "1e6 mj", "3600 wh", "3.6e6 kwh"}},
	{"energy/time", []string{"1 w", "1000 kw"}},
	{"energy/area/time", []string{"1 w/m2", "1000 kw/m2"}},
	{"voltage", []string{"1 v", "0.001 mv"}},
	{"conductance", []string{"1 s mho", "0.1 ds", "0.001 ms mmho", "1e-6 us umho"}},
	{"resistivity", []string{"1 ohmm ohm.m ohm-m ohm_m ohm/m ohmm2/m ohm.m2/m 欧姆米 欧姆.米", "0.01 ohmcm ohm.cm ohm-cm"}},
	{"permeability", []string{"1 d darcy", "0.001 md millidarcy"}},
	{"gamma ray", []string{"1 api gapi api-gr"}},
	{"photoelectric factor", []string{"1 b/e b/elec barn/e barns/e barns/electron"}},
	{"count rate", []string{"1 cps 1/s", "1/60 cpm c/min 1/min"}},
	{"length/time", []string{"1 mps", "1852/3600 kn kt kts knot knots", "1000/3600 kph kmh", "0.44704 mph"}},
	{"time/length", []string{"1/304800 uspf"}},
	{"volume/volume", []string{
		"1 v/v v/v_decimal dec decimal decp frac fraction cfcf unitless dimensionless", "0.01 % percent perc pct pu p.u. vol% v/v_percent", "1e-6 ppm ppmv", "1e-9 ppb ppbv",
	}},
	{"mass/mass", []string{
		"1 w/w kgf/kgf frac fraction unitless dimensionless", "0.01 % percent pct wt% wt.%", "0.001 ‰ permil", "1e-6 ppm gpt", "1e-9 ppb",
	}},
	// Water analyses use ppm and mg/L interchangeably.
	{"mass/volume", []string{"1 k/m3", "1000 gr/cc gr/cm3", "0.001 ppm", "1e-6 ppb", "453592370000/3785411784 ppg"}},
}

// definitions maps a normalized spelling to its readings.
var definitions = sync.OnceValue(func() map[string][]definition {
	readings := map[string][]definition{}
	add := func(quantity, offset, unit string) {
		fields := strings.Fields(unit)
		for _, spelling := range fields[1:] {
			readings[spelling] = append(readings[spelling], definition{quantity, mustParseRational(fields[0]), mustParseRational(offset)})
		}
	}
	for _, scale := range scales {
		for _, unit := range scale.units {
			add(scale.quantity, "0", unit)
		}
	}
	add("temperature", "273.15", "1 c degc deg_c degreec degreesc celsius 摄氏度")
	add("temperature", "45967/180", "5/9 f degf deg_f degreef degreesf fahrenheit 华氏度")
	return readings
})

func mustParseRational(text string) *big.Rat {
	r, ok := new(big.Rat).SetString(text)
	if !ok {
		panic("unit: invalid scale " + text)
	}
	return r
}
