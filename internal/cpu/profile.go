package cpu

import (
	"context"
	"reflect"
	"runtime/pprof"
	"sync"
	"unsafe"

	"github.com/clove-cl/clove/internal/native"
)

// Whichever thread runs a kernel, a profile shows it under the stack of the goroutine that launched it,
// with that one's labels, and with the kernel's name as one more.

// Origin is a goroutine as the profiler sees it.
type Origin struct {
	stack  *native.Origin // or nil
	labels labels
}

// Here returns the calling goroutine. It allocates only while a profile is being taken.
func Here() Origin { return Origin{native.Here(), currentLabels()} }

func (o Origin) orHere() Origin {
	if o == (Origin{}) {
		return Here()
	}
	return o
}

// labels is a goroutine's labels, or nil.
type labels = unsafe.Pointer

// The runtime promises to keep these for use from outside: go.dev/issue/67401.

//go:linkname currentLabels runtime/pprof.runtime_getProfLabel
func currentLabels() labels

//go:linkname setLabels runtime/pprof.runtime_setProfLabel
func setLabels(labels)

// labelCache holds a thread's latest labels, so that launches allocate none.
type labelCache struct {
	caller   labels
	byKernel map[string]labels
	kernel   string // the latest
	latest   labels
}

const maxCachedLabels = 64

// enter gives the goroutine the caller's labels and a kernel's name, and returns those that it had.
func (c *labelCache) enter(caller labels, kernel string) (own labels) {
	own = currentLabels()
	if caller == c.caller && kernel == c.kernel && c.latest != nil {
		setLabels(c.latest)
		return own
	}
	if caller != c.caller || c.byKernel == nil || len(c.byKernel) > maxCachedLabels {
		c.caller, c.byKernel = caller, map[string]labels{}
	}
	if known := c.byKernel[kernel]; known != nil {
		setLabels(known)
	} else {
		pprof.SetGoroutineLabels(pprof.WithLabels(contextOf(caller), pprof.Labels("kernel", kernel)))
		c.byKernel[kernel] = currentLabels()
	}
	c.kernel, c.latest = kernel, currentLabels()
	return own
}

// answering is a context that has f answer for any value.
type answering struct {
	context.Context
	f func(key any) any
}

func (a answering) Value(key any) any { return a.f(key) }

// labelsType is the pointer type under which a context holds labels.
var labelsType = sync.OnceValue(func() (t reflect.Type) {
	sample := pprof.WithLabels(context.Background(), pprof.Labels("", ""))
	pprof.Label(answering{sample, func(key any) any {
		t = reflect.TypeOf(sample.Value(key))
		return nil
	}}, "")
	return t
})

// contextOf undoes pprof.SetGoroutineLabels, since package pprof adds labels only to a context.
func contextOf(l labels) context.Context {
	if l == nil {
		return context.Background()
	}
	return answering{context.Background(), func(any) any { return reflect.NewAt(labelsType().Elem(), l).Interface() }}
}
