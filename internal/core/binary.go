package core

// A program binary holds preprocessed source, so that it needs no headers and freezes nothing of
// the compiler. Numbers are 32 bits, little-endian, and a text is its length and then its bytes.
//
//	"CLOVEBIN", the format's version, the cl_program_binary_type, the number of units
//	for each unit: its name, its options and its source, as texts
//	    and in format 3: the number of its specialisation constants, and for each its id and 64 bits
//	the CRC-32 (IEEE) of all that came before
//
// Users store binaries. Every version must open for ever, and has a sample in testdata. Format 2 has
// the layout of format 1, whose long long had 64 bits. Format 3 is for SPIR-V: each unit's source is
// a module, as it was given.

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/clove-cl/clove/internal/driver"
)

const (
	binaryMagic   = "CLOVEBIN"
	sourceVersion = 2 // the format that source is written in
	binaryVersion = 3 // the newest, for SPIR-V
)

// storedUnit is a unit as a binary has it.
type storedUnit struct {
	name, options, text string
	isIL                bool // which all of a program's units are, or none
	constants           map[uint32]uint64
}

func encodeBinary(kind uint32, units []storedUnit) []byte {
	b := []byte(binaryMagic)
	put := func(n int) { b = binary.LittleEndian.AppendUint32(b, uint32(n)) }
	if units[0].isIL {
		put(binaryVersion)
	} else {
		put(sourceVersion)
	}
	put(int(kind))
	put(len(units))
	for _, u := range units {
		for _, text := range [...]string{u.name, u.options, u.text} {
			put(len(text))
			b = append(b, text...)
		}
		if u.isIL {
			put(len(u.constants))
		}
		for _, id := range slices.Sorted(maps.Keys(u.constants)) {
			put(int(id))
			b = binary.LittleEndian.AppendUint64(b, u.constants[id])
		}
	}
	return binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
}

// binaryReader reads zeros once it has run out, and remembers that it has.
type binaryReader struct {
	rest  []byte
	short bool
}

func (r *binaryReader) take(n uint32) []byte {
	if r.short = r.short || uint64(n) > uint64(len(r.rest)); r.short {
		return make([]byte, 4)
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *binaryReader) number() uint32 { return binary.LittleEndian.Uint32(r.take(4)) }
func (r *binaryReader) text() string   { return string(r.take(r.number())) }

func (r *binaryReader) unit(version uint32) storedUnit {
	u := storedUnit{name: r.text(), options: r.text(), text: r.text(), isIL: version > sourceVersion}
	if u.isIL {
		u.constants = map[uint32]uint64{}
		for n := r.number(); n > 0 && !r.short; n-- {
			id, low, high := r.number(), r.number(), r.number()
			u.constants[id] = uint64(high)<<32 | uint64(low)
		}
	}
	return u
}

// decodeBinary gives the units as the newest format would hold them.
func decodeBinary(b []byte) (kind uint32, units []storedUnit, err error) {
	version, kind, units, err := splitBinary(b)
	for i, u := range units {
		if !u.isIL {
			units[i].text = thePlatform.compiler.Upgrade(u.text, version)
		}
	}
	return kind, units, err
}

func splitBinary(b []byte) (version, kind uint32, units []storedUnit, err error) {
	if !bytes.HasPrefix(b, []byte(binaryMagic)) {
		return 0, 0, nil, driver.Errorf(driver.InvalidBinary, "the binary was not made by Clove")
	}
	damaged := driver.Errorf(driver.InvalidBinary, "the binary is damaged")
	end := len(b) - 4
	if end < len(binaryMagic) || crc32.ChecksumIEEE(b[:end]) != binary.LittleEndian.Uint32(b[end:]) {
		return 0, 0, nil, damaged
	}
	r := binaryReader{rest: b[len(binaryMagic):end]}
	version = r.number()
	if version < 1 || version > binaryVersion {
		return 0, 0, nil, driver.Errorf(driver.InvalidBinary, "the binary has format %d, and this release reads up to %d", version, binaryVersion)
	}
	kind = r.number()
	for n := r.number(); n > 0 && !r.short; n-- {
		units = append(units, r.unit(version))
	}
	known := kind == driver.ProgramBinaryTypeCompiledObject || kind == driver.ProgramBinaryTypeLibrary || kind == driver.ProgramBinaryTypeExecutable
	if r.short || len(r.rest) > 0 || len(units) == 0 || !known {
		return 0, 0, nil, damaged
	}
	return version, kind, units, nil
}

// CheckBinary reports whether a binary can be loaded.
func CheckBinary(b []byte) error {
	if len(b) == 0 {
		return invalidValue("a binary is empty")
	}
	_, _, _, err := splitBinary(b)
	return err
}
