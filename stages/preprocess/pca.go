package preprocess

import (
	"cmp"
	"slices"
	"strconv"

	"assay/learn"
	"assay/learn/fold"
	"assay/learn/pca"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[PCA]("pca", "Replaces the features with their principal components, PC1, PC2 and so on. "+
		"It centres the features but does not scale them, so put normalize first if their units differ.",
		stage.Metric{Name: "components", Doc: "The components kept."},
		stage.Metric{Name: "variance", Doc: "The fraction of the variance that they hold."})
	stage.RegisterFitted[Projection]("projection")
}

// PCA is the pca stage.
type PCA struct {
	Components int     `opt:"components" min:"1" max:"2000" doc:"How many components to keep."`
	Variance   float64 `opt:"variance" above:"0" max:"1" doc:"Keep the fewest components that hold this fraction of the variance, in place of components. The default is 0.95."`
}

// Traits implements stage.TraitsProvider.
func (*PCA) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Check implements config.Checker.
func (p *PCA) Check() error {
	if p.Components > 0 && p.Variance > 0 {
		return stage.Errorf("components", "components (%d) and variance (%g) are mutually exclusive; remove one, or set it to null", p.Components, p.Variance)
	}
	return nil
}

func nameComponents(d *table.Dataset, prefix string, n int) []string {
	names := make([]string, n)
	for k := range names {
		names[k] = dataset.UniqueColumnName(prefix+strconv.Itoa(k+1), &d.Table)
	}
	return names
}

// Outline implements stage.Outliner.
func (p *PCA) Outline(d *table.Dataset) (*table.Dataset, error) {
	n := cmp.Or(p.Components, min(len(d.Features), pca.MaxFullRank))
	return replaceWithComponents(d, d.Features, nameComponents(d, "PC", n), make([][]float64, n)), nil
}

// Fit implements stage.Fitter.
func (p *PCA) Fit(env *stage.Env, train table.Training) (stage.Transform, error) {
	t, a, err := p.fitProjection(env, train)
	if err != nil {
		return nil, err
	}
	if !env.DiscardsReports() {
		t.reportAnalysis(env, a)
	}
	return t, nil
}

func (p *PCA) fitProjection(env *stage.Env, train table.Training) (*Projection, *pca.Analysis, error) {
	x, err := train.BuildMatrix(env.Context(), train.Features, fold.Sequence(len(train.Rows)), false)
	available := min(x.Rows, x.Cols)
	switch {
	case err != nil:
		return nil, nil, err
	case available == 0:
		return nil, nil, table.Errorf("there are %d training rows of %d features, so there are no components", x.Rows, x.Cols)
	case p.Components > available:
		return nil, nil, stage.Errorf("components", "%d training rows of %d features have only %d components, not %d", x.Rows, x.Cols, available, p.Components)
	case p.Components == 0 && available > pca.MaxFullRank:
		return nil, nil, stage.Errorf("components", "%d training rows of %d features have more than %d components, too many to choose from by variance; set `components`", x.Rows, x.Cols, pca.MaxFullRank)
	}
	a, err := pca.Fit(env.Context(), x, cmp.Or(p.Components, available))
	if err != nil {
		return nil, nil, cmp.Or(env.Context().Err(), table.Errorf("%w", err))
	}
	n := cmp.Or(p.Components, a.ComponentsForVariance(cmp.Or(p.Variance, 0.95)))
	t := &Projection{From: train.Features, To: nameComponents(train.Dataset, "PC", n), Mean: a.Mean, Loadings: a.Loadings.TakeRows(fold.Sequence(n))}
	return t, a, nil
}

// Projection is what pca learns. Loadings has a row for each of To.
type Projection struct {
	From     []string     `cbor:"From"`
	To       []string     `cbor:"To"`
	Mean     []float64    `cbor:"Mean"`
	Loadings learn.Matrix `cbor:"Loadings"`
	// Lenient gives missing scores for a row with a missing value, and no error.
	Lenient bool `cbor:"Lenient,omitempty"`
}

// Traits implements stage.TraitsProvider.
func (*Projection) Traits() stage.Traits { return stage.Traits{RowIndependent: true} }

func (t *Projection) reportAnalysis(env *stage.Env, a *pca.Analysis) {
	ratios, cumulative := a.VarianceRatios()
	env.Metric("components", float64(len(t.To)))
	env.Metric("variance", cumulative[len(t.To)-1])
	env.Table("variance", table.New(table.Ordinals("component", len(ratios)),
		table.Numbers("variance", a.Variance), table.Numbers("share", ratios), table.Numbers("cumulative", cumulative)))
	loadings := table.New(table.Strings("feature", t.From))
	for k, name := range t.To {
		loadings.Columns = append(loadings.Columns, table.Numbers(name, t.Loadings.Row(k)))
	}
	env.Detail("loadings", loadings)
}

// Apply implements stage.Transform.
func (t *Projection) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	columns, err := findNumberColumns(d, t.From)
	if err != nil {
		return nil, err
	}
	values := make([][]float64, len(columns))
	for j, c := range columns {
		values[j] = c.Values
	}
	scores, err := pca.Project(env.Context(), values, t.Mean, t.Loadings)
	if err != nil {
		return nil, err
	}
	if r := slices.IndexFunc(scores[0], func(v float64) bool { return v-v != 0 }); r >= 0 && !t.Lenient {
		// A learner could name only the component, not the input column.
		if _, err := d.Matrix(t.From, []int{r}); err != nil {
			return nil, err
		}
	}
	return replaceWithComponents(d, t.From, t.To, scores), nil
}

func replaceWithComponents(d *table.Dataset, inputs, names []string, scores [][]float64) *table.Dataset {
	derived := make([]table.Derived, len(names))
	for k, name := range names {
		derived[k] = table.Derived{Column: table.Numbers(name, scores[k]), From: inputs}
	}
	return d.With(derived...).WithFeatures(names)
}

// Narrow implements stage.Narrower.
func (t *Projection) Narrow(requested []string) (stage.Transform, []string) {
	kept, required := narrowOutputs(t.From, t.To, requested)
	if kept == nil {
		return nil, requested
	}
	return &Projection{From: t.From, To: learn.Take(t.To, kept), Mean: t.Mean, Loadings: t.Loadings.TakeRows(kept), Lenient: true}, required
}

// narrowOutputs is for a transform whose every output depends on every input. It returns the
// indices of the requested outputs, and the columns that must exist before the transform.
func narrowOutputs(inputs, outputs, requested []string) (kept []int, required []string) {
	required = slices.Clone(inputs)
	for _, name := range requested {
		if k := slices.Index(outputs, name); k >= 0 {
			kept = append(kept, k)
		} else if !slices.Contains(required, name) {
			required = append(required, name)
		}
	}
	return kept, required
}
