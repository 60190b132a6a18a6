//go:build !ios

#include "textflag.h"

// Go code cannot take the address of a function of a library, but can that of a jump to it.

TEXT writeProtect<>(SB), NOSPLIT|NOFRAME, $0-0
	JMP clove_write_protect(SB)

DATA ·writeProtectAddress(SB)/8, $writeProtect<>(SB)
GLOBL ·writeProtectAddress(SB), RODATA, $8

TEXT invalidate<>(SB), NOSPLIT|NOFRAME, $0-0
	JMP clove_invalidate(SB)

DATA ·invalidateAddress(SB)/8, $invalidate<>(SB)
GLOBL ·invalidateAddress(SB), RODATA, $8
