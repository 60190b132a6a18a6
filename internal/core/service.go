package core

import "github.com/clove-cl/clove/internal/driver"

// What package cl asks of the built-in device alone.

// Idle reports whether a command that has been stopped will touch no more memory, though it has yet to end.
func (e *Event) Idle() bool { return e.cancel.Idle() }

// Prints reports whether the kernel may call printf.
func (k *Kernel) Prints() bool {
	needs, _ := k.needs() // one that cannot be lowered prints nothing
	return needs.Prints
}

// Part is SubBuffer for a kernel's argument, at any origin that suits the type pointed at.
func (m *Mem) Part(origin, size uint64) (driver.Mem, error) {
	data, err := m.bytes(origin, size)
	if err != nil {
		return nil, err
	}
	return (&Mem{context: m.context, flags: m.flags, data: data, storage: m.storage, parent: m, offset: origin}).adopt(nil)
}
