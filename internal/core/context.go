package core

import (
	"slices"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
)

// Context owns an event graph and shared virtual memory.
type Context struct {
	header
	devices []*Device
	options ContextOptions
	checks  check.Mode // that it asks for
	graph   graph
	svm     svmHeap

	allocations cpu.Allocations
}

// ContextOptions adds what only C programs can give a context.
type ContextOptions struct {
	driver.ContextOptions
	Properties []uint64    // for the query, with their final zero
	Notify     func(error) // is told of each command that fails by itself
	// ForC is for programs that may have been written on a GPU. Unless they ask for checks, their reads
	// may stray a little and their sub-buffers may reach their parents. They may use the host's memory.
	ForC   bool
	Notice func(text string) // is told of such reads, or is nil
}

// NewContext makes a context for some devices.
func NewContext(list []driver.Device, options ContextOptions) (driver.Context, error) {
	if len(list) == 0 {
		return nil, invalidValue("a context needs a device")
	}
	if err := checkContextProperties(options.Properties); err != nil {
		return nil, err
	}
	devices, err := ownDevices(list, nil)
	if err != nil {
		return nil, err
	}
	c := &Context{options: options}
	if c.checks, err = contextChecks(&options); err != nil {
		return nil, err
	}
	for _, d := range devices {
		if !slices.Contains(c.devices, d) {
			c.devices = append(c.devices, d)
		}
	}
	if err := holdAll(c.devices...); err != nil {
		return nil, err
	}
	c.start(driver.InvalidContext)
	return c, nil
}

func checkContextProperties(list []uint64) error {
	return eachProperty(list, driver.InvalidProperty, func(name driver.Param, value uint64) error {
		switch {
		case name == driver.ContextPlatform && value != uint64(thePlatform.handle):
			return driver.Errorf(driver.InvalidPlatform, "the platform among the properties is not Clove")
		case name == driver.ContextPlatform, name == driver.ContextInteropUserSync && value <= 1:
			return nil
		}
		return driver.Errorf(driver.InvalidProperty, "a context cannot have the property %#x = %#x", uint32(name), value)
	})
}

// eachProperty visits the pairs of a C property list. A name that is repeated gives the code.
func eachProperty(list []uint64, code driver.Code, visit func(name driver.Param, value uint64) error) error {
	for i := 0; i+1 < len(list); i += 2 {
		name := list[i]
		for j := 0; j < i; j += 2 {
			if list[j] == name {
				return driver.Errorf(code, "the property %#x is given twice", name)
			}
		}
		if name != uint64(driver.Param(name)) {
			return driver.Errorf(code, "%#x is not a property", name)
		}
		if err := visit(driver.Param(name), list[i+1]); err != nil {
			return err
		}
	}
	return nil
}

// Release takes away a reference.
func (c *Context) Release() error { return release(c) }

func (c *Context) destroy() []Object {
	c.svm.freeAll()
	return objects(c.devices)
}

func objects[T Object](list []T) []Object {
	all := make([]Object, len(list))
	for i, o := range list {
		all[i] = o
	}
	return all
}

// Info answers clGetContextInfo.
func (c *Context) Info(name driver.Param) ([]byte, error) { return answer(name, c.info(name)) }

func (c *Context) info(name driver.Param) any {
	switch name {
	case driver.ContextReferenceCount:
		return c.users()
	case driver.ContextNumDevices:
		return len(c.devices)
	case driver.ContextDevices:
		return c.devices
	case driver.ContextProperties:
		return c.options.Properties
	}
	return nil
}

func otherContext(role string) error {
	return driver.Errorf(driver.InvalidContext, "%s belongs to another context", role)
}
