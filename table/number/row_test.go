package number

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// assertPathsAgree reads a line with and without the vector kernel.
func assertPathsAgree(t *testing.T, line string, point, delimiter byte) {
	t.Helper()
	text := []byte(line + "\n" + strings.Repeat("1", 100) + "\n")
	row := func() *Row {
		return &Row{point, delimiter, '\n', make([]float64, 27), make([]Style, 27), 3, make([]Style, 9)}
	}
	actual, expected := row(), row()
	j, next, last := actual.Scan(text, 0, 1, 0)
	expectedColumn, expectedNext, expectedLast := expected.scanPortably(text, 0, 1, 0)
	sameBits := slices.EqualFunc(actual.Values, expected.Values, func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) })
	if j != expectedColumn || next != expectedNext || last != expectedLast || !sameBits || !slices.Equal(actual.Styles, expected.Styles) || !slices.Equal(actual.Seen, expected.Seen) {
		t.Fatalf("%q gave %d, %d, %v, %v; expected %d, %d, %v, %v", line, j, next, last, actual, expectedColumn, expectedNext, expectedLast, expected)
	}
}

func TestRowIsTheSameOnEveryPath(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	for range 100_000 {
		cells := make([]string, 1+rng.IntN(5))
		for j := range cells {
			cell := strconv.AppendFloat(nil, rng.NormFloat64()*math.Pow10(rng.IntN(24)-8), 'f', rng.IntN(24)-1, 64)
			if rng.IntN(8) == 0 {
				cell[rng.IntN(len(cell))] = "0.-e \r/:\xb0"[rng.IntN(9)]
			}
			cells[j] = string(cell)
		}
		line := strings.Join(cells, ";") + "\r"[:rng.IntN(2)]
		assertPathsAgree(t, line, '.', ';')
		assertPathsAgree(t, strings.ReplaceAll(line, ".", ","), ',', ';')
	}
}

func TestGroupsOfShortCellsAreTheSameOnEveryPath(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for range 30_000 {
		cells := make([]string, 3+rng.IntN(8))
		for j := range cells {
			cells[j] = strconv.FormatFloat(rng.NormFloat64()*math.Pow10(rng.IntN(12)-6), 'f', rng.IntN(9), 64)
			if rng.IntN(20) == 0 {
				cells[j] = strconv.Itoa(rng.IntN(2e15))
			}
		}
		line := []byte(strings.Join(cells, ";") + "\r"[:rng.IntN(2)])
		for range rng.IntN(3) {
			line[rng.IntN(len(line))] = "0.-;e \r\n/:\xb0"[rng.IntN(11)]
		}
		assertPathsAgree(t, string(line), '.', ';')
	}
}

func FuzzRow(f *testing.F) {
	f.Add("-1.50,0.12345678901234567,0,0.000001\r")
	f.Add("-1.50,0.125,0,0.000001,12,-0,7.25,100\r")
	f.Fuzz(func(t *testing.T, line string) { assertPathsAgree(t, line, '.', ',') })
}
