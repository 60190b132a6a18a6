package region

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// A value gets across a barrier in one of three ways. If it is the same for the whole group, the
// entry point keeps it once. If it is a short formula in such values and the ids, it is computed
// again, which also keeps addresses affine. Otherwise each work-item saves it in scratch memory.
//
// Assumes: a plain load from one address gives the whole group one value (the specification: otherwise
// it races), unless work-items take turns (lockedReads proves where they do not).

type carrier struct {
	costs   map[*ir.Value]int
	shared  map[*ir.Value]ir.Var
	offsets map[*ir.Value]int // of the slots in scratch memory
}

func newCarrier() carrier {
	return carrier{map[*ir.Value]int{}, map[*ir.Value]ir.Var{}, map[*ir.Value]int{}}
}

// maxRecomputed is the operations that are still cheaper than a store, a load and a varying address.
const maxRecomputed = 24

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
				if v.Op.Reads() && v.HasEffect() { // an atomic or volatile read may take a lock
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
	for _, loop := range c.group.Nest.Loops {
		header := loop.Header
		if !slices.ContainsFunc(loop.Blocks, endsRegion) {
			continue
		}
		back := slices.IndexFunc(header.Preds, func(p *ir.Block) bool { return p.ID >= header.ID })
		for _, phi := range slices.Clone(header.Phis()) {
			start, next := phi.Args[1-back], phi.Args[back]
			step := c.sharedStep(phi, next)
			if step == nil {
				continue
			}
			distance := header.AddPhi(step.Type, nil, nil)
			distance.Args[1-back] = c.Body.Int(step.Type, 0)
			distance.Args[back] = ir.NewBuilder(header.Preds[back]).Binary(ir.Add, distance, step)
			// The phi becomes start + distance, and so moves behind the other phis.
			header.Values = slices.DeleteFunc(header.Values, func(v *ir.Value) bool { return v == phi })
			phi.Reset(next.Op, start, distance)
			header.Values = slices.Insert(header.Values, len(header.Phis()), phi)
			changed = true
		}
	}
	return changed
}

// sharedStep matches next = phi + step, where the group shares the step but not the phi.
func (c *cutter) sharedStep(phi, next *ir.Value) *ir.Value {
	i := slices.Index(next.Args, phi)
	if adds := next.Op == ir.Add || next.Op == ir.PtrAdd; !adds || i < 0 || !c.group.Knows(next) {
		return nil
	}
	step := next.Args[1-i]
	if c.group.Knows(step) && c.group.Of(step).IsUniform() && !c.group.Of(phi).IsUniform() {
		return step
	}
	return nil
}

// isShared reports whether the entry point keeps v. Of a pointer it keeps the offset, so that each
// region knows which object it points into.
func (c *cutter) isShared(v *ir.Value) bool { return c.group.Of(v).IsUniform() && v.Op != ir.PtrAdd }

func (c *cutter) isSaved(v *ir.Value) bool { return c.cost(v) > maxRecomputed }

// cost is the number of operations that compute v from what the whole group shares.
func (c *cutter) cost(v *ir.Value) int {
	if v.Op.IsLeaf() || c.group.Of(v).IsUniform() {
		return 0
	}
	n, ok := c.costs[v]
	if ok {
		return n
	}
	if n = 1; !v.Op.Pure() || v.Type.IsFloat() { // floats are no addresses, and are slow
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

// findCarried gives each region the values that are live at its start, each after its operands. It
// returns the regions that each value is carried to.
func (c *cutter) findCarried() map[*ir.Value][]*Region {
	type crossing struct {
		value *ir.Value
		to    *Region
	}
	where, known := map[*ir.Value][]*Region{}, map[crossing]bool{}
	var carry func(*ir.Value, *Region)
	carry = func(v *ir.Value, r *Region) {
		if v.Op.IsLeaf() || known[crossing{v, r}] {
			return
		}
		if !c.isShared(v) && !c.isSaved(v) {
			for _, a := range v.Args {
				carry(a, r)
			}
		}
		known[crossing{v, r}], where[v], r.carried = true, append(where[v], r), append(r.carried, v)
	}
	// A value is live on every way back from a use to its definition.
	uses, visited := usesElsewhere(c.Body.Func), make([]*ir.Value, len(c.Body.Blocks))
	for v := range c.Body.Values {
		for work := uses[v.ID]; len(work) > 0; work = work[1:] {
			if b := work[0]; b != v.Block && visited[b.ID] != v {
				visited[b.ID], work = v, append(work, b.Preds...)
				if r := c.starts[b]; r != nil {
					carry(v, r)
				}
			}
		}
	}
	return where
}

// usesElsewhere lists, by value, the blocks other than its own that use it. A phi uses its operand at
// the end of the block that it comes from.
func usesElsewhere(f *ir.Func) [][]*ir.Block {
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
	return uses
}

// assignSlots lets the values that phis connect share a slot, where no barrier has two of them, so
// that a value that goes round a loop unchanged is not copied.
func (c *cutter) assignSlots(where map[*ir.Value][]*Region) {
	webs := map[*ir.Value]*ir.Value{} // a union-find forest
	var web func(*ir.Value) *ir.Value
	web = func(v *ir.Value) *ir.Value {
		if webs[v] == nil {
			return v
		}
		webs[v] = web(webs[v])
		return webs[v]
	}
	for v := range c.Body.Values {
		for _, a := range v.Args {
			if v.Op == ir.Phi && !a.Op.IsLeaf() && web(a) != web(v) {
				webs[web(a)] = web(v)
			}
		}
	}
	type slot struct {
		offset int
		busy   map[*Region]bool
	}
	slots := map[*ir.Value][]slot{}
	for v := range c.Body.Values {
		if where[v] == nil || !c.isSaved(v) {
			continue
		}
		own := slots[web(v)]
		i := slices.IndexFunc(own, func(s slot) bool {
			return !slices.ContainsFunc(where[v], func(r *Region) bool { return s.busy[r] })
		})
		if i < 0 {
			// The extra line keeps the slots out of each other's cache sets.
			i, own = len(own), append(own, slot{c.Reserve(storedAs(v.Type).Size()*c.slots()+CacheLine, 0), map[*Region]bool{}})
			slots[web(v)] = own
		}
		c.offsets[v] = own[i].offset
		for _, r := range where[v] {
			own[i].busy[r] = true
		}
	}
}

func storedAs(t ir.Type) ir.Type {
	if t.Elem() == ir.I1 {
		return t.Of(ir.I32)
	}
	return t
}

func (k *copier) slotOf(v *ir.Value) *ir.Value {
	return k.inScratch(k.BinaryInt(ir.Mul, k.slot(), int64(storedAs(v.Type).Size())), k.cutter.offsets[v])
}

func (c *cutter) sharedVar(v *ir.Value) ir.Var {
	if _, ok := c.shared[v]; !ok {
		c.shared[v] = c.newVariable(storedAs(v.Type))
	}
	return c.shared[v]
}

// restore gets a carried value back at the start of a region.
func (k *copier) restore(v *ir.Value) {
	var got *ir.Value
	switch c, t := k.cutter, storedAs(v.Type); {
	case c.isShared(v):
		// Gangs that run later must not see what the first has left for the next region.
		in := shape.Input{From: c.newVariable(t)}
		if t == v.Type && t.IsInt() && !t.IsVector() {
			r := c.group.Ranges.Of(v)
			in.Lo, in.Hi, in.Zeros = r.Lo, r.Hi, max(c.group.Of(v).Zeros, uint8(r.TrailingZeros()))
		}
		k.region.Renewed = append(k.region.Renewed, [2]ir.Var{in.From, c.sharedVar(v)})
		got = k.region.AddInput(in)
	case c.isSaved(v):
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
	c := k.cutter
	if !c.isShared(v) && !c.isSaved(v) {
		return
	}
	value := k.use(v)
	if t := storedAs(v.Type); t != v.Type {
		value = k.Emit(ir.ZExt, t, value)
	}
	if c.isShared(v) {
		k.output(c.sharedVar(v), value)
	} else {
		k.Store(ir.Private, k.slotOf(v), value)
	}
}
