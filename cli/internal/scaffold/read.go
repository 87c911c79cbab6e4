package scaffold

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"assay/runner/config"
	"assay/table"
	"assay/table/file"
	"assay/table/number"
)

// maxMarkers is the most distinct words that a column of numbers may have, for them
// to be taken as marks of a missing value.
const maxMarkers = 5

// parsedFile is a file as it reads under some options.
type parsedFile struct {
	*table.Table
	file.Info
	options file.Options
	// invalidColumns names the columns that load would reject as features. They are text here.
	invalidColumns map[string]bool
}

func readFile(ctx context.Context, paths []string, options *config.Node) (*parsedFile, error) {
	r := &parsedFile{invalidColumns: map[string]bool{}}
	if err := (config.Parts{}).Decode(options, &r.options, ""); err != nil {
		return nil, err
	}
	var mu sync.Mutex
	o := r.options
	o.Lenient = func(column string) bool { // The reader asks about invalid columns only.
		mu.Lock()
		defer mu.Unlock()
		r.invalidColumns[column] = true
		return true
	}
	var err error
	r.Table, r.Info, err = file.ReadAll(ctx, paths, o)
	return r, err
}

// explainInvalidColumn returns what load says of an invalid column that has to be computed with.
func (r *parsedFile) explainInvalidColumn(ctx context.Context, paths []string, name string) error {
	o := r.options
	o.Lenient = func(column string) bool { return column != name }
	_, _, err := file.ReadAll(ctx, paths, o)
	return err
}

func (r *parsedFile) isWellLog() bool {
	return slices.Contains([]string{"las", "dlis", "json"}, r.Format)
}

// readData reads the file, and adds the options that its cells call for.
func (s *generator) readData(ctx context.Context) (err error) {
	s.file, err = readFile(ctx, s.Paths, s.Reading)
	if err != nil {
		return err
	}
	if s.Reading.Get("source") == nil && len(s.file.Files) > 1 {
		name := "file"
		if s.file.isWellLog() {
			name = "well"
		}
		for _, err := s.file.Find(name); err == nil; _, err = s.file.Find(name) {
			name += "_"
		}
		s.Reading, s.comments["source"] = s.Reading.With("source", config.Text(name)), "A column that says which file a row is from."
		return s.readData(ctx)
	}
	if s.Reading.Get("units") == nil && s.file.startsWithUnits() {
		s.Reading = s.Reading.With("units", config.Text("true"))
		s.comments["units"] = "The first row holds no number, so it is taken for units."
		return s.readData(ctx)
	}
	if i := slices.IndexFunc(s.file.Columns, holdsMonths); i >= 0 && s.Reading.Get("dates") == nil && s.Reading.Get("text") == nil {
		list := &config.Node{Kind: config.List, Items: []*config.Node{config.Text(s.file.Columns[i].Name)}}
		s.Reading, s.comments["dates"] = s.Reading.With("dates", list), "Guessed: its values are months."
		return s.readData(ctx)
	}
	target, err := s.file.Find(s.Target)
	if err != nil {
		return table.Errorf("--target: %w", err)
	}
	markers := s.file.findMissingMarkers(target)
	if len(markers) == 0 {
		return nil
	}
	var undetected, missing []string
	for _, marker := range markers {
		if table.MayMeanUndetected(marker) && s.file.suggestsUndetected(marker) {
			undetected = append(undetected, marker)
		} else {
			missing = append(missing, marker)
		}
	}
	s.addMarkers("missing", "missing", s.file.options.Missing, missing)
	s.addMarkers("below_limit", "below the detection limit", s.file.options.BelowLimit, undetected)
	s.file, err = readFile(ctx, s.Paths, s.Reading)
	return err
}

var monthPattern = regexp.MustCompile(`^(1[89]|20)\d\d([-/](0?[1-9]|1[0-2])|年(0?[1-9]|1[0-2])月)$`)

// holdsMonths reports whether every value of c is a month such as 2019-01. With more than 12 of
// them, they are not a year's sample numbers.
func holdsMonths(c *table.Column) bool {
	return len(c.Levels) > 12 && !slices.ContainsFunc(c.Levels, func(level string) bool { return !monthPattern.MatchString(level) })
}

// suggestsUndetected reports whether every column that holds marker is like a concentration,
// whose least value is positive and far below its median, and writes out no limit of its own.
func (r *parsedFile) suggestsUndetected(marker string) bool {
	return !slices.ContainsFunc(r.Columns, func(c *table.Column) bool {
		if !slices.Contains(c.Levels, marker) {
			return false
		}
		var values []float64
		for _, level := range c.Levels {
			if v, _, ok := number.ParseLoosely(strings.Replace(level, ",", ".", 1), '.'); ok {
				values = append(values, v)
			}
		}
		slices.Sort(values)
		return values == nil || values[0] <= 0 || 3*values[0] > values[len(values)/2] || slices.ContainsFunc(c.Levels, table.IsCensored)
	})
}

// addMarkers sets a reading option to the stated and the guessed markers, if any were guessed.
func (s *generator) addMarkers(option, meaning string, stated, guessed []string) {
	if guessed == nil {
		return
	}
	list := &config.Node{Kind: config.List}
	for _, marker := range slices.Concat(stated, guessed) {
		list.Items = append(list.Items, config.Text(marker))
	}
	s.Reading, s.comments[option] = s.Reading.With(option, list), "Guessed: these stand among numbers."
	s.warnings = append(s.warnings, "these cells stand among numbers, and the config reads them as "+meaning+": "+strings.Join(guessed, ", "))
}

// isWord reports whether text is neither a number, under either decimal mark, nor a limit.
func isWord(text string) bool {
	_, _, point := number.ParseLoosely(text, '.')
	_, _, comma := number.ParseLoosely(text, ',')
	return !point && !comma && !table.IsMissingToken(text) && !table.IsCensored(text)
}

func (r *parsedFile) startsWithUnits() bool {
	units := 0
	for _, c := range r.Columns {
		if r.Len() == 0 || c.Missing(0) {
			continue
		} else if c.Kind != table.Text {
			return false
		}
		if words := findNonNumericWords(c); r.invalidColumns[c.Name] && len(words) > 0 && words[0] == c.String(0) {
			units++
		}
	}
	return units >= 2
}

// findNonNumericWords returns the words in a column that otherwise holds numbers, if they are few.
func findNonNumericWords(c *table.Column) []string {
	var words []string
	stray, cells := make([]bool, len(c.Levels)), 0
	for k, level := range c.Levels {
		if isWord(level) {
			stray[k] = !table.MayMeanUndetected(level) // Most of a trace element's cells may be ND.
			words = append(words, level)
		}
	}
	for i, code := range c.Values {
		if !c.Missing(i) && stray[int(code)] {
			cells++
		}
	}
	if len(words) > maxMarkers || 2*cells > c.Len() {
		return nil
	}
	return words
}

// findMissingMarkers lists the cells that plainly stand for a missing number. No word of the
// target or of a category is among them, since `missing` blanks it in every column.
func (r *parsedFile) findMissingMarkers(target *table.Column) []string {
	var markers []string
	for _, c := range r.Columns {
		if r.invalidColumns[c.Name] && c != target {
			markers = append(markers, findNonNumericWords(c)...)
		}
	}
	slices.Sort(markers)
	return slices.DeleteFunc(slices.Compact(markers), func(marker string) bool {
		// A bound such as "<0.01 ppm" must not be imputed with a typical value.
		return strings.ContainsAny(marker, "<>≤≥＜＞") || slices.ContainsFunc(r.Columns, func(c *table.Column) bool {
			return (c == target || !r.invalidColumns[c.Name]) && slices.Contains(c.Levels, marker)
		})
	})
}
