//go:build linux && (amd64 || arm64)

package system

import (
	"context"
	"encoding/binary"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/driver"
)

const (
	source  = "kernel void fill(global uchar *out, int value) { out[get_global_id(0)] = value; }"
	largest = 16 << 20
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// setUpC returns the struct setup of testdata/calls.c, for the one open queue.
func setUpC(b *testing.B) []uintptr {
	for key := range openQueues.Range {
		q := key.(*queue)
		c := &clContext{object: object{q.lib, uintptr(binary.NativeEndian.Uint64(must(q.Info(driver.QueueContext))))}}
		program := must(c.CreateProgram("fill.cl", source))
		if err := program.Build("", nil); err != nil {
			b.Fatal(err)
		}
		var setup []uintptr
		for _, f := range []function{clSetKernelArg, clEnqueueNDRangeKernel, clEnqueueReadBuffer, clEnqueueWriteBuffer, clWaitForEvents, clReleaseEvent, clFinish} {
			setup = append(setup, must(q.lib.entry(f)))
		}
		return append(setup, q.handle, handleOf(must(program.CreateKernel("fill"))), handleOf(must(c.CreateBuffer(0, largest, nil))))
	}
	b.Skip("the device is not an installed one; choose one with CLOVE_DEVICE")
	return nil
}

// BenchmarkAgainstC times launches and transfers through package cl and from C, in turns in one
// process, on the device that cl.Open takes. Go/C is the median ratio of their times.
func BenchmarkAgainstC(b *testing.B) {
	q := must(cl.Open())
	defer q.Close()
	setup := setUpC(b)
	library := filepath.Join(b.TempDir(), "calls.so")
	if output, err := exec.Command("cc", "-O2", "-shared", "-fPIC", "-o", library, "testdata/calls.c").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	symbol, ctx := must(openLibrary(library)), context.Background()
	kernel, buffer := must(q.Build(source)).Kernel("fill"), must(cl.NewBuffer[byte](q, largest))

	for mode, name := range []string{"launch and wait", "launch", "launch without event"} {
		const count = 200
		items := cl.Range(64)
		compare(b, name, count, func() error {
			for i := range count {
				if mode == 2 {
					kernel.Enqueue(items, buffer, i)
				} else if e := kernel.Launch(items, buffer, i); mode == 0 && e.Wait(ctx) != nil {
					return e.Err()
				}
			}
			return q.Finish(ctx)
		}, func() uintptr { return invoke(symbol("launches"), setup, count, mode) })
	}
	for _, size := range []int{4 << 10, 256 << 10, largest} {
		host, part, count := make([]byte, size), buffer.Slice(0, size), min(100, 4*largest/size)
		for reading, transfer := range []func([]byte, ...*cl.Event) *cl.Event{part.Write, part.Read} {
			compare(b, fmt.Sprintf("%s %d KiB", []string{"write", "read"}[reading], size>>10), count, func() (err error) {
				for i := 0; i < count && err == nil; i++ {
					err = transfer(host).Wait(ctx)
				}
				return err
			}, func() uintptr { return invoke(symbol("transfers"), setup, count, reading, host, size) })
		}
	}
}

func compare(b *testing.B, name string, count int, inGo func() error, inC func() uintptr) {
	b.Run(name, func(b *testing.B) {
		var goTimes, cTimes, ratios []float64
		for b.Loop() {
			began := time.Now()
			err := inGo()
			between := time.Now()
			if failed := int32(inC()); err != nil || failed != 0 {
				b.Fatal(err, failed)
			}
			goTime, cTime := float64(between.Sub(began)), float64(time.Since(between))
			goTimes, cTimes, ratios = append(goTimes, goTime/float64(count)), append(cTimes, cTime/float64(count)), append(ratios, goTime/cTime)
		}
		for unit, values := range map[string][]float64{"Go-ns/call": goTimes, "C-ns/call": cTimes, "Go/C": ratios, "ns/op": {0}} {
			slices.Sort(values)
			b.ReportMetric(values[len(values)/2], unit)
		}
	})
}
