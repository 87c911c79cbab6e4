package cache

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

// A segment is a series of entries: the key, the value's length, the value's
// checksum, a checksum of those three, and then the value.
const (
	headerSize = 32 + 3*4
	bufferSize = 64 << 10
)

func computeChecksum(data []byte) uint32 { return crc32.ChecksumIEEE(data) }

type segment struct{ path string }

// valueLocation is the position and checksum of a value in a segment.
type valueLocation struct {
	segment   *segment
	offset    int64
	size, sum uint32
}

// scanSegment adds a segment's entries to index, up to the first corrupt header.
func scanSegment(seg *segment, index map[Key]valueLocation) {
	f, err := os.Open(seg.path)
	if err != nil {
		return
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return
	}
	r, header := bufio.NewReaderSize(f, int(min(info.Size(), bufferSize))), make([]byte, headerSize)
	for offset := int64(0); ; {
		if _, err := io.ReadFull(r, header); err != nil || computeChecksum(header[:40]) != binary.LittleEndian.Uint32(header[40:]) {
			return
		}
		p := valueLocation{seg, offset + headerSize, binary.LittleEndian.Uint32(header[32:]), binary.LittleEndian.Uint32(header[36:])}
		offset = p.offset + int64(p.size)
		if offset > info.Size() {
			return
		}
		index[Key(header)] = p
		if int(p.size) <= r.Buffered() {
			_, _ = r.Discard(int(p.size)) // It is all buffered.
		} else {
			r.Reset(io.NewSectionReader(f, offset, info.Size()-offset))
		}
	}
}

func (p valueLocation) readValue(f *os.File) []byte {
	value := make([]byte, p.size)
	if _, err := f.ReadAt(value, p.offset); err != nil || computeChecksum(value) != p.sum {
		return nil
	}
	return value
}

// segmentWriter holds no file open, since a run may write to thousands of shards.
type segmentWriter struct {
	path    string
	pending []byte
}

func newSegmentWriter(dir string) *segmentWriter {
	return &segmentWriter{path: filepath.Join(dir, fmt.Sprintf("%016x-%08x", time.Now().UnixNano(), rand.Uint32()))}
}

func (w *segmentWriter) append(key Key, value []byte, flush bool) error {
	start := len(w.pending)
	b := append(w.pending, key[:]...)
	b = binary.LittleEndian.AppendUint32(b, uint32(len(value)))
	b = binary.LittleEndian.AppendUint32(b, computeChecksum(value))
	b = binary.LittleEndian.AppendUint32(b, computeChecksum(b[start:]))
	w.pending = append(b, value...)
	if !flush && len(w.pending) < bufferSize {
		return nil
	}
	buffer := w.pending
	err := w.flush()
	if !flush && len(value) < bufferSize { // Many small values filled it, so more will follow.
		w.pending = buffer[:0]
	}
	return err
}

func (w *segmentWriter) flush() error {
	data := w.pending
	w.pending = nil
	if len(data) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(w.path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(w.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	if _, err := f.Write(data); err != nil {
		_ = f.Close()
		return err
	}
	return f.Close()
}
