package ir

// BuildSSA turns variables into phis, then sweeps. It is the one way in which front ends and passes
// make or repair SSA form: phis go on the iterated dominance frontier of each variable that is read
// outside the block that set it, and one walk of the dominator tree names the values (Cytron et al.).
func (f *Func) BuildSSA() {
	dom := f.Dominators()
	phis := f.placePhis(dom)
	current := make([]*Value, f.numVars)
	read := func(x uint64, t Type) *Value {
		if current[x] == nil {
			return f.Undef(t)
		}
		return current[x]
	}
	type shadowed struct {
		x   uint64
		old *Value
	}
	var undo []shadowed
	write := func(x uint64, v *Value) {
		undo = append(undo, shadowed{x, current[x]})
		current[x] = v
	}
	marks := make([]int, len(f.Blocks))
	dom.Walk(f.Entry(), func(b *Block) {
		marks[b.ID] = len(undo)
		for _, phi := range phis[b.ID] {
			write(phi.Imm, phi)
		}
		for _, v := range b.Values {
			switch v.Op {
			case GetVar:
				v.ReplaceWith(read(v.Imm, v.Type))
			case SetVar:
				write(v.Imm, v.Args[0])
				v.Reset(Invalid)
			}
		}
		for _, s := range b.Succs {
			if len(phis[s.ID]) == 0 {
				continue
			}
			i := s.PredIndex(b)
			for _, phi := range phis[s.ID] {
				phi.Args[i] = read(phi.Imm, phi.Type)
			}
		}
	}, func(b *Block) {
		for ; len(undo) > marks[b.ID]; undo = undo[:len(undo)-1] {
			current[undo[len(undo)-1].x] = undo[len(undo)-1].old
		}
	})
	for _, b := range f.Blocks {
		for _, phi := range phis[b.ID] {
			phi.Imm = 0
		}
		if len(phis[b.ID]) > 0 {
			b.Values = append(phis[b.ID], b.Values...)
		}
	}
	f.numVars = 0
	f.Sweep()
}

// varUse is where a variable is set and read.
type varUse struct {
	setIn   []*Block
	exposed Type   // Void unless some block reads it before setting it
	top     *Block // the first block that uses it
	local   bool   // top sets it first and dominates every use, so it is dead outside top's subtree
}

func (f *Func) findVarUses(dom *DomTree) []varUse {
	uses := make([]varUse, f.numVars)
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if v.Op != GetVar && v.Op != SetVar {
				continue
			}
			u := &uses[v.Imm]
			switch {
			case len(u.setIn) > 0 && u.setIn[len(u.setIn)-1] == b:
			case v.Op == SetVar:
				u.setIn = append(u.setIn, b)
			default:
				u.exposed = v.Type
			}
			if u.top == nil {
				u.top, u.local = b, v.Op == SetVar
			}
			u.local = u.local && dom.Dominates(u.top, b)
		}
	}
	return uses
}

// placePhis returns each block's new phis, with their variable in Imm.
func (f *Func) placePhis(dom *DomTree) [][]*Value {
	frontiers := f.frontiers(dom)
	phis := make([][]*Value, len(f.Blocks))
	for x, u := range f.findVarUses(dom) {
		for work := u.setIn; u.exposed != Void && len(work) > 0; {
			b := work[len(work)-1]
			work = work[:len(work)-1]
			for _, join := range frontiers[b.ID] {
				have := phis[join.ID]
				placed := len(have) > 0 && have[len(have)-1].Imm == uint64(x)
				if placed || u.local && (join == u.top || !dom.Dominates(u.top, join)) {
					continue
				}
				phi := f.NewValue(Phi, u.exposed)
				phi.Args = append(phi.Args, make([]*Value, len(join.Preds))...)
				phi.Imm, phi.Block, phi.Pos = uint64(x), join, join.Pos
				phis[join.ID] = append(have, phi)
				work = append(work, join)
			}
		}
	}
	return phis
}

func (f *Func) frontiers(dom *DomTree) [][]*Block {
	frontiers := make([][]*Block, len(f.Blocks))
	for _, b := range f.Blocks {
		for _, p := range b.Preds {
			for ; p != dom.Parent(b); p = dom.Parent(p) {
				have := frontiers[p.ID]
				if len(have) > 0 && have[len(have)-1] == b {
					break
				}
				frontiers[p.ID] = append(have, b)
			}
		}
	}
	return frontiers
}
