package clc

import (
	"fmt"
	"strings"

	"github.com/clove-cl/clove/internal/clc/tree"
	"github.com/clove-cl/clove/internal/clc/types"
	"github.com/clove-cl/clove/internal/source"
)

// Kernel is the signature of a kernel.
type Kernel struct {
	Name         string
	Pos          source.Pos
	Params       []Param
	Attributes   string // as CL_KERNEL_ATTRIBUTES gives them
	RequiredSize [3]int // reqd_work_group_size, or zeros
	SizeHint     [3]int // work_group_size_hint, or zeros
	// UniformGroups says that the global size must be a multiple of the local size.
	UniformGroups bool
	Unit          *Unit // that defines it

	object *tree.Object
}

// Param is a parameter of a kernel. The fields after Type are what clGetKernelArgInfo gives.
type Param struct {
	Name string
	Type types.Type // an array parameter is a pointer

	TypeName string
	Space    types.Space  // of what a pointer points at; Global for an image; else Private
	Access   types.Access // of an image
	Quals    types.Quals  // of what a pointer points at, and Restrict of the pointer; else none
}

// ByReference reports whether the kernel takes the argument as the address of its bytes: a vector,
// a long long, a struct, a union or an image's descriptor.
func (p Param) ByReference() bool {
	return p.Type.Form().IsVector() || p.Type.Kind.IsRecord() || p.Type.Kind.IsImage()
}

// kernels returns those that u defines, with base added to their positions.
func (u *Unit) kernels(base source.Pos) (kernels []*Kernel) {
	for _, o := range u.tree.Objects {
		if o.Class != tree.Function || !o.Kernel || !o.Defined {
			continue
		}
		k := &Kernel{
			Name: o.Name, Pos: base + o.Pos, Params: make([]Param, len(o.Params)), Unit: u, object: o,
			Attributes: attributeText(&o.Attributes), RequiredSize: o.RequiredSize, SizeHint: o.SizeHint,
			UniformGroups: u.Options.Version < 200 || u.Options.UniformWorkGroupSize,
		}
		for i, p := range o.Params {
			k.Params[i] = describe(p)
		}
		kernels = append(kernels, k)
	}
	return kernels
}

func attributeText(a *tree.Attributes) string {
	var list []string
	if s := a.RequiredSize; s[0] != 0 {
		list = append(list, fmt.Sprintf("reqd_work_group_size(%d,%d,%d)", s[0], s[1], s[2]))
	}
	if s := a.SizeHint; s[0] != 0 {
		list = append(list, fmt.Sprintf("work_group_size_hint(%d,%d,%d)", s[0], s[1], s[2]))
	}
	if a.TypeHint != "" {
		list = append(list, "vec_type_hint("+a.TypeHint+")")
	}
	return strings.Join(list, " ")
}

func describe(o *tree.Object) Param {
	t := o.Type
	p := Param{Name: o.Name, Type: t.Value(), TypeName: t.Name(), Space: types.Private, Access: t.Access}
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
