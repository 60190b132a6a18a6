package cpu

import "unsafe"

// stream copies past the cache, which saves reading the lines that are about to be overwritten, if
// the rows fill whole lines. It reports whether it did.
func (r *rows) stream() bool {
	const piece = 16
	if r.width < 4<<10 {
		if r.dstPitch != r.width || (r.width|uintptr(r.dst))%piece != 0 {
			return false
		}
		streamRows(r.dst, r.src, r.srcPitch, r.width, r.count)
		return true
	}
	for i := range r.count {
		dst, src := r.row(i)
		head := copy(dst[:-uintptr(unsafe.Pointer(&dst[0]))%cacheLine], src)
		body := (len(dst) - head) &^ (cacheLine - 1)
		streamRows(unsafe.Pointer(&dst[head]), unsafe.Pointer(&src[head]), 0, uintptr(body), 1)
		copy(dst[head+body:], src[head+body:])
	}
	return true
}

// streamRows packs count rows into dst. That and width are multiples of 16.
//
//go:noescape
func streamRows(dst, src unsafe.Pointer, srcPitch, width, count uintptr)

// prefetch asks for count lines in the second-level cache, which can wait for more than the first.
func prefetch(first, pitch, count uintptr)
