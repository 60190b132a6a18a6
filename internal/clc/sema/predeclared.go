package sema

import (
	"strings"

	"github.com/clove-cl/clove/internal/clc/tree"
	"github.com/clove-cl/clove/internal/clc/types"
	"github.com/clove-cl/clove/internal/source"
)

// predeclare returns the type or the constant that the language calls name, or nil. Each is made
// when a program first mentions it, so that there is no header to read.
func (c *Checker) predeclare(name string) *tree.Object {
	if t, ok := c.predeclaredType(name); ok {
		return &tree.Object{Name: name, Class: tree.Typedef, Type: t}
	}
	if n, ok := predeclaredConstant(name); ok {
		value := c.constant(intType, n, source.NoPos)
		if !strings.HasPrefix(name, "memory_") {
			value.Type = boolType
		}
		return &tree.Object{Name: name, Class: tree.Enumerator, Type: value.Type, Value: value}
	}
	return nil
}

func (c *Checker) predeclaredType(name string) (types.Type, bool) {
	if t, ok := numericType(name); ok {
		return t, true
	}
	if rest, ok := strings.CutPrefix(name, "atomic_"); ok {
		t, ok := numericType(rest)
		if rest == "flag" {
			t, ok = intType, true
		}
		t = types.Vector(t.Kind, t.Count())
		t.Atomic = true
		return t, ok && t.IsNumber() && (t.Size() >= 4 || t.Kind == types.Half)
	}
	switch name {
	case "bool":
		return boolType, true
	case "__int128_t":
		return types.Scalar(types.LongLong), true
	case "__uint128_t":
		return types.Scalar(types.ULongLong), true
	case "cl_mem_fence_flags":
		return named(types.UInt, name), true
	case "memory_order", "memory_scope":
		return named(types.Int, name), true
	}
	for k := types.Sampler; k <= types.Image3D; k++ {
		if k.String() == name {
			return types.Scalar(k), true
		}
	}
	return types.Type{}, false
}

func named(k types.Kind, name string) types.Type { return types.Scalar(k).Named(&name) }

// numericType reads a name such as uint, float4 or size_t.
func numericType(name string) (types.Type, bool) {
	switch name {
	case "size_t", "uintptr_t":
		return named(types.ULong, name), true
	case "ptrdiff_t", "intptr_t":
		return named(types.Long, name), true
	}
	for k := types.Char; k <= types.Double; k++ {
		if suffix, ok := strings.CutPrefix(name, k.String()); ok {
			for lanes, digits := range [...]string{1: "", 2: "2", 3: "3", 4: "4", 8: "8", 16: "16"} {
				if digits == suffix {
					return types.Vector(k, lanes), true
				}
			}
		}
	}
	return types.Type{}, false
}

var predeclaredConstants = [...]struct {
	name  string
	value uint64
}{
	{"false", 0}, {"true", 1},
	{"memory_order_relaxed", 0}, {"memory_order_acquire", 2}, {"memory_order_release", 3},
	{"memory_order_acq_rel", 4}, {"memory_order_seq_cst", 5},
	{"memory_scope_work_item", 0}, {"memory_scope_work_group", 1}, {"memory_scope_device", 2},
	{"memory_scope_all_svm_devices", 3}, {"memory_scope_all_devices", 3}, {"memory_scope_sub_group", 4},
}

func predeclaredConstant(name string) (uint64, bool) {
	for i := range predeclaredConstants {
		if p := &predeclaredConstants[i]; p.name == name {
			return p.value, true
		}
	}
	return 0, false
}
