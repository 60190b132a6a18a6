package cl

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"weak"

	"github.com/clove-cl/clove/internal/driver"
)

// Context lets the queues of some devices share buffers, images and programs. A program that uses
// one queue needs only [Open].
type Context struct {
	res     *handle
	drv     driver.Context
	graph   *graph
	devices []*Device

	mu       sync.Mutex
	queues   []weak.Pointer[Queue]
	svm      []*memory // replaced, never changed
	samplers map[Sampler]driver.Sampler
}

// NewContext makes a context for devices of one platform.
func NewContext(devices ...*Device) (*Context, error) {
	if len(devices) == 0 || slices.Contains(devices, nil) {
		return nil, invalid("a context needs a device")
	}
	var members []driver.Device
	for _, d := range devices {
		if d.platform != devices[0].platform {
			return nil, driver.Errorf(driver.InvalidDevice, "%s and %s have different drivers, so each needs its own context", devices[0], d)
		}
		members = append(members, d.drv)
	}
	drv, err := devices[0].platform.drv.CreateContext(members, driver.ContextOptions{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", devices[0], err)
	}
	samplers := map[Sampler]driver.Sampler{}
	res := collectable(newResource("context", func() (err error) {
		for _, s := range samplers {
			err = errors.Join(err, s.Release())
		}
		return errors.Join(err, drv.Release())
	}))
	return &Context{res: res, drv: drv, graph: newGraph(), devices: slices.Clone(devices), samplers: samplers}, nil
}

// Close closes the context's queues, as [Queue.Close] does, and frees it.
func (c *Context) Close() error {
	if c == nil {
		return nil
	}
	// One queue's commands may be waiting for another's user events and abandoned kernels.
	queues := c.openQueues()
	for _, q := range queues {
		q.refuseUserEvents()
	}
	for _, q := range queues {
		q.stopAbandoned()
	}
	var err error
	for _, q := range queues {
		err = errors.Join(err, q.close())
	}
	return errors.Join(err, c.res.close())
}

func (c *Context) openQueues() (open []*Queue) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, w := range c.queues {
		if q := w.Value(); q != nil {
			open = append(open, q)
		}
	}
	return open
}

func (c *Context) forget(q *Queue) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queues = slices.DeleteFunc(c.queues, func(w weak.Pointer[Queue]) bool { return w.Value() == q })
}

// ContextInfo describes a context.
type ContextInfo struct {
	Platform       *Platform
	Devices        []*Device
	ReferenceCount int
}

// Info describes the context.
func (c *Context) Info() (ContextInfo, error) {
	return holding(c.res, func() (ContextInfo, error) {
		count, err := c.drv.Info(driver.ContextReferenceCount)
		return ContextInfo{c.devices[0].platform, slices.Clone(c.devices), int(number(count))}, err
	})
}
