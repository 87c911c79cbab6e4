package dlis

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"regexp"

	"assay/table"
)

const (
	labelSize      = 80 // The storage unit label.
	headerSize     = 4  // The header of a visible record, or of a segment.
	tapeMarkerSize = 12
)

// The attribute bits of a logical record segment.
const (
	explicitBit = 0x80 >> iota
	predecessorBit
	successorBit
	encryptedBit
	_ // An encryption packet, which only an encrypted segment has.
	checksumBit
	trailingLengthBit
	paddingBit
)

// storageLabel matches the start of a storage unit label: a sequence number, the version and the structure.
var storageLabel = regexp.MustCompile(`^[ 0-9]{4}V1\.[0-9]{2}RECORD`)

// HasSignature reports whether a file that starts with head is DLIS, on its own or as a tape image.
func HasSignature(head []byte) bool {
	return hasLabel(head) || len(head) > tapeMarkerSize && hasLabel(head[tapeMarkerSize:])
}

func hasLabel(data []byte) bool { return storageLabel.Match(data[:min(len(data), labelSize)]) }

// removeTapeMarkers removes, in place, the markers of the Tape Image Format. Each holds its
// type and the offsets of the previous and the next marker.
func removeTapeMarkers(data []byte) ([]byte, error) {
	out := data[:0]
	for offset := 0; offset+tapeMarkerSize <= len(data); {
		next := int(binary.LittleEndian.Uint32(data[offset+8:]))
		if next < offset+tapeMarkerSize || next > len(data) {
			return nil, newCorruptError(offset, "a tape marker points to byte %d of %d", next, len(data))
		}
		out, offset = append(out, data[offset+tapeMarkerSize:next]...), next
	}
	return out, nil
}

func newCorruptError(offset int, format string, args ...any) error {
	return table.Errorf("the DLIS file is corrupt or truncated at byte %d: %s; copy it again", offset, fmt.Sprintf(format, args...))
}

// record is a logical record.
type record struct {
	offset int
	// isExplicit is set if the body is a set of objects, and not frame data.
	isExplicit, isEncrypted bool
	recordType              byte
	body                    []byte
}

// recordReader joins segments into logical records.
type recordReader struct {
	data []byte
	// offset is that of the next segment, and visibleEnd the end of its visible record.
	offset, visibleEnd int
	buffer             []byte
}

// readRecord returns the next record, whose body is valid until the next call, or io.EOF.
func (r *recordReader) readRecord() (record, error) {
	var rec record
	r.buffer = r.buffer[:0]
	for isFirst := true; ; isFirst = false {
		attributes, recordType, body, err := r.readSegment()
		switch {
		case err == io.EOF && !isFirst:
			return rec, newCorruptError(rec.offset, "the last record has no final segment")
		case err != nil:
			return rec, err
		case isFirst != (attributes&predecessorBit == 0):
			return rec, newCorruptError(r.offset, "a segment does not continue the one before it")
		case isFirst:
			rec = record{offset: r.offset - len(body), isExplicit: attributes&explicitBit != 0, isEncrypted: attributes&encryptedBit != 0, recordType: recordType}
		}
		r.buffer = append(r.buffer, body...)
		if attributes&successorBit == 0 {
			rec.body = r.buffer
			return rec, nil
		}
	}
}

// readSegment returns the next segment without its trailer. An encrypted one has no body.
func (r *recordReader) readSegment() (attributes, recordType byte, body []byte, err error) {
	for r.offset == r.visibleEnd {
		if err := r.enterVisibleRecord(); err != nil {
			return 0, 0, nil, err
		}
	}
	rest := r.data[r.offset:r.visibleEnd]
	if len(rest) < headerSize {
		return 0, 0, nil, newCorruptError(r.offset, "%d bytes remain for a segment header", len(rest))
	}
	length, attributes := int(binary.BigEndian.Uint16(rest)), rest[2]
	end := length
	if attributes&trailingLengthBit != 0 {
		end -= 2
	}
	if attributes&checksumBit != 0 {
		end -= 2
	}
	if attributes&encryptedBit != 0 {
		end = min(end, headerSize) // Its pad count is encrypted too.
	} else if attributes&paddingBit != 0 && headerSize < end && length <= len(rest) {
		end -= int(rest[end-1])
	}
	if end < headerSize || length > len(rest) {
		return 0, 0, nil, newCorruptError(r.offset, "a segment has length %d, with %d bytes left in its visible record", length, len(rest))
	}
	r.offset += length
	return attributes, rest[3], rest[headerSize:end], nil
}

// enterVisibleRecord moves past the next visible record header, or a storage unit label.
func (r *recordReader) enterVisibleRecord() error {
	rest := r.data[r.offset:]
	length, skipped := 0, headerSize
	switch {
	case len(rest) >= headerSize && rest[2] == 0xff && rest[3] == 1:
		length = int(binary.BigEndian.Uint16(rest))
	case hasLabel(rest): // Archives concatenate storage units.
		length, skipped = labelSize, labelSize
	case len(bytes.Trim(rest, "\x00 ")) == 0: // They also pad a file to a block size.
		return io.EOF
	default:
		return newCorruptError(r.offset, "expected a visible record header, got % x", rest[:min(len(rest), headerSize)])
	}
	if length < headerSize || length > len(rest) {
		return newCorruptError(r.offset, "a visible record has length %d, with %d bytes left", length, len(rest))
	}
	r.offset, r.visibleEnd = r.offset+skipped, r.offset+length
	return nil
}
