// Package fingerprint hashes a table, so that a later run can say which columns and how
// many rows changed without a copy of the data.
package fingerprint

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"assay/internal/par"
	"assay/table"
)

// The limits that keep Table.Hashes to 4 MB.
const (
	maxHashedValues = 2_000_000
	maxHashedRows   = 1_000_000
)

// Table is the fingerprint of a table. Its hashes are saved in result folders, so their
// definition must not change.
type Table struct {
	RowCount int      `json:"rows" cbor:"RowCount"`
	Columns  []Column `json:"columns" cbor:"Columns"`
	// Hashes holds 16 bits for each value, row by row. For a table of more than maxHashedValues
	// it holds 32 bits for each row, and beyond maxHashedRows nothing.
	Hashes []byte `json:"-" cbor:"Hashes,omitempty"`
}

// Column is a hash of a column's unit and values, in order.
type Column struct {
	Name     string `json:"name" cbor:"Name"`
	Checksum string `json:"checksum" cbor:"Checksum"`
}

// chunkRows is the count of rows that are hashed together, which keeps their hashes in cache.
const chunkRows = 4096

// New returns the fingerprint of t, computed on every idle core. It returns nil if ctx ends.
func New(ctx context.Context, t *table.Table) *Table {
	f := &Table{RowCount: t.Len(), Columns: make([]Column, len(t.Columns))}
	if f.fitsValueHashes() {
		f.Hashes = make([]byte, 2*f.RowCount*len(f.Columns))
	} else if f.RowCount <= maxHashedRows {
		f.Hashes = make([]byte, 4*f.RowCount)
	}
	levelHashes, checksums := make([][]uint64, len(t.Columns)), make([]atomic.Uint64, len(t.Columns))
	for j, c := range t.Columns {
		checksums[j].Store(xxh3.HashString(c.Unit))
		for _, level := range c.Levels {
			levelHashes[j] = append(levelHashes[j], xxh3.HashString(level))
		}
	}
	err := par.Chunks(ctx, f.RowCount, chunkRows, func(_, lo, hi int) error {
		var valueHashes, rowHashes [chunkRows]uint64
		for j, c := range t.Columns {
			hashes := valueHashes[:hi-lo]
			for i, v := range c.Values[lo:hi] {
				hashes[i] = hashValue(v)
			}
			if c.Kind == table.Text {
				for i, v := range c.Values[lo:hi] {
					if !math.IsNaN(v) {
						hashes[i] = levelHashes[j][int(v)]
					}
				}
			}
			checksums[j].Add(accumulateHashes(hashes, rowHashes[:hi-lo], lo)) // A sum is the same in any order.
			if f.hasValueHashes() {
				for i, hash := range hashes {
					binary.LittleEndian.PutUint16(f.Hashes[2*((lo+i)*len(f.Columns)+j):], uint16(hash))
				}
			}
		}
		if f.hasRowHashes() {
			for i, hash := range rowHashes[:hi-lo] {
				binary.LittleEndian.PutUint32(f.Hashes[4*(lo+i):], uint32(hash))
			}
		}
		return nil
	})
	if err != nil {
		return nil
	}
	for j, c := range t.Columns {
		f.Columns[j] = Column{c.Name, fmt.Sprintf("%016x", checksums[j].Load())}
	}
	return f
}

// accumulateHashes merges a column's value hashes, from row firstRow, into rowHashes, and
// returns their part of the column's checksum.
func accumulateHashes(valueHashes, rowHashes []uint64, firstRow int) (checksum uint64) {
	rowHashes = rowHashes[:len(valueHashes)]
	for i, hash := range valueHashes {
		checksum += hash * uint64(2*(firstRow+i)+1)
		rowHashes[i] = combineHashes(rowHashes[i], uint16(hash))
	}
	return checksum
}

func combineHashes(rowHash uint64, valueHash uint16) uint64 {
	return bits.RotateLeft64((rowHash+uint64(valueHash))*multiplier, 32)
}

// multiplier is 2^64 over the golden ratio.
const multiplier = 0x9e3779b97f4a7c15

// hashValue costs one multiplication, since it runs on every value that is loaded.
// 0 and -0 are alike, as are all NaNs.
func hashValue(v float64) uint64 {
	if math.IsNaN(v) {
		return multiplier
	}
	pattern := math.Float64bits(v + 0)
	high, low := bits.Mul64(pattern^pattern>>32^multiplier, multiplier)
	return high ^ low
}

func (f *Table) fitsValueHashes() bool { return f.RowCount <= maxHashedValues/max(len(f.Columns), 1) }

func (f *Table) hasValueHashes() bool {
	return len(f.Hashes) > 0 && f.fitsValueHashes() && len(f.Hashes) == 2*f.RowCount*len(f.Columns)
}

func (f *Table) hasRowHashes() bool {
	return !f.fitsValueHashes() && f.RowCount <= maxHashedRows && len(f.Hashes) == 4*f.RowCount
}

func (f *Table) getValueHash(row, column int) uint16 {
	return binary.LittleEndian.Uint16(f.Hashes[2*(row*len(f.Columns)+column):])
}

// hashRows returns a hash of each row's values in the given columns, or nil if that is not known.
func (f *Table) hashRows(columns []int) []uint32 {
	isEveryColumn := len(columns) == len(f.Columns)
	for i, column := range columns {
		isEveryColumn = isEveryColumn && i == column
	}
	if !f.hasValueHashes() && (!f.hasRowHashes() || !isEveryColumn) {
		return nil
	}
	hashes := make([]uint32, f.RowCount)
	for row := range hashes {
		if !f.hasValueHashes() {
			hashes[row] = binary.LittleEndian.Uint32(f.Hashes[4*row:])
			continue
		}
		var hash uint64
		for _, column := range columns {
			hash = combineHashes(hash, f.getValueHash(row, column))
		}
		hashes[row] = uint32(hash)
	}
	return hashes
}
