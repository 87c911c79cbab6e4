package plot

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strings"

	"assay/learn"
	"assay/learn/stats"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

// curveScale is how a curve is drawn. It is chosen from the rows of all wells, so that
// their figures agree.
type curveScale struct {
	// track is equal for curves that share a track.
	track       int
	left, right float64
	isLog       bool
}

func (s curveScale) toAxis(c *table.Column) figure.Axis {
	axis := newColumnAxis(c)
	axis.Log, axis.Reverse, axis.Limits = s.isLog, s.left > s.right, []float64{min(s.left, s.right), max(s.left, s.right)}
	return axis
}

func encodeScales(scales []curveScale) *table.Table {
	var tracks []int
	var lefts, rights []float64
	var isLog []bool
	for _, s := range scales {
		tracks, lefts, rights, isLog = append(tracks, s.track), append(lefts, s.left), append(rights, s.right), append(isLog, s.isLog)
	}
	return table.New(table.Ints("track", tracks), table.Numbers("left", lefts), table.Numbers("right", rights), table.Booleans("log", isLog))
}

func decodeScales(t *table.Table) (scales []curveScale) {
	for i, track := range getNumbers(t, "track") {
		scales = append(scales, curveScale{int(track), getNumbers(t, "left")[i], getNumbers(t, "right")[i], getNumbers(t, "log")[i] != 0})
	}
	return scales
}

// sampleSorted returns a sorted sample of the finite values, large enough for percentiles.
func sampleSorted(values []float64) []float64 {
	const maxSampleSize = 50_000
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !(math.Abs(v) < 1e100) })
	return sortFinite(learn.Take(values, sampleIndexes(len(values), maxSampleSize)))
}

// fitScale returns round limits for the 1st to 99th percentile, which ignores spikes.
func fitScale(sorted []float64, isLog bool) curveScale {
	if firstPositive, _ := slices.BinarySearch(sorted, 1e-100); isLog && firstPositive < len(sorted) {
		sorted = sorted[firstPositive:]
	} else {
		isLog = false
	}
	if len(sorted) == 0 {
		return curveScale{right: 1}
	}
	low, high := stats.Quantile(sorted, 0.01), stats.Quantile(sorted, 0.99)
	if low == high { // The curve is a rare flag, not a spike.
		low, high = sorted[0], sorted[len(sorted)-1]
	}
	limits := figure.RoundLimits(low, high, isLog)
	return curveScale{left: limits[0], right: limits[1], isLog: isLog}
}

// The usual mnemonics, each with an optional run number or unit.
var (
	densityName = regexp.MustCompile(`(?i)^(RHOB|RHOZ|RHOM|ROBB|ZDEN|ZDNC|DEN|DENS|DENB|DENSITY|(补偿)?密度)([^\pL_].*|_\d+)?$`)
	neutronName = regexp.MustCompile(`(?i)^(NPHI|TNPH|NPOR|APLC|PHIN|NPLS|CNL|CNC|CNCF|NEU|NEUTRON|(补偿)?中子(孔隙度)?)([^\pL_].*|_\d+)?$`)
)

// findConventionalScale returns the limestone-compatible scale of a density or a neutron
// log. The median gives the unit, and excludes a curve that has been normalised.
func findConventionalScale(c *table.Column, sorted []float64) (scale curveScale, ok bool) {
	if len(sorted) == 0 {
		return scale, false
	}
	median, isDensity, isNeutron := stats.Quantile(sorted, 0.5), densityName.MatchString(c.Name), neutronName.MatchString(c.Name)
	switch {
	case isDensity && 1.5 < median && median < 3.2:
		return curveScale{left: 1.95, right: 2.95}, true
	case isDensity && 1500 < median && median < 3200:
		return curveScale{left: 1950, right: 2950}, true
	case isNeutron && 0 < median && median < 0.7:
		return curveScale{left: 0.45, right: -0.15}, true
	case isNeutron && 1 < median && median < 70:
		return curveScale{left: 45, right: -15}, true
	}
	return scale, false
}

// passesLeftEdge reports whether a tenth of the values lie beyond the scale's porous end, as in shallow shales.
func passesLeftEdge(sorted []float64, scale curveScale) bool {
	if scale.left < scale.right {
		return stats.Quantile(sorted, 0.1) < scale.left
	}
	return stats.Quantile(sorted, 0.9) > scale.left
}

func isResistivity(c *table.Column) bool {
	unit := strings.ToLower(c.Unit)
	return strings.HasPrefix(unit, "ohm") || strings.HasPrefix(unit, "ω")
}

// chooseScales returns a scale for each curve, and then one for the target.
func (k *tracksKind) chooseScales(d *table.Dataset, curves []*table.Column, target *table.Column) ([]curveScale, error) {
	logNames, logErr := stage.Columns(d, "log", k.Log)
	reversedNames, reverseErr := stage.Columns(d, "reverse", k.Reverse)
	errs, limits := []error{logErr, reverseErr}, map[string][]float64{}
	for _, entry := range k.Limits {
		if c, err := stage.Column(d, "limits."+entry.Key, entry.Key); err != nil {
			errs = append(errs, err)
		} else {
			limits[c.Name] = entry.Value
		}
	}
	columns := append(slices.Clip(curves), target)
	scales, conventional, isSoftRock := make([]curveScale, len(columns)), map[int]curveScale{}, false
	for i, c := range columns {
		sorted := sampleSorted(c.Values)
		scales[i] = fitScale(sorted, slices.Contains(logNames, c.Name) || k.Log == nil && isResistivity(c))
		if slices.Contains(reversedNames, c.Name) {
			scales[i].left, scales[i].right = scales[i].right, scales[i].left
		}
		if scale, ok := findConventionalScale(c, sorted); ok && k.Overlay && !scales[i].isLog && i < len(curves) {
			conventional[i], isSoftRock = scale, isSoftRock || passesLeftEdge(sorted, scale)
		}
	}
	for i, scale := range conventional {
		if isSoftRock { // Both scales grow by the same fraction, so limestone still overlies.
			scale.left = math.Round(100*(scale.left-(scale.right-scale.left)/2)) / 100
			conventional[i] = scale
		}
	}
	tracks := k.assignTracks(len(columns))
	overlayDensityAndNeutron(scales, tracks, conventional)
	for i, c := range columns {
		scales[i].track = tracks[i]
		if edges := limits[c.Name]; edges != nil {
			scales[i].left, scales[i].right = edges[0], edges[1]
			if min(edges[0], edges[1]) <= 0 && slices.Contains(logNames, c.Name) {
				errs = append(errs, stage.Errorf("limits."+c.Name, "limits must be > 0 on a log scale, got %v", edges))
			}
			scales[i].isLog = scales[i].isLog && min(edges[0], edges[1]) > 0
		}
	}
	return scales, errors.Join(errs...)
}

// assignTracks returns the track of each of count columns, as the option columns nests them.
func (k *tracksKind) assignTracks(count int) (tracks []int) {
	for track, names := range k.Columns {
		tracks = append(tracks, slices.Repeat([]int{track}, len(names))...)
	}
	for len(tracks) < count {
		tracks = append(tracks, len(k.Columns)+len(tracks))
	}
	return tracks
}

// overlayDensityAndNeutron moves the first neutron log to the track of the first density
// log, unless the user has nested either with another curve, and gives both their scales.
func overlayDensityAndNeutron(scales []curveScale, tracks []int, conventional map[int]curveScale) {
	density, neutron := -1, -1
	for i := range slices.Backward(scales) {
		if scale, ok := conventional[i]; ok && scale.left < scale.right {
			density = i
		} else if ok {
			neutron = i
		}
	}
	if density < 0 || neutron < 0 {
		return
	}
	for i, track := range tracks {
		if tracks[density] != tracks[neutron] && i != density && i != neutron && (track == tracks[density] || track == tracks[neutron]) {
			return
		}
	}
	tracks[neutron], scales[density], scales[neutron] = tracks[density], conventional[density], conventional[neutron]
}
