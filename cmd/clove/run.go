package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/cmd/clove/internal/extent"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
	"github.com/spf13/cobra"
)

const runHelp = `Run a kernel once. Give each parameter as NAME=VALUE:

  a pointer or an image   x=in.npy  x=in.csv  x=in.png  x=in.jpg  x=1,2,3  x=zeros:480,640
  a scalar or a vector    n=42  v=1,0,0,1  n=x.len  w=x.width  h=x.height  d=x.depth
  local memory            tile=256              (elements)
  a sampler               s=normalized,repeat,linear

Numbers are converted to the parameter's type, and refused if they do not fit it. A picture has one
channel for a pointer to scalars, and otherwise the vector's; in.png:gray, :rgb or :rgba chooses.
Floats run from 0 to 1, and a result that a picture cannot hold is refused.

--output NAME=FILE writes a parameter to a file of those kinds afterwards, and --output NAME prints
it. An output that is given no value starts as zeros, in the shape of the first array.

The range is the shape of the arrays that the kernel indexes by its id; where that is unclear, give
--global. Shapes put rows first, as NumPy does; ranges put columns first, as OpenCL does.`

type runner struct {
	compiler              compilerFlags
	device, kernel        string
	global, local, offset string
	outputs               []string
	options               []cl.BuildOption
}

func runCommand() *cobra.Command {
	return new(runner).command(&cobra.Command{
		Use:   "run FILE.cl [NAME=VALUE...]",
		Short: "Run a kernel on .npy and CSV files, pictures and numbers",
		Long:  runHelp,
		Example: `  clove run saxpy.cl a=2.5 x=x.npy y=y.npy -o y=result.npy
  clove run blur.cl src=in.png width=src.width height=src.height -o dst=out.png`,
	})
}

func checkCommand() *cobra.Command {
	r := &runner{device: "builtin"}
	var modes []string
	cmd := r.command(&cobra.Command{
		Use:   "check FILE.cl [NAME=VALUE...]",
		Short: "Run a kernel in checked mode, to find stray accesses and data races",
		Long: `Run a kernel on the built-in device, checking every access, and report the first bug with its line
and its work-item. The arguments are those of "clove run".`,
		Example: "  clove check blur.cl src=in.png width=src.width height=src.height dst=zeros:480,640",
		PreRunE: func(*cobra.Command, []string) error {
			var checks cl.Checks
			for _, mode := range modes {
				check, ok := map[string]cl.Checks{"bounds": cl.Bounds, "races": cl.Races}[mode]
				if !ok {
					return fmt.Errorf("--for takes bounds, races or both, not %q", mode)
				}
				checks |= check
			}
			r.options = []cl.BuildOption{cl.Check(checks)}
			return nil
		},
	})
	cmd.Flags().StringSliceVar(&modes, "for", []string{"bounds", "races"}, "what to look for")
	completeFlag(cmd, "for", func([]string) []string { return []string{"bounds", "races"} })
	return cmd
}

// command completes cmd with what run and check share.
func (r *runner) command(cmd *cobra.Command) *cobra.Command {
	cmd.Args = cobra.MinimumNArgs(1)
	cmd.RunE = func(_ *cobra.Command, args []string) error { return r.run(args[0], args[1:]) }
	r.compiler.addWithModules(cmd)
	if r.device == "" {
		addDeviceFlag(cmd, &r.device, "CLOVE_DEVICE, or the best")
	}
	addKernelFlag(cmd, &r.kernel, &r.compiler, "the kernel to run, if there are several")
	cmd.Flags().StringVarP(&r.global, "global", "g", "", "the range's `size`, such as 640,480")
	cmd.Flags().StringVarP(&r.local, "local", "l", "", "a work-group's `size`")
	cmd.Flags().StringVar(&r.offset, "offset", "", "the first work-item's `id`")
	cmd.Flags().StringArrayVarP(&r.outputs, "output", "o", nil, "write or print a parameter afterwards: `NAME[=FILE]`")
	return cmd
}

func (r *runner) run(path string, assignments []string) (err error) {
	source, err := r.compiler.read(path)
	if err != nil {
		return err
	}
	q, err := openDevice(r.device)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := q.Close(); err == nil {
			err = closeErr
		}
	}()
	prog, err := source.build(q, r.options...)
	if err != nil {
		return err
	}
	k, err := r.inspect(source)
	if err != nil {
		return err
	}
	call, err := newCall(k, assignments, r.outputs)
	if err != nil {
		return err
	}
	args, err := call.upload(q)
	if err != nil {
		return err
	}
	size, over, err := r.ndRange(call)
	if err != nil {
		return err
	}

	ctx, stop := interruptible()
	defer stop()
	launch := prog.Kernel(k.Name).Launch(over, args...)
	if err := launch.Wait(ctx); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	fmt.Fprintf(os.Stderr, "%s ran %s work-items on %s in %v\n", k.Name, joinInts(size, "×"), printable(q.Device().String()), launch.Duration())
	return call.deliver(ctx)
}

// inspected is a kernel's signature, and what its body tells of how to call it.
type inspected struct {
	*program.Kernel
	module *ir.Module // nil if only the device's compiler can read the body
	calls  string     // holds the name of every function that it calls
}

func (r *runner) inspect(source sourceFile) (inspected, error) {
	in, err := source.input()
	if err != nil {
		return inspected{}, err
	}
	built, err := spirv.Build(in)
	if err != nil { // but the device took it, so it uses something of the vendor's
		kernels, err := signatures(in)
		if err != nil {
			return inspected{}, err
		}
		k, err := chooseKernel(kernels, r.kernel)
		return inspected{Kernel: k, calls: source.text}, err
	}
	k, err := chooseKernel(built.Kernels, r.kernel)
	if err != nil {
		return inspected{}, err
	}
	m := built.Lower(k)
	var calls []string
	for _, f := range m.Funcs[1:] {
		calls = append(calls, f.Name)
	}
	return inspected{k, m, strings.Join(calls, " ")}, nil
}

// ndRange returns the launch's range, and its size.
func (r *runner) ndRange(c *call) ([]int, cl.NDRange, error) {
	size, errSize := parseInts("--global", r.global)
	group, errGroup := parseInts("--local", r.local)
	offset, errOffset := parseInts("--offset", r.offset)
	err := errors.Join(errSize, errGroup, errOffset)
	required := group == nil && c.kernel.RequiredSize[0] != 0
	if required {
		group = c.kernel.RequiredSize[:]
	}
	if err == nil && size == nil {
		if size, err = c.defaultRange(group, offset); err != nil {
			err = fmt.Errorf("%w; give the range with --global", err)
		}
	}
	if required {
		group = group[:min(len(size), len(group))]
	}
	over := cl.Range(size...)
	if group != nil {
		over = over.Group(group...)
	}
	if offset != nil {
		over = over.Offset(offset...)
	}
	return size, over, err
}

// defaultRange returns the shape of the arrays that the kernel indexes by its id.
func (c *call) defaultRange(group, offset []int) ([]int, error) {
	if c.kernel.module == nil {
		return nil, errors.New("the kernel uses something that only its device knows")
	}
	launch := extent.Launch{Group: group, Offset: offset}
	for _, p := range c.params {
		arg := extent.Arg{Name: p.Name}
		if p.isArray() {
			arg.Shape, arg.Element, arg.Image, arg.Borrowed = p.array.Shape, p.element.Size, p.Type.Kind.IsImage(), p.text == ""
		} else if p.array != nil {
			arg.Value = p.array.Data
		}
		launch.Args = append(launch.Args, arg)
	}
	return extent.Find(c.kernel.module, launch)
}

// parseInts reads sizes such as 640,480 or 640x480.
func parseInts(what, text string) (numbers []int, err error) {
	if text == "" {
		return nil, nil
	}
	for field := range strings.SplitSeq(strings.NewReplacer("x", ",", "×", ",").Replace(text), ",") {
		n, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || n < 0 || len(field) > 1 && field[0] == '0' {
			return nil, fmt.Errorf("%s: %q is not a list of sizes like 640,480", what, text)
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}

func joinInts(numbers []int, separator string) string {
	return strings.Join(strings.Fields(strings.Trim(fmt.Sprint(numbers), "[]")), separator)
}
