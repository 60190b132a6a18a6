package cl

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/clove-cl/clove/internal/check"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/program"
)

// Program is compiled OpenCL C or SPIR-V, for all the devices of its queue's context.
type Program struct {
	res     *handle
	drv     driver.Program
	queue   *Queue
	inputs  []buildInput // the sources, where they are known
	kernels *kernelCache
	// declared is the kernels as our own front end sees them.
	declared func() []*program.Kernel
	linked   func() *program.Program // likewise with their bodies, on an installed driver
}

type kernelCache struct {
	sync.Mutex
	byName map[string]*function
}

// buildInput is a source text or a module of SPIR-V, with its options.
type buildInput struct {
	name, source string
	flags        []string
	macros       []macro // those that no option can carry
	headers      fs.FS
	module       []byte
	constants    map[uint32][]byte // of the module, by id
	err          error
}

// BuildOption is a choice for building, compiling or linking.
type BuildOption struct {
	apply func(*buildInput)
}

// Flags passes options to the compiler as they are written: "-cl-std=CL3.0", "-Werror -I include".
func Flags(flags ...string) BuildOption {
	return BuildOption{func(in *buildInput) { in.flags = append(in.flags, flags...) }}
}

// Define defines a macro. A number or a bool becomes a literal, so that float32(1) is 1e+00f. A
// string is one line of OpenCL C text, such as the name of a type, and arrives as it is written.
func Define(name string, value any) BuildOption {
	return BuildOption{func(in *buildInput) {
		text, ok := literal(reflect.ValueOf(value))
		identifier, params, hasParams := strings.Cut(name, "(")
		switch badParams := hasParams && (!strings.HasSuffix(params, ")") || strings.ContainsAny(params, "=/\\\r\n\x00")); {
		case !isIdentifier(identifier) || badParams:
			in.err = driver.Errorf(driver.InvalidBuildOptions, "cannot define the macro %q: its name is not an identifier, with or without parameters", name)
		case !ok:
			in.err = driver.Errorf(driver.InvalidBuildOptions, "cannot define the macro %q as %#v, which is not a number, a bool or one line of text", name, value)
		}
		in.macros = slices.DeleteFunc(in.macros, func(m macro) bool { return m.identifier == identifier })
		if strings.ContainsFunc(name+text, needsQuoting) {
			in.macros = append(in.macros, macro{identifier, name + " " + text})
		} else {
			in.flags = append(in.flags, "-D", name+"="+text)
		}
	}}
}

// macro is a definition that goes before the source, since drivers do not agree on quoting in options.
type macro struct{ identifier, definition string }

func needsQuoting(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"'\/`, r) }

func isIdentifier(name string) bool {
	for i, r := range name {
		letter := r == '_' || r == '$' || unicode.IsLetter(r)
		if !letter && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}

// text returns the source as a compiler gets it.
func (in buildInput) text() string {
	if len(in.macros) == 0 {
		return in.source
	}
	var text strings.Builder
	for _, m := range in.macros {
		// The comment keeps a last backslash or an open comment from taking in the next line.
		fmt.Fprintf(&text, "#undef %s\n#define %s /**/\n", m.identifier, m.definition)
	}
	return text.String() + "#line 1\n" + strings.TrimPrefix(in.source, "\uFEFF")
}

func literal(v reflect.Value) (text string, ok bool) {
	switch {
	case v.Kind() == reflect.String:
		return v.String(), !strings.ContainsAny(v.String(), "\r\n\x00")
	case v.Kind() == reflect.Bool:
		return map[bool]string{false: "0", true: "1"}[v.Bool()], true
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), true
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10) + "u", true
	case v.CanFloat():
		text = strconv.FormatFloat(v.Float(), 'e', -1, v.Type().Bits())
		if special, ok := map[string]string{"NaN": "NAN", "+Inf": "INFINITY", "-Inf": "-INFINITY"}[text]; ok {
			return special, true
		} else if v.Kind() == reflect.Float32 {
			text += "f"
		}
		return text, true
	}
	return "", false
}

// Include lets #include find files in fsys, such as an [embed.FS].
func Include(fsys fs.FS) BuildOption {
	return BuildOption{func(in *buildInput) { in.headers = fsys }}
}

// FileName is what diagnostics call the source, and its place among the files of [Include].
func FileName(name string) BuildOption {
	return BuildOption{func(in *buildInput) { in.name = name }}
}

// Checks is what checked mode looks for.
type Checks uint64

// The checks, which combine.
const (
	Bounds Checks = 1 << iota // every access stays within its own object
	Races                     // no data race, and no read of local memory before it is written
)

func (c Checks) String() string { return flagNames(c, "Bounds Races") }

// Check builds kernels that look for bugs as they run, and fail their event with a report of the
// first. Only the built-in device has it, and there [Bounds] is the default.
func Check(checks Checks) BuildOption {
	return BuildOption{func(in *buildInput) {
		if checks == 0 || checks&^(Bounds|Races) != 0 {
			in.err = driver.Errorf(driver.InvalidBuildOptions, "Check takes Bounds, Races or both, not %v", checks)
		}
		in.flags = append(in.flags, check.Option+strings.ToLower(strings.ReplaceAll(checks.String(), "|", ",")))
	}}
}

// Unchecked builds kernels without the built-in device's checks of memory accesses, unless [Check] or
// CLOVE_CHECK asks for some. A stray access may then corrupt any memory. Other devices ignore it.
func Unchecked() BuildOption { return Flags(check.Option + "off") }

func newBuildInput(source string, options []BuildOption) buildInput {
	in := buildInput{name: "source.cl", source: source}
	in.apply(options)
	return in
}

func (in *buildInput) apply(options []BuildOption) {
	for _, option := range options {
		if option.apply != nil {
			option.apply(in)
		}
	}
}

// options leaves out those about checks, which no compiler knows.
func (in buildInput) options() string {
	_, rest, _ := check.CutOptions(strings.Join(in.flags, " ")) // newProgram reports the error
	return rest
}

func (q *Queue) optionsOf(in buildInput) string {
	if q.device.isBuiltin() {
		return strings.Join(in.flags, " ")
	}
	return in.options()
}

// Build compiles and links source. If the compiler refuses it, the error is a [*BuildError].
func (q *Queue) Build(source string, options ...BuildOption) (*Program, error) {
	return q.fromSource(newBuildInput(source, options), driver.Program.Build)
}

// BuildFile is [Queue.Build] for a file of fsys, in which #include looks too. If the file holds
// SPIR-V, it is [Queue.BuildIL].
func (q *Queue) BuildFile(fsys fs.FS, name string, options ...BuildOption) (*Program, error) {
	source, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	options = append([]BuildOption{FileName(name), Include(fsys)}, options...)
	if spirv.IsFile(name, source) {
		return q.BuildIL(source, options...)
	}
	return q.Build(string(source), options...)
}

// Compile compiles source into a [CompiledObject] for [Queue.Link].
func (q *Queue) Compile(source string, options ...BuildOption) (*Program, error) {
	return q.fromSource(newBuildInput(source, options), driver.Program.Compile)
}

func (q *Queue) fromSource(in buildInput, build func(driver.Program, string, fs.FS) error) (*Program, error) {
	return q.newProgram(in, []buildInput{in}, func(c driver.Context) (driver.Program, error) {
		drv, err := c.CreateProgram(in.name, in.text())
		if err != nil {
			return nil, err
		}
		err = build(drv, "-cl-kernel-arg-info "+q.optionsOf(in), in.headers)
		// With that option NVIDIA's compiler hands its assembler nonsense for a kernel without
		// parameters. Our own front end then supplies the signatures.
		if err != nil && strings.Contains(buildInfo(drv, q.device).string(driver.ProgramBuildLog), "ptxas") {
			err = build(drv, q.optionsOf(in), in.headers)
		}
		return drv, err
	})
}

// Link joins compiled objects and libraries into an [Executable], or with Flags("-create-library")
// into a [Library].
func (q *Queue) Link(parts []*Program, options ...BuildOption) (*Program, error) {
	in := newBuildInput("", options)
	var objects []driver.Program
	var inputs []buildInput
	for i, part := range parts {
		if part == nil || part.queue.context != q.context {
			return nil, driver.Errorf(driver.InvalidProgram, "part %d is nil or belongs to another context", i)
		}
		if err := part.res.hold(); err != nil {
			return nil, err
		}
		defer part.res.release()
		objects, inputs = append(objects, part.drv), append(inputs, part.inputs...)
	}
	return q.newProgram(in, inputs, func(c driver.Context) (driver.Program, error) { return c.LinkProgram(q.optionsOf(in), objects) })
}

// Load makes a program for the queue's device from what [Program.Binary] gave for such a device.
func (q *Queue) Load(binary []byte, options ...BuildOption) (*Program, error) {
	if len(binary) == 0 {
		return nil, driver.Errorf(driver.InvalidBinary, "the binary is empty")
	}
	in := newBuildInput("", options)
	return q.newProgram(in, nil, func(c driver.Context) (driver.Program, error) {
		drv, err := c.LoadProgram([]driver.Device{q.device.drv}, [][]byte{binary})
		if err != nil {
			return nil, err
		}
		if kind := BinaryType(buildInfo(drv, q.device).uint(driver.ProgramBinaryType)); kind == CompiledObject || kind == Library {
			return drv, nil
		}
		return drv, drv.Build("-cl-kernel-arg-info "+q.optionsOf(in), nil)
	})
}

// newProgram has create make a program. With an error, it may return one that holds the log.
func (q *Queue) newProgram(in buildInput, inputs []buildInput, create func(driver.Context) (driver.Program, error)) (*Program, error) {
	if in.err != nil {
		return nil, in.err
	}
	if in.constants != nil && in.module == nil {
		return nil, driver.Errorf(driver.InvalidBuildOptions, "only BuildIL and CompileIL take specialisation constants")
	}
	checks, _, err := check.CutOptions(strings.Join(in.flags, " "))
	if err != nil {
		return nil, &driver.Error{Code: driver.InvalidBuildOptions, Reason: err}
	}
	if checks&check.Bounds != 0 && !q.device.isBuiltin() {
		return nil, unsupported("checked mode on %s, which is not the built-in device", q.device)
	}
	return holding(q.res, func() (*Program, error) {
		linked := q.startLinking(inputs)
		drv, err := create(q.context.drv)
		if err != nil {
			return nil, q.buildError(drv, in, err)
		}
		kernels := &kernelCache{byName: map[string]*function{}}
		res := q.res.adopt("program", func() (err error) {
			for _, f := range kernels.byName {
				err = errors.Join(err, f.drv.Release())
			}
			return errors.Join(err, drv.Release())
		})
		p := &Program{res: collectable(res), drv: drv, queue: q, inputs: inputs, kernels: kernels}
		p.declared, p.linked = sync.OnceValue(p.declaredKernels), linked
		return p, nil
	})
}

// buildError explains err, and releases the program that failed.
func (q *Queue) buildError(failed driver.Program, in buildInput, err error) error {
	log := ""
	if failed != nil {
		for _, d := range append([]*Device{q.device}, q.context.devices...) {
			if log = buildInfo(failed, d).string(driver.ProgramBuildLog); log != "" {
				break
			}
		}
		_ = failed.Release() // err matters more
	}
	switch driver.CodeOf(err) {
	case driver.InvalidBuildOptions, driver.InvalidCompilerOptions, driver.InvalidLinkerOptions:
		return driver.Errorf(driver.InvalidBuildOptions, "options %q: %s", in.options(), strings.TrimSpace(cmp.Or(log, strings.TrimSuffix(err.Error(), "("+driver.CodeOf(err).Error()+")"))))
	case driver.BuildProgramFailure, driver.CompileProgramFailure, driver.LinkProgramFailure:
		if log == "" {
			log = err.Error()
		}
		return &BuildError{Log: log, Err: err}
	}
	return err
}

func buildInfo(p driver.Program, d *Device) query {
	return func(name driver.Param) ([]byte, error) { return p.BuildInfo(d.drv, name) }
}

// Close frees the program and its kernels once the commands that use them have ended.
func (p *Program) Close() error {
	if p == nil {
		return nil
	}
	return p.res.close()
}

// Binary returns the program as built for its queue's device, for [Queue.Load]. Binaries of the
// built-in device load in every later release.
func (p *Program) Binary() ([]byte, error) {
	return holding(p.res, func() ([]byte, error) {
		binaries, err := p.drv.Binaries()
		if err != nil {
			return nil, err
		}
		// A loaded program has one device, and any other has the context's.
		i := min(slices.Index(p.queue.context.devices, p.queue.device), len(binaries)-1)
		if i < 0 || len(binaries[i]) == 0 {
			return nil, unsupported("binaries on %s", p.queue.device)
		}
		return binaries[i], nil
	})
}

// ProgramInfo describes a program as built for its queue's device.
type ProgramInfo struct {
	Context            *Context
	Type               BinaryType
	Source             string // empty unless it came from one source text
	Options            string
	Log                string // the compiler's warnings
	Kernels            []string
	GlobalVariableSize int // of all program-scope variables, in bytes
	ReferenceCount     int
}

// Info describes the program.
func (p *Program) Info() (ProgramInfo, error) {
	return holding(p.res, func() (ProgramInfo, error) {
		ask, built := query(p.drv.Info), buildInfo(p.drv, p.queue.device)
		info := ProgramInfo{
			Context:            p.queue.context,
			Type:               BinaryType(built.uint(driver.ProgramBinaryType)),
			Options:            built.string(driver.ProgramBuildOptions),
			Log:                built.string(driver.ProgramBuildLog),
			Kernels:            ask.list(driver.ProgramKernelNames),
			GlobalVariableSize: built.int(driver.ProgramBuildGlobalVariableTotalSize),
			ReferenceCount:     ask.int(driver.ProgramReferenceCount),
		}
		if len(p.inputs) == 1 {
			info.Source = p.inputs[0].source
		}
		return info, nil
	})
}

// Kernel returns the kernel of that name. If there is none, [Kernel.Err] and its launches say so.
func (p *Program) Kernel(name string) *Kernel {
	f, err := holding(p.res, func() (*function, error) {
		p.kernels.Lock()
		defer p.kernels.Unlock()
		if f, ok := p.kernels.byName[name]; ok {
			return f, nil
		}
		drv, err := p.drv.CreateKernel(name)
		if errors.Is(err, ErrInvalidKernelName) {
			return nil, driver.Errorf(driver.InvalidKernelName, "the program has no kernel %q, only %v", name, query(p.drv.Info).list(driver.ProgramKernelNames))
		} else if err != nil {
			return nil, fmt.Errorf("the program is not an executable for this device: %w", err)
		}
		f := &function{drv: drv, params: p.signature(drv, name)}
		p.kernels.byName[name] = f
		return f, nil
	})
	return &Kernel{function: f, name: name, program: p, queue: p.queue, err: err}
}
