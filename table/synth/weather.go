package synth

import (
	"math"
	"time"

	"assay/learn/vec"
	"assay/table"
)

// Weather has a row for each county and day from start on, day by day. Its columns
// are those of the US drought data: fips, date, 18 variables, and on Tuesdays a
// score from 0 to 5 that follows the dryness of the months before.
func Weather(seed, counties int, start time.Time, noise float64) Recipe {
	columns := newNumberColumns("", "fips", "date", "PRECTOT", "PS", "QV2M", "T2M", "T2MDEW", "T2MWET", "T2M_MAX", "T2M_MIN", "T2M_RANGE", "TS",
		"WS10M", "WS10M_MAX", "WS10M_MIN", "WS10M_RANGE", "WS50M", "WS50M_MAX", "WS50M_MIN", "WS50M_RANGE", "score")
	columns[1].Kind = table.Time
	countyKeys, firstDay := newKey(seed, "weather"), int(start.Unix()/table.Day)
	return Recipe{columns, table.Roles{Target: "score", Group: "fips", Order: "date"}, func(s *rowGenerator, i int, values []float64) {
		county, day := i%counties, firstDay+i/counties
		countyKey, t := countyKeys.deriveKey(county), float64(day)
		dryness := func(t float64) float64 {
			return countyKey.deriveKey(0).smoothNoise(t/150 + countyKey.deriveKey(1).toUniform())
		}
		dry, height, summer := dryness(t), countyKey.deriveKey(2).toUniform(), -vec.Cos(2*math.Pi*(t-20)/365.2425)
		front := float64(noise * countyKey.deriveKey(3).smoothNoise(t/3))
		s.reseed(countyKey.deriveKey(4).deriveKey(day))
		jitter := func(stdDev float64) float64 { return float64(stdDev * noise * s.drawNormal()) }

		rain := max(0, 1.5-2*dry-float64(0.8*summer)+2*front+jitter(1.5))
		mean := 9 - float64(3*height) + float64(10*summer) + 2*dry - float64(3*front) + jitter(1)
		dailyRange := max(1, 10+float64(3*summer)+float64(3*dry)+jitter(1.5))
		dew := mean - max(0.2, 5+2*summer+float64(4*dry)+jitter(1))
		pressure := 93 - float64(6*height) - float64(0.5*front) + jitter(0.1)
		humidity := 380 * vec.Exp(17.6*dew/(dew+243)) / pressure
		wind, gusts := max(0.5, 3+float64(height/2)+front+jitter(0.5)), clamp(0.5+jitter(0.1), 0.1, 0.9)
		for j, v := range [...]float64{
			rain, pressure, humidity, mean, dew, (mean + dew) / 2, mean + float64(dailyRange/2), mean - float64(dailyRange/2), dailyRange, mean + summer + jitter(0.5),
			wind, wind * (1 + gusts), wind * (1 - gusts), 2 * wind * gusts,
			1.5 * wind, 1.5 * wind * (1 + gusts), 1.5 * wind * (1 - gusts), 3 * wind * gusts,
		} {
			values[2+j] = roundReading(v)
		}
		values[0], values[1], values[20] = float64(1001+2*county), t*table.Day, math.NaN()
		if time.Unix(int64(day)*table.Day, 0).UTC().Weekday() == time.Tuesday {
			values[20] = roundReading(clamp(1.3+float64(3*dryness(t-40))+jitter(0.2), 0, 5))
		}
	}}
}
