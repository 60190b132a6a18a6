package kernelgen

import "slices"

// Launch is a range and the arguments that go with it.
type Launch struct {
	Global  []int
	Offset  []uint64
	Local   []int // or nil; it need not divide Global
	N       int32
	M       uint32
	Base    uint64
	Aliased bool // alt is out
	Shared  bool // out is passed as a pointer of unknown extent
	Repeats int  // after the first time, each from the same memory
}

// Entries is the length of table and of counts.
func (l *Launch) Entries() int { return 1 + int(l.N*l.N)/7 }

// entries is Entries, as a kernel says it.
const entries = "(uint)(1 + n * n / 7)"

func (l *Launch) items() int {
	items := 1
	for _, size := range l.Global {
		items *= size
	}
	return items
}

// smallestGroup is the fewest work-items that a group of any launch has.
func (g *generator) smallestGroup() int {
	least := maxGroup
	for _, l := range g.Launches {
		group := 1
		for d, local := range l.Local {
			group *= (l.Global[d]-1)%local + 1
		}
		least = min(least, group)
	}
	return least
}

// maxShift is the largest offset that is near no edge.
const maxShift = 50

func (g *generator) nearEdges() bool { return g.has(Edges) || g.has(Far) }

func (g *generator) drawLaunches() {
	dims := func() int { return oneOf(g, 1, 1, 1, 2, 2, 3) }
	usual := dims()
	g.axis, g.edge, g.alone = oneOf(g, 0, g.IntN(usual)), g.anyEdge(), g.has(Waits) && g.chance(50)
	g.Launches = []Launch{g.launch(usual)}
	more := oneOf(g, 0, 0, 1)
	if g.has(Run) {
		more = 6 + g.IntN(20)
	}
	for range more {
		l := g.launch(choose(g.nearEdges() || g.chance(80), usual, dims()))
		if last := g.Launches[len(g.Launches)-1]; g.has(Run) && len(l.Global) == len(last.Global) {
			l = choose(g.chance(85), g.blend(last, l), oneOf(g, g.Launches...))
		}
		g.Launches = append(g.Launches, l)
	}
	if g.has(Heavy) && g.groups && g.chance(40) {
		g.Launches = append(manyGroupSizes(g.Launches[0]), g.Launches...)
	}
	g.maxID = 200 + maxShift
	for _, l := range g.Launches {
		g.items, g.maxID = max(g.items, l.items()), max(g.maxID, slices.Max(l.Global)+maxShift)
	}
}

// manyGroupSizes gives short launches like l, after which a kernel has one variant for groups of any size.
func manyGroupSizes(l Launch) (launches []Launch) {
	const sizes = 20 // more than the device compiles for
	for size := 1; size <= sizes; size++ {
		l.Local, l.Repeats = slices.Repeat([]int{1}, len(l.Global)), 0
		l.Local[0] = 2*size + 3
		l.Global = l.Local
		launches = append(launches, l)
	}
	return launches
}

func (g *generator) launch(dims int) Launch {
	l := Launch{N: g.Int32N(41), M: oneOf(g, g.Uint32(), g.Uint32N(9)), Aliased: g.chance(25), Shared: g.Plain && g.chance(8)}
	sized, ragged, shifted := g.groups || g.chance(40), g.generic && g.chance(30), g.chance(25)
	items, group := 1, 1
	for d := range dims {
		local := min(oneOf(g, 1, 2, 3, 4, 8, choose(d == 0, oneOf(g, 16, 16, 32, 64, 1+g.IntN(40)), 2)), choose(g.alone, 1, maxGroup/group))
		size := local * (1 + g.IntN(max(1, min(choose(dims == 1, 100, 40), 160/items)/local)))
		if g.has(Heavy) && d == dims-1 {
			size = local * ((6000 + g.IntN(10000)) / items / local)
			l.Repeats = 200
		}
		if ragged || !sized {
			size = max(1, size-g.IntN(local))
		}
		items, group = items*size, group*local
		l.Global, l.Offset = append(l.Global, size), append(l.Offset, choose(shifted, g.Uint64N(maxShift), 0))
		if sized {
			l.Local = append(l.Local, local)
		}
	}
	if g.nearEdges() {
		g.moveToEdges(&l)
	}
	return l
}

// moveToEdges puts base near an edge, and most often the ids too.
func (g *generator) moveToEdges(l *Launch) {
	edge := choose(g.chance(85), g.edge, g.anyEdge())
	l.Base = edge + 6 - g.Uint64N(oneOf[uint64](g, 8, 8, 40))
	if g.chance(50) {
		l.M = uint32(l.Base)
	}
	if g.chance(25) {
		return
	}
	for d, size := range l.Global {
		if size := uint64(size); d == g.axis || g.chance(30) {
			l.Offset[d] = choose(d == g.axis, l.Base, g.anyEdge()) - oneOf(g, 0, g.Uint64N(size), g.Uint64N(size))
			l.Offset[d] = min(l.Offset[d]&^oneOf[uint64](g, 0, 0, 0, 15), ^size) // the last id must exist
		}
	}
}

// blend changes one or two things about a launch, so that a kernel's variants lose what they assume bit by bit.
func (g *generator) blend(l, other Launch) Launch {
	for range 1 + g.IntN(2) {
		switch g.IntN(5) {
		case 0:
			l.N = other.N
		case 1:
			l.M = other.M
		case 2:
			l.Aliased, l.Shared = !l.Aliased, other.Shared
		case 3:
			l.Offset, l.Base = other.Offset, other.Base
		case 4:
			l.Global, l.Local = other.Global, other.Local
		}
	}
	l.Offset = slices.Clone(l.Offset)
	for d, size := range l.Global {
		l.Offset[d] = min(l.Offset[d], ^uint64(size))
	}
	return l
}
