package par

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// short is the length below which a plain loop is done before a routine has paid for its call.
	short = 1 << 11
	// blockLen is the elements of a block, which fit the second cache twice. It fixes the order of float sums.
	blockLen = 1 << 15
	// blocksPerThread is the least work that is worth waking another thread.
	blocksPerThread = 3
)

// job is one call. After an error its steps do nothing.
type job struct {
	ctx context.Context
	*processor
	threads int // that the limit allowed at its start
	err     error
}

func start(ctx context.Context) job {
	p, err := machine()
	if err != nil {
		return job{ctx, new(processor), 1, err}
	}
	return job{ctx, p, p.device.Threads(), ctx.Err()}
}

// load returns k for elements of type T.
func load[T any](j *job, k *kernel) (c code) {
	if j.err == nil {
		c, j.err = k.load(j.target, kindOf[T]())
	}
	return c
}

// isPastCaches reports whether a result is better written straight to memory, in a job that touches so many bytes.
func (j *job) isPastCaches(bytes int) bool {
	const least = 16 << 20 // for a machine that tells of less cache, or of none
	return uint64(bytes) > max(j.cacheBytes, least)
}

// finish runs a step that must not be left half done, whatever has happened to j.
func (j *job) finish(step func(j *job)) {
	step(&job{ctx: context.Background(), processor: &processor{device: j.device}, threads: j.threads})
}

// block is a stretch of a slice.
type block struct{ index, lo, hi int }

func blocksIn(n int) int { return ceilDiv(n, blockLen) }

// threadsFor returns how many threads n elements are worth.
func (j *job) threadsFor(n int) int { return max(1, min(j.threads, blocksIn(n)/blocksPerThread)) }

// eachBlock runs a task for each block of n elements.
func (j *job) eachBlock(n int, task func(w worker, b block)) {
	j.each(blocksIn(n), j.threadsFor(n), func(w worker, i int) {
		task(w, block{i, i * blockLen, i*blockLen + min(blockLen, n-i*blockLen)})
	})
}

// eachShare cuts n elements into so many equal shares, and gives one thread the blocks of each, in order.
// Their index is the share's.
func (j *job) eachShare(n, shares int, task func(w worker, b block)) {
	ctx, size := j.ctx, ceilDiv(n, shares)
	j.each(shares, shares, func(w worker, i int) {
		for lo, end := i*size, min((i+1)*size, n); lo < end && ctx.Err() == nil; lo += blockLen {
			task(w, block{i, lo, min(lo+blockLen, end)})
		}
	})
	if j.err == nil {
		j.err = ctx.Err()
	}
}

// relay hands a value from each block to the next, so that one pass over memory serves a scan.
type relay[T any] struct {
	turn   atomic.Int64
	value  T
	lock   sync.Mutex
	passed sync.Cond
}

func newRelay[T any]() *relay[T] {
	r := new(relay[T])
	r.passed.L = &r.lock
	return r
}

// await returns when the blocks before b have passed the value on. They have all begun, so they will.
// If that takes long, one of their threads has lost its core, and needs this one.
func (r *relay[T]) await(b block) {
	const spins = 1 << 17 // some tens of microseconds, or a few blocks
	for range spins {
		if r.turn.Load() == int64(b.index) {
			return
		}
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	for r.turn.Load() != int64(b.index) {
		r.passed.Wait()
	}
}

func (r *relay[T]) pass(value T) {
	r.value = value
	r.lock.Lock()
	r.turn.Add(1)
	r.lock.Unlock()
	r.passed.Broadcast()
}

// copyAll is copy, for slices of one length.
func copyAll[T any](j *job, dst, src []T) {
	j.eachBlock(len(src), func(_ worker, b block) { copy(dst[b.lo:b.hi], src[b.lo:b.hi]) })
}

func clone[T any](j *job, s []T) []T {
	if len(s) <= blockLen {
		return slices.Clone(s)
	}
	twin := make([]T, len(s))
	copyAll(j, twin, s)
	return twin
}

// allocate returns n elements whose pages are there, or nil after an error. Getting those can take longer than a
// cancelled job may.
func allocate[T any](j *job, n int) (s []T) {
	if n <= blockLen {
		return make([]T, n)
	}
	made := make(chan []T, 1)
	go func() { made <- make([]T, n) }()
	select {
	case s = <-made:
		j.eachBlock(n, func(_ worker, b block) { clear(s[b.lo:b.hi]) })
	case <-j.ctx.Done():
		j.err = j.ctx.Err()
	}
	return s
}
