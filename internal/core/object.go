// Package core is OpenCL's object model for the built-in device: contexts, memory, queues, events,
// programs and kernels, with all of their validation. It implements package driver for Go programs,
// and the ICD library turns C calls into the same methods.
//
// Objects are counted by reference (object.go). Every command is an Event, a node in its context's
// graph, and is run by whoever waits for it, or else in the background (graph.go). Package clc
// builds programs, and package cpu runs kernels and copies memory.
package core

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/driver"
)

// Object is any of the objects that are counted by reference.
type Object interface {
	driver.Object
	Header() *Header
	// destroy gives up what the object owns, and returns what it held.
	destroy() []Object
}

// header lets objects embed a Header, which also has a method of that name.
type header = Header

// Header is what all objects have in common.
//
// An object has two counts. Users' references are the ones that Retain and Release change and that
// queries report. Holds belong to other objects and to commands. It is destroyed when both are zero.
type Header struct {
	// Handle is what info queries give for this object. Its creator sets it, before sharing it.
	Handle uintptr

	counts      atomic.Uint64 // users in the high half, holds in the low half
	invalid     driver.Code   // the error for using it when it is destroyed
	mu          sync.Mutex    // guards destructors, and whatever the object adds
	destructors []func()
}

const (
	oneUser = 1 << 32
	oneHold = 1
)

// Header returns h, so that embedding it helps to satisfy Object.
func (h *Header) Header() *Header { return h }

// start gives a new object its first user.
func (h *Header) start(invalid driver.Code) {
	h.invalid = invalid
	h.counts.Store(oneUser)
}

// OnDestroy arranges for f to be called when the object is destroyed. The last comes first.
func (h *Header) OnDestroy(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.destructors = append(h.destructors, f)
}

// Retain adds a user's reference.
func (h *Header) Retain() error { return h.add(oneUser) }

// hold keeps the object alive until a matching drop.
func (h *Header) hold() error { return h.add(oneHold) }

func (h *Header) add(delta uint64) error {
	for {
		old := h.counts.Load()
		if old == 0 {
			return h.released()
		}
		if h.counts.CompareAndSwap(old, old+delta) {
			return nil
		}
	}
}

func (h *Header) released() error { return driver.Errorf(h.invalid, "the object has been released") }

func (h *Header) users() uint32 { return uint32(h.counts.Load() / oneUser) }

// release takes away a user's reference.
func release(o Object) error {
	h := o.Header()
	for {
		old := h.counts.Load()
		if old < oneUser {
			return h.released()
		}
		if h.counts.CompareAndSwap(old, old-oneUser) {
			if old == oneUser {
				finalize(o)
			}
			return nil
		}
	}
}

// drop undoes a hold. It may call users' destructors, so no lock may be held.
func drop[T Object](objects ...T) {
	for _, o := range objects {
		if o.Header().counts.Add(^uint64(0)) == 0 {
			finalize(o)
		}
	}
}

// holdAll holds every object or none.
func holdAll[T Object](objects ...T) error {
	for i, o := range objects {
		if err := o.Header().hold(); err != nil {
			drop(objects[:i]...)
			return err
		}
	}
	return nil
}

// finalize destroys an object before those that it held, so that destructors run from the leaves.
func finalize(o Object) {
	held := o.destroy()
	for _, f := range slices.Backward(o.Header().destructors) {
		f()
	}
	drop(held...)
}

// own returns an argument as this package's type, if it is one and has not been destroyed.
func own[T interface {
	Object
	comparable
}](argument any, code driver.Code, role string) (T, error) {
	var none T
	o, ok := argument.(T)
	if !ok || o == none {
		return none, driver.Errorf(code, "%s is missing, of the wrong kind or from another driver", role)
	}
	if o.Header().counts.Load() == 0 {
		return none, driver.Errorf(code, "%s has been released", role)
	}
	return o, nil
}

func invalidValue(format string, args ...any) error {
	return driver.Errorf(driver.InvalidValue, format, args...)
}
