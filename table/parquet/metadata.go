package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"strings"

	"github.com/parquet-go/parquet-go"

	"assay/table"
)

// annotation is what Arrow and pandas record about a column, where Parquet has no type for it.
type annotation struct {
	// durationTicks is the ticks per second of a duration, or 0.
	durationTicks int64
	timeZone      string
	// periodFrequency is that of a pandas period, such as M.
	periodFrequency string
}

// rangeIndex is an index that pandas stores as its bounds, without a column.
type rangeIndex struct {
	Kind, Name  string
	Start, Step int64
}

func (r rangeIndex) newColumn(rowCount int) *table.Cells {
	c := &table.Cells{Name: r.Name}
	for i := range int64(rowCount) {
		c.AddInt(r.Start + i*r.Step)
	}
	return c
}

// readMetadata returns the columns' annotations and the named range indexes. The metadata
// are optional, so whatever is malformed is skipped.
func readMetadata(f *parquet.File) (map[string]annotation, []rangeIndex) {
	encoded, _ := f.Lookup("ARROW:schema")
	schema, _ := base64.StdEncoding.DecodeString(encoded)
	annotations := parseArrowSchema(schema)

	var pandas struct {
		IndexColumns []json.RawMessage `json:"index_columns"`
		Columns      []struct {
			FieldName string `json:"field_name"`
			NumpyType string `json:"numpy_type"`
		}
	}
	text, _ := f.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &pandas)
	for _, c := range pandas.Columns {
		if frequency, ok := strings.CutPrefix(c.NumpyType, "period["); ok {
			annotations[c.FieldName] = annotation{periodFrequency: strings.TrimSuffix(frequency, "]")}
		}
	}
	var indexes []rangeIndex
	for _, entry := range pandas.IndexColumns {
		var index rangeIndex
		if json.Unmarshal(entry, &index) == nil && index.Kind == "range" && index.Name != "" {
			indexes = append(indexes, index)
		}
	}
	return annotations, indexes
}

// Field numbers and type tags of Arrow's Message.fbs and Schema.fbs.
const (
	messageHeader, schemaFields           = 2, 1
	fieldName, fieldTypeTag, fieldType    = 0, 2, 3
	timestampTag, durationTag             = 10, 18
	timestampZone, durationUnit           = 1, 0
	defaultDurationUnit, lastDurationUnit = 1, 3 // Seconds are 0, and nanoseconds 3.
)

// parseArrowSchema reads the durations and time zones of an Arrow IPC schema message.
func parseArrowSchema(message []byte) map[string]annotation {
	const prefixSize = 8 // A continuation marker and a length.
	buffer, annotations := flatBuffer(message), map[string]annotation{}
	fields := buffer.followField(buffer.followField(buffer.followOffset(prefixSize), messageHeader), schemaFields)
	for i := range min(buffer.readUint(fields, 4), table.MaxColumns) {
		field := buffer.followOffset(fields + 4 + 4*i)
		name, details := buffer.readString(buffer.followField(field, fieldName)), buffer.followField(field, fieldType)
		switch buffer.readUint(buffer.findField(field, fieldTypeTag), 1) {
		case timestampTag:
			annotations[name] = annotation{timeZone: buffer.readString(buffer.followField(details, timestampZone))}
		case durationTag:
			unit := defaultDurationUnit
			if position := buffer.findField(details, durationUnit); position > 0 {
				unit = min(buffer.readUint(position, 2), lastDurationUnit)
			}
			annotations[name] = annotation{durationTicks: [...]int64{1, 1e3, 1e6, 1e9}[unit]}
		}
	}
	return annotations
}

// flatBuffer reads FlatBuffers tables. Position 0 stands for an absent value, and it and
// any position out of bounds read as zero.
type flatBuffer []byte

func (b flatBuffer) readUint(position, size int) int {
	if position <= 0 || position+size > len(b) {
		return 0
	}
	var word [4]byte
	copy(word[:], b[position:position+size])
	return int(binary.LittleEndian.Uint32(word[:]))
}

func (b flatBuffer) followOffset(position int) int {
	if offset := b.readUint(position, 4); offset != 0 {
		return position + offset
	}
	return 0
}

// findField returns the position of a field of the table at a position.
func (b flatBuffer) findField(position, field int) int {
	vtable, slot := position-int(int32(b.readUint(position, 4))), 4+2*field
	if offset := b.readUint(vtable+slot, 2); offset != 0 && slot < b.readUint(vtable, 2) {
		return position + offset
	}
	return 0
}

func (b flatBuffer) followField(position, field int) int {
	return b.followOffset(b.findField(position, field))
}

func (b flatBuffer) readString(position int) string {
	const maxLength = 4096
	length := b.readUint(position, 4)
	if length == 0 || length > maxLength || position+4+length > len(b) {
		return ""
	}
	return string(b[position+4:][:length])
}
