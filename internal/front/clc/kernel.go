package clc

import (
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// kernels yields those that u defines.
func (u *unit) kernels(yield func(*tree.Object) bool) {
	for _, o := range u.tree.Objects {
		if o.Class == tree.Function && o.Kernel && o.Defined && !yield(o) {
			return
		}
	}
}

// signature describes one of them, with base added to its position.
func (u *unit) signature(o *tree.Object, base source.Pos) *program.Kernel {
	k := &program.Kernel{
		Name: o.Name, Pos: base + o.Pos, Params: make([]program.Param, len(o.Params)),
		RequiredSize: o.RequiredSize, SizeHint: o.SizeHint, TypeHint: o.TypeHint, SubGroupSize: o.SubGroupSize, Options: &u.options,
	}
	for i, p := range o.Params {
		k.Params[i] = describe(p)
	}
	return k
}

func describe(o *tree.Object) program.Param {
	t := o.Type
	p := program.Param{Name: o.Name, Type: t.Value(), TypeName: t.Name(), Space: types.Private, Access: t.Access}
	switch {
	case t.Kind.IsImage():
		p.Space = types.Global
	case t.Kind == types.Pointer:
		p.Space, p.Quals = t.Elem().Space, t.Elem().Quals&^types.Restrict|t.Quals&types.Restrict
		if p.Space == types.Constant {
			p.Quals |= types.Const
		}
	}
	return p
}
