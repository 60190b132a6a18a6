package codegen

import (
	"runtime"
	"slices"

	"golang.org/x/sys/cpu"
)

// Target is an instruction set to compile for.
type Target struct {
	Name       string // as CLOVE_ISA spells it
	Arch       string // as GOARCH spells it
	Lanes      int    // 32-bit lanes in a register
	VectorRegs int
	MaskRegs   bool // masks have registers of their own, and most operations take one
	Polls      bool // the code is stopped, and traps, without signals: see launch.Anchor
	NoDot      bool // it does without the dot products of this CPU
}

// The targets.
var (
	AVX512 = &Target{Name: "avx512", Arch: "amd64", Lanes: 16, VectorRegs: 32, MaskRegs: true}
	AVX2   = &Target{Name: "avx2", Arch: "amd64", Lanes: 8, VectorRegs: 16}
	NEON   = &Target{Name: "neon", Arch: "arm64", Lanes: 4, VectorRegs: 32, Polls: neonPolls}
)

// Targets lists every target, the better of two for one CPU first.
func Targets() []*Target { return []*Target{AVX512, AVX2, NEON} }

// Lookup returns the target of that name, or nil.
func Lookup(name string) *Target {
	for _, t := range Targets() {
		if t.Name == name {
			return t
		}
	}
	return nil
}

// Native lists the targets that this CPU runs, the best first.
func Native() []*Target {
	var native []*Target
	for _, t := range Targets() {
		if t.Runs() {
			native = append(native, t)
		}
	}
	return native
}

// Runs reports whether this CPU runs t's code.
func (t *Target) Runs() bool {
	if t.Arch != runtime.GOARCH {
		return false
	}
	if t.Arch == "arm64" {
		return true
	}
	// Every CPU with these has F16C and LZCNT too.
	x := &cpu.X86
	needed := []bool{x.HasAVX2, x.HasFMA, x.HasBMI1, x.HasBMI2, x.HasPOPCNT}
	if t.MaskRegs {
		needed = append(needed, x.HasAVX512F, x.HasAVX512VL, x.HasAVX512BW, x.HasAVX512DQ, x.HasAVX512CD)
	}
	return !slices.Contains(needed, false)
}

// HasDot reports whether t's code uses instructions for dot products of bytes: VNNI, or SDOT and UDOT.
func (t *Target) HasDot() bool {
	switch {
	case t.NoDot || !t.Runs():
		return false
	case t.Arch == "arm64":
		return cpu.ARM64.HasASIMDDP
	case t.MaskRegs:
		return cpu.X86.HasAVX512VNNI
	}
	return cpu.X86.HasAVXVNNI
}
