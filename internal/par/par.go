// Package par shares a fixed number of cores between nested parallel loops.
//
// A loop always runs on its caller's goroutine, and borrows further cores only
// while they are idle. So one large job uses every core, many small ones do
// too, and together they never oversubscribe the machine.
package par

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// pool counts the cores that are idle.
type pool struct {
	size int
	idle atomic.Int64
}

type poolKey struct{}

func newPool(size int) *pool {
	p := &pool{size: max(size, 1)}
	p.idle.Store(int64(p.size - 1)) // The caller is already running on one.
	return p
}

var defaultPool = sync.OnceValue(func() *pool { return newPool(runtime.GOMAXPROCS(0)) })

func getPool(ctx context.Context) *pool {
	if p, ok := ctx.Value(poolKey{}).(*pool); ok {
		return p
	}
	return defaultPool()
}

func (p *pool) tryAcquire() bool {
	for {
		n := p.idle.Load()
		if n <= 0 {
			return false
		}
		if p.idle.CompareAndSwap(n, n-1) {
			return true
		}
	}
}

// WithLimit returns a context whose loops share n cores, the caller's included.
// Without it, loops share all of the machine's cores.
func WithLimit(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, poolKey{}, newPool(n))
}

// Serial is a context that never ends, and whose loops run on their caller's goroutine alone.
var Serial = WithLimit(context.Background(), 1)

// Limit returns the number of cores that loops under ctx share.
func Limit(ctx context.Context) int { return getPool(ctx).size }

// Release marks one core as idle.
func Release(ctx context.Context) { getPool(ctx).idle.Add(1) }

// Reclaim undoes a Release by a goroutine that released its own core while it
// waited. It does not block: a borrower that still holds the core finishes first
// and then finds none idle.
func Reclaim(ctx context.Context) { getPool(ctx).idle.Add(-1) }

// TryReclaim is Reclaim if a core is idle, and reports whether one was.
func TryReclaim(ctx context.Context) bool { return getPool(ctx).tryAcquire() }

// For calls body(worker, i) for each i from 0 to n-1. Calls that overlap have
// different workers, all below min(n, Limit(ctx)), so that scratch space can be
// kept per worker. Results must not depend on which worker gets which i.
//
// For stops early when ctx ends or a call fails, and returns the error of the
// lowest i that failed. A panic in body reaches For's caller.
func For(ctx context.Context, n int, body func(worker, i int) error) error {
	l := &loop{ctx: ctx, pool: getPool(ctx), n: n, body: body, failedAt: n}
	defer l.helpers.Wait()
	l.runItems(0)
	l.helpers.Wait()
	if l.panicked != nil {
		panic(l.panicked)
	}
	if l.err != nil {
		return l.err
	}
	return ctx.Err()
}

// Chunks is For over the ranges [lo, hi) that cut n items into pieces of size.
func Chunks(ctx context.Context, n, size int, body func(worker, lo, hi int) error) error {
	return For(ctx, (n+size-1)/size, func(worker, i int) error {
		return body(worker, i*size, min(n, (i+1)*size))
	})
}

type loop struct {
	ctx         context.Context
	pool        *pool
	n           int
	body        func(worker, i int) error
	next        atomic.Int64
	helperCount int // Helpers so far. Only worker 0 starts them.
	helpers     sync.WaitGroup

	mu       sync.Mutex
	failedAt int
	err      error
	panicked any
}

func (l *loop) runItems(worker int) {
	for l.ctx.Err() == nil {
		i := int(l.next.Add(1)) - 1
		if i >= l.n {
			return
		}
		// Looking before each item picks up cores that fall idle in mid-loop.
		for worker == 0 && l.helperCount < min(l.pool.size-1, l.n-i-1) && l.pool.tryAcquire() {
			l.helperCount++
			l.helpers.Add(1)
			go l.runHelper(l.helperCount)
		}
		if err := l.body(worker, i); err != nil {
			l.recordFailure(i, err, nil)
		}
	}
}

func (l *loop) runHelper(worker int) {
	defer l.helpers.Done()
	defer l.pool.idle.Add(1)
	defer func() {
		if r := recover(); r != nil {
			l.recordFailure(l.n, nil, DescribePanic(r))
		}
	}()
	l.runItems(worker)
}

func (l *loop) recordFailure(i int, err error, panicked any) {
	l.next.Store(int64(l.n))
	l.mu.Lock()
	defer l.mu.Unlock()
	if panicked != nil {
		l.panicked = panicked
	} else if i < l.failedAt {
		l.failedAt, l.err = i, err
	}
}
