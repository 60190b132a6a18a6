package cl

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// resource is the lifetime of some driver objects. Calls hold it while they use them, so Close is
// safe at any moment: it refuses new users at once, and the last to leave frees the objects.
// Resources form a tree, in which a child holds its parent and is closed with it.
type resource struct {
	what   string
	free   func() error
	parent *resource
	state  atomic.Int64               // closed, plus user for each holder; being open counts as one
	lent   atomic.Pointer[allocation] // of a buffer that lives in the caller's slice

	dropped  sync.Once
	mu       sync.Mutex
	children map[*resource]struct{}
}

const (
	closed = 1
	user   = 2
)

func newResource(what string, free func() error) *resource {
	r := &resource{what: what, free: free}
	r.state.Store(user)
	return r
}

// adopt returns a new child of r, which the caller holds. If r has been closed meanwhile, so is the child.
func (r *resource) adopt(what string, free func() error) *resource {
	child := newResource(what, free)
	child.parent = r
	r.state.Add(user)
	r.mu.Lock()
	if r.children == nil {
		r.children = map[*resource]struct{}{}
	}
	r.children[child] = struct{}{}
	r.mu.Unlock()
	if r.state.Load()&closed != 0 {
		_ = child.close() // its first use reports that
	}
	return child
}

func (r *resource) hold() error {
	for {
		state := r.state.Load()
		if state&closed != 0 {
			return fmt.Errorf("the %s is %w", r.what, ErrClosed)
		}
		if r.state.CompareAndSwap(state, state+user) {
			return nil
		}
	}
}

// release ends a hold. A failure to free is dropped: whoever called Close has gone.
func (r *resource) release() { _ = r.leave() }

func (r *resource) leave() error {
	if r.state.Add(-user) != closed {
		return nil
	}
	err := r.free()
	if p := r.parent; p != nil {
		p.mu.Lock()
		delete(p.children, r)
		p.mu.Unlock()
		err = errors.Join(err, p.leave())
	}
	return err
}

func (r *resource) close() error {
	if r.state.Or(closed)&closed != 0 {
		return nil
	}
	r.mu.Lock()
	children := r.children
	r.children = nil
	r.mu.Unlock()
	var err error
	for child := range children {
		err = errors.Join(err, child.close())
	}
	return errors.Join(err, r.leave())
}

// drop closes r for a program that has dropped it, or waits for the goroutine that is doing so.
func (r *resource) drop() {
	r.dropped.Do(func() { _ = r.close() }) // nobody is there to tell
}

// handle is how the program refers to a resource that is closed when the program drops it.
// The tree refers to the resource only, so no free function may refer to a handle.
type handle struct{ *resource }

func collectable(r *resource) *handle {
	h := &handle{r}
	runtime.AddCleanup(h, (*resource).drop, r)
	return h
}

func (h *handle) hold() error {
	err := h.resource.hold()
	runtime.KeepAlive(h)
	return err
}

// holdAgain is hold for a caller that has one already, and so works after Close.
func (h *handle) holdAgain() error {
	h.state.Add(user)
	return nil
}

// holder is a resource or a handle.
type holder interface {
	hold() error
	release()
}

// holding calls f while it holds h.
func holding[T any](h holder, f func() (T, error)) (T, error) {
	if err := h.hold(); err != nil {
		var zero T
		return zero, err
	}
	defer h.release()
	return f()
}

// lentMemory lists the memory of r's children that is the caller's.
func (r *resource) lentMemory() (lent []*allocation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for child := range r.children {
		if a := child.lent.Load(); a != nil {
			lent = append(lent, a)
		}
	}
	return lent
}
