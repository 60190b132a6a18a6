package kernelgen

// FloatMode is how a thread's arithmetic differs from the default, as other libraries may leave it.
type FloatMode struct {
	FlushToZero, DenormalsAreZero bool
	Traps                         bool // on an invalid operation, a division by zero and an overflow
	Rounding                      Rounding
}

// Rounding is a direction.
type Rounding uint8

// The directions, in the order of x86.
const (
	Nearest Rounding = iota
	Down
	Up
	TowardZero
)
