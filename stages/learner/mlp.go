package learner

import (
	"errors"

	"assay/learn/neural"
	"assay/runner/stage"
	"assay/stages/internal/validation"
	"assay/table"
)

func init() {
	stage.Register[MLP]("mlp", "Predicts or classifies with a multilayer perceptron, also called a BP network. "+
		"It standardizes the features and the target itself, and stops early on folds of the training rows.",
		stage.Metric{Name: "epochs", Doc: "The number of epochs that the network results from."})
	stage.RegisterFitted[neural.Network]("network")
}

// MLP is the options of the mlp stage.
type MLP struct {
	Layers        []int    `opt:"layers" default:"[100]" min:"1" max:"4096" doc:"The number of units in each hidden layer."`
	Activation    string   `opt:"activation" default:"relu" oneof:"relu tanh sigmoid" doc:"The function that a hidden unit applies."`
	Solver        string   `opt:"solver" default:"auto" oneof:"auto adam lbfgs" doc:"auto is lbfgs for up to 1,000 labelled rows, and otherwise adam."`
	Epochs        int      `opt:"epochs" default:"300" min:"1" max:"1000000" doc:"The maximum number of passes over the rows, or of L-BFGS iterations."`
	Batch         int      `opt:"batch" default:"96" min:"1" max:"1000000" doc:"The rows in each step of adam."`
	Rate          float64  `opt:"rate" default:"0.003" above:"0" max:"10" doc:"The learning rate of adam."`
	L2            *float64 `opt:"l2" min:"0" max:"1e6" doc:"The penalty on the squared weights. If absent, 1 / rows."`
	EarlyStopping int      `opt:"early_stopping" default:"20" min:"0" max:"1000000" doc:"Stops when this many epochs have not lowered the loss on held-out training rows. 0 trains on all rows for all epochs."`
}

const (
	maxLBFGSRows = 1000
	// maxWeightCount keeps the optimizer's state within about 1 GB.
	maxWeightCount = 5_000_000
	// adamFoldCount makes Adam hold out a tenth of the rows.
	adamFoldCount = 10
)

// Traits implements stage.TraitsProvider.
func (*MLP) Traits() stage.Traits { return stage.Traits{SampleWeights: true} }

// SearchSpace implements stage.Searchable.
func (*MLP) SearchSpace() string {
	return "{l2: {min: 0.00001, max: 0.1}, layers: {values: [[20], [100], [64, 64]]}, activation: {values: [relu, tanh]}}"
}

// Learn implements stage.Learner.
func (o *MLP) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	weightCount, inputCount := 0, train.X.Cols
	for _, unitCount := range o.Layers {
		weightCount, inputCount = weightCount+inputCount*unitCount, unitCount
	}
	if weightCount > maxWeightCount {
		return nil, stage.Errorf("layers", "layers %v on %d features have %d weights, and the limit is %d", o.Layers, train.X.Cols, weightCount, maxWeightCount)
	}
	options := neural.MLPOptions{
		Layers: o.Layers, Activation: neural.Activation(o.Activation), UsesLBFGS: o.Solver == "lbfgs" || o.Solver == "auto" && train.X.Rows <= maxLBFGSRows,
		L2: valueOr(o.L2, 1/float64(train.X.Rows)), Rate: o.Rate, BatchSize: o.Batch, MaxEpochs: o.Epochs, EarlyStopping: o.EarlyStopping,
	}
	foldCount := adamFoldCount
	if options.UsesLBFGS {
		foldCount = validation.FoldCount
	}
	network, losses, err := neural.FitMLP(env.Context(), validation.NewFoldedData(env, train, foldCount), options, env.Rand())
	if errors.Is(err, neural.ErrDiverged) {
		return nil, stage.Errorf("rate", "training diverged at rate %g; set a lower rate", o.Rate)
	}
	if err != nil {
		return nil, err
	}
	env.Metric("epochs", float64(len(losses)))
	env.Detail("losses", table.New(table.Ordinals("epoch", len(losses)), table.Numbers("loss", losses)))
	return network, nil
}
