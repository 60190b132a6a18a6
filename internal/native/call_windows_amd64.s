#include "go_asm.h"
#include "textflag.h"

#define THREAD_ID 0x48(GS)
#define RECORD_ADDRESS 40 // in an EXCEPTION_RECORD
#define CONTINUE_EXECUTION -1
#define CONTINUE_SEARCH 0

// EACH_KEPT does an operation for each register that a C function keeps, with its place in a frame.
#define EACH_KEPT(word, vector) \
	word(BX, 0); word(BP, 8); word(SI, 16); word(DI, 24); \
	word(R12, 32); word(R13, 40); word(R14, 48); word(R15, 56); \
	vector(X6, 64); vector(X7, 80); vector(X8, 96); vector(X9, 112); vector(X10, 128); \
	vector(X11, 144); vector(X12, 160); vector(X13, 176); vector(X14, 192); vector(X15, 208)
#define KEPT_BYTES 224
#define SAVE_WORD(r, at) MOVQ r, at(R8)
#define SAVE_VECTOR(r, at) MOVUPS r, at(R8)
#define LOAD_WORD(r, at) MOVQ at(R8), r
#define LOAD_VECTOR(r, at) MOVUPS at(R8), r

DATA defaultMode<>(SB)/4, $0x1f80
GLOBL defaultMode<>(SB), RODATA|NOPTR, $4

// enter is a C function of a *Thread.
TEXT enter<>(SB), NOSPLIT|NOFRAME, $0-0
	LEAQ    -KEPT_BYTES(SP), R8
	MOVQ    R8, SP
	EACH_KEPT(SAVE_WORD, SAVE_VECTOR)
	MOVQ    R8, (Thread_saved+0)(CX)
	STMXCSR (Thread_saved+8)(CX)
	LDMXCSR defaultMode<>(SB)
	MOVQ    THREAD_ID, AX
	MOVQ    AX, Thread_id(CX)
	MOVQ    Thread_a(CX), DI
	MOVQ    Thread_b(CX), SI
	MOVQ    Thread_c(CX), DX
	MOVQ    Thread_top(CX), SP
	CALL    Thread_entry(CX)
	JMP     leave<>(SB)

// leave returns from enter, given only a stack pointer at the top of a thread's stack.
TEXT leave<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ    (SP), CX
	MOVQ    (Thread_saved+0)(CX), R8
	MOVQ    R8, SP
	LDMXCSR (Thread_saved+8)(CX)
	VZEROUPPER
	EACH_KEPT(LOAD_WORD, LOAD_VECTOR)
	LEAQ    KEPT_BYTES(R8), SP
	XORL    DX, DX

release:
	MOVQ     THREAD_ID, AX
	LOCK
	CMPXCHGQ DX, Thread_id(CX)
	JNE      release
	RET

// handle is a vectored exception handler.
TEXT handle<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ 8(CX), DX
	MOVQ 0(CX), CX
	MOVQ ·threads(SB), R10

find:
	TESTQ R10, R10
	JZ    pass
	MOVQ  Thread_extent(R10), R11
	MOVQ  registers_sp(DX), AX
	SUBQ  Thread_bottom(R10), AX
	CMPQ  AX, R11
	JCS   abandon
	MOVQ  Thread_next(R10), R10
	JMP   find

abandon:
	MOVL (CX), AX
	MOVQ AX, Thread_cause(R10)
	MOVQ registers_pc(DX), AX
	MOVQ AX, Thread_pc(R10)
	MOVQ registers_sp(DX), AX
	MOVQ AX, Thread_sp(R10)
	MOVQ RECORD_ADDRESS(CX), AX
	MOVQ AX, Thread_address(R10)
	MOVQ Thread_top(R10), AX
	MOVQ AX, registers_sp(DX)
	LEAQ leave<>(SB), AX
	MOVQ AX, registers_pc(DX)
	MOVL $CONTINUE_EXECUTION, AX
	RET

pass:
	MOVL $CONTINUE_SEARCH, AX
	RET

// carryOn is a vectored continue handler, which is the last for an exception that handle took.
TEXT carryOn<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ    8(CX), DX
	LEAQ    leave<>(SB), CX
	MOVL    $CONTINUE_SEARCH, AX
	MOVL    $CONTINUE_EXECUTION, R8
	CMPQ    CX, registers_pc(DX)
	CMOVLEQ R8, AX
	RET

#define EXPORT(variable, function) \
DATA variable(SB)/8, $function(SB); \
GLOBL variable(SB), NOPTR, $8

EXPORT(·enterAddress, enter<>)
EXPORT(·leaveAddress, leave<>)
EXPORT(·handleAddress, handle<>)
EXPORT(·continueAddress, carryOn<>)
