package core

// Unified shared memory is shared virtual memory under other names. The device's memory is the host's,
// so an allocation's type matters only in that nobody watches a device allocation while a kernel runs.

import (
	"context"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/launch"
)

// unified is what is known of an allocation of unified shared memory. It is zero for any other.
type unified struct {
	kind   uint32
	flags  uint64
	device *Device // or nil
}

// AllocUSM allocates unified shared memory of a type. The device may be nil unless it is the owner.
// The extension allows no alignment beyond the largest type's, but SYCL programs ask for pages, and get them.
func (c *Context) AllocUSM(kind uint32, device driver.Device, properties []uint64, size uint64, alignment uint32) (data []byte, err error) {
	u := unified{kind: kind}
	if device != nil || kind == driver.MemTypeDeviceINTEL {
		if u.device, err = ownDevice(device, c.devices); err != nil {
			return nil, err
		}
	}
	if u.flags, err = allocFlags(kind, properties); err != nil {
		return nil, err
	}
	c.svm.hasUnified.Store(true)
	data, err = c.allocShared(u, size, alignment)
	if driver.CodeOf(err) == driver.MemObjectAllocationFailure {
		err = &driver.Error{Code: driver.OutOfResources, Reason: reasonOf(err)}
	}
	return data, err
}

func allocFlags(kind uint32, properties []uint64) (flags uint64, err error) {
	const placements = driver.MemAllocInitialPlacementDeviceINTEL | driver.MemAllocInitialPlacementHostINTEL
	allowed := uint64(driver.MemAllocWriteCombinedINTEL)
	if kind == driver.MemTypeSharedINTEL {
		allowed |= placements
	}
	err = eachProperty(properties, driver.InvalidProperty, func(name driver.Param, value uint64) error {
		if name != driver.MemAllocFlagsINTEL || value&^allowed != 0 || bits.OnesCount64(value&placements) > 1 {
			return driver.Errorf(driver.InvalidProperty, "this type of allocation cannot have the property %#x = %#x", uint32(name), value)
		}
		flags = value
		return nil
	})
	return flags, err
}

// FreeUSM frees an allocation: at once, or when the commands so far that may use it have ended.
func (c *Context) FreeUSM(address unsafe.Pointer, blocking bool) error {
	if b := c.svm.around(uint64(uintptr(address))); blocking && b.kind != 0 && unsafe.Pointer(&b.data[0]) == address {
		c.waitForUsers(b.data)
	}
	return c.freeShared(address, true)
}

// everywhere is the reach of a command that may use any memory.
var everywhere = [][]byte{nil}

// waitForUsers leaves their failures for others to hear. It waits for no other command, which might
// be waiting for the caller.
func (c *Context) waitForUsers(memory []byte) {
	g := &c.graph
	g.mu.Lock()
	defer g.unlock()
	var users []*Event
	for _, q := range g.queues {
		for e := q.pending.first; e != nil; e = e.links[pendingLinks].next {
			if slices.ContainsFunc(e.reach, func(r []byte) bool { return r == nil || overlap(r, memory) }) {
				users = append(users, e)
			}
		}
	}
	for _, e := range slices.Backward(users) { // the last first, so that chains can form
		if g.help(e); !e.ended() {
			g.sleep(context.Background(), e)
		}
	}
}

// USMInfo answers clGetMemAllocInfoINTEL.
func (c *Context) USMInfo(address unsafe.Pointer, name driver.Param) ([]byte, error) {
	at := uint64(uintptr(address))
	b := c.svm.around(at)
	if b.kind == 0 || at-launch.Address(b.data) == uint64(len(b.data)) {
		b = svmBlock{unified: unified{kind: driver.MemTypeUnknownINTEL}}
	}
	return answer(name, b.info(name))
}

func (b *svmBlock) info(name driver.Param) any {
	switch name {
	case driver.MemAllocTypeINTEL:
		return b.kind
	case driver.MemAllocBasePtrINTEL:
		return size(launch.Address(b.data))
	case driver.MemAllocSizeINTEL:
		return size(len(b.data))
	case driver.MemAllocDeviceINTEL:
		return orNull(b.device)
	case driver.MemAllocFlagsINTEL:
		return b.flags
	}
	return nil
}

// CopyUSM is CopySVM.
func (q *Queue) CopyUSM(s driver.Sync, dst, src []byte) (driver.Event, error) {
	return q.copyShared(s, driver.CommandMemcpyINTEL, dst, src)
}

// FillUSM is FillSVM.
func (q *Queue) FillUSM(s driver.Sync, dst, pattern []byte) (driver.Event, error) {
	return q.fillShared(s, driver.CommandMemfillINTEL, dst, pattern)
}

// MigrateUSM only checks its arguments.
func (q *Queue) MigrateUSM(s driver.Sync, memory []byte, flags uint64) (driver.Event, error) {
	return q.migrateShared(s, driver.CommandMigratememINTEL, [][]byte{memory}, flags)
}

// AdviseUSM only checks its arguments. The extension names no advice but the default.
func (q *Queue) AdviseUSM(s driver.Sync, memory []byte, advice uint32) (driver.Event, error) {
	if advice != 0 {
		return nil, invalidValue("the device knows no advice %#x", advice)
	}
	return q.migrateShared(s, driver.CommandMemadviseINTEL, [][]byte{memory}, 0)
}
