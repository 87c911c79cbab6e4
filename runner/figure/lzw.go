package figure

// lzwEncoder implements the LZW variant of TIFF 6.0, section 13. compress/lzw does not fit,
// because TIFF widens its codes one code earlier.
type lzwEncoder struct {
	output []byte
	// bits holds the bitCount bits that do not yet fill a byte.
	bits     uint32
	bitCount int
	// prefix is the code of the input that has not been written, or -1 at the start.
	prefix    int
	codeWidth int
	// table maps prefix<<8 | byte to a code, or to 0. keys lists its entries in order of code.
	table []uint16
	keys  []int
}

const (
	lzwClear, lzwEnd, lzwFirstCode = 256, 257, 258
	lzwMinWidth, lzwMaxWidth       = 9, 12
)

func newLZWEncoder() *lzwEncoder {
	e := &lzwEncoder{prefix: -1, codeWidth: lzwMinWidth, table: make([]uint16, 1<<(lzwMaxWidth+8))}
	e.writeCode(lzwClear)
	return e
}

func (e *lzwEncoder) writeCode(code int) {
	e.bits, e.bitCount = e.bits<<e.codeWidth|uint32(code), e.bitCount+e.codeWidth
	for e.bitCount >= 8 {
		e.bitCount -= 8
		e.output = append(e.output, byte(e.bits>>e.bitCount))
	}
}

// writePrefix writes the pending code, and gives key the next free one.
func (e *lzwEncoder) writePrefix(key int) {
	e.writeCode(e.prefix)
	e.table[key], e.keys = uint16(lzwFirstCode+len(e.keys)), append(e.keys, key)
	switch lzwFirstCode + len(e.keys) {
	case 1<<lzwMaxWidth - 2:
		e.writeCode(lzwClear)
		for _, key := range e.keys {
			e.table[key] = 0
		}
		e.keys, e.codeWidth = e.keys[:0], lzwMinWidth
	case 1 << e.codeWidth:
		e.codeWidth++
	}
}

func (e *lzwEncoder) writeByte(b byte) {
	if e.prefix >= 0 {
		key := e.prefix<<8 | int(b)
		if code := e.table[key]; code != 0 {
			e.prefix = int(code)
			return
		}
		e.writePrefix(key)
	}
	e.prefix = int(b)
}

// finish ends the stream, and returns it.
func (e *lzwEncoder) finish() []byte {
	if e.prefix >= 0 {
		e.writePrefix(0) // The decoder counts an entry for the last code too.
	}
	e.writeCode(lzwEnd)
	if e.bitCount > 0 {
		e.output = append(e.output, byte(e.bits<<(8-e.bitCount)))
	}
	return e.output
}
