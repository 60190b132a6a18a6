package ir

import "slices"

// Each function has one value for each leaf, so that equal leaves are the same pointer. Passes ask
// for them so often that a map would show in profiles.

type leafKey struct {
	op  Op
	t   Type
	imm uint64
}

type leafSlot struct {
	leafKey
	value *Value
}

// slot finds the place of a key in a table that is not full.
func (key leafKey) slot(table []leafSlot) *leafSlot {
	const scramble = 0x9e3779b97f4a7c15
	for i := (key.imm ^ key.imm>>32 + uint64(key.t)<<20 + uint64(key.op)<<16) * scramble >> 32; ; i++ {
		if s := &table[i&uint64(len(table)-1)]; s.value == nil || s.leafKey == key {
			return s
		}
	}
}

func (f *Func) leaf(key leafKey) *Value {
	if f.numLeaves*4 >= len(f.leaves)*3 {
		old := f.leaves
		f.leaves = make([]leafSlot, max(8, 4*len(old)))
		for _, s := range old {
			if s.value != nil {
				*s.slot(f.leaves) = s
			}
		}
	}
	s := key.slot(f.leaves)
	if s.value == nil {
		s.leafKey, s.value = key, f.NewValue(key.op, key.t)
		s.value.Imm = key.imm
		f.numLeaves++
	}
	return s.value
}

// Const returns the one constant of type t with those bits in every lane.
func (f *Func) Const(t Type, bits uint64) *Value { return f.leaf(leafKey{Const, t, t.Wrap(bits)}) }

// Int is Const for a signed number.
func (f *Func) Int(t Type, n int64) *Value { return f.Const(t, uint64(n)) }

// Undef returns the one undefined value of type t.
func (f *Func) Undef(t Type) *Value { return f.leaf(leafKey{Undef, t, 0}) }

// ConstVec returns the one vector constant with those lanes, which it keeps.
func (f *Func) ConstVec(t Type, lanes []uint64) *Value {
	same, hash := true, uint64(0)
	for i := range lanes {
		lanes[i] = t.Wrap(lanes[i])
		same = same && lanes[i] == lanes[0]
		hash = (hash ^ lanes[i] + 1) * 0x9e3779b97f4a7c15
	}
	if same {
		return f.Const(t, lanes[0])
	}
	return f.auxLeaf(leafKey{ConstVec, t, hash}, lanes, func(aux any) bool { return slices.Equal(aux.([]uint64), lanes) })
}

// Addr returns the one value that is g's address.
func (f *Func) Addr(g *Variable) *Value {
	hash := uint64(g.Size)
	for _, c := range []byte(g.Name) {
		hash = (hash ^ uint64(c)) * 0x9e3779b97f4a7c15
	}
	return f.auxLeaf(leafKey{Addr, Ptr, hash}, g, func(aux any) bool { return aux == any(g) })
}

// auxLeaf interns a leaf that its Aux identifies, probing on from a hash of it.
func (f *Func) auxLeaf(key leafKey, aux any, equal func(any) bool) *Value {
	for ; ; key.imm++ {
		v := f.leaf(key)
		if v.Aux == nil {
			v.Imm, v.Aux = 0, aux
			return v
		} else if equal(v.Aux) {
			return v
		}
	}
}

// Import returns f's own copy of another function's leaf, which must not be a Param.
func (f *Func) Import(leaf *Value) *Value {
	switch leaf.Op {
	case ConstVec:
		return f.ConstVec(leaf.Type, slices.Clone(leaf.Aux.([]uint64)))
	case Addr:
		return f.Addr(leaf.Aux.(*Variable))
	}
	return f.leaf(leafKey{leaf.Op, leaf.Type, leaf.Imm})
}
