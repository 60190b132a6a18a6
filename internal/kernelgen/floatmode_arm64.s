#include "textflag.h"

TEXT ·swapFloatControl(SB), NOSPLIT, $0-12
	MOVWU control+0(FP), R0
	MRS   FPCR, R1
	MSR   R0, FPCR
	MOVW  R1, ret+8(FP)
	RET
