// Package disasm prints machine code. It stands apart so that only programs that print code link
// the decoders.
package disasm

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/x86/x86asm"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/source"
)

// Text lists o's instructions. If describe is not nil, its words for a position head that position's code.
func Text(o *codegen.Object, describe func(source.Pos) string) string {
	var out strings.Builder
	for _, sym := range o.Symbols {
		fmt.Fprintf(&out, "%s:\n", sym.Name)
		last := ""
		for at := sym.Offset; at < sym.Offset+sym.Size; {
			if pos := o.PosAt(at); describe != nil && pos != source.NoPos && describe(pos) != last {
				last = describe(pos)
				fmt.Fprintf(&out, "        ; %s\n", last)
			}
			text, size := decode(o, at)
			fmt.Fprintf(&out, "%6x  %s\n", at, text)
			at += size
		}
	}
	return out.String()
}

func decode(o *codegen.Object, at int) (text string, size int) {
	code := o.Text[at:o.CodeBytes]
	if o.Target.Arch == "arm64" {
		return decodeARM64(code, at), 4
	}
	inst, err := x86asm.Decode(code, 64)
	if err != nil {
		return fmt.Sprintf(".byte %#02x", code[0]), 1
	}
	text = x86asm.IntelSyntax(inst, uint64(at), nil)
	for _, arg := range inst.Args {
		if m, ok := arg.(x86asm.Mem); ok && (m.Base == 0 || m.Base == x86asm.RIP) && m.Index == 0 {
			before, rest, _ := strings.Cut(text, "[")
			_, after, _ := strings.Cut(rest, "]")
			text = fmt.Sprintf("%s[%s]%s", before, constant(o.Text[at+inst.Len+int(m.Disp):], inst.MemBytes), after)
		}
	}
	return text, inst.Len
}

// constant shows the first lane or two of an operand in the pool.
func constant(data []byte, size int) string {
	if size <= 4 {
		return fmt.Sprintf("=%#x", binary.LittleEndian.Uint32(data))
	}
	if size == 8 {
		return fmt.Sprintf("=%#x", binary.LittleEndian.Uint64(data))
	}
	return fmt.Sprintf("=%#x,%#x,...", binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[4:]))
}

// IsARM64Dot reports whether an instruction is SDOT or UDOT on whole vectors, which arm64asm lacks.
func IsARM64Dot(word uint32) bool { return word&0xdfe0fc00 == 0x4e809400 }

func decodeARM64(code []byte, at int) string {
	if w := binary.LittleEndian.Uint32(code); IsARM64Dot(w) {
		return fmt.Sprintf("%cdot v%d.4s, v%d.16b, v%d.16b", "su"[w>>29&1], w&31, w>>5&31, w>>16&31)
	}
	inst, err := arm64asm.Decode(code)
	if err != nil {
		return fmt.Sprintf(".inst %#08x", binary.LittleEndian.Uint32(code))
	}
	text := strings.TrimSpace(arm64asm.GNUSyntax(inst))
	for _, arg := range inst.Args {
		if distance, ok := arg.(arm64asm.PCRel); ok {
			text = strings.Replace(text, distance.String(), fmt.Sprintf("%#x", at+int(distance)), 1)
		}
	}
	return text
}
