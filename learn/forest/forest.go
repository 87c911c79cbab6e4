// Package forest learns random forests (Breiman, 2001) and extremely randomized trees
// (Geurts et al., 2006), for classes or values.
package forest

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/fold"
	"assay/learn/shap"
	"assay/learn/tree"
	"assay/learn/vec"
)

// Options have scikit-learn's meanings.
type Options struct {
	Trees    int
	Splitter tree.Splitter
	tree.Limits
	// Subsample is the number of rows that each tree draws, as a fraction of all rows.
	Subsample float64
	// Bootstrap draws them with replacement.
	Bootstrap bool
}

// Model is a forest. In its Importance, the gains of each tree that has a split sum to 1.
type Model struct {
	Ensemble   tree.Ensemble   `cbor:"Ensemble"`
	Importance tree.Importance `cbor:"Importance"`
}

// Fit grows a forest.
func Fit(ctx context.Context, d tree.Data, o Options, rng *rand.Rand) (*Model, error) {
	data, err := tree.NewTrainingSet(ctx, d, o.Splitter)
	if err != nil {
		return nil, err
	}
	seeds := make([][2]uint64, o.Trees)
	for i := range seeds {
		seeds[i] = [2]uint64{rng.Uint64(), rng.Uint64()}
	}
	grown, drawCount := make([]tree.Grown, o.Trees), max(1, int(math.Round(o.Subsample*float64(d.X.Rows))))
	growers, counts := make([]*tree.Grower, par.Limit(ctx)), make([][]uint32, par.Limit(ctx))
	err = par.For(ctx, o.Trees, func(worker, i int) (err error) {
		if growers[worker] == nil {
			growers[worker], counts[worker] = data.NewGrower(o.Limits), make([]uint32, d.X.Rows)
		}
		source := rand.NewPCG(seeds[i][0], seeds[i][1])
		drawRows(counts[worker], drawCount, o.Bootstrap, source)
		grown[i], err = growers[worker].Grow(ctx, counts[worker], source)
		return err
	})
	if err != nil {
		return nil, err
	}
	m := &Model{data.NewEnsemble(max(d.Classes, 1), d.Classes > 0), tree.NewImportance(d.X.Cols)}
	for _, g := range grown {
		m.Ensemble.AddTree(g)
		g.Gains = tree.NormalizeGains(g.Gains)
		m.Importance.AddTree(g)
	}
	return m, nil
}

// drawRows sets how many times each row is drawn.
func drawRows(counts []uint32, drawCount int, withReplacement bool, source *rand.PCG) {
	clear(counts)
	if withReplacement {
		for range drawCount {
			row, _ := bits.Mul64(source.Uint64(), uint64(len(counts)))
			counts[row]++
		}
		return
	}
	for row := range counts { // Selection sampling (Knuth's algorithm S).
		remaining, index := len(counts)-row, uint64(0)
		if drawCount < remaining {
			index, _ = bits.Mul64(source.Uint64(), uint64(remaining))
		}
		if int(index) < drawCount {
			counts[row], drawCount = 1, drawCount-1
		}
	}
}

// Width returns the number of values that Predict allocates per row.
func (m *Model) Width() int { return m.Ensemble.Outputs }

// Predict returns the mean of the trees' values, or of their leaves' class fractions.
func (m *Model) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	if len(m.Ensemble.Trees) == 0 {
		return learn.Prediction{}, tree.CorruptErrorf("the forest has 0 trees")
	}
	out, err := m.Ensemble.Sum(ctx, x)
	if err != nil {
		return learn.Prediction{}, err
	}
	for i := range out.Data {
		out.Data[i] /= float64(len(m.Ensemble.Trees))
	}
	if m.Ensemble.Votes {
		return tree.Classify(out), nil
	}
	return learn.Prediction{Y: out.Data}, nil
}

// Explain implements shap.Explainer. For classes it explains the probabilities.
func (m *Model) Explain(ctx context.Context, x learn.Matrix, groups []int, groupCount int) (shap.Explanation, error) {
	e, err := m.Ensemble.Explain(ctx, x, groups, groupCount)
	vec.Scale(e.Base, 1/float64(len(m.Ensemble.Trees)))
	vec.Scale(e.Values.Data, 1/float64(len(m.Ensemble.Trees)))
	if m.Ensemble.Votes {
		e.Classes = fold.Sequence(len(e.Base))
	}
	return e, err
}
