package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/program"
	"github.com/spf13/cobra"
)

// compilerFlags are the flags of every command that reads OpenCL C or SPIR-V.
type compilerFlags struct {
	defines, includes, constants []string
	options                      string
}

func (f *compilerFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&f.defines, "define", "D", nil, "define a macro: `NAME[=VALUE]`")
	cmd.Flags().StringArrayVarP(&f.includes, "include", "I", nil, "look for headers in this `folder` too")
	cmd.Flags().StringVar(&f.options, "options", "", `other build options, such as "-cl-std=CL3.0"`)
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) == 0 {
			return []string{"cl", "spv"}, cobra.ShellCompDirectiveFilterFileExt
		}
		return nil, cobra.ShellCompDirectiveDefault
	}
}

// macros returns the name and the text of each -D.
func (f *compilerFlags) macros() (macros [][2]string) {
	for _, define := range f.defines {
		name, text, hasText := strings.Cut(define, "=")
		if !hasText {
			text = "1"
		}
		macros = append(macros, [2]string{name, text})
	}
	return macros
}

// String returns the other flags as OpenCL's build options.
func (f *compilerFlags) String() string {
	var words []string
	for _, folder := range f.includes {
		words = append(words, includeOption(folder))
	}
	return strings.TrimSpace(strings.Join(append(words, f.options), " "))
}

func includeOption(folder string) string {
	if folder = filepath.ToSlash(folder); strings.ContainsAny(folder, " \t\"'") {
		folder = `"` + strings.ReplaceAll(folder, `"`, `\"`) + `"`
	}
	return "-I " + folder
}

// sourceFile is a file of OpenCL C or SPIR-V, with its build options.
type sourceFile struct {
	path, text, options string
	macros              [][2]string
	module              program.Module // if text is SPIR-V
	constants           map[uint32]uint64
}

func (f *compilerFlags) read(path string) (sourceFile, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return sourceFile{}, err
	}
	if spirv.IsFile(path, text) {
		return f.readModule(filepath.ToSlash(path), text)
	} else if len(f.constants) > 0 {
		return sourceFile{}, errors.New("--spec is for SPIR-V; OpenCL C takes -D")
	}
	// Installed drivers do not know where the source is from.
	beside := includeOption(filepath.Dir(path))
	return sourceFile{path: filepath.ToSlash(path), text: string(text), options: beside + " " + f.String(), macros: f.macros()}, nil
}

func (s sourceFile) input() (program.Input, error) {
	_, rest, errChecks := check.CutOptions(s.options)
	options, err := program.ParseOptions(rest)
	var macros []program.Macro
	for _, m := range s.macros {
		if strings.ContainsAny(m[0]+m[1], "\r\n") {
			return program.Input{}, fmt.Errorf("the macro %q has more than one line", m[0])
		}
		macros = append(macros, program.Macro{Name: m[0], Body: m[1]})
	}
	options.Macros = append(macros, options.Macros...)
	return program.Input{Name: s.path, Source: s.text, Options: options, IL: s.module, Constants: s.constants}, cmp.Or(errChecks, err)
}

// checks returns those that the built-in device gives the source's kernels.
func (s sourceFile) checks() (check.Mode, error) {
	asked, _, errOption := check.CutOptions(s.options)
	set, err := check.ParseMode(os.Getenv("CLOVE_CHECK"))
	return (asked | set).Or(check.Bounds), cmp.Or(errOption, err)
}

// build builds the source on a device, and prints the warnings.
func (s sourceFile) build(q *cl.Queue, options ...cl.BuildOption) (*cl.Program, error) {
	for _, m := range s.macros {
		options = append(options, cl.Define(m[0], m[1]))
	}
	prog, err := s.start(q, append(options, cl.FileName(s.path), cl.Flags(s.options)))
	if err != nil {
		return nil, err
	}
	info, err := prog.Info()
	if strings.Contains(info.Log, "warning") {
		fmt.Fprintln(os.Stderr, printable(info.Log))
	}
	return prog, err
}

// signatures returns the source's kernels as Clove's front end reads them.
func signatures(in program.Input) ([]*program.Kernel, error) {
	kernels, err := spirv.Signatures(in)
	return kernels, asBuildError(err)
}

func asBuildError(err error) error {
	if failure, ok := errors.AsType[*program.Error](err); ok {
		return &cl.BuildError{Log: failure.Log, Err: err}
	}
	return err
}

// chooseKernel returns the kernel of that name or, for no name, the only one.
func chooseKernel(kernels []*program.Kernel, name string) (*program.Kernel, error) {
	var names []string
	for _, k := range kernels {
		if k.Name == name || name == "" && len(kernels) == 1 {
			return k, nil
		}
		names = append(names, k.Name)
	}
	switch {
	case names == nil:
		return nil, errors.New("the source has no kernel")
	case name == "":
		return nil, fmt.Errorf("choose a kernel with --kernel: %s", strings.Join(names, ", "))
	}
	return nil, fmt.Errorf("there is no kernel %q, only %s", name, strings.Join(names, ", "))
}

func addKernelFlag(cmd *cobra.Command, name *string, flags *compilerFlags, usage string) {
	cmd.Flags().StringVarP(name, "kernel", "k", "", usage)
	completeFlag(cmd, "kernel", func(args []string) (names []string) {
		if len(args) == 0 {
			return nil
		}
		// Whatever is wrong with the file, there is just nothing to offer.
		source, _ := flags.read(args[0])
		in, _ := source.input()
		kernels, _ := signatures(in)
		for _, k := range kernels {
			names = append(names, k.Name)
		}
		return names
	})
}
