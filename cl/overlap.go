package cl

// Overlaps reports whether b and other have elements in common, as slices of one buffer may, and if so
// how many elements after b's first other starts. Either may be nil.
func (b *Buffer[T]) Overlaps(other *Buffer[T]) (distance int, ok bool) {
	if b == nil || other == nil || b.mem != other.mem {
		return 0, false
	}
	if max(b.offset, other.offset) >= min(b.offset+b.size, other.offset+other.size) {
		return 0, false
	}
	return (other.offset - b.offset) / sizeOf[T](), true
}
