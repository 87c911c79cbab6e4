package svm

import "slices"

// selection chooses the working sets of a large problem.
type selection struct {
	working    []int32
	isSelected []bool
	scores     []float64
	sorted     []float64
}

// selectWorkingSet keeps the newest rows of the last set that lie between their bounds,
// which stops the sets from undoing each other's work. It fills the rest with the
// worst violators on either side.
func (s *selection) selectWorkingSet(d *dual) []int32 {
	s.isSelected, s.scores = resize(s.isSelected, d.n), resize(s.scores, d.n)
	clear(s.isSelected)
	s.working = slices.DeleteFunc(s.working, func(i int32) bool { return d.up[i] != d.down[i] })
	s.working = slices.Delete(s.working, 0, max(0, len(s.working)-workingRows/2))
	for _, i := range s.working {
		s.isSelected[i] = true
	}
	count := (workingRows - len(s.working)) / 2
	for i := range s.scores {
		s.scores[i] = d.increaseSlope(i)
	}
	s.addTopRows(count)
	for i := range s.scores {
		s.scores[i] = -d.decreaseSlope(i)
	}
	s.addTopRows(count)
	return s.working
}

// addTopRows adds the count rows with the highest scores, of those that can move.
func (s *selection) addTopRows(count int) {
	s.sorted = s.sorted[:0]
	for i, score := range s.scores {
		if score > -barrier/2 && !s.isSelected[i] {
			s.sorted = append(s.sorted, score)
		}
	}
	count = min(count, len(s.sorted))
	if count == 0 {
		return
	}
	cut, ties := nthGreatest(s.sorted, count-1), 0
	for _, score := range s.sorted[:count] {
		if score == cut {
			ties++
		}
	}
	for i, score := range s.scores {
		if score < cut || s.isSelected[i] || score == cut && ties == 0 {
			continue
		}
		if score == cut {
			ties--
		}
		s.working, s.isSelected[i] = append(s.working, int32(i)), true
	}
}

// nthGreatest returns the value at position n in descending order. It moves that
// value there, with none smaller before it (Hoare's FIND).
func nthGreatest(x []float64, n int) float64 {
	for lo, hi := 0, len(x)-1; lo < hi; {
		i, j, pivot := lo, hi, x[n]
		for i <= j {
			for x[i] > pivot {
				i++
			}
			for x[j] < pivot {
				j--
			}
			if i <= j {
				x[i], x[j] = x[j], x[i]
				i, j = i+1, j-1
			}
		}
		if j < n {
			lo = i
		}
		if n < i {
			hi = j
		}
	}
	return x[n]
}
