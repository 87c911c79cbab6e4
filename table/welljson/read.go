// Package welljson reads the JSON Well Log Format: a list of logs, each with a header,
// the definitions of its curves, and a list of rows.
package welljson

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"assay/table"
	"assay/table/internal/charset"
	"assay/table/internal/pick"
)

type wellLog struct {
	Header struct{ Name, Well, DataURI any }
	Curves []curve
	Data   json.RawMessage
}

type curve struct {
	Name, Unit, ValueType string
	Dimensions            int
}

var errOtherJSON = table.Errorf("this JSON is not in the JSON Well Log Format, a list of logs that each have `curves` and `data`; save other tables as CSV")

// Read reads the log that sheet names or numbers, or else the first. A curve of several
// dimensions becomes the columns NAME[1], NAME[2] and so on.
func Read(ctx context.Context, r io.Reader, encoding charset.Charset, sheet string) (*table.Raw, error) {
	logs, err := decodeLogs(r, encoding)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(logs))
	for i, l := range logs {
		name, _ := l.Header.Name.(string)
		names[i] = cmp.Or(name, fmt.Sprint(i+1))
	}
	i, err := pick.Sheet(cmp.Or(sheet, names[0]), names)
	if err != nil {
		return nil, err
	}
	l, raw := logs[i], &table.Raw{Point: '.'}
	well, _ := l.Header.Well.(string)
	raw.Describe("well", well)
	raw.Describe("sheet", names[i])
	if len(logs) > 1 && sheet == "" {
		raw.Notes = append(raw.Notes, fmt.Sprintf("The file has the logs %s. The first is read; `sheet` selects another.", strings.Join(names, ", ")))
	}
	switch {
	case len(l.Curves) == 0:
		return nil, errOtherJSON
	case l.Data == nil && l.Header.DataURI != nil:
		return nil, table.Errorf("the log's values are in a separate binary file; export it with its data in the JSON, or as LAS")
	}
	for j, c := range l.Curves {
		l.Curves[j].Dimensions = min(max(c.Dimensions, 1), table.MaxCells)
		if err := table.CheckSize(0, len(raw.Columns)+l.Curves[j].Dimensions); err != nil {
			return nil, err
		}
		raw.Columns = append(raw.Columns, l.Curves[j].newColumns()...)
	}
	return raw, readRows(ctx, &scanner{l.Data}, l.Curves, raw.Columns)
}

func decodeLogs(r io.Reader, encoding charset.Charset) ([]wellLog, error) {
	text, err := encoding.ReadAll(r)
	if err != nil {
		return nil, err
	}
	n := 0
	for line := range bytes.Lines(text) {
		n++
		if err := encoding.Check(line, n); err != nil {
			return nil, err
		}
	}
	logs := make([]wellLog, 1)
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		err = json.Unmarshal(text, &logs[0])
	} else {
		err = json.Unmarshal(text, &logs)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, table.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	} else if err != nil || len(logs) == 0 {
		return nil, errOtherJSON
	}
	return logs, nil
}

func (c curve) newColumns() []*table.Cells {
	columns := make([]*table.Cells, c.Dimensions)
	for k := range columns {
		columns[k] = &table.Cells{Name: strings.TrimSpace(c.Name), Unit: c.Unit}
		if c.Dimensions > 1 {
			columns[k].Name += fmt.Sprintf("[%d]", k+1)
		}
		if c.ValueType == "string" {
			columns[k].Kind = table.Text
		}
	}
	return columns
}

func readRows(ctx context.Context, s *scanner, curves []curve, columns []*table.Cells) error {
	if !s.consume('[') {
		return errOtherJSON
	}
	for row := 1; !s.consume(']'); row++ {
		if err := cmp.Or(ctx.Err(), table.CheckSize(row, len(columns))); err != nil {
			return err
		}
		ok, rest := s.consume('['), columns
		for _, c := range curves {
			ok, rest = ok && s.readCurve(rest[:c.Dimensions]), rest[c.Dimensions:]
		}
		if !ok || !s.consume(']') {
			return table.Errorf("row %d of the data does not have one value for each of the %d curves, in their dimensions", row, len(curves))
		}
	}
	return nil
}

// scanner walks through JSON that is known to be valid. Decoding each value into an
// interface would take several times the time and memory, and lose its spelling.
type scanner struct{ rest []byte }

// consume skips separators, and then c if it comes next.
func (s *scanner) consume(c byte) bool {
	for len(s.rest) > 0 && (s.rest[0] <= ' ' || s.rest[0] == ',') {
		s.rest = s.rest[1:]
	}
	if len(s.rest) == 0 || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// readCurve reads one curve's value, or list of values, into its columns.
func (s *scanner) readCurve(columns []*table.Cells) bool {
	if s.consume('[') {
		for _, c := range columns {
			if !s.readValue(c) {
				return false
			}
		}
		return s.consume(']')
	}
	if len(columns) > 1 && !bytes.HasPrefix(s.rest, []byte("null")) {
		return false
	}
	for _, c := range columns[1:] {
		c.AddNumber(math.NaN(), 0)
	}
	return s.readValue(columns[0])
}

func (s *scanner) readValue(c *table.Cells) bool {
	if s.consume('"') {
		end := 0
		for ; s.rest[end] != '"'; end++ {
			if s.rest[end] == '\\' {
				end++
			}
		}
		var text string
		err := json.Unmarshal(append([]byte{'"'}, s.rest[:end+1]...), &text)
		c.AddText(table.Trim([]byte(text)))
		s.rest = s.rest[end+1:]
		return err == nil
	}
	end := 0
	for end < len(s.rest) && s.rest[end] > ' ' && s.rest[end] != ',' && s.rest[end] != ']' {
		end++
	}
	if end == 0 || s.rest[0] == '[' || s.rest[0] == '{' {
		return false
	}
	switch s.rest[0] {
	case 'n':
		c.AddNumber(math.NaN(), 0)
	case 't':
		c.AddNumber(1, 0)
	case 'f':
		c.AddNumber(0, 0)
	default:
		c.Add(s.rest[:end], '.')
	}
	s.rest = s.rest[end:]
	return true
}
