package native

import "encoding/binary"

const ret = 0xd65f03c0

// Each takes (a, b, c) in X0, X1 and X2.
var (
	// *a = b + c; then X19, X26 and X27 are overwritten.
	storeSum   = words(0x8b020021, 0xf9000001, 0xd2800013, 0xd280001b, 0xd280001a, ret)
	storeSumAt = uint64(4)
	// *a = the stack pointer before the call.
	storeStack = words(0x910003e1, 0xf9000001, ret)
	// An illegal instruction, or else: ldr x16, [x29, 24]; blr x16.
	trap = either(words(0), words(0xf9400fb0, 0xd63f0200))
	// *a = 1; then loop for ever.
	// The poll is: ldr x16, [x29, 16]; cbz x16, 8; blr x16.
	spin = either(words(0xd2800021, 0xf9000001, 0x14000000), words(0xd2800021, 0xf9000001, 0xf9400bb0, 0xb4000050, 0xd63f0200, 0x17fffffd))
	// Push for ever.
	overflow = words(0xf81f0fe0, 0x17ffffff)
	// Write zeros up the stack for ever: sub x0, sp, 64; str xzr, [x0], 8; b back.
	smash = words(0xd10103e0, 0xf800841f, 0x17ffffff)
	// Jump to a.
	jump = words(0xd61f0000)
	// Round toward zero: mov x0, 0xc00000; msr fpcr, x0.
	setRounding = words(0xd2a01800, 0xd51b4400, ret)
)

func either(signalled, polling []byte) []byte {
	if CatchesFaults {
		return signalled
	}
	return polling
}

func words(instructions ...uint32) (text []byte) {
	for _, i := range instructions {
		text = binary.LittleEndian.AppendUint32(text, i)
	}
	return text
}
