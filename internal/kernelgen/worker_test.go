//go:build linux && (amd64 || arm64)

package kernelgen

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/core"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/launch"
)

var (
	serves   = flag.Bool("serve", false, "be a worker of another test")
	emulator = flag.String("emulator", "", "the program that runs this one, such as qemu-aarch64")
)

// worker is a copy of this process that runs tasks on one back end. A process has only one device,
// and a crash or a hang in it ends only the task at hand.
type worker struct {
	t       *testing.T
	isa     string
	process *exec.Cmd // or nil
	tasks   *gob.Encoder
	replies *gob.Decoder
	log     bytes.Buffer
}

func newWorker(t *testing.T, isa string) *worker {
	w := &worker{t: t, isa: isa}
	t.Cleanup(func() {
		if w.process != nil {
			_ = w.process.Wait() // the test's context has killed it
		}
	})
	w.start()
	return w
}

func (w *worker) start() {
	command := append(strings.Fields(*emulator), must(os.Executable()), "-test.run=^TestWorker$", "-serve", fmt.Sprint("-ir=", *showIR))
	process := exec.CommandContext(w.t.Context(), command[0], command[1:]...)
	process.Env = append(os.Environ(), "CLOVE_ISA="+w.isa, "CLOVE_THREADS=2", "CLOVE_CHECK=", "GOMAXPROCS=2")
	w.log.Reset()
	process.Stderr = &w.log
	w.tasks, w.replies = gob.NewEncoder(must(process.StdinPipe())), gob.NewDecoder(must(process.StdoutPipe()))
	switch err := process.Start(); {
	case errors.Is(err, syscall.ENOEXEC):
		w.t.Skip("needs -emulator")
	case err != nil:
		w.t.Fatal(err)
	}
	w.process = process
}

func (w *worker) do(task task) error {
	if w.process == nil {
		w.start()
	}
	var reply string
	if w.tasks.Encode(task) == nil && w.replies.Decode(&reply) == nil {
		return choose(reply == "", nil, errors.New(reply))
	}
	_ = w.process.Process.Kill() // it has most likely ended already
	err := w.process.Wait()
	w.process = nil
	return fmt.Errorf("the process ends: %.3000s\n%w", &w.log, err)
}

// TestWorker is the other end of a worker.
func TestWorker(t *testing.T) {
	if !*serves {
		t.Skip("only another test runs it")
	}
	debug.SetGCPercent(400)
	devices := must(core.Platform(spirv.Compiler{}).Devices())
	context, device := must(core.NewContext(devices, core.ContextOptions{ForC: true})), devices[0] // far memory is the host's
	s := &server{
		rig: newRig(t), context: context, queue: must(context.CreateQueue(device, 0)), target: codegen.Lookup(os.Getenv("CLOVE_ISA")),
		maxBuffer: binary.NativeEndian.Uint64(must(device.Info(driver.DeviceMaxMemAllocSize))),
	}
	s.mapFar(t)
	tasks, replies := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	for {
		var task task
		err := tasks.Decode(&task)
		if errors.Is(err, io.EOF) {
			return
		}
		must(0, err)
		task.Kernel.root, s.patience = &node{parts: []any{task.Source}}, task.Patience
		reply := ""
		if err := s.try(task); err != nil {
			reply = err.Error()
		}
		must(0, replies.Encode(reply))
	}
}

type server struct {
	*rig
	context   driver.Context
	queue     driver.Queue
	target    *codegen.Target
	maxBuffer uint64
}

// hang ends the process, since what it is stuck in may be the compiler.
func hang() {
	fmt.Fprintln(os.Stderr, "it hangs")
	os.Exit(1)
}

// try runs a kernel as users would, and then with whatever its seed varies.
func (s *server) try(task task) error {
	if err := s.runAsUser(task); err != nil {
		return err
	}
	defer limit(4*s.patience, hang)() // a variant's launches have limits of their own
	m, err := task.lower()
	if err != nil {
		return err
	}
	o := &oracle{k: task.Kernel, module: m, results: map[[2]int][]byte{}}
	o.results[o.key(0, s.target.Lanes)] = task.Want[0]
	return s.runVariant(o, s.target, rand.New(rand.NewPCG(task.Seed, 2)))
}

func (s *server) runAsUser(task task) error {
	k := task.Kernel
	program, err := task.create(s.context)
	if err != nil {
		return err
	}
	defer release(program)
	var kernel driver.Kernel
	if err := s.call(k.FloatMode, func() (err error) {
		if err = program.Build(k.Options+[...]string{"", " -clove-check=bounds", " -clove-check=off"}[task.Seed/7%3], nil); err == nil {
			kernel, err = program.CreateKernel(k.Name)
		}
		return err
	}); err != nil {
		return err
	}
	defer release(kernel)
	for i, l := range k.Launches {
		for range 1 + l.Repeats {
			if err := s.launch(kernel, k, l); err != nil {
				return fmt.Errorf("launch %d: %w", i, err)
			}
			if !s.holds(k, l, task.Want[i]) {
				return fmt.Errorf("launch %d: %w", i, compare(s.results(k, l), task.Want[i]))
			}
		}
	}
	return nil
}

func release(o driver.Object) { must(0, o.Release()) }

func (s *server) launch(kernel driver.Kernel, k *Kernel, l Launch) error {
	const out, alt, base = 1, 2, 5 // among the parameters
	var args []driver.Arg
	for i, a := range s.arguments(k, l) {
		arg := driver.Arg{Kind: driver.ArgMem}
		switch size := uint64(len(a.Memory)); {
		case a.Kind == cpu.Scalar:
			arg = driver.Arg{Kind: driver.ArgValue, Value: binary.LittleEndian.AppendUint64(nil, a.Bits)[:choose(i == base, 8, 4)]}
		case a.Kind == cpu.Local:
			arg = driver.Arg{Kind: driver.ArgLocal, Size: a.Bits}
		case a.Kind == cpu.Pointer || size > s.maxBuffer:
			arg = driver.Arg{Kind: driver.ArgSVM, Pointer: launch.Pointer(wordOf(a))}
		case i == alt && l.Aliased:
			arg = args[out]
		case size > 0:
			arg.Object = must(s.context.CreateBuffer(driver.MemUseHostPtr, size, a.Memory))
			defer release(arg.Object)
		}
		args = append(args, arg)
	}
	space := driver.Range{Dims: len(l.Global), Global: sizes(l.Global), Local: sizes(l.Local), Offset: sizes(l.Offset)}
	return s.call(k.FloatMode, func() error {
		_, err := s.queue.Launch(driver.Sync{Block: true, NoEvent: true}, kernel, space, args)
		return err
	})
}

// call calls the driver from a thread in some float mode, which it must leave as it is.
func (s *server) call(mode FloatMode, f func() error) (err error) {
	defer limit(s.patience, hang)()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	usual := swapFloatControl(mode.control())
	defer func() {
		if left := swapFloatControl(usual) &^ floatStatus; left != mode.control() {
			err = cmp.Or(err, fmt.Errorf("the thread's float mode is changed\nfrom %#x to %#x", mode.control(), left))
		}
	}()
	return f()
}
