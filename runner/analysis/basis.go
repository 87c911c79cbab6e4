package analysis

import (
	"assay/internal/message"
	"assay/learn/metric"
)

// Basis says which sources of variation an interval covers.
type Basis struct {
	// Units is set for a jackknife over the test rows' independent units.
	Units metric.UnitKind
	// Splits is set for Nadeau and Bengio's test over distinct splits.
	Splits bool
	Seeds  bool
}

// CoversData reports whether the interval covers the draw of test rows.
func (b Basis) CoversData() bool { return b.Units != "" || b.Splits }

var basisNames = map[Basis]string{
	{Units: metric.RowUnits}:                message.Mark("over rows"),
	{Units: metric.RowUnits, Seeds: true}:   message.Mark("over rows and seeds"),
	{Units: metric.GroupUnits}:              message.Mark("over groups"),
	{Units: metric.GroupUnits, Seeds: true}: message.Mark("over groups and seeds"),
	{Units: metric.BlockUnits}:              message.Mark("over blocks"),
	{Units: metric.BlockUnits, Seeds: true}: message.Mark("over blocks and seeds"),
	{Splits: true}:                          message.Mark("over splits, Nadeau-Bengio"),
	{Seeds: true}:                           message.Mark("over seeds only"),
}

// Describe names the basis in a language.
func (b Basis) Describe(language message.Language) string { return language.Translate(basisNames[b]) }
