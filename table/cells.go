package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode"

	"assay/internal/par"
	"assay/table/number"
)

// The limits of a table that is read from a file.
const (
	MaxColumns = 16384
	MaxCells   = 500_000_000
)

// CheckSize returns an error if a table of this shape is over the limits.
func CheckSize(rows, columns int) error {
	switch {
	case columns > MaxColumns:
		return Errorf("there are %d columns, and the limit is %d; each sample should be a row", columns, MaxColumns)
	case rows > MaxCells/max(columns, 1):
		return Errorf("%d rows of %d columns exceed the limit of %d million cells; keep fewer rows or columns", rows, columns, MaxCells/1_000_000)
	}
	return CheckMemory("the table", rows*columns)
}

// Cells is a column as a reader found it, before its kind is inferred. A cell is
// missing, a number, or one of Texts.
type Cells struct {
	Name, Unit string
	// Kind is Text or Time if the file says so. Otherwise the cells decide.
	Kind Kind
	// Values is as in a Column. Where the Style is number.Reserved, it indexes Texts.
	Values []float64
	// Styles is nil, or as long as Values.
	Styles []number.Style
	// Texts may hold a text twice.
	Texts []string

	codes map[string]float64
}

// Add appends a cell that a file holds as text, less its padding.
func (c *Cells) Add(text []byte, point byte) {
	text = Trim(text)
	if v, style, ok := number.Parse(text, point); ok {
		c.AddNumber(v, style)
	} else {
		c.AddText(text)
	}
}

// AddNumber appends a number. NaN is a missing cell.
func (c *Cells) AddNumber(v float64, style number.Style) {
	if style != 0 && c.Styles == nil {
		c.Styles = make([]number.Style, len(c.Values), cap(c.Values)+1)
	}
	c.Values = append(c.Values, v)
	if c.Styles != nil {
		c.Styles = append(c.Styles, style)
	}
}

// AddInt appends a integer, with every digit even if a float64 cannot hold them.
func (c *Cells) AddInt(v int64) {
	if -1e15 < v && v < 1e15 {
		c.AddNumber(float64(v), 0)
	} else {
		c.AddText(strconv.AppendInt(nil, v, 10))
	}
}

// AddText appends text as it is. Empty text is a missing cell.
func (c *Cells) AddText(text []byte) {
	if len(text) == 0 {
		c.AddNumber(math.NaN(), 0)
	} else {
		c.AddNumber(c.Code(text), number.Reserved)
	}
}

// Code returns the index of text in Texts, where it is added if it is new.
func (c *Cells) Code(text []byte) float64 {
	if code, ok := c.codes[string(text)]; ok {
		return code
	}
	return c.newCode(string(text))
}

func (c *Cells) newCode(text string) float64 {
	if c.codes == nil {
		c.codes = map[string]float64{}
	}
	code := float64(len(c.Texts))
	c.codes[text], c.Texts = code, append(c.Texts, text)
	return code
}

func (c *Cells) isText(i int) bool { return c.Styles != nil && c.Styles[i] == number.Reserved }

// Trim cuts off the padding around a cell: spaces of any width, and the invisible
// marks that editors leave.
func Trim(text []byte) []byte {
	if n := len(text); n == 0 || text[0]-'!' < 94 && text[n-1]-'!' < 94 {
		return text
	}
	return bytes.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' || r == '\x1a' })
}

// Raw is what a reader found in a file.
type Raw struct {
	Columns []*Cells
	// Point is the decimal mark that the numbers were read with. 0 means that a point
	// was used, but that nothing in the file confirms it.
	Point byte
	// Where, if set, says where a row is in the file, as in "line 12".
	Where func(row int) string
	// Facts say how the file was read, and Notes what its user should know.
	Facts []Fact
	Notes []string
	// Header is empty unless the file is a well log.
	Header Header
}

// Fact is one thing about how a file was read, such as its delimiter.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Describe adds a Fact, unless its value is empty.
func (raw *Raw) Describe(name, value string) {
	if value != "" {
		raw.Facts = append(raw.Facts, Fact{name, value})
	}
}

// Table infers each column's kind, and uses up the Columns. If some cells do not fit
// their columns, it returns an error along with the table, where those columns are text.
func (raw *Raw) Table(ctx context.Context, rules Rules) (*Table, error) {
	if err := CheckSize(0, len(raw.Columns)); err != nil {
		return nil, err
	}
	raw.Columns = slices.DeleteFunc(raw.Columns, func(c *Cells) bool {
		return c.Name == "" && !slices.ContainsFunc(c.Values, func(v float64) bool { return !math.IsNaN(v) })
	})
	raw.assignUniqueNames()
	t := &Table{Columns: make([]*Column, len(raw.Columns))}
	notes, columnErrors := make([]string, len(raw.Columns)), make([]error, len(raw.Columns))
	err := par.For(ctx, len(raw.Columns), func(_, j int) error {
		t.Columns[j], notes[j], columnErrors[j] = typeInferrer{raw.Columns[j], raw, rules}.buildColumn()
		return nil
	})
	if err != nil {
		return nil, err
	}
	const shown = 10
	var errs []error
	for j, columnErr := range columnErrors {
		if notes[j] != "" {
			raw.Notes = append(raw.Notes, notes[j])
		}
		if columnErr != nil {
			errs = append(errs, columnErr)
		}
	}
	if len(errs) > shown {
		errs = append(errs[:shown], Errorf("%d more columns have such cells", len(errs)-shown))
	}
	return t, errors.Join(errs...)
}

// assignUniqueNames gives every column a name of its own.
func (raw *Raw) assignUniqueNames() {
	count := make(map[string]int, len(raw.Columns))
	for j, c := range raw.Columns {
		if c.Name == "" {
			c.Name = "column" + strconv.Itoa(j+1)
			if j == 0 {
				raw.Notes = append(raw.Notes, "The first column has no name, and is called column1. If it only numbers the rows, make it the `id`.")
			}
		}
		count[c.Name]++
	}
	last := map[string]int{}
	for _, c := range raw.Columns {
		name := c.Name
		if count[name] == 1 {
			continue
		}
		if last[name] == 0 {
			raw.Notes = append(raw.Notes, fmt.Sprintf("%d columns are called %q, so they are numbered, as in %q.", count[name], name, name+":1"))
		}
		for count[c.Name] > 0 {
			last[name]++
			c.Name = name + ":" + strconv.Itoa(last[name])
		}
	}
}

// FromRecords is the inverse of Records. The first record names the columns, and
// their kinds are inferred as they are for a file.
func FromRecords(records [][]string) (*Table, error) {
	if len(records) == 0 {
		return nil, Errorf("records is empty: expected a header as its first element")
	}
	raw := &Raw{Point: '.'}
	for _, name := range records[0] {
		raw.Columns = append(raw.Columns, &Cells{Name: string(Trim([]byte(name)))})
	}
	for i, record := range records[1:] {
		if len(record) != len(raw.Columns) {
			return nil, Errorf("row %d has %d cells, but the header has %d", i+1, len(record), len(raw.Columns))
		}
		for j, cell := range record {
			raw.Columns[j].Add([]byte(cell), '.')
		}
	}
	t, err := raw.Table(context.Background(), Rules{})
	if err != nil {
		return nil, err
	}
	return t, nil
}
