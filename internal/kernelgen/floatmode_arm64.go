package kernelgen

// swapFloatControl sets the thread's FPCR, and returns what it was.
func swapFloatControl(control uint32) uint32

// floatStatus is empty: what has happened is in another register.
const floatStatus = 0

// control leaves out traps, which few of these processors have. One bit flushes both inputs and results.
func (m FloatMode) control() uint32 {
	const flush, rounding = 1 << 24, 22
	return choose[uint32](m.FlushToZero || m.DenormalsAreZero, flush, 0) | [...]uint32{Up: 1, Down: 2, TowardZero: 3}[m.Rounding]<<rounding
}
