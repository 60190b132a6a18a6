//go:build linux && (amd64 || arm64)

package kernelgen

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/front/spirv/spirvtest"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
)

var (
	modules = flag.Uint64("modules", 12, "how many kernels to send through SPIR-V")
	keep    = flag.String("keep", "", "a folder for the modules that fail")
	levels  = flag.String("levels", "-O0,-O2", "clang's optimisation levels for them")
)

// TestSPIRVAgreesWithC has clang and llvm-spirv compile each kernel. The seed picks the back end.
func TestSPIRVAgreesWithC(t *testing.T) {
	tools := spirvtest.Find(t)
	c := newCOracle(t)
	if c.thread == nil || testing.Short() {
		t.Skip("needs a back end, and some seconds")
	}
	var workers []*worker
	for _, target := range c.targets {
		workers = append(workers, newWorker(t, target.Name))
	}
	ran, untranslated := 0, 0
	c.compareAll(*modules, func(task task) (err error) {
		w := workers[task.Seed%uint64(len(workers))]
		for level := range strings.SplitSeq(*levels, ",") {
			if task.Kernel.Drifts && level != "-O0" { // Clove allows that, but it is undefined, and LLVM unrolls such loops
				continue
			}
			task.Module, err = tools.Compile(task.Source, level, "-ffp-contract=off", task.Kernel.Options)
			if errors.Is(err, spirvtest.ErrTranslator) { // which lacks some of what LLVM's optimiser writes
				untranslated++
				continue
			} else if err != nil {
				return errors.Join(errRefused, err)
			}
			ran++
			if err := w.do(task); err != nil {
				if *keep != "" {
					must(0, os.WriteFile(filepath.Join(*keep, task.Kernel.Name+".spv"), task.Module, 0o666))
					must(0, os.WriteFile(filepath.Join(*keep, task.Kernel.Name+".cl"), []byte(task.Source), 0o666))
				}
				return fmt.Errorf("%s at %s: %w", w.isa, level, err)
			}
		}
		return nil
	})
	if t.Logf("ran %d modules; llvm-spirv refused %d", ran, untranslated); untranslated > ran {
		t.Error("too few were compared")
	}
}

func (t task) create(c driver.Context) (driver.Program, error) {
	if t.Module != nil {
		return c.(driver.ILContext).CreateProgramWithIL(t.Kernel.Name+".spv", t.Module)
	}
	return c.CreateProgram(t.Kernel.Name+".cl", t.Source)
}

func (t task) lower() (*ir.Module, error) {
	if t.Module == nil {
		return lower(t.Kernel)
	}
	built := must(spirv.Build(program.Input{IL: must(spirv.Compiler{}.ReadIL(t.Module))}))
	m := built.Lower(built.Kernel(t.Kernel.Name))
	return m, m.Verify()
}
