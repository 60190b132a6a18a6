package spmd

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/opt"
	"github.com/clove-cl/clove/internal/source"
)

// region is all that a work-item can do from the kernel's start, or from one barrier, until the
// next barrier or its return. Every gang of the group runs a region before any runs the next.
//
// Assumes: all that have not ended come to the same barrier (the specification; also tested in the code).
type region struct {
	*body
	pos     source.Pos  // of its barrier
	exits   []*exit     // the return comes last; a kernel without barriers lists none
	renewed [][2]ir.Var // what to copy before it runs, to and from
	start   *ir.Block   // in the kernel
	inTurn  bool        // its work-items must run one after another
	carried []*ir.Value // the values of the kernel that it needs from before

	thins    bool // some work-items may end in it, and others go on
	thinned  bool // some may have ended before it
	needsAll bool // that is a fault
}

// exit is a way out of a region.
type exit struct {
	to    *region // nil for the return
	taken ir.Var  // set by the gangs that leave this way
}

// cutter makes the regions of a kernel.
type cutter struct {
	*unit
	kernel  *body
	regions []*region
	starts  map[*ir.Block]*region
	parting map[*ir.Block]bool
	carrier
}

func hasBarriers(f *ir.Func) bool { return anyValue(f, isBarrier) }

func (u *unit) cut(kernel *body) []*region {
	if !hasBarriers(kernel.Func) {
		return []*region{{body: kernel, pos: kernel.Pos, inTurn: u.mayWait && !u.subGroups}}
	}
	c := &cutter{unit: u, kernel: kernel, starts: map[*ir.Block]*region{}}
	c.classify()
	if !u.mayWait { // a lock may be held where a barrier would go
		c.fenceLoops()
	}
	c.splitAtBarriers()
	c.findCarried()
	for _, r := range c.regions {
		c.extract(r)
	}
	markThinned(c.regions)
	return c.regions
}

// fenceLoops adds barriers at the top and at the exits of each loop that holds one, where the whole
// group is sure to come. A trip's code then belongs to one region, apart from what is around the loop.
func (c *cutter) fenceLoops() {
	a := c.group
	together := make([]bool, len(a.Blocks))
	for _, b := range a.Blocks {
		anchor := a.nodes[b.ID].anchor
		together[b.ID] = anchor == nil || together[anchor.ID] && !a.divergent[b.ID] && (!a.mixed[b.ID] || a.rejoins(b))
	}
	parted := c.firstParted()
	for _, loop := range a.nest.Loops {
		if !holdsBarrier(loop) {
			continue
		}
		for _, id := range append([]int32{loop.Header.ID}, a.nodes[loop.Header.ID].exits...) {
			b := a.Blocks[id]
			first := slices.IndexFunc(b.Values, func(v *ir.Value) bool { return v.Op.Reads() || v.Op.Writes() })
			if together[id] && id < parted && (first < 0 || b.Values[first].Op != ir.Barrier) {
				fence := a.NewValue(ir.Barrier, ir.Void)
				fence.Block, fence.Pos = b, b.Pos
				b.Values = slices.Insert(b.Values, len(b.Phis()), fence)
			}
		}
	}
}

func holdsBarrier(loop *ir.Loop) bool {
	return slices.ContainsFunc(loop.Blocks, func(b *ir.Block) bool { return slices.ContainsFunc(b.Values, isBarrier) })
}

func isBarrier(v *ir.Value) bool { return v.Op == ir.Barrier }

// splitAtBarriers starts a block after each barrier. Blocks stay after those that dominate them.
func (c *cutter) splitAtBarriers() {
	f := c.kernel.Func
	c.regions = []*region{{start: f.Entry(), pos: f.Pos}}
	var order []*ir.Block
	for _, b := range slices.Clone(f.Blocks) {
		for {
			order = append(order, b)
			i := slices.IndexFunc(b.Values, isBarrier)
			if i < 0 {
				break
			}
			r := &region{pos: b.Values[i].Pos, needsAll: b.Values[i].Imm == ir.WholeGroup, start: b.SplitAt(i + 1)}
			c.parting[r.start], c.parting[b] = c.parting[b], false
			b.Values = b.Values[:i]
			b.JumpTo(r.start)
			c.regions, c.starts[r.start], b = append(c.regions, r), r, r.start
		}
	}
	f.SetOrder(order)
}

// copier copies the blocks of a region. What may come from two places goes through a variable.
type copier struct {
	placer
	*cutter
	region *region
	blocks []*ir.Block // by the kernel's ids; nil outside the region
	values map[*ir.Value]*ir.Value
	vars   map[*ir.Value]ir.Var // for carried values that the region defines anew
	phis   map[*ir.Value]ir.Var
}

func (c *cutter) extract(r *region) {
	f := ir.NewFunc(c.kernel.Name)
	r.body = &body{Func: f, inputs: slices.Clone(c.kernel.inputs)}
	k := &copier{
		placer: placer{c.unit, ir.NewBuilder(f.Entry()), r.body}, cutter: c, region: r, blocks: make([]*ir.Block, len(c.kernel.Blocks)),
		values: map[*ir.Value]*ir.Value{}, vars: map[*ir.Value]ir.Var{}, phis: map[*ir.Value]ir.Var{},
	}
	for i, p := range c.kernel.Params {
		k.values[p.Value] = f.AddParam(p.Name, p.Value.Type)
		f.Params[i].Space, f.Params[i].NoAlias = p.Space, p.NoAlias
	}
	k.reach(r.start)
	r.thins = k.thins()
	for _, v := range r.carried {
		k.restore(v)
	}
	for _, v := range r.carried {
		if k.blocks[v.Block.ID] != nil {
			k.vars[v] = f.NewVar(v.Type)
			k.Set(k.vars[v], k.values[v])
		}
	}
	f.Entry().JumpTo(k.blocks[r.start.ID])
	for _, b := range c.kernel.Blocks {
		if k.blocks[b.ID] != nil {
			k.copyBlock(b)
		}
	}
	if i := slices.IndexFunc(r.exits, func(e *exit) bool { return e.to == nil }); i >= 0 {
		r.exits[i], r.exits[len(r.exits)-1] = r.exits[len(r.exits)-1], r.exits[i]
	}
	f.BuildSSA()
	opt.MakeReducible(f)
	r.tidy()
	r.inTurn = c.mayWait && !hasSubGroups(f) && (c.waits.In(f) || drawsTickets(f))
}

// drawsTickets reports whether f uses what an atomic operation gives. Work-items that go on to wait
// their turn must draw in the order in which they will wait.
func drawsTickets(f *ir.Func) bool {
	used := usedValues(f)
	return anyValue(f, func(v *ir.Value) bool { return used[v.ID] && v.Op.Reads() && v.Op.Writes() && v.HasEffect() })
}

func (k *copier) reach(start *ir.Block) {
	k.blocks[start.ID] = k.NewBlock()
	for work := []*ir.Block{start}; len(work) > 0; work = work[1:] {
		for _, s := range work[0].Succs {
			if k.blocks[s.ID] == nil && k.starts[s] == nil {
				k.blocks[s.ID] = k.NewBlock()
				work = append(work, s)
			}
		}
	}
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
	k.Block = k.blocks[b.ID]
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
	if next := k.starts[b.Succs[0]]; next != nil {
		k.leave(next)
		return
	}
	for _, s := range b.Succs {
		for _, phi := range s.Phis() {
			k.Set(k.phiVar(phi), k.use(phi.Args[s.PredIndex(b)]))
		}
	}
	if b.Exit == ir.Jump {
		k.Block.JumpTo(k.blocks[b.Succs[0].ID])
	} else {
		k.Block.BranchTo(k.use(b.Args[0]), k.blocks[b.Succs[0].ID], k.blocks[b.Succs[1].ID])
	}
}

// leave ends the region on the way to next.
func (k *copier) leave(next *region) {
	r := k.region
	i := slices.IndexFunc(r.exits, func(e *exit) bool { return e.to == next })
	if i < 0 {
		i, r.exits = len(r.exits), append(r.exits, &exit{next, k.placer.entry.NewVar(ir.I32)})
	}
	k.output(r.exits[i].taken, k.Int(ir.I32, 1))
	if r.thins {
		k.noteAlive(next != nil)
	}
	if next != nil {
		for _, v := range next.carried {
			if k.blocks[v.Block.ID] != nil {
				k.save(v)
			}
		}
	}
	k.Block.ReturnWith()
}

// output assigns a variable of the entry point.
func (k *copier) output(to ir.Var, v *ir.Value) {
	k.Store(ir.Private, k.region.param(input{from: to, output: true}), v)
}
