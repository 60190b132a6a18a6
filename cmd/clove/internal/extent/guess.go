package extent

import (
	"iter"
	"slices"
)

// guess says that in each dimension, work-items step through an array by a stride.
type guess struct {
	size    [3]int
	stride  [3]int // in bytes; 0 where the array does not follow the dimension
	part    int    // the bytes that one work-item has to itself
	span    int    // the bytes that all of them have
	partial bool   // the span leaves out the array's first axes
	recut   bool   // the shape is not the one that the array was given
}

// guesses yields the ways to lay an array along the range, the usual ones first.
func (k *kernel) guesses(arg int) iter.Seq[guess] {
	return func(yield func(guess) bool) {
		a := k.Args[arg]
		for i, shape := range k.shapes(arg) {
			for axes := range assignments(k.dims, len(shape)) {
				// The outermost dimension may take in all the axes before its own, or only some.
				for first := range slices.Min(axes) + 1 {
					g := newGuess(shape, a.Element, axes, first)
					if g.recut = i > 0; g.span > 0 && !yield(g) {
						return
					}
				}
			}
		}
	}
}

// maxAxes bounds the number of guesses. The axes before so many count as one.
const maxAxes = 6

// shapes returns an array's shape, and then that shape with its last axis cut into the runs that
// work-items step over, as in p[3*i + channel].
func (k *kernel) shapes(arg int) [][]int {
	a := k.Args[arg]
	shape := slices.Clone(a.Shape)
	for len(shape) > maxAxes {
		shape = append([]int{shape[0] * shape[1]}, shape[2:]...)
	}
	if len(shape) == 0 {
		shape = []int{1}
	}
	shapes, last := [][]int{shape}, len(shape)-1
	first, second := k.at(guess{}, [3]int{}), k.at(guess{}, [3]int{1})
	for _, access := range k.accesses {
		from, ok := first.offset(access, arg)
		to, ok2 := second.offset(access, arg)
		if run := (to - from) / a.Element; ok && ok2 && run > 1 && shape[last]%run == 0 {
			return append(shapes, append(slices.Clone(shape[:last]), shape[last]/run, run))
		}
	}
	return shapes
}

// assignments yields each choice of a different axis for each dimension. The number of axes stands for none.
func assignments(dims, axes int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if dims == 0 {
			yield(nil)
			return
		}
		for rest := range assignments(dims-1, axes) {
			for axis := axes; axis >= 0; axis-- {
				if taken := axis < axes && slices.Contains(rest, axis); !taken && !yield(append(slices.Clone(rest), axis)) {
					return
				}
			}
		}
	}
}

// newGuess gives each dimension its own axis and those before it, back to another dimension's or to the first.
func newGuess(shape []int, element int, axes []int, first int) guess {
	g, stride, d := guess{partial: first > 0}, element, -1
	for axis := len(shape) - 1; axis >= first; axis-- {
		if next := slices.Index(axes, axis); next >= 0 {
			if d < 0 {
				g.part = stride
			}
			d = next
			g.size[d], g.stride[d] = 1, stride
		}
		if stride *= max(shape[axis], 1); d >= 0 {
			g.size[d], g.span = g.size[d]*shape[axis], stride
		}
	}
	return g
}

// probes returns the work-items that a guess is tested on: the first, its neighbour in each
// dimension, one in the middle, the last, and one beyond that. Neighbours may be beyond a range of one
// too, so that an index that ignores the id never fits.
func (k *kernel) probes(g guess) [][3]int {
	probes := make([][3]int, k.dims+4)
	for d := range k.dims {
		last := max(g.size[d]-1, 0)
		probes[1+d][d], probes[k.dims+1][d], probes[k.dims+2][d], probes[k.dims+3][d] = 1, last*2/3, last, last+1
	}
	return probes
}

// test reports whether some access to an array follows a guess, and whether all that move with the
// id also keep to the work-item's own part.
func (k *kernel) test(arg int, g guess) (fits, firm bool) {
	ids := k.probes(g)
	items := make([]*workItem, len(ids))
	for i, id := range ids {
		items[i] = k.at(g, id)
	}
	secondTrip := items[0].next()
	firm = !g.partial && !g.recut
	for _, access := range k.accesses {
		offsets, known := offsetsOf(items, access, arg)
		if !known || slices.Min(offsets) == slices.Max(offsets) {
			continue
		}
		shift, follows := g.shift(ids[:len(ids)-1], offsets)
		_, unbounded := g.shift(ids, offsets) // an index that wraps or is clamped suits any range
		next, known := secondTrip.offset(access, arg)
		step := max(next-offsets[0], offsets[0]-next)
		// A loop must stay in the work-item's part, or step over everybody's.
		follows = follows && known && (step < g.part || step%g.span == 0)
		if leavesSpan := step >= g.span || shift >= g.span; g.partial && !leavesSpan {
			continue
		}
		own := follows && shift >= 0 && shift < g.part
		// With an offset, an index that does not take it off again leaves the array.
		fits = fits || own || follows && k.Offset == nil
		firm = firm && own && unbounded
	}
	return fits, fits && firm && !k.goesOnWithout(arg, items[0], items[len(items)-1])
}

// goesOnWithout reports whether a work-item beyond an array is kept from that, but still has its part
// of another. The kernel is then meant for a larger range, as with "if (i < 256) bins[i] = 0".
func (k *kernel) goesOnWithout(arg int, first, beyond *workItem) bool {
	uses := func(arg int) bool {
		return k.Args[arg].Element > 0 && slices.ContainsFunc(k.accesses, func(a access) bool {
			offsets, known := offsetsOf([]*workItem{first, beyond}, a, arg)
			return known && offsets[0] != offsets[1] && beyond.mayReach(a.block)
		})
	}
	if uses(arg) {
		return false
	}
	for other := range k.Args {
		if uses(other) {
			return true
		}
	}
	return false
}

func offsetsOf(items []*workItem, a access, arg int) (offsets []int, known bool) {
	for _, item := range items {
		offset, known := item.offset(a, arg)
		if !known {
			return nil, false
		}
		offsets = append(offsets, offset)
	}
	return offsets, true
}

// shift returns how far the probes' offsets are from where the guess puts them, if that is the same
// for all. A dimension may run backwards.
func (g guess) shift(ids [][3]int, offsets []int) (shift int, same bool) {
	for i, id := range ids {
		rest := offsets[i]
		for d, stride := range g.stride {
			if stride != 0 && offsets[1+d] < offsets[0] {
				id[d] = g.size[d] - 1 - id[d]
			}
			rest -= id[d] * stride
		}
		if i > 0 && rest != shift {
			return 0, false
		}
		shift = rest
	}
	return shift, true
}
