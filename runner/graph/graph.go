// Package graph expands a plan's trials into one graph of nodes, and computes it.
//
// A node is keyed by all that its result depends on, so equal nodes run once. What
// is cached is a node's Record: what it learnt and reported. Its dataset is never
// stored. Where a later node needs it, it is made again by applying the Record.
package graph

import (
	"crypto/sha256"
	"encoding/binary"
	"io/fs"
	"os"
	"slices"

	"assay/runner/cache"
	"assay/runner/plan"
	"assay/runner/stage"
)

// FileLocation is where a data file is on this machine, and the hash of its content.
type FileLocation struct {
	Path, Checksum string
	// Info, if set, is the file's state when it was hashed.
	Info fs.FileInfo
	// Matches holds the files of a directory or a glob, each with its Name on the
	// client. Checksum then covers their names and contents.
	Matches []FileLocation
	Name    string
}

// Changed reports whether the file is no longer as Info has it.
func (location FileLocation) Changed() bool {
	if location.Matches != nil {
		return slices.ContainsFunc(location.Matches, FileLocation.Changed)
	}
	now, err := os.Stat(location.Path)
	return location.Info != nil && (err != nil || now.Size() != location.Info.Size() || !now.ModTime().Equal(location.Info.ModTime()))
}

// Graph is the nodes of some trials.
type Graph struct {
	Plan *plan.Plan
	// Trials holds each cell's trials, in order of repeat and then fold.
	Trials [][]*Trial
	// Order holds the trials in the order in which they run. Those that share nodes
	// are neighbours in it, so that data is freed early.
	Order []*Trial
	// Nodes holds each node once, after its inputs.
	Nodes []*Node
	Files map[stage.File]FileLocation
	// Spill is nil until SpillTables is called.
	Spill *TableSpill

	buildID string
	paths   map[stage.File]string
	matches map[stage.File][]stage.LocalFile
	byKey   map[cache.Key]*Node
	// keyBuffer is reused for each node's key.
	keyBuffer hasher
}

// Trial is one repeat and fold of a cell. Both count from 1.
type Trial struct {
	Cell         *plan.Cell
	Repeat, Fold int
	// Nodes holds a node for each of the cell's stages, or nil for one that runs in
	// the first repeat only.
	Nodes []*Node
	// ModelTrial is set in a cell's first trial, if models are saved. It is that trial or,
	// under cross-validation, one with Fold 0 that trains on every labelled row and has nodes
	// only for the learners and their inputs.
	ModelTrial *Trial
	// Calibrations holds, in a ModelTrial, the node that calibrates each learner, by stage index.
	Calibrations map[int]*Node
}

// refitFold is the Fold of a trial that has no test rows.
const refitFold = 0

// Node is one computation, which any number of trials may share.
type Node struct {
	Key cache.Key
	// Stage and Trial are those of its first use.
	Stage *plan.Stage
	Trial *Trial
	// Record is nil until the node has been computed or found.
	Record *Record
	// Cached is set if the Record came from an earlier run.
	Cached bool

	// retainsPredictor is set if the node is another's learner.
	retainsPredictor bool
	// predictsTraining is set for a learner that a stage.TrainingJudge follows.
	predictsTraining bool
	// isCalibration is set if the node computes the residuals of its Stage's model.
	isCalibration bool
	retention     Retention
	// index is its position in Graph.Nodes.
	index  int
	inputs []*Node
	// start is where a learner's stage.History starts.
	start *Node
	// learner is the node whose pipeline a stage.PipelineReporter receives.
	learner *Node
	seed    uint64
	// fold is a splitter's Trial.Fold.
	fold int
	nodeState
}

// New returns the graph of every trial of p. buildID identifies the program.
func New(p *plan.Plan, files map[stage.File]FileLocation, buildID string) *Graph {
	g := &Graph{
		Plan: p, Trials: make([][]*Trial, len(p.Cells)),
		buildID: buildID, Files: files, paths: map[stage.File]string{}, matches: map[stage.File][]stage.LocalFile{}, byKey: map[cache.Key]*Node{},
	}
	for f, location := range files {
		g.paths[f] = location.Path
		for _, match := range location.Matches {
			g.matches[f] = append(g.matches[f], stage.LocalFile{Path: match.Path, Name: match.Name})
		}
	}
	for _, e := range p.Experiments {
		cells := e.Cells
		for i := 0; len(cells) > 0; i++ {
			var unfinished []*plan.Cell
			for _, c := range cells {
				if i < c.Trials() {
					g.addTrial(&Trial{Cell: c, Repeat: i/c.Folds + 1, Fold: i%c.Folds + 1})
					unfinished = append(unfinished, c)
				}
			}
			cells = unfinished
		}
	}
	g.byKey = nil
	return g
}

func (g *Graph) addTrial(t *Trial) {
	g.Trials[t.Cell.Index] = append(g.Trials[t.Cell.Index], t)
	g.Order = append(g.Order, t)
	savesModels := t.Repeat == 1 && t.Fold == 1 && g.Plan.SavesModel(t.Cell)
	switch {
	case t.Repeat > 1:
		g.addNodes(t, t.Cell.Stages, RetainSummary)
	case !savesModels:
		g.addNodes(t, t.Cell.Stages, RetainDetails)
	case t.Cell.Folds == 1:
		t.ModelTrial = t
		g.addNodes(t, t.Cell.Stages, RetainModels)
	default:
		g.addNodes(t, t.Cell.Stages, RetainDetails)
		t.ModelTrial = &Trial{Cell: t.Cell.WithoutTestScoring(), Repeat: 1, Fold: refitFold}
		g.addNodes(t.ModelTrial, t.ModelTrial.Cell.ListModelStages(), RetainModels)
	}
}

func (g *Graph) addNodes(t *Trial, stages []*plan.Stage, retention Retention) {
	t.Nodes = make([]*Node, len(t.Cell.Stages))
	for _, s := range stages {
		reporter, ok := s.Options.(stage.PipelineReporter)
		usesPipeline := ok && reporter.UsesPipeline()
		if (s.IsIllustrator() || usesPipeline) && t.Repeat > 1 {
			continue
		}
		n := g.internNode(g.describeNode(t, s))
		t.Nodes[s.Index], n.retention = n, max(n.retention, retention)
		if usesPipeline {
			n.learner = t.Nodes[s.NearestLearner().Index]
			n.start, n.learner.retainsPredictor = n.learner.start, true
		}
		if retention == RetainModels && s.Kind == stage.KindLearner {
			if t.Calibrations == nil {
				t.Calibrations = map[int]*Node{}
			}
			t.Calibrations[s.Index] = g.internNode(g.describeCalibration(t, s))
		}
	}
}

// internNode returns the graph's node with the key of n, and adds n if there is none.
func (g *Graph) internNode(n *Node) *Node {
	if existing := g.byKey[n.Key]; existing != nil {
		return existing
	}
	n.index = len(g.Nodes)
	g.byKey[n.Key], g.Nodes = n, append(g.Nodes, n)
	return n
}

// describeNode returns the node of a stage in a trial whose earlier nodes exist.
func (g *Graph) describeNode(t *Trial, s *plan.Stage) *Node {
	n := &Node{Stage: s, Trial: t}
	h := g.keyBuffer[:0]
	h.addText(g.buildID).addText(string(s.Resolved))
	for _, f := range s.Files {
		h.addText(g.Files[f].Checksum)
	}
	for _, input := range s.Inputs {
		n.inputs = append(n.inputs, t.Nodes[input.Index])
		h = append(h, t.Nodes[input.Index].Key[:]...)
	}
	if s.Random {
		n.seed = deriveSeed(t, s)
		h.addNumber(n.seed)
	}
	if s.UsesHistory {
		start, _ := s.History()
		n.start = t.Nodes[start.Index]
	}
	if s.Kind == stage.KindLearner && isScoredOnTraining(t.Cell, s) {
		n.predictsTraining = true
		h.addText("predicts training rows")
	}
	if s.FittingStep().ReadsNeighbors() {
		h.addText("predicts the neighbours of the test rows")
	}
	// Names count only where they reach the result.
	for _, reason := range s.Leaks() {
		h.addText(reason)
	}
	switch s.Options.(type) {
	case stage.Splitter:
		n.fold = t.Fold
		h.addNumber(uint64(n.fold))
	case stage.Combiner:
		for _, from := range s.From {
			h.addText(from.Name)
		}
	case stage.Tuner:
		_, steps := s.History()
		for _, step := range steps {
			h.addText(step.Name)
			if !stage.TraitsOf(step.Options).Deterministic { // Refitting it draws from the tuner's stream.
				n.seed = deriveSeed(t, s)
			}
		}
		h.addNumber(n.seed)
		g.hashPostprocessors(&h, s)
	}
	n.Key, g.keyBuffer = h.sum(), h
	return n
}

// findCacheShard returns the key of the first source upstream.
func (n *Node) findCacheShard() cache.Key {
	for len(n.inputs) > 0 {
		n = n.inputs[0]
	}
	return n.Key
}

// hashPostprocessors adds those of a learner to the key of a node that applies them in inner folds.
func (g *Graph) hashPostprocessors(h *hasher, learner *plan.Stage) {
	for _, s := range learner.Downstream {
		h.addText(s.Name).addText(string(s.Resolved))
		for _, f := range s.Files {
			h.addText(g.Files[f].Checksum)
		}
	}
}

func isScoredOnTraining(c *plan.Cell, learner *plan.Stage) bool {
	return slices.ContainsFunc(c.Stages[learner.Index:], func(s *plan.Stage) bool {
		judge, ok := s.Options.(stage.TrainingJudge)
		return ok && judge.ScoresTraining() && s.NearestLearner() == learner
	})
}

// describeCalibration returns the node that cross-validates the pipeline of the learner s.
func (g *Graph) describeCalibration(t *Trial, s *plan.Stage) *Node {
	learner := t.Nodes[s.Index]
	start, _ := s.History()
	n := &Node{Stage: s, Trial: t, isCalibration: true, seed: deriveSeed(t, s)}
	n.start = t.Nodes[start.Index]
	n.inputs = learner.inputs
	var h hasher
	g.hashPostprocessors(&h, s)
	n.Key = h.addText("calibration").addText(string(learner.Key[:])).addNumber(n.seed).sum()
	return n
}

// deriveSeed starts a stage's random stream. It leaves out the cell, so that variants
// share their splits. The folds of a repeat share the split's stream, and with it
// all that is before the split.
func deriveSeed(t *Trial, s *plan.Stage) uint64 {
	fold := t.Fold
	if s.Split == nil || s.Split == s {
		fold = 0
	}
	h := make(hasher, 0, 64)
	sum := h.addNumber(uint64(t.Cell.Seed)).addNumber(uint64(t.Repeat)).addNumber(uint64(fold)).addText(s.Name).sum()
	return binary.LittleEndian.Uint64(sum[:])
}

// hasher encodes values so that different lists never give the same bytes.
type hasher []byte

func (h *hasher) addNumber(v uint64) *hasher {
	*h = binary.LittleEndian.AppendUint64(*h, v)
	return h
}

func (h *hasher) addText(s string) *hasher {
	*h = append(*h.addNumber(uint64(len(s))), s...)
	return h
}

func (h *hasher) sum() cache.Key { return sha256.Sum256(*h) }
