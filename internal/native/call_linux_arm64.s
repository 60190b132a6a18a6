//go:build !likemacos

#include "go_asm.h"
#include "textflag.h"

#define SYS_futex 98
#define SYS_tkill 130
#define SYS_rt_sigaction 134
#define SYS_gettid 178

// In a ucontext_t.
#define CONTEXT_LINK 424
#define CONTEXT_SP 432
#define CONTEXT_PC 440

// Under this name vet does not take restoring the frame pointer for clobbering it.
#define FRAME R29

// func enter(t *Thread)
TEXT ·enter(SB), NOSPLIT|NOFRAME, $0-8
	MOVD t+0(FP), R3
	MOVD Thread_stop(R3), R4
	CBZ  R4, unwatched // only Interrupt needs the id
	MOVD $SYS_gettid, R8
	SVC
	MOVD R0, Thread_id(R3)

unwatched:
	MOVD RSP, R4
	MRS  FPCR, R5
	STP  (R4, R5), (Thread_saved+0)(R3)
	STP  (FRAME, R30), (Thread_saved+16)(R3)
	MSR  ZR, FPCR
	ISB  $15 // another core may have written the code
	LDP  Thread_a(R3), (R0, R1)
	MOVD Thread_c(R3), R2
	MOVD Thread_top(R3), R4
	MOVD R4, RSP
	MOVD Thread_entry(R3), R4
	WORD $0xd63f0080 // BLR R4, behind the back of the assembler, which would make a frame
	B    leave<>(SB)

// leave returns from enter, given only a stack pointer at the top of a thread's stack.
TEXT leave<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD (RSP), R3
	LDP  (Thread_saved+0)(R3), (R4, R5)
	MOVD R4, RSP
	LDP  (Thread_saved+16)(R3), (FRAME, R30)
	MSR  R5, FPCR
	MOVD ZR, Thread_id(R3)
	RET

// func outerFrame() uint64
TEXT ·outerFrame(SB), NOSPLIT|NOFRAME, $0-8
	MOVD (FRAME), R0
	MOVD R0, ret+0(FP)
	RET

TEXT ·machineCode(SB), NOSPLIT|NOFRAME, $0-0
	RET

// handle is a C function of (signal, info, context), with its door's number in R9. It avoids the
// forms for which the assembler would use R27, which C expects to be kept.
TEXT handle<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVWU R0, R0
	MOVD  $·threads(SB), R10
	LDAR  (R10), R11

find:
	CBZ  R11, classify
	ADD  $Thread_extent, R11, R12
	LDAR (R12), R12
	MOVD CONTEXT_SP(R2), R13
	MOVD Thread_bottom(R11), R14
	SUB  R14, R13
	CMP  R12, R13
	BLO  classify
	MOVD Thread_next(R11), R11
	B    find

classify:
	// R11 is the thread whose stack was in use, or nil.
	CMP   $const_profileSignal, R0
	BEQ   sample
	MOVW  signalInfo_code(R1), R12
	CMN   $(-const_queuedSignal), R12
	BNE   fault
	MOVD  signalInfo_value(R1), R12
	CMP   R10, R12
	BNE   pass
	CBZ   R11, done
	MOVD  Thread_cause(R11), R12
	CBNZ  R12, done // already on its way out
	MOVD  CONTEXT_PC(R2), R12
	MOVD  Thread_entry(R11), R13
	SUB   R13, R12
	MOVD  Thread_codeBytes(R11), R13
	CMP   R13, R12
	BHS   done // perhaps in a handler of the host's, which must end first
	MOVD  Thread_stop(R11), R12
	CBZ   R12, done
	MOVWU (R12), R12
	CBZ   R12, park
	MOVD  $const_canceled, R0
	B     abandon

park:
	// The call returns at once unless the thread is paused.
	MOVD $1, R2
	MOVW R2, Thread_parked(R11)
	ADD  $Thread_paused, R11, R0
	MOVD $const_futexWait, R1
	MOVD $·parkTime(SB), R3
	MOVD $SYS_futex, R8
	SVC
	MOVW ZR, Thread_parked(R11)
	RET

sample:
	MOVD $·lastSample(SB), R12
	MOVD $const_sampled, R13
	MOVD R13, (R12)
	MOVD $·goProfiler(SB), R16
	MOVD (R16), R16
	CBNZ R11, disguise
	B    (R16)

disguise:
	// Go's functions may write the word at the stack pointer, and the one below.
	MOVD RSP, R12
	SUB  $64, R12
	MOVD R12, RSP
	STP  (R2, R30), 16(R12)
	LDP  CONTEXT_SP(R2), (R13, R14)
	STP  (R13, R14), 32(R12)
	MOVD CONTEXT_LINK(R2), R13
	MOVD R13, 48(R12)
	MOVD (Thread_saved+0)(R11), R13
	MOVD (Thread_saved+24)(R11), R15
	MOVD Thread_origin(R11), R14
	CBZ  R14, show
	LDP  Origin_sp(R14), (R13, R15)

show:
	MOVD Thread_function(R11), R14
	CBNZ R14, named
	MOVD $·machineCode(SB), R14

named:
	STP  (R13, R14), CONTEXT_SP(R2)
	MOVD R15, CONTEXT_LINK(R2)
	WORD $0xd63f0200 // BLR R16
	MOVD RSP, R12
	LDP  16(R12), (R2, R30)
	LDP  32(R12), (R13, R14)
	STP  (R13, R14), CONTEXT_SP(R2)
	MOVD 48(R12), R13
	MOVD R13, CONTEXT_LINK(R2)
	ADD  $64, R12
	MOVD R12, RSP
	RET

fault:
	CMP  $0, R12
	BLE  pass // sent by kill
	CBNZ R11, abandon
	MOVD CONTEXT_PC(R2), R12
	MOVD $·goText(SB), R13
	LDP  (R13), (R13, R14)
	CMP  R13, R12
	BLO  pass
	CMP  R14, R12
	BHS  pass
	MOVD $·goHandler(SB), R16
	MOVD (R16), R16
	CBZ  R16, pass
	B    (R16)

abandon:
	MOVD R0, Thread_cause(R11)
	MOVD CONTEXT_PC(R2), R12
	MOVD R12, Thread_pc(R11)
	MOVD CONTEXT_SP(R2), R12
	MOVD R12, Thread_sp(R11)
	MOVD CONTEXT_LINK(R2), R12
	MOVD R12, Thread_link(R11)
	MOVD signalInfo_address(R1), R12
	MOVD R12, Thread_address(R11)
	MOVD Thread_top(R11), R12
	MOVD R12, CONTEXT_SP(R2)
	MOVD $leave<>(SB), R12
	MOVD R12, CONTEXT_PC(R2)

done:
	RET

pass:
	ADD  R9<<4, R0, R9
	MOVD $displacedAction__size, R10
	MOVD $·displaced(SB), R11
	MADD R9, R11, R10, R9
	MOVD action_handler(R9), R16
	CMP  $const_ignoreHandler, R16
	BLO  unhandled
	BEQ  ignored
	MOVD action_flags(R9), R10
	TBZ  $const_resetBit, R10, handled
	ADD  $displacedAction_spent, R9
	MOVD $1, R10

spend:
	LDAXR (R9), R11
	STLXR R10, (R9), R12
	CBNZ  R12, spend
	CBNZ  R11, unhandled

handled:
	B (R16)

ignored:
	// Only what was sent by kill can be.
	MOVW signalInfo_code(R1), R12
	CMP  $0, R12
	BLE  done

unhandled:
	// Bring back SIG_DFL, and raise the signal again.
	MOVD R0, R10
	MOVD $noAction<>(SB), R1
	MOVD $0, R2
	MOVD $8, R3
	MOVD $SYS_rt_sigaction, R8
	SVC
	MOVD $SYS_gettid, R8
	SVC
	MOVD R10, R1
	MOVD $SYS_tkill, R8
	SVC
	RET

#define DOOR(name, n) \
TEXT name(SB), NOSPLIT|NOFRAME, $0-0; \
	MOVD $n, R9; \
	B    handle<>(SB); \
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

DATA ·goText+0(SB)/8, $runtime·text(SB)
DATA ·goText+8(SB)/8, $runtime·etext(SB)
GLOBL ·goText(SB), NOPTR, $16

// All zeros, which is SIG_DFL.
GLOBL noAction<>(SB), NOPTR, $action__size
