package check

import (
	"math/bits"

	"github.com/clove-cl/clove/internal/analysis"
	"github.com/clove-cl/clove/internal/ir"
)

// Large kernels keep their pointers in a private struct, and hand that from function to function. A
// points-to analysis of the whole module finds their objects, so that none need be looked up.
//
// Assumes: a private or local object whose address is never stored, returned or made an integer is
// reached only by the pointers derived from it (the specification). A wrong answer could only refuse
// an access: each is still tested against the object that is named.

// pointee is where a pointer may point. The zero value is null.
type pointee struct {
	objects uint64 // a bit for each, and anywhere
	offset  int64
	moves   bool // the offset is unknown
}

const (
	anywhere = 1 << 63
	// maxStores is how many to one object are told apart, which keeps the work for each load constant.
	maxStores = 256
)

func (p pointee) join(q pointee) pointee {
	if p.objects == 0 {
		return q
	}
	p.moves = p.moves || q.moves || q.objects != 0 && p.offset != q.offset
	if p.objects |= q.objects; p.moves {
		p.offset = 0
	}
	return p
}

// only gives the one object that p points into, if it is known.
func (p pointee) only() (object int, ok bool) {
	return bits.TrailingZeros64(p.objects), bits.OnesCount64(p.objects) == 1 && p.objects != anywhere
}

func (p pointee) each(yield func(object int) bool) {
	for rest := p.objects &^ anywhere; rest != 0 && yield(bits.TrailingZeros64(rest)); {
		rest &= rest - 1
	}
}

// pointees is the analysis.
type pointees struct {
	*instrumenter
	of      map[*ir.Value]pointee
	stores  [64]map[*ir.Value]bool // by object
	escaped uint64
	changed bool
}

// pointeeOf works it out when first asked about a pointer that is not plainly in one object.
func (in *instrumenter) pointeeOf(f *ir.Func, p *ir.Value) pointee {
	if root := analysis.Root(p); in.isObject(f, root) {
		return pointee{objects: in.startOfObject(root).objects, moves: true}
	} else if in.prover == nil { // copies have not been expanded
		return pointee{objects: anywhere}
	}
	in.findPointees()
	return in.pointees.get(f, p)
}

// findPointees must see the module before any test is in it.
func (in *instrumenter) findPointees() {
	if in.pointees == nil && in.prover != nil {
		in.pointees = &pointees{instrumenter: in, of: map[*ir.Value]pointee{}, changed: true}
		in.pointees.solve()
	}
}

func (in *instrumenter) isObject(f *ir.Func, p *ir.Value) bool {
	return p.Op == ir.Alloca || p.Op == ir.Addr || p.Op == ir.Param && f == in.kernel
}

func (in *instrumenter) startOfObject(p *ir.Value) pointee {
	return pointee{objects: 1 << min(in.objectOf(p), 63)}
}

func (a *pointees) solve() {
	const maxRounds = 16 // each goes down through all the calls, and back through one loop or one store
	for round := 0; a.changed; round++ {
		if a.changed = false; round == maxRounds {
			a.of = nil
			return
		}
		for _, f := range a.module.Funcs {
			for _, b := range f.Blocks {
				for _, v := range b.Values {
					a.visit(f, v)
				}
				a.escape(f, b.Args)
			}
		}
	}
}

func (a *pointees) get(f *ir.Func, p *ir.Value) pointee {
	switch {
	case a.isObject(f, p):
		return a.startOfObject(p)
	case a.of == nil, p.Op == ir.Const && p.Imm != 0:
		return pointee{objects: anywhere}
	}
	return a.of[p]
}

func (a *pointees) add(p *ir.Value, more pointee) {
	if all := a.of[p].join(more); all != a.of[p] {
		a.of[p], a.changed = all, true
	}
}

func (a *pointees) escape(f *ir.Func, values []*ir.Value) {
	for _, p := range values {
		if p.Type == ir.Ptr && a.get(f, p).objects&^a.escaped != 0 {
			a.escaped, a.changed = a.escaped|a.get(f, p).objects, true
		}
	}
}

func (a *pointees) visit(f *ir.Func, v *ir.Value) {
	switch {
	case v.Op == ir.Call:
		for i, x := range v.Args {
			if x.Type == ir.Ptr {
				a.add(v.Aux.(*ir.Func).Params[i].Value, a.get(f, x))
			}
		}
	case v.Op.IsAccess() && v.Op != ir.Load:
		a.escape(f, v.Args[1:])
		a.noteStore(f, v)
	case v.Type != ir.Ptr:
		if v.Op != ir.Load && v.Op != ir.InSpace && !v.Op.IsCompare() {
			a.escape(f, v.Args)
		}
	case parent(v) != nil:
		p := a.get(f, parent(v))
		if _, c, ok := v.WithConst(ir.PtrAdd); ok && !p.moves {
			p.offset += int64(c)
		} else {
			p.offset, p.moves = 0, true
		}
		if p.objects != 0 {
			a.add(v, p)
		}
	case v.Op == ir.Phi || v.Op == ir.Select:
		for _, x := range v.Args {
			if x.Type == ir.Ptr {
				a.add(v, a.get(f, x))
			}
		}
	case v.Op == ir.Load:
		a.load(f, v)
	case v.Op != ir.Alloca:
		a.add(v, pointee{objects: anywhere})
	}
}

func (a *pointees) isFramed(object int) bool {
	space := a.Objects[object].Space
	return (space == ir.Private || space == ir.Local) && a.escaped>>object&1 == 0
}

func (a *pointees) noteStore(f *ir.Func, v *ir.Value) {
	for object := range a.get(f, v.Args[0]).each {
		if !a.isFramed(object) || a.stores[object][v] || v.Op == ir.Store && v.Args[1].IsInt(0) {
			continue
		}
		if a.stores[object] == nil {
			a.stores[object] = map[*ir.Value]bool{}
		}
		if a.stores[object][v], a.changed = true, true; len(a.stores[object]) > maxStores {
			a.escaped |= 1 << object
		}
	}
}

// load gives a pointer whatever is stored where it comes from.
func (a *pointees) load(f *ir.Func, v *ir.Value) {
	from := a.get(f, v.Args[0])
	got := pointee{objects: from.objects & anywhere}
	for object := range from.each {
		if !a.isFramed(object) {
			got.objects |= anywhere
			continue
		}
		for store := range a.stores[object] {
			to, t := a.get(store.Block.Func, store.Args[0]), store.AccessType()
			switch known, gap := !to.moves && !from.moves, to.offset-from.offset; {
			case known && (gap >= wordBytes || gap <= -int64(t.Size())):
			case t == ir.Ptr && store.Op == ir.Store && (!known || gap == 0):
				got.objects |= a.get(store.Block.Func, store.Args[1]).objects
			default:
				got.objects |= anywhere
			}
		}
	}
	if got.moves = true; got.objects != 0 {
		a.add(v, got)
	}
}
