package par

import (
	"unsafe"

	"github.com/clove-cl/clove/par/internal/refuse"
)

// The causes of an error in the arguments, for [errors.Is].
var (
	ErrLength  = refuse.ErrLength  // lengths or shapes do not match
	ErrRange   = refuse.ErrRange   // an index, a bound or a constant is out of range
	ErrOverlap = refuse.ErrOverlap // what is written shares memory with another argument
	ErrEmpty   = refuse.ErrEmpty   // no element is the least or the greatest
)

// distance is how many bytes after a's start b's is.
func distance[A, B any](a []A, b []B) int {
	return int(uintptr(unsafe.Pointer(unsafe.SliceData(b))) - uintptr(unsafe.Pointer(unsafe.SliceData(a))))
}

func overlaps[A, B any](a []A, b []B) bool {
	d, sizeA, sizeB := distance(a, b), len(a)*sizeOf[A](), len(b)*sizeOf[B]()
	return min(sizeA, sizeB) > 0 && -sizeB < d && d < sizeA
}

// isShifted reports whether a and b overlap, other than element for element.
func isShifted[A, B any](a []A, b []B) bool {
	return overlaps(a, b) && (distance(a, b) != 0 || sizeOf[A]() != sizeOf[B]())
}
