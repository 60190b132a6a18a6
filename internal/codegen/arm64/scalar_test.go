package arm64

import (
	"encoding/binary"
	"math/bits"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/clove-cl/clove/internal/ir"
)

func TestBitImmediates(t *testing.T) {
	for period := 2; period <= 64; period *= 2 {
		for ones := 1; ones < period; ones++ {
			var n uint64
			for at := 0; at < 64; at += period {
				n |= (1<<ones - 1) << at
			}
			for turn := range period {
				want := bits.RotateLeft64(n, turn)
				fields, ok := bitImmediate(want, ir.I64)
				inst, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, opEor^toBitImm|sf|fields))
				if !ok || err != nil || inst.Args[2].(arm64asm.Imm64).Imm != want {
					t.Fatalf("%#x becomes %v, %v, %v", want, inst, ok, err)
				}
			}
		}
	}
	for _, n := range []uint64{0, 5, 0xff00ff01, 1<<64 - 1} {
		if _, ok := bitImmediate(n, ir.I64); ok {
			t.Errorf("%#x is no immediate", n)
		}
	}
}
