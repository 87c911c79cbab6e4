package reshape_test

import (
	"math"
	"os"
	"strings"
	"testing"

	"assay/stages/internal/fixture"
	"assay/table"
	"assay/table/date"
)

// loadWeather returns the table that testdata/spi.py wrote.
func loadWeather(t *testing.T) *table.Dataset {
	text, err := os.ReadFile("testdata/spi.csv")
	if err != nil {
		t.Fatal(err)
	}
	d := fixture.ParseTable(strings.Join(strings.Fields(string(text)), ";"))
	return fixture.AssignRoles(t, "group: station, order: date, features: [rain]", d)
}

func TestSPIAgreesWithSciPy(t *testing.T) {
	whole := loadWeather(t)
	split := whole.Take(whole.Where(table.Labelled))
	split.Partition.By = "time"
	end, _ := date.Literal("2010-12-31")
	for row, v := range split.Column("date").Values {
		if v > end {
			split.Rows[row].Role = table.Test
		}
	}
	for option, d := range map[string]*table.Dataset{"until: 2010-12-31": whole, "": split} {
		d = fixture.RunStage(t, "{use: spi, column: rain, months: [1, 3], "+option+"}", d).Dataset
		d = fixture.RunStage(t, "{use: spi, column: rain, evapotranspiration: pet, months: 6, "+option+"}", d).Dataset
		for _, name := range []string{"spi_1", "spi_3", "spei_6"} {
			for row, expected := range d.Column("expected_" + name).Values {
				actual := d.Column(name).Values[row]
				if math.IsNaN(actual) != math.IsNaN(expected) || math.Abs(actual-expected) > 2e-6 {
					t.Fatalf("%s with %q, row %d: got %v, expected %v", name, option, row, actual, expected)
				}
			}
		}
	}
}

func TestSPICentersZeros(t *testing.T) {
	d := fixture.RunStage(t, "{use: spi, column: rain, months: 1, zeros: center, until: 2020-12-31}", loadWeather(t)).Dataset
	for row, rain := range d.Column("rain").Values {
		if index := d.Column("spi_1").Values[row]; rain == 0 && !(index < 0) {
			t.Fatalf("row %d has no rain and an index of %v", row, index)
		}
	}
}

func TestSPIRejects(t *testing.T) {
	fixture.AssertRejects(t, map[string]string{
		"{use: spi, column: rain, months: 12, until: 1995-12-31}":          "too short for spi_12 ... station coast ... January in 14 years ... requires 20",
		"{use: spi, column: expected_spi_1, months: 3, until: 2010-12-31}": "must be >= 0",
		"{use: spi, column: rain}":                                         "give the scales",
		"{use: spi, column: rain, months: 3, until: soon}":                 "not a date",
	}, loadWeather(t))
}
