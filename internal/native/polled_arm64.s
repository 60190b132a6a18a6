//go:build (darwin && !ios) || (linux && likemacos)

#include "go_asm.h"
#include "textflag.h"

// Under this name vet does not take restoring the frame pointer for clobbering it.
#define FRAME R29

// These do an operation for each pair of registers, with its distance from R16. None names R18, which
// is the system's, or R28, which is Go's.
#define EACH_KEPT(pair) \
	pair(R19, R20, 0); pair(R21, R22, 16); pair(R23, R24, 32); pair(R25, R26, 48); pair(R27, R30, 64)
#define EACH_KEPT_FLOAT(pair) \
	pair(F8, F9, 80); pair(F10, F11, 96); pair(F12, F13, 112); pair(F14, F15, 128)
#define KEPT_BYTES 144
#define EACH_SCRATCH(pair) \
	pair(R0, R1, 80); pair(R2, R3, 96); pair(R4, R5, 112); pair(R6, R7, 128); \
	pair(R8, R9, 144); pair(R10, R11, 160); pair(R12, R13, 176); pair(R14, R15, 192)
#define SAVE(a, b, at) STP (a, b), at(R16)
#define LOAD(a, b, at) LDP at(R16), (a, b)
#define SAVE_FLOAT(a, b, at) FSTPD (a, b), at(R16)
#define LOAD_FLOAT(a, b, at) FLDPD at(R16), (a, b)

// This steps R16 along.
#define EACH_VECTOR(four) \
	four(V0.B16, V1.B16, V2.B16, V3.B16); four(V4.B16, V5.B16, V6.B16, V7.B16); \
	four(V8.B16, V9.B16, V10.B16, V11.B16); four(V12.B16, V13.B16, V14.B16, V15.B16); \
	four(V16.B16, V17.B16, V18.B16, V19.B16); four(V20.B16, V21.B16, V22.B16, V23.B16); \
	four(V24.B16, V25.B16, V26.B16, V27.B16); four(V28.B16, V29.B16, V30.B16, V31.B16)
#define SAVE_VECTORS(a, b, c, d) VST1.P [a, b, c, d], 64(R16)
#define LOAD_VECTORS(a, b, c, d) VLD1.P 64(R16), [a, b, c, d]

// enter is a C function of a *Thread.
TEXT enter<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD R0, R17
	MOVD RSP, R16
	SUB  $KEPT_BYTES, R16
	MOVD R16, RSP
	EACH_KEPT(SAVE)
	EACH_KEPT_FLOAT(SAVE_FLOAT)
	MRS  FPCR, R1
	STP  (R16, R1), Thread_saved(R17)
	ADD  $Thread_anchor, R17, R1
	STP  (FRAME, R30), (R1)
	MOVD R1, FRAME
	MSR  ZR, FPCR
	ISB  $15 // another core may have written the code
	MOVD Thread_cause(R17), R1
	CBNZ R1, resume
	LDP  Thread_a(R17), (R0, R1)
	MOVD Thread_c(R17), R2
	MOVD Thread_top(R17), R4
	MOVD R4, RSP
	MOVD Thread_entry(R17), R4
	WORD $0xd63f0080 // BLR R4, behind the back of the assembler, which would make a frame
	MOVD (RSP), R17
	B    leave<>(SB)

resume:
	MOVD ZR, Thread_cause(R17)
	MOVD Thread_sp(R17), R16
	MOVD R16, RSP
	ADD  $anchor_vector, FRAME, R16
	EACH_VECTOR(LOAD_VECTORS)
	ADD  $anchor_general, FRAME, R16
	EACH_KEPT(LOAD)
	EACH_SCRATCH(LOAD)
	RET

// leave returns from enter, given the thread in R17.
TEXT leave<>(SB), NOSPLIT|NOFRAME, $0-0
	LDP  Thread_saved(R17), (R16, R1)
	MSR  R1, FPCR
	MOVD Thread_anchor(R17), FRAME
	EACH_KEPT(LOAD)
	EACH_KEPT_FLOAT(LOAD_FLOAT)
	ADD  $KEPT_BYTES, R16
	MOVD R16, RSP
	RET

// abandon leaves the code with the cause in R0, at the address in R30.
TEXT abandon<>(SB), NOSPLIT|NOFRAME, $0-0
	SUB  $Thread_anchor, FRAME, R17
	MOVD R0, Thread_cause(R17)
	MOVD R30, Thread_pc(R17)
	MOVD RSP, R0
	MOVD R0, Thread_sp(R17)
	B    leave<>(SB)

TEXT poll<>(SB), NOSPLIT|NOFRAME, $0-0
	ADD  $anchor_general, FRAME, R16
	EACH_KEPT(SAVE)
	EACH_SCRATCH(SAVE)
	ADD  $anchor_vector, FRAME, R16
	EACH_VECTOR(SAVE_VECTORS)
	MOVD $const_suspended, R0
	B    abandon<>(SB)

TEXT trap<>(SB), NOSPLIT|NOFRAME, $0-0
	SUB  $const_trapBytes, R30
	MOVD $const_trapped, R0
	B    abandon<>(SB)

#define EXPORT(variable, function) \
DATA variable(SB)/8, $function(SB); \
GLOBL variable(SB), NOPTR, $8

EXPORT(·enterAddress, enter<>)
EXPORT(·pollAddress, poll<>)
EXPORT(·trapAddress, trap<>)
