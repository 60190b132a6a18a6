package cl

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/clc"
	"github.com/clove-cl/clove/internal/gotype"
	"github.com/clove-cl/clove/internal/program"
)

// Generated is for the code that clove gen writes. It applies the options that clove gen was given,
// and fails the build if with those the source's kernels no longer have these signatures, or if the
// source needs a header that is not embedded.
func Generated(signatures []string, options ...BuildOption) BuildOption {
	return BuildOption{func(in *buildInput) {
		in.apply(options)
		if in.err == nil {
			in.err = in.checkGenerated(signatures)
		}
	}}
}

// checkGenerated reads the source as clove gen would now: with no device's features in mind.
func (in buildInput) checkGenerated(signatures []string) error {
	stale := func(format string, args ...any) error {
		return driver.Errorf(driver.BuildProgramFailure, "the generated code no longer matches %s; run go generate: "+format, append([]any{in.name}, args...)...)
	}
	options, err := program.ParseOptions(in.options())
	if err != nil {
		return driver.Errorf(driver.InvalidBuildOptions, "options %q: %v", in.options(), err)
	}
	headers := &embedded{FS: in.headers}
	kernels, err := clc.Signatures(program.Input{Name: in.name, Source: in.text(), Options: options, FS: headers})
	switch {
	case headers.onDisk != "":
		return stale("it does not embed %s", headers.onDisk)
	case err != nil && strings.Contains(err.Error(), "' file not found"):
		return stale("it does not embed a header:\n%v", err)
	case err != nil:
		return &BuildError{Log: err.Error(), Err: ErrBuildFailure}
	}
	for _, was := range signatures {
		name, _, _ := strings.Cut(was, "(")
		i := slices.IndexFunc(kernels, func(k *program.Kernel) bool { return k.Name == name })
		if i < 0 {
			return stale("the kernel %s is gone", name)
		}
		if is := gotype.Signature(kernels[i]); is != was {
			return stale("%s is now %s", was, is)
		}
	}
	return nil
}

// embedded notes a header that the front end misses in it, and goes on to find on the disk. That
// would work only where the program was written.
type embedded struct {
	fs.FS
	onDisk string
}

func (e *embedded) Open(name string) (file fs.File, err error) {
	if err = fs.ErrNotExist; e.FS != nil {
		file, err = e.FS.Open(name)
	}
	if err != nil {
		if info, err := os.Stat(name); err == nil && !info.IsDir() {
			e.onDisk = name
		}
	}
	return file, err
}
