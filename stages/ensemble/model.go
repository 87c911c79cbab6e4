package ensemble

import (
	"context"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/blend"
	"assay/runner/stage"
)

func init() { stage.RegisterFitted[blendedModel]("ensemble") }

// blendedModel combines the predictions of its members, by Weights or through Final.
type blendedModel struct {
	Members []stage.Saved[stage.Model] `cbor:"Members"`
	Weights []float64                  `cbor:"Weights,omitempty"`
	// Final takes the members' outputs, side by side, as its features.
	Final       *stage.Saved[stage.Model] `cbor:"Final,omitempty"`
	Calibration *blend.Calibration        `cbor:"Calibration,omitempty"`
}

// fitMembers trains the learners on all rows. It skips those whose weight is 0, unless weights is nil.
func fitMembers(env *stage.Env, train *stage.Examples, learners []stage.Learner, weights []float64) (*blendedModel, error) {
	m := &blendedModel{}
	var indices []int
	for i := range learners {
		if weights == nil {
			indices = append(indices, i)
		} else if weights[i] > 0 {
			indices, m.Weights = append(indices, i), append(m.Weights, weights[i])
		}
	}
	m.Members = make([]stage.Saved[stage.Model], len(indices))
	err := par.For(env.Context(), len(indices), func(_, k int) (err error) {
		m.Members[k].Value, err = learners[indices[k]].Learn(env.Sub(indices[k]), train)
		return err
	})
	return m, err
}

// Predict implements stage.Model.
func (m *blendedModel) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	predictions := make([]learn.Prediction, len(m.Members))
	err := par.For(ctx, len(m.Members), func(_, i int) (err error) {
		predictions[i], err = m.Members[i].Value.Predict(ctx, x)
		return err
	})
	switch {
	case err != nil:
		return learn.Prediction{}, err
	case m.Final != nil:
		return m.Final.Value.Predict(ctx, concatenateOutputs(predictions))
	case m.Calibration != nil:
		return m.Calibration.Apply(blend.Average(predictions, m.Weights).Confidence), nil
	}
	return blend.Average(predictions, m.Weights), nil
}

// Width implements stage.Wide.
func (m *blendedModel) Width() (width int) {
	if m.Final != nil {
		width = stage.WidthOf(m.Final.Value)
	}
	for _, member := range m.Members {
		width = max(width, stage.WidthOf(member.Value))
	}
	return width
}

func concatenateOutputs(predictions []learn.Prediction) learn.Matrix {
	first := blend.Outputs(predictions[0])
	x := learn.NewMatrix(first.Rows, first.Cols*len(predictions))
	for member, p := range predictions {
		for i := range x.Rows {
			copy(x.Row(i)[member*first.Cols:], blend.Outputs(p).Row(i))
		}
	}
	return x
}
