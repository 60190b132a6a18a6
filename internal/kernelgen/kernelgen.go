// Package kernelgen makes random OpenCL C kernels whose results are fully defined, so that any two
// ways of running one must agree to the bit. Its tests compare the optimiser and each back end with
// the interpreter, and all of them with a C compiler.
//
// A kernel is a tree of text. What keeps it defined, such as a mask on an index or the barriers
// around a write to local memory, is in the text of a node and never in its children. So Shrink may
// drop any statement or simplify any expression, and the kernel that is left is defined too.
//
// Every kernel has the same parameters:
//
//	global const uchar *in    the bytes of Input
//	global uchar *out, *alt   OutputBytes each, zero at first, and perhaps the same buffer
//	int n, uint m             from 0 to 40, and anything
//	local uint *shared        LocalBytes, only if that is not 0
//
// A plain kernel has these too, before shared:
//
//	ulong base                near an edge, where some integer type wraps
//	global const uint *table  Entries words of the input's integers
//	global uint *counts       Entries words, zero at first
//	global const ulong *links the addresses of far memory's origin and of FarOutput bytes past it
//	global uchar *far         that origin, or null
//
// Plain kernels also have themes, which aim at what a compiler is tempted to assume: indices that
// wrap (edge.go, access.go), memory over 4 GiB (far.go), stored pointers (pointer.go), waits between groups
// (wait.go), large control flow (flow.go), idioms (idiom.go), runs of launches (launch.go) and the
// host's float mode.
// Two of them do what C leaves undefined and programs do anyway: they bias a pointer out of its
// array, and follow one to a member of a packed struct.
package kernelgen

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// Kernel is a program with one kernel, and some launches of it.
type Kernel struct {
	Name, Options           string
	Launches                []Launch
	OutputBytes, LocalBytes int
	SubGroups               bool // its results depend on the width of a sub-group
	Plain, Barriers         bool
	Leaves                  bool // some work-items may end while others wait at a barrier
	Drifts                  bool // work-items meet at one barrier on different trips of its loop
	Themes                  []Theme
	Far                     Reach
	WritesFar               bool
	FloatMode               FloatMode // of the thread that builds and launches it
	root                    *node
}

// Theme is something that a plain kernel goes into in depth.
type Theme string

// The themes.
const (
	Edges    Theme = "edges"
	Far      Theme = "far"
	Pointers Theme = "pointers"
	Waits    Theme = "waits"
	Flow     Theme = "flow"
	Run      Theme = "run"   // many launches, each a little unlike the last
	Heavy    Theme = "heavy" // launches long enough for autotuning, privatised buffers and tables
	Floats   Theme = "floats"
	Idioms   Theme = "idioms"
)

func (k *Kernel) has(theme Theme) bool { return slices.Contains(k.Themes, theme) }

// Source is the program's text.
func (k *Kernel) Source() string {
	var flat, text strings.Builder
	k.root.write(&flat)
	depth := 0
	for line := range strings.Lines(flat.String()) {
		if line = strings.TrimLeft(line, " "); strings.HasPrefix(line, "}") {
			depth--
		}
		text.WriteString(strings.Repeat("  ", depth) + line)
		if strings.HasSuffix(line, "{\n") {
			depth++
		}
	}
	return text.String()
}

// Generate makes the kernel of a seed.
func Generate(seed uint64) *Kernel { return newGenerator(seed, false).program() }

// GeneratePlain makes a kernel that is also C, given the names of the types, spaces and built-ins.
// Only its variables in local memory say __local. Its groups may run one after another, and its
// global names are those of no other seed.
func GeneratePlain(seed uint64) *Kernel { return newGenerator(seed, true).program() }

// sectionBytes is the size of each part of the input: floats, doubles, and then integers.
const sectionBytes = 32 << 10

// Input returns what every kernel reads.
func Input() []byte {
	rng := rand.New(rand.NewPCG(1, 1))
	real := func() float64 {
		return [...]float64{rng.NormFloat64(), float64(rng.IntN(17) - 8), rng.NormFloat64() * 1000, rng.Float64()}[rng.IntN(4)]
	}
	var in []byte
	for len(in) < sectionBytes {
		in = binary.LittleEndian.AppendUint32(in, math.Float32bits(float32(real())))
	}
	for len(in) < 2*sectionBytes {
		in = binary.LittleEndian.AppendUint64(in, math.Float64bits(real()))
	}
	for len(in) < 3*sectionBytes {
		words := [...]uint32{rng.Uint32(), rng.Uint32(), rng.Uint32N(10), -rng.Uint32N(10), 1<<31 - rng.Uint32N(2)}
		in = binary.LittleEndian.AppendUint32(in, words[rng.IntN(len(words))])
	}
	return in
}
