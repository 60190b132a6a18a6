// Package spv reads SPIR-V's binary form. It checks a module's layout, and leaves the meaning of the
// instructions to its caller.
package spv

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// The limits on a module.
const (
	MaxBytes        = 64 << 20
	MaxInstructions = 2 << 20
	MaxBound        = 1<<22 - 1 // on ids; the specification's own
)

const (
	magic       = 0x07230203
	headerWords = 5
	newestMinor = 6
)

// Instruction is one instruction. Type and Result are 0 where it has none.
type Instruction struct {
	Op           Op
	Type, Result uint32
	Args         []uint32 // the other operands: at least a word for each that is not optional
}

// Module is the instructions of a module, in order.
type Module struct {
	Instructions []Instruction
	definitions  []int32 // by id: one more than the index of the instruction
}

// Definition returns the index of the instruction whose result is id, or -1.
func (m *Module) Definition(id uint32) int {
	if uint64(id) >= uint64(len(m.definitions)) {
		return -1
	}
	return int(m.definitions[id]) - 1
}

func orderOf(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 4:
	case binary.LittleEndian.Uint32(data) == magic:
		return binary.LittleEndian
	case binary.BigEndian.Uint32(data) == magic:
		return binary.BigEndian
	}
	return nil
}

// HasMagic reports whether data starts as a module does, in either byte order.
func HasMagic(data []byte) bool { return orderOf(data) != nil }

// Parse reads a module in either byte order.
func Parse(data []byte) (*Module, error) {
	words, err := wordsOf(data)
	if err != nil {
		return nil, err
	}
	version, bound := words[1], words[3]
	switch major, minor := version>>16, version>>8&0xff; {
	case major != 1 || minor > newestMinor:
		return nil, fmt.Errorf("its version is %d.%d, and this release reads 1.0 to 1.%d", major, minor, newestMinor)
	case bound > MaxBound:
		return nil, fmt.Errorf("its bound on ids, %d, is over the limit of %d", bound, MaxBound)
	}
	words = words[headerWords:]
	count, err := countInstructions(words)
	if err != nil {
		return nil, err
	}
	m := &Module{Instructions: make([]Instruction, count), definitions: make([]int32, bound)}
	allKnown := true
	for i := range m.Instructions {
		n, in := words[0]>>16, &m.Instructions[i]
		in.Op, in.Args, words = Op(words[0]), words[1:n:n], words[n:]
		s, known := in.Op.shape()
		if err := m.define(i, s); err != nil {
			return nil, m.ErrorAt(i, err)
		}
		allKnown = allKnown && known
	}
	return m, m.checkLayout(allKnown)
}

func wordsOf(data []byte) ([]uint32, error) {
	order := orderOf(data)
	switch {
	case order == nil:
		return nil, errors.New("it does not start with SPIR-V's magic number")
	case len(data) > MaxBytes:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", MaxBytes>>20)
	case len(data)%4 != 0 || len(data) < 4*headerWords:
		return nil, fmt.Errorf("it is cut short: %d bytes are not a header and whole words", len(data))
	}
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = order.Uint32(data[4*i:])
	}
	return words, nil
}

func countInstructions(words []uint32) (count int, err error) {
	for ; len(words) > 0; words = words[words[0]>>16:] {
		switch count++; {
		case words[0]>>16 == 0:
			return 0, fmt.Errorf("instruction %d has a length of 0", count)
		case int(words[0]>>16) > len(words):
			return 0, fmt.Errorf("it is cut short in instruction %d", count)
		case count > MaxInstructions:
			return 0, fmt.Errorf("it has more than the limit of %d instructions", MaxInstructions)
		}
	}
	return count, nil
}

// ErrorAt adds to err which instruction it is about.
func (m *Module) ErrorAt(i int, err error) error {
	return fmt.Errorf("instruction %d (%v): %w", i+1, m.Instructions[i].Op, err)
}

// define takes the result and its type from the operands of instruction i.
func (m *Module) define(i int, s shape) error {
	in := &m.Instructions[i]
	if len(in.Args) < int(s.least) {
		return errors.New("it has too few operands")
	}
	if s.typed {
		if in.Type, in.Args = in.Args[0], in.Args[1:]; in.Type == 0 {
			return errors.New("its type is %0, which is no id")
		}
	}
	if !s.named {
		return nil
	}
	switch in.Result, in.Args = in.Args[0], in.Args[1:]; {
	case in.Result == 0 || uint64(in.Result) >= uint64(len(m.definitions)):
		return fmt.Errorf("its result, %%%d, is outside the module's bound on ids", in.Result)
	case m.definitions[in.Result] != 0:
		return fmt.Errorf("%%%d is defined twice", in.Result)
	}
	m.definitions[in.Result] = int32(i + 1)
	return nil
}

// checkLayout also finds a module that is cut between two instructions, since its start names what
// is lost. But an opcode that is newer than the grammar may define any id.
func (m *Module) checkLayout(allKnown bool) error {
	models, inFunction, offers := 0, false, false
	for i, in := range m.Instructions {
		var target []uint32
		switch in.Op {
		case OpMemoryModel:
			models++
		case OpCapability:
			offers = offers || in.Args[0] == CapabilityLinkage
		case OpEntryPoint:
			offers, target = true, in.Args[1:]
		case OpName, OpDecorate:
			target = in.Args
		case OpFunction, OpFunctionEnd:
			if inFunction = !inFunction; inFunction != (in.Op == OpFunction) {
				return m.ErrorAt(i, errors.New("the starts and ends of functions do not alternate"))
			}
		}
		if target != nil && allKnown && m.Definition(target[0]) < 0 {
			return m.ErrorAt(i, fmt.Errorf("%%%d is never defined, as if the module were cut short", target[0]))
		}
	}
	switch {
	case inFunction:
		return errors.New("it is cut short in a function")
	case models != 1:
		return fmt.Errorf("it has %d memory models, not 1", models)
	case !offers:
		return errors.New("it has neither an entry point nor the capability Linkage")
	}
	return nil
}

// String reads the literal string that words start with, and returns those after it.
func String(words []uint32) (text string, rest []uint32, ok bool) {
	var bytes []byte
	for i, w := range words {
		for range 4 {
			if byte(w) == 0 {
				return string(bytes), words[i+1:], true
			}
			bytes, w = append(bytes, byte(w)), w>>8
		}
	}
	return "", nil, false
}
