package cl

import (
	"encoding/binary"
	"errors"
	"strings"

	"github.com/clove-cl/clove/internal/driver"
)

// query decodes a driver's answers. One that the driver lacks decodes as zero.
type query func(driver.Param) ([]byte, error)

// strict returns q, and where it keeps its first failure other than for an answer that the driver lacks.
func (q query) strict() (query, *error) {
	failure := new(error)
	return func(name driver.Param) ([]byte, error) {
		answer, err := q(name)
		if lacking := errors.Is(err, driver.InvalidValue) || errors.Is(err, errors.ErrUnsupported); !lacking {
			*failure = firstError(*failure, err)
		}
		return answer, err
	}, failure
}

func (q query) bytes(name driver.Param) []byte {
	answer, err := q(name)
	if err != nil {
		return nil
	}
	return answer
}

func (q query) string(name driver.Param) string { return cString(q.bytes(name)) }

func cString(b []byte) string {
	s, _, _ := strings.Cut(string(b), "\x00")
	return strings.TrimSpace(s)
}

// list splits an answer at spaces or semicolons.
func (q query) list(name driver.Param) []string {
	return strings.FieldsFunc(q.string(name), func(r rune) bool { return r == ' ' || r == ';' })
}

func (q query) uint(name driver.Param) uint64 { return number(q.bytes(name)) }

func number(b []byte) uint64 {
	switch len(b) {
	case 4:
		return uint64(binary.NativeEndian.Uint32(b))
	case 8:
		return binary.NativeEndian.Uint64(b)
	}
	return 0
}

func (q query) int(name driver.Param) int { return int(q.uint(name)) }

func (q query) int64(name driver.Param) int64 { return int64(q.uint(name)) }

func (q query) bool(name driver.Param) bool { return q.uint(name) != 0 }

func (q query) sizes(name driver.Param) (sizes [3]int) {
	words := q.words(name)
	for i := range min(len(words), len(sizes)) {
		sizes[i] = int(words[i])
	}
	return sizes
}

func (q query) words(name driver.Param) []uint64 {
	var words []uint64
	for b := q.bytes(name); len(b) >= 8; b = b[8:] {
		words = append(words, binary.NativeEndian.Uint64(b))
	}
	return words
}

// names decodes an array of cl_name_version.
func (q query) names(name driver.Param) []string {
	const size = 4 + 64
	var names []string
	for b := q.bytes(name); len(b) >= size; b = b[size:] {
		names = append(names, cString(b[4:size]))
	}
	return names
}
