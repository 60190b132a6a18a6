package spirv

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/source"
)

// The limits on a translation, beside those of package spv.
const (
	MaxNesting    = 255      // of types and of constants; the specification's own for structs
	MaxOperations = 2 << 20  // of IR, with the elements of initialisers
	MaxDataBytes  = 64 << 20 // of initialisers that are not all zeros
	MaxBlocks     = 1 << 16  // of a function
	MaxTypeBytes  = min(1<<32, math.MaxInt/2+1)
)

// translation is some modules as IR. Once made, it never changes.
type translation struct {
	kernels   []*kernel
	variables []*ir.Variable // those in Global space
	bodies    map[*ir.Func]*body
	missing   map[any]string // the names of the functions and variables that nothing defines
}

// linker is the state of one translation.
type linker struct {
	*translation
	exports   map[string]symbol
	library   clc.Library
	overloads map[string][]builtin.Overload
	builtins  map[*builtin.Overload]*ir.Func
	current   *unit

	operations, dataBytes int // so far
}

// symbol is a function or a variable of some unit.
type symbol struct {
	*unit
	id uint32
}

// A fault ends a translation, as a panic.
type fault struct {
	error
	malformed bool // or else the module may be valid, but cannot be built
}

func malformed(format string, args ...any) *fault { return &fault{fmt.Errorf(format, args...), true} }
func refused(format string, args ...any) *fault   { return &fault{fmt.Errorf(format, args...), false} }
func lacking(format string, args ...any) *fault {
	return refused(format+" is not supported", args...)
}

// require says why a module is malformed unless ok.
func require(ok bool, why string) {
	if !ok {
		panic(&fault{errors.New(why), true})
	}
}

// translate lowers some objects together.
func translate(objects []*object) (_ *translation, err error) {
	defer floatmode.Reset().Restore()
	l := &linker{
		translation: &translation{bodies: map[*ir.Func]*body{}, missing: map[any]string{}},
		exports:     map[string]symbol{}, overloads: map[string][]builtin.Overload{}, builtins: map[*builtin.Overload]*ir.Func{},
	}
	defer l.survive(&err)
	var units []*unit
	var base source.Pos
	for i, o := range objects {
		units = append(units, newUnit(l, o, i, base))
		base += source.Pos(len(o.Instructions))
	}
	for _, step := range [...]func(*unit){(*unit).survey, (*unit).declare, (*unit).fill, (*unit).define} {
		for _, l.current = range units {
			step(l.current)
		}
	}
	return l.translation, nil
}

// survive turns a fault into an error that names its instruction.
func (l *linker) survive(err *error) {
	switch r := recover().(type) {
	case nil:
	case *fault:
		u := l.current
		if r.error = u.ErrorAt(u.at, r.error); u.name != "" {
			r.error = fmt.Errorf("%s: %w", source.Printable(u.name), r.error)
		}
		*err = r
	default:
		*err = fmt.Errorf("internal compiler error: %v\n%s", r, debug.Stack())
	}
}

// spend bounds the time and the memory that a small module can ask for.
func (l *linker) spend(operations int) {
	if l.operations += operations; l.operations > MaxOperations {
		panic(refused("the program has more than the limit of %d operations", MaxOperations))
	}
}

// linkage gives the name and the LinkageType of id, if it has them.
func (u *unit) linkage(id uint32) (name string, kind uint32, ok bool) {
	args, ok := u.decoration(id, spv.DecorationLinkageAttributes)
	if !ok {
		return "", 0, false
	}
	name, rest := text(args)
	return name, word(rest, 0), true
}

// export offers a definition to the other units. A LinkOnceODR one gives way to any other.
func (u *unit) export(id uint32) {
	name, kind, ok := u.linkage(id)
	if !ok || kind == spv.LinkageTypeImport {
		return
	}
	if old, taken := u.exports[name]; taken {
		if kind == spv.LinkageTypeLinkOnceODR {
			return
		} else if _, oldKind, _ := old.linkage(old.id); oldKind == spv.LinkageTypeExport {
			panic(refused("%q is defined more than once", name))
		}
	}
	u.exports[name] = symbol{u, id}
}

// resolve finds what id stands for. If that is an import which nothing defines, it gives its name too.
func (u *unit) resolve(id uint32) (s symbol, missing string) {
	name, kind, ok := u.linkage(id)
	if !ok || kind == spv.LinkageTypeExport {
		return symbol{u, id}, ""
	}
	s, found := u.exports[name]
	if !found {
		return symbol{u, id}, fmt.Sprintf("%q", name)
	}
	if s.definition(s.id).Op != u.definition(id).Op {
		panic(refused("%q is both a function and a variable", name))
	}
	return s, ""
}

// Beside what the device advertises, the front end takes what LLVM and SYCL compilers write without asking.

func hasCapability(c uint32) bool {
	switch c {
	case spv.CapabilitySubgroupShuffleINTEL, spv.CapabilitySubgroupBufferBlockIOINTEL, spv.CapabilityUSMStorageClassesINTEL,
		spv.CapabilityArbitraryPrecisionIntegersINTEL, spv.CapabilityDotProductInputAll, spv.CapabilityGroupUniformArithmeticKHR:
		return true
	case spv.CapabilityUniformDecoration, spv.CapabilityOptNoneINTEL, spv.CapabilityUnstructuredLoopControlsINTEL, spv.CapabilityMemoryAccessAliasingINTEL,
		spv.CapabilityFPFastMathModeINTEL, spv.CapabilityKernelAttributesINTEL, spv.CapabilityRuntimeAlignedAttributeINTEL:
		return true // these bring only hints
	}
	return slices.Contains(program.SPIRV.Capabilities, c)
}

func hasExtension(name string) bool {
	switch name {
	case "SPV_INTEL_subgroups", "SPV_INTEL_usm_storage_classes", "SPV_INTEL_arbitrary_precision_integers", "SPV_KHR_uniform_group_instructions",
		"SPV_INTEL_optnone", "SPV_INTEL_unstructured_loop_controls", "SPV_INTEL_memory_access_aliasing", "SPV_INTEL_fp_fast_math_mode",
		"SPV_INTEL_kernel_attributes", "SPV_INTEL_runtime_aligned", "SPV_KHR_non_semantic_info", "SPV_EXT_relaxed_printf_string_address_space":
		return true
	}
	return slices.Contains(program.SPIRV.Extensions, name)
}

// isCommentary reports whether a set of extended instructions has no bearing on what a module does.
func isCommentary(set string) bool {
	return strings.HasPrefix(set, "NonSemantic.") || set == "OpenCL.DebugInfo.100" || set == "DebugInfo" || set == "SPIRV.debug"
}
