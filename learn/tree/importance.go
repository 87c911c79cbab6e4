package tree

import "math"

// Importance measures how much an Ensemble uses each column.
type Importance struct {
	// Splits counts the splits on each column.
	Splits []int `cbor:"Splits"`
	// Gain is the total loss reduction of those splits.
	Gain []float64 `cbor:"Gain"`
}

// NewImportance returns the Importance of no trees.
func NewImportance(columnCount int) Importance {
	return Importance{make([]int, columnCount), make([]float64, columnCount)}
}

// AddTree counts a tree's splits.
func (m Importance) AddTree(g Grown) {
	for i, gain := range g.Gains {
		column := g.Splits[i*splitSize+splitColumn] & columnMask
		m.Splits[column]++
		m.Gain[column] += gain
	}
}

// NormalizeGains returns gains divided by their total, or zeros if that is 0 or overflows.
func NormalizeGains(gains []float64) []float64 {
	fractions, total := make([]float64, len(gains)), 0.0
	for _, gain := range gains {
		total += gain
	}
	if total > 0 && total <= math.MaxFloat64 {
		for i, gain := range gains {
			fractions[i] = gain / total
		}
	}
	return fractions
}
