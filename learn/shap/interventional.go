package shap

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/vec"
)

// Function returns a model's outputs for composite rows. Composite row i takes the values
// of group g from row sources[g][i] of some table. It is called concurrently.
type Function func(ctx context.Context, sources [][]int) (learn.Matrix, error)

// Problem is a black-box model, and row indices into its table.
type Problem struct {
	Evaluate   Function
	GroupCount int
	// Rows are explained. An absent group takes its values from Background.
	Rows, Background []int
}

// evaluateRows returns the outputs of unchanged rows.
func (p Problem) evaluateRows(ctx context.Context, rows []int) (learn.Matrix, error) {
	return p.Evaluate(ctx, slices.Repeat([][]int{rows}, p.GroupCount))
}

// ExplainAdditive returns the exact values if the model is a sum of functions of single
// groups on Rows and Background, as a linear model is. Otherwise it reports false.
func (p Problem) ExplainAdditive(ctx context.Context) (e Explanation, isAdditive bool, err error) {
	e, isAdditive, err = p.computeMainEffects(ctx, p.Rows)
	if !isAdditive {
		return e, false, err
	}
	background, isAdditive, err := p.computeMainEffects(ctx, p.Background)
	if !isAdditive {
		return e, false, err
	}
	means := make([]float64, e.Values.Cols)
	for i := range p.Background {
		vec.AddScaled(means, 1/float64(len(p.Background)), background.Values.Row(i))
	}
	for i := range p.Rows {
		vec.AddScaled(e.Values.Row(i), -1, means)
	}
	for output := range e.Base {
		e.Base[output] += vec.Sum(means[output*p.GroupCount:][:p.GroupCount])
	}
	return e, true, nil
}

// computeMainEffects returns how the outputs of the first background row change when each
// group alone comes from one of rows, and whether those changes add up to that row's outputs.
func (p Problem) computeMainEffects(ctx context.Context, rows []int) (e Explanation, isAdditive bool, err error) {
	outputs, err := p.evaluateRows(ctx, append(slices.Clip(rows), p.Background[0]))
	if err != nil {
		return e, false, err
	}
	e = NewExplanation(len(rows), outputs.Cols, p.GroupCount)
	copy(e.Base, outputs.Row(len(rows)))
	reference := slices.Repeat(p.Background[:1], len(rows))
	err = par.For(ctx, p.GroupCount, func(_, group int) error {
		sources := slices.Repeat([][]int{reference}, p.GroupCount)
		sources[group] = rows
		changed, err := p.Evaluate(ctx, sources)
		for i := range changed.Rows {
			for output, v := range changed.Row(i) {
				e.At(i, output)[group] = v - e.Base[output]
			}
		}
		return err
	})
	if err != nil {
		return e, false, err
	}
	const relativeTolerance = 1e-10
	tolerance := relativeTolerance * max(slices.Max(outputs.Data), -slices.Min(outputs.Data))
	for i := range rows {
		for output, v := range outputs.Row(i) {
			if !(math.Abs(e.Base[output]+vec.Sum(e.At(i, output))-v) <= tolerance) {
				return e, false, nil
			}
		}
	}
	return e, true, nil
}

// maxBatchValues bounds the group values in one call of Evaluate.
const maxBatchValues = 1 << 19

// ExplainBySampling estimates the values from pathCount paths per row. A path changes a
// background row into the explained row, one group at a time in random order, and is then
// repeated in reverse order (Mitchell et al., 2022). The paths use Background in turn, so
// pathCount is a multiple of its length.
func (p Problem) ExplainBySampling(ctx context.Context, pathCount int, seed uint64) (Explanation, error) {
	background, err := p.evaluateRows(ctx, p.Background)
	if err != nil {
		return Explanation{}, err
	}
	e := NewExplanation(len(p.Rows), background.Cols, p.GroupCount)
	for i := range p.Background {
		vec.AddScaled(e.Base, 1/float64(len(p.Background)), background.Row(i))
	}
	batchPaths := max(1, maxBatchValues/(2*p.GroupCount*p.GroupCount))
	return e, par.For(ctx, len(p.Rows), func(_, i int) error {
		rng := rand.New(rand.NewPCG(seed, 0)) // Equal orders for all rows make each row's values independent of the others.
		for first := 0; first < pathCount; first += batchPaths {
			var orders [][]int
			var starts []int
			for path := first; path < min(first+batchPaths, pathCount); path++ {
				order := rng.Perm(p.GroupCount)
				reversed := slices.Clone(order)
				slices.Reverse(reversed)
				orders, starts = append(orders, order, reversed), append(starts, path%len(p.Background), path%len(p.Background))
			}
			if err := p.addPaths(ctx, e, i, orders, starts, background, 1/float64(2*pathCount)); err != nil {
				return err
			}
		}
		return nil
	})
}

// addPaths adds the weighted steps of some paths to the values of Rows[index]. starts
// holds each path's index into Background.
func (p Problem) addPaths(ctx context.Context, e Explanation, index int, orders [][]int, starts []int, background learn.Matrix, weight float64) error {
	sources := make([][]int, p.GroupCount)
	for group := range sources {
		sources[group] = slices.Repeat(p.Rows[index:index+1], len(orders)*p.GroupCount)
	}
	for path, order := range orders {
		for position, group := range order {
			for step := range position {
				sources[group][path*p.GroupCount+step] = p.Background[starts[path]]
			}
		}
	}
	outputs, err := p.Evaluate(ctx, sources)
	if err != nil {
		return err
	}
	for path, order := range orders {
		previous := background.Row(starts[path])
		for step, group := range order {
			current := outputs.Row(path*p.GroupCount + step)
			for output, v := range current {
				e.At(index, output)[group] += float64(weight * (v - previous[output]))
			}
			previous = current
		}
	}
	return nil
}
