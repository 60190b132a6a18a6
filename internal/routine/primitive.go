package routine

import (
	"slices"

	"github.com/clove-cl/clove/internal/codegen/legal"
	"github.com/clove-cl/clove/internal/ir"
)

func isOn(b *ir.Builder, mask *ir.Value) *ir.Value { return b.BinaryInt(ir.LtS, mask, 0) }

func global(access *ir.Value, t ir.Type) *ir.Value {
	access.Space, access.Align = ir.Global, uint16(t.Elem().Size())
	return access
}

func stream(b *ir.Builder, x []*ir.Value) *ir.Value {
	store := b.Store(ir.Global, x[0], x[1])
	store.Flags = ir.Streaming
	return store
}

// primitives are the bodies of the prelude's functions.
var primitives = map[string]func(b *ir.Builder, x []*ir.Value) *ir.Value{
	"lane_bits": func(b *ir.Builder, x []*ir.Value) *ir.Value { return b.Emit(ir.MaskBits, ir.I32, isOn(b, x[0])) },
	"permute":   func(b *ir.Builder, x []*ir.Value) *ir.Value { return b.Emit(ir.Permute, x[0].Type, x...) },
	"compress":  callCompression,
	"load_masked": func(b *ir.Builder, x []*ir.Value) *ir.Value {
		return global(b.Emit(ir.Load, x[1].Type, x[0], isOn(b, x[1])), x[1].Type)
	},
	"store_masked": func(b *ir.Builder, x []*ir.Value) *ir.Value {
		return global(b.Emit(ir.Store, ir.Void, x[0], x[1], isOn(b, x[2])), x[1].Type)
	},
	"stream":        stream,
	"stream_floats": stream,
	"fetch":         func(b *ir.Builder, x []*ir.Value) *ir.Value { return b.Emit(ir.Prefetch, ir.Void, x[0]) },
}

// emitPrimitives gives the prelude's functions their true bodies.
func emitPrimitives(m *ir.Module) {
	for _, f := range m.Funcs {
		body := primitives[f.Name]
		if body == nil {
			continue
		}
		var params []*ir.Value
		for _, p := range f.Params {
			params = append(params, p.Value)
		}
		f.Blocks, f.Inlining = nil, ir.InlineAlways
		b := ir.NewBuilder(f.NewBlock())
		if result := body(b, params); result.Type != ir.Void {
			b.Block.ReturnWith(result)
		} else {
			b.Block.ReturnWith()
		}
	}
}

// Only the back end knows a compression, so the optimiser sees a call of a function with this name.
const compression = "compress lanes"

func callCompression(b *ir.Builder, x []*ir.Value) *ir.Value {
	f, args := ir.NewFunc(compression), []*ir.Value{x[0], isOn(b, x[1]), x[2]}
	for _, a := range args {
		f.AddParam("", a.Type)
	}
	f.Results, f.Inlining = []ir.Type{x[0].Type}, ir.InlineNever
	f.Entry().ReturnWith(f.Params[0].Value)
	call := b.Emit(ir.Call, ir.Void, args...)
	call.Aux = f
	return b.Emit(ir.Result, x[0].Type, call)
}

func emitCompressions(m *ir.Module) {
	isCompression := func(v *ir.Value) bool { return v.Op == ir.Call && v.Aux.(*ir.Func).Name == compression }
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if v.Op == ir.Result && isCompression(v.Args[0]) {
					v.Op, v.Args = legal.Compress, slices.Clone(v.Args[0].Args)
				}
			}
			b.Values = slices.DeleteFunc(b.Values, isCompression)
		}
	}
}
