package number

import (
	"math"
	"math/bits"
	"unsafe"

	"golang.org/x/sys/cpu"
)

//go:generate go run -C ../../tools ./number -pkg number -out ../table/number/avx2_amd64.s -stubs ../table/number/avx2_amd64.go

var hasKernel = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// kernelTables is laid out as tools/number expects.
type kernelTables struct {
	// shuffles[n][dot] moves the first n bytes, less the one at dot, to the end of 16.
	shuffles [17][16][16]byte
	// layouts[n][dot] describes a cell of n bytes with its point at dot, which is n if it has none.
	layouts [16][16]struct {
		divisor       float64
		explicitStyle uint64
	}
	// Each constant fills a vector.
	constants [10][4]uint64
	tens      [23]float64
	units     [9]uint64
	// fives and biases are the parts of divideByPowerOfTen that depend on k alone.
	fives, biases [23]uint64
}

var tables = func() (t kernelTables) {
	for n := range t.shuffles {
		for dot := range t.shuffles[n] {
			from := n - 1
			for to := 15; to >= 0; to, from = to-1, from-1 {
				if from == dot {
					from--
				}
				t.shuffles[n][dot][to] = byte(from) // A negative index gives 0.
			}
		}
	}
	for n := range t.layouts {
		for dot := range t.layouts[n] {
			layout, decimals := &t.layouts[n][dot], max(n-dot-1, 0)
			layout.divisor = floatPowersOfTen[decimals]
			if decimals > 0 {
				layout.explicitStyle = uint64(1<<widthShift | decimals)
			}
		}
	}
	const everyByte, everyPair, everyQuad = 0x0101010101010101, 0x0001000100010001, 1<<32 | 1
	for i, pattern := range [len(t.constants)]uint64{
		'-' * everyByte, '0' * everyByte, (math.MaxInt8 - '9') * everyByte, (math.MaxInt8 - 10) * everyByte,
		(1<<8 | 10) * everyPair, (1<<16 | 100) * everyQuad, (1<<16 | 10000) * everyQuad, 1e8,
		math.Float64bits(1 << 52), math.Float64bits(1e-5),
	} {
		t.constants[i] = [4]uint64{pattern, pattern, pattern, pattern}
	}
	copy(t.tens[:], floatPowersOfTen[:])
	copy(t.units[:], integerPowersOfTen[:])
	for k := range t.fives {
		down := bits.LeadingZeros64(powersOfFive[k])
		t.fives[k], t.biases[k] = powersOfFive[k]<<down, uint64(1023-62+down-k)
	}
	return t
}()

// scanPlain is Scan for the cells that the kernels take.
func (r *Row) scanPlain(text []byte, at, i, j int) (column, next int, last bool) {
	if !hasKernel {
		return j, at, false
	}
	end := (len(r.Seen)-1)*r.Stride + i
	_, _ = r.Values[end], r.Styles[end] // The kernel checks no bounds.
	if len(r.Seen)-j >= 4 {
		var cells int
		cells, at, last = scanGroupsAVX2(text, at, r.Point, r.Delimiter, r.EOL, &r.Values[j*r.Stride+i], (*uint16)(&r.Styles[j*r.Stride+i]),
			r.Stride, (*uint16)(&r.Seen[j]), len(r.Seen)-j, (*byte)(unsafe.Pointer(&tables)))
		j += cells
		if last || j == len(r.Seen) {
			return j, at, last
		}
	}
	cells, next, last := scanRowAVX2(text, at, r.Point, r.Delimiter, r.EOL, &r.Values[j*r.Stride+i], (*uint16)(&r.Styles[j*r.Stride+i]),
		r.Stride, (*uint16)(&r.Seen[j]), len(r.Seen)-j, (*byte)(unsafe.Pointer(&tables)))
	return j + cells, next, last
}
