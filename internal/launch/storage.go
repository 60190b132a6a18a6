package launch

import (
	"encoding/binary"
	"unsafe"

	"github.com/clove-cl/clove/internal/ir"
)

// Pointer turns a kernel's address into Go's. Whoever owns the memory keeps it alive and in place.
func Pointer(address uint64) unsafe.Pointer {
	word := uintptr(address)
	return *(*unsafe.Pointer)(unsafe.Pointer(&word))
}

// Address is the address of b's first byte. Unless b is outside the Go heap, the caller keeps it
// alive, and must have let it escape: stacks move.
func Address(b []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

// AlignedBytes allocates zeroed bytes on the Go heap at a multiple of align, a power of two.
//
//go:noinline
func AlignedBytes(size, align int) []byte {
	b := make([]byte, size+align)
	return b[-Address(b)&uint64(align-1):][:size]
}

// Storage holds the Constant and Global variables of one program. It is not safe for concurrent use.
type Storage struct {
	// Alloc returns zeroed memory for a variable. If it is nil they live on the Go heap.
	Alloc  func(size, align int) ([]byte, error)
	placed map[*ir.Variable][]byte
}

// Place gives an address and the initial bytes to each of the variables that has none yet, and to
// those that it points at.
func (s *Storage) Place(variables []*ir.Variable) error {
	fresh := map[*ir.Variable][]byte{}
	for work := variables[:len(variables):len(variables)]; len(work) > 0; work = work[1:] {
		v := work[0]
		if v.Space == ir.Local || s.placed[v] != nil || fresh[v] != nil {
			continue
		}
		memory, err := s.alloc(max(v.Size, 1), max(v.Align, 1))
		if err != nil {
			return err
		}
		fresh[v] = memory
		for _, r := range v.Relocs {
			work = append(work, r.Target)
		}
	}
	if s.placed == nil {
		s.placed = fresh
	}
	for v, memory := range fresh {
		s.placed[v] = memory
	}
	for v, memory := range fresh {
		copy(memory, v.Data)
		for _, r := range v.Relocs {
			binary.LittleEndian.PutUint64(memory[r.Offset:], s.Address(r.Target)+uint64(r.Addend))
		}
	}
	return nil
}

func (s *Storage) alloc(size, align int) ([]byte, error) {
	if s.Alloc == nil {
		return AlignedBytes(size, align), nil
	}
	return s.Alloc(size, align)
}

// Address is where Place put v.
func (s *Storage) Address(v *ir.Variable) uint64 { return Address(s.placed[v]) }
