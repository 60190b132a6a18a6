package cpu

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/clove-cl/clove/internal/launch"
)

const (
	maxFixedValue = 256      // bytes of the largest struct that a variant is specialised on
	minTableItems = 1 << 12  // a smaller launch does not repay knowing the sizes of its tables
	minCacheBytes = 16 << 20 // for a machine that tells of less, or of none
	maxItemBytes  = 256      // a launch with more memory than this for each work-item may touch little of it
)

// describe sets t.spec, Group aside, to all that a variant of k could usefully assume.
func (t *launchTask) describe(k *Kernel, l *Launch) {
	s, b := &t.spec, &t.block
	*s = launch.Spec{
		Global: b.Global, ZeroOffset: b.Offset == [3]uint64{}, SmallIDs: true, SmallBuffers: !l.Indirect,
		Args: slices.Grow(s.Args[:0], len(l.Args))[:len(l.Args)],
	}
	if k.info.NeedsGroups || k.info.SeesGroups {
		s.Local = b.Local
	}
	for d, size := range b.Global {
		s.SmallIDs = s.SmallIDs && size <= launch.MaxSmall && b.Offset[d] <= launch.MaxSmall-size
	}
	items, memory := volume(launch.Slice{End: b.Global}), uint64(0)
	for i := range l.Args {
		a := &l.Args[i]
		memory += uint64(len(a.Memory))
		s.SmallBuffers = s.SmallBuffers && a.Kind != Pointer && max(len(a.Memory), len(a.Whole)) <= launch.MaxSmall
		switch {
		case a.Kind == Sampler, a.Kind == Scalar && k.params[i].Value.Type.IsInt():
			s.Args[i] = launch.Arg{Known: true, Bits: a.Bits}
		case a.Kind == Buffer:
			s.Args[i].NoAlias = !l.Indirect && !overlapsAnother(l.Args, i)
			isTable := a.Whole == nil && len(a.Memory) <= launch.MaxTable
			if isTable && !l.Indirect && items >= minTableItems {
				s.Args[i].Bytes = len(a.Memory)
			}
		case a.Kind == Value && len(a.Data) <= maxFixedValue:
			s.Args[i].Data = a.Data
		case a.Kind == Image:
			s.Args[i].Data = a.Data[:launch.ImageFixedBytes]
		}
		s.Args[i].AtStart, s.Args[i].Cushioned = a.Whole == nil && a.Kind != Pointer, a.Cushioned
	}
	k.privatize(s, l.Args, items, memory)
	if k.straight != nil {
		memory = uint64(min(float64(memory), items*float64(k.straight.ItemBytes)))
	}
	s.PastCaches = memory > minCacheBytes && memory > machine().CacheBytes && float64(memory) <= items*maxItemBytes
}

func overlapsAnother(args []Arg, i int) bool {
	start, size := launch.Address(args[i].Memory), uint64(len(args[i].Memory))
	for j := range args {
		other := &args[j]
		distance := launch.Address(other.Memory) - start
		meets := other.Memory != nil && (distance < size || -distance < uint64(len(other.Memory)))
		if j != i && (other.Kind == Pointer || meets) {
			return true
		}
	}
	return false
}

// holds reports whether all that a variant assumed is true of a launch that facts describes.
func holds(assumed, facts *launch.Spec) bool {
	switch {
	case !groupHolds(assumed, facts.Group), !sizesHold(assumed.Local, facts.Local), !sizesHold(assumed.Global, facts.Global):
		return false
	case assumed.ZeroOffset && !facts.ZeroOffset, assumed.SmallIDs && !facts.SmallIDs:
		return false
	case assumed.SmallBuffers && !facts.SmallBuffers, assumed.PastCaches && !facts.PastCaches:
		return false
	}
	for i := range assumed.Args {
		if a, fact := &assumed.Args[i], &facts.Args[i]; !argHolds(a, fact) || !sizeHolds(a, fact) || a.Privatized != fact.Privatized {
			return false
		}
	}
	return true
}

func groupHolds(assumed *launch.Spec, group [3]uint64) bool {
	for d, size := range group {
		if size > assumed.Group[d] || size < assumed.Group[d] && !assumed.GroupVaries[d] {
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
	sameBits := !assumed.Known || fact.Known && assumed.Bits == fact.Bits
	sameData := assumed.Data == nil || bytes.Equal(assumed.Data, fact.Data)
	samePlace := (!assumed.NoAlias || fact.NoAlias) && (!assumed.AtStart || fact.AtStart)
	return sameBits && sameData && samePlace && (!assumed.Cushioned || fact.Cushioned)
}

func sizeHolds(assumed, fact *launch.Arg) bool {
	return assumed.Bytes == 0 || assumed.Bytes == fact.Bytes
}

// despecialized is what has changed from one launch of a kernel to another, and is not assumed again.
type despecialized struct {
	local, global  [3]bool
	args           []bool
	offset, tables bool
	all            bool // the sizes and the scalars, whether or not they have changed
	groups         bool // the local sizes that have changed, even if the kernel needs its groups
	formats        bool
	refuted        int // launches that a variant would have fitted, but for its proofs' premises
}

// learn notes where facts contradict what a variant assumed.
func (f *despecialized) learn(assumed, facts *launch.Spec) {
	for d := range 3 {
		f.local[d] = f.local[d] || assumed.Local[d] != facts.Local[d]
		f.global[d] = f.global[d] || assumed.Global[d] != facts.Global[d]
	}
	f.offset = f.offset || !facts.ZeroOffset
	for i := range assumed.Args {
		f.args[i] = f.args[i] || !argHolds(&assumed.Args[i], &facts.Args[i])
		f.tables = f.tables || !sizeHolds(&assumed.Args[i], &facts.Args[i])
	}
}

// steady returns a copy of facts without what is despecialized. The samplers and the copies always stay;
// there are only so many of them.
func (f *despecialized) steady(facts *launch.Spec, args []Arg) launch.Spec {
	s := *facts
	for d := range 3 {
		if f.all || f.global[d] {
			s.Global[d] = 0
		}
		switch group := s.Group[d]; {
		case group == 0 && (f.all || f.local[d]):
			s.Local[d] = 0
		case group == 0:
		case f.groups && f.local[d]: // memory is laid out for the next power of two
			s.Local[d], s.Group[d], s.GroupVaries[d] = 0, 1<<bits.Len64(group-1), true
		case group < s.Local[d] && s.Global[d] == 0: // the last group is what is left of any range
			s.Group[d], s.GroupVaries[d] = s.Local[d]-1, true
		}
	}
	s.ZeroOffset = s.ZeroOffset && !f.offset
	s.Args = make([]launch.Arg, len(args))
	for i, a := range facts.Args {
		switch kind := args[i].Kind; {
		case kind == Image && f.formats:
		case kind == Image, kind == Sampler, !f.args[i] && (kind == Buffer || !f.all):
			s.Args[i] = a
			if s.Args[i].Data = bytes.Clone(a.Data); f.tables || f.all {
				s.Args[i].Bytes = 0
			}
		}
		s.Args[i].Privatized = a.Privatized
	}
	return s
}
