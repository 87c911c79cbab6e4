package tree

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"assay/learn"
)

// computeExpectation is a tree's output when only the groups in the mask `known` follow row.
func computeExpectation(e *Ensemble, node int32, keys []int32, groups []int, known uint, output int) float64 {
	t := &e.Trees[0]
	if node < 0 {
		return e.readLeaf(t, node, make([]float64, e.Outputs))[output]
	}
	c, leftFraction := decodeCondition(t.Splits[node:], e.Extensions[0].CategorySets), float64(e.Extensions[0].LeftFractions[node/splitSize])
	if known>>groups[c.column]&1 == 1 {
		leftFraction = float64(1 - c.selectSide(keys[c.column]))
	}
	return leftFraction*computeExpectation(e, t.Splits[node+splitLeft], keys, groups, known, output) +
		(1-leftFraction)*computeExpectation(e, t.Splits[node+splitRight], keys, groups, known, output)
}

func TestSHAPEqualsTheSumOverAllSubsets(t *testing.T) {
	const rowCount, groupCount = 130, 6
	groups, rng := []int{0, 1, 2, 2, 3, 4, 5, 0}, rand.New(rand.NewPCG(1, 0))
	for _, classes := range []int{0, 3} {
		d := Data{X: learn.NewMatrix(rowCount, len(groups)), Classes: classes, CategoryCounts: []int{0, 9, 0, 0, 0, 0, 0, 0}}
		for i := range d.X.Data {
			d.X.Data[i] = []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, math.NaN()}[rng.IntN(10)]
		}
		for range rowCount {
			d.Y = append(d.Y, float64(rng.IntN(3)))
		}
		set, err := NewTrainingSet(t.Context(), d, RandomThreshold)
		if err != nil {
			t.Fatal(err)
		}
		grown, _ := set.NewGrower(Limits{Features: 3, MinLeaf: 2}).Grow(t.Context(), slices.Repeat([]uint32{1}, rowCount), rand.NewPCG(1, 0))
		e := set.NewEnsemble(max(classes, 1), classes > 0)
		e.AddTree(grown)
		explanation, err := e.Explain(t.Context(), d.X, groups, groupCount)
		if err != nil {
			t.Fatal(err)
		}
		for row := 0; row < rowCount; row += 13 {
			keys, output := make([]int32, len(groups)), row%e.Outputs
			e.transposeKeys(keys, 1, d.X.Slice(row, row+1), 0, len(groups))
			evaluate := func(known uint) float64 { return computeExpectation(&e, 0, keys, groups, known, output) }
			expected := make([]float64, groupCount)
			for known := range uint(1<<groupCount - 1) {
				for group := range expected {
					expected[group] += (evaluate(known|1<<group) - evaluate(known)) / float64(groupCount*combin.Binomial(groupCount-1, bits.OnesCount(known)))
				}
			}
			if actual := explanation.At(row, output); !floats.EqualApprox(actual, expected, 1e-12) || math.Abs(explanation.Base[output]-evaluate(0)) > 1e-12 {
				t.Errorf("row %d: %v from %v, expected %v from %v", row, actual, explanation.Base, expected, evaluate(0))
			}
		}
	}
}
