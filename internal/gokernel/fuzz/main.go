// Fuzz writes random kernels in Go, and holds their translation to Go's own compiler, panics included.
// Run it in a checkout:
//
//	go run ./internal/gokernel/fuzz -count 20000 -on avx512,avx2,interp
//	go run ./internal/gokernel/fuzz -count 20000 -arch arm64 -exec qemu-aarch64 -on neon
//	go run ./internal/gokernel/fuzz -count 500 -on device=portable
//	go run ./internal/gokernel/fuzz -count 500 -drivers -on '' -keep folder   # then, anywhere: folder/1/batch -device gpu
//
// Each batch of kernels becomes a program that needs no other file. A failure names its seed.
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"go/format"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/clove-cl/clove/internal/gokernel"
)

// plan is what to generate, and where to run it.
type plan struct {
	seed, count, batch uint64
	on                 string
	arch, exec         string
	drivers            bool
	keep               string
	log                io.Writer
}

func main() {
	p := plan{log: os.Stdout}
	flag.Uint64Var(&p.seed, "seed", 1, "of the first kernel")
	flag.Uint64Var(&p.count, "count", 100, "of kernels")
	flag.Uint64Var(&p.batch, "batch", 250, "the kernels in one program")
	flag.StringVar(&p.on, "on", "native", "where to run them: native, values of CLOVE_ISA, and device=SELECTOR for a queue")
	flag.StringVar(&p.arch, "arch", runtime.GOARCH, "the programs' GOARCH")
	flag.StringVar(&p.exec, "exec", "", "the emulator that runs them")
	flag.BoolVar(&p.drivers, "drivers", false, "let them use installed drivers, which device=SELECTOR implies; they are then not static")
	flag.StringVar(&p.keep, "keep", "", "keep them and their source in this `folder`")
	flag.Parse()
	if err := p.run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (p plan) run() (failures error) {
	folder := p.keep
	if folder == "" {
		var err error
		if folder, err = os.MkdirTemp("", "clove-fuzz"); err != nil {
			return err
		}
		defer os.RemoveAll(folder)
	}
	p.batch = max(p.batch, 1)
	for first, end := p.seed, p.seed+p.count; first < end; first += p.batch {
		batch := folder
		if p.keep != "" {
			batch = filepath.Join(folder, fmt.Sprint(first))
		}
		if err := p.build(batch, first, min(first+p.batch, end)); err != nil {
			return errors.Join(failures, fmt.Errorf("the batch from seed %d: %w", first, err))
		}
		for where := range strings.FieldsFuncSeq(p.on, func(r rune) bool { return r == ',' }) {
			fmt.Fprintf(p.log, "from seed %d, on %s: ", first, where)
			if err := p.start(batch, where); err != nil {
				failures = errors.Join(failures, fmt.Errorf("the batch from seed %d, on %s: %w", first, where, err))
			}
		}
	}
	return failures
}

func (p plan) start(batch, where string) error {
	args := append(strings.Fields(p.exec), filepath.Join(batch, "batch"))
	cmd := exec.Command(args[0], args[1:]...)
	if selector, ok := strings.CutPrefix(where, "device="); ok {
		cmd.Args = append(cmd.Args, "-device", selector)
	} else if where != "native" {
		cmd.Env = append(os.Environ(), "CLOVE_ISA="+where)
	}
	cmd.Stdout, cmd.Stderr = p.log, p.log
	return cmd.Run()
}

//go:embed common.go.txt
var common string

const (
	module = "github.com/clove-cl/clove"

	kernelsStart = `package main

import ("encoding/binary"; "math"; "math/bits"; "sync/atomic"; "` + module + `/kernel")

var _, _, _, _, _ = binary.LittleEndian, math.Pi, bits.Len, atomic.AddInt32, kernel.Items

`
	mainLayout = `package main

import ("context"; "` + module + `/cl"; "` + module + `/internal/gokernel/fuzz/harness"; %s)

func main() { harness.Main([]harness.Case{%s}) }
`
)

// build makes a module of the kernels with some seeds, and its program.
func (p plan) build(folder string, first, end uint64) error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return fmt.Errorf("this is not a checkout of Clove: %w", err)
	}
	files, err := moduleFiles(strings.TrimSpace(string(root)))
	if err != nil {
		return err
	}
	kernels, cases, drivers := kernelsStart, "", ""
	for seed := first; seed < end; seed++ {
		source, entry := kernelFor(seed, p.arch != "amd64")
		kernels, cases = kernels+source, cases+entry
	}
	if p.drivers || strings.Contains(p.on, "device=") {
		drivers = `_ "` + module + `/cl/system"`
	}
	for name, text := range map[string]string{"random.go": kernels, "random_common.go": common, "main.go": fmt.Sprintf(mainLayout, drivers, cases)} {
		if files[name], err = format.Source([]byte(text)); err != nil {
			return err
		}
	}
	err = os.MkdirAll(folder, 0o777)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), text, 0o666))
	}
	if err != nil {
		return err
	}
	output := filepath.Join(folder, gokernel.FileName)
	code, err := gokernel.Generate(context.Background(), output)
	if err == nil {
		err = os.WriteFile(output, code, 0o666)
	}
	if err != nil {
		return err
	}
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-gcflags=-dwarf=false", "-o", "batch")
	cmd.Dir, cmd.Stderr, cmd.Env = folder, p.log, append(os.Environ(), "CGO_ENABLED=0", "GOAMD64=v1", "GOARCH="+p.arch)
	return cmd.Run()
}

// moduleFiles returns go.mod and go.sum for a module that may import the checkout's internal packages.
func moduleFiles(root string) (map[string][]byte, error) {
	mod, err := os.ReadFile(filepath.Join(root, "go.mod"))
	if err != nil {
		return nil, err
	}
	sum, err := os.ReadFile(filepath.Join(root, "go.sum"))
	text := strings.Replace(string(mod), module, module+"/batch", 1) + fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", module, root)
	return map[string][]byte{"go.mod": []byte(text), "go.sum": sum}, err
}
