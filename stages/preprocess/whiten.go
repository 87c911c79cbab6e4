package preprocess

import (
	"math"

	"assay/learn/vec"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	stage.Register[Whiten]("whiten", "Replaces the features with all their principal components, each scaled to a variance near 1. "+
		"Distances then count the small differences between collinear features, such as the channels of a spectrum. Put normalize before it.")
}

// Whiten is the whiten stage.
type Whiten struct {
	Shrinkage float64 `opt:"shrinkage" default:"0.01" min:"1e-12" max:"1e6" doc:"This multiple of the features' mean variance is added to each component's, so that noise is not amplified without limit."`
}

// Traits implements stage.TraitsProvider.
func (*Whiten) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Outline implements stage.Outliner.
func (*Whiten) Outline(d *table.Dataset) (*table.Dataset, error) { return new(PCA).Outline(d) }

// Fit implements stage.Fitter.
func (w *Whiten) Fit(env *stage.Env, train table.Training) (stage.Transform, error) {
	projection, analysis, err := (&PCA{Components: min(len(train.Rows), len(train.Features))}).fitProjection(env, train)
	if err != nil {
		return nil, err
	}
	ridge := w.Shrinkage * analysis.TotalVariance / float64(len(train.Features))
	for k := range projection.Loadings.Rows {
		if variance := analysis.Variance[k] + ridge; variance > 0 {
			vec.Scale(projection.Loadings.Row(k), 1/math.Sqrt(variance))
		}
	}
	return projection, nil
}
