package amd64

// An opcode carries all that the encoder needs to know, so that there is no table to build or consult.
type opcode = uint32

// The fields of an opcode above its last byte.
const (
	map0F opcode = 1 << 8
	map38 opcode = 2 << 8
	map3A opcode = 3 << 8
	p66   opcode = 1 << 10
	pF3   opcode = 2 << 10
	pF2   opcode = 3 << 10

	w1    opcode = 1 << 12 // in VEX and EVEX
	lanes opcode = 1 << 13 // W in EVEX only, where it means 64-bit lanes

	digit opcode = 1 << 17 // the reg field extends the opcode, with the three bits below this one
	imm8  opcode = 1 << 18

	// What a memory operand covers, if it is not the whole vector.
	half    opcode = 1 << 19
	quarter opcode = 2 << 19
	single  opcode = 3 << 19 // one lane
	oneByte opcode = 4 << 19
	oneWord opcode = 5 << 19
	bytes16 opcode = 6 << 19
	bytes32 opcode = 7 << 19

	bcast    opcode = 1 << 22 // or one lane, for all
	evex     opcode = 1 << 23 // there is no VEX form
	commutes opcode = 1 << 24
	stores   opcode = 1 << 25 // the r/m field is the destination
	legacy   opcode = 1 << 26 // no VEX: the size picks the prefixes
	bmi      opcode = 1 << 27 // VEX on general registers: the size picks W

	// Families whose operands can change places if the instruction changes to match.
	fused   opcode = 1 << 28
	ternary opcode = 2 << 28
	fcmp    opcode = 3 << 28
	icmp    opcode = 4 << 28
	cmov    opcode = 5 << 28
	permT2  opcode = 6 << 28
	macro   opcode = 7 << 28 // several instructions

	mapField    opcode = 3 << 8
	prefixField opcode = 3 << 10
	extentField opcode = 7 << 19
	familyField opcode = 7 << 28
)

// General instructions. The arithmetic ones are "op r, r/m"; their opcode's bits 3 to 5 are the digit
// of the form with an immediate.
const (
	opAdd    = legacy | 0x03 | commutes
	opOr     = legacy | 0x0b | commutes
	opAnd    = legacy | 0x23 | commutes
	opSub    = legacy | 0x2b
	opXor    = legacy | 0x33 | commutes
	opCmp    = legacy | 0x3b
	opTest   = legacy | 0x85 | commutes
	opImul   = legacy | map0F | 0xaf | commutes
	opImulI  = legacy | 0x69
	opArithI = legacy | 0x81 | digit
	opTestI  = legacy | 0xf7 | digit
	opNot    = legacy | 0xf7 | digit | 2<<14
	opNeg    = legacy | 0xf7 | digit | 3<<14
	opMulU   = legacy | 0xf7 | digit | 4<<14
	opMulS   = legacy | 0xf7 | digit | 5<<14
	opDivU   = legacy | 0xf7 | digit | 6<<14
	opDivS   = legacy | 0xf7 | digit | 7<<14
	opShlI   = legacy | 0xc1 | digit | 4<<14 | imm8
	opShrI   = legacy | 0xc1 | digit | 5<<14 | imm8
	opSarI   = legacy | 0xc1 | digit | 7<<14 | imm8
	opMov    = legacy | 0x8b
	opStore  = legacy | 0x89 | stores
	opStore8 = legacy | 0x88 | stores | oneByte
	opStoreI = legacy | 0xc7 | digit
	opLea    = legacy | 0x8d
	opMovzx8 = legacy | map0F | 0xb6 | oneByte
	opMovzxW = legacy | map0F | 0xb7
	opMovsx8 = legacy | map0F | 0xbe | oneByte
	opMovsxW = legacy | map0F | 0xbf
	opMovsxd = legacy | 0x63
	opCmov   = legacy | map0F | 0x40 | cmov // plus the condition
	opSetcc  = legacy | map0F | 0x90 | digit | oneByte
	opPopcnt = legacy | pF3 | map0F | 0xb8
	opTzcnt  = legacy | pF3 | map0F | 0xbc
	opLzcnt  = legacy | pF3 | map0F | 0xbd
	opXchg   = legacy | 0x87
	opXadd   = legacy | map0F | 0xc1
	opCas    = legacy | map0F | 0xb1
	opAndn   = bmi | map38 | 0xf2
	opShlx   = bmi | map38 | p66 | 0xf7
	opShrx   = bmi | map38 | pF2 | 0xf7
	opSarx   = bmi | map38 | pF3 | 0xf7
	opRorx   = bmi | map3A | pF2 | 0xf0 | imm8

	opPrefetch = legacy | map0F | 0x18 | digit | 1<<14 // into every cache
)

// Macros.
const (
	opSum      = macro | iota | commutes // A + B, by add or lea
	opSumI     = macro | iota            // A + Imm
	opSet                                // 1 if the condition Imm holds, else 0
	opQuotient                           // of A and B, by the instruction in Imm; the result is in RAX
	opUpper                              // as opQuotient, for a result in RDX
	opCmpXchg                            // of A for B
	opLockAdd
	opFence
	opGather  // by the instruction in Imm
	opScatter // as opGather
)

// The conditions.
const (
	ccB, ccAE, ccE, ccNE, ccBE, ccA uint8 = 2, 3, 4, 5, 6, 7
	ccL, ccGE, ccLE, ccG            uint8 = 12, 13, 14, 15
)

// Floating-point instructions, for packed F32. The selector's float makes the other three forms.
const (
	vsqrtps    = map0F | 0x51 | bcast
	vaddps     = map0F | 0x58 | bcast | commutes
	vmulps     = map0F | 0x59 | bcast | commutes
	vsubps     = map0F | 0x5c | bcast
	vminps     = map0F | 0x5d | bcast
	vdivps     = map0F | 0x5e | bcast
	vmaxps     = map0F | 0x5f | bcast
	vcmpps     = map0F | 0xc2 | bcast | imm8 | fcmp
	vroundps   = map3A | p66 | 0x08 | bcast | imm8
	vfmadd231  = map38 | p66 | 0xb8 | bcast | fused // plus 2 to negate the addend, and 4 the product
	vrsqrt14ps = map38 | p66 | 0x4e | bcast | evex
	vucomiss   = map0F | 0x2e | single
)

// Conversions.
const (
	vcvtdq2ps   = map0F | 0x5b | bcast
	vcvtdq2pd   = map0F | pF3 | 0xe6 | half | bcast
	vcvtqq2ps   = map0F | 0x5b | lanes | bcast | evex
	vcvtqq2pd   = map0F | pF3 | 0xe6 | lanes | bcast | evex
	vcvtudq2ps  = map0F | pF2 | 0x7a | bcast | evex
	vcvtudq2pd  = map0F | pF3 | 0x7a | half | bcast | evex
	vcvtuqq2ps  = vcvtudq2ps | lanes
	vcvtuqq2pd  = map0F | pF3 | 0x7a | lanes | bcast | evex
	vcvtps2dq   = map0F | p66 | 0x5b | bcast
	vcvttps2dq  = map0F | pF3 | 0x5b | bcast
	vcvttps2qq  = map0F | p66 | 0x7a | half | bcast | evex
	vcvttpd2dq  = map0F | p66 | 0xe6 | lanes | bcast
	vcvttpd2qq  = map0F | p66 | 0x7a | lanes | bcast | evex
	vcvttps2udq = map0F | 0x78 | bcast | evex
	vcvttps2uqq = map0F | p66 | 0x78 | half | bcast | evex
	vcvttpd2udq = vcvttps2udq | lanes
	vcvttpd2uqq = map0F | p66 | 0x78 | lanes | bcast | evex
	vcvtps2pd   = map0F | 0x5a | half | bcast
	vcvtpd2ps   = map0F | p66 | 0x5a | lanes | bcast
	vcvtph2ps   = map38 | p66 | 0x13 | half
	vcvtps2ph   = map3A | p66 | 0x1d | half | imm8 | stores
	vcvtss2sd   = map0F | pF3 | 0x5a | single
	vcvtsd2ss   = map0F | pF2 | 0x5a | single | lanes
	vcvtsi2s    = map0F | 0x2a | single // these four take the float's prefix, and W for a 64-bit integer
	vcvtusi2s   = map0F | 0x7b | single | evex
	vcvtts2si   = map0F | 0x2c | single
	vcvtts2usi  = map0F | 0x78 | single | evex
)

// Integer instructions.
const (
	vpaddd     = map0F | p66 | 0xfe | bcast | commutes
	vpaddq     = map0F | p66 | 0xd4 | bcast | commutes | lanes
	vpsubd     = map0F | p66 | 0xfa | bcast
	vpsubq     = map0F | p66 | 0xfb | bcast | lanes
	vpmulld    = map38 | p66 | 0x40 | bcast | commutes
	vpmuludq   = map0F | p66 | 0xf4 | bcast | commutes | lanes
	vpmuldq    = map38 | p66 | 0x28 | bcast | commutes | lanes
	vpmaddwd   = map0F | p66 | 0xf5 | commutes
	vpmaddubsw = map38 | p66 | 0x04
	vpdpbusd   = map38 | p66 | 0x50 | bcast
	vpsadbw    = map0F | p66 | 0xf6 | commutes
	vpand      = map0F | p66 | 0xdb | bcast | commutes
	vpandn     = map0F | p66 | 0xdf | bcast
	vpor       = map0F | p66 | 0xeb | bcast | commutes
	vpxor      = map0F | p66 | 0xef | bcast | commutes
	vpternlog  = map3A | p66 | 0x25 | bcast | imm8 | evex | ternary
	vpminsd    = map38 | p66 | 0x39 | bcast | commutes
	vpminud    = map38 | p66 | 0x3b | bcast | commutes
	vpmaxsd    = map38 | p66 | 0x3d | bcast | commutes
	vpmaxud    = map38 | p66 | 0x3f | bcast | commutes
	vpabsd     = map38 | p66 | 0x1e | bcast
	vpabsq     = map38 | p66 | 0x1f | bcast | lanes | evex
	vplzcntd   = map38 | p66 | 0x44 | bcast | evex
	vpsrlvd    = map38 | p66 | 0x45 | bcast
	vpsravd    = map38 | p66 | 0x46 | bcast
	vpsllvd    = map38 | p66 | 0x47 | bcast
	vprolvd    = map38 | p66 | 0x15 | bcast | evex
	vprold     = map0F | p66 | 0x72 | digit | 1<<14 | imm8 | bcast | evex
	vpsrld     = map0F | p66 | 0x72 | digit | 2<<14 | imm8 | bcast
	vpsrad     = map0F | p66 | 0x72 | digit | 4<<14 | imm8 | bcast
	vpslld     = map0F | p66 | 0x72 | digit | 6<<14 | imm8 | bcast
	vpsrlq     = vpsrld + 1 | lanes
	vpsllq     = vpslld + 1 | lanes
	vpcmpeqd   = map0F | p66 | 0x76 | commutes
	vpcmpeqq   = map38 | p66 | 0x29 | commutes
	vpcmpgtd   = map0F | p66 | 0x66
	vpcmpgtq   = map38 | p66 | 0x37
	vpcmpd     = map3A | p66 | 0x1f | bcast | imm8 | evex | icmp
	vpcmpud    = map3A | p66 | 0x1e | bcast | imm8 | evex | icmp
	vptestmd   = map38 | p66 | 0x27 | bcast | evex | commutes
	vptestnmd  = map38 | pF3 | 0x27 | bcast | evex | commutes
)

// Instructions on bytes and shorts. With EVEX, the comparisons give masks.
const (
	vpaddb    = map0F | p66 | 0xfc | commutes
	vpaddw    = map0F | p66 | 0xfd | commutes
	vpsubb    = map0F | p66 | 0xf8
	vpsubw    = map0F | p66 | 0xf9
	vpmullw   = map0F | p66 | 0xd5 | commutes
	vpmulhuw  = map0F | p66 | 0xe4 | commutes
	vpminsb   = map38 | p66 | 0x38 | commutes
	vpminsw   = map0F | p66 | 0xea | commutes
	vpminub   = map0F | p66 | 0xda | commutes
	vpminuw   = map38 | p66 | 0x3a | commutes
	vpmaxsb   = map38 | p66 | 0x3c | commutes
	vpmaxsw   = map0F | p66 | 0xee | commutes
	vpmaxub   = map0F | p66 | 0xde | commutes
	vpmaxuw   = map38 | p66 | 0x3e | commutes
	vpabsb    = map38 | p66 | 0x1c
	vpabsw    = map38 | p66 | 0x1d
	vpsrlw    = map0F | p66 | 0x71 | digit | 2<<14 | imm8
	vpsraw    = map0F | p66 | 0x71 | digit | 4<<14 | imm8
	vpsllw    = map0F | p66 | 0x71 | digit | 6<<14 | imm8
	vpcmpeqb  = map0F | p66 | 0x74 | commutes
	vpcmpeqw  = map0F | p66 | 0x75 | commutes
	vpcmpgtb  = map0F | p66 | 0x64
	vpcmpgtw  = map0F | p66 | 0x65
	vpmovsxbw = map38 | p66 | 0x20 | half
	vpmovzxbw = map38 | p66 | 0x30 | half
	vpackuswb = map0F | p66 | 0x67
	vpackusdw = map38 | p66 | 0x2b
	vpmovm2b  = map38 | pF3 | 0x28 | evex // W makes it for shorts
)

// Moves, and changes of width.
const (
	vmovaps      = map0F | 0x28
	vmovups      = map0F | 0x10
	vmovupsStore = map0F | 0x11 | stores
	vmovntps     = map0F | 0x2b | stores
	vmovd        = map0F | p66 | 0x6e | single // W makes it vmovq
	vmovdStore   = map0F | p66 | 0x7e | single | stores
	vmaskmovps   = map38 | p66 | 0x2c // plus 1 for 64-bit lanes, and 2 to store
	vbroadcastss = map38 | p66 | 0x18 | single
	vpbroadcastq = map38 | p66 | 0x59 | single | lanes
	vpbroadcastR = map38 | p66 | 0x7c | evex // from a general register
	vpmovsxbd    = map38 | p66 | 0x21 | quarter
	vpmovsxwd    = map38 | p66 | 0x23 | half
	vpmovsxdq    = map38 | p66 | 0x25 | half
	vpmovzxbd    = map38 | p66 | 0x31 | quarter
	vpmovzxwd    = map38 | p66 | 0x33 | half
	vpmovzxdq    = map38 | p66 | 0x35 | half
	vpmovdb      = map38 | pF3 | 0x31 | quarter | stores | evex
	vpmovdw      = map38 | pF3 | 0x33 | half | stores | evex
	vpmovqd      = map38 | pF3 | 0x35 | half | stores | evex
	vpgatherdd   = map38 | p66 | 0x90 | single // plus 1 for 64-bit indices; W for 64-bit lanes
	vpscatterdd  = map38 | p66 | 0xa0 | single | stores | evex
)

// Shuffles and blends.
const (
	vpshufb       = map38 | p66
	vpshufd       = map0F | p66 | 0x70 | imm8
	vshufps       = map0F | 0xc6 | imm8
	vunpcklps     = map0F | 0x14
	vunpckhps     = map0F | 0x15
	vpunpcklqdq   = map0F | p66 | 0x6c | lanes
	vpermilps     = map38 | p66 | 0x0c
	vpermd        = map38 | p66 | 0x36
	vpermq        = map3A | p66 | w1 | imm8
	vpcompressd   = map38 | p66 | 0x8b | evex | stores
	vpermt2d      = map38 | p66 | 0x7e | evex | permT2
	vpermi2d      = map38 | p66 | 0x76 | evex | permT2
	valignd       = map3A | p66 | 0x03 | imm8 | evex
	vshufi32x4    = map3A | p66 | 0x43 | imm8 | evex
	vperm2i128    = map3A | p66 | 0x46 | imm8
	vpblendd      = map3A | p66 | 0x02 | imm8
	vblendvps     = map3A | p66 | 0x4a // plus 1 for 64-bit lanes
	vpblendmd     = map38 | p66 | 0x64 | bcast | evex
	vinsertps     = map3A | p66 | 0x21 | single | imm8
	vpinsrd       = map3A | p66 | 0x22 | single | imm8 // W makes it vpinsrq
	vpextrd       = map3A | p66 | 0x16 | single | imm8 | stores
	vinserti128   = map3A | p66 | 0x38 | bytes16 | imm8
	vextracti128  = map3A | p66 | 0x39 | bytes16 | imm8 | stores
	vinserti64x4  = map3A | p66 | 0x3a | bytes32 | imm8 | lanes | evex
	vextracti64x4 = map3A | p66 | 0x3b | bytes32 | imm8 | lanes | evex | stores
)

// Masks. Those on mask registers are for 16 lanes; the 66 prefix makes them for 8.
const (
	vtestps     = map38 | p66 | 0x0e
	vmovmskps   = map0F | 0x50
	vpmovm2d    = map38 | pF3 | 0x38 | evex
	kand        = map0F | 0x41
	kandn       = map0F | 0x42
	knot        = map0F | 0x44
	kor         = map0F | 0x45
	kxnor       = map0F | 0x46
	kxor        = map0F | 0x47
	kunpckbw    = map0F | p66 | 0x4b
	kmov        = map0F | 0x90
	kmovStore   = map0F | 0x91 | stores
	kmovFromReg = map0F | 0x92
	kmovToReg   = map0F | 0x93
	kortest     = map0F | 0x98
	ktest       = map0F | 0x99
	kshiftrw    = map3A | p66 | 0x30 | w1 | imm8
)
