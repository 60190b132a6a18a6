package ir

// Values yields the values of each block in order. Leaves are in none.
func (f *Func) Values(yield func(*Value) bool) {
	for _, b := range f.Blocks {
		for _, v := range b.Values {
			if !yield(v) {
				return
			}
		}
	}
}

// Has reports whether one of f's values passes the test.
func (f *Func) Has(test func(*Value) bool) bool {
	for v := range f.Values {
		if test(v) {
			return true
		}
	}
	return false
}

// Used marks, by id, the values that something names as an operand.
func (f *Func) Used() []bool {
	used := make([]bool, f.NumValues())
	for _, b := range f.Blocks {
		for _, a := range b.Args {
			used[a.ID] = true
		}
		for _, v := range b.Values {
			for _, a := range v.Args {
				used[a.ID] = true
			}
		}
	}
	return used
}

// Rebuild visits the values of each block in order. What expand emits goes in ahead of the value,
// which is dropped if expand returns true.
func (f *Func) Rebuild(expand func(b *Builder, v *Value) bool) {
	b := &Builder{Func: f}
	for _, block := range f.Blocks {
		old := block.Values
		b.Block, block.Values = block, make([]*Value, 0, len(old))
		for _, v := range old {
			if b.At = v.Pos; !expand(b, v) {
				b.Block.Append(v)
			}
		}
	}
}

// Rewrite is Rebuild for a visit that changes values in place. It then sweeps.
func (f *Func) Rewrite(visit func(*Builder, *Value)) {
	f.Rebuild(func(b *Builder, v *Value) bool {
		visit(b, v)
		return false
	})
	f.Sweep()
}
