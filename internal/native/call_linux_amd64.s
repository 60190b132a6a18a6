#include "go_asm.h"
#include "textflag.h"

#define SYS_rt_sigaction 13
#define SYS_rt_sigreturn 15
#define SYS_gettid 186
#define SYS_tkill 200
#define SYS_futex 202

// In a ucontext_t.
#define CONTEXT_SP 160
#define CONTEXT_PC 168

// Under this name vet does not take restoring the frame pointer for clobbering it.
#define FRAME BP

DATA defaultMode<>(SB)/4, $0x1f80
GLOBL defaultMode<>(SB), RODATA|NOPTR, $4

// func enter(t *Thread)
TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ    t+0(FP), BX
	CMPQ    Thread_stop(BX), $0
	JEQ     unwatched // only Interrupt needs the id
	MOVL    $SYS_gettid, AX
	SYSCALL
	MOVQ    AX, Thread_id(BX)

unwatched:
	MOVQ    SP, (Thread_saved+0)(BX)
	MOVQ    FRAME, (Thread_saved+8)(BX)
	STMXCSR (Thread_saved+16)(BX)
	LDMXCSR defaultMode<>(SB)
	MOVQ    Thread_a(BX), DI
	MOVQ    Thread_b(BX), SI
	MOVQ    Thread_c(BX), DX
	MOVQ    Thread_top(BX), SP
	CALL    Thread_entry(BX)
	JMP     leave<>(SB)

// leave returns from enter, given only a stack pointer at the top of a thread's stack.
TEXT leave<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ    (SP), BX
	MOVQ    (Thread_saved+0)(BX), SP
	MOVQ    (Thread_saved+8)(BX), FRAME
	LDMXCSR (Thread_saved+16)(BX)
	MOVQ    $0, Thread_id(BX)
	VZEROUPPER
	RET

// func outerFrame() uint64
TEXT ·outerFrame(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ (FRAME), AX
	MOVQ AX, ret+0(FP)
	RET

TEXT ·machineCode(SB), NOSPLIT|NOFRAME, $0-0
	RET

// handle is a C function of (signal, info, context), with its door's number in R8.
TEXT handle<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVL DI, DI
	LEAQ ·threads(SB), R9
	MOVQ (R9), R10

find:
	TESTQ R10, R10
	JZ    classify
	MOVQ  Thread_extent(R10), R11
	MOVQ  CONTEXT_SP(DX), AX
	SUBQ  Thread_bottom(R10), AX
	CMPQ  AX, R11
	JCS   classify
	MOVQ  Thread_next(R10), R10
	JMP   find

classify:
	// R10 is the thread whose stack was in use, or nil.
	CMPL DI, $const_profileSignal
	JEQ  sample
	CMPL signalInfo_code(SI), $const_queuedSignal
	JNE  fault
	CMPQ signalInfo_value(SI), R9
	JNE  pass
	TESTQ R10, R10
	JZ   done
	CMPQ Thread_cause(R10), $0
	JNE  done // already on its way out
	MOVQ CONTEXT_PC(DX), AX
	SUBQ Thread_entry(R10), AX
	CMPQ AX, Thread_codeBytes(R10)
	JCC  done // perhaps in a handler of the host's, which must end first
	MOVQ Thread_stop(R10), AX
	TESTQ AX, AX
	JZ   done
	CMPL (AX), $0
	JEQ  park
	MOVL $const_canceled, DI
	JMP  abandon

park:
	// The call returns at once unless the thread is paused.
	MOVQ R10, R9
	MOVL $1, Thread_parked(R9)
	LEAQ Thread_paused(R9), DI
	MOVL $const_futexWait, SI
	MOVL $1, DX
	LEAQ ·parkTime(SB), R10
	MOVL $SYS_futex, AX
	SYSCALL
	MOVL $0, Thread_parked(R9)
	RET

sample:
	MOVQ  $const_sampled, ·lastSample(SB)
	MOVQ  ·goProfiler(SB), R11
	TESTQ R10, R10
	JNZ   disguise
	JMP   R11

disguise:
	PUSHQ DX
	PUSHQ CONTEXT_SP(DX)
	PUSHQ CONTEXT_PC(DX)
	MOVQ  (Thread_saved+0)(R10), AX
	MOVQ  Thread_origin(R10), CX
	TESTQ CX, CX
	JZ    show
	MOVQ  Origin_sp(CX), AX

show:
	MOVQ  AX, CONTEXT_SP(DX)
	LEAQ  ·machineCode(SB), CX
	MOVQ  Thread_function(R10), AX
	TESTQ AX, AX
	CMOVQEQ CX, AX
	MOVQ  AX, CONTEXT_PC(DX)
	CALL  R11
	POPQ  AX
	POPQ  CX
	POPQ  DX
	MOVQ  AX, CONTEXT_PC(DX)
	MOVQ  CX, CONTEXT_SP(DX)
	RET

fault:
	CMPL  signalInfo_code(SI), $0
	JLE   pass // sent by kill
	TESTQ R10, R10
	JNZ   abandon
	MOVQ  CONTEXT_PC(DX), AX
	CMPQ  AX, ·goText+0(SB)
	JCS   pass
	CMPQ  AX, ·goText+8(SB)
	JCC   pass
	MOVQ  ·goHandler(SB), AX
	TESTQ AX, AX
	JZ    pass
	JMP   AX

abandon:
	MOVQ DI, Thread_cause(R10)
	MOVQ CONTEXT_PC(DX), AX
	MOVQ AX, Thread_pc(R10)
	MOVQ CONTEXT_SP(DX), AX
	MOVQ AX, Thread_sp(R10)
	MOVQ signalInfo_address(SI), AX
	MOVQ AX, Thread_address(R10)
	MOVQ Thread_top(R10), AX
	MOVQ AX, CONTEXT_SP(DX)
	LEAQ leave<>(SB), AX
	MOVQ AX, CONTEXT_PC(DX)

done:
	RET

pass:
	SHLQ  $4, R8
	ADDQ  DI, R8
	IMULQ $displacedAction__size, R8
	LEAQ  ·displaced(SB), AX
	ADDQ  AX, R8
	MOVQ  action_handler(R8), AX
	CMPQ  AX, $const_ignoreHandler
	JCS   unhandled
	JEQ   ignored
	BTQ   $const_resetBit, action_flags(R8)
	JCC   handled
	MOVL  $1, CX
	XCHGQ CX, displacedAction_spent(R8)
	TESTQ CX, CX
	JNZ   unhandled

handled:
	JMP AX

ignored:
	// Only what was sent by kill can be.
	CMPL signalInfo_code(SI), $0
	JLE  done

unhandled:
	// Bring back SIG_DFL, and raise the signal again.
	LEAQ noAction<>(SB), SI
	XORL DX, DX
	MOVL $8, R10
	MOVL $SYS_rt_sigaction, AX
	SYSCALL
	MOVL $SYS_gettid, AX
	SYSCALL
	MOVQ DI, SI
	MOVQ AX, DI
	MOVL $SYS_tkill, AX
	SYSCALL
	RET

#define DOOR(name, n) \
TEXT name(SB), NOSPLIT|NOFRAME, $0-0; \
	MOVL $n, R8; \
	JMP  handle<>(SB); \
	DATA ·doors+(8*n)(SB)/8, $name(SB)

DOOR(door0<>, 0)
DOOR(door1<>, 1)
DOOR(door2<>, 2)
DOOR(door3<>, 3)
DOOR(door4<>, 4)
DOOR(door5<>, 5)
DOOR(door6<>, 6)
DOOR(door7<>, 7)
GLOBL ·doors(SB), NOPTR, $(8*const_numDoors)

TEXT sigreturn<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ $SYS_rt_sigreturn, AX
	SYSCALL
	INT  $3

DATA ·restorer(SB)/8, $sigreturn<>(SB)
GLOBL ·restorer(SB), NOPTR, $8

DATA ·goText+0(SB)/8, $runtime·text(SB)
DATA ·goText+8(SB)/8, $runtime·etext(SB)
GLOBL ·goText(SB), NOPTR, $16

// All zeros, which is SIG_DFL.
GLOBL noAction<>(SB), NOPTR, $action__size
