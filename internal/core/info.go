package core

import (
	"encoding/binary"

	"github.com/clove-cl/clove/internal/driver"
)

// Each object has an info method that returns a Go value for a query, or nil for one that it does
// not know. The value's type decides its layout in C.

// size is a size_t, or a pointer.
type size uint64

// version is a cl_version.
type version uint32

// nameVersion is a cl_name_version.
type nameVersion struct {
	name    string
	version version
}

const nameVersionSize = 64

// answer lays out the value of a query.
func answer(name driver.Param, value any) ([]byte, error) {
	switch value := value.(type) {
	case nil:
		return nil, invalidValue("%#x is not a query of this kind of object", uint32(name))
	case error:
		return nil, value
	}
	return appendValue([]byte{}, value), nil
}

func appendValue(b []byte, value any) []byte {
	order := binary.NativeEndian
	switch v := value.(type) {
	case []byte:
		return append(b, v...)
	case string:
		return append(append(b, v...), 0)
	case bool:
		if v {
			return order.AppendUint32(b, 1)
		}
		return order.AppendUint32(b, 0)
	case int: // cl_uint, cl_int and all enumerations
		return order.AppendUint32(b, uint32(v))
	case uint32:
		return order.AppendUint32(b, v)
	case version:
		return order.AppendUint32(b, uint32(v))
	case uint64:
		return order.AppendUint64(b, v)
	case size:
		return order.AppendUint64(b, uint64(v))
	case Object:
		return order.AppendUint64(b, uint64(v.Header().Handle))
	case nameVersion:
		var name [nameVersionSize]byte
		copy(name[:], v.name)
		return append(order.AppendUint32(b, uint32(v.version)), name[:]...)
	case []uint32:
		return appendEach(b, v)
	case []uint64:
		return appendEach(b, v)
	case []nameVersion:
		return appendEach(b, v)
	case []*Device:
		return appendEach(b, v)
	}
	panic("core: an info value of an unknown type")
}

func appendEach[T any](b []byte, values []T) []byte {
	for _, v := range values {
		b = appendValue(b, v)
	}
	return b
}

// orNull is an object that may be absent, as an info value.
func orNull[T interface {
	Object
	comparable
}](o T) any {
	var none T
	if o == none {
		return size(0)
	}
	return o
}
