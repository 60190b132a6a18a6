package kernelgen

import "iter"

// Far memory is 48 GiB, of which only small windows are ever touched. They lie around each multiple
// of 2³¹ bytes from its origin, which is where an index near an edge leads. All are in bytes from there.
const (
	FarBegin       = -1<<34 - farStep // an int's reach, in longs
	FarEnd         = 1<<35 + farStep  // and a uint's
	FarOutput      = 1 << 20          // from each input to the output beside it
	FarBufferBytes = 1<<32 + 2*FarOutput

	farStep        = 1 << 31
	farInputReach  = 16 << 10
	farOutputReach = 4 << 10
	farOriginReach = 1<<19 + farInputReach // a ushort's
)

// Reach is how a kernel gets to far memory.
type Reach uint8

// The ways.
const (
	NotFar    Reach = iota
	ByLink          // the argument far is null, so all the arguments are small
	ByBuffer        // far is a buffer of FarBufferBytes
	ByPointer       // far is a pointer of unknown extent
)

// FarInputs yields the beginning and end of each window that kernels read. Each word there is a FarWord.
func FarInputs(yield func(begin, end int64) bool) {
	for site := range farSites() {
		if reach := inputReach(site); !yield(site-reach, site+reach) {
			return
		}
	}
}

// FarOutputs yields the windows that kernels write, which are zero at first.
func FarOutputs(yield func(begin, end int64) bool) {
	for site := range farSites() {
		if !yield(site+FarOutput-farOutputReach, site+FarOutput+farOutputReach) {
			return
		}
	}
}

// FarWord is the 64 bits at a place in an input window.
func FarWord(at int64) uint64 {
	x := uint64(at+1) * 0x9e3779b97f4a7c15
	return x ^ x>>32
}

func inputReach(site int64) int64 { return choose[int64](site == 0, farOriginReach, farInputReach) }

func farSites() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for site := int64(FarBegin + farStep); site < FarEnd && yield(site); site += farStep {
		}
	}
}

// farAccess reads far memory, or makes the kernel's one write to it.
func (g *generator) farAccess() *node {
	t, writes := oneOf(g, integerTypes...), !g.WritesFar && g.chance(30)
	shift := choose[int64](writes, FarOutput, 0)
	exists := func(element int64) bool {
		at := element * int64(t.size)
		site := (at + farStep/2) &^ (farStep - 1)
		reach := choose(writes, farOutputReach, inputReach(site))
		inRange := FarBegin < element && element < FarEnd && FarBegin < site && site < FarEnd
		inBuffer := 0 <= at+shift && at+shift < FarBufferBytes
		inReach := site-reach <= at && at < site+reach
		return inRange && inReach && (inBuffer || g.Far != ByBuffer)
	}
	for attempt := range attempts {
		a := g.drawAccess(g.chance(15))
		if g.chance(40) {
			a.index = a.index.op("+", g.datum())
		}
		f, ok := g.measure(a, small(0), exists)
		isNear := (f.hi-f.lo)*int64(t.size) < farStep/2
		usable := ok && (!writes || f.owned)
		if !usable || isNear && attempt < attempts/4 {
			continue
		}
		origin := text("(far + $)", shift)
		if g.Far == ByLink {
			origin = text(oneOf(g, "links[$]", "((global uchar *global const *)links)[$]"), choose(writes, 1, 0))
		}
		array := text("((global $ *)$)", t, origin)
		if !writes {
			return g.load(a, t, array, true, exists)
		}
		g.WritesFar = true
		return g.store(a, t, array)
	}
	return nil
}
