package figure

import (
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"

	"golang.org/x/image/colornames"
)

func rgb(v uint32) color.NRGBA { return color.NRGBA{uint8(v >> 16), uint8(v >> 8), uint8(v), 255} }

var (
	white         = rgb(0xffffff)
	textColor     = rgb(0x1a1a1a)
	gridColor     = rgb(0xe8e8e8)
	markColor     = rgb(0xa3280b)
	neutralColors = []color.NRGBA{textColor, rgb(0x777777), rgb(0xcccccc)}

	// palette starts with Okabe and Ito's colour-blind-safe set, with an indigo and an
	// olive in place of its black and of its yellow, which is too pale for lines.
	palette = []color.NRGBA{
		rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x332288), rgb(0x999933),
		rgb(0x882255), rgb(0x8fdc9b), rgb(0x6b4316), rgb(0xb9a3f2), rgb(0x0b4f3c), rgb(0xffb3a1), rgb(0xe6194b), rgb(0xe3d640),
		rgb(0x9b30e0), rgb(0x2fd6d0), rgb(0x5f7f8f), rgb(0x4caf1a),
	}
)

// ParseColor reads #rrggbb, or a colour name of CSS such as gold.
func ParseColor(text string) (color.NRGBA, error) {
	if named, ok := colornames.Map[strings.ToLower(text)]; ok {
		return color.NRGBA(named), nil
	}
	digits, hasPrefix := strings.CutPrefix(text, "#")
	value, err := strconv.ParseUint(digits, 16, 32)
	if !hasPrefix || len(digits) != 6 || err != nil {
		return color.NRGBA{}, fmt.Errorf(`expected a colour such as "#f4d03f" or gold, got %q`, text)
	}
	return rgb(uint32(value)), nil
}

// mixColors interpolates from a, at fraction 0, to b, at fraction 1.
func mixColors(a, b color.NRGBA, fraction float64) color.NRGBA {
	mixChannel := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + (float64(b)-float64(a))*fraction)) }
	return color.NRGBA{mixChannel(a.R, b.R), mixChannel(a.G, b.G), mixChannel(a.B, b.B), 255}
}

func (s Series) color() color.NRGBA {
	switch {
	case s.Color.A != 0:
		return s.Color
	case s.Style < 0:
		return neutralColors[min(int(Black-s.Style), len(neutralColors)-1)]
	case int(s.Style) < len(palette):
		return palette[s.Style]
	}
	// Beyond the palette, hues advance by the golden angle and alternate in lightness.
	sin, cos := math.Sincos(float64(s.Style) * math.Pi * (3 - math.Sqrt(5)))
	r, g, b := color.YCbCrToRGB(uint8(95+40*(s.Style%3)), uint8(128+55*cos), uint8(128+55*sin))
	return color.NRGBA{r, g, b, 255}
}

// Colormap maps a value from 0 to 1 to a colour.
type Colormap uint8

// The colormaps.
const (
	Sequential Colormap = iota // White to dark blue.
	Diverging                  // Blue through white to red.
	BlueToRed                  // Has no pale colour, so it suits markers.
)

var colormapStops = [][]color.NRGBA{
	Sequential: {rgb(0xf5f8fa), rgb(0x08467f)},
	Diverging:  {rgb(0x16508f), rgb(0x7fb2d6), rgb(0xf7f7f7), rgb(0xeb9878), rgb(0x9e1a28)},
	BlueToRed:  {rgb(0x1e88e5), rgb(0x8e44ad), rgb(0xf50f50)},
}

// colormapSteps keeps the colours of a figure within a PNG's palette.
const colormapSteps = 40

// lookupColor clamps value, which must not be NaN, to the range from 0 to 1.
func (m Colormap) lookupColor(value float64) color.NRGBA {
	stops := colormapStops[m]
	position := math.Round(min(max(value, 0), 1)*colormapSteps) / colormapSteps * float64(len(stops)-1)
	i := min(int(position), len(stops)-2)
	return mixColors(stops[i], stops[i+1], position-float64(i))
}

// isDark reports whether white text is more legible than black on c.
func isDark(c color.NRGBA) bool { return color.GrayModel.Convert(c).(color.Gray).Y < 140 }
