package launch

import "sync/atomic"

// Anchor is what X29 points at while polling code runs. Such code needs no signal: it calls the
// runtime where other code has an illegal instruction, and asks at the head of each loop whether it should.
type Anchor struct {
	Record [2]uint64     // the caller's X29 and X30: Apple requires that X29 point at such a pair
	Poll   atomic.Uint64 // 0, or a function that overwrites only X16, X17, X30 and the flags, and may not return
	Trap   uint64        // a function that does not return
}

// TrapBytes is the distance from the start of a trap to where its call would return.
const TrapBytes = 8
