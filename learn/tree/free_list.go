package tree

import "sync"

// freeList keeps large scratch values for reuse. Unlike a sync.Pool, it never allocates
// more of them than were in use at once.
type freeList[T any] struct {
	allocate func() T
	mu       sync.Mutex
	free     []T
}

func (l *freeList[T]) get() T {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.free) == 0 {
		return l.allocate()
	}
	last := l.free[len(l.free)-1]
	l.free = l.free[:len(l.free)-1]
	return last
}

func (l *freeList[T]) put(v T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.free = append(l.free, v)
}
