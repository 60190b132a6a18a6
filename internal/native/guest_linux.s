//go:build amd64 || (arm64 && !likemacos)

#include "go_asm.h"

// Go rounds a stack up to a power of two, so a frame of handlerRoom leaves as much again for calls.
TEXT ·GrowStack(SB), 0, $const_handlerRoom-0
	RET
