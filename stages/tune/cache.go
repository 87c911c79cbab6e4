package tune

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
)

// boundedCache keeps what was made for the latest settings of some axes. Any number of
// goroutines may ask for a setting, and one of them makes it.
type boundedCache[T any] struct {
	axes     []int
	capacity int

	// single serves, with no lock, where there are no axes.
	single cacheEntry[T]

	mu             sync.Mutex
	key            []byte
	entries        map[string]*cacheEntry[T]
	insertionOrder []string
}

type cacheEntry[T any] struct {
	once  sync.Once
	value T
	err   error
}

func (s *boundedCache[T]) getOrBuild(candidate []float64, build func() (T, error)) (T, error) {
	entry := &s.single
	if len(s.axes) > 0 {
		entry = s.findEntry(candidate)
	}
	entry.once.Do(func() { entry.value, entry.err = build() })
	return entry.value, entry.err
}

func (s *boundedCache[T]) findEntry(candidate []float64) *cacheEntry[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.key = s.key[:0]
	for _, j := range s.axes {
		s.key = binary.LittleEndian.AppendUint64(s.key, math.Float64bits(candidate[j]))
	}
	if entry := s.entries[string(s.key)]; entry != nil {
		return entry
	}
	if s.entries == nil {
		s.entries = map[string]*cacheEntry[T]{}
	} else if len(s.insertionOrder) == s.capacity {
		delete(s.entries, s.insertionOrder[0])
		s.insertionOrder = slices.Delete(s.insertionOrder, 0, 1)
	}
	key, entry := string(s.key), &cacheEntry[T]{}
	s.entries[key], s.insertionOrder = entry, append(s.insertionOrder, key)
	return entry
}
