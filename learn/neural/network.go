// Package neural trains feed-forward networks: the multilayer perceptron and the extreme
// learning machine.
package neural

import (
	"context"
	"math"
	"math/rand/v2"

	"assay/learn"
	"assay/learn/scale"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// Activation is the function that a hidden unit applies.
type Activation string

// The activations.
const (
	ReLU    Activation = "relu"
	Tanh    Activation = "tanh"
	Sigmoid Activation = "sigmoid"
)

func (a Activation) apply(values []float64) {
	switch a {
	case ReLU:
		vec.MaskByPositive(values, values)
	case Tanh:
		vec.Tanh(values, values)
	default:
		vec.Logistic(values, values)
	}
}

// backpropagate multiplies errors by the derivative, which it computes from the outputs.
func (a Activation) backpropagate(errors, outputs []float64) {
	errors = errors[:len(outputs)]
	switch a {
	case ReLU:
		vec.MaskByPositive(errors, outputs)
	case Tanh:
		for i, v := range outputs {
			errors[i] *= (1 - v) * (1 + v)
		}
	default:
		for i, v := range outputs {
			errors[i] *= v * (1 - v)
		}
	}
}

// Layer is an affine map. Weights has a row per input and a column per unit.
type Layer struct {
	Weights learn.Matrix `cbor:"Weights"`
	Bias    []float64    `cbor:"Bias"`
}

// computeOutputs sets each row of outputs to the activations for that row of inputs.
func (l Layer) computeOutputs(ctx context.Context, outputs, inputs learn.Matrix, activation Activation) {
	for i := range outputs.Rows {
		copy(outputs.Row(i), l.Bias)
	}
	vec.AddProduct(ctx, outputs, vec.ViewOf(inputs), vec.ViewOf(l.Weights))
	activation.apply(outputs.Data)
}

// fillUniform draws values with a mean of 0 and the given variance.
func fillUniform(values []float64, variance float64, rng *rand.Rand) {
	width := math.Sqrt(12 * variance)
	for i := range values {
		values[i] = width * (float64(rng.Float64()) - 0.5)
	}
}

// Network is hidden layers between a standardizer and a linear readout.
type Network struct {
	Standardizer scale.Standardizer `cbor:"Standardizer"`
	Hidden       []Layer            `cbor:"Hidden"`
	Activation   Activation         `cbor:"Activation"`
	Readout      supervised.Readout `cbor:"Readout"`
}

// Width returns the number of scores per row.
func (n *Network) Width() int { return n.Readout.Width() }

// Predict returns a prediction for each row of x.
func (n *Network) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	return n.Readout.Predict(ctx, x, func(batch learn.Matrix) learn.Matrix {
		inputs := n.Standardizer.Apply(batch)
		for _, layer := range n.Hidden {
			outputs := learn.NewMatrix(inputs.Rows, len(layer.Bias))
			layer.computeOutputs(ctx, outputs, inputs, n.Activation)
			inputs = outputs
		}
		return inputs
	})
}
