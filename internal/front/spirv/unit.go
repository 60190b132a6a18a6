package spirv

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// unit is one module within a translation. Its maps are by id.
type unit struct {
	*linker
	*object
	index int        // among the translation's objects
	base  source.Pos // an instruction's position is this plus its number, from 1
	at    int        // the index of the instruction at hand
	depth int        // of the declarations that are being read

	names       map[uint32]string
	decorations map[uint32][][]uint32 // each is a Decoration and its operands
	sets        map[uint32]bool       // of extended instructions: true for OpenCL.std, false for one without meaning
	modes       map[uint32][]int      // the instructions that give an entry point's execution modes
	argTypes    map[string]string     // by kernel: the names of its parameters' types, each before a comma
	entryPoints []int
	globals     []int // the instructions outside functions that have results

	types     map[uint32]*typ
	known     map[uint32]*constant
	addresses map[uint32]*ir.Variable
	funcs     map[uint32]*ir.Func
}

func newUnit(l *linker, o *object, index int, base source.Pos) *unit {
	return &unit{
		linker: l, object: o, index: index, base: base,
		names: map[uint32]string{}, decorations: map[uint32][][]uint32{}, sets: map[uint32]bool{}, modes: map[uint32][]int{},
		argTypes: map[string]string{}, types: map[uint32]*typ{}, known: map[uint32]*constant{},
		addresses: map[uint32]*ir.Variable{}, funcs: map[uint32]*ir.Func{},
	}
}

func word(words []uint32, i int) uint32 {
	require(i < len(words), "it has too few operands")
	return words[i]
}

func text(words []uint32) (string, []uint32) {
	s, rest, ok := spv.String(words)
	require(ok, "a string has no end")
	return s, rest
}

func (u *unit) definition(id uint32) *spv.Instruction {
	i := u.Definition(id)
	if i < 0 {
		panic(malformed("%%%d is never defined", id))
	}
	return &u.Instructions[i]
}

// nameOf is what reports and the IR's text call id.
func (u *unit) nameOf(id uint32) string {
	name := u.names[id]
	if name == "" {
		name, _, _ = u.linkage(id)
	}
	return cmp.Or(name, "id"+strconv.Itoa(int(id)))
}

// survey reads all that lies outside functions and needs no types.
func (u *unit) survey() {
	for u.at = 0; u.at < len(u.Instructions); u.at++ {
		in := &u.Instructions[u.at]
		if u.annotation(in) || u.preamble(in) {
			continue
		}
		if in.Result == 0 {
			panic(lacking("outside a function, it"))
		}
		u.globals = append(u.globals, u.at)
		if in.Op == spv.OpFunction || in.Op == spv.OpVariable {
			u.export(in.Result)
		}
		for in.Op == spv.OpFunction && u.Instructions[u.at].Op != spv.OpFunctionEnd {
			u.at++
		}
	}
}

func (u *unit) preamble(in *spv.Instruction) bool {
	switch in.Op {
	case spv.OpCapability:
		if !hasCapability(in.Args[0]) {
			panic(lacking("the capability %s", spv.CapabilityName(in.Args[0])))
		}
	case spv.OpExtension:
		if name, _ := text(in.Args); !hasExtension(name) {
			panic(lacking("the extension %q", name))
		}
	case spv.OpExtInstImport:
		name, _ := text(in.Args)
		if u.sets[in.Result] = name == "OpenCL.std"; !u.sets[in.Result] && !isCommentary(name) {
			panic(lacking("the instruction set %q", name))
		}
	case spv.OpMemoryModel:
		if in.Args[0] != spv.AddressingModelPhysical64 || in.Args[1] != spv.MemoryModelOpenCL {
			panic(refused("only the addressing model Physical64 and the memory model OpenCL are supported"))
		}
	case spv.OpEntryPoint:
		u.entryPoints = append(u.entryPoints, u.at)
	case spv.OpExecutionMode, spv.OpExecutionModeId:
		u.modes[in.Args[0]] = append(u.modes[in.Args[0]], u.at)
	case spv.OpString: // where llvm-spirv may keep what clGetKernelArgInfo gives
		s, _ := text(in.Args)
		if rest, ok := strings.CutPrefix(s, "kernel_arg_type."); ok {
			name, list, _ := strings.Cut(rest, ".")
			u.argTypes[name] = list
		}
	case spv.OpExtInst:
		isStd, imported := u.sets[in.Args[0]]
		require(imported && !isStd, "it must be in a function")
	case spv.OpNop, spv.OpSource, spv.OpSourceContinued, spv.OpSourceExtension, spv.OpModuleProcessed, spv.OpLine, spv.OpNoLine,
		spv.OpTypeForwardPointer, spv.OpAliasDomainDeclINTEL, spv.OpAliasScopeDeclINTEL, spv.OpAliasScopeListDeclINTEL:
	default:
		return false
	}
	return true
}

func (u *unit) annotation(in *spv.Instruction) bool {
	switch in.Op {
	case spv.OpName:
		u.names[in.Args[0]], _ = text(in.Args[1:])
	case spv.OpDecorate:
		u.decorate(in.Args[0], in.Args[1:])
	case spv.OpGroupDecorate:
		for _, target := range in.Args[1:] {
			for _, d := range u.decorations[in.Args[0]] {
				u.decorate(target, d)
			}
		}
	case spv.OpDecorationGroup, spv.OpDecorateId, spv.OpDecorateString, spv.OpMemberName, spv.OpMemberDecorate,
		spv.OpMemberDecorateString, spv.OpGroupMemberDecorate: // in a kernel these are only hints
	default:
		return false
	}
	return true
}

// decorate keeps the decorations that are more than hints.
func (u *unit) decorate(id uint32, d []uint32) {
	const most = 64 // of those on one id, which keeps searches short; no id has a use for ten
	switch d[0] {
	case spv.DecorationBuiltIn, spv.DecorationSpecId, spv.DecorationAlignment, spv.DecorationFPRoundingMode, spv.DecorationFuncParamAttr:
		word(d, 1)
	case spv.DecorationLinkageAttributes, spv.DecorationCPacked, spv.DecorationSaturatedConversion, spv.DecorationVolatile,
		spv.DecorationRestrict, spv.DecorationNoSignedWrap, spv.DecorationNoUnsignedWrap:
	default:
		return
	}
	u.spend(len(d))
	if old := u.decorations[id]; !slices.ContainsFunc(old, func(e []uint32) bool { return slices.Equal(d, e) }) {
		require(len(old) < most, "its target has decorations that contradict each other")
		u.decorations[id] = append(old, d)
	}
}

// decoration gives the operands of the decoration of id that starts with those words.
func (u *unit) decoration(id uint32, start ...uint32) (args []uint32, ok bool) {
	for _, d := range u.decorations[id] {
		if len(d) >= len(start) && slices.Equal(d[:len(start)], start) {
			return d[1:], true
		}
	}
	return nil, false
}

func (u *unit) decorated(id uint32, start ...uint32) bool {
	_, ok := u.decoration(id, start...)
	return ok
}

// declare reads the types and the constants in order, so that each finds its parts ready.
func (u *unit) declare() {
	for _, u.at = range u.globals {
		switch in := &u.Instructions[u.at]; {
		case in.Op == spv.OpFunction || u.decorated(in.Result, spv.DecorationBuiltIn):
		case in.Type == 0:
			u.typ(in.Result)
		default:
			u.constant(in.Result)
		}
	}
}

// nested guards the reading of a declaration that another needs. Call what it returns afterwards.
func (u *unit) nested() func() {
	if u.depth++; u.depth > MaxNesting {
		panic(malformed("declarations are circular, or nested deeper than the limit of %d", MaxNesting))
	}
	return func() { u.depth-- }
}

// definitions yields the functions or the variables that this unit defines for the program, each as the instruction at hand.
func (u *unit) definitions(op spv.Op) iter.Seq[*spv.Instruction] {
	return func(yield func(*spv.Instruction) bool) {
		for _, u.at = range u.globals {
			in := &u.Instructions[u.at]
			if in.Op != op || u.decorated(in.Result, spv.DecorationBuiltIn) {
				continue
			}
			if s, missing := u.resolve(in.Result); missing == "" && s == (symbol{u, in.Result}) && !yield(in) {
				return
			}
		}
	}
}

// fill gives the variables their bytes, which functions of any unit may look at.
func (u *unit) fill() {
	for in := range u.definitions(spv.OpVariable) {
		u.initialize(in)
	}
}

func (u *unit) define() {
	for in := range u.definitions(spv.OpFunction) {
		u.lowerFunction(in)
	}
	for _, u.at = range u.entryPoints {
		u.entryPoint(&u.Instructions[u.at])
	}
}
