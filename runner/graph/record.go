package graph

import (
	"context"
	"errors"
	"slices"
	"strings"

	"assay/internal/par"
	"assay/runner/cache"
	"assay/runner/config"
	"assay/runner/fingerprint"
	"assay/runner/plan"
	"assay/runner/stage"
	"assay/table"
)

// Retention says how much of a Record is required. Each level includes those before it.
type Retention uint8

// The levels, by the trials that require them.
const (
	RetainSummary Retention = iota
	RetainDetails           // The first repeat's long tables.
	RetainModels            // What a saved model needs.
)

// Record is the outcome of a node, as plain data.
type Record struct {
	Retention Retention
	// Synthetic and Leaks describe the node's output.
	Synthetic bool     `cbor:",omitempty"`
	Leaks     []string `cbor:",omitempty"`
	Seconds   float64
	Fitted    stage.Fitted
	Report    stage.Report
	// Test describes the test rows, for a splitter or a learner.
	Test *TestRows `cbor:",omitempty"`
	// Design is set for a splitter, from the Details level.
	Design *Design `cbor:",omitempty"`
	// Schema describes the output's columns, at the Models level.
	Schema *Schema `cbor:",omitempty"`
	// Fingerprint describes the output of a stage that reads files.
	Fingerprint *fingerprint.Table `cbor:",omitempty"`
	// Calibration is the outcome of a node in Trial.Calibrations.
	Calibration *Calibration `cbor:",omitempty"`
	// Failure is set, and nothing else, if the node or one upstream of it failed.
	Failure *Failure `cbor:",omitempty"`
}

// TestRows tells whether two trials were tested on the same rows.
type TestRows struct {
	// Digest is a hash of the rows' IDs and targets.
	Digest uint64
	// Test and Train count the rows in each partition. Train leaves out synthetic ones.
	Test, Train int
}

// Schema is a dataset's columns, with no rows.
type Schema struct {
	Columns []*table.Column
	Roles   table.Roles
	// Ranges describes the rows of a source or a combiner.
	Ranges []Range `cbor:",omitempty"`
}

// Failure is why a node has no result.
type Failure struct {
	Stage string
	// Messages holds each error that the stage found.
	Messages []string
	// Input is set if the config or the data is invalid.
	Input bool
}

func (f *Failure) Error() string { return strings.Join(f.Messages, "\n") }

func (n *Node) newFailureRecord(err error) *Record {
	var option *config.OptionError
	var located *config.Error
	var data table.DataError
	input := errors.As(err, &option) || errors.As(err, &located) || errors.As(err, &data)
	f := &Failure{Stage: n.Stage.Name, Input: input}
	for _, e := range config.Flatten(n.Stage.Locate(err)) {
		f.Messages = append(f.Messages, e.Error())
	}
	return &Record{Failure: f}
}

// trimFor drops what no trial requires of a new Record.
func (r *Record) trimFor(n *Node) {
	retention := n.retention
	r.Retention = retention
	r.Report.Metrics = slices.Clone(r.Report.Metrics) // Without the capacity that appending left.
	if retention < RetainModels && !n.retainsPredictor {
		r.Fitted.Predictor = nil
	}
	if retention < RetainDetails {
		r.Report.Tables = slices.DeleteFunc(r.Report.Tables, func(t stage.NamedTable) bool { return t.Scope != stage.EveryTrial })
	}
}

// dropReplayState frees what serves only to recompute the node's data.
func (r *Record) dropReplayState() {
	r.Fitted.Resampling, r.Fitted.Prediction = nil, nil
	if r.Retention == RetainSummary { // Only the first repeat's transforms are saved or explained.
		r.Fitted.Transform, r.Fitted.PredictionTransform = nil, nil
	}
}

// LoadCachedRecords gives the nodes the Records that earlier runs left in c.
func (g *Graph) LoadCachedRecords(ctx context.Context, c *cache.Cache) error {
	if c == nil {
		return nil
	}
	nodesByShard := map[cache.Key][]*Node{}
	for _, n := range g.Nodes {
		shard := n.findCacheShard()
		nodesByShard[shard] = append(nodesByShard[shard], n)
	}
	for shard, nodes := range nodesByShard {
		err := par.Chunks(ctx, len(nodes), 256, func(_, lo, hi int) error {
			keys := make([]cache.Key, hi-lo)
			for i, n := range nodes[lo:hi] {
				keys[i] = n.Key
			}
			for i, value := range c.Get(shard, keys...) {
				if n := nodes[lo+i]; value != nil {
					n.Cached = n.DecodeRecord(value)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// DecodeRecord gives the node an encoded Record, and reports whether that is valid and has all that it requires.
func (n *Node) DecodeRecord(encoded []byte) bool {
	r := &Record{}
	if stage.Unmarshal(encoded, r) != nil || r.Failure == nil && r.Retention < n.retention {
		return false
	}
	if n.retainsPredictor && r.Failure == nil && r.Fitted.Predictor == nil {
		return false
	}
	r.trimFor(n)
	n.Record = r
	return true
}

// Failure returns why the trial did not finish, or nil.
func (t *Trial) Failure() *Failure {
	for _, n := range t.Nodes {
		if n != nil && n.Record != nil && n.Record.Failure != nil {
			return n.Record.Failure
		}
	}
	return nil
}

// CompletedRecord returns the Record of a stage that ran in the trial and succeeded, or nil.
func (t *Trial) CompletedRecord(s *plan.Stage) *Record {
	if n := t.Nodes[s.Index]; n != nil && n.Record != nil && n.Record.Failure == nil {
		return n.Record
	}
	return nil
}

// forEachNode visits the trial's nodes, and those of its calibrations and its ModelTrial.
func (t *Trial) forEachNode(visit func(*Node)) {
	for i, n := range t.Nodes {
		if n != nil {
			visit(n)
		}
		if calibration := t.Calibrations[i]; calibration != nil {
			visit(calibration)
		}
	}
	if t.ModelTrial != nil && t.ModelTrial != t {
		t.ModelTrial.forEachNode(visit)
	}
}

// PendingNodes returns the trial's nodes that have no Record yet.
func (t *Trial) PendingNodes() []*Node {
	var pending []*Node
	t.forEachNode(func(n *Node) {
		if n.Record == nil {
			pending = append(pending, n)
		}
	})
	return pending
}
