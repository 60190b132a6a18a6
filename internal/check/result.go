package check

import "github.com/clove-cl/clove/internal/ir"

// A function that returns pointers also returns their origins, after its own results. To look them up
// by address would take a pointer that has strayed for another object's.

// originWords counts the parts of the origins of those results that are pointers.
func originWords(results []ir.Type) (n int) {
	for _, t := range results {
		if t == ir.Ptr {
			n += len(origin{}.parts())
		}
	}
	return n
}

func (fn *function) traceResults() {
	for _, b := range fn.Blocks {
		if b.Exit == ir.Return {
			for _, p := range b.Args {
				fn.trace(p)
			}
		}
	}
}

// returnOrigins adds them to the block's exit, if that is a return.
func (fn *function) returnOrigins() {
	b := fn.Block
	if b.Exit != ir.Return {
		return
	}
	for _, p := range b.Args {
		if p.Type == ir.Ptr {
			o := fn.outliving(fn.originOf(p))
			b.Args = append(b.Args, o.offset, o.size, o.object)
		}
	}
}

// outliving leaves nothing of an object that ends with the function, since the next call takes its place.
func (fn *function) outliving(o origin) origin {
	for _, v := range fn.Entry().Values {
		if object, isKnown := fn.known[v]; isKnown {
			o.size = fn.Select(fn.BinaryInt(ir.Eq, o.object, int64(object)), fn.Int(ir.I64, 0), o.size)
		}
	}
	return o
}

func (fn *function) originOfResult(p *ir.Value) origin {
	call := p.Args[0]
	own := fn.functions[call.Aux.(*ir.Func)].results
	first := uint64(len(own) + originWords(own[:p.Imm]))
	part := func(i uint64) *ir.Value { return fn.EmitImm(ir.Result, ir.I64, first+i, call) }
	return origin{part(0), part(1), part(2)}
}
