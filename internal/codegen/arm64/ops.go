package arm64

// Bits that pick a variant.
const (
	sf       = 1 << 31 // of a general instruction: 64 bits
	upper    = 1 << 30 // of one that widens or narrows: the upper half
	unsigned = 1 << 29 // of many on vectors
	wide     = 1 << 22 // of one on floats, or on lanes of 32 bits: 64 bits
)

// Macros have the words that are permanently undefined.
const (
	opAtomic = iota + 1 // by the instruction in Imm, from the old value and A
	opCmpXchg
	opJunk
	opPoll
	opCallTrap
)

// The conditions.
const (
	ccEQ, ccNE, ccHS, ccLO, ccMI, ccHI, ccLS, ccGE, ccLT, ccGT, ccLE uint8 = 0, 1, 2, 3, 4, 8, 9, 10, 11, 12, 13
)

// General instructions, for 32 bits.
const (
	opAdd    = 0x0b000000
	opSub    = 0x4b000000
	opCmp    = 0x6b000000 | zr
	opAddI   = 0x11000000
	opSubI   = 0x51000000
	opCmpI   = 0x71000000 | zr
	opCmnI   = 0x31000000 | zr
	opAddSP  = 0x8b206000 // the extended form, which takes the stack pointer
	opAnd    = 0x0a000000
	opOrr    = 0x2a000000
	opEor    = 0x4a000000
	opMov    = opOrr | zr<<5 // of B
	opBic    = 0x0a200000
	opMvn    = 0x2a200000 | zr<<5
	toBitImm = 0x0a000000 ^ 0x12000000 // turns and, orr and eor into their forms with an immediate
	opMadd   = 0x1b000000
	opMsub   = 0x1b008000
	opSmulh  = 0x9b407c00
	opUmulh  = 0x9bc07c00
	opUdiv   = 0x1ac00800
	opSdiv   = 0x1ac00c00
	opLslv   = 0x1ac02000
	opLsrv   = 0x1ac02400
	opAsrv   = 0x1ac02800
	opRbit   = 0x5ac00000
	opClz    = 0x5ac01000
	opSbfm   = 0x13000000
	opUbfm   = 0x53000000
	opExtr   = 0x13800000
	opCsel   = 0x1a800000
	opCsinc  = 0x1a800400
	opMovn   = 0x12800000
	opMovz   = 0x52800000
	opMovk   = 0x72800000
	opAdr    = 0x10000000
	opB      = 0x14000000
	opBl     = 0x94000000
	opBcond  = 0x54000000
	opBlr    = 0xd63f0000
	opCbz    = 0x34000000
	opCbnz   = 0x35000000
	opRet    = 0xd65f03c0
	opNop    = 0xd503201f
	opDmb    = 0xd5033bbf
	opUdf    = 0
	opLdaxr  = 0x085ffc00 // the top two bits of these two are the logarithm of the size
	opStlxr  = 0x0800fc00
)

// Loads and stores with an unsigned offset. The size goes in bits 30 and 31.
const (
	opStr   = 0x39000000
	opLdr   = 0x39400000
	opLdrs  = 0x39c00000 // sign-extending to 32 bits
	opPrfm  = 0xf9800000 // of 8 bytes; register 0 says "for a load, into the first cache"
	simd    = 1 << 26
	simd128 = simd | 1<<23
)

// Scalar floating point, for F32.
const (
	fAdd     = 0x1e202800
	fSub     = 0x1e203800
	fMul     = 0x1e200800
	fDiv     = 0x1e201800
	fMadd    = 0x1f000000 // bit 15 negates the product, and bit 21 the whole
	fAbs     = 0x1e20c000
	fNeg     = 0x1e214000
	fSqrt    = 0x1e21c000
	fRintn   = 0x1e244000
	fRintp   = 0x1e24c000
	fRintm   = 0x1e254000
	fRintz   = 0x1e25c000
	fCmp     = 0x1e202000
	fCsel    = 0x1e200c00
	fCvtDS   = 0x1e22c000 // to F64 from F32
	fCvtSD   = 0x1e624000
	fCvtSH   = 0x1ee24000
	fCvtHS   = 0x1e23c000
	fScvtf   = 0x1e220000 // bit 16 makes these two unsigned
	fCvtzs   = 0x1e380000
	fMovTo   = 0x1e270000 // from a general register
	fMovFrom = 0x1e260000
)

// Vector instructions, for four lanes of 32 bits.
const (
	vAdd    = 0x4ea08400
	vSub    = 0x6ea08400
	vMul    = 0x4ea09c00
	vSdot   = 0x4e809400
	vSmull  = 0x0ea0c000
	vSmin   = 0x4ea06c00
	vSmax   = 0x4ea06400
	vUmaxp  = 0x6ea0a400
	vUminp  = 0x6ea0ac00
	vAbs    = 0x4ea0b800
	vNeg    = 0x6ea0b800
	vClz    = 0x6ea04800
	vSshl   = 0x4ea04400
	vCmeq   = 0x6ea08c00
	vCmgt   = 0x4ea03400
	vCmge   = 0x4ea03c00
	vAddv   = 0x4eb1b800
	vAnd    = 0x4e201c00
	vBic    = 0x4e601c00
	vOrr    = 0x4ea01c00
	vEor    = 0x6e201c00
	vNot    = 0x6e205800
	vBsl    = 0x6e601c00
	vBit    = 0x6ea01c00
	vBif    = 0x6ee01c00
	vCnt    = 0x4e205800
	vUaddlp = 0x6e202800 // from bytes; the size goes in bits 22 and 23
	vAddv8  = 0x0e31b800
	vShl    = 0x4f005400 // these four have the lane's width and the count in bits 16 to 22
	vSshr   = 0x4f000400
	vSri    = 0x6f004400
	vSshll  = 0x0f00a400
	vXtn    = 0x0e212800 // to bytes; the size goes in bits 22 and 23
	vSqxtun = 0x2e212800 // likewise
	vSqxtn  = 0x0ea14800
	vZero   = 0x6f00e400
	vOnes   = 0x6f07e7e0

	vFadd   = 0x4e20d400
	vFsub   = 0x4ea0d400
	vFmul   = 0x6e20dc00
	vFdiv   = 0x6e20fc00
	vFmla   = 0x4e20cc00
	vFmls   = 0x4ea0cc00
	vFmulBy = 0x4f809000 // these three by B's lowest lane
	vFmlaBy = 0x4f801000
	vFmlsBy = 0x4f805000
	vFabs   = 0x4ea0f800
	vFneg   = 0x6ea0f800
	vFsqrt  = 0x6ea1f800
	vFrintn = 0x4e218800
	vFrintp = 0x4ea18800
	vFrintm = 0x4e219800
	vFrintz = 0x4ea19800
	vFcmeq  = 0x4e20e400
	vFcmgt  = 0x6ea0e400
	vFcmge  = 0x6e20e400
	vScvtf  = 0x4e21d800
	vFcvtzs = 0x4ea1b800
	vFcvtl  = 0x0e217800 // from F16, or if wide from F32
	vFcvtn  = 0x0e216800

	vDup    = 0x4e000400 // these six name a lane in bits 16 to 20
	vDupReg = 0x4e000c00
	vDupOne = 0x5e000400
	vIns    = 0x6e000400
	vInsReg = 0x4e001c00
	vUmov   = 0x0e003c00
	vUzp1   = 0x4e801800
	vTrn1   = 0x4e802800
	vZip1   = 0x4e803800
	vSecond = 1 << 14 // makes those three uzp2, trn2 and zip2
	vRev64  = 0x4ea00800
	vExt    = 0x6e000000
	vTbl    = 0x4e000000
	vTbx    = 0x4e001000
)
