package scaffold

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"assay/table"
	"assay/table/audit"
	"assay/table/formula"
)

// This file finds the dates and the stations of a forecast.

// maxRepeatedFraction is the most rows of one series that may repeat a date, and be merged.
const maxRepeatedFraction = 0.1

// assignForecastRoles takes the place of guessFromAudit. A forecast needs real dates, and
// groups within which no date repeats, whether or not they bear on the target.
func (s *generator) assignForecastRoles(ctx context.Context) error {
	if err := s.assignDates(ctx); err != nil {
		return err
	}
	if s.group == nil && s.Group != None {
		s.guessStation()
	}
	if s.group != nil {
		s.dropWhere("The same in all rows of a "+s.group.Name+". Each one's climatology takes its place.", s.isConstantInGroups)
	}
	s.dropNamed("Only says which file a row is from.", []string{s.file.options.Source})
	if repeatedCount := s.countRepeatedDates(s.group); float64(repeatedCount) > maxRepeatedFraction*float64(s.rowCount) {
		return table.Errorf("%d of %d rows repeat a value of %q within their series; name the station column with --group, or the time with --order",
			repeatedCount, s.rowCount, s.order.Name)
	}
	return nil
}

// assignDates sets the order, and allDates to its values in every row of the file.
func (s *generator) assignDates(ctx context.Context) error {
	order := s.report.Order
	if index := slices.IndexFunc(s.unassigned, isTimeIndex); order == nil && index >= 0 {
		order = &audit.Order{Columns: []string{s.unassigned[index].Name}}
		s.guessRole(&s.order, "order", s.Order, order.Columns[0], "it rises in equal steps")
	}
	if s.Order == None || order == nil {
		return table.Errorf("--horizon needs the dates, but no column was found to hold them; name it with --order")
	}
	if s.order == nil && len(order.Columns) == 1 {
		s.guessRole(&s.order, "order", s.Order, order.Columns[0], order.String())
	}
	s.dateFormula = s.buildDateFormula(order)
	if s.dateFormula == "" {
		if s.order == nil || s.order.Kind == table.Text {
			return cmp.Or(s.file.explainInvalidColumn(ctx, s.Paths, order.Columns[0]), table.Errorf("--order: column %q holds no dates or numbers", order.Columns[0]))
		}
		s.allDates = s.file.Column(s.order.Name)
		return nil
	}
	program, err := formula.Compile(s.dateFormula, formula.Current, s.file.Find)
	if err != nil {
		return err
	}
	if s.allDates, err = program.Run(ctx, s.file.Len()); err != nil {
		return err
	}
	s.allDates.Name = "date"
	for s.hasColumn(s.allDates.Name) {
		s.allDates.Name += "_"
	}
	if s.order != nil {
		s.unassigned = append(s.unassigned, s.order)
	}
	s.order = summarizeColumn(s.allDates.Take(s.labelledRows))
	s.dropNamed("The date, which is derived below.", order.Columns)
	return nil
}

// isTimeIndex reports whether a column of numbers mostly rises by one amount from row to row.
func isTimeIndex(c *column) bool {
	steps := slices.DeleteFunc(c.computeSteps(nil), func(step float64) bool { return step == 0 })
	n := len(steps)
	return c.Kind == table.Number && n >= minForecastSteps && steps[n/20] > 0 && steps[n/20] > 0.9*steps[n*3/4]
}

func (s *generator) hasColumn(name string) bool {
	_, err := s.file.Find(name)
	return err == nil
}

// buildDateFormula returns a formula for a date that is in several columns or written as
// one number, such as 20190131. It returns "" for any other order.
func (s *generator) buildDateFormula(order *audit.Order) string {
	findMaximum := func(name string) (maximum float64) {
		for _, v := range s.file.Column(name).Values {
			if v > maximum {
				maximum = v
			}
		}
		return maximum
	}
	var parts []string
	for _, name := range order.Columns {
		parts = append(parts, "`"+name+"`")
	}
	switch x, maximum := parts[0], findMaximum(order.Columns[0]); {
	case len(parts) > 1 && order.Weights[0] == 1000*order.Weights[1] && findMaximum(order.Columns[1]) <= 53:
		parts = []string{x, "1", "7 * " + parts[1] + " - 6"} // The week of the year.
	case len(parts) > 1 && order.Weights[0] == 1000*order.Weights[1]:
		parts = slices.Insert(parts, 1, "1")
	case len(parts) == 2:
		parts = append(parts, "1")
	case len(parts) > 2:
	case !order.IsCompactDate:
		return ""
	case maximum < 1e6:
		parts = []string{x + " // 100", x + " % 100", "1"}
	case maximum < 1e8:
		parts = []string{x + " // 10000", x + " // 100 % 100", x + " % 100"}
	default:
		parts = []string{x + " // 1000000", x + " // 10000 % 100", x + " // 100 % 100", x + " % 100"}
	}
	return "date(" + strings.Join(parts, ", ") + ")"
}

// guessStation picks the column with the fewest values that tells apart the rows of a date.
// Stations that are visited on different dates show only in a smoother target.
func (s *generator) guessStation() {
	isResolved := func(group *column) bool {
		return float64(s.countRepeatedDates(group)) <= maxRepeatedFraction*float64(s.rowCount)
	}
	const minSeriesRows = 5
	candidates := slices.DeleteFunc(slices.Clone(s.unassigned), func(c *column) bool {
		return c.Kind == table.Time || c.missingCount() > s.rowCount/20 || minSeriesRows*c.distinctCount > s.rowCount
	})
	slices.SortStableFunc(candidates, func(a, b *column) int {
		return cmp.Or(a.distinctCount-b.distinctCount, int(b.Kind)-int(a.Kind), compareIntegrality(a, b))
	})
	matches, reason := isResolved, "it tells apart the rows of one date"
	if isResolved(nil) {
		roughness := s.measureRoughness(nil)
		reason, matches = "the target is much smoother within each of its values", func(c *column) bool {
			return c.Kind == table.Text && s.target.Kind == table.Number && s.measureRoughness(c) < roughness/2
		}
	}
	i := slices.IndexFunc(candidates, matches)
	if i < 0 {
		return
	}
	// A true station leaves fewer repeats than a column that only happens to be varied.
	for j, c := range candidates {
		if j > i && c.distinctCount <= 2*candidates[i].distinctCount && s.countRepeatedDates(c) < s.countRepeatedDates(candidates[i]) && matches(c) {
			i = j
		}
	}
	s.guessRole(&s.group, "group", s.Group, candidates[i].Name, reason)
}

// compareIntegrality puts a column of integers, such as a station's number, before its latitude.
func compareIntegrality(a, b *column) int {
	switch {
	case a.isInteger == b.isInteger:
		return 0
	case a.isInteger:
		return -1
	}
	return 1
}

// listSeries returns the rows with a target of each group, in order of date. group may be nil.
func (s *generator) listSeries(group *column) [][]int {
	if group == nil {
		return table.SortSeries(nil, s.order.Column, s.target.Column)
	}
	return table.SortSeries(group.Column, s.order.Column, s.target.Column)
}

func (s *generator) countRepeatedDates(group *column) (count int) {
	for _, rows := range s.listSeries(group) {
		count += len(rows) - len(slices.CompactFunc(rows, func(a, b int) bool { return s.order.Values[a] == s.order.Values[b] }))
	}
	return count
}

// measureRoughness returns the mean absolute change of the target between neighbouring dates.
func (s *generator) measureRoughness(group *column) float64 {
	sum, count := 0.0, 0.0
	for _, rows := range s.listSeries(group) {
		for i := 1; i < len(rows); i++ {
			sum, count = sum+math.Abs(s.target.Values[rows[i]]-s.target.Values[rows[i-1]]), count+1
		}
	}
	return sum / count
}

func (s *generator) isConstantInGroups(c *column) bool {
	firstValues := map[float64]float64{}
	for row, v := range c.Values {
		if c.Missing(row) || s.group.Missing(row) {
			continue
		}
		if first, isSeen := firstValues[s.group.Values[row]]; isSeen && first != v {
			return false
		}
		firstValues[s.group.Values[row]] = v
	}
	return true
}
