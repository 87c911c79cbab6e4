// Package xls reads a table from a workbook of Excel 97 to 2003, whose format is BIFF8
// inside a compound file. [MS-XLS] specifies it.
package xls

import (
	"context"
	"io"

	"github.com/richardlehane/mscfb"

	"assay/table"
	"assay/table/internal/grid"
)

// MaxBytes is the size of the largest workbook.
const MaxBytes = 512 << 20

const biff8Version = 0x0600

var (
	errEncrypted  = table.Errorf("the workbook has a password; open it in Excel and save it with none")
	errOldVersion = table.Errorf("the workbook is of Excel 95 or earlier; open it in Excel and save it as .xlsx")
)

// Read reads the values that a sheet stores. A formula gives its last saved result.
func Read(ctx context.Context, r *io.SectionReader, o grid.WorkbookOptions) (*table.Raw, error) {
	if r.Size() > MaxBytes {
		return nil, table.Errorf("the workbook has %d MiB, and the limit for xls is %d MiB; save it as .xlsx or CSV", r.Size()>>20, MaxBytes>>20)
	}
	stream, err := extractStream(r)
	if err != nil {
		return nil, err
	}
	return readStream(ctx, stream, o)
}

// extractStream returns the Workbook stream of a compound file.
func extractStream(r *io.SectionReader) ([]byte, error) {
	compound, err := mscfb.New(r)
	if err != nil {
		return nil, newCorruptError("%v", err)
	}
	err = table.Errorf("this compound file is not an Excel workbook: it has no Workbook stream")
	for _, f := range compound.File {
		switch {
		case len(f.Path) > 0: // It belongs to an embedded object.
		case table.ContainsName(f.Name, "Workbook"):
			if f.Size < 0 || f.Size > r.Size() {
				return nil, newCorruptError("the Workbook stream has %d bytes, and the file %d", f.Size, r.Size())
			}
			stream := make([]byte, f.Size)
			if _, err := io.ReadFull(f, stream); err != nil {
				return nil, newCorruptError("%v", err)
			}
			return stream, nil
		case table.ContainsName(f.Name, "Book"):
			err = errOldVersion
		case f.Name == "EncryptedPackage":
			err = errEncrypted
		}
	}
	return nil, err
}

// workbook holds the parts of a stream that all its sheets use.
type workbook struct {
	stream        []byte
	sheetOffsets  map[string]int
	sharedStrings []string
	isDateStyle   []bool
	isFrom1904    bool
	// unparsedBytes bounds the work when the sheets of a corrupt file overlap.
	unparsedBytes int
}

func readStream(ctx context.Context, stream []byte, o grid.WorkbookOptions) (*table.Raw, error) {
	b, r := &workbook{stream: stream, sheetOffsets: map[string]int{}, unparsedBytes: len(stream)}, &recordReader{stream: stream}
	if r.nextRecord() != bofRecord {
		return nil, newCorruptError("the Workbook stream does not start with a BOF record")
	} else if r.readInt(2) != biff8Version {
		return nil, errOldVersion
	}
	sheets := grid.Workbook{ParseSheet: b.parseSheet}
	var styleFormats []int
	formatCodes := map[int]string{}
	for recordType := r.nextRecord(); recordType != eofRecord; recordType = r.nextRecord() {
		switch recordType {
		case filePassRecord:
			return nil, errEncrypted
		case date1904Record:
			b.isFrom1904 = r.readInt(2) == 1
		case formatRecord:
			id := r.readInt(2)
			formatCodes[id] = r.readString(2)
		case xfRecord:
			r.readInt(2) // The font.
			styleFormats = append(styleFormats, r.readInt(2))
		case sstRecord:
			r.readInt(4) // The count of references.
			for count := r.readInt(4); count > 0 && r.hasMore(); count-- {
				b.sharedStrings = append(b.sharedStrings, r.readString(2))
			}
		case boundSheetRecord:
			offset, visibility, sheetType := r.readInt(4), r.readByte()&3, r.readByte()
			name := r.readString(1)
			if sheetType != 0 { // A chart or macros.
				continue
			}
			sheets.Names, b.sheetOffsets[name] = append(sheets.Names, name), offset
			if visibility == 0 {
				sheets.VisibleNames = append(sheets.VisibleNames, name)
			}
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	b.isDateStyle = grid.FindDateStyles(styleFormats, formatCodes)
	return sheets.ReadTable(ctx, o)
}
