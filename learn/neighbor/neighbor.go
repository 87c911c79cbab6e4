// Package neighbor finds exact nearest neighbours by Euclidean distance.
//
// A result is defined by squaredDistance and by the rule that ties go to the lower
// index. Three methods reach it. Small searches measure every pair. Rows of few
// columns go into a k-d tree. The rest are rounded to 16-bit integers, block by block,
// and a vector kernel rules out nearly all pairs before the others are measured.
package neighbor

import (
	"context"
	"fmt"
	"math/bits"

	"assay/internal/par"
	"assay/learn"
)

// Search returns the k rows of base that are nearest to each row of queries, or all
// of them if there are fewer. Every value must be finite.
func Search(ctx context.Context, base, queries learn.Matrix, k int) (Result, error) {
	if base.Rows > 0 && queries.Rows > 0 && base.Cols != queries.Cols {
		return Result{}, fmt.Errorf("cannot compare rows of %d columns with rows of %d", queries.Cols, base.Cols)
	}
	return newSearch(base, queries, k, false).run(ctx)
}

// Graph returns the k other rows of x that are nearest to each row, or all of them
// if there are fewer. Every value must be finite.
func Graph(ctx context.Context, x learn.Matrix, k int) (Result, error) {
	return newSearch(x, x, k, true).run(ctx)
}

type method int

const (
	bruteForce method = iota
	treeSearch
	screening
)

// search is one call's problem, its Result so far, and how it is to be solved.
type search struct {
	Result
	base, queries learn.Matrix
	// graph is set if the queries are the base, and no row is its own neighbour.
	graph bool

	method    method
	kernel    kernel
	blockRows int
}

func newSearch(base, queries learn.Matrix, k int, graph bool) *search {
	others := base.Rows
	if graph {
		others--
	}
	s := &search{
		Result: newResult(queries.Rows, max(0, min(k, others))),
		base:   base, queries: queries, graph: graph,
		method: screening, kernel: kernels[0], blockRows: 8192,
	}
	switch {
	case queries.Rows <= 24 || base.Rows <= 4*s.K+16 || base.Cols == 0:
		s.method = bruteForce
	case base.Cols <= max(4, bits.Len(uint(base.Rows))-s.kernel.treeAdvantageDepth):
		s.method = treeSearch
	}
	return s
}

func (s *search) run(ctx context.Context) (Result, error) {
	if len(s.Index) == 0 {
		return s.Result, nil
	}
	if err := s.solve(ctx); err != nil {
		return Result{}, err
	}
	err := par.Chunks(ctx, s.queries.Rows, 1+valuesPerTask/s.K, func(_, lo, hi int) error {
		for query := lo; query < hi; query++ {
			s.sortNeighbors(query)
		}
		return nil
	})
	return s.Result, err
}

func (s *search) solve(ctx context.Context) error {
	switch {
	case s.method == bruteForce:
		return s.searchBruteForce(ctx)
	case s.graph:
		return s.solveGraph(ctx)
	}
	rows, _ := removeDuplicates(s.base, s.K)
	queries := make([]int32, s.queries.Rows)
	for i := range queries {
		queries[i] = int32(i)
	}
	if s.method == treeSearch {
		return s.searchTree(ctx, rows, queries)
	}
	return s.searchBlocks(ctx, rows, queries)
}

func (s *search) solveGraph(ctx context.Context) (err error) {
	rows, duplicates := removeDuplicates(s.base, s.K+1)
	if s.method == treeSearch {
		err = s.searchTree(ctx, rows, rows)
	} else {
		err = s.searchBlockPairs(ctx, rows)
	}
	for _, copied := range duplicates {
		s.copyNeighbors(copied)
	}
	return err
}

// valuesPerTask is the fewest values worth handing to another core.
const valuesPerTask = 1 << 16

func (s *search) searchBruteForce(ctx context.Context) error {
	return par.Chunks(ctx, s.queries.Rows, 1+valuesPerTask/(1+len(s.base.Data)), func(_, lo, hi int) error {
		for query := int32(lo); query < int32(hi); query++ {
			target := s.queries.Row(int(query))
			for row := range int32(s.base.Rows) {
				if d := squaredDistance(target, s.base.Row(int(row))); d <= s.farthestDistance(query) && (!s.graph || row != query) {
					s.insertCandidate(query, row, d)
				}
			}
		}
		return nil
	})
}
