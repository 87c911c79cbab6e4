// Package charset turns the bytes of a text file into UTF-8.
package charset

import (
	"bytes"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"assay/table"
)

// Charset is an encoding by its name. The zero Charset is UTF-8.
type Charset struct {
	name     string
	encoding encoding.Encoding
}

// Lookup finds an encoding by any of its names on the web. The empty name is UTF-8.
func Lookup(name string) (Charset, error) {
	if name == "" {
		return Charset{}, nil
	}
	e, err := htmlindex.Get(name)
	if err != nil {
		return Charset{}, table.Errorf("unknown encoding %q; common ones are utf-8, gb18030, big5, shift_jis, utf-16le and windows-1252", name)
	}
	if e == unicode.UTF8 {
		return Charset{}, nil
	}
	return Charset{name, e}, nil
}

// Decode returns r as UTF-8. A byte order mark overrides the Charset. Bytes that are
// not valid come through as they are or as U+FFFD, for Check to find.
func (c Charset) Decode(r io.Reader) io.Reader {
	var decoder transform.Transformer = transform.Nop
	if c.encoding != nil {
		decoder = c.encoding.NewDecoder()
	}
	return transform.NewReader(r, unicode.BOMOverride(decoder))
}

// Check returns an error if text, which was decoded from the given line, has invalid bytes.
func (c Charset) Check(text []byte, line int) error {
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return table.Errorf("line %d is not plain text; if the file is UTF-16 with no byte order mark, say `encoding: utf-16le`", line)
	case utf8.Valid(text) && (c.encoding == nil || !bytes.ContainsRune(text, utf8.RuneError)):
		return nil
	case c.encoding != nil:
		return table.Errorf("line %d is not valid %s; name the file's own `encoding`, or save it as UTF-8", line, c.name)
	}
	return table.Errorf("line %d is not valid UTF-8; say `encoding: gb18030` for a file from Chinese Windows (GBK), or `encoding: windows-1252` for a Western one", line)
}

// ReadAll returns all of r as UTF-8. See Decode.
func (c Charset) ReadAll(r io.Reader) ([]byte, error) { return io.ReadAll(c.Decode(r)) }
