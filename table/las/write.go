package las

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"assay/table"
)

const (
	// defaultNull is the value that most files declare as missing.
	defaultNull = -999.25
	newline     = "\r\n"
	padding     = "            "
)

// Write writes t as LAS 2.0, with its first column as the depth or time. It repeats the
// header of the input, and names the well defaultWell if that header does not.
//
// LAS 2.0 holds only numbers and ASCII. So texts become codes, which count a column's Levels
// from 1, and times become seconds since 1970. The ~Other section explains both, and the
// returned legend has those of its lines that needed escapes, in readable form.
func Write(w io.Writer, t *table.Table, header table.Header, defaultWell string) (legend []string, err error) {
	if len(t.Columns) == 0 || t.Columns[0].Kind == table.Text || slices.ContainsFunc(t.Columns[0].Values, isNotFinite) {
		return nil, table.Errorf("a LAS file needs a depth or time in every row of its first column")
	}
	curves, explanations := convertToCurves(t.Columns)
	null := defaultNull
	for slices.ContainsFunc(curves[1:], func(c *table.Column) bool { return slices.Contains(c.Values, null) }) {
		null = float64(null*10) - 6.75 // One more nine.
	}
	nullText := table.FormatNumber(null)

	header.Well = completeWellItems(header.Well, curves[0], nullText, defaultWell)
	header.Curves = describeCurves(header.Curves, t.Columns, curves)
	header.Other = slices.Clone(header.Other)
	for _, line := range explanations {
		header.Other = append(header.Other, escapeText(line))
		if !isASCII(line) {
			legend = append(legend, line)
		}
	}
	out := bufio.NewWriterSize(w, 64<<10)
	_, _ = out.WriteString(formatHeader(header)) // Flush returns any error.
	var row, field []byte
	for i := range t.Len() {
		row = row[:0]
		for _, c := range curves {
			if v := c.Values[i]; isNotFinite(v) {
				field = append(field[:0], nullText...)
			} else {
				field = strconv.AppendFloat(field[:0], v, 'f', -1, 64) // The standard allows no exponent.
			}
			row = append(append(row, padding[:max(1, len(padding)-len(field))]...), field...)
		}
		row = append(row, newline...)
		_, _ = out.Write(row)
	}
	return legend, out.Flush()
}

func isNotFinite(v float64) bool { return v-v != 0 }

// convertToCurves returns the columns as numbers under distinct ASCII mnemonics, and the
// lines that explain any codes and replaced names.
func convertToCurves(columns []*table.Column) (curves []*table.Column, explanations []string) {
	taken := map[string]bool{}
	for j, c := range columns {
		fallback := "CURVE" + strconv.Itoa(j+1)
		if j == 0 {
			fallback = "DEPT"
		}
		base := cmp.Or(formatMnemonic(c.Name), fallback)
		curve := &table.Column{Name: base, Unit: formatUnit(c.Unit), Values: c.Values}
		for n := 2; taken[strings.ToUpper(curve.Name)]; n++ {
			curve.Name = base + "_" + strconv.Itoa(n)
		}
		taken[strings.ToUpper(curve.Name)] = true
		if !isASCII(c.Name) {
			explanations = append(explanations, curve.Name+" is "+c.Name)
		}
		switch c.Kind {
		case table.Time:
			curve.Unit, explanations = "s", append(explanations, curve.Name+" counts seconds from 1970-01-01 in UTC")
		case table.Text:
			codes, lines := encodeLevels(curve.Name, c.Levels)
			curve.Values, explanations = slices.Clone(c.Values), append(explanations, lines...)
			for i, v := range c.Values {
				if !math.IsNaN(v) {
					curve.Values[i] = codes[int(v)]
				}
			}
		default:
		}
		curves = append(curves, curve)
	}
	return curves, explanations
}

// encodeLevels numbers levels from 1, unless they are distinct numbers already.
func encodeLevels(name string, levels []string) (codes []float64, explanations []string) {
	seen := map[float64]bool{}
	for _, level := range levels {
		if v, err := strconv.ParseFloat(level, 64); err == nil && math.Abs(v) < 1e15 && !seen[v] {
			codes, seen[v] = append(codes, v), true
		}
	}
	if len(codes) == len(levels) {
		return codes, nil
	}
	codes = codes[:0]
	for i, level := range levels {
		codes, explanations = append(codes, float64(i+1)), append(explanations, fmt.Sprintf("%s %d = %s", name, i+1, collapseSpaces(level)))
	}
	return codes, explanations
}
