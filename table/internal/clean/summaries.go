package clean

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"assay/learn/vec"
	"assay/table"
	"assay/table/number"
)

// statistic is what a summary row holds.
type statistic uint8

const (
	noStatistic statistic = iota
	sum
	mean
	median
	minimum
	maximum
	standardDeviation
	count
	statisticCount
)

var statisticByWord = func() map[string]statistic {
	byWord := map[string]statistic{}
	for s, words := range map[statistic]string{
		sum:               "total totals subtotal sub-total subtotals grandtotal sum summe gesamt totale totaal suma somme итого всего 合计 总计 小计 共计 累计 总和 汇总 合計 總計 小計 합계",
		mean:              "mean average avg ave overall mittelwert durchschnitt moyenne media média promedio gemiddelde среднее 平均 平均值 平均数 平均値 均值 평균",
		median:            "median 中位数 中值",
		minimum:           "min minimum 最小 最小值",
		maximum:           "max maximum 最大 最大值",
		standardDeviation: "sd std stdev stddev std.dev standarddeviation 标准差",
		count:             "count 计数 样本数",
	} {
		for word := range strings.FieldsSeq(words) {
			byWord[word] = s
		}
	}
	return byWord
}()

// label is the meaning of a cell such as "Total:" or, if not isExact, "ZK1 Total".
type label struct {
	statistic statistic
	isExact   bool
}

func parseLabel(text string) label {
	if text == "" || len(text) > 80 || text[len(text)-1]-'0' <= 9 && (text[0]-'0' <= 9 || !strings.Contains(text, " ")) {
		return label{} // Most ids and dates stop here.
	}
	text, _, _ = strings.Cut(strings.ToLower(width.Fold.String(text)), "(")
	words := strings.Fields(strings.Trim(text, ":.* "))
	joined := strings.Join(words, "")
	if s := statisticByWord[joined]; s != noStatistic || joined == "" {
		return label{s, s != noStatistic}
	}
	candidates := []string{words[len(words)-1], strings.TrimRight(words[0], ":")}
	if runes := []rune(joined); len(runes) > 2 { // Chinese has no space before the word.
		candidates = append(candidates, strings.TrimLeft(string(runes[len(runes)-2:]), "sd"), string(runes[len(runes)-3:]))
	}
	for k, word := range candidates {
		if s := statisticByWord[word]; s != noStatistic && (k < 2 || word[0] >= 0x80) {
			return label{statistic: s}
		}
	}
	return label{}
}

// labelledRows is the rows that have one label in one column.
type labelledRows struct {
	label
	column int
	rows   []int
	// sampleCount and textCount count the column's filled and text cells in unlabelled rows.
	sampleCount, textCount int
	// holdsCategories is set if those texts repeat, so that the label could be one more category.
	holdsCategories bool
}

// summaryFinder tests the rows whose label suggests a summary against the other rows' values.
type summaryFinder struct {
	*rowFilter
	// isExcluded marks the rows that are labelled or dropped.
	isExcluded []bool
	cache      map[scope]*[statisticCount]float64
}

// scope is rows [lo, hi) of a column.
type scope struct{ column, lo, hi int }

func (f *rowFilter) markSummaries() error {
	groups := f.findLabelledRows()
	if groups == nil {
		return nil
	}
	s := summaryFinder{f, make([]bool, f.rowCount), map[scope]*[statisticCount]float64{}}
	for row := range f.dropped {
		s.isExcluded[row] = true
	}
	for _, g := range groups {
		for _, row := range g.rows {
			s.isExcluded[row] = true
		}
	}
	var unconfirmed []labelledRows
	for _, g := range groups {
		s.describeColumn(&g)
		if g.isExact && f.rules.Totals == "drop" || s.confirmByValues(g) {
			s.markRows(g)
		} else if g.isExact {
			unconfirmed = append(unconfirmed, g)
		}
	}
	slices.SortStableFunc(unconfirmed, func(a, b labelledRows) int { return int(a.statistic) - int(b.statistic) })
	for _, g := range unconfirmed {
		if err := s.markByPosition(g); err != nil {
			return err
		}
	}
	return nil
}

func (f *rowFilter) findLabelledRows() (groups []labelledRows) {
	for j, c := range f.Columns {
		first, labels := len(groups), map[string]label{}
		for _, row := range findRows(c, func(text string) bool { return parseLabel(text).statistic != noStatistic }) {
			text := getText(c, row)
			l, known := labels[text]
			if !known {
				l = parseLabel(text)
				if trained := f.rules.FindTrained(c.Name); trained != nil && slices.Contains(trained.Levels, text) {
					l = label{}
				}
				labels[text] = l
			}
			if l.statistic == noStatistic || f.dropped[row] != "" {
				continue
			}
			k := slices.IndexFunc(groups[first:], func(g labelledRows) bool { return g.label == l })
			if k < 0 {
				k, groups = len(groups)-first, append(groups, labelledRows{label: l, column: j})
			}
			groups[first+k].rows = append(groups[first+k].rows, row)
		}
	}
	return groups
}

func (s *summaryFinder) describeColumn(g *labelledRows) {
	c, distinct := s.Columns[g.column], map[string]bool{}
	for i, excluded := range s.isExcluded {
		if !excluded && !math.IsNaN(c.Values[i]) {
			g.sampleCount++
			if text := getText(c, i); text != "" {
				g.textCount, distinct[text] = g.textCount+1, true
			}
		}
	}
	g.holdsCategories = len(distinct) < g.textCount
}

func (s *summaryFinder) markRows(g labelledRows) {
	for _, row := range g.rows {
		s.dropped[row] = getText(s.Columns[g.column], row)
	}
}

// confirmByValues reports whether most of the group's rows hold their statistic of all the
// rows, of the block above them or of the block below them.
func (s *summaryFinder) confirmByValues(g labelledRows) bool {
	const maxTested = 30
	tested, confirmedCount := g.rows[:min(len(g.rows), maxTested)], 0
	for _, row := range tested {
		mayCoverAll := len(g.rows) == 1 || row == g.rows[len(g.rows)-1] || row == 0
		if mayCoverAll && s.matchesScope(g, row, 0, s.rowCount) || s.matchesScope(g, row, s.findBlockEnd(row, -1)+1, row) || s.matchesScope(g, row, row, s.findBlockEnd(row, 1)) {
			confirmedCount++
		}
	}
	return 2*confirmedCount > len(tested)
}

// findBlockEnd returns the index just past the nearest block of samples in a direction.
func (s *summaryFinder) findBlockEnd(row, step int) int {
	for _, excluded := range []bool{true, false} {
		for 0 <= row && row < s.rowCount && s.isExcluded[row] == excluded {
			row += step
		}
	}
	return row
}

// matchesScope reports whether a row's numbers are the group's statistic of rows [lo, hi).
func (s *summaryFinder) matchesScope(g labelledRows, row, lo, hi int) bool {
	matchCount, mismatchCount := 0, 0
	for j, c := range s.Columns {
		v := getNumber(c, row)
		if math.IsNaN(v) {
			continue
		}
		statistics := s.computeStatistics(scope{j, lo, hi})
		isConstant, tolerance := statistics[minimum] == statistics[maximum], computeTolerance(c, row)
		switch {
		case isConstant && v == statistics[minimum]: // No evidence either way.
		case !(math.Abs(v-statistics[g.statistic]) <= tolerance || g.statistic == sum && matchCount > 0 && math.Abs(v-statistics[mean]) <= tolerance):
			mismatchCount++
		case !g.holdsCategories || 10*tolerance < max(statistics[maximum]-statistics[minimum], math.Abs(v-statistics[mean])):
			matchCount++ // Small integers match by chance, so among categories they do not count.
		}
	}
	// A sample's value is often near the mean by chance, but seldom equals the sum.
	if first, _, _ := s.describeRow(row); g.statistic != sum && (first != g.column || !g.isExact || g.holdsCategories) {
		return matchCount >= 2 && mismatchCount == 0 || matchCount >= 3*max(mismatchCount, 1)
	}
	return matchCount > mismatchCount || g.statistic == sum && matchCount >= max(mismatchCount, 1)
}

// markUnlabelledTotal marks the last row if its numbers are the sums of the rows above it, whatever
// its label: a spreadsheet's AutoSum writes none, and no list has every language's word.
func (f *rowFilter) markUnlabelledTotal() {
	row := f.rowCount - 1
	for row >= 0 && f.dropped[row] != "" {
		row--
	}
	// A label with a digit is a sample's number.
	if row < minEvidence || strings.ContainsFunc(getText(f.Columns[0], row), unicode.IsDigit) {
		return
	}
	// A sum within a column's range may match by chance. This test also ends early on an ordinary table.
	isOutlying := func(c *table.Cells) bool {
		limit := math.Abs(getNumber(c, row)) / 2
		for i := range row {
			if math.Abs(getNumber(c, i)) >= limit && f.dropped[i] == "" {
				return false
			}
		}
		return limit > 5*computeTolerance(c, row)
	}
	columns := slices.DeleteFunc(slices.Clone(f.Columns), func(c *table.Cells) bool { return math.IsNaN(getNumber(c, row)) })
	if !slices.ContainsFunc(columns, isOutlying) {
		return
	}
	matchCount, mismatchCount := 0, 0
	for _, c := range columns {
		total := 0.0
		for i := range row {
			if v := getNumber(c, i); !math.IsNaN(v) && f.dropped[i] == "" {
				total += v
			}
		}
		if math.Abs(getNumber(c, row)-total) > computeTolerance(c, row) {
			mismatchCount++
		} else if isOutlying(c) {
			matchCount++
		}
	}
	if matchCount > mismatchCount {
		f.dropped[row] = cmp.Or(getText(f.Columns[0], row), "no label")
	}
}

// getNumber returns cell i as a number, or NaN.
func getNumber(c *table.Cells, i int) float64 {
	text := getText(c, i)
	if text == "" {
		return c.Values[i]
	}
	if v, _, ok := number.ParseLoosely(text, '.'); ok {
		return v
	}
	return math.NaN()
}

// computeTolerance returns the rounding error that a cell's digits allow.
func computeTolerance(c *table.Cells, row int) float64 {
	v, style := getNumber(c, row), number.Style(0)
	if c.Styles != nil && c.Styles[row] != number.Reserved {
		style = c.Styles[row]
	}
	tolerance := float64(1e-4 * math.Abs(v))
	if text := string(style.Append(nil, v)); !strings.ContainsAny(text, "eE") {
		_, decimals, _ := strings.Cut(text, ".")
		tolerance += float64(0.51 * math.Pow10(-len(decimals)))
	}
	return tolerance
}

func (s *summaryFinder) computeStatistics(rows scope) *[statisticCount]float64 {
	if cached := s.cache[rows]; cached != nil {
		return cached
	}
	var values []float64
	for i := rows.lo; i < rows.hi; i++ {
		if v := getNumber(s.Columns[rows.column], i); !s.isExcluded[i] && !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	statistics := (*[statisticCount]float64)(slices.Repeat([]float64{math.NaN()}, int(statisticCount)))
	if n := len(values); n > 0 {
		slices.Sort(values)
		statistics[sum], statistics[count] = vec.SumInterleaved(values), float64(n)
		statistics[minimum], statistics[median], statistics[maximum] = values[0], (values[(n-1)/2]+values[n/2])/2, values[n-1]
		average, squares := vec.ComputeMoments(values)
		statistics[mean], statistics[standardDeviation] = average, math.Sqrt(squares/float64(n-1))
	}
	s.cache[rows] = statistics
	return statistics
}

// markByPosition decides on rows whose values do not match their label, as happens when a
// table was edited after its totals were pasted in.
func (s *summaryFinder) markByPosition(g labelledRows) error {
	c, row := s.Columns[g.column], g.rows[0]
	first, _, _ := s.describeRow(row)
	if first != g.column || g.sampleCount < minEvidence || s.dropped[row] != "" {
		return nil
	}
	isLast := !slices.Contains(s.isExcluded[row:], false)
	// A category seldom occurs only in the last of many rows.
	isUnique := len(g.rows) == 1 && (g.statistic == sum || !g.holdsCategories || g.sampleCount >= 4*minEvidence)
	followsSummary := row > 0 && s.dropped[row-1] != ""
	switch {
	case g.textCount == 0 && g.statistic <= mean, isLast && (followsSummary || isUnique && g.statistic <= mean):
		s.markRows(g)
	case !g.holdsCategories && g.statistic <= mean:
		return table.Errorf("%s, column %q: %q suggests a summary row, but its values are not those of the other rows; say `totals: drop` to leave out such rows, or `totals: keep` to read them as samples",
			s.locateRow(row), c.Name, getText(c, row))
	}
	return nil
}
