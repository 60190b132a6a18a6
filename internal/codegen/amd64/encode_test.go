package amd64

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/clove-cl/clove/internal/codegen/mach"
)

// forms has an instruction for each way in which the encoder treats one. In the text, R, V and M are
// the reg, vvvv and r/m fields, followed by the kind of register: v for the vector's size, h and q
// for half and a quarter of it, x for 16 bytes, g for general, b for a byte, and k for a mask.
var forms = []struct {
	op   opcode
	text string
}{
	{opAdd, "add Rg,Mg"}, {opSub, "sub Rg,Mg"}, {opImul, "imul Rg,Mg"}, {opStore, "mov Mg,Rg"}, {opStore8, "mov Mb,Rb"},
	{opMovzx8, "movzx Rg,Mb"}, {opMovsx8, "movsx Rg,Mb"}, {opNeg, "neg Mg"}, {opDivS, "idiv Mg"}, {opSarI, "sar Mg,I"},
	{withImmediate(opXor), "xor Mg,W"}, {withImmediate(opCmp), "cmp Mg,I"}, {opImulI, "imul Rg,Mg,W"}, {opImulI, "imul Rg,Mg,I"},
	{opTestI, "test Mg,W"}, {opStoreI, "mov Mg,W"}, {opCmov | opcode(ccL), "cmovl Rg,Mg"}, {opLzcnt, "lzcnt Rg,Mg"},
	{opXadd, "xadd Mg,Rg"}, {opAndn, "andn Rg,Vg,Mg"}, {opSarx, "sarx Rg,Mg,Vg"}, {opRorx, "rorx Rg,Mg,I"},
	{vaddps, "vaddps Rv,Vv,Mv"}, {vaddps | p66 | lanes, "vaddpd Rv,Vv,Mv"}, {vfmadd231 + 4 | w1, "vfnmadd231pd Rv,Vv,Mv"},
	{vpaddq, "vpaddq Rv,Vv,Mv"}, {vpmulld | lanes | evex, "vpmullq Rv,Vv,Mv"}, {vpternlog, "vpternlogd Rv,Vv,Mv,I"},
	{vpslld, "vpslld Vv,Mv,I"}, {vpsrlq, "vpsrlq Vv,Mv,I"}, {vprold, "vprold Vv,Mv,I"}, {vptestnmd, "vptestnmd Rk,Vv,Mv"},
	{vmovups, "vmovups Rv,Mv"}, {vmovupsStore, "vmovups Mv,Rv"}, {vbroadcastss, "vbroadcastss Rv,Mx"}, {vpbroadcastq, "vpbroadcastq Rv,Mx"},
	{vpmovzxbd, "vpmovzxbd Rv,Mq"}, {vpmovsxdq, "vpmovsxdq Rv,Mh"}, {vpmovdb, "vpmovdb Mq,Rv"}, {vpmovqd, "vpmovqd Mh,Rv"},
	{vcvtdq2pd, "vcvtdq2pd Rv,Mh"}, {vcvtpd2ps, "vcvtpd2ps Rh,Mv"}, {vcvtps2ph, "vcvtps2ph Mh,Rv,I"}, {vpermt2d, "vpermt2d Rv,Vv,Mv"},
	{vshufps, "vshufps Rv,Vv,Mv,I"}, {vpminuw, "vpminuw Rv,Vv,Mv"}, {vpsraw, "vpsraw Vv,Mv,I"}, {vpcmpgtb | evex, "vpcmpgtb Rk,Vv,Mv"},
}

func generalName(n, size int) string {
	if n >= 8 {
		return fmt.Sprint("r", n, map[int]string{1: "b", 4: "d"}[size])
	}
	if size == 1 {
		return []string{"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"}[n]
	}
	return map[int]string{4: "e", 8: "r"}[size] + []string{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"}[n]
}

func randomAddress(r *rand.Rand) (operand, string) {
	rm := memory(r.IntN(16), []int32{0, 4, 64, 1, 8128, 8192, -128, -8256, 1 << 30}[r.IntN(9)])
	text := "[" + generalName(rm.base, 8)
	if index := r.IntN(16); index != rsp && r.IntN(2) == 0 {
		rm.index, rm.scale = index, uint8(r.IntN(4))
		text += fmt.Sprintf("+%s*%d", generalName(index, 8), 1<<rm.scale)
	}
	if rm.disp != 0 || rm.base&7 == 5 {
		text += fmt.Sprintf("%+#x", rm.disp)
	}
	return rm, text + "]"
}

// randomInstruction fills in a form, and returns what it should disassemble to.
func randomInstruction(r *rand.Rand, op opcode, text string) (encoding, string) {
	x, regs := encoding{op: op, size: 16 << r.IntN(3)}, 16<<r.IntN(2)
	if op&(legacy|bmi) != 0 {
		x.size, regs = 4<<r.IntN(2), 16
	}
	name, list, _ := strings.Cut(text, " ")
	operands := strings.Split(list, ",")
	for i, o := range operands {
		n := r.IntN(regs)
		switch kind := o[len(o)-1]; kind {
		case 'I', 'W':
			x.imm = r.Int32N(100) + 1000*int32(bit(kind == 'W'))
			operands[i] = fmt.Sprintf("%#x", x.imm)
		case 'g':
			operands[i] = generalName(n, x.size)
		case 'b':
			operands[i] = generalName(n, 1)
		case 'k':
			n %= 8
			operands[i] = fmt.Sprint("k", n)
		default:
			size := x.size / map[byte]int{'v': 1, 'h': 2, 'q': 4, 'x': 4}[kind]
			operands[i] = fmt.Sprintf("%cmm%d", "xyz"[size/32], n)
		}
		switch {
		case o[0] == 'R':
			x.reg = n
		case o[0] == 'V':
			x.vvvv = n
		case o[0] == 'M' && r.IntN(2) == 0:
			x.rm = register(n)
		case o[0] == 'M':
			x.rm, operands[i] = randomAddress(r)
			if x.broadcast = op&bcast != 0 && r.IntN(2) == 0; x.broadcast {
				operands[i] = "BCST " + operands[i]
			}
		}
	}
	if op == opStore8 {
		x.size = 4
	}
	if op&(legacy|bmi) == 0 && r.IntN(2) == 0 {
		x.mask = 1 + r.IntN(7)
		operands[0] += fmt.Sprintf("{k%d}", x.mask)
	}
	return x, name + " " + strings.Join(operands, ",")
}

func TestEncoderAgainstDisassemblers(t *testing.T) {
	r, e := rand.New(rand.NewPCG(1, 1)), &encoder{&mach.Assembler{}, true}
	var want []string
	for _, form := range forms {
		for range 100 {
			x, text := randomInstruction(r, form.op, form.text)
			start := len(e.Code)
			e.encode(x)
			if inst, err := x86asm.Decode(e.Code[start:], 64); err != nil || inst.Len != len(e.Code)-start {
				t.Fatalf("%s is % x, which decodes as %v, %v", text, e.Code[start:], inst, err)
			}
			want = append(want, text)
		}
	}
	file := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(file, e.Code, 0o600); err != nil {
		t.Fatal(err)
	}
	listing, err := exec.Command("objdump", "-D", "-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--no-show-raw-insn", file).Output()
	if err != nil {
		t.Skip("no objdump for amd64:", err)
	}
	noise := regexp.MustCompile(`\w*WORD (PTR )?|BYTE PTR |\{1to\d+\}|\{evex\} `)
	lines := regexp.MustCompile(`(?m)^ *[0-9a-f]+:\t(.*)$`).FindAllSubmatch(listing, -1)
	if len(lines) != len(want) {
		t.Fatalf("objdump finds %d instructions, want %d", len(lines), len(want))
	}
	for i, line := range lines {
		if got := strings.Join(strings.Fields(noise.ReplaceAllString(string(line[1]), "")), " "); got != want[i] {
			t.Fatalf("objdump reads %q, want %q", got, want[i])
		}
	}
}
