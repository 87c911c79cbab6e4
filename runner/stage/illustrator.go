package stage

import "assay/runner/figure"

// Illustrator is a Reporter that draws figures once every trial of an experiment
// has finished. Its Report runs for the first repeat only, and hands on what it
// needs of its input through Env.Private.
type Illustrator interface {
	Reporter
	Illustrate(results *Results) ([]figure.Figure, error)
}

// CellChecker is an Illustrator whose options refer to the matrix or to earlier
// stages. CheckCells checks them against an experiment, before any work.
type CellChecker interface {
	CheckCells(axes []string, cells []PlannedCell) error
}

// PlannedCell is a Cell that has yet to run.
type PlannedCell struct {
	Values []string
	// Upstream holds the stages that lead to the one asking, in order.
	Upstream []Step
}
