package spmd

import (
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// A value gets across a barrier in one of three ways. If it is the same for the whole group, the
// entry point keeps it once. If it is a short formula in such values and the ids, it is computed
// again, which also keeps addresses affine. Otherwise each work-item saves it in scratch memory.
//
// Assumes: a plain load from one address gives the whole group one value (the specification: otherwise
// it races), unless work-items take turns (lockedReads proves where they do not).

type carrier struct {
	group   *analysis
	costs   map[*ir.Value]int
	shared  map[*ir.Value]ir.Var
	offsets map[*ir.Value]int // of the slots in scratch memory
}

const maxRecomputed = 24

func (c *cutter) classify() {
	f := c.kernel.flow()
	c.analyzeGroup(f)
	if c.separateInductions() {
		c.analyzeGroup(newFlow(c.kernel))
	}
	c.costs, c.shared, c.offsets = map[*ir.Value]int{}, map[*ir.Value]ir.Var{}, map[*ir.Value]int{}
}

func (c *cutter) analyzeGroup(f *flow) {
	params := make([]shape, len(f.inputs))
	for i, in := range f.inputs {
		if params[i] = uniform; in.dim > 0 {
			params[i] = vectors(false)
		}
	}
	o := options{wholeGroup: true, unshared: map[*ir.Value]bool{}}
	if c.mayWait {
		o.unshared = lockedReads(f.Func)
	}
	for grew := true; grew; {
		c.group = c.analyze(f, Gang{c.Lanes, 1, 1}, params, o)
		c.parting = c.group.partings()
		grew = c.unshareDrifting(o.unshared)
	}
}

// lockedReads finds the reads that may follow a wait with no barrier between. The work-items of a
// group may take turns there, each finding what the last has left.
func lockedReads(f *ir.Func) map[*ir.Value]bool {
	reads, lockedAtEnd := map[*ir.Value]bool{}, make([]bool, len(f.Blocks))
	for grew := true; grew; {
		grew = false
		for _, b := range f.Blocks {
			locked := slices.ContainsFunc(b.Preds, func(p *ir.Block) bool { return lockedAtEnd[p.ID] })
			for _, v := range b.Values {
				if locked && v.Op.Reads() && v.Space != ir.Constant {
					reads[v] = true
				}
				if v.Op.Reads() && v.HasEffect() {
					locked = !isBarrier(v)
				}
			}
			grew, lockedAtEnd[b.ID] = grew || locked != lockedAtEnd[b.ID], locked
		}
	}
	return reads
}

// separateInductions turns each variable that starts differently for every work-item, but steps
// alike for all, into its start plus a distance that the group shares.
func (c *cutter) separateInductions() (changed bool) {
	for _, loop := range c.group.nest.Loops {
		header := loop.Header
		if !holdsBarrier(loop) {
			continue
		}
		back := slices.IndexFunc(header.Preds, func(p *ir.Block) bool { return p.ID >= header.ID })
		for _, phi := range slices.Clone(header.Phis()) {
			start, next := phi.Args[1-back], phi.Args[back]
			if next.Op != ir.Add && next.Op != ir.PtrAdd || !slices.Contains(next.Args, phi) || int(next.ID) >= len(c.group.shapes) {
				continue
			}
			step := next.Args[1-slices.Index(next.Args, phi)]
			if int(step.ID) >= len(c.group.shapes) && !step.Op.IsLeaf() || c.group.of(phi).isUniform() || !c.group.of(step).isUniform() {
				continue
			}
			distance := header.AddPhi(step.Type, nil, nil)
			distance.Args[1-back] = c.kernel.Int(step.Type, 0)
			distance.Args[back] = ir.NewBuilder(header.Preds[back]).Binary(ir.Add, distance, step)
			header.Values = slices.DeleteFunc(header.Values, func(v *ir.Value) bool { return v == phi })
			phi.Reset(next.Op, start, distance)
			header.Values = slices.Insert(header.Values, len(header.Phis()), phi)
			changed = true
		}
	}
	return changed
}

// isShared reports whether the entry point keeps v. Of a pointer it keeps the offset, so that each
// region knows which object it points into.
func (c *cutter) isShared(v *ir.Value) bool { return c.group.of(v).isUniform() && v.Op != ir.PtrAdd }

// cost is the number of operations that compute v from what the whole group shares.
func (c *cutter) cost(v *ir.Value) int {
	if v.Op.IsLeaf() || c.group.of(v).isUniform() {
		return 0
	}
	n, ok := c.costs[v]
	if ok {
		return n
	}
	if n = 1; !v.Op.Pure() || v.Type.IsFloat() {
		n = maxRecomputed + 1
	}
	for _, a := range v.Args {
		if n <= maxRecomputed {
			n += c.cost(a)
		}
	}
	c.costs[v] = n
	return n
}

func (c *cutter) isSaved(v *ir.Value) bool { return c.cost(v) > maxRecomputed }

// findCarried gives each region the values that are live at its start, each after its operands.
func (c *cutter) findCarried() {
	f := c.kernel.Func
	uses := make([][]*ir.Block, f.NumValues())
	note := func(v *ir.Value, in *ir.Block) {
		if v.Block != nil && v.Block != in {
			uses[v.ID] = append(uses[v.ID], in)
		}
	}
	for _, b := range f.Blocks {
		for _, a := range b.Args {
			note(a, b)
		}
		for _, v := range b.Values {
			for i, a := range v.Args {
				if v.Op == ir.Phi {
					note(a, b.Preds[i])
				} else {
					note(a, b)
				}
			}
		}
	}
	visited := make([]*ir.Value, len(f.Blocks))
	where := map[*ir.Value][]*region{}
	eachValue(f, func(v *ir.Value) {
		for work := uses[v.ID]; len(work) > 0; work = work[1:] {
			if b := work[0]; b != v.Block && visited[b.ID] != v {
				visited[b.ID], work = v, append(work, b.Preds...)
				if r := c.starts[b]; r != nil {
					c.carry(r, v, where)
				}
			}
		}
	})
	c.assignSlots(where)
}

func (c *cutter) carry(r *region, v *ir.Value, where map[*ir.Value][]*region) {
	if v.Op.IsLeaf() || slices.Contains(where[v], r) {
		return
	}
	if !c.isShared(v) && !c.isSaved(v) {
		for _, a := range v.Args {
			c.carry(r, a, where)
		}
	}
	where[v], r.carried = append(where[v], r), append(r.carried, v)
}

// assignSlots lets the values that phis connect share a slot, where no barrier has two of them, so
// that a value that goes round a loop unchanged is not copied.
func (c *cutter) assignSlots(where map[*ir.Value][]*region) {
	webs := map[*ir.Value]*ir.Value{}
	web := func(v *ir.Value) *ir.Value {
		for webs[v] != nil {
			v = webs[v]
		}
		return v
	}
	eachValue(c.kernel.Func, func(v *ir.Value) {
		for _, a := range v.Args {
			if v.Op == ir.Phi && !a.Op.IsLeaf() && web(a) != web(v) {
				webs[web(a)] = web(v)
			}
		}
	})
	type slot struct {
		offset int
		busy   []*region
	}
	slots := map[*ir.Value][]*slot{}
	eachValue(c.kernel.Func, func(v *ir.Value) {
		if where[v] == nil || !c.isSaved(v) {
			return
		}
		own := slots[web(v)]
		i := slices.IndexFunc(own, func(s *slot) bool {
			return !slices.ContainsFunc(where[v], func(r *region) bool { return slices.Contains(s.busy, r) })
		})
		if i < 0 {
			// The extra line keeps the slots out of each other's cache sets.
			i, own = len(own), append(own, &slot{offset: c.reserve(storedAs(v.Type).Size()*c.slots()+cacheLine, 0)})
			slots[web(v)] = own
		}
		c.offsets[v], own[i].busy = own[i].offset, append(own[i].busy, where[v]...)
	})
}

func storedAs(t ir.Type) ir.Type {
	if t.Elem() == ir.I1 {
		return t.Of(ir.I32)
	}
	return t
}

func (k *copier) slotOf(v *ir.Value) *ir.Value {
	return k.inScratch(k.BinaryInt(ir.Mul, k.slot(), int64(storedAs(v.Type).Size())), k.offsets[v])
}

func (k *copier) sharedVar(v *ir.Value) ir.Var {
	if _, ok := k.shared[v]; !ok {
		k.shared[v] = k.placer.entry.NewVar(storedAs(v.Type))
	}
	return k.shared[v]
}

// restore gets a carried value back at the start of a region.
func (k *copier) restore(v *ir.Value) {
	var got *ir.Value
	switch t := storedAs(v.Type); {
	case k.isShared(v):
		// Gangs that run later must not see what the first has left for the next region.
		in := input{from: k.placer.entry.NewVar(t)}
		if t == v.Type && t.IsInt() && !t.IsVector() {
			r := k.group.ranges.Of(v)
			in.lo, in.hi, in.zeros = r.Lo, r.Hi, max(k.group.of(v).zeros, uint8(bits.TrailingZeros64(^r.Zeros)))
		}
		k.region.renewed = append(k.region.renewed, [2]ir.Var{in.from, k.sharedVar(v)})
		got = k.region.add(in, t)
	case k.isSaved(v):
		got = k.Load(t, ir.Private, k.slotOf(v))
	default:
		got = k.copyValue(v)
	}
	if got.Type != v.Type {
		got = k.BinaryInt(ir.Ne, got, 0)
	}
	k.values[v] = got
}

func (k *copier) save(v *ir.Value) {
	if !k.isShared(v) && !k.isSaved(v) {
		return
	}
	value := k.use(v)
	if t := storedAs(v.Type); t != v.Type {
		value = k.Emit(ir.ZExt, t, value)
	}
	if k.isShared(v) {
		k.output(k.sharedVar(v), value)
	} else {
		k.Store(ir.Private, k.slotOf(v), value)
	}
}
