package kernelgen

// swapFloatControl sets the thread's MXCSR, and returns what it was.
func swapFloatControl(control uint32) uint32

// floatStatus is the bits of that register that tell what has happened.
const floatStatus = 0x3f

func (m FloatMode) control() uint32 {
	const allMasked, trapped, flush, denormals, rounding = 0x1f80, 0x0680, 0x8000, 0x40, 13
	return allMasked&^choose[uint32](m.Traps, trapped, 0) | choose[uint32](m.FlushToZero, flush, 0) |
		choose[uint32](m.DenormalsAreZero, denormals, 0) | uint32(m.Rounding)<<rounding
}
