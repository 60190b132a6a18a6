package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/codegen/disasm"
	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/source"
	"github.com/clove-cl/clove/internal/spmd/plan"
	"github.com/spf13/cobra"
)

const buildHelp = `Build a program and print its diagnostics. On request, show what Clove's compiler makes of it.

Clove compiles a kernel when it is launched, knowing the launch. --global, --local and NAME=VALUE say
which launch to show: an integer's value, or the elements of a buffer. Buffers are taken not to overlap.`

// The stages of --ir.
var irStages = []string{"lowered", "scalar", "vector", "all"}

type builder struct {
	compiler             compilerFlags
	device, kernel       string
	global, local, isa   string
	ir                   string
	disassemble, explain bool
	assignments          map[string]string
	checks               check.Mode
}

func buildCommand() *cobra.Command {
	var b builder
	cmd := &cobra.Command{
		Use:     "build FILE [NAME=VALUE...]",
		Short:   "Check a program, and show its IR, its machine code or how it was vectorised",
		Long:    buildHelp,
		Example: "  clove build blur.cl\n  clove build blur.cl --explain --global 640,480 width=640",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(_ *cobra.Command, args []string) error { return b.run(args[0], args[1:]) },
	}
	b.compiler.addWithModules(cmd)
	addDeviceFlag(cmd, &b.device, "builtin")
	addKernelFlag(cmd, &b.kernel, &b.compiler, "show only this kernel")
	flags := cmd.Flags()
	flags.StringVar(&b.ir, "ir", "", "print the IR at a `stage`: "+strings.Join(irStages, ", "))
	flags.Lookup("ir").NoOptDefVal = "vector"
	flags.BoolVarP(&b.disassemble, "asm", "S", false, "print the machine code")
	flags.BoolVar(&b.explain, "explain", false, "say by source line what became of accesses, branches and registers")
	flags.StringVar(&b.isa, "isa", "", "the instruction `set`: "+strings.Join(targetNames(), ", ")+" (default CLOVE_ISA, or this CPU's best)")
	flags.StringVarP(&b.global, "global", "g", "", "the range's `size` (default: unknown)")
	flags.StringVarP(&b.local, "local", "l", "", "a work-group's `size` (default: the device's choice for --global, or else 64, 16,16 or 8,4,4)")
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
	shows := b.ir != "" || b.disassemble || b.explain
	file, err := b.compiler.read(path)
	if err != nil {
		return err
	}
	q, err := openDevice(cmp.Or(b.device, "builtin"))
	if err != nil {
		return err
	}
	if own, _ := cl.FindDevice("builtin"); shows && q.Device() != own {
		return errors.Join(fmt.Errorf("--ir, --asm and --explain show the built-in device's code, not that of %s", q.Device()), q.Close())
	}
	prog, err := file.build(q)
	if err == nil && b.kernel != "" {
		err = prog.Kernel(b.kernel).Err()
	}
	if err = cmp.Or(err, q.Close()); err != nil {
		return err
	}
	if !shows {
		if len(assignments) > 0 {
			return fmt.Errorf("%q: build takes one file, and NAME=VALUE only with --ir, --asm or --explain", assignments[0])
		}
		return nil
	}
	in, err := file.input()
	if err != nil {
		return err
	}
	if b.checks, err = file.checks(); err != nil {
		return err
	}
	built, err := spirv.Build(in)
	if err != nil {
		return asBuildError(err)
	}
	kernels := built.Kernels
	if b.kernel != "" {
		k, err := chooseKernel(kernels, b.kernel)
		if err != nil {
			return err
		}
		kernels = []*program.Kernel{k}
	}
	if err := b.assign(kernels, assignments); err != nil {
		return err
	}
	for _, k := range kernels {
		if err := b.show(built, k); err != nil {
			return fmt.Errorf("kernel %s: %w", k.Name, err)
		}
	}
	return nil
}

func (b *builder) assign(kernels []*program.Kernel, assignments []string) error {
	b.assignments = map[string]string{}
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		if value == "" || !slices.ContainsFunc(kernels, func(k *program.Kernel) bool {
			return slices.ContainsFunc(k.Params, func(p program.Param) bool { return p.Name == name && (p.Type.Form().IsInteger() || isBuffer(p)) })
		}) {
			return fmt.Errorf("%q is not NAME=VALUE for an integer or a buffer", assignment)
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

func (b *builder) show(built *program.Program, k *program.Kernel) error {
	printIR := func(stage, title string, m *ir.Module) {
		if b.ir == stage || b.ir == "all" {
			fmt.Printf("; %s, %s\n%s\n", k.Name, title, printable(m.String()))
		}
	}
	target, errTarget := b.target()
	device, err := cpu.Open()
	if err != nil {
		return err
	}
	device = device.Retarget(target)
	lowered, err := core.Lower(built, k, device.Info().SubGroupWidth)
	if err != nil {
		return err
	}
	printIR("lowered", "as lowered", lowered)
	code := device.NewProgram(b.checks)
	defer code.Release()
	prepared, request, err := b.preview(code, device, k, lowered)
	if err != nil {
		return err
	}
	printIR("scalar", "optimised for one work-item", prepared.Module)
	if !b.disassemble && !b.explain && b.ir != "vector" && b.ir != "all" {
		return nil
	}
	if errTarget != nil {
		return errTarget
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
	if variant.Layout != nil {
		for _, pos := range variant.Layout.Tests {
			notes = append(notes, plan.Note{Pos: pos, Text: "access is tested as it happens: nothing proves that it stays inside"})
		}
	}
	if b.explain {
		fmt.Print(printable(explanation(built, k, notes, variant.Object)))
	}
	if b.disassemble {
		fmt.Println(printable(disasm.Text(variant.Object, func(pos source.Pos) string {
			at := built.Position(pos)
			return fmt.Sprintf("%s:%d", at.File, at.Line)
		})))
	}
	return nil
}

// explanation lists the vectoriser's notes and each line's spills, in the order of the source.
func explanation(built *program.Program, k *program.Kernel, notes []plan.Note, code *codegen.Object) string {
	type remark struct {
		source.Position
		text string
	}
	var remarks []remark
	for _, n := range notes {
		remarks = append(remarks, remark{built.Position(cmp.Or(n.Pos, k.Pos)), n.Text})
	}
	// Only the deepest loop that a line is in counts for its speed.
	spills := map[source.Position]codegen.Spill{}
	for _, s := range code.Spills {
		line := built.Position(cmp.Or(s.Pos, k.Pos))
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
