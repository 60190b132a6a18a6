#include "textflag.h"

TEXT ·get(SB), NOSPLIT, $0-4
	MRS  FPCR, R0
	MOVW R0, ret+0(FP)
	RET

TEXT ·set(SB), NOSPLIT, $0-4
	MOVWU m+0(FP), R0
	MSR   R0, FPCR
	RET
