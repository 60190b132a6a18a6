package core

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/driver"
)

const secret = 0xa5

// soil releases some buffers full of secrets, whose memory the next objects of that size get.
func soil(size int) {
	c := newContext()
	secrets := bytes.Repeat([]byte{secret}, size)
	for _, m := range []driver.Mem{buffer(c, secrets), buffer(c, secrets), buffer(c, secrets)} {
		must(0, m.Release())
	}
	must(0, c.Release())
}

// wantOnly checks that got is zeros, but for ones in the given ranges.
func wantOnly(t *testing.T, got []byte, ones ...[2]int) {
	t.Helper()
	want := make([]byte, len(got))
	for _, r := range ones {
		copy(want[r[0]:r[1]], bytes.Repeat([]byte{1}, r[1]-r[0]))
	}
	if !bytes.Equal(got, want) {
		t.Errorf("of %d bytes %d are secrets and %d ones; want ones in %v", len(got), bytes.Count(got, []byte{secret}), bytes.Count(got, []byte{1}), ones)
	}
}

var r8 = driver.Format{Order: driver.OrderR, Type: driver.ChannelUnsignedInt8}

const copySource = "kernel void k(global uchar *to, global uchar *from, int at) { int i = get_global_id(0); to[i] = from[at + i]; }"

func TestNewObjectsHoldZeros(t *testing.T) {
	c, q := open(t, 0)
	copier := kernel(c, copySource, "")
	sampler := kernel(c, `kernel void k(global uchar *to, read_only image2d_t from) {
		int i = get_global_id(0);
		to[i] = read_imageui(from, (int2)(i % 256, i / 256)).x;
	}`, "")
	const width = 256
	for _, size := range []int{4 * width, 3 * parallelZeroBytes} {
		n, rows := uint64(size), uint64(size/width)
		ones, all := bytes.Repeat([]byte{1}, size), driver.Box{Size: [3]uint64{width, rows, 1}}
		column := driver.Box{Origin: [3]uint64{1}, Size: [3]uint64{1, 2, 1}}
		var made []driver.Mem
		keep := func(m driver.Mem, err error) driver.Mem { made = append(made, must(m, err)); return m }
		fresh := func() driver.Mem { return keep(c.CreateBuffer(0, n, nil)) }
		image := func(from driver.Mem) driver.Mem {
			return keep(c.CreateImage(0, r8, driver.ImageDesc{Type: driver.MemObjectImage2D, Width: width, Height: rows, Buffer: from}, nil))
		}
		pixels := func(m driver.Mem) []byte {
			got := make([]byte, size)
			must(q.ReadImage(blocking, m, all, 0, 0, got))
			return got
		}
		// onBuffer and onImage give the contents after one command.
		onBuffer := func(command func(m driver.Mem) (driver.Event, error)) func() []byte {
			return func() []byte { m := fresh(); must(command(m)); return contents(q, m) }
		}
		onImage := func(command func(m driver.Mem) (driver.Event, error)) func() []byte {
			return func() []byte { m := image(nil); must(command(m)); return pixels(m) }
		}
		for name, test := range map[string]struct {
			see  func() []byte
			ones [][2]int
		}{
			"read": {see: func() []byte { return contents(q, fresh()) }},
			"flags": {see: func() []byte {
				return contents(q, keep(c.CreateBuffer(driver.MemAllocHostPtr|driver.MemWriteOnly, n, nil)))
			}},
			"sub-buffer":        {see: func() []byte { return contents(q, keep(fresh().SubBuffer(0, 128, 256))) }},
			"image":             {see: func() []byte { return pixels(image(nil)) }},
			"image of a buffer": {see: func() []byte { return pixels(image(image(fresh()))) }},
			"shared": {see: func() []byte {
				memory := must(c.AllocSVM(0, n-128, 256))
				defer func() { ok(t, c.FreeSVM(unsafe.Pointer(&memory[0]))) }()
				return slices.Clone(memory)
			}},
			"map that never runs": {see: func() []byte {
				gate := must(c.CreateUserEvent())
				defer func() { ok(t, gate.SetStatus(driver.Complete)) }()
				mapping, _, err := q.MapBuffer(after(gate), fresh(), driver.MapWriteInvalidateRegion, 0, n)
				return slices.Clone(must(mapping, err).Data)
			}},
			"mapped image": {see: func() []byte {
				mapping, _, err := q.MapImage(blocking, image(nil), driver.MapRead, all)
				return must(mapping, err).Data
			}},
			"host function": {see: func() (got []byte) {
				must(q.Native(blocking, []driver.Mem{fresh()}, func(memory [][]byte) { got = slices.Clone(memory[0]) }))
				return got
			}},
			"copy":            {see: onBuffer(func(m driver.Mem) (driver.Event, error) { return q.CopyBuffer(blocking, fresh(), m, 0, 0, n) })},
			"copy within":     {see: onBuffer(func(m driver.Mem) (driver.Event, error) { return q.CopyBuffer(blocking, m, m, 0, n/2, n/2) })},
			"copy from image": {see: onBuffer(func(m driver.Mem) (driver.Event, error) { return q.CopyImageToBuffer(blocking, image(nil), m, all, 0) })},
			"copy to image":   {see: onImage(func(m driver.Mem) (driver.Event, error) { return q.CopyBufferToImage(blocking, fresh(), m, 0, all) })},
			"kernel": {see: onBuffer(func(m driver.Mem) (driver.Event, error) {
				return q.Launch(blocking, copier, items(n/2), []driver.Arg{memArg(m), memArg(fresh()), intArg(0)})
			})},
			"kernel on an image": {see: onBuffer(func(m driver.Mem) (driver.Event, error) {
				return q.Launch(blocking, sampler, items(n), []driver.Arg{memArg(m), memArg(image(nil))})
			})},
			"whole write":   {onBuffer(func(m driver.Mem) (driver.Event, error) { return q.WriteBuffer(blocking, m, 0, ones) }), [][2]int{{0, size}}},
			"partial write": {onBuffer(func(m driver.Mem) (driver.Event, error) { return q.WriteBuffer(blocking, m, 3, ones[:7]) }), [][2]int{{3, 10}}},
			"empty write":   {see: onBuffer(func(m driver.Mem) (driver.Event, error) { return q.WriteBuffer(blocking, m, 3, ones[:0]) })},
			"filled sub-buffer": {onBuffer(func(m driver.Mem) (driver.Event, error) {
				return q.FillBuffer(blocking, keep(m.SubBuffer(0, 128, 256)), ones[:1], 0, 256)
			}), [][2]int{{128, 384}}},
			"rect from first byte to last": {onBuffer(func(m driver.Mem) (driver.Event, error) {
				return q.WriteRect(blocking, m, driver.Layout{RowPitch: n - 1}, driver.Layout{}, [3]uint64{1, 2, 1}, ones)
			}), [][2]int{{0, 1}, {size - 1, size}}},
			"filled column": {onImage(func(m driver.Mem) (driver.Event, error) {
				return q.FillImage(blocking, m, [4]uint32{1}, column)
			}), [][2]int{{1, 2}, {width + 1, width + 2}}},
			"write that is cancelled": {see: onBuffer(func(m driver.Mem) (driver.Event, error) {
				ctx, cancel := context.WithCancel(t.Context())
				cancel()
				e, err := q.WriteBuffer(after(must(c.CreateUserEvent())), m, 0, ones)
				wantCode(t, e.Wait(ctx), driver.OutOfResources)
				return e, err
			})},
			"write that breaks off": {see: func() []byte {
				m := fresh().(*Mem)
				wantCode(t, errOf(q.enqueueTransfer(blocking, driver.CommandWriteBuffer, m.data, nil, broken, m)), driver.OutOfResources)
				return contents(q, m)
			}},
		} {
			t.Run(fmt.Sprint(name, " ", size), func(t *testing.T) {
				soil(size)
				wantOnly(t, test.see(), test.ones...)
			})
			for _, m := range made {
				ok(t, m.Release())
			}
			made = nil
		}
	}
}

func TestWholeWriteIsNotClearedFirst(t *testing.T) {
	c, q := open(t, 0)
	soil(4096)
	m := must(c.CreateBuffer(0, 4096, nil)).(*Mem)
	if !m.storage.isStale() {
		t.Skip("memory is not reused on this platform")
	}
	must(q.enqueueTransfer(blocking, driver.CommandWriteBuffer, m.data, nil, func() error {
		if bytes.Count(m.data, []byte{secret}) != len(m.data) {
			t.Error("the buffer was cleared")
		}
		return nil
	}, m))
}

func TestFirstUsesRaceAcrossQueues(t *testing.T) {
	const size, parts = 1 << 18, 4
	c, q := open(t, 0)
	var queues []driver.Queue
	for range parts {
		queues = append(queues, must(c.CreateQueue(c.devices[0], 0)))
	}
	for range 100 {
		soil(size)
		m := must(c.CreateBuffer(0, size, nil))
		var all sync.WaitGroup
		for i, q := range queues {
			all.Go(func() {
				const part = size / parts
				if i%2 == 0 {
					must(q.FillBuffer(blocking, m, []byte{1}, uint64(i*part), part))
					return
				}
				got := make([]byte, part)
				must(q.ReadBuffer(blocking, m, uint64(i*part), got))
				wantOnly(t, got)
			})
		}
		all.Wait()
		wantOnly(t, contents(q, m), [2]int{0, size / 4}, [2]int{size / 2, size / 4 * 3})
		ok(t, m.Release())
	}
}

func TestKernelSeesNothingOfAnotherContext(t *testing.T) {
	const size = 2048
	for _, space := range []string{"local", "private"} {
		source := fmt.Sprintf(`kernel void k(global uchar *p, global int *step) {
			volatile %s uchar left[%d];
			for (int i = 0; i < sizeof left; i += *step) {
				uchar old = left[i];
				left[i] = p[i];
				p[i] = old;
			}
		}`, space, size)
		for range 2 {
			c, q := open(t, 0)
			m := buffer(c, bytes.Repeat([]byte{secret}, size))
			must(q.Launch(blocking, kernel(c, source, ""), items(1), []driver.Arg{memArg(m), memArg(buffer(c, []byte{1, 0, 0, 0}))}))
			if bytes.Contains(contents(q, m), bytes.Repeat([]byte{secret}, 8)) {
				t.Errorf("%s memory starts with another context's bytes", space)
			}
		}
	}
}

// BenchmarkShortLivedBuffer makes a buffer, uses it once and releases it.
func BenchmarkShortLivedBuffer(b *testing.B) {
	c, q := open(b, 0)
	k := kernel(c, "kernel void k(global int *p) { p[get_global_id(0)] = 1; }", "")
	for _, size := range []uint64{cpu.MemAlign, 64 << 10, 1 << 20, 16 << 20} {
		host := make([]byte, size)
		for _, use := range []string{"write", "kernel"} {
			b.Run(fmt.Sprint(use, " ", size), func(b *testing.B) {
				for b.Loop() {
					m := must(c.CreateBuffer(0, size, nil))
					if use == "write" {
						must(q.WriteBuffer(blocking, m, 0, host))
					} else {
						must(q.Launch(blocking, k, items(size/4), []driver.Arg{memArg(m)}))
					}
					must(0, m.Release())
				}
			})
		}
	}
}

func TestAKernelThatWritesEverythingNeedsNoZeros(t *testing.T) {
	const size = minProvedBytes
	c, q := open(t, 0)
	for _, test := range []struct {
		body          string
		items, ones   int
		aliased, sure bool
	}{
		{body: "to[i] = 1;", items: size, ones: size, sure: true},
		{body: "to[i] = 1;", items: size - 1, ones: size - 1},
		{body: "to[i] += 1;", items: size, ones: size},
		{body: "to[i] = from[i] + 1;", items: size, ones: size, aliased: true},
		{body: "if (i < n) to[i] = 1;", items: size, ones: 1000},
	} {
		k := kernel(c, "kernel void k(global uchar *to, global uchar *from, int n) { int i = get_global_id(0);"+test.body+"}", "")
		soil(size)
		to := must(c.CreateBuffer(0, size, nil))
		args := []driver.Arg{memArg(to), {Kind: driver.ArgMem}, intArg(1000)}
		if test.aliased {
			args[1] = args[0]
		}
		run, r := must(q.newRun(k)), items(uint64(test.items))
		ok(t, errors.Join(run.bind(args), run.takeArgs(), run.takeRange(&r)))
		if run.replaces(0) != test.sure {
			t.Errorf("%s on %d items: the proof should give %v", test.body, test.items, test.sure)
		}
		run.release()
		must(q.Launch(blocking, k, r, args))
		wantOnly(t, contents(q, to), [2]int{0, test.ones})
		ok(t, errors.Join(to.Release(), k.Release()))
	}
}
