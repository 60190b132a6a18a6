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

// Rewrite passes each value to visit, with a builder whose values go in front of it, and then sweeps.
func (f *Func) Rewrite(visit func(*Builder, *Value)) {
	for _, block := range f.Blocks {
		b, values := NewBuilder(block), block.Values
		block.Values = make([]*Value, 0, len(values))
		for _, v := range values {
			b.At = v.Pos
			visit(b, v)
			block.Append(v)
		}
	}
	f.Sweep()
}
