package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/clove-cl/clove/cmd/clove/internal/gen"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/gokernel"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func genCommand() *cobra.Command {
	var flags compilerFlags
	var file gen.File
	var output string
	var check bool
	cmd := &cobra.Command{
		Use:   "gen [FILE.cl]",
		Short: "Write the Go that runs a package's kernels or a program's, for go generate",
		Long: `With no file, write runF and enqueueF for each function f of the current package that is marked
//clove:kernel.

With a file, write Go that embeds the source and its headers, with a typed method for each kernel and a Go
struct, padded as OpenCL pads it, for each struct that they take. A wrong argument then does not compile.`,
		Example: `  //go:generate go run github.com/clove-cl/clove/cmd/clove gen
  //go:generate go run github.com/clove-cl/clove/cmd/clove gen blur.cl`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			name, generate := gokernel.FileName, func() ([]byte, error) { return genPackage(cmd, output) }
			if len(args) == 1 {
				stem := strings.TrimSuffix(filepath.Base(args[0]), filepath.Ext(args[0]))
				file.Name = cmp.Or(file.Name, stem)
				name, generate = stem+"_cl.go", func() ([]byte, error) { return genProgram(&file, args[0], filepath.Dir(output), flags) }
			}
			output = cmp.Or(output, name)
			old, _ := os.ReadFile(output) // there need be none
			old = bytes.ReplaceAll(bytes.TrimPrefix(old, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
			if len(old) > 0 && !bytes.HasPrefix(old, []byte(gokernel.Banner)) {
				return fmt.Errorf("%s exists, and clove gen did not write it; choose another with --output", output)
			}
			switch code, err := generate(); {
			case errors.Is(err, gokernel.ErrNoKernels) && len(old) > 0:
				return fmt.Errorf("%w; delete %s", err, output)
			case err != nil:
				return err
			case !check:
				return writeFiles(cmd.Context(), outputFile{output, [][]byte{code}})
			case !bytes.Equal(old, code):
				return fmt.Errorf("%s is out of date; run go generate", output)
			}
			return nil
		},
	}
	flags.addTo(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "the Go `file` to write (default NAME_cl.go, or "+gokernel.FileName+")")
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and fail if the Go file is out of date")
	cmd.Flags().StringVarP(&file.Package, "package", "p", "", "its package (default: that of its folder, or main)")
	cmd.Flags().StringVar(&file.Name, "name", "", "the program's name in Go (default: from the file's)")
	cmd.Flags().StringVar(&file.Prefix, "prefix", "", "put this before the names of structs")
	return cmd
}

func genPackage(cmd *cobra.Command, output string) (code []byte, err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "output" && flag.Name != "check" {
			err = fmt.Errorf("--%s is for a file of OpenCL C, and none was named", flag.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	return gokernel.Generate(cmd.Context(), output)
}

func genProgram(file *gen.File, path, folder string, flags compilerFlags) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() || strings.HasSuffix(path, ".go") {
		return nil, fmt.Errorf("%s is not a file of OpenCL C; for kernels in Go, run clove gen in their package with no arguments", path)
	}
	file.Package = cmp.Or(file.Package, packageIn(folder))
	if err := readForGen(file, path, folder, flags); err != nil {
		return nil, err
	}
	return file.Generate()
}

func packageIn(folder string) string {
	if name := os.Getenv("GOPACKAGE"); name != "" && folder == "." {
		return name
	}
	found, _ := build.ImportDir(folder, 0) // an empty folder has no name to offer
	return cmp.Or(found.Name, "main")
}

// recorder notes the files that the front end finds in a folder, and those that it goes on to find
// on the disk instead.
type recorder struct {
	folder          fs.FS
	inside, outside []string
}

func (r *recorder) Open(name string) (fs.File, error) {
	if info, err := fs.Stat(r.folder, name); err == nil && !info.IsDir() {
		if !slices.Contains(r.inside, name) {
			r.inside = append(r.inside, name)
		}
	} else if info, err := os.Stat(name); err == nil && !info.IsDir() {
		r.outside = append(r.outside, name)
	}
	return r.folder.Open(name)
}

// readForGen reads the source as the generated code will: from the files of its package's folder.
func readForGen(file *gen.File, path, folder string, flags compilerFlags) error {
	var err error
	flags.includes = slices.Clone(flags.includes)
	for i, include := range flags.includes {
		if flags.includes[i], err = within(folder, include); err != nil {
			return err
		}
	}
	if file.Source, err = within(folder, path); err != nil {
		return err
	}
	file.Options, file.Defines = flags.String(), flags.macros()
	files := &recorder{folder: os.DirFS(folder)}
	text, err := fs.ReadFile(files, file.Source)
	if err != nil {
		return err
	} else if spirv.IsFile(path, text) {
		return fmt.Errorf("%s is SPIR-V, and gen takes OpenCL C; use cl.Queue.BuildIL", path)
	}
	in, err := sourceFile{path: file.Source, text: string(text), options: file.Options, macros: file.Defines}.input()
	if err != nil {
		return err
	}
	in.FS = files
	file.Kernels, err = signatures(in)
	if file.Embedded = files.inside; files.outside != nil {
		return outsideError(files.outside[0], folder)
	}
	return err
}

func outsideError(path, folder string) error {
	return fmt.Errorf("%s is not under %q, and Go embeds only files under its package's folder", path, folder)
}

// within returns path relative to folder, which go:embed cannot leave.
func within(folder, path string) (string, error) {
	from, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	to, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(from, to)
	if err != nil || !filepath.IsLocal(relative) {
		return "", outsideError(path, folder)
	}
	return filepath.ToSlash(relative), nil
}
