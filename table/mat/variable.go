package mat

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"assay/table"
)

// The types of data element, as the format numbers them.
const (
	miInt8 = iota + 1
	miUint8
	miInt16
	miUint16
	miInt32
	miUint32
	miSingle
	_
	miDouble
	_
	_
	miInt64
	miUint64
	miMatrix
	miCompressed
)

var typeSizes = map[uint32]int{
	miInt8: 1, miUint8: 1, miInt16: 2, miUint16: 2, miInt32: 4, miUint32: 4, miSingle: 4, miDouble: 8, miInt64: 8, miUint64: 8,
}

// The classes of array from firstNumeric to lastNumeric hold numbers.
const (
	firstNumeric, lastNumeric = 6, 15
	opaque                    = 17 // A table, string or other object. It has no dimensions.
	complexFlag               = 0x800
)

var otherClasses = map[uint32]string{1: "a cell array", 2: "a struct", 4: "a char array", 5: "a sparse matrix"}

var errCorrupt = table.Errorf("the MAT file is corrupt or truncated; save or copy it again")

// variable is an array whose values have not been read yet.
type variable struct {
	name       string
	rows, cols int
	// unsupportedType says what the variable is, if it is not a matrix of real numbers.
	unsupportedType string
	element         *io.SectionReader
	order           binary.ByteOrder
}

func (v variable) String() string {
	if v.unsupportedType != "" {
		return fmt.Sprintf("%s (%s)", v.name, v.unsupportedType)
	}
	return fmt.Sprintf("%s (%d x %d)", v.name, v.rows, v.cols)
}

// listVariables lists the named arrays in a file.
func listVariables(r *io.SectionReader) ([]variable, error) {
	var head [128]byte
	_, err := r.ReadAt(head[:], 0)
	order := map[string]binary.ByteOrder{"IM": binary.LittleEndian, "MI": binary.BigEndian}[string(head[126:])]
	if err != nil || order == nil {
		return nil, table.Errorf("this is not a level 5 MAT file; load it in MATLAB or Octave and save it again with save('name.mat', '-v7')")
	}
	var all []variable
	for offset := int64(len(head)); offset < r.Size(); {
		if _, err := r.ReadAt(head[:8], offset); err != nil {
			return nil, errCorrupt
		}
		size := 8 + int64(order.Uint32(head[4:]))
		v := variable{element: io.NewSectionReader(r, offset, size), order: order}
		if _, err := v.readHeader(); err != nil || offset+size > r.Size() {
			return nil, errCorrupt
		}
		offset += size
		if v.name != "" { // MATLAB keeps its objects' data in an unnamed variable.
			all = append(all, v)
		}
	}
	return all, nil
}

// readHeader reads the variable's description, and returns a stream of what follows it.
func (v *variable) readHeader() (*elementReader, error) {
	s := &elementReader{r: io.NewSectionReader(v.element, 0, v.element.Size()), order: v.order}
	kind, _, _ := s.readTag()
	if kind == miCompressed {
		s.r, s.err = zlib.NewReader(s.r)
		if s.err != nil {
			return nil, s.err
		}
		kind, _, _ = s.readTag()
	}
	const maxHeaderElementSize = 1024
	_, flags := s.readElement(maxHeaderElementSize)
	if kind != miMatrix || len(flags) < 4 {
		return nil, errCorrupt
	}
	class, dimensions := v.order.Uint32(flags)&0xff, make([]byte, 8)
	if class != opaque {
		_, dimensions = s.readElement(maxHeaderElementSize)
	}
	_, name := s.readElement(maxHeaderElementSize)
	if s.err != nil || len(dimensions) < 8 {
		return nil, errCorrupt
	}
	v.name = strings.ToValidUTF8(string(name), "?")
	v.rows, v.cols = int(v.order.Uint32(dimensions)&math.MaxInt32), int(v.order.Uint32(dimensions[4:])&math.MaxInt32)
	switch {
	case otherClasses[class] != "":
		v.unsupportedType = otherClasses[class]
	case class < firstNumeric || class > lastNumeric:
		v.unsupportedType = "a table or another object"
	case v.order.Uint32(flags)&complexFlag != 0:
		v.unsupportedType = "complex"
	case len(dimensions) > 8:
		v.unsupportedType = "an array of over two dimensions"
	case v.rows == 0 || v.cols == 0:
		v.unsupportedType = "empty"
	}
	return s, nil
}

// readColumns appends the matrix's columns to as many Cells, or its rows if transposed.
func (v variable) readColumns(columns []*table.Cells, transposed bool) error {
	s, err := v.readHeader()
	if err != nil {
		return errCorrupt
	}
	// MATLAB stores a matrix in the narrowest type that holds its values, whatever its class.
	kind, data := s.readElement(8 * int64(v.rows) * int64(v.cols))
	width := typeSizes[kind]
	if _, err := io.CopyN(io.Discard, s.r, 64); err != io.EOF || s.err != nil || len(data) != width*v.rows*v.cols || width == 0 {
		return errCorrupt // Reading to the end verifies a compressed variable's checksum.
	}
	samples, columnStride, rowStride := v.rows, v.rows, 1
	if transposed {
		samples, columnStride, rowStride = v.cols, 1, v.rows
	}
	for j, c := range columns {
		c.Values = make([]float64, 0, samples)
		for i := range samples {
			v.appendValue(c, kind, data[(j*columnStride+i*rowStride)*width:])
		}
	}
	return nil
}

func (v variable) appendValue(c *table.Cells, kind uint32, b []byte) {
	var x float64
	switch kind {
	case miInt8:
		x = float64(int8(b[0]))
	case miUint8:
		x = float64(b[0])
	case miInt16:
		x = float64(int16(v.order.Uint16(b)))
	case miUint16:
		x = float64(v.order.Uint16(b))
	case miInt32:
		x = float64(int32(v.order.Uint32(b)))
	case miUint32:
		x = float64(v.order.Uint32(b))
	case miSingle:
		x = float64(math.Float32frombits(v.order.Uint32(b)))
	case miDouble:
		x = math.Float64frombits(v.order.Uint64(b))
	case miInt64:
		c.AddInt(int64(v.order.Uint64(b)))
		return
	case miUint64:
		c.Add(strconv.AppendUint(nil, v.order.Uint64(b), 10), '.')
		return
	}
	c.AddNumber(x, 0)
}

// elementReader reads data elements. After an error it returns empty ones.
type elementReader struct {
	r     io.Reader
	order binary.ByteOrder
	err   error
}

// readTag reads an element's type and size. Up to four bytes of data may be in the tag itself.
func (s *elementReader) readTag() (kind uint32, size int64, inlineData []byte) {
	b := make([]byte, 8)
	if s.err == nil {
		_, s.err = io.ReadFull(s.r, b)
	}
	kind = s.order.Uint32(b)
	if kind>>16 != 0 {
		return kind & 0xffff, 0, b[4:][:min(kind>>16, 4)]
	}
	return kind, int64(s.order.Uint32(b[4:])), nil
}

// readElement reads an element of at most limit bytes. Memory grows as the bytes arrive,
// since a corrupt size may be anything.
func (s *elementReader) readElement(limit int64) (kind uint32, data []byte) {
	kind, size, inlineData := s.readTag()
	if size > limit {
		s.err = errCorrupt
	}
	if inlineData != nil || s.err != nil {
		return kind, inlineData
	}
	var buffer bytes.Buffer
	if n, err := io.CopyN(&buffer, s.r, (size+7)&^7); n < size {
		s.err = err
		return kind, nil
	}
	return kind, buffer.Bytes()[:size]
}
