//go:build linux

#include "textflag.h"

GLOBL ·runScript(SB), NOPTR, $8
DATA ·runScript(SB)/8, $run<>(SB)

// int32_t run(const uintptr_t *script), in the System V convention.
TEXT run<>(SB), NOSPLIT|NOFRAME, $0-0
	ADJSP $40
	MOVQ  BX, 32(SP)
	MOVQ  DI, BX

next:
	MOVQ  0(BX), AX
	TESTQ AX, AX
	JZ    done
	MOVQ  8(BX), R10
	MOVQ  16(BX), DI
	MOVQ  24(BX), SI
	CMPQ  R10, $2
	JEQ   call
	MOVQ  32(BX), DX
	MOVQ  40(BX), CX
	CMPQ  R10, $4
	JEQ   call
	MOVQ  48(BX), R8
	MOVQ  56(BX), R9
	MOVQ  64(BX), R11
	MOVQ  R11, 0(SP)
	MOVQ  72(BX), R11
	MOVQ  R11, 8(SP)
	MOVQ  80(BX), R11
	MOVQ  R11, 16(SP)

call:
	LEAQ  16(BX)(R10*8), BX
	CALL  AX
	TESTL AX, AX
	JZ    next

done:
	MOVQ  32(SP), BX
	ADJSP $-40
	RET
