package xls

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"assay/table"
	"assay/table/internal/grid"
	"assay/table/number"
)

func readFixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func readBytes(data []byte, o grid.WorkbookOptions) (*table.Raw, error) {
	return Read(context.Background(), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), o)
}

func formatCell(c *table.Cells, row int) string {
	if c.Styles != nil && c.Styles[row] == number.Reserved {
		return c.Texts[int(c.Values[row])]
	}
	return table.FormatNumber(c.Values[row])
}

func TestCellsEqualThoseOfXlrd(t *testing.T) {
	for _, name := range []string{"long", "from1904"} {
		var rows [][]any
		if err := json.Unmarshal(readFixture(t, name+".json"), &rows); err != nil {
			t.Fatal(err)
		}
		raw, err := readBytes(readFixture(t, name+".xls"), grid.WorkbookOptions{})
		if err != nil || len(raw.Columns) != len(rows[0])-1 || len(raw.Columns[0].Values) != len(rows)-1 {
			t.Fatalf("%s: error %v, or the wrong shape", name, err)
		}
		for j, c := range raw.Columns {
			for i, row := range rows[1:] {
				expected, isText := row[j+1].(string)
				if !isText {
					expected = table.FormatNumber(row[j+1].(float64))
				} else if j == 0 {
					expected = "F-12" // xlrd gives only the first of merged cells a value.
				}
				if actual := formatCell(c, i); actual != expected || c.Name != rows[0][j+1] {
					t.Fatalf("%s, column %s, row %d: %q, expected %q", name, c.Name, i, actual, expected)
				}
			}
		}
	}
}

func encodeRecord(recordType uint16, body string) string {
	return string(binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(nil, recordType), uint16(len(body)))) + body
}

// encodeStream has records that Excel writes and xlwt does not.
func encodeStream() string {
	bof, eof := encodeRecord(bofRecord, "\x00\x06"), encodeRecord(eofRecord, "")
	cell := func(row, column byte) string { return string([]byte{row, 0, column, 0, 0, 0}) }
	// A string that changes width in a Continue record, and has phonetic guides.
	strings := encodeRecord(sstRecord, "\x01\x00\x00\x00\x01\x00\x00\x00"+"\x02\x00\x04\x03\x00\x00\x00a") + encodeRecord(continueRecord, "\x01\x02\x78p") + encodeRecord(continueRecord, "ho")
	sheetOffset := len(bof+strings+eof) + 13
	return bof + encodeRecord(boundSheetRecord, string([]byte{byte(sheetOffset), 0, 0, 0, 0, 0, 1, 0, 'S'})) + strings + eof + bof +
		encodeRecord(labelSSTRecord, cell(0, 0)+"\x00\x00\x00\x00") + encodeRecord(labelRecord, cell(0, 1)+"\x01\x00\x00b") +
		encodeRecord(formulaRecord, cell(1, 0)+"\x00\x00\x00\x00\x00\x00\xf8\x3f") +
		encodeRecord(formulaRecord, cell(1, 1)+"\x00\x00\x00\x00\x00\x00\xff\xff") + encodeRecord(stringRecord, "\x02\x00\x00ok") +
		bof + encodeRecord(labelRecord, cell(1, 1)+"\x05\x00\x00chart") + eof +
		encodeRecord(formulaRecord, cell(2, 0)+"\x01\x00\x01\x00\x00\x00\xff\xff") +
		encodeRecord(formulaRecord, cell(2, 1)+"\x02\x00\x07\x00\x00\x00\xff\xff") + eof
}

func TestFormulaResultsAndContinuedStrings(t *testing.T) {
	raw, err := readStream(t.Context(), []byte(encodeStream()), grid.WorkbookOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var actual []string
	for _, c := range raw.Columns {
		actual = append(actual, c.Name, formatCell(c, 0), formatCell(c, 1))
	}
	if expected := []string{"a砂", "1.5", "1", "b", "ok", "#DIV/0!"}; !slices.Equal(actual, expected) {
		t.Errorf("cells are %q, expected %q", actual, expected)
	}
}

func TestInvalidWorkbooksNameTheCause(t *testing.T) {
	book, stream := readFixture(t, "long.xls"), encodeStream()
	_, uncalculated := readBytes(book, grid.WorkbookOptions{Sheet: "hidden"})
	_, truncated := readBytes(book[:len(book)/2], grid.WorkbookOptions{})
	errs := map[string]error{"cell B3 has no saved result": uncalculated, "corrupt or truncated": truncated}
	for expected, content := range map[string]string{
		"passes the end": stream[:len(stream)-6],
		"password":       stream[:6] + encodeRecord(filePassRecord, ""),
		"Excel 95":       encodeRecord(bofRecord, "\x00\x05"),
	} {
		_, errs[expected] = readStream(t.Context(), []byte(content), grid.WorkbookOptions{})
	}
	for expected, err := range errs {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected %q", err, expected)
		}
	}
}

func checkShape(t *testing.T, raw *table.Raw, err error) {
	for i := 1; err == nil && i < len(raw.Columns); i++ {
		if len(raw.Columns[i].Values) != len(raw.Columns[0].Values) {
			t.Fatalf("column %d has %d of %d rows", i, len(raw.Columns[i].Values), len(raw.Columns[0].Values))
		}
	}
}

func FuzzCompoundFile(f *testing.F) {
	f.Add(readFixture(f, "from1904.xls"))
	f.Fuzz(func(t *testing.T, data []byte) {
		raw, err := readBytes(data, grid.WorkbookOptions{})
		checkShape(t, raw, err)
	})
}

func FuzzStream(f *testing.F) {
	f.Add([]byte(encodeStream()))
	f.Fuzz(func(t *testing.T, stream []byte) {
		raw, err := readStream(context.Background(), stream, grid.WorkbookOptions{})
		checkShape(t, raw, err)
	})
}
