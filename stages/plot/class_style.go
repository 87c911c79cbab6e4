package plot

import (
	"regexp"
	"slices"
	"unicode/utf8"

	"assay/internal/message"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

// maxClasses is the most classes that a legend distinguishes.
const maxClasses = 28

func encodeLabels(labels []table.ClassLabel) *table.Table {
	var codes, names, colors []string
	for _, label := range labels {
		codes, names, colors = append(codes, label.Code), append(names, label.Name), append(colors, label.Color)
	}
	return table.New(table.Strings("code", codes), table.Strings("name", names), table.Strings("color", colors))
}

func decodeLabels(t *table.Table) (labels []table.ClassLabel) {
	for i := range t.Len() {
		labels = append(labels, table.ClassLabel{Code: getText(t, "code", i), Name: getText(t, "name", i), Color: getText(t, "color", i)})
	}
	return labels
}

var integerWithZeros = regexp.MustCompile(`^(-?\d+)\.0*$`)

// trimClassCode turns 30000.000000, as a LAS file writes a class, into 30000.
func trimClassCode(class string) string { return integerWithZeros.ReplaceAllString(class, "$1") }

// findClassLabel returns the label of a class. Its Name is the code if the user gave none.
func findClassLabel(labels []table.ClassLabel, class string) (found table.ClassLabel) {
	code := trimClassCode(class)
	for _, label := range labels {
		if trimClassCode(label.Code) == code {
			found = label
		}
	}
	isAmbiguous := slices.ContainsFunc(labels, func(other table.ClassLabel) bool { return other.Name == found.Name && other != found })
	if found.Name == "" {
		found.Name = code
	} else if isAmbiguous { // A legend has one entry for each name.
		found.Name = appendUnit(found.Name, code)
	}
	return found
}

func listClassNames(labels []table.ClassLabel, classes []string) []string {
	names := make([]string, len(classes))
	for i, class := range classes {
		names[i] = findClassLabel(labels, class).Name
	}
	return names
}

// qualifyNumber prefixes a bare number with its column's name, unless that is long.
func qualifyNumber(column, value string) string {
	const maxNameLength = 16
	if _, ok := parseNumber(value); ok && column != "" && utf8.RuneCountInString(column) <= maxNameLength {
		return column + " = " + value
	}
	return value
}

// newClassSeries returns a series with no data, in the name and colour of a class.
func newClassSeries(labels []table.ClassLabel, column, class string, index int) figure.Series {
	label := findClassLabel(labels, class)
	color, _ := figure.ParseColor(label.Color) // With none, the zero colour keeps the Style's.
	return figure.Series{Label: qualifyNumber(column, label.Name), Style: figure.Style(index), Color: color}
}

// ClassOption is for kinds that colour rows. The first column that they collect is the class.
type ClassOption struct {
	Class string `opt:"class" doc:"The column that gives the colours. The default is the target, if it holds classes."`
}

// findClassColumn returns the column that gives the colours. If there is none, it has no name.
func (o ClassOption) findClassColumn(d *table.Dataset) (*table.Column, error) {
	c := d.Column(d.Target)
	if o.Class != "" {
		var err error
		if c, err = stage.Column(d, "class", o.Class); err != nil {
			return nil, err
		}
	} else if c == nil || d.Task != table.Classification {
		return table.Strings("", make([]string, len(d.Rows))), nil
	}
	// 1 and 1.0 in a column of numbers are one class.
	text := c.AsText()
	if c.Kind == table.Number {
		classes := listTexts(text)
		trimmed := map[string]string{}
		for _, level := range text.Levels {
			trimmed[level] = trimClassCode(level)
		}
		for i, class := range classes {
			classes[i] = trimmed[class]
		}
		text = table.Strings(c.Name, classes)
	}
	return text, nil
}

// classPalette assigns styles to the classes of a selection's first collected column.
type classPalette struct {
	*nameIndex
	language message.Language
	column   string
	labels   []table.ClassLabel
}

func (s *selection) newClassPalette() classPalette {
	var classes nameIndex
	for _, c := range s.cells {
		class := c.folds[0].Columns[0]
		for i := range class.Len() {
			if !class.Missing(i) {
				classes.add(class.String(i))
			}
		}
	}
	first := s.cells[0]
	p := classPalette{nameIndex: classes.sorted(), language: s.Language, column: first.folds[0].Columns[0].Name}
	if p.column == first.target.Name {
		p.labels = first.labels
	}
	if len(p.names) > maxClasses {
		s.addNote(s.Translatef("Only the first %d of %d classes have a colour.", maxClasses, len(p.names)))
	}
	return p
}

// groupRows returns a series with no data for each class that occurs, and its rows.
func (p classPalette) groupRows(class *table.Column) (series []figure.Series, rows [][]int) {
	const otherIndex, missingIndex = maxClasses, maxClasses + 1
	byClass := make([][]int, missingIndex+1)
	for i := range class.Len() {
		index := missingIndex
		if !class.Missing(i) {
			index = min(p.indexes[class.String(i)], otherIndex)
		}
		byClass[index] = append(byClass[index], i)
	}
	for index, members := range byClass {
		var s figure.Series
		switch {
		case members == nil:
			continue
		case index < otherIndex:
			s = newClassSeries(p.labels, p.column, p.names[index], index)
		case index == otherIndex:
			s.Label, s.Style = p.language.Translate("Other classes"), figure.Black
		case len(p.names) > 0:
			s.Label, s.Style = p.language.Translate("No class"), figure.Grey
		}
		series, rows = append(series, s), append(rows, members)
	}
	return series, rows
}

// listPointSeries returns a series of points for each class.
func (p classPalette) listPointSeries(class *table.Column, x, y []float64) []figure.Series {
	series, rows := p.groupRows(class)
	for i := range series {
		series[i].Shape = figure.Points
		for _, r := range rows[i] {
			series[i].X, series[i].Y = append(series[i].X, x[r]), append(series[i].Y, y[r])
		}
	}
	return series
}
