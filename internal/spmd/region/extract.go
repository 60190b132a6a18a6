package region

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// copier copies the blocks of a region. What may come from two places goes through a variable.
type copier struct {
	placer
	cutter  *cutter
	region  *Region
	reached []*ir.Block // of the kernel, in its order
	blocks  map[*ir.Block]*ir.Block
	values  map[*ir.Value]*ir.Value
	vars    map[*ir.Value]ir.Var // for carried values that the region defines anew
	phis    map[*ir.Value]ir.Var
}

// extract gives r a body of its own.
func (c *cutter) extract(r *Region, number int) {
	r.Body = c.Body.Blank(fmt.Sprintf("%s.region%d", c.Body.Name, number))
	f := r.Func
	k := &copier{
		placer: placer{ir.NewBuilder(f.Entry()), c.Kernel, r.Body}, cutter: c, region: r, blocks: map[*ir.Block]*ir.Block{},
		values: map[*ir.Value]*ir.Value{}, vars: map[*ir.Value]ir.Var{}, phis: map[*ir.Value]ir.Var{},
	}
	for i, p := range c.Body.Params {
		k.values[p.Value] = f.Params[i].Value
	}
	k.reach(r.start)
	r.Thins = k.thins()
	for _, v := range r.carried {
		k.restore(v)
	}
	// In a loop, the region may come round to where a carried value is defined.
	for _, v := range r.carried {
		if k.blocks[v.Block] != nil {
			k.vars[v] = f.NewVar(v.Type)
			k.Set(k.vars[v], k.values[v])
		}
	}
	f.Entry().JumpTo(k.blocks[r.start])
	for _, b := range k.reached {
		k.copyBlock(b)
	}
	if i := slices.IndexFunc(r.Exits, func(e *Exit) bool { return e.To == nil }); i >= 0 {
		last := len(r.Exits) - 1
		r.Exits[i], r.Exits[last] = r.Exits[last], r.Exits[i]
	}
	f.BuildSSA()
	opt.MakeReducible(f) // it may enter a loop in the middle
	r.Simplify()
	r.InTurn = c.MayWait && !HasSubGroups(f) && (c.waits.In(f) || drawsTickets(f))
}

// drawsTickets reports whether f uses what an atomic operation gives. Work-items that go on to wait
// their turn must draw in the order in which they will wait.
func drawsTickets(f *ir.Func) bool {
	used := f.Used()
	return f.Has(func(v *ir.Value) bool {
		updates := v.Op.Reads() && v.Op.Writes() && v.HasEffect()
		return updates && used[v.ID]
	})
}

// reach makes an empty copy of each block that start leads to without a barrier.
func (k *copier) reach(start *ir.Block) {
	k.blocks[start], k.reached = k.NewBlock(), []*ir.Block{start}
	for i := 0; i < len(k.reached); i++ {
		for _, s := range k.reached[i].Succs {
			if k.blocks[s] == nil && k.cutter.starts[s] == nil {
				k.blocks[s], k.reached = k.NewBlock(), append(k.reached, s)
			}
		}
	}
	slices.SortFunc(k.reached, func(a, b *ir.Block) int { return cmp.Compare(a.ID, b.ID) })
}

func (k *copier) use(v *ir.Value) *ir.Value {
	if x, ok := k.vars[v]; ok {
		return k.Get(x)
	}
	if k.values[v] == nil {
		return k.Import(v)
	}
	return k.values[v]
}

func (k *copier) phiVar(phi *ir.Value) ir.Var {
	if _, ok := k.phis[phi]; !ok {
		k.phis[phi] = k.NewVar(phi.Type)
	}
	return k.phis[phi]
}

func (k *copier) copyValue(v *ir.Value) *ir.Value {
	if v.Op == ir.Phi {
		return k.Get(k.phiVar(v))
	}
	args := make([]*ir.Value, len(v.Args))
	for i, a := range v.Args {
		args[i] = k.use(a)
	}
	return k.EmitLike(v, v.Type, args...)
}

func (k *copier) copyBlock(b *ir.Block) {
	k.Block = k.blocks[b]
	k.Block.Pos, k.Block.Cold = b.Pos, b.Cold
	for _, v := range b.Values {
		k.values[v] = k.copyValue(v)
		if x, ok := k.vars[v]; ok {
			k.Set(x, k.values[v])
		}
	}
	if b.Exit == ir.Return {
		k.leave(nil)
		return
	}
	if next := k.cutter.starts[b.Succs[0]]; next != nil {
		k.leave(next)
		return
	}
	for _, s := range b.Succs {
		for _, phi := range s.Phis() {
			k.Set(k.phiVar(phi), k.use(phi.Args[s.PredIndex(b)]))
		}
	}
	if b.Exit == ir.Jump {
		k.Block.JumpTo(k.blocks[b.Succs[0]])
	} else {
		k.Block.BranchTo(k.use(b.Args[0]), k.blocks[b.Succs[0]], k.blocks[b.Succs[1]])
	}
}

// leave ends the region on the way to next, which is nil for the return.
func (k *copier) leave(next *Region) {
	r := k.region
	i := slices.IndexFunc(r.Exits, func(e *Exit) bool { return e.To == next })
	if i < 0 {
		i, r.Exits = len(r.Exits), append(r.Exits, &Exit{next, k.kernel.newVariable(ir.I32)})
	}
	k.output(r.Exits[i].Taken, k.Int(ir.I32, 1))
	if r.Thins {
		k.noteAlive(next != nil)
	}
	if next != nil {
		for _, v := range next.carried {
			if k.blocks[v.Block] != nil { // or it is still where an earlier region left it
				k.save(v)
			}
		}
	}
	k.Block.ReturnWith()
}

// output assigns a variable of the entry point.
func (k *copier) output(to ir.Var, v *ir.Value) {
	k.Store(ir.Private, k.region.Input(shape.Input{From: to, Output: true}), v)
}
