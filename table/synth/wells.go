package synth

import (
	"strconv"
	"strings"

	"assay/learn/vec"
	"assay/table"
)

// Wells has several wells with the same logs, and the class lithology. Successive rows cycle
// through the wells. Each well has its own rock, and its tools have their own calibration.
func Wells(seed, wellCount int, noise float64) Recipe {
	names := strings.Fields("CALI DTC DTS GR NPHI PEF RDEP RHOB RMED lithology")
	well := &table.Column{Name: "well", Kind: table.Text}
	for i := range wellCount {
		well.Levels = append(well.Levels, "W-"+strconv.Itoa(i+1))
	}
	r := Recipe{
		Columns: append([]*table.Column{well}, newNumberColumns("m", "DEPTH")...),
		Roles:   table.Roles{Target: "lithology", Group: "well", Order: "DEPTH"},
	}
	for _, name := range names {
		r.Columns = append(r.Columns, newNumberColumns(curves[name].unit, name)...)
	}
	rockKey, noiseKey, calibrationKey := newKey(seed, "rock wells"), newKey(seed, "tools wells"), newKey(seed, "calibration")
	r.fillRow = func(s *rowGenerator, i int, values []float64) {
		wellIndex, sample := i%wellCount, i/wellCount
		formation := generateRock(rockKey.deriveKey(wellIndex), sample)
		s.reseed(noiseKey.deriveKey(wellIndex).deriveKey(sample))
		values[0], values[1] = float64(wellIndex), roundReading(float64(firstDepth+depthStep*sample)*0.00254)
		for j, name := range names {
			logError := calibrationKey.deriveKey(wellIndex).deriveKey(j).toUniform() + vec.DrawNormal(s.Rand)
			values[j+2] = roundReading(curves[name].read(formation) * vec.Exp(curves[name].logStdDev*noise*logError))
		}
	}
	return r
}
