package figure

import (
	"encoding/binary"
)

// tiffSurface writes a baseline RGB TIFF with LZW compression and its resolution, which
// journals ask for. x/image/tiff writes no LZW, and always states 72 dpi.
type tiffSurface struct{ *raster }

func newTIFF(g geometry) surface { return tiffSurface{newRaster(g)} }

// tiffEntry is an entry of an image file directory (TIFF 6.0, section 2). Value is an
// offset if the values take more than four bytes.
type tiffEntry struct {
	Tag, Type    uint16
	Count, Value uint32
}

func (t tiffSurface) encode() ([]byte, error) {
	encoder := newLZWEncoder()
	for _, inverted := range t.pixels {
		c := rgb(^inverted)
		encoder.writeByte(c.R)
		encoder.writeByte(c.G)
		encoder.writeByte(c.B)
	}
	strip := encoder.finish()

	const (
		short, long, rational = 3, 4, 5
		entryCount            = 12
		directoryOffset       = 8
		bitsOffset            = directoryOffset + 2 + 12*entryCount + 4
		resolutionOffset      = bitsOffset + 6
		stripOffset           = resolutionOffset + 8
	)
	width, height := uint32(t.size.X), uint32(t.size.Y)
	header, err := binary.Append(nil, binary.LittleEndian, struct {
		Signature     [4]byte
		Directory     uint32
		EntryCount    uint16
		Entries       [entryCount]tiffEntry
		NextDirectory uint32
		BitsPerSample [3]uint16
		Resolution    [2]uint32
	}{
		Signature: [4]byte{'I', 'I', 42, 0}, Directory: directoryOffset, EntryCount: entryCount,
		Entries: [entryCount]tiffEntry{
			{256, long, 1, width},                // ImageWidth
			{257, long, 1, height},               // ImageLength
			{258, short, 3, bitsOffset},          // BitsPerSample
			{259, short, 1, 5},                   // Compression: LZW
			{262, short, 1, 2},                   // PhotometricInterpretation: RGB
			{273, long, 1, stripOffset},          // StripOffsets
			{277, short, 1, 3},                   // SamplesPerPixel
			{278, long, 1, height},               // RowsPerStrip
			{279, long, 1, uint32(len(strip))},   // StripByteCounts
			{282, rational, 1, resolutionOffset}, // XResolution
			{283, rational, 1, resolutionOffset}, // YResolution
			{296, short, 1, 2},                   // ResolutionUnit: inch
		},
		BitsPerSample: [3]uint16{8, 8, 8}, Resolution: [2]uint32{uint32(t.dpi), 1},
	})
	return append(header, strip...), err
}
