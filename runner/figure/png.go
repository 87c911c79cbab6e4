package figure

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"slices"
)

func newPNG(g geometry) surface { return newRaster(g) }

// encode writes a PNG with a palette, which is a third of the data to compress.
func (r *raster) encode() ([]byte, error) {
	var out bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	if err := encoder.Encode(&out, r.quantizeColors()); err != nil {
		return nil, err
	}
	const afterHeader = 8 + 25 // The signature, then the IHDR chunk.
	return slices.Insert(out.Bytes(), afterHeader, encodeResolutionChunk(r.dpi)...), nil
}

// encodeResolutionChunk returns a pHYs chunk, which image/png does not write.
func encodeResolutionChunk(dpi int) []byte {
	perMetre := uint32((dpi*10000 + 127) / 254)
	chunk := []byte("\x00\x00\x00\x09pHYs")
	chunk = binary.BigEndian.AppendUint32(chunk, perMetre)
	chunk = append(binary.BigEndian.AppendUint32(chunk, perMetre), 1)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

// quantizeColors keeps the 256 commonest colours. The rest, which lie on edges where
// colours meet, become the nearest of those.
func (r *raster) quantizeColors() *image.Paletted {
	type run struct{ colour, length int32 }
	type shade struct {
		value uint32
		count int
	}
	runs := make([]run, 0, len(r.pixels)/32)
	colors, known := []shade{{}}, map[uint32]int32{0: 0}
	for rest := r.pixels; len(rest) > 0; {
		value, n := rest[0], 1
		for n < len(rest) && rest[n] == value {
			n++
		}
		id, ok := known[value]
		if !ok {
			id = int32(len(colors))
			known[value], colors = id, append(colors, shade{value: value})
		}
		colors[id].count += n
		runs, rest = append(runs, run{id, int32(n)}), rest[n:]
	}
	slices.SortStableFunc(colors, func(a, b shade) int { return cmp.Compare(b.count, a.count) })
	var palette color.Palette
	index := make([]uint8, len(colors))
	for i, s := range colors {
		if i < 256 {
			palette = append(palette, rgb(^s.value))
		} else {
			i = palette.Index(rgb(^s.value))
		}
		index[known[s.value]] = uint8(i)
	}
	img := image.NewPaletted(image.Rectangle{Max: r.size}, palette)
	rest := img.Pix
	for _, run := range runs {
		if v := index[run.colour]; v != 0 {
			for i := range rest[:run.length] {
				rest[i] = v
			}
		}
		rest = rest[run.length:]
	}
	return img
}
