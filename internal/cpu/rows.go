package cpu

import "unsafe"

// rows is a plane of a transfer, whose bounds have been checked.
type rows struct {
	dst, src           unsafe.Pointer
	dstPitch, srcPitch uintptr
	width, count       uintptr
}

func (r *rows) row(i uintptr) (dst, src []byte) {
	return unsafe.Slice((*byte)(unsafe.Add(r.dst, i*r.dstPitch)), r.width), unsafe.Slice((*byte)(unsafe.Add(r.src, i*r.srcPitch)), r.width)
}

func (r *rows) copy() {
	switch w := r.width; {
	case w > 32 || r.count == 1:
		for i := range r.count {
			copy(r.row(i))
		}
	case w > 16:
		copyNarrow[[16]byte](*r)
	case w >= 8:
		copyNarrow[[8]byte](*r)
	case w >= 4:
		copyNarrow[[4]byte](*r)
	case w >= 2:
		copyNarrow[[2]byte](*r)
	default:
		copyNarrow[byte](*r)
	}
}

// copyNarrow moves rows of one to two Ts as their first T and their last. Rows that are far apart
// each miss the cache, in a pattern that the processor does not foresee.
func copyNarrow[T any](r rows) {
	const batch, ahead, far = 16, 96, 4 * cacheLine
	last := r.width - unsafe.Sizeof(*new(T))
	for first := uintptr(0); first < r.count; first += batch {
		if r.srcPitch >= far {
			prefetch(uintptr(r.src)+(first+ahead)*r.srcPitch, r.srcPitch, batch)
		}
		if r.dstPitch >= far {
			prefetch(uintptr(r.dst)+(first+ahead)*r.dstPitch, r.dstPitch, batch)
		}
		for i := first; i < min(first+batch, r.count); i++ {
			dst, src := unsafe.Add(r.dst, i*r.dstPitch), unsafe.Add(r.src, i*r.srcPitch)
			*(*T)(dst), *(*T)(unsafe.Add(dst, last)) = *(*T)(src), *(*T)(unsafe.Add(src, last))
		}
	}
}

// fill doubles the pattern up to a run that stays in the first-level cache, and then repeats that.
func (r *rows) fill(pattern []byte) {
	first, _ := r.row(0)
	run := copy(first, pattern)
	for run < min(len(first), 8<<10) {
		run += copy(first[run:], first[:run])
	}
	for at := run; at < len(first); at += run {
		copy(first[at:], first[:run])
	}
	if r.count > 1 {
		rest := rows{unsafe.Add(r.dst, r.dstPitch), r.dst, r.dstPitch, 0, r.width, r.count - 1}
		rest.copy()
	}
}
