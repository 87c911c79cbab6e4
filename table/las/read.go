// Package las reads well logs in the Log ASCII Standard of the Canadian Well Logging
// Society, versions 1.2, 2.0 and 3.0, and writes version 2.0.
package las

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"assay/internal/hugepage"
	"assay/table"
	"assay/table/internal/charset"
	"assay/table/internal/pick"
	"assay/table/number"
)

// Options says how to read a file. All may be empty.
type Options struct {
	Encoding charset.Charset
	// Sheet picks a data section of LAS 3.0, by name or by number.
	Sheet string
	// Point is the decimal mark.
	Point byte
	// Partial accepts a log whose rows end before its STOP.
	Partial bool
	// Size is the expected count of bytes, or 0.
	Size int64
}

// textBuffers lets a worker reuse one buffer for many files, since the page faults of a
// new one cost as much as the parsing. Nothing that Read returns refers to the buffer.
var textBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Read reads a log. The declared NULL is missing, except in the first curve.
func Read(ctx context.Context, r io.Reader, o Options) (*table.Raw, error) {
	buffer := textBuffers.Get().(*bytes.Buffer)
	defer textBuffers.Put(buffer)
	buffer.Reset()
	buffer.Grow(int(min(o.Size, 1<<28)) + bytes.MinRead) // An archive's declared size may be false.
	if _, err := buffer.ReadFrom(o.Encoding.Decode(r)); err != nil {
		return nil, err
	}
	text := buffer.Bytes()
	if bytes.IndexByte(text, '\n') < 0 {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	all := splitSections(text)
	version := indexByMnemonic(findSection(all, "V").parseItems(false))
	versionNumber := version["VERS"].firstWord()
	wellItems := parseWellItems(findSection(all, "W"), strings.HasPrefix(versionNumber, "1"))
	well, raw := indexByMnemonic(wellItems), &table.Raw{}
	selected, err := selectLog(findLogs(all, strings.HasPrefix(versionNumber, "3")), o.Sheet, raw)
	if err != nil {
		return nil, cmp.Or(o.Encoding.Check(text[:min(len(text), 2)], 1), err)
	}
	curves := selected.curves.parseItems(true)
	if len(curves) == 0 {
		return nil, table.Errorf("line %d: section ~%s lists no curve", selected.curves.line, selected.curves.name())
	}
	p := parser{Raw: raw, encoding: o.Encoding, null: well["NULL"].parseNumber(), nullText: well["NULL"].firstWord(), wrapped: version["WRAP"].firstWord() == "YES"}
	if err := p.defineCurves(curves); err != nil {
		return nil, err
	}
	p.setDialect(selected.data, version["DLM"].firstWord(), o.Point)
	raw.Header = newHeader(all, wellItems, curves)
	raw.Describe("version", versionNumber)
	raw.Describe("wrap", version["WRAP"].firstWord())
	raw.Describe("null", p.nullText)
	raw.Describe("well", strings.ToValidUTF8(cmp.Or(well["WELL"].Value, well["UWI"].Value), "?"))
	if err := p.readRows(ctx, selected.data); err != nil {
		return nil, err
	}
	if !selected.isLog {
		return raw, nil
	}
	return raw, checkStop(raw, well, o.Partial)
}

func selectLog(logs []dataSection, sheet string, raw *table.Raw) (dataSection, error) {
	if len(logs) == 0 {
		return dataSection{}, table.Errorf("there is no ~Curve section followed by an ~ASCII section, so this is not a whole LAS file")
	}
	names := make([]string, len(logs))
	for i, l := range logs {
		names[i] = l.data.name()
	}
	i, err := pick.Sheet(cmp.Or(sheet, names[0]), names)
	if len(logs) > 1 {
		raw.Describe("sheet", names[i])
		raw.Describe("sheets", strings.Join(names, ", "))
	}
	if len(logs) > 1 && sheet == "" {
		raw.Notes = append(raw.Notes, fmt.Sprintf("The file has the data sections %s. The first is read; `sheet` selects another.", strings.Join(names, ", ")))
	}
	selected := logs[i]
	selected.isLog = selected.isLog && (len(logs) == 1 || i == 0 && !logs[1].isLog) // STOP may span several runs.
	return selected, err
}

// parser reads a data section into Raw.
type parser struct {
	*table.Raw
	encoding  charset.Charset
	delimiter byte // 0 for runs of white space.
	wrapped   bool
	null      float64
	nullText  string
	// nullField is the null as the data section first writes it. Comparing is faster than parsing.
	nullField string
	// acceptsPoint is set if decimal commas were detected, since some curves may still have points.
	acceptsPoint bool
	// padded gives the first spelling of each text, so that its padding makes no second class.
	padded map[string][]byte
}

func (p *parser) defineCurves(curves []item) error {
	if err := table.CheckSize(0, len(curves)); err != nil {
		return err
	}
	for _, it := range curves {
		if err := p.encoding.Check([]byte(it.Mnemonic+it.Unit), it.line); err != nil {
			return err
		}
		c := &table.Cells{Name: it.Mnemonic, Unit: strings.Trim(it.Unit, "[]")}
		if _, _, isMultiple := number.Parse([]byte(c.Unit), '.'); isMultiple && it.Value != "" && unicode.IsLetter(rune(it.Value[0])) {
			c.Unit += " " + strings.Fields(it.Value)[0] // DEPT.0.1 in
		}
		if strings.Contains(it.Description, "{S}") {
			c.Kind = table.Text
		}
		p.Columns = append(p.Columns, c)
	}
	return nil
}

// setDialect sets the delimiter and the decimal mark, from the data where they are not stated.
func (p *parser) setDialect(data section, declaredDelimiter string, statedMark byte) {
	p.delimiter = map[string]byte{"COMMA": ',', "TAB": '\t'}[declaredDelimiter]
	for _, line := range data.lines() {
		if p.delimiter == 0 && !p.wrapped {
			p.delimiter = detectDelimiter(line, len(p.Columns))
		}
		break
	}
	switch {
	case p.delimiter == ',':
		p.Point = '.'
	case statedMark != 0:
		p.Point = statedMark
	default:
		p.Point = detectDecimalMark(data)
		p.acceptsPoint = p.Point == ','
	}
	if p.Point == ',' {
		p.Describe("decimal", "comma")
	}
}

func (p *parser) readRows(ctx context.Context, data section) error {
	var rowLines []int32
	var fields [][]byte
	if !p.wrapped {
		// A value takes at least two bytes, which bounds the allocation for a file of empty lines.
		rowCount := min(bytes.Count(data.body, []byte("\n"))+1, len(data.body)/(2*len(p.Columns))+1, table.MaxCells/len(p.Columns))
		storage := hugepage.MakeSlice[float64](rowCount * len(p.Columns))
		for j, c := range p.Columns {
			c.Values = storage[j*rowCount : j*rowCount : (j+1)*rowCount]
		}
	}
	values, styles := make([]float64, len(p.Columns)), make([]number.Style, len(p.Columns))
	valueCount, lastLine := 0, 0
	for lineNumber, line := range data.lines() {
		if valueCount == 0 {
			rowLines = append(rowLines, int32(lineNumber))
			if err := cmp.Or(ctx.Err(), table.CheckSize(len(rowLines), len(p.Columns))); err != nil {
				return err
			}
			if p.delimiter == 0 && p.scanNumericRow(line, values, styles) {
				for j, c := range p.Columns {
					c.AddNumber(values[j], styles[j])
				}
				continue
			}
		}
		fields = p.splitLine(fields[:0], line)
		if p.delimiter == 0 && (p.wrapped || len(fields) < len(p.Columns)) {
			fields = splitJoinedNumbers(fields, p.Point)
		}
		if valueCount+len(fields) > len(p.Columns) || !p.wrapped && len(fields) < len(p.Columns) {
			return p.newCountError(lineNumber, valueCount+len(fields))
		}
		for j, text := range fields {
			if err := p.appendValue(valueCount+j, text, lineNumber); err != nil {
				return err
			}
		}
		valueCount, lastLine = (valueCount+len(fields))%len(p.Columns), lineNumber
	}
	if valueCount > 0 {
		return p.newCountError(lastLine, valueCount)
	}
	p.Where = func(row int) string { return "line " + strconv.Itoa(int(rowLines[row])) }
	return nil
}

// scanNumericRow is the fast path. It fills values and styles, and reports whether the line
// is exactly one plain number for each curve.
func (p *parser) scanNumericRow(line []byte, values []float64, styles []number.Style) bool {
	withFollowingLines := line[:cap(line)] // Scan is fastest when it can read ahead.
	offset := 0
	for j := range values {
		for offset < len(line) && line[offset] <= ' ' {
			offset++
		}
		if end := offset + len(p.nullField); j > 0 && end < len(line) && line[end] <= ' ' && p.nullField != "" && string(line[offset:end]) == p.nullField {
			values[j], styles[j], offset = math.NaN(), 0, end
			continue
		}
		v, style, length := number.Scan(withFollowingLines[offset:], p.Point)
		offset += length
		if length == 0 || offset > len(line) || offset < len(line) && line[offset] > ' ' {
			return false
		}
		if v == p.null && j > 0 {
			v, style = math.NaN(), 0
			if p.nullField == "" {
				p.nullField = string(line[offset-length : offset])
			}
		}
		values[j], styles[j] = v, style
	}
	return len(table.Trim(line[offset:])) == 0
}

func (p *parser) newCountError(line, values int) error {
	return table.Errorf("line %d: the row has %d values, but there are %d curves; check WRAP and the list of curves, and whether the file is truncated", line, values, len(p.Columns))
}

// splitLine appends the values of a line, without their quotes.
func (p *parser) splitLine(values [][]byte, line []byte) [][]byte {
	for {
		for len(line) > 0 && line[0] <= ' ' && (p.delimiter == 0 || line[0] != p.delimiter) {
			line = line[1:]
		}
		if len(line) == 0 && (p.delimiter == 0 || p.wrapped || len(values) >= len(p.Columns)) {
			return values
		}
		var quoted []byte
		if len(line) > 0 && line[0] == '"' {
			quoted, line, _ = bytes.Cut(line[1:], []byte(`"`))
		}
		end := 0
		for end < len(line) && line[end] != p.delimiter && (p.delimiter != 0 || line[end] > ' ') {
			end++
		}
		if quoted == nil {
			quoted = line[:end]
		}
		values = append(values, quoted)
		if end == len(line) {
			return values
		}
		line = line[end+1:]
	}
}

// splitJoinedNumbers splits numbers that fixed-width output has joined, as in 2.65-999.25.
func splitJoinedNumbers(values [][]byte, point byte) [][]byte {
	out := make([][]byte, 0, len(values))
	for _, text := range values {
		for {
			_, _, n := number.Scan(text, point)
			if n == len(text) || text[n] != '-' || bytes.IndexByte(text[:n], point) < 0 {
				break
			}
			out, text = append(out, text[:n]), text[n:]
		}
		out = append(out, text)
	}
	return out
}

func (p *parser) appendValue(j int, text []byte, line int) error {
	c, trimmed := p.Columns[j], table.Trim(text)
	v, style, ok := number.Parse(trimmed, p.Point)
	if !ok && p.acceptsPoint {
		v, style, ok = number.Parse(trimmed, '.')
	}
	switch {
	case ok && (j == 0 || v != p.null):
		c.AddNumber(v, style)
	case ok || len(trimmed) == 0 || j > 0 && p.isNull(string(trimmed)):
		c.AddNumber(math.NaN(), 0)
	default:
		first, known := p.padded[string(trimmed)]
		if !known {
			first = trimmed
			if c.Kind == table.Text {
				first = text
			}
			if p.padded == nil {
				p.padded = map[string][]byte{}
			}
			p.padded[string(trimmed)] = first
		}
		if c.Kind != table.Text {
			first = trimmed
		}
		c.AddText(first)
		return p.encoding.Check(trimmed, line)
	}
	return nil
}

// isNull tests a value that is not a plain number.
func (p *parser) isNull(text string) bool {
	v, _, ok := number.ParseLoosely(text, p.Point)
	return ok && v == p.null || strings.EqualFold(text, p.nullText)
}
