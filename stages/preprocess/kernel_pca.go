package preprocess

import (
	"cmp"
	"math"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/learn/kernel"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	stage.Register[KernelPCA]("kernel-pca", "Replaces the features with their kernel principal components, KPC1, KPC2 and so on. "+
		"It is fitted on at most 3,000 training rows, spread evenly.",
		stage.Metric{Name: "variance", Doc: "The fraction of the variance in the kernel's feature space that the components hold."})
	stage.RegisterFitted[KernelProjection]("kernel-projection")
}

// KernelPCA is the kernel-pca stage.
type KernelPCA struct {
	Components  int     `opt:"components" default:"10" min:"1" max:"1000" doc:"How many components to keep. Those beyond the rank of the training rows are 0."`
	Kernel      string  `opt:"kernel" default:"rbf" oneof:"rbf laplacian matern12 matern32 matern52 linear" doc:"The kernel, as in kernel-ridge."`
	Gamma       float64 `opt:"gamma" min:"1e-12" max:"1e12" doc:"How fast the kernel falls with distance. The default is 1 over the mean squared distance between rows, or over the mean Manhattan distance for laplacian."`
	Standardize bool    `opt:"standardize" default:"true" doc:"Scale each feature to a standard deviation of 1 first."`
}

// Traits implements stage.TraitsProvider.
func (*KernelPCA) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Outline implements stage.Outliner.
func (p *KernelPCA) Outline(d *table.Dataset) (*table.Dataset, error) {
	return replaceWithComponents(d, d.Features, nameComponents(d, "KPC", p.Components), make([][]float64, p.Components)), nil
}

// Fit implements stage.Fitter.
func (p *KernelPCA) Fit(env *stage.Env, train table.Training) (stage.Transform, error) {
	x, err := train.Matrix(train.Features, fold.Sequence(len(train.Rows)))
	if err != nil {
		return nil, err
	}
	if x.Rows == 0 || x.Cols == 0 {
		return nil, table.Errorf("there are %d training rows of %d features, so there are no components", x.Rows, x.Cols)
	}
	model, varianceRatio, err := kernel.FitPCA(env.Context(), x, kernel.Kernel{Kind: kernel.Kind(p.Kernel), Gamma: p.Gamma}, p.Components, !p.Standardize)
	if err != nil {
		return nil, cmp.Or(env.Context().Err(), table.Errorf("%w", err))
	}
	env.Metric("variance", varianceRatio)
	return &KernelProjection{From: train.Features, To: nameComponents(train.Dataset, "KPC", p.Components), Model: *model}, nil
}

// KernelProjection is what kernel-pca learns. Model has a score for each of To.
type KernelProjection struct {
	From  []string     `cbor:"From"`
	To    []string     `cbor:"To"`
	Model kernel.Model `cbor:"Model"`
	// Lenient gives missing scores for a row with a missing value, and no error.
	Lenient bool `cbor:"Lenient,omitempty"`
}

// Traits implements stage.TraitsProvider.
func (*KernelProjection) Traits() stage.Traits { return stage.Traits{RowIndependent: true} }

// Apply implements stage.Transform.
func (t *KernelProjection) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	columns, err := findNumberColumns(d, t.From)
	if err != nil {
		return nil, err
	}
	x := learn.NewMatrix(d.Len(), len(columns))
	for j, c := range columns {
		for i, v := range c.Values {
			if math.IsInf(v, 0) {
				v = math.NaN()
			}
			x.Row(i)[j] = v
		}
	}
	if index := slices.IndexFunc(x.Data, math.IsNaN); index >= 0 && !t.Lenient {
		if _, err := d.Matrix(t.From, []int{index / x.Cols}); err != nil {
			return nil, err
		}
	}
	projected, err := t.Model.ComputeScores(env.Context(), x)
	if err != nil {
		return nil, err
	}
	scores := make([][]float64, len(t.To))
	for k := range scores {
		scores[k] = projected.TakeCols([]int{k}).Data
	}
	return replaceWithComponents(d, t.From, t.To, scores), nil
}

// Narrow implements stage.Narrower.
func (t *KernelProjection) Narrow(requested []string) (stage.Transform, []string) {
	kept, required := narrowOutputs(t.From, t.To, requested)
	if kept == nil {
		return nil, requested
	}
	return &KernelProjection{t.From, t.To, t.Model, true}, required
}
