// Package explain runs a fitted pipeline on rows whose inputs are exchanged, and computes
// SHAP values, in terms of the user's own columns.
//
// An input is a column of the data together with everything that was derived from it alone,
// such as its windows and lags. Exchanging an input between rows moves all of those. Transforms
// that read other rows run once, beforehand. The remaining ones, such as scaling, encoding
// and PCA, run on every composite row.
package explain

import (
	"context"
	"slices"

	"assay/internal/set"
	"assay/learn"
	"assay/learn/fold"
	"assay/runner/stage"
	"assay/table"
)

// Input is the unit that an explanation attributes to.
type Input struct {
	Name string
	// Column holds the user's own value of the input in each row. It is nil for a named group.
	Column *table.Column
	// DependsOnContext is set if equal values of Column can give the model different features.
	DependsOnContext bool
}

// Explainer is a pipeline and a table. Several goroutines may use it at once.
type Explainer struct {
	Inputs []Input

	// rowwise is the part of the pipeline that treats each row alone, and columns is its input.
	rowwise stage.FittedPipeline
	columns []*table.Column
	// columnInputs holds each column's index in Inputs. It is -1 for one that is no feature.
	columnInputs []int
	// featureInputs is the same for the Predictor's features, or nil if one mixes several inputs.
	featureInputs []int
	// encoded is the Predictor's matrix for all rows. It is empty unless composite rows can be cut from it.
	encoded learn.Matrix
}

// maxEncodedValues bounds Explainer.encoded, at 128 MiB.
const maxEncodedValues = 1 << 24

// New prepares to explain a pipeline on rows of its input d.
func New(ctx context.Context, pipeline *stage.FittedPipeline, d *table.Dataset, grouping Grouping) (*Explainer, error) {
	transforms, _ := stage.PruneTransforms(pipeline.Transforms, pipeline.Predictor.Features)
	contextualCount := 0
	for i, t := range transforms {
		if !stage.TraitsOf(t.Value).RowIndependent {
			contextualCount = i + 1
		}
	}
	contextual := transforms[:contextualCount]
	prepared, err := stage.ApplyTransforms(ctx, contextual, &d.Table)
	if err != nil {
		return nil, err
	}
	e := &Explainer{rowwise: stage.FittedPipeline{Transforms: transforms[contextualCount:], Predictor: pipeline.Predictor}}
	_, required := stage.PruneTransforms(e.rowwise.Transforms, pipeline.Predictor.Features)
	resolver := newInputResolver(d, prepared, contextual, grouping)
	inputByColumn := e.assignColumns(resolver, required)
	if len(e.Inputs) == 0 {
		return nil, table.Errorf("the model's %d features come from no column of the data, so there is nothing to explain", len(pipeline.Predictor.Features))
	}
	for _, feature := range pipeline.Predictor.Features {
		_, sources := stage.PruneTransforms(e.rowwise.Transforms, []string{feature})
		isMixed := len(sources) == 0 || slices.ContainsFunc(sources, func(name string) bool { return inputByColumn[name] != inputByColumn[sources[0]] })
		if isMixed {
			e.featureInputs = nil
			break
		}
		e.featureInputs = append(e.featureInputs, inputByColumn[sources[0]])
	}
	if rowCount := prepared.Len(); e.featureInputs != nil && rowCount*len(e.featureInputs) <= maxEncodedValues {
		// A row that is never used may be one that the Predictor rejects, or that a transform drops.
		encoded, err := e.encodeRows(ctx, e.KeepRows(fold.Sequence(rowCount)))
		if err == nil && encoded.Rows == rowCount {
			e.encoded = encoded
		}
	}
	return e, nil
}

// assignColumns sets Inputs, columns and columnInputs. required is nil if any column may be read.
func (e *Explainer) assignColumns(resolver *inputResolver, required []string) (inputByColumn map[string]int) {
	isRequired, indexByName := set.Of(required), map[string]int{}
	inputByColumn = map[string]int{}
	for _, c := range resolver.prepared.Columns {
		if required != nil && !isRequired[c.Name] {
			continue
		}
		index := -1
		if required != nil || resolver.mayBeFeature(c.Name) {
			input, exists := resolver.resolveInput(c), false
			index, exists = indexByName[input.Name]
			if exists {
				e.Inputs[index].DependsOnContext = true
				if input.Column != nil && input.Column.Name == input.Name {
					e.Inputs[index].Column = input.Column
				}
			} else {
				index, e.Inputs = len(e.Inputs), append(e.Inputs, input)
				indexByName[input.Name] = index
			}
		}
		e.columns, e.columnInputs, inputByColumn[c.Name] = append(e.columns, c), append(e.columnInputs, index), index
	}
	return inputByColumn
}

// KeepRows returns the sources of unchanged rows.
func (e *Explainer) KeepRows(rows []int) [][]int { return slices.Repeat([][]int{rows}, len(e.Inputs)) }

// encodeRows returns the Predictor's matrix for composite rows. Row i takes the input at
// each index from row sources[index][i].
func (e *Explainer) encodeRows(ctx context.Context, sources [][]int) (learn.Matrix, error) {
	if e.encoded.Rows > 0 {
		return e.composeRows(sources), nil
	}
	columns := make([]*table.Column, len(e.columns))
	for j, c := range e.columns {
		columns[j] = c.Take(sources[max(e.columnInputs[j], 0)])
	}
	d, err := stage.ApplyTransforms(ctx, e.rowwise.Transforms, table.New(columns...))
	if err != nil {
		return learn.Matrix{}, err
	}
	return e.rowwise.Predictor.EncodeRows(d, fold.Sequence(d.Len()))
}

// composeRows is encodeRows without the transforms. Usually all inputs but one share their slice
// of sources, so it copies whole rows and then replaces the features of the others.
func (e *Explainer) composeRows(sources [][]int) learn.Matrix {
	isSameSlice := func(a, b []int) bool { return len(a) == 0 || &a[0] == &b[0] }
	common := sources[0]
	if !isSameSlice(common, sources[len(sources)/2]) {
		common = sources[len(sources)-1]
	}
	x := e.encoded.TakeRows(common)
	for j, input := range e.featureInputs {
		rows := sources[max(input, 0)]
		if isSameSlice(rows, common) {
			continue
		}
		for i, row := range rows {
			x.Data[i*x.Cols+j] = e.encoded.Data[row*x.Cols+j]
		}
	}
	return x
}

// Predict predicts composite rows. Row i takes the input at each index from row sources[index][i].
func (e *Explainer) Predict(ctx context.Context, sources [][]int) (learn.Prediction, error) {
	x, err := e.encodeRows(ctx, sources)
	if err != nil {
		return learn.Prediction{}, err
	}
	return e.rowwise.Predictor.Predict(ctx, x)
}

// PredictOutputs is Predict with a column per class of probabilities, or one column of values.
func (e *Explainer) PredictOutputs(ctx context.Context, sources [][]int) (learn.Matrix, error) {
	p, err := e.Predict(ctx, sources)
	if e.rowwise.Predictor.Task == table.Classification {
		return p.Confidence, err
	}
	return learn.Matrix{Rows: len(p.Y), Cols: 1, Data: p.Y}, err
}
