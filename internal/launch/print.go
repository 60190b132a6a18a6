package launch

// PrintBuffer is the memory at Block.Print, where kernels leave what printf was given for the host to
// format. The built-in library's printf.cl writes it.
//
// Its first word is the room for records, and its second what kernels have claimed, with an atomic add;
// both count words. A claim that ends past the room is not filled. A record is its own length, and then
// an item for the format and each argument: a PrintTag and the data, padded to whole words. A record
// holds no address that the host must follow, so a bad string faults in the kernel.
type PrintBuffer []uint64

const printHeader = 2

// PrintTag describes an item: Count values of Bytes bytes each.
type PrintTag struct {
	Class PrintClass
	Bytes uint8
	Count uint32
}

// PrintClass is the kind of an item. It is never 0, so a record that was cut short can be told.
type PrintClass uint8

// The classes.
const (
	PrintSigned PrintClass = iota + 1
	PrintUnsigned
	PrintFloat
	PrintPointer
	PrintString
)

// Word is the tag as a record holds it.
func (t PrintTag) Word() uint64 { return uint64(t.Class) | uint64(t.Bytes)<<8 | uint64(t.Count)<<32 }

// PrintTagOf undoes Word.
func PrintTagOf(word uint64) PrintTag {
	return PrintTag{PrintClass(word), uint8(word >> 8), uint32(word >> 32)}
}

// Words is the size of the data after the tag.
func (t PrintTag) Words() uint64 { return (uint64(t.Bytes)*uint64(t.Count) + 7) / 8 }

// Reset empties a buffer that is all zero, or that only kernels have written since the last Reset.
func (b PrintBuffer) Reset() {
	clear(b.used())
	b[0], b[1] = uint64(len(b)-printHeader), 0
}

func (b PrintBuffer) used() []uint64 {
	return b[printHeader:][:min(b[1], uint64(len(b)-printHeader))]
}

// Overflowed reports whether some records found no room.
func (b PrintBuffer) Overflowed() bool { return b[1] > uint64(len(b)-printHeader) }

// Records yields the items of each record.
func (b PrintBuffer) Records(yield func(items []uint64) bool) {
	for rest := b.used(); len(rest) > 0; {
		n := rest[0]
		if n == 0 || n > uint64(len(rest)) {
			rest = rest[1:] // claimed, but never filled
			continue
		}
		if !yield(rest[1:n]) {
			return
		}
		rest = rest[n:]
	}
}
