package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/spf13/cobra"
)

// addWithModules is addTo for a command that reads SPIR-V too.
func (f *compilerFlags) addWithModules(cmd *cobra.Command) {
	f.addTo(cmd)
	cmd.Flags().StringArrayVar(&f.constants, "spec", nil, "set a specialisation constant of SPIR-V: `ID=VALUE`")
}

// readModule reads a file of SPIR-V, and the values of its specialisation constants.
func (f *compilerFlags) readModule(path string, data []byte) (sourceFile, error) {
	if len(f.defines) > 0 {
		return sourceFile{}, errors.New("SPIR-V has no macros for -D; --spec sets its constants")
	}
	module, err := spirv.Compiler{}.ReadIL(data)
	if err != nil {
		return sourceFile{}, fmt.Errorf("%s: %w", path, err)
	}
	s := sourceFile{path: path, text: string(data), options: f.options, module: module, constants: map[uint32]uint64{}}
	for _, assignment := range f.constants {
		name, value, _ := strings.Cut(assignment, "=")
		id, err := strconv.ParseUint(name, 10, 32)
		t := module.Constant(uint32(id))
		if err != nil || t == ir.Void {
			return s, fmt.Errorf("--spec %q: the module has no specialisation constant %q", assignment, name)
		}
		if s.constants[uint32(id)], err = parseConstant(t, value); err != nil {
			return s, fmt.Errorf("--spec %q: the value does not fit the constant's type, %v", assignment, t)
		}
	}
	return s, nil
}

// parseConstant gives a value's bits. An integer may have either sign.
func parseConstant(t ir.Type, text string) (uint64, error) {
	switch {
	case t == ir.I1:
		truth, err := strconv.ParseBool(text)
		return map[bool]uint64{true: 1}[truth], err
	case t.IsFloat():
		x, err := strconv.ParseFloat(text, t.Bits())
		return ir.FloatBits(t, x), err
	case strings.HasPrefix(text, "-"):
		n, err := strconv.ParseInt(text, 0, t.Bits())
		return t.Wrap(uint64(n)), err
	}
	return strconv.ParseUint(text, 0, t.Bits())
}

// start hands the file to a device's compiler.
func (s sourceFile) start(q *cl.Queue, options []cl.BuildOption) (*cl.Program, error) {
	if s.module == nil {
		return q.Build(s.text, options...)
	}
	for id, bits := range s.constants {
		size := max(1, s.module.Constant(id).Size())
		options = append(options, cl.Specialize(id, binary.LittleEndian.AppendUint64(nil, bits)[:size]))
	}
	return q.BuildIL([]byte(s.text), options...)
}
