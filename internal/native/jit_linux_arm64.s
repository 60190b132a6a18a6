//go:build likemacos

#include "textflag.h"

// func jumpTo(function uintptr, t *Thread)
TEXT ·jumpTo(SB), NOSPLIT|NOFRAME, $0-16
	MOVD function+0(FP), R1
	MOVD t+8(FP), R0
	B    (R1)
