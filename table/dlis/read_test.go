package dlis

import (
	"bytes"
	"context"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"assay/internal/testfiles"
	"assay/table"
	"assay/table/internal/charset"
	"assay/table/welljson"
)

// The encodings of 153 and -153 are the examples in appendix B of RP66.
func TestRepresentationCodes(t *testing.T) {
	const single, double = "\x43\x19\x00\x00", "\x40\x63\x20\x00\x00\x00\x00\x00"
	for _, c := range []struct {
		code     code
		encoded  string
		expected float64
	}{
		{fshort, "\x4c\x88", 153}, {fshort, "\xb3\x88", -153}, {fsingl, single, 153}, {fsingl, "\x3d\xcc\xcc\xcd", 0.1},
		{fsing1, single + "abcd", 153}, {fsing2, single + "abcdefgh", 153}, {csingl, single + single, 153},
		{isingl, "\x42\x99\x00\x00", 153}, {isingl, "\xc2\x99\x00\x00", -153}, {vsingl, "\x19\x44\x00\x00", 153}, {vsingl, "\x19\xc4\x00\x00", -153}, {vsingl, "\x00\x00\x00\x00", 0},
		{fdoubl, double, 153}, {fdoub1, double + double, 153}, {fdoub2, double + double + double, 153}, {cdoubl, double + double, 153},
		{sshort, "\xa7", -89}, {snorm, "\xff\x67", -153}, {slong, "\xff\xff\xff\x67", -153},
		{ushort, "\xd9", 217}, {unorm, "\x80\x99", 32921}, {ulong, "\x80\x00\x00\x99", 1<<31 + 153},
		{uvari, "\x7f", 127}, {uvari, "\x80\x99", 153}, {origin, "\xc1\x00\x00\x99", 1<<24 + 153}, {status, "\x01", 1},
		{dtime, "\x57\x14\x13\x15\x14\x0f\x02\x6c", 545865615.62}, // 1987-04-19 21:20:15.62
	} {
		d := &decoder{rest: []byte(c.encoded)}
		if actual, _ := d.readNumber(c.code); actual != c.expected || d.failed || len(d.rest) > 0 {
			t.Errorf("code %d, % x: %v with %d bytes left, expected %v", c.code, c.encoded, actual, len(d.rest), c.expected)
		}
	}
}

func encodeIdentifier(text string) string { return string([]byte{byte(len(text))}) + text }
func encodeName(text string) string       { return "\x01\x00" + encodeIdentifier(text) }
func encodeFloat(v float32) string {
	return string(binary.BigEndian.AppendUint32(nil, math.Float32bits(v)))
}

// encodeSegment returns a segment in a visible record of its own.
func encodeSegment(attributes, recordType byte, body string) string {
	header := binary.BigEndian.AppendUint16(nil, uint16(len(body)+8))
	header = binary.BigEndian.AppendUint16(append(header, 0xff, 1), uint16(len(body)+4))
	return string(append(header, attributes, recordType)) + body
}

// encodeLogicalFile has a frame MAIN of a depth, an array, a text and a complex channel, and a frame FAST.
func encodeLogicalFile(well string) string {
	channels := "\xf8" + encodeIdentifier("CHANNEL") + encodeIdentifier("set name") +
		"\x35" + encodeIdentifier("REPRESENTATION-CODE") + "\x0f\x02" + "\x51" + encodeIdentifier("LONG-NAME") + encodeIdentifier("invariant") +
		"\x31" + encodeIdentifier("UNITS") + encodeIdentifier("m") + "\x34" + encodeIdentifier("DIMENSION") + "\x12" +
		"\x70" + encodeName("DEPT") +
		"\x70" + encodeName("T2") + "\x21\x0d" + "\x21" + encodeIdentifier("\xb5s") + "\x29\x02\x01\x02" +
		"\x70" + encodeName("ZONE") + "\x21\x14" + "\x00" +
		"\x70" + encodeName("Z") + "\x21\x0a" + "\x00"
	frames := "\xf0" + encodeIdentifier("FRAME") + "\x34" + encodeIdentifier("CHANNELS") + "\x17" + "\x30" + encodeIdentifier("INDEX-TYPE") +
		"\x70" + encodeName("MAIN") + "\x29\x04" + encodeName("DEPT") + encodeName("T2") + encodeName("ZONE") + encodeName("Z") + "\x21" + encodeIdentifier("DEPTH") +
		"\x70" + encodeName("FAST") + "\x21" + encodeName("DEPT")
	return encodeSegment(explicitBit, 0, "\xf0"+encodeIdentifier("FILE-HEADER")) +
		encodeSegment(explicitBit, 1, "\xf0"+encodeIdentifier("ORIGIN")+"\x30"+encodeIdentifier("WELL-NAME")+"\x70"+encodeName("0")+"\x21"+encodeIdentifier(well+"  ")) +
		encodeSegment(explicitBit|successorBit|paddingBit|checksumBit|trailingLengthBit, 3, channels[:40]+"..\x03cctt") +
		encodeSegment(explicitBit|predecessorBit, 3, channels[40:]) +
		encodeSegment(explicitBit|encryptedBit|paddingBit, 129, "ciphertext") +
		encodeSegment(explicitBit, 4, frames) +
		encodeSegment(0, 0, encodeName("MAIN")+"\x01"+encodeFloat(-999.25)+"\x00\x07\xfc\x19"+encodeIdentifier("Hugin")+encodeFloat(1)+encodeFloat(-2)) +
		encodeSegment(0, 0, encodeName("FAST")+"\x01"+encodeFloat(7)+"\x02"+encodeFloat(8)) +
		encodeSegment(0, 0, encodeName("MAIN")+"\x02"+encodeFloat(100.1)+"\xff\xff\x00\x09"+"\x00"+encodeFloat(-999.25)+encodeFloat(-999.25))
}

var (
	testLabel = "   1V1.00RECORD 8192" + strings.Repeat(" ", 60)
	testFile  = testLabel + encodeLogicalFile("A-1")
)

func encodeTapeImage(blocks ...string) string {
	var image []byte
	for _, block := range blocks {
		next := uint32(len(image) + tapeMarkerSize + len(block))
		image = append(binary.LittleEndian.AppendUint32(append(image, zeros[:8]...), next), block...)
	}
	return string(image)
}

func readTable(ctx context.Context, content, sheet string) (*table.Table, *table.Raw, error) {
	raw, err := Read(ctx, strings.NewReader(content), sheet)
	if err != nil {
		return nil, nil, err
	}
	parsed, err := raw.Table(ctx, table.Rules{})
	return parsed, raw, err
}

func TestFramesAndLogicalFiles(t *testing.T) {
	const main = "DEPT,T2[1],T2[2],ZONE,Z_re,Z_im;-999.25,7,,Hugin,1,-2;100.1,-1,9,,,"
	for _, c := range []struct{ content, sheet, well, expected string }{
		{testFile, "", "A-1", main},
		{testFile + "\x00\x00\x00\x00\x00", "fast", "A-1", "DEPT;7;8"},
		{encodeTapeImage(testLabel, testFile[labelSize:], ""), "1", "A-1", main},
		{testFile + encodeLogicalFile("B-2"), "2/MAIN", "B-2", main},
		{testFile + testLabel + encodeLogicalFile("B-2"), "4", "B-2", "DEPT;7;8"},
	} {
		parsed, raw, err := readTable(t.Context(), c.content, c.sheet)
		if err != nil {
			t.Fatal(err)
		}
		var rows []string
		for _, record := range parsed.Records() {
			rows = append(rows, strings.Join(record, ","))
		}
		if actual := strings.Join(rows, ";"); actual != c.expected || !slices.Contains(raw.Facts, table.Fact{Name: "well", Value: c.well}) {
			t.Errorf("sheet %q: %s with facts %v, expected %s", c.sheet, actual, raw.Facts, c.expected)
		}
		if notes := strings.Join(raw.Notes, " "); !strings.Contains(notes, "Encrypted") || strings.Contains(notes, "2 frames") != (c.sheet == "") {
			t.Errorf("sheet %q: notes %q", c.sheet, notes)
		}
		if c.expected == main && parsed.Columns[0].Unit+parsed.Columns[1].Unit+parsed.Columns[3].Unit != "mµs" {
			t.Errorf("sheet %q: wrong units", c.sheet)
		}
	}
}

func TestInvalidFilesNameTheCause(t *testing.T) {
	for content, expected := range map[string]string{
		"LIS tape":                 "not DLIS version 1",
		testLabel:                  "no frame has data",
		testFile[:len(testFile)-3]: "truncated",
		testFile + "garbage":       "expected a visible record header",
		testFile + encodeSegment(successorBit, 0, "x"):                         "no final segment",
		testFile + encodeSegment(0, 0, encodeName("MAIN")+"\x03abcd"):          `row 3 of frame "MAIN"`,
		strings.Replace(testFile, "\x21\x0d", "\x21\x63", 1):                   "representation code 99",
		strings.Replace(testFile, "\x70\x01\x00\x01Z", "\x70\x01\x00\x01Y", 1): `channel "Z", whose definition is missing`,
	} {
		if _, _, err := readTable(t.Context(), content, ""); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected %q", err, expected)
		}
	}
}

func TestVolveFilesEqualTheirJSONConversions(t *testing.T) {
	for _, name := range []string{"volve_F-15C_logs", "volve_F-15C_interpretation"} {
		path := filepath.Join(testfiles.Require(t, "data"), name)
		content, _ := os.ReadFile(path + ".dlis")
		actual, raw, err := readTable(t.Context(), string(content), "")
		if err != nil {
			t.Fatal(err)
		}
		content, _ = os.ReadFile(path + ".json")
		expected, err := welljson.Read(t.Context(), bytes.NewReader(content), charset.Charset{}, "")
		if err != nil || len(expected.Columns) != len(actual.Columns) || !slices.Contains(raw.Facts, table.Fact{Name: "well", Value: "15/9-F-15 C"}) {
			t.Fatalf("%s: columns %v, facts %v, error %v", name, actual.Names(), raw.Facts, err)
		}
		for j, c := range expected.Columns {
			a := actual.Columns[j]
			if a.Name != c.Name || a.Unit != c.Unit || a.Len() != len(c.Values) {
				t.Fatalf("%s: %d values of %s in %s, expected %d of %s in %s", name, a.Len(), a.Name, a.Unit, len(c.Values), c.Name, c.Unit)
			}
			decimals := 0 // The conversion rounds to a count of decimals for each curve, and to 6 significant digits.
			for _, v := range c.Values {
				_, fraction, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, 64), ".")
				decimals = max(decimals, len(fraction))
			}
			for i, v := range c.Values {
				if a.Missing(i) != math.IsNaN(v) || math.Abs(a.Values[i]-v) > math.Pow10(-decimals)/2+math.Abs(v)*5.2e-6 {
					t.Errorf("%s: %s[%d] is %v, expected %v", name, c.Name, i, a.Values[i], v)
					break
				}
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(testFile))
	f.Add([]byte(encodeTapeImage(testLabel, encodeLogicalFile("A")+encodeLogicalFile("B"))))
	f.Fuzz(func(t *testing.T, content []byte) {
		parsed, _, err := readTable(context.Background(), string(content), "")
		if err != nil {
			return
		}
		for _, c := range parsed.Columns {
			if c.Len() != parsed.Len() {
				t.Fatalf("column %q has %d of %d rows", c.Name, c.Len(), parsed.Len())
			}
		}
	})
}
