package cpu

import (
	"bytes"
	"slices"

	"github.com/clove-cl/clove/internal/launch"
)

// maxFixedValue is the size of the largest struct that a variant is specialised on.
const maxFixedValue = 256

// describe sets t.spec, Group aside, to all that a variant of k could usefully assume.
func (t *launchTask) describe(k *Kernel, l *Launch) {
	s, b := &t.spec, &t.block
	*s = launch.Spec{
		Global: b.Global, ZeroOffset: b.Offset == [3]uint64{}, SmallIDs: true, SmallBuffers: !l.Indirect && !k.large,
		Args: slices.Grow(s.Args[:0], len(l.Args))[:len(l.Args)],
	}
	if k.info.NeedsGroups || k.info.SeesGroups {
		s.Local = b.Local
	}
	for d, size := range b.Global {
		s.SmallIDs = s.SmallIDs && size <= launch.MaxSmall && b.Offset[d] <= launch.MaxSmall-size
	}
	for i := range l.Args {
		a := &l.Args[i]
		s.SmallBuffers = s.SmallBuffers && a.Kind != Pointer && len(a.Memory) <= launch.MaxSmall
		switch {
		case a.Kind == Sampler, a.Kind == Scalar && k.params[i].Value.Type.IsInt():
			s.Args[i] = launch.Arg{Known: true, Bits: a.Bits}
		case a.Kind == Buffer:
			s.Args[i].NoAlias = !l.Indirect && !overlapsAnother(l.Args, i)
		case a.Kind == Value && len(a.Data) <= maxFixedValue:
			s.Args[i].Data = a.Data
		case a.Kind == Image:
			s.Args[i].Data = a.Data[:launch.ImageFixedBytes]
		}
	}
}

func overlapsAnother(args []Arg, i int) bool {
	start, size := launch.Address(args[i].Memory), uint64(len(args[i].Memory))
	for j := range args {
		other := &args[j]
		distance := launch.Address(other.Memory) - start
		if j != i && (other.Kind == Pointer || other.Memory != nil && (distance < size || -distance < uint64(len(other.Memory)))) {
			return true
		}
	}
	return false
}

// holds reports whether all that a variant assumed is true of a launch that facts describes.
func holds(assumed, facts *launch.Spec) bool {
	if assumed.Group != facts.Group || !sizesHold(assumed.Local, facts.Local) || !sizesHold(assumed.Global, facts.Global) ||
		assumed.ZeroOffset && !facts.ZeroOffset || assumed.SmallIDs && !facts.SmallIDs || assumed.SmallBuffers && !facts.SmallBuffers {
		return false
	}
	for i := range assumed.Args {
		if !argHolds(&assumed.Args[i], &facts.Args[i]) {
			return false
		}
	}
	return true
}

func sizesHold(assumed, fact [3]uint64) bool {
	for d, size := range assumed {
		if size != 0 && size != fact[d] {
			return false
		}
	}
	return true
}

func argHolds(assumed, fact *launch.Arg) bool {
	return (!assumed.Known || fact.Known && assumed.Bits == fact.Bits) && (!assumed.NoAlias || fact.NoAlias) &&
		(assumed.Data == nil || bytes.Equal(assumed.Data, fact.Data))
}

// fickle is what has changed from one launch of a kernel to another, and is not assumed again.
type fickle struct {
	local, global [3]bool
	args          []bool
	offset        bool
	all           bool // the sizes and the scalars, whether or not they have changed
	formats       bool
}

// learn notes where facts contradict what a variant assumed.
func (f *fickle) learn(assumed, facts *launch.Spec) {
	for d := range 3 {
		f.local[d] = f.local[d] || assumed.Local[d] != facts.Local[d]
		f.global[d] = f.global[d] || assumed.Global[d] != facts.Global[d]
	}
	f.offset = f.offset || !facts.ZeroOffset
	for i := range assumed.Args {
		f.args[i] = f.args[i] || !argHolds(&assumed.Args[i], &facts.Args[i])
	}
}

// steady returns a copy of facts without what is fickle. The size of a group that the kernel needs
// and the samplers always stay; there are only so many of them.
func (f *fickle) steady(facts *launch.Spec, args []Arg) launch.Spec {
	s := *facts
	for d := range 3 {
		if (f.all || f.local[d]) && s.Group[d] == 0 {
			s.Local[d] = 0
		}
		if f.all || f.global[d] {
			s.Global[d] = 0
		}
	}
	s.ZeroOffset = s.ZeroOffset && !f.offset
	s.Args = make([]launch.Arg, len(args))
	for i, a := range facts.Args {
		switch kind := args[i].Kind; {
		case kind == Image && f.formats:
		case kind == Image, kind == Sampler, !f.args[i] && (kind == Buffer || !f.all):
			s.Args[i] = a
			s.Args[i].Data = bytes.Clone(a.Data)
		}
	}
	return s
}
