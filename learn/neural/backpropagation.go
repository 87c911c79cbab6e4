package neural

import (
	"context"
	"math/rand/v2"

	"assay/learn"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// architecture lays a network out in one vector of parameters: all weights, then all biases.
type architecture struct {
	// widths holds the number of inputs, the units of each hidden layer, and the number of scores.
	widths     []int
	activation Activation
	decoder    supervised.Decoder
}

func (a architecture) countParameters() (weightCount, total int) {
	for i, width := range a.widths[1:] {
		weightCount, total = weightCount+a.widths[i]*width, total+width
	}
	return weightCount, weightCount + total
}

// viewAsNetwork returns a network that shares the storage of parameters.
func (a architecture) viewAsNetwork(parameters []float64) *Network {
	weightCount, _ := a.countParameters()
	network, weights, biases := &Network{Activation: a.activation}, parameters[:weightCount], parameters[weightCount:]
	for i, width := range a.widths[1:] {
		layer := Layer{learn.Matrix{Rows: a.widths[i], Cols: width, Data: weights[:a.widths[i]*width]}, biases[:width]}
		network.Hidden, weights, biases = append(network.Hidden, layer), weights[len(layer.Weights.Data):], biases[width:]
	}
	last := network.Hidden[len(network.Hidden)-1]
	last.Weights.Rows, last.Weights.Cols = last.Weights.Cols, last.Weights.Rows
	network.Hidden, network.Readout = network.Hidden[:len(network.Hidden)-1], supervised.Readout{Weights: last.Weights, Bias: last.Bias, Decoder: a.decoder}
	return network
}

// drawParameters is the initialization of Glorot and Bengio (2010).
func (a architecture) drawParameters(rng *rand.Rand) []float64 {
	_, count := a.countParameters()
	parameters := make([]float64, count)
	network := a.viewAsNetwork(parameters)
	for _, layer := range append(network.Hidden, Layer{network.Readout.Weights, nil}) {
		variance := 2 / float64(layer.Weights.Rows+layer.Weights.Cols)
		fillUniform(layer.Weights.Data, variance, rng)
		fillUniform(layer.Bias, variance, rng)
	}
	return parameters
}

// examples holds standardized rows. targets holds classes, or standardized quantities.
type examples struct {
	z                learn.Matrix
	targets, weights []float64
}

func (e examples) takeRows(rows []int) examples {
	return examples{e.z.TakeRows(rows), learn.Take(e.targets, rows), learn.Take(e.weights, rows)}
}

func (e examples) sliceRows(lo, hi int) examples {
	return examples{e.z.Slice(lo, hi), e.targets[lo:hi], e.weights[lo:hi]}
}

// chunkRows is the number of rows that pass through the network at a time, to stay in cache.
const chunkRows = 108

// evaluator computes losses and gradients. It holds the buffers of one goroutine.
type evaluator struct {
	architecture
	// outputs and errors hold chunkRows rows for each hidden layer, and for the scores.
	outputs, errors []learn.Matrix
}

func newEvaluator(a architecture) *evaluator {
	e := &evaluator{architecture: a}
	for _, width := range a.widths[1:] {
		e.outputs, e.errors = append(e.outputs, learn.NewMatrix(chunkRows, width)), append(e.errors, learn.NewMatrix(chunkRows, width))
	}
	return e
}

// computeLoss returns the weighted sum of the rows' losses. If gradient is not nil, it adds
// the sum's gradient to it.
func (e *evaluator) computeLoss(ctx context.Context, network, gradient *Network, data examples) (loss float64) {
	depth := len(network.Hidden)
	for lo := 0; lo < data.z.Rows && ctx.Err() == nil; lo += chunkRows {
		chunk := data.sliceRows(lo, min(lo+chunkRows, data.z.Rows))
		inputs := chunk.z
		for l, layer := range network.Hidden {
			outputs := e.outputs[l].Slice(0, inputs.Rows)
			layer.computeOutputs(ctx, outputs, inputs, e.activation)
			inputs = outputs
		}
		scores := e.errors[depth].Slice(0, inputs.Rows)
		network.Readout.ComputeScores(ctx, scores, inputs)
		if e.decoder.IsClassifier {
			loss += supervised.DifferentiateLogLoss(scores, chunk.targets, chunk.weights)
		} else {
			loss += supervised.DifferentiateSquaredLoss(scores, chunk.targets, chunk.weights)
		}
		if gradient != nil {
			e.backpropagate(ctx, network, gradient, chunk.z)
		}
	}
	return loss
}

func (e *evaluator) backpropagate(ctx context.Context, network, gradient *Network, z learn.Matrix) {
	depth := len(network.Hidden)
	getInputs := func(layer int) learn.Matrix {
		if layer == 0 {
			return z
		}
		return e.outputs[layer-1].Slice(0, z.Rows)
	}
	errors, outgoing := e.errors[depth].Slice(0, z.Rows), vec.ViewOf(network.Readout.Weights)
	gradient.Readout.AddGradient(ctx, errors, getInputs(depth))
	for l := depth - 1; l >= 0; l-- {
		layerErrors := e.errors[l].Slice(0, z.Rows)
		vec.Multiply(ctx, layerErrors, vec.ViewOf(errors), outgoing)
		e.activation.backpropagate(layerErrors.Data, getInputs(l+1).Data)
		vec.AddProduct(ctx, gradient.Hidden[l].Weights, vec.ViewOf(getInputs(l)).T(), vec.ViewOf(layerErrors))
		vec.AddColumnSums(gradient.Hidden[l].Bias, layerErrors)
		errors, outgoing = layerErrors, vec.ViewOf(network.Hidden[l].Weights).T()
	}
}

// newObjective returns the weighted mean loss over some rows plus l2/2 times the squared weights.
func (e *evaluator) newObjective(ctx context.Context, l2 float64) func(parameters, gradient []float64, data examples) float64 {
	weightCount, _ := e.countParameters()
	return func(parameters, gradient []float64, data examples) float64 {
		clear(gradient)
		loss, weights := e.computeLoss(ctx, e.viewAsNetwork(parameters), e.viewAsNetwork(gradient), data), parameters[:weightCount]
		vec.Scale(gradient, 1/float64(data.z.Rows))
		vec.AddScaled(gradient, l2, weights)
		return loss/float64(data.z.Rows) + float64(l2/2*vec.Dot(weights, weights))
	}
}
