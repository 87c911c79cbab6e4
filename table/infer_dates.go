package table

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"assay/table/date"
)

// buildTimeColumn reads a Text column as dates. It returns no column and no invalid cell if they were not stated to
// be, and most are not.
func (s typeInferrer) buildTimeColumn(text *Column, stated bool) (c *Column, note string, invalid *invalidCell) {
	parse := date.Parse
	if stated {
		parse = date.ParseStated
	}
	var candidates []date.Candidates
	var found, others int
	for _, level := range text.Levels {
		r := parse(level)
		switch {
		case r.Valid != 0:
			found++
		case IsMissingToken(level):
			r = date.Candidates{Seconds: [...]float64{math.NaN(), math.NaN(), math.NaN()}, Valid: date.AnyOrder}
		default:
			others++
			if !stated && others > found+100 {
				return nil, "", nil
			}
		}
		candidates = append(candidates, r)
	}
	if !stated && found <= others {
		return nil, "", nil
	}
	order, level, invalid := s.inferDateOrder(text.Levels, candidates)
	if invalid != nil {
		invalid.row = slices.Index(text.Values, float64(level))
		return nil, "", invalid
	}
	if s.rules.Zones == "" && slices.ContainsFunc(candidates, func(r date.Candidates) bool { return r.ZoneOffset != 0 }) {
		note = fmt.Sprintf("Column %q has time zones, and keeps each day and time as written. `zones: utc` converts them.", s.Name)
	}
	for i, code := range text.Values {
		if !math.IsNaN(code) {
			text.Values[i] = candidates[int(code)].Seconds[order]
			if s.rules.Zones == "utc" {
				text.Values[i] -= candidates[int(code)].ZoneOffset
			}
		}
	}
	return &Column{Name: s.Name, Kind: Time, Values: text.Values}, note, nil
}

// inferDateOrder returns the one order that fits every text, or the text that prevents it.
func (s typeInferrer) inferDateOrder(texts []string, candidates []date.Candidates) (order, level int, invalid *invalidCell) {
	var valid uint8 = date.AnyOrder
	if s.rules.DateOrder != "" {
		valid = 1 << slices.Index(date.Orders[:], s.rules.DateOrder)
	}
	for level, r := range candidates {
		switch {
		case r.Valid == 0:
			return 0, level, &invalidCell{problem: fmt.Sprintf("%.60q is not a date", texts[level]), fix: "correct it, list it under `missing`"}
		case valid&r.Valid == 0:
			return 0, level, &invalidCell{
				problem: fmt.Sprintf("%q does not fit the order of day and month that `date_order` or the dates above it give", texts[level]),
				fix:     "write every date in one order",
			}
		}
		valid &= r.Valid
	}
	order = bits.TrailingZeros8(valid)
	for level, r := range candidates {
		for other, seconds := range r.Seconds {
			if valid&(1<<other) != 0 && seconds != r.Seconds[order] && !math.IsNaN(seconds) {
				return 0, level, &invalidCell{
					problem: fmt.Sprintf("%q could be %s or %s", texts[level], FormatTime(r.Seconds[order]), FormatTime(seconds)),
					fix:     fmt.Sprintf("say `date_order: %s` or `date_order: %s`", date.Orders[order], date.Orders[other]),
				}
			}
		}
	}
	return order, 0, nil
}
