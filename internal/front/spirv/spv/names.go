package spv

//go:generate go run ./mkgrammar /usr/include/spirv/unified1

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// The generated tables hold no pointers, so that a process which never reads them pays nothing at its start.

// Op is an opcode.
type Op uint16

// A shape is what the grammar says of an opcode's operands.
type shape struct {
	op           Op
	least        uint8 // words after the first
	typed, named bool  // it has a result type, and a result
}

func (op Op) shape() (s shape, known bool) {
	i, known := slices.BinarySearchFunc(shapes[:], op, func(s shape, op Op) int { return int(s.op) - int(op) })
	if !known {
		return shape{}, false
	}
	return shapes[i], true
}

// nameIn searches lines that each have a number and its name.
func nameIn(table string, n uint32) string {
	_, rest, _ := strings.Cut(table, "\n"+strconv.FormatUint(uint64(n), 10)+" ")
	name, _, _ := strings.Cut(rest, "\n")
	return name
}

func (op Op) String() string {
	return cmp.Or(nameIn(opNames, uint32(op)), "opcode "+strconv.Itoa(int(op)))
}

// CapabilityName is a capability's name, or else its number.
func CapabilityName(c uint32) string {
	return cmp.Or(nameIn(capabilityNames, c), strconv.FormatUint(uint64(c), 10))
}

// StdName is the name of an instruction of OpenCL.std, or empty.
func StdName(n uint32) string { return nameIn(stdNames, n) }
