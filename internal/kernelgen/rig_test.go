package kernelgen

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/native"
)

// rig holds memory that ends at guards. Where no machine code runs, the interpreter still runs what
// each target's vectoriser makes.
type rig struct {
	targets  []*codegen.Target
	thread   *native.Thread // or nil
	patience time.Duration

	in, out, scratch     []byte
	table, counts, links []byte
	far                  []byte // from FarBegin to FarEnd, once a test has mapped it
}

func newRig(t *testing.T) *rig {
	alloc := func(size uint64) []byte {
		memory := must(cpu.Alloc(size))
		t.Cleanup(memory.Free)
		return memory.Bytes()
	}
	r := &rig{
		targets: codegen.Targets(), in: alloc(3 * sectionBytes), out: alloc(64 << 20), scratch: alloc(8 << 20),
		table: alloc(launch.MaxTable), counts: alloc(launch.MaxTable), links: alloc(16),
	}
	copy(r.in, Input())
	if native.Supported && codegen.Native() != nil {
		r.targets, r.thread = codegen.Native(), must(native.NewThread(8<<20))
		t.Cleanup(r.thread.Free)
	}
	return r
}

func last(memory []byte, size int) []byte { return memory[len(memory)-size:] }

func (r *rig) window(begin, end int64) []byte { return r.far[begin-FarBegin : end-FarBegin] }

// written lists the memory that a launch may change.
func (r *rig) written(k *Kernel, l Launch) [][]byte {
	parts := [][]byte{last(r.out, 2*k.OutputBytes)}
	if k.Plain {
		parts = append(parts, last(r.counts, 4*l.Entries()))
	}
	for begin, end := range FarOutputs {
		if k.WritesFar {
			parts = append(parts, r.window(begin, end))
		}
	}
	return parts
}

func (r *rig) results(k *Kernel, l Launch) []byte { return slices.Concat(r.written(k, l)...) }

// holds compares the results without copying them.
func (r *rig) holds(k *Kernel, l Launch, want []byte) (same bool) {
	for _, part := range r.written(k, l) {
		if want, same = bytes.CutPrefix(want, part); !same {
			return false
		}
	}
	return true
}

// arguments makes memory ready for a launch.
func (r *rig) arguments(k *Kernel, l Launch) []cpu.Arg {
	parts := r.written(k, l)
	for _, part := range parts {
		clear(part)
	}
	buffer := func(memory []byte) cpu.Arg { return cpu.Arg{Kind: cpu.Buffer, Memory: memory} }
	pointer := func(memory []byte) cpu.Arg { return cpu.Arg{Kind: cpu.Pointer, Bits: launch.Address(memory)} }
	out, alt := parts[0][:k.OutputBytes], parts[0][k.OutputBytes:]
	args := []cpu.Arg{buffer(r.in), choose(l.Shared, pointer, buffer)(out), buffer(choose(l.Aliased, out, alt)), {Bits: uint64(l.N)}, {Bits: uint64(l.M)}}
	if k.Plain {
		table, far := last(r.table, 4*l.Entries()), r.window(0, FarBufferBytes)
		copy(table, r.in[2*sectionBytes:])
		binary.LittleEndian.PutUint64(r.links, launch.Address(far))
		binary.LittleEndian.PutUint64(r.links[8:], launch.Address(far)+FarOutput)
		args = append(args, cpu.Arg{Bits: l.Base}, buffer(table), buffer(parts[1]), buffer(r.links),
			choose(k.Far == ByPointer, pointer(far), buffer(choose(k.Far == ByBuffer, far, nil))))
	}
	if k.LocalBytes > 0 {
		args = append(args, cpu.Arg{Kind: cpu.Local, Bits: uint64(k.LocalBytes)})
	}
	return args
}

func wordOf(a cpu.Arg) uint64 { return choose(a.Kind == cpu.Buffer, launch.Address(a.Memory), a.Bits) }

// limit calls stop if the process uses so much CPU time before done is called. The clock would also
// count the time that a busy machine gives to others.
func limit(patience time.Duration, stop func()) (done func()) {
	start, finished, gone := cpuTime(), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(gone)
		for cpuTime()-start < patience {
			select {
			case <-finished:
				return
			case <-time.After(20 * time.Millisecond):
			}
		}
		stop()
	}()
	return func() {
		close(finished)
		<-gone
	}
}
