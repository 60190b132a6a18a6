package spirv_test

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/front/spirv/spirvtest"
)

// A snippet is a kernel's body, which computes %r from %x and %y, all of 64 bits. Its work-item's number is %i.
type snippet struct{ head, decorations, declarations, body string }

func (s snippet) assemble(t testing.TB) []byte {
	return spirvtest.Assemble(t, `
		OpCapability Addresses
		OpCapability Kernel
		OpCapability Int64
		OpCapability Int8
		OpCapability ArbitraryPrecisionIntegersINTEL
		`+s.head+`
		OpMemoryModel Physical64 OpenCL
		OpEntryPoint Kernel %k "k" %id
		OpDecorate %id BuiltIn GlobalInvocationId
		`+s.decorations+`
		%void = OpTypeVoid
		%bool = OpTypeBool
		%byte = OpTypeInt 8 0
		%int = OpTypeInt 32 0
		%long = OpTypeInt 64 0
		%long3 = OpTypeVector %long 3
		%input = OpTypePointer Input %long3
		%component = OpTypePointer Input %long
		%global = OpTypePointer CrossWorkgroup %long
		%private = OpTypePointer Function %long
		%zero = OpConstant %long 0
		%one = OpConstant %long 1
		%seven = OpConstant %long 7
		%id = OpVariable %input Input
		`+s.declarations+`
		%kernel = OpTypeFunction %void %global %global
		%k = OpFunction %void None %kernel
		%xs = OpFunctionParameter %global
		%ys = OpFunctionParameter %global
		%entry = OpLabel
		%a = OpVariable %private Function
		%pi = OpAccessChain %component %id %zero
		%i = OpLoad %long %pi
		%px = OpPtrAccessChain %global %xs %i
		%py = OpPtrAccessChain %global %ys %i
		%x = OpLoad %long %px
		%y = OpLoad %long %py
		`+s.body+`
		OpStore %px %r
		OpReturn
		OpFunctionEnd`)
}

const items = 64

func (s snippet) check(t *testing.T, q *cl.Queue, want func(x, y uint64) uint64, options ...cl.BuildOption) {
	t.Helper()
	in := random[uint64](2 * items)
	for i, got := range s.run(t, q, in, options...) {
		if x, y := in[i], in[items+i]; got != want(x, y) {
			t.Fatalf("%s%s\nof %#x and %#x gives %#x, not %#x", s.declarations, s.body, x, y, got, want(x, y))
		}
	}
}

func (s snippet) run(t *testing.T, q *cl.Queue, in []uint64, options ...cl.BuildOption) []uint64 {
	xs := bufferOf(t, q, in[:items])
	must(0, must(q.BuildIL(s.assemble(t), options...)).Kernel("k").Launch(cl.Range(items).Group(items), xs, bufferOf(t, q, in[items:])).Wait(t.Context()))
	return must(xs.Get(t.Context()))
}

func TestOddWidthsAgreeWithGo(t *testing.T) {
	q := open(t)
	for _, width := range []int{3, 24, 33, 56} {
		mask := uint64(1)<<width - 1
		signed := func(x uint64) int64 { return int64(x) << (64 - width) >> (64 - width) }
		for body, want := range map[string]func(x, y uint64) uint64{
			"OpIMul %odd %u %v":                   func(x, y uint64) uint64 { return x * y },
			"OpUDiv %odd %u %v":                   func(x, y uint64) uint64 { return x & mask / (y & mask) },
			"OpSRem %odd %u %v":                   func(x, y uint64) uint64 { return uint64(signed(x) % signed(y)) },
			"OpSMod %odd %u %v":                   func(x, y uint64) uint64 { return uint64((signed(x)%signed(y) + signed(y)) % signed(y)) },
			"OpShiftRightArithmetic %odd %u %one": func(x, _ uint64) uint64 { return uint64(signed(x) >> 1) },
			"OpBitReverse %odd %u":                func(x, _ uint64) uint64 { return bits.Reverse64(x) >> (64 - width) },
			"OpSelect %odd %less %u %v":           func(x, y uint64) uint64 { return uint64(min(signed(x), signed(y))) },
			"OpLoad %odd %p":                      func(x, _ uint64) uint64 { return x },
		} {
			snippet{declarations: fmt.Sprintf("%%odd = OpTypeInt %d 0\n%%pointer = OpTypePointer CrossWorkgroup %%odd", width), body: `
				%u = OpUConvert %odd %x
				%nonzero = OpBitwiseOr %long %y %one
				%v = OpUConvert %odd %nonzero
				%less = OpSLessThan %bool %u %v
				%p = OpBitcast %pointer %py
				OpStore %p %u
				%w = ` + body + `
				%r = OpSConvert %long %w`,
			}.check(t, q, func(x, y uint64) uint64 { return uint64(signed(want(x, y|1))) })
		}
	}
}

func TestOddStoresKeepTheirNeighbours(t *testing.T) {
	snippet{declarations: "%odd = OpTypeInt 24 0\n%pointer = OpTypePointer CrossWorkgroup %odd", body: `
		%u = OpUConvert %odd %x
		%p = OpBitcast %pointer %py
		OpStore %p %u
		%r = OpLoad %long %py`,
	}.check(t, open(t), func(x, y uint64) uint64 { return y&^0xffffff | x&0xffffff })
}

func TestMasksAsIntegers(t *testing.T) {
	snippet{declarations: "%bytes = OpTypeVector %byte 8\n%mask = OpTypeVector %bool 8", body: `
		%u = OpBitcast %bytes %x
		%v = OpBitcast %bytes %y
		%less = OpULessThan %mask %u %v
		%bits = OpBitcast %byte %less
		%r = OpUConvert %long %bits`,
	}.check(t, open(t), func(x, y uint64) (mask uint64) {
		for i := range 8 {
			if byte(x>>(8*i)) < byte(y>>(8*i)) {
				mask |= 1 << i
			}
		}
		return mask
	})
}

func TestCopiesOfUnknownSize(t *testing.T) {
	snippet{body: `
		OpStore %a %x
		%size = OpBitwiseAnd %long %x %seven
		OpCopyMemorySized %a %py %size Aligned 8
		%r = OpLoad %long %a`,
	}.check(t, open(t), func(x, y uint64) uint64 { return x ^ (x^y)&(1<<(x&7*8)-1) })
}

// Two structs change places on each trip, and the blocks are out of order.
func TestAggregatesInLoops(t *testing.T) {
	snippet{declarations: "%pair = OpTypeStruct %long %long\n%start = OpConstantComposite %pair %seven %one", body: `
		%first = OpIAddCarry %pair %x %y
		%trips = OpBitwiseAnd %long %y %seven
		OpBranch %loop
		%after = OpLabel
		%low = OpCompositeExtract %long %p 0
		%high = OpCompositeExtract %long %changed 1
		OpBranch %end
		%loop = OpLabel
		%p = OpPhi %pair %first %entry %changed %loop
		%q = OpPhi %pair %start %entry %p %loop
		%n = OpPhi %long %zero %entry %next %loop
		%changed = OpCompositeInsert %pair %n %q 1
		%next = OpIAdd %long %n %one
		%more = OpULessThan %bool %n %trips
		OpBranchConditional %more %loop %after
		%end = OpLabel
		%r = OpIAdd %long %low %high`,
	}.check(t, open(t), func(x, y uint64) uint64 { return [...]uint64{x + y, 7}[y&1] + y&7 })
}

func TestSpecialisationReachesTypesAndInitialisers(t *testing.T) {
	s := snippet{decorations: "OpDecorate %n SpecId 1\nOpDecorate %flag SpecId 2", declarations: `
		%n = OpSpecConstant %long 2
		%flag = OpSpecConstantFalse %bool
		%square = OpSpecConstantOp %long IMul %n %n
		%chosen = OpSpecConstantOp %long Select %flag %square %seven
		%array = OpTypeArray %long %square
		%arrays = OpTypePointer CrossWorkgroup %array
		%stored = OpVariable %global CrossWorkgroup %chosen`, body: `
		%rows = OpBitcast %arrays %px
		%row = OpPtrAccessChain %global %rows %one %zero
		%length = OpPtrDiff %long %row %px
		%value = OpLoad %long %stored
		%r = OpIMul %long %length %value`}
	q := open(t)
	s.check(t, q, func(_, _ uint64) uint64 { return 4 * 7 })
	s.check(t, q, func(_, _ uint64) uint64 { return 9 * 9 }, cl.Specialize(1, int64(3)), cl.Specialize(2, true))
}

func TestIntelSubGroups(t *testing.T) {
	q, in := open(t), random[uint64](2*items)
	s := snippet{head: "OpCapability SubgroupShuffleINTEL\nOpCapability SubgroupBufferBlockIOINTEL", body: "%r = OpCopyObject %long %x",
		declarations: "%two = OpConstant %int 2\n%long2 = OpTypeVector %long 2"}
	_, width, err := must(q.BuildIL(s.assemble(t))).Kernel("k").SubGroups(items)
	must(0, err)
	for body, want := range map[string]func(i int) uint64{
		"%r = OpSubgroupShuffleXorINTEL %long %x %two":                                 func(i int) uint64 { return in[i^2] },
		"%r = OpSubgroupShuffleDownINTEL %long %x %y %two":                             func(i int) uint64 { return in[i+2+(i%width+2)/width*(items-width)] },
		"%r = OpSubgroupShuffleUpINTEL %long %y %x %two":                               func(i int) uint64 { return in[i-2+(width+1-i%width)/width*(items+width)] },
		"%v = OpSubgroupBlockReadINTEL %long2 %ys\n%r = OpCompositeExtract %long %v 1": func(i int) uint64 { return in[items+width+i%width] },
	} {
		s.body = body
		for i, got := range s.run(t, q, in) {
			if got != want(i) {
				t.Fatalf("%s: work-item %d has %#x, not %#x", body, i, got, want(i))
			}
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	const plain = "%r = OpCopyObject %long %x"
	nested := "%t0 = OpTypeStruct %long\n"
	for i := range 300 {
		nested += fmt.Sprintf("%%t%d = OpTypeStruct %%t%d\n", i+1, i)
	}
	q := open(t)
	for cause, s := range map[string]snippet{
		"CL_BUILD the capability Pipes is not supported":   {head: "OpCapability Pipes", body: plain},
		`CL_BUILD the extension "SPV_NV_x"`:                {head: `OpExtension "SPV_NV_x"`, body: plain},
		"CL_BUILD recursive call":                          {body: plain + "\n%v = OpFunctionCall %void %k %xs %ys"},
		"CL_BUILD requires sub-groups of 3":                {decorations: "OpExecutionMode %k SubgroupSize 3", body: plain},
		"CL_BUILD larger than the limit of 4 GiB":          {declarations: "%n = OpConstant %long 0x7000000000000000\n%t = OpTypeArray %long %n", body: plain},
		"CL_INVALID_VALUE nested deeper than the limit":    {declarations: nested, body: plain},
		"CL_INVALID_VALUE circular":                        {declarations: "%t = OpTypeStruct %t", body: plain},
		"CL_INVALID_VALUE its result has the wrong type":   {body: "%r = OpIAdd %int %x %y"},
		"CL_INVALID_VALUE has no value here":               {body: "%r = OpIAdd %long %x %r"},
		"CL_INVALID_VALUE is not a block of this function": {body: "OpBranch %x\n%next = OpLabel\n" + plain},
	} {
		code, words, _ := strings.Cut(cause, " ")
		_, err := q.BuildIL(s.assemble(t))
		if err == nil || !strings.Contains(err.Error(), words) || (code == "CL_BUILD") != isBuildError(err) {
			t.Errorf("for %s, got %v", cause, err)
		}
	}
}

func TestRestoredConversions(t *testing.T) {
	const declarations = "%n30 = OpConstant %long 30\n%n32 = OpConstant %long 32\n%n35 = OpConstant %long 35\n" +
		"%five = OpConstant %long 0x500000000\n%mask = OpConstant %long 0xffffffff"
	q := open(t)
	for body, want := range map[string]func(x, y uint64) uint64{
		"%v = OpShiftLeftLogical %long %x %n35":                          func(x, _ uint64) uint64 { return x << 35 },
		"%v = OpIAdd %long %u %five":                                     func(x, _ uint64) uint64 { return (x + 5) << 32 },
		"%v = OpIAdd %long %u %y":                                        func(x, y uint64) uint64 { return x<<32 + y },
		"%v = OpIMul %long %y %u":                                        func(x, y uint64) uint64 { return x << 32 * y },
		"%w = OpIMul %long %y %five\n%v = OpISub %long %u %w":            func(x, y uint64) uint64 { return (x - 5*y) << 32 },
		"%w = OpBitwiseAnd %long %y %mask\n%v = OpBitwiseOr %long %u %w": func(x, y uint64) uint64 { return x<<32 | y&0xffffffff },
	} {
		for _, count := range []int{30, 32, 35} {
			snippet{declarations: declarations, body: "%u = OpShiftLeftLogical %long %x %n32\n" + body + "\n%r = OpShiftRightArithmetic %long %v %n" + fmt.Sprint(count)}.
				check(t, q, func(x, y uint64) uint64 { return uint64(int64(want(x, y)) >> count) })
		}
	}
}

func TestCollectivesThatSourceLacks(t *testing.T) {
	q, in := open(t), random[uint64](2*items)
	for i := range in {
		in[i] |= 1 // or a product would soon be 0
	}
	for _, c := range []struct {
		op, t    string
		identity uint64
		combine  func(a, b uint64) uint64
	}{
		{"OpGroupIMulKHR", "%long", 1, func(a, b uint64) uint64 { return a * b }},
		{"OpGroupBitwiseXorKHR", "%long", 0, func(a, b uint64) uint64 { return a ^ b }},
		{"OpGroupUMin", "%byte", 255, func(a, b uint64) uint64 { return min(a, b&255) }},
	} {
		totals := []uint64{c.identity}
		for i := range items {
			totals = append(totals, c.combine(totals[i], in[i]))
		}
		for operation, want := range map[string][]uint64{"Reduce": slices.Repeat(totals[items:], items), "InclusiveScan": totals[1:], "ExclusiveScan": totals[:items]} {
			s := snippet{head: "OpCapability Groups\nOpCapability GroupUniformArithmeticKHR", declarations: "%group = OpConstant %int 2",
				body: "%u = OpUConvert " + c.t + " %x\n%v = " + c.op + " " + c.t + " %group " + operation + " %u\n%r = OpUConvert %long %v"}
			if got := s.run(t, q, in); !slices.Equal(got, want) {
				t.Errorf("%s %s gives %x, not %x", c.op, operation, got, want)
			}
		}
	}
}
