#include "textflag.h"

// func streamRows(dst, src unsafe.Pointer, srcPitch, width, count uintptr)
TEXT ·streamRows(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ srcPitch+16(FP), R8
	MOVQ width+24(FP), R9
	MOVQ count+32(FP), R10

row:
	XORL AX, AX

piece:
	MOVOU  (SI)(AX*1), X0
	MOVNTO X0, (DI)(AX*1)
	ADDQ   $16, AX
	CMPQ   AX, R9
	JCS    piece
	ADDQ   R8, SI
	ADDQ   R9, DI
	DECQ   R10
	JNZ    row
	SFENCE
	RET

// func prefetch(first, pitch, count uintptr)
TEXT ·prefetch(SB), NOSPLIT, $0-24
	MOVQ first+0(FP), SI
	MOVQ pitch+8(FP), DX
	MOVQ count+16(FP), CX

line:
	PREFETCHT2 (SI)
	ADDQ       DX, SI
	DECQ       CX
	JNZ        line
	RET
