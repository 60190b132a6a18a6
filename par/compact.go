package par

import (
	"sync"
	"unsafe"

	"github.com/clove-cl/clove/internal/routine"
)

var (
	comparedKernel = &kernel{file: "filter.cl", name: "compared"}
	maskedKernel   = &kernel{file: "filter.cl", name: "masked"}
	changedKernel  = &kernel{file: "filter.cl", name: "changed"}
	moveKernel     = &kernel{file: "filter.cl", name: "move"}
)

// compact copies what keep picks of each block to dst, and counts it. A block's elements wait in the cache
// until those before it are counted. They have all been read by then, so dst may be src.
func compact[T any](j *job, dst, src []T, keep func(w worker, room []T, b block) int) int {
	var move code
	inPlace, threads := overlaps(dst, src), j.threadsFor(len(src))
	if !inPlace && j.isPastCaches(2*len(src)*sizeOf[T]()) {
		move = load[T](j, moveKernel)
	}
	before := newRelay[int]()
	rooms := make([][]T, threads)
	j.eachBlock(len(src), func(w worker, b block) {
		if rooms[w.index] == nil {
			rooms[w.index] = takeRoom[T](len(src))
		}
		kept := rooms[w.index][:keep(w, rooms[w.index], b)]
		before.await(b)
		at := before.value
		before.pass(at + len(kept))
		switch to := dst[at:][:len(kept)]; {
		case inPlace && at+len(kept) == b.hi: // nothing has moved, and the next block may be reading the last element
		case move.Routine != nil:
			next := src[min(b.lo+threads*blockLen, len(src)-1):]
			w.Call(move.Routine, routine.Slice(to), routine.Slice(kept), routine.Int(len(kept)), routine.Slice(next))
		default:
			copy(to, kept)
		}
	})
	for _, room := range rooms {
		if room != nil && kindOf[T]() != kinds {
			idleRooms.Put((*numberRoom)(unsafe.Pointer(&room[0])))
		}
	}
	return before.value
}

// numberRoom holds a block of any numbers. Making one takes longer than filtering a short slice.
type numberRoom [blockLen]uint64

var idleRooms = sync.Pool{New: func() any { return new(numberRoom) }}

func takeRoom[T any](n int) []T {
	if kindOf[T]() == kinds {
		return make([]T, min(n, blockLen))
	}
	return cast[T](idleRooms.Get().(*numberRoom)[:])
}

func compactCompared[T Number](j *job, dst, src []T, is Comparison, value T) int {
	if len(src) < short {
		return keepCompared(worker{}, code{}, dst, src, is, value)
	}
	c := load[T](j, comparedKernel)
	return compact(j, dst, src, func(w worker, room []T, b block) int { return keepCompared(w, c, room, src[b.lo:b.hi], is, value) })
}

func compactMasked[T any](j *job, dst, src []T, mask []bool, wanted bool) int {
	if len(src) < short {
		return keepMasked(worker{}, code{}, dst, src, mask, wanted)
	}
	c := load[T](j, maskedKernel)
	return compact(j, dst, src, func(w worker, room []T, b block) int {
		return keepMasked(w, c, room, src[b.lo:b.hi], mask[b.lo:], wanted)
	})
}

// keepVectors runs c, if there is one, on the whole vectors of src. It returns how many elements it read, and kept.
func keepVectors[T any](w worker, c code, dst, src []T, a, b routine.Arg) (read, kept int) {
	if c.Routine == nil {
		return 0, 0
	}
	read = len(src) - len(src)%c.lanes
	return read, int(w.Call(c.Routine, routine.Slice(dst[:read]), routine.Slice(src), routine.Int(read), arrangements(), a, b)[0])
}

// The loops below store every element and count only those that they keep, so that they have no branch to guess.
// So they may overwrite the element of dst after those.

func keepCompared[T Number](w worker, c code, dst, src []T, is Comparison, value T) int {
	read, n := keepVectors(w, c, dst, src, routine.Int(bitsOf(value)), routine.Int(int(is)))
	for _, x := range src[read:] {
		if n < len(dst) {
			dst[n] = x
		}
		n += int(is) >> (bit(x < value) | bit(x == value)<<1 | bit(x > value)<<2) & 1
	}
	return n
}

func keepMasked[T any](w worker, c code, dst, src []T, mask []bool, wanted bool) int {
	read, n := keepVectors(w, c, dst, src, routine.Slice(mask), routine.Int(bit(wanted)))
	for i := read; i < len(src) && n < len(dst); i++ {
		dst[n] = src[i]
		n += bit(mask[i] == wanted)
	}
	return n
}

func keepChanged[T comparable](w worker, c code, dst, src []T, lo, hi int) (n int) {
	if lo == 0 {
		dst[0], n, lo = src[0], 1, 1
	}
	read, kept := keepVectors(w, c, dst[n:], src[lo:hi], routine.Arg{}, routine.Arg{})
	n += kept
	last := src[lo+read-1]
	for _, x := range src[lo+read : hi] {
		dst[n] = x
		n, last = n+bit(x != last), x
	}
	return n
}
