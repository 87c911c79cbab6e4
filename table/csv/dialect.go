package csv

import (
	"bytes"
	"errors"

	"assay/table"
)

var (
	errOpenQuote  = errors.New("a quote is opened and never closed")
	errAfterQuote = errors.New(`text follows a closing quote; within quotes, write a quote as ""`)
)

// dialect is how a file separates its cells. A space as the delimiter stands for any
// run of spaces and tabs.
type dialect struct {
	delimiter, eol byte
}

// cell is one cell of a record.
type cell struct {
	text   []byte // Less its quotes and padding.
	next   int    // Where the next cell or record starts.
	last   bool   // It ends its record.
	quoted bool
	breaks int // The line ends within it.
}

func (d dialect) isPadding(c byte) bool {
	return (c == ' ' || c == '\t' || c == '\r') && c != d.eol && (c != d.delimiter || c == ' ')
}

// readCell reads the cell at b[p:]. b ends with a line end.
func (d dialect) readCell(b []byte, p int) (c cell, err error) {
	for d.isPadding(b[p]) {
		p++
	}
	start := p
	c.quoted = b[p] == '"'
	if c.quoted {
		p = findClosingQuote(b, p)
		if p < 0 {
			return c, errOpenQuote
		}
		c.text = b[start+1 : p]
		c.breaks = bytes.Count(c.text, []byte{d.eol})
		if c.breaks > 0 {
			c.text = bytes.ReplaceAll(c.text, []byte("\r\n"), []byte("\n"))
		}
		if bytes.IndexByte(c.text, '"') >= 0 {
			c.text = bytes.ReplaceAll(c.text, []byte(`""`), []byte(`"`))
		}
		p++
	} else {
		for b[p] != d.delimiter && b[p] != d.eol && (d.delimiter != ' ' || b[p] != '\t') {
			p++
		}
		c.text = b[start:p]
	}
	for d.isPadding(b[p]) {
		p++
	}
	c.text, c.next, c.last = table.Trim(c.text), p+1, b[p] == d.eol
	switch {
	case c.last || b[p] == d.delimiter:
	case d.delimiter == ' ' && d.isPadding(b[p-1]):
		c.next = p
	default:
		return c, errAfterQuote
	}
	if len(c.text) > 1 && c.text[0] == '\'' && isFormula(string(c.text[1:])) {
		c.text = c.text[1:]
	}
	return c, nil
}

// findClosingQuote returns the index of the quote that closes the one at b[open], or -1.
func findClosingQuote(b []byte, open int) int {
	for p := open + 1; ; p += 2 {
		n := bytes.IndexByte(b[p:], '"')
		if n < 0 {
			return -1
		}
		p += n
		if p+1 == len(b) || b[p+1] != '"' {
			return p
		}
	}
}

// measureCompleteRecords returns the length of the complete records at the start of b.
func (d dialect) measureCompleteRecords(b []byte) int {
	end := 0
	for p := 0; ; {
		n := bytes.IndexByte(b[p:], '"')
		if n < 0 {
			n = len(b) - p
		}
		if at := bytes.LastIndexByte(b[p:p+n], d.eol); at >= 0 {
			end = p + at + 1
		}
		p += n
		if p == len(b) {
			return end
		}
		if d.startsCell(b, p) { // Elsewhere a quote is text, as in 8.5" hole.
			p = findClosingQuote(b, p)
			if p < 0 {
				return end
			}
		}
		p++
	}
}

func (d dialect) startsCell(b []byte, p int) bool {
	for ; p > 0 && d.isPadding(b[p-1]); p-- {
		if d.delimiter == ' ' {
			return true
		}
	}
	return p == 0 || b[p-1] == d.delimiter || b[p-1] == d.eol
}
