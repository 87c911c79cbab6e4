package search

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"assay/learn"
)

// maxCachedCandidates is the most candidates that are kept, to recognise repeats.
const maxCachedCandidates = 1 << 16

// evaluator finds the fitness of batches of points, and allocates nothing to do so.
type evaluator struct {
	Problem

	// An entry is a distinct candidate. Those from firstPending onwards await their scores.
	candidates   []float64
	scores       []score
	entryOf      map[uint64]int32
	firstPending int

	// A task is one part of a pending entry.
	entries []int
	tasks   []Task
	values  []float64
	errs    []error

	evaluated int
	failure   error
}

// score is a mean of parts. A candidate that failed has none, and a fitness of +Inf.
type score struct {
	fitness float64
	parts   int
}

func newEvaluator(p Problem, batch, budget int) *evaluator {
	capacity := max(batch, min(budget, maxCachedCandidates))
	return &evaluator{
		Problem: p, tasks: make([]Task, 0, batch*p.Parts),
		candidates: make([]float64, 0, capacity*p.Dims), scores: make([]score, 0, capacity), entryOf: make(map[uint64]int32, capacity),
		entries: make([]int, batch), values: make([]float64, batch*p.Parts), errs: make([]error, batch*p.Parts),
	}
}

func (e *evaluator) candidate(entry int) []float64 {
	return e.candidates[entry*e.Dims : (entry+1)*e.Dims]
}

// evaluate returns each point's entry, which stays valid until the next call.
func (e *evaluator) evaluate(points learn.Matrix) ([]int, error) {
	if len(e.scores)+points.Rows > cap(e.scores) {
		e.scores = e.scores[:0]
		clear(e.entryOf)
	}
	e.firstPending = len(e.scores)
	for i := range points.Rows {
		e.entries[i] = e.internCandidate(points.Row(i))
	}
	e.tasks = e.tasks[:0]
	for entry := e.firstPending; entry < len(e.scores); entry++ {
		for part := range e.Parts {
			e.tasks = append(e.tasks, Task{e.candidate(entry), part})
		}
	}
	if err := e.Evaluate(e.tasks, e.values, e.errs); err != nil {
		return nil, err
	}
	for entry := e.firstPending; entry < len(e.scores); entry++ {
		var err error
		e.scores[entry], err = e.averageParts((entry - e.firstPending) * e.Parts)
		if err != nil {
			e.scores[entry], e.failure = score{fitness: math.Inf(1)}, cmp.Or(e.failure, err)
		}
		e.evaluated++
	}
	return e.entries[:points.Rows], nil
}

func (e *evaluator) internCandidate(point []float64) int {
	next := len(e.scores)
	candidate, hash := e.candidate(next), uint64(0)
	e.Decode(point, candidate)
	for _, v := range candidate {
		hash = learn.Hash(hash, v)
	}
	if entry, ok := e.entryOf[hash]; ok && slices.Equal(e.candidate(int(entry)), candidate) {
		return int(entry)
	}
	e.entryOf[hash], e.scores = int32(next), append(e.scores, score{})
	return next
}

func (e *evaluator) averageParts(first int) (score, error) {
	var s score
	for task := first; task < first+e.Parts; task++ {
		if err := e.errs[task]; err == nil {
			s.fitness, s.parts = s.fitness+e.values[task], s.parts+1
		} else if !errors.Is(err, ErrSkip) {
			return s, err
		}
	}
	switch {
	case s.parts == 0:
		return s, ErrSkip
	case s.fitness-s.fitness != 0:
		return s, ErrUndefined
	}
	s.fitness /= float64(s.parts)
	return s, nil
}
