// Package file reads a table from one or more files, in any format that assay knows.
package file

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"assay/table"
	"assay/table/csv"
	"assay/table/dlis"
	"assay/table/internal/charset"
	"assay/table/internal/grid"
	"assay/table/las"
	"assay/table/mat"
	"assay/table/parquet"
	"assay/table/welljson"
	"assay/table/xls"
	"assay/table/xlsx"
)

// MaxBytes is the size of the largest file, and of what a compressed one may unpack to.
const MaxBytes = 4 << 30

// prefixErrors puts name before each of the errors in err.
func prefixErrors(name string, err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var errs []error
		for _, err := range joined.Unwrap() {
			errs = append(errs, prefixErrors(name, err))
		}
		return errors.Join(errs...)
	} else if err != nil {
		return table.Errorf("%s: %w", name, err)
	}
	return nil
}

// input is an open file, as a stream and, where it is not compressed, for random access.
type input struct {
	stream *bufio.Reader
	at     io.ReaderAt
	size   int64
}

// headBytes is the length of the prefix that decides a file's format.
const headBytes = 4096

// bufferBytes keeps system calls few, since the text decoder reads 4 KiB at a time.
const bufferBytes = 64 << 10

func newInput(r io.Reader) input {
	return input{stream: bufio.NewReaderSize(&limitedReader{r, MaxBytes}, bufferBytes)}
}

func (p *part) openInput() (input, io.Closer, error) {
	if p.member != nil {
		p.info.Facts = append(p.info.Facts, table.Fact{Name: "member", Value: p.member.name})
		r, err := p.member.Open()
		in := newInput(r)
		in.size = int64(p.member.UncompressedSize64)
		return in, r, err
	}
	stat, err := os.Stat(p.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return input{}, nil, table.Errorf("there is no file at %s", p.Path)
	case err != nil:
		return input{}, nil, err
	case stat.IsDir():
		return input{}, nil, table.Errorf("%s is a directory, expected a file", p.Path)
	case stat.Size() > MaxBytes:
		return input{}, nil, errTooLarge
	}
	f, err := os.Open(p.Path)
	in := newInput(f)
	if stat.Mode().IsRegular() {
		in.at, in.size = f, stat.Size()
	}
	return in, f, err
}

func (p *part) readRaw(ctx context.Context, o *Options) (*table.Raw, error) {
	in, closer, err := p.openInput()
	if err != nil {
		return nil, err
	}
	defer func() { _ = closer.Close() }()
	info := &p.info
	if head, _ := in.stream.Peek(2); string(head) == "\x1f\x8b" {
		unpacked, err := gzip.NewReader(in.stream)
		if err != nil {
			return nil, err
		}
		in = newInput(unpacked)
		info.Facts = append(info.Facts, table.Fact{Name: "compression", Value: "gzip"})
	}
	head, headErr := in.stream.Peek(headBytes) // The reader meets any error again.
	info.Format = o.Format
	if info.Format == "" {
		if info.Format, err = detectFormat(head, p.Name); err != nil {
			return nil, err
		}
	}
	if len(head) == 0 && headErr == io.EOF {
		return nil, table.Errorf("the file is empty")
	}
	if o.Encoding != "" && slices.Contains([]string{"csv", "las", "json"}, info.Format) {
		info.Facts = append(info.Facts, table.Fact{Name: "encoding", Value: o.Encoding})
	}
	encoding, err := charset.Lookup(o.Encoding)
	if err != nil {
		return nil, err
	}
	raw, err := in.readFormat(ctx, info.Format, encoding, o)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, table.Errorf("the file is cut short; copy or download it again")
	}
	return raw, err
}

func (in input) readFormat(ctx context.Context, format string, encoding charset.Charset, o *Options) (raw *table.Raw, err error) {
	layout := grid.Options{Header: o.Header, Names: o.Names, Units: o.Units}
	switch format {
	case "csv":
		return csv.Read(ctx, in.stream, csv.Options{Encoding: encoding, Delimiter: o.Delimiter, Point: o.point(), Options: layout, Size: in.size})
	case "las":
		raw, err = las.Read(ctx, in.stream, las.Options{Encoding: encoding, Sheet: o.Sheet, Point: o.point(), Partial: o.Partial, Size: in.size})
	case "dlis":
		raw, err = dlis.Read(ctx, in.stream, o.Sheet)
	case "json":
		raw, err = welljson.Read(ctx, in.stream, encoding, o.Sheet)
	case "xlsx", "xls":
		r, err := in.openRandomAccess()
		if err != nil {
			return nil, err
		}
		options := grid.WorkbookOptions{Sheet: o.Sheet, Point: o.point(), Options: layout}
		if format == "xls" {
			return xls.Read(ctx, r, options)
		}
		return xlsx.Read(ctx, r, options)
	case "mat", "parquet":
		var r *io.SectionReader
		r, err = in.openRandomAccess()
		if err == nil && format == "mat" {
			raw, err = mat.Read(ctx, r, o.Variables, o.Samples == "columns")
		} else if err == nil {
			defer recoverAsDataError(&err)
			raw, err = parquet.Read(ctx, r, MaxBytes)
		}
	default:
		return nil, table.Errorf("unknown format %q", format)
	}
	if err != nil || o.Names == nil {
		return raw, err
	}
	if len(o.Names) != len(raw.Columns) {
		return nil, table.Errorf("`names` lists %d columns, but there are %d", len(o.Names), len(raw.Columns))
	}
	for j, c := range raw.Columns {
		c.Name = o.Names[j]
	}
	return raw, nil
}

// recoverAsDataError turns a panic into an error. The Parquet library trusts the
// indexes in a file, and panics on some corrupt ones.
func recoverAsDataError(err *error) {
	if cause := recover(); cause != nil {
		first, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
		*err = table.Errorf("the file is corrupt (%s); save or copy it again", first)
	}
}

// openRandomAccess returns the file for random access, from memory if it is a stream.
func (in input) openRandomAccess() (*io.SectionReader, error) {
	if in.at != nil {
		return io.NewSectionReader(in.at, 0, in.size), nil
	}
	data, err := io.ReadAll(in.stream)
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

var errTooLarge = table.Errorf("the data are over the limit of %d GiB; keep fewer rows or columns", MaxBytes>>30)

// limitedReader is a reader that fails past a count of bytes.
type limitedReader struct {
	io.Reader
	remaining int64
}

func (l *limitedReader) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	l.remaining -= int64(n)
	if l.remaining < 0 {
		return 0, errTooLarge
	}
	return n, err
}
