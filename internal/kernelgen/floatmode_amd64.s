#include "textflag.h"

TEXT ·swapFloatControl(SB), NOSPLIT, $0-12
	STMXCSR ret+8(FP)
	LDMXCSR control+0(FP)
	RET
