package codegen_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/ir"
)

// TestDotProducts has them alone and in sums, with this CPU's instructions for them and without.
func TestDotProducts(t *testing.T) {
	eachTarget(t, func(t *testing.T, target *codegen.Target, lanes int) {
		plain := *target
		plain.NoDot = true
		r, words := rand.New(rand.NewPCG(1, 4)), ir.I32.Vec(lanes)
		for op := ir.DotS; op <= ir.DotUS; op++ {
			p := newProgram()
			kept := p.read(words, p.in)
			operand := func() *ir.Value {
				switch at, kind := p.Offset(p.in, int64(r.IntN(100)*8)), r.IntN(4); {
				case kind == 0:
					return kept
				case kind == 1:
					return p.Const(words, 0x80ff7f01)
				case kind == 2 && lanes > 1:
					return p.Emit(ir.Splat, words, p.read(ir.I32, at))
				default:
					return p.read(words, at)
				}
			}
			for range 20 {
				alone := p.Binary(op, operand(), operand())
				p.write(alone)
				p.write(p.Binary(ir.Add, operand(), p.Binary(ir.Add, p.Binary(op, operand(), operand()), alone)))
			}
			for _, target := range []*codegen.Target{target, &plain} {
				p.compare(t, target, fmt.Sprint(op, target.HasDot()), inputs(r, ir.I8, 4)...)
			}
		}
	})
}
