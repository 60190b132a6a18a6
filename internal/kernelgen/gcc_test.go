//go:build linux && (amd64 || arm64)

package kernelgen

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

var plainKernels = flag.Uint64("plain", 40, "how many kernels to interpret and compare with the C compiler")

// TestMachineCodeAgreesWithC runs each kernel on every back end of this machine.
func TestMachineCodeAgreesWithC(t *testing.T) {
	c := newCOracle(t)
	if c.thread == nil {
		t.Skip("needs a back end")
	}
	var workers []*worker
	for _, target := range c.targets {
		workers = append(workers, newWorker(t, target.Name))
		t.Log("comparing", target.Name)
	}
	c.compareAll(choose(testing.Short(), min(*kernels, 40), *kernels), func(task task) error {
		for _, w := range workers {
			if err := w.do(task); err != nil {
				return fmt.Errorf("%s: %w", w.isa, err)
			}
		}
		return nil
	})
}

// TestInterpreterAgreesWithC checks the other tests' oracle.
func TestInterpreterAgreesWithC(t *testing.T) {
	if testing.Short() {
		t.Skip("needs some seconds")
	}
	c := newCOracle(t)
	c.compareAll(*plainKernels, func(task task) error {
		m, err := lower(task.Kernel)
		if err != nil {
			return err
		}
		got, err := c.interpret(task.Kernel, task.Kernel.Launches[0], m, 16)
		return cmp.Or(err, compare(got, task.Want[0]))
	})
}

// task is a kernel, and what each of its launches must give.
type task struct {
	Kernel   *Kernel
	Source   string
	Seed     uint64
	Want     [][]byte
	Patience time.Duration
	Module   []byte // the source as SPIR-V, to run in its place; or nil
}

// cOracle has gcc run kernels. It traps undefined behaviour, which checks the generator.
type cOracle struct {
	*rig
	t       *testing.T
	program string
}

func newCOracle(t *testing.T) *cOracle {
	if _, err := exec.LookPath("gcc"); err != nil {
		t.Skip("needs gcc")
	}
	c := &cOracle{newRig(t), t, filepath.Join(t.TempDir(), "kernels")}
	c.mapFar(t)
	return c
}

// mapFar commits only the windows. The rest reads as zeros, and cannot be written.
func (r *rig) mapFar(t *testing.T) {
	far, err := syscall.Mmap(-1, 0, FarEnd-FarBegin, syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
	if err != nil {
		t.Skip("needs address space for far memory:", err)
	}
	t.Cleanup(func() { must(0, syscall.Munmap(far)) })
	r.far = far
	open := func(begin, end int64) {
		must(0, syscall.Mprotect(r.window(begin&-int64(os.Getpagesize()), end), syscall.PROT_READ|syscall.PROT_WRITE))
	}
	for begin, end := range FarOutputs {
		open(begin, end)
	}
	for begin, end := range FarInputs {
		open(begin, end)
		for at := begin; at < end; at += 8 {
			binary.LittleEndian.PutUint64(r.window(at, end), FarWord(at))
		}
	}
}

// compareAll gives so many kernels to check, and reports those for which it has an error.
func (c *cOracle) compareAll(count uint64, check func(task) error) {
	const batch = 25                // kernels for each run of gcc
	failed, suspect := 0, uint64(0) // seeds below suspect run alone, since C failed on their batch
	for seed, end := *firstSeed, *firstSeed+count; seed < end && failed < *reports; {
		var list []*Kernel
		for i := range min(choose[uint64](seed < suspect, 1, batch), end-seed) {
			list = append(list, GeneratePlain(seed+i))
		}
		wants, err := c.run(list)
		for i, k := range list[:len(wants)] {
			try := func(patience time.Duration) error {
				if _, err := lower(k); errors.Is(err, errRefused) {
					return err // sooner than gcc would
				}
				wants, err := c.run([]*Kernel{k})
				if err != nil {
					return err
				}
				return check(task{k, k.Source(), seed, wants[0], patience, nil})
			}
			if err := check(task{k, k.Source(), seed, wants[i], *patience, nil}); err != nil && failed < *reports {
				failed++
				report(c.t, k, seed, err, try)
			}
			seed++
		}
		if err != nil && len(list) > 1 {
			suspect = seed + batch
		} else if err != nil {
			c.t.Errorf("seed %d: the generator is at fault: %v", seed, err)
			seed, failed = seed+1, failed+1
		}
	}
}

//go:embed testdata/oracle.c
var harness string

// run gives the results of each launch of each kernel, up to one that fails.
func (c *cOracle) run(list []*Kernel) (wants [][][]byte, err error) {
	// At -O0 the compiler takes no liberties with pointers that are biased, misaligned or of another type.
	// Without -frounding-math it takes 0.0f - (float)i for a negation, and gives -0. With -fsanitize=bounds,
	// gcc 13 gets a[i].x ^= c ? y : a[i].x wrong.
	build := exec.CommandContext(c.t.Context(), "gcc", "-xc", "-O0", "-pipe", "-w", "-fsigned-char", "-ffp-contract=off", "-frounding-math",
		"-fsanitize=signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow", "-fsanitize-undefined-trap-on-error", "-o", c.program, "-")
	build.Stdin = strings.NewReader(cProgram(list))
	if log, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("gcc: %w\n%s", err, log)
	}
	run := exec.CommandContext(c.t.Context(), c.program)
	run.Stdin, run.Stderr = bytes.NewReader(c.in), os.Stderr
	output, err := run.Output()
	for _, k := range list {
		var want [][]byte
		for _, l := range k.Launches {
			size := 0
			for _, part := range c.written(k, l) {
				size += len(part)
			}
			if len(output) < size {
				return wants, fmt.Errorf("%s in C: %w", k.Name, err)
			}
			want, output = append(want, output[:size]), output[size:]
		}
		wants = append(wants, want)
	}
	return wants, err
}

func cProgram(list []*Kernel) string {
	var source, calls strings.Builder
	windows := func(all iter.Seq2[int64, int64]) (list string) {
		for begin, end := range all {
			list += fmt.Sprintf("{%d, %d}, ", begin, end)
		}
		return list
	}
	fmt.Fprintf(&source, "#define MAX_GROUP %d\n#define SECTION_BYTES %d\n#define FAR_BEGIN %d\n#define FAR_END %d\n#define FAR_OUTPUT %d\n",
		maxGroup, sectionBytes, FarBegin, FarEnd, FarOutput)
	fmt.Fprintf(&source, "#define FAR_INPUTS %s\n#define FAR_OUTPUTS %s\n%s", windows(FarInputs), windows(FarOutputs), harness)
	triple := func(x [3]uint64, least uint64) string {
		return fmt.Sprintf("{%dUL, %dUL, %dUL}", max(x[0], least), max(x[1], least), max(x[2], least))
	}
	truth := func(b bool) int { return choose(b, 1, 0) }
	for _, k := range list {
		source.WriteString(k.Source())
		for _, l := range k.Launches {
			fmt.Fprintf(&calls, "launch((struct launch){(kernel_t *)%s, %s, %s, %s, %dUL, %d, %d, %d, %d, %d, %d, %d});\n", k.Name,
				triple(sizes(l.Global), 1), triple(sizes(l.Offset), 0), triple(sizes(l.Local), 1), l.Base, k.OutputBytes, l.Entries(),
				l.N, l.M, truth(l.Aliased), truth(k.Barriers), truth(k.WritesFar))
		}
	}
	return source.String() + "int main(void) {\nstart();\n" + calls.String() + "}\n"
}
