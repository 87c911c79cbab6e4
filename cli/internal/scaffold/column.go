package scaffold

import (
	"math"
	"slices"

	"assay/table"
)

// column is a table's column over the rows that have a target, with its counts.
type column struct {
	*table.Column
	presentCount, distinctCount int
	isInteger, hasInfinity      bool
	// isInvalid is set if it looks like numbers or dates, but cannot be read so.
	isInvalid bool
}

func summarizeColumn(c *table.Column) *column {
	d := &column{Column: c, isInteger: true}
	values := make([]float64, 0, c.Len())
	for _, v := range c.Values {
		if math.IsNaN(v) {
			continue
		}
		if len(values) == 0 || v != values[len(values)-1] {
			values = append(values, v)
		}
		d.presentCount++
		d.isInteger, d.hasInfinity = d.isInteger && v == math.Trunc(v), d.hasInfinity || math.IsInf(v, 0)
	}
	slices.Sort(values)
	d.distinctCount = len(slices.Compact(values))
	return d
}

func (c *column) missingCount() int { return c.Len() - c.presentCount }

// computeSteps returns the differences between each group's successive cells, sorted.
func (c *column) computeSteps(group *column) []float64 {
	var steps []float64
	last := map[float64]float64{}
	for i, v := range c.Values {
		key := 0.0
		if group != nil {
			key = group.Values[i]
		}
		if math.IsNaN(v) || math.IsNaN(key) {
			continue
		}
		if before, ok := last[key]; ok {
			steps = append(steps, v-before)
		}
		last[key] = v
	}
	slices.Sort(steps)
	return steps
}
