// Package model saves a fitted pipeline, from raw columns to the learner, and replays
// it on new rows. A saved model is data: reading one runs nothing from the file.
package model

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"assay/internal/set"
	"assay/internal/suggest"
	"assay/runner/graph"
	"assay/runner/stage"
	"assay/table"
)

// Format is the version of a saved model. Every later build opens every earlier one.
// Format 2 keeps each key of format 1 with its meaning. A key that it adds is optional, and
// its absence selects the behaviour of format 1. stages/testdata/schema pins all keys.
const Format = 2

// Extension ends the name of a saved model.
const Extension = ".model"

// A file is this line, and then a Model in CBOR.
const header = "assay model %d\n"

// Model is a fitted pipeline, pruned to what the learner's features need.
type Model struct {
	// Branch is the part before the split. If there are Branches, SelectBranch sets it.
	Branch
	// Branches is set if the training rows were stacked from inputs with different transforms.
	Branches []Branch `cbor:"Branches,omitempty"`
	// After holds the transforms that follow the split, and Ranges describes the training
	// rows of the features that they receive.
	After     []stage.Saved[stage.Transform] `cbor:"After"`
	Ranges    []graph.Range                  `cbor:"Ranges"`
	Predictor *stage.Predictor               `cbor:"Predictor"`
	// Postprocessing changes the Predictor's output.
	Postprocessing stage.Postprocessing `cbor:"Postprocessing,omitempty"`
	// TrainingRows, Residuals and NoResiduals are those of a graph.Calibration.
	TrainingRows int       `cbor:"TrainingRows,omitempty"`
	Residuals    []float64 `cbor:"Residuals"`
	NoResiduals  string    `cbor:"NoResiduals"`
	Leaks        []string  `cbor:"Leaks"`
	Synthetic    bool      `cbor:"Synthetic"`
	// Labels says how figures show the classes.
	Labels []table.ClassLabel `cbor:"Labels,omitempty"`
	// OtherTargets holds a Model for each target and horizon after the first.
	OtherTargets []*Model `cbor:"OtherTargets,omitempty"`

	// contributionCount is set by RequestContributions.
	contributionCount int
	// issuesAllDates is set by RequestAllDates.
	issuesAllDates bool
	// keepsFeatures is set by Suggest.
	keepsFeatures bool
	// fileFormat is set by Read.
	fileFormat int
}

// IsTrainedOnRawValues reports whether the model has format 1, whose training files were read with
// missing-value codes and variant spellings as data, and with times converted to UTC.
func (m *Model) IsTrainedOnRawValues() bool { return m.fileFormat == 1 }

// Branch leads from the columns of a raw file to the input of the split.
type Branch struct {
	// Names holds the stages that select it among several, the preferred name first.
	Names []string `cbor:"Names,omitempty"`
	// Source holds the options of the stage that read the Inputs.
	Source jsontext.Value `cbor:"Source"`
	// Inputs are the raw columns that the pipeline needs, with no values, and InputRanges
	// describes them as Source read them.
	Inputs      []*table.Column `cbor:"Inputs"`
	InputRanges []graph.Range   `cbor:"InputRanges,omitempty"`
	// Carried names the raw columns that identify a row, such as an id or a depth. Group
	// and Order are the ones among them with those roles, or empty.
	Carried []string                       `cbor:"Carried"`
	Group   string                         `cbor:"Group,omitempty"`
	Order   string                         `cbor:"Order,omitempty"`
	Before  []stage.Saved[stage.Transform] `cbor:"Before"`
	// TargetInputs names the raw columns that the target is computed from. It is nil if the
	// target is a raw column itself.
	TargetInputs []string `cbor:"TargetInputs,omitempty"`
}

// Targets returns m and its OtherTargets.
func (m *Model) Targets() []*Model { return append([]*Model{m}, m.OtherTargets...) }

// SelectBranch picks the branch that new rows pass through. The name may be empty if there
// is no choice.
func (m *Model) SelectBranch(name string) error {
	var choices []string
	for _, target := range m.Targets() {
		for _, b := range target.Branches {
			choices = set.Union(choices, b.Names[0])
		}
	}
	if choices == nil && name != "" {
		return fmt.Errorf("--branch %s: this model treats all its inputs alike, so it has no branches", name)
	} else if choices != nil && name == "" {
		return fmt.Errorf("the branches %s apply different transforms before their rows are stacked; name the one for this file with --branch",
			strings.Join(choices, ", "))
	}
	for _, target := range m.Targets() {
		i := slices.IndexFunc(target.Branches, func(b Branch) bool { return slices.Contains(b.Names, name) })
		if i >= 0 {
			target.Branch = target.Branches[i]
		} else if target.Branches != nil {
			return fmt.Errorf("--branch: there is no branch %q%s", name, suggest.Hint(name, choices))
		}
	}
	return nil
}

// Write saves the model.
func (m *Model) Write(w io.Writer) error {
	body, err := stage.Marshal(m)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, header, Format); err != nil {
		return err
	}
	_, err = w.Write(body)
	return err
}

// Read is the inverse of Write.
func Read(data []byte) (*Model, error) {
	r, format := bytes.NewReader(data), 0
	if _, err := fmt.Fscanf(r, header, &format); err != nil || format < 1 {
		return nil, errors.New("this is not a saved model")
	}
	if format > Format {
		return nil, fmt.Errorf("the model has format %d, and this program reads up to %d; use a newer assay", format, Format)
	}
	m := &Model{fileFormat: format}
	if err := stage.Unmarshal(data[len(data)-r.Len():], m); err != nil {
		return nil, fmt.Errorf("cannot read the model: %w", err)
	}
	for _, target := range m.Targets() {
		if err := target.validate(); err != nil {
			return nil, fmt.Errorf("invalid model: %w", err)
		}
	}
	return m, nil
}

func (m *Model) validate() error {
	if m == nil || m.Predictor == nil || m.Predictor.Model.Value == nil {
		return errors.New("it has no learner")
	}
	isInvalid := func(b Branch) bool { return len(b.Inputs) == 0 || slices.Contains(b.Inputs, nil) }
	isUnnamed := func(b Branch) bool { return len(b.Names) == 0 }
	classCount, width := len(m.Predictor.Classes), stage.WidthOf(m.Predictor.Model.Value)
	switch {
	case len(m.Branches) == 0 && isInvalid(m.Branch), slices.ContainsFunc(m.Branches, isInvalid), slices.ContainsFunc(m.Branches, isUnnamed):
		return errors.New("a branch has no inputs or no name")
	case slices.ContainsFunc(m.Postprocessing, func(t stage.Saved[stage.PredictionTransform]) bool { return t.Value == nil }):
		return fmt.Errorf("one of its %d postprocessors is empty", len(m.Postprocessing))
	case !slices.IsSorted(m.Residuals):
		return fmt.Errorf("its %d residuals are not sorted", len(m.Residuals))
	case (m.Predictor.Task == table.Classification) != (classCount > 0):
		return fmt.Errorf("task %q has %d classes", m.Predictor.Task, classCount)
	case width > max(classCount, 1):
		return fmt.Errorf("output width %d exceeds class count %d", width, classCount)
	}
	return nil
}
