package cl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/clove-cl/clove/internal/driver"
)

// Context lets the queues of some devices share buffers, images and programs. A program that uses
// one queue needs only [Open].
type Context struct {
	res     *resource
	drv     driver.Context
	devices []*Device

	gateFailed atomic.Bool // one of its user events has

	mu       sync.Mutex
	queues   map[*Queue]struct{}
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
	c := &Context{drv: drv, devices: slices.Clone(devices), queues: map[*Queue]struct{}{}, samplers: map[Sampler]driver.Sampler{}}
	c.res = newResource("context", func() (err error) {
		for _, s := range c.samplers {
			err = errors.Join(err, s.Release())
		}
		return errors.Join(err, drv.Release())
	})
	return c, nil
}

// Close closes the context's queues, as [Queue.Close] does, and frees it.
func (c *Context) Close() error {
	if c == nil {
		return nil
	}
	// One queue's commands may be waiting for another's user events.
	queues := c.openQueues()
	for _, q := range queues {
		q.failUserEvents()
	}
	var err error
	for _, q := range queues {
		err = errors.Join(err, q.close())
	}
	return errors.Join(err, c.res.close())
}

func (c *Context) openQueues() []*Queue {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Keys(c.queues))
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
		return ContextInfo{c.devices[0].platform, slices.Clone(c.devices), query(c.drv.Info).int(driver.ContextReferenceCount)}, nil
	})
}
