package xls

import (
	"encoding/binary"
	"fmt"
	"math"
	"unicode/utf16"

	"assay/table"
)

// Record types, named as in [MS-XLS] section 2.3.
const (
	formulaRecord    = 0x0006
	eofRecord        = 0x000a
	date1904Record   = 0x0022
	filePassRecord   = 0x002f
	continueRecord   = 0x003c
	boundSheetRecord = 0x0085
	mulRKRecord      = 0x00bd
	rStringRecord    = 0x00d6
	dbCellRecord     = 0x00d7
	xfRecord         = 0x00e0
	mergeCellsRecord = 0x00e5
	sstRecord        = 0x00fc
	labelSSTRecord   = 0x00fd
	numberRecord     = 0x0203
	labelRecord      = 0x0204
	boolErrRecord    = 0x0205
	stringRecord     = 0x0207
	rkRecord         = 0x027e
	formatRecord     = 0x041e
	bofRecord        = 0x0809
)

const recordHeaderSize = 4

func newCorruptError(format string, args ...any) error {
	return table.Errorf("the xls file is corrupt or truncated: %s; save or copy it again", fmt.Sprintf(format, args...))
}

// recordReader reads the records of a workbook stream, each with its Continue records.
type recordReader struct {
	stream []byte
	// offset is that of the next record header, and body what is unread of the current one.
	offset int
	body   []byte
	// err is the first read past the end of a record. Later reads give zeros.
	err error
}

// nextRecord moves to the next record and returns its type. After an error it returns eofRecord.
func (r *recordReader) nextRecord() int {
	rest := r.stream[r.offset:]
	if r.err == nil && (len(rest) < recordHeaderSize || len(rest) < recordHeaderSize+int(binary.LittleEndian.Uint16(rest[2:]))) {
		r.err = newCorruptError("the record at byte %d passes the end of the %d-byte stream", r.offset, len(r.stream))
	}
	if r.err != nil {
		return eofRecord
	}
	r.body = rest[recordHeaderSize:][:binary.LittleEndian.Uint16(rest[2:])]
	r.offset += recordHeaderSize + len(r.body)
	return int(binary.LittleEndian.Uint16(rest))
}

// hasMore reports whether the record has unread bytes, and moves to its next Continue record if need be.
func (r *recordReader) hasMore() bool {
	for len(r.body) == 0 && r.err == nil && r.offset+2 <= len(r.stream) && binary.LittleEndian.Uint16(r.stream[r.offset:]) == continueRecord {
		r.nextRecord()
	}
	return len(r.body) > 0 && r.err == nil
}

func (r *recordReader) readByte() byte {
	if len(r.body) == 0 && !r.hasMore() {
		if r.err == nil {
			r.err = newCorruptError("the record before byte %d is too short", r.offset)
		}
		return 0
	}
	b := r.body[0]
	r.body = r.body[1:]
	return b
}

// readUint reads a little-endian integer of up to 8 bytes.
func (r *recordReader) readUint(size int) (v uint64) {
	for i := range size {
		v |= uint64(r.readByte()) << (8 * i)
	}
	return v
}

func (r *recordReader) readInt(size int) int { return int(r.readUint(size)) }

// readRK reads a 30-bit integer, or the high 30 bits of a float64, which may be in hundredths.
func (r *recordReader) readRK() float64 {
	const hundredthsBit, integerBit = 1, 2
	bits := uint32(r.readUint(4))
	v := math.Float64frombits(uint64(bits&^3) << 32)
	if bits&integerBit != 0 {
		v = float64(int32(bits) >> 2)
	}
	if bits&hundredthsBit != 0 {
		return v / 100
	}
	return v
}

// readString reads a string whose length has lengthSize bytes, and skips its formatting and phonetic guides.
func (r *recordReader) readString(lengthSize int) string {
	const wideBit, phoneticBit, richBit = 1, 4, 8
	length := r.readInt(lengthSize)
	if length == 0 && !r.hasMore() { // Some writers omit the flags of an empty string.
		return ""
	}
	flags, trailerSize := r.readByte(), 0
	if flags&richBit != 0 {
		trailerSize += 4 * r.readInt(2)
	}
	if flags&phoneticBit != 0 {
		trailerSize += r.readInt(4)
	}
	units := make([]uint16, 0, min(length, len(r.body)))
	for len(units) < length && r.err == nil {
		if len(r.body) == 0 { // Each Continue record states the width of its characters.
			flags = r.readByte()
			continue
		}
		units = append(units, uint16(r.readUint(1+int(flags&wideBit))))
	}
	for ; trailerSize > 0 && r.err == nil; trailerSize-- {
		r.readByte()
	}
	return string(table.Trim([]byte(string(utf16.Decode(units)))))
}
