package neighbor

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"assay/internal/par"
	"assay/learn"
)

// searchBlocks answers queries by screening each block of them against each block of
// the base's rows. Similar blocks go first, as they tighten the limits most.
func (s *search) searchBlocks(ctx context.Context, rows, queries []int32) error {
	bases, err := splitIntoBlocks(ctx, s.base, rows, s.blockRows)
	if err != nil {
		return err
	}
	groups, err := splitIntoBlocks(ctx, s.queries, queries, s.chooseBlockSize(ctx, len(queries)))
	if err != nil {
		return err
	}
	screens := make([]*screen, par.Limit(ctx))
	return par.For(ctx, len(groups), func(worker, i int) error {
		order := make([]keyedRow, len(bases))
		for j := range bases {
			order[j] = keyedRow{groups[i].dissimilarity(&bases[j]), int32(j)}
		}
		slices.SortFunc(order, func(a, b keyedRow) int { return cmp.Compare(a.key, b.key) })
		for _, o := range order {
			if err := s.screenFor(screens, worker).screenBlockPair(ctx, &groups[i], &bases[o.row]); err != nil {
				return err
			}
		}
		return nil
	})
}

// searchBlockPairs builds a graph by screening each pair of blocks once, for the rows of
// both. In a round every block has one partner, so no two cores write to one row.
// Blocks that are close in the tree are paired first.
func (s *search) searchBlockPairs(ctx context.Context, rows []int32) error {
	blocks, err := splitIntoBlocks(ctx, s.base, rows, s.chooseBlockSize(ctx, len(rows)))
	if err != nil {
		return err
	}
	screens := make([]*screen, par.Limit(ctx))
	for round := 0; round < 1<<bits.Len(uint(len(blocks)-1)) && err == nil; round++ {
		err = par.For(ctx, len(blocks), func(worker, i int) error {
			if i > i^round || i^round >= len(blocks) {
				return nil
			}
			return s.screenFor(screens, worker).screenBlockPair(ctx, &blocks[i], &blocks[i^round])
		})
	}
	return err
}

// chooseBlockSize returns the size of block that leaves some of n rows for every core, short
// of blocks so small that rounding their rows costs more than screening them.
func (s *search) chooseBlockSize(ctx context.Context, n int) int {
	return min(max(n/(2*par.Limit(ctx)), s.blockRows/8), s.blockRows)
}

// screen is one worker's scratch for screening blocks.
type screen struct {
	*search
	grid          grid
	pairs         int
	strips, panel []int32
	sums          [stripRows * maxWidth]int32
	passed        [stripRows]uint64
}

func (s *search) screenFor(screens []*screen, worker int) *screen {
	if screens[worker] == nil {
		screens[worker] = &screen{search: s, grid: newGrid(s.kernel, s.base.Cols), pairs: (s.base.Cols + 1) / 2}
	}
	return screens[worker]
}

// screenBlockPair offers the rows of b to those of a, and in a graph also those of a to b.
func (s *screen) screenBlockPair(ctx context.Context, a, b *block) error {
	if gap := a.squaredGap(b.boundingBox); !s.isWithinLimit(a, gap) && (!s.graph || !s.isWithinLimit(b, gap)) {
		return nil
	}
	s.grid.fitBlocks(a, b)
	s.strips = s.packRows(s.strips, stripRows, s.queries, a.rows, len(a.rows), -1, true)
	size, width := (headerLines+s.pairs)*stripRows, s.kernel.width
	for lo := 0; lo < len(b.rows) && ctx.Err() == nil; lo += width {
		rows := b.rows[lo:min(lo+width, len(b.rows))]
		s.panel = s.packRows(s.panel, width, s.base, b.rows[lo:], len(rows), 1, s.graph)
		queries := a.rows
		if a == b { // Within a block, a row is compared only with those before it.
			queries = queries[:lo+len(rows)]
		}
		strips := (len(queries) + stripRows - 1) / stripRows
		for i := 0; i < strips; i++ {
			i += s.kernel.screen(s.strips[i*size:strips*size], s.panel, s.pairs, &s.sums, &s.passed)
			if i == strips {
				break
			}
			first := i * stripRows
			if a == b {
				for j := range s.passed {
					s.passed[j] &= ^uint64(0) << max(0, first+j+1-lo)
				}
			}
			s.measurePassedPairs(s.strips[i*size:], queries[first:min(first+stripRows, len(queries))], rows)
		}
	}
	return ctx.Err()
}

// isWithinLimit reports whether a row at a squared distance could be of use to any of b's.
func (s *screen) isWithinLimit(b *block, squared float64) bool {
	return slices.ContainsFunc(b.rows, func(row int32) bool { return squared <= s.farthestDistance(row) })
}

// prefetchDistance is how many rows it takes to round while another arrives from memory.
const prefetchDistance = 8

// packRows rounds the first n of rows into strips, reusing out. They get limits if
// needsNeighbors is set.
func (s *screen) packRows(out []int32, width int, x learn.Matrix, rows []int32, n int, sign float64, needsNeighbors bool) []int32 {
	size := (headerLines + s.pairs) * width
	total := (n + width - 1) / width * size
	out = slices.Grow(out[:0], total)[:total]
	if n%width != 0 {
		clear(out[total-size:])
	}
	for strip := range slices.Chunk(out, size) {
		here, limits := rows[:min(width, n)], strip[limitLine*width:]
		for i := range width {
			strip[normLine*width+i], limits[i] = paddingNorm, passNone
		}
		if needsNeighbors { // In a loop of their own, the cache misses overlap.
			for i, row := range here {
				limits[i] = s.grid.computeLimit(s.farthestDistance(row))
			}
		}
		for i, row := range here {
			s.grid.quantizeRow(strip[i:], width, x.Row(int(row)), x.Row(int(rows[min(i+prefetchDistance, len(rows)-1)])), sign)
		}
		rows, n = rows[len(here):], n-len(here)
	}
	return out
}

// paddingNorm is the half norm of the rows that fill up a last strip, so that they
// seldom pass. Twice this does not overflow.
const paddingNorm = 1<<30 - 1

// measurePassedPairs measures the pairs that passed, and tightens their rows' limits.
func (s *screen) measurePassedPairs(strip, queries, rows []int32) {
	queryLimits, rowLimits := strip[limitLine*stripRows:], s.panel[limitLine*s.kernel.width:]
	for i, query := range queries {
		for passed := s.passed[i] & (1<<len(rows) - 1); passed != 0; passed &= passed - 1 {
			j := bits.TrailingZeros64(passed)
			sum := s.sums[i*maxWidth+j]
			forQuery, forRow := sum < queryLimits[i], sum < rowLimits[j]
			if !forQuery && !forRow {
				continue
			}
			d := s.kernel.measure(s.queries.Row(int(query)), s.base.Row(int(rows[j])))
			if forQuery {
				s.insertCandidate(query, rows[j], d)
				queryLimits[i] = s.grid.computeLimit(s.farthestDistance(query))
			}
			if forRow {
				s.insertCandidate(rows[j], query, d)
				rowLimits[j] = s.grid.computeLimit(s.farthestDistance(rows[j]))
			}
		}
	}
}
