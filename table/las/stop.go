package las

import (
	"fmt"
	"math"

	"assay/table"
)

// maxExcerptRows is the length of the example logs in the standard, which keep the STOP of
// the whole log. A log this short gets a note where a longer one gets an error.
const maxExcerptRows = 5

// checkStop returns an error if the index ends more than two steps before the header's STOP.
// The header is trusted only if the index starts at its STRT.
func checkStop(raw *table.Raw, well map[string]item, allowPartial bool) error {
	index := raw.Columns[0].Values
	start, stop := well["STRT"].parseNumber(), well["STOP"].parseNumber()
	if null := well["NULL"].parseNumber(); len(index) == 0 || raw.Columns[0].Texts != nil || stop == null {
		return nil
	}
	step := math.Abs(well["STEP"].parseNumber())
	if math.IsNaN(step) || well["STEP"].parseNumber() == well["NULL"].parseNumber() {
		step = 0
	}
	reached, direction := index[0], math.Copysign(1, stop-start)
	for i, v := range index[1:] {
		step = max(step, math.Abs(v-index[i]))
		if direction*v > direction*reached {
			reached = v
		}
	}
	// A header may round its depths to integers.
	tolerance := 2 * step
	if start == math.Trunc(start) && stop == math.Trunc(stop) && index[0] != start {
		tolerance = max(tolerance, 1)
	}
	isShort := math.Abs(index[0]-start) <= tolerance && direction*(stop-reached) > tolerance
	if !isShort {
		return nil
	}
	finding := fmt.Sprintf("rows end at %s, but STOP is %s", table.FormatNumber(reached), table.FormatNumber(stop))
	if allowPartial || len(index) <= maxExcerptRows {
		raw.Notes = append(raw.Notes, "The "+finding+".")
		return nil
	}
	return table.Errorf("the file is truncated: its %s; copy it again, or set `partial: true` to read the rows that it has", finding)
}
