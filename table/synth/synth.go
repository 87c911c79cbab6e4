// Package synth generates synthetic tables that resemble measurements.
// They imitate no real well, county or mine.
//
// Each value depends only on the seed and on its own row, depth or date. So a longer
// table begins with the shorter one, and tables that are made apart can be joined.
package synth

import (
	"context"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/vec"
	"assay/table"
)

// Recipe is a table's columns, with no rows yet, and the function that fills a row.
type Recipe struct {
	Columns []*table.Column
	// Roles are those that the columns would usually have.
	Roles   table.Roles
	fillRow func(s *rowGenerator, i int, values []float64)
}

// Make returns the first rows of the table.
func (r Recipe) Make(ctx context.Context, rows int) (*table.Table, error) {
	t := table.New()
	for _, c := range r.Columns {
		column := *c
		column.Values = make([]float64, rows)
		t.Columns = append(t.Columns, &column)
	}
	return t, par.Chunks(ctx, rows, 1024, func(_, lo, hi int) error {
		s, values := newRowGenerator(), make([]float64, len(t.Columns))
		for i := lo; i < hi; i++ {
			r.fillRow(s, i, values)
			for j, c := range t.Columns {
				c.Values[i] = values[j]
			}
		}
		return nil
	})
}

// key names a sequence of random numbers.
type key uint64

// deriveKey derives a key from a number, with the output function of SplitMix64.
func (k key) deriveKey(n int) key {
	return key(learn.Mix(uint64(k) + uint64(n)*0x9e3779b97f4a7c15))
}

// newKey derives a key from a seed and a name.
func newKey(seed int, name string) key {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name)) // It never fails.
	return key(h.Sum64()).deriveKey(seed)
}

// toUniform is the key's own number, from -1 to 1.
func (k key) toUniform() float64 { return float64(float64(k>>11)*0x1p-52) - 1 }

// smoothNoise is value noise between -1 and 1, uncorrelated beyond two units of t.
func (k key) smoothNoise(t float64) float64 {
	floor := math.Floor(t)
	a, b, f := k.deriveKey(int(floor)).toUniform(), k.deriveKey(int(floor)+1).toUniform(), t-floor
	return a + float64((b-a)*f*f*(3-2*f))
}

// rowGenerator is a generator that is cheap to reseed for each row.
type rowGenerator struct {
	*rand.Rand
	source rand.PCG
}

func newRowGenerator() *rowGenerator {
	s := &rowGenerator{}
	s.Rand = rand.New(&s.source)
	return s
}

func (s *rowGenerator) drawNormal() float64 { return vec.DrawNormal(s.Rand) }

func (s *rowGenerator) reseed(k key) *rowGenerator {
	s.source.Seed(uint64(k), uint64(k.deriveKey(0)))
	return s
}

// roundReading keeps 4 decimals, as an instrument might.
func roundReading(v float64) float64 { return math.Round(v*1e4)/1e4 + 0 }

func clamp(v, lo, hi float64) float64 { return min(max(v, lo), hi) }

func newNumberColumns(unit string, names ...string) []*table.Column {
	columns := make([]*table.Column, len(names))
	for j, name := range names {
		columns[j] = &table.Column{Name: name, Unit: unit}
	}
	return columns
}
