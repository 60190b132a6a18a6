package ir

// UsesSubGroups reports whether anything in m depends on their width.
func (m *Module) UsesSubGroups() bool {
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if v.Op == SubGroupWidth || v.Op == Ballot || v.Op == ReadLane {
					return true
				}
			}
		}
	}
	return false
}

// SplitSubGroups has m's kernel see each sub-group as several of a smaller width, a power of two.
func (m *Module) SplitSubGroups(width int) {
	// firstLane is where the work-item's small sub-group starts in its real one.
	firstLane := func(b *Builder) *Value {
		id := b.EmitImm(LocalID, I64, 2)
		for _, d := range []uint64{1, 0} {
			id = b.Binary(Add, b.Binary(Mul, id, b.EmitImm(LocalSize, I64, d)), b.EmitImm(LocalID, I64, d))
		}
		return b.Binary(And, b.Emit(Trunc, I32, id), b.BinaryInt(Sub, b.Emit(SubGroupWidth, I32), int64(width)))
	}
	for _, f := range m.Funcs {
		f.Rewrite(func(b *Builder, v *Value) {
			switch v.Op {
			case SubGroupWidth:
				v.ReplaceWith(b.Int(I32, int64(width)))
			case Ballot:
				v.ReplaceWith(b.BinaryInt(And, b.Binary(ShrU, b.EmitLike(v, I32, v.Args[0]), firstLane(b)), 1<<width-1))
			case ReadLane:
				v.Args[1] = b.Binary(Or, firstLane(b), b.BinaryInt(And, v.Args[1], int64(width-1)))
			}
		})
	}
}
