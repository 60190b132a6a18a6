package main

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/clove-cl/clove/cmd/clove/internal/npy"
	"github.com/clove-cl/clove/internal/clc"
	"github.com/clove-cl/clove/internal/clc/types"
	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/codegen/disasm"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/source"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/spf13/cobra"
)

const buildHelp = `Build a program and print its diagnostics. On request, show what Clove's compiler makes of it.

Clove compiles a kernel when it is launched, knowing the launch. --global, --local and NAME=VALUE for
integer parameters say which launch to show. Buffers are taken not to overlap.`

// The stages of --ir.
var irStages = []string{"lowered", "scalar", "vector", "all"}

type builder struct {
	compiler             compilerFlags
	device, kernel       string
	global, local, isa   string
	ir                   string
	disassemble, explain bool
	assignments          map[string]string
}

func buildCommand() *cobra.Command {
	var b builder
	cmd := &cobra.Command{
		Use:     "build FILE.cl [NAME=VALUE...]",
		Short:   "Check a program, and show its IR, its machine code or how it was vectorised",
		Long:    buildHelp,
		Example: "  clove build blur.cl\n  clove build blur.cl --explain --global 640,480 width=640",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return b.run(args[0], args[1:]) },
	}
	b.compiler.addTo(cmd)
	addDeviceFlag(cmd, &b.device, "builtin")
	addKernelFlag(cmd, &b.kernel, &b.compiler, "show only this kernel")
	flags := cmd.Flags()
	flags.StringVar(&b.ir, "ir", "", "print the IR at a `stage`: "+strings.Join(irStages, ", "))
	flags.Lookup("ir").NoOptDefVal = "vector"
	flags.BoolVarP(&b.disassemble, "asm", "S", false, "print the machine code")
	flags.BoolVar(&b.explain, "explain", false, "say by source line what became of accesses, branches and registers")
	flags.StringVar(&b.isa, "isa", "", "the instruction `set`: "+strings.Join(targetNames(), ", ")+" (default CLOVE_ISA, or this CPU's best)")
	flags.StringVarP(&b.global, "global", "g", "", "the range's `size` (default: unknown)")
	flags.StringVarP(&b.local, "local", "l", "", "a work-group's `size` (default 64, 16,16 or 8,4,4 where one is needed)")
	completeFlag(cmd, "ir", func([]string) []string { return irStages })
	completeFlag(cmd, "isa", func([]string) []string { return targetNames() })
	return cmd
}

func targetNames() (names []string) {
	for _, t := range codegen.Targets() {
		names = append(names, t.Name)
	}
	return names
}

func (b *builder) run(path string, assignments []string) error {
	if b.ir != "" && !slices.Contains(irStages, b.ir) {
		return fmt.Errorf("--ir=%s: the stages are %s", b.ir, strings.Join(irStages, ", "))
	}
	file, err := b.compiler.read(path)
	if err != nil {
		return err
	}
	q, err := openDevice(cmp.Or(b.device, "builtin"))
	if err != nil {
		return err
	}
	_, err = file.build(q)
	if err = cmp.Or(err, q.Close()); err != nil {
		return err
	}
	if b.ir == "" && !b.disassemble && !b.explain {
		if len(assignments) > 0 {
			return fmt.Errorf("%q: build takes one file, and NAME=VALUE only with --ir, --asm or --explain", assignments[0])
		}
		return nil
	}
	in, err := file.input()
	if err != nil {
		return err
	}
	program, err := clc.Build(in)
	if err != nil {
		return asBuildError(err)
	}
	kernels := program.Kernels
	if b.kernel != "" {
		k, err := chooseKernel(kernels, b.kernel)
		if err != nil {
			return err
		}
		kernels = []*clc.Kernel{k}
	}
	if err := b.assign(kernels, assignments); err != nil {
		return err
	}
	for _, k := range kernels {
		if err := b.show(program, k); err != nil {
			return fmt.Errorf("kernel %s: %w", k.Name, err)
		}
	}
	return nil
}

func (b *builder) assign(kernels []*clc.Kernel, assignments []string) error {
	b.assignments = map[string]string{}
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		if value == "" || !slices.ContainsFunc(kernels, func(k *clc.Kernel) bool {
			return slices.ContainsFunc(k.Params, func(p clc.Param) bool { return p.Name == name && p.Type.Form().IsInteger() })
		}) {
			return fmt.Errorf("%q is not NAME=VALUE for an integer parameter", assignment)
		}
		b.assignments[name] = value
	}
	return nil
}

func (b *builder) target() (*codegen.Target, error) {
	if t := codegen.Lookup(cmp.Or(b.isa, os.Getenv("CLOVE_ISA"))); t != nil {
		return t, nil
	}
	if native := codegen.Native(); b.isa == "" && len(native) > 0 {
		return native[0], nil
	}
	return nil, fmt.Errorf("choose an instruction set with --isa: %s", strings.Join(targetNames(), ", "))
}

func (b *builder) show(program *clc.Program, k *clc.Kernel) error {
	printIR := func(stage, title string, m *ir.Module) {
		if b.ir == stage || b.ir == "all" {
			fmt.Printf("; %s, %s\n%s\n", k.Name, title, printable(m.String()))
		}
	}
	lowered := program.Lower(k)
	printIR("lowered", "as lowered", lowered)
	prepared, err := compile.Prepare(lowered)
	if err != nil {
		return err
	}
	printIR("scalar", "optimised for one work-item", prepared.Module)
	if !b.disassemble && !b.explain && b.ir != "vector" && b.ir != "all" {
		return nil
	}
	request, err := b.request(k, prepared)
	if err != nil {
		return err
	}
	if b.ir == "vector" {
		m, _, err := prepared.Vectorize(request)
		if err != nil {
			return err
		}
		printIR("vector", "vectorised", m)
	}
	var notes []plan.Note
	request.Explain = func(n plan.Note) { notes = append(notes, n) }
	request.Observe = func(pass string, m *ir.Module) { printIR("all", "after "+pass, m) }
	variant, err := prepared.Compile(request)
	if err != nil {
		return err
	}
	if b.explain {
		fmt.Print(printable(explanation(program, k, notes, variant.Object)))
	}
	if b.disassemble {
		fmt.Println(printable(disasm.Text(variant.Object, func(pos source.Pos) string {
			at := program.Position(pos)
			return fmt.Sprintf("%s:%d", at.File, at.Line)
		})))
	}
	return nil
}

// request describes a launch as the device would.
func (b *builder) request(k *clc.Kernel, prepared *compile.Kernel) (compile.Request, error) {
	target, errTarget := b.target()
	global, errGlobal := parseInts("--global", b.global)
	local, errLocal := parseInts("--local", b.local)
	storage := new(launch.Storage)
	if err := errors.Join(errTarget, errGlobal, errLocal, storage.Place(prepared.Module.Variables)); err != nil {
		return compile.Request{}, err
	}
	spec := launch.Spec{ZeroOffset: true, SmallIDs: true, SmallBuffers: true, Args: make([]launch.Arg, len(k.Params))}
	if local == nil && k.RequiredSize[0] != 0 {
		local = k.RequiredSize[:]
	} else if local == nil {
		local = [][]int{{64}, {16, 16}, {8, 4, 4}}[max(0, dimensions(prepared.Module)-1)]
	}
	group, err := triple("--local", local, launch.MaxGroupSize)
	if err == nil && global != nil {
		spec.Global, err = triple("--global", global, launch.MaxSmall)
	}
	if err == nil && group[0]*group[1]*group[2] > launch.MaxGroupSize {
		err = fmt.Errorf("a work-group has %d work-items at most", launch.MaxGroupSize)
	}
	if prepared.NeedsGroups {
		spec.Group = group
	}
	if prepared.NeedsGroups || prepared.SeesGroups {
		spec.Local = group
	}
	for i, p := range k.Params {
		spec.Args[i].NoAlias = p.Type.Kind == types.Pointer && p.Space != types.Local
		if text, ok := b.assignments[p.Name]; ok && p.Type.Form().IsInteger() && err == nil {
			spec.Args[i], err = knownInteger(p, text)
		}
	}
	return compile.Request{Target: target, Spec: spec, Threads: runtime.NumCPU(), Address: storage.Address}, err
}

func triple(flag string, numbers []int, limit int) ([3]uint64, error) {
	sizes := [3]uint64{1, 1, 1}
	if len(numbers) > 3 || slices.Min(numbers) < 1 || slices.Max(numbers) > limit {
		return sizes, fmt.Errorf("%s takes up to three sizes from 1 to %d", flag, limit)
	}
	for i, n := range numbers {
		sizes[i] = uint64(n)
	}
	return sizes, nil
}

func knownInteger(p clc.Param, text string) (launch.Arg, error) {
	layout, err := layoutOf(p.Type)
	if err != nil {
		return launch.Arg{}, err
	}
	value, err := npy.ParseValue(text)
	if err != nil {
		return launch.Arg{}, fmt.Errorf("%s: %w", p.Name, err)
	}
	var word [8]byte
	if err := layout.Fields[0].Store(word[:], value); err != nil {
		return launch.Arg{}, fmt.Errorf("%s: %w", p.Name, err)
	}
	return launch.Arg{Known: true, Bits: binary.LittleEndian.Uint64(word[:])}, nil
}

// explanation lists the vectoriser's notes and each line's spills, in the order of the source.
func explanation(program *clc.Program, k *clc.Kernel, notes []plan.Note, code *codegen.Object) string {
	type remark struct {
		clc.Position
		text string
	}
	var remarks []remark
	for _, n := range notes {
		remarks = append(remarks, remark{program.Position(cmp.Or(n.Pos, k.Pos)), n.Text})
	}
	// Only the deepest loop that a line is in counts for its speed.
	spills := map[clc.Position]codegen.Spill{}
	for _, s := range code.Spills {
		line := program.Position(cmp.Or(s.Pos, k.Pos))
		line.Column = 1
		if sum := spills[line]; s.Depth == sum.Depth {
			s.Stores, s.Loads = s.Stores+sum.Stores, s.Loads+sum.Loads
		} else if s.Depth < sum.Depth {
			continue
		}
		spills[line] = s
	}
	for line, s := range spills {
		if s.Depth > 0 {
			remarks = append(remarks, remark{line, fmt.Sprintf("registers spill at loop depth %d (stores %d, loads %d)", s.Depth, s.Stores, s.Loads)})
		}
	}
	slices.SortFunc(remarks, func(a, b remark) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column, cmp.Compare(a.text, b.text))
	})
	text := fmt.Sprintf("kernel %s: %d bytes of %s code\n", k.Name, code.CodeBytes, code.Target.Name)
	for _, r := range slices.Compact(remarks) {
		text += fmt.Sprintf("%s:%d:%d: %s\n", r.File, r.Line, r.Column, r.text)
	}
	return text
}

// dimensions returns how many a kernel asks for its place in.
func dimensions(m *ir.Module) int {
	dims := 0
	for _, f := range m.Funcs {
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				if v.Op == ir.GlobalID || v.Op == ir.LocalID || v.Op == ir.GroupID {
					dims = max(dims, int(v.Imm)+1)
				}
			}
		}
	}
	return dims
}
