// Package kernelgen makes random OpenCL C kernels whose results are fully defined, so that any two
// ways of running one must agree to the bit. Its tests compare the optimiser and each back end with
// the interpreter, and the interpreter with a C compiler.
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
package kernelgen

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"strings"
)

// Kernel is a program with one kernel, and some launches of it.
type Kernel struct {
	Name, Options           string
	Launches                []Launch
	OutputBytes, LocalBytes int
	SubGroups               bool // its results depend on the width of a sub-group
	root                    *node
}

// Launch is a range and the arguments that go with it.
type Launch struct {
	Global, Offset []int
	Local          []int // or nil; it need not divide Global
	N              int32
	M              uint32
	Aliased        bool // alt is out
}

// Source is the program's text.
func (k *Kernel) Source() string {
	var flat, text strings.Builder
	k.root.write(&flat)
	depth := 0
	for line := range strings.Lines(flat.String()) {
		if line[0] == '}' {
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

// GeneratePlain makes a kernel that is also C, given the names of the types, spaces and id functions.
// Its work-items may run one after another, and its global names are those of no other seed.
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
