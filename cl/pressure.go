package cl

import (
	"errors"
	"runtime"
	"runtime/metrics"
	"sync"
	"weak"
)

// Go's collector does not see a driver's memory, so a program that drops buffers might never collect.
// This counts that memory as the collector does its heap, and collects when it has grown by GOGC.

const (
	minGrowth   = 32 << 20  // in bytes; less is not worth a collection
	heavy       = 64 << 10  // in bytes; lighter objects are left to their cleanups
	queueWeight = 256 << 10 // in bytes; a guess at what a driver keeps for a queue and its context
)

var pressure struct {
	sync.Mutex
	live    int64                              // in bytes
	kept    int64                              // the least that has been since the last collection
	handles map[*resource]weak.Pointer[handle] // of the heavy objects
}

// weighed adopts a collectable child of parent, whose size counts until it is freed.
func weighed(parent *resource, what string, size int, free func() error) *handle {
	p := &pressure
	var r *resource
	freed := false
	h := collectable(parent.adopt(what, func() error {
		err := free() // first, so that freeDropped waits for it
		p.Lock()
		p.live, freed = p.live-int64(size), true
		p.kept = min(p.kept, p.live)
		delete(p.handles, r)
		p.Unlock()
		return err
	}))
	p.Lock()
	defer p.Unlock()
	if p.live += int64(size); size >= heavy && !freed {
		if p.handles == nil {
			p.handles = map[*resource]weak.Pointer[handle]{}
		}
		r = h.resource
		p.handles[r] = weak.Make(h)
	}
	return h
}

// makeRoom collects if it is time to.
func makeRoom() {
	p := &pressure
	p.Lock()
	due := p.live-p.kept > minGrowth && outgrown(p.live-p.kept, p.kept)
	if due {
		p.kept = p.live
	}
	p.Unlock()
	if due {
		freeDropped()
	}
}

// freeDropped collects, and frees the heavy objects that the program has dropped, since cleanups may lag.
func freeDropped() {
	p := &pressure
	runtime.GC()
	var dropped []*resource
	p.Lock()
	for r, h := range p.handles {
		if h.Value() == nil {
			dropped = append(dropped, r)
		}
	}
	p.Unlock()
	for _, r := range dropped {
		r.drop()
	}
}

// withRoom calls create, and again after a collection if the device has no memory left.
func withRoom[T any](create func() (T, error)) (T, error) {
	makeRoom()
	made, err := create()
	if errors.Is(err, ErrAllocationFailure) {
		freeDropped()
		return create()
	}
	return made, err
}

// outgrown reports whether growth is more than GOGC allows on top of kept and Go's own live heap.
func outgrown(growth, kept int64) bool {
	samples := []metrics.Sample{{Name: "/gc/gogc:percent"}, {Name: "/gc/heap/live:bytes"}}
	metrics.Read(samples)
	percent := int64(samples[0].Value.Uint64()) // negative where collection is off
	return percent >= 0 && growth >= (kept+int64(samples[1].Value.Uint64()))/100*percent
}
