package core

import (
	"encoding/binary"
	"errors"
	"testing"

	"github.com/clove-cl/clove/internal/driver"
	"github.com/clove-cl/clove/internal/front/spirv"
)

var blocking = driver.Sync{Block: true, NoEvent: true}

func after(events ...driver.Event) driver.Sync { return driver.Sync{After: events} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errOf[T any](_ T, err error) error { return err }

func wantCode(t testing.TB, err error, want driver.Code) {
	t.Helper()
	if driver.CodeOf(err) != want || want != driver.Success && !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func newContext() *Context {
	return must(Platform(spirv.Compiler{}).CreateContext(must(Platform(spirv.Compiler{}).Devices()), driver.ContextOptions{})).(*Context)
}

// open returns a context and a queue for the length of a test.
func open(t testing.TB, properties uint64) (*Context, *Queue) {
	c := newContext()
	q := must(c.CreateQueue(c.devices[0], properties)).(*Queue)
	t.Cleanup(func() {
		ok(t, q.Release())
		ok(t, c.Release())
	})
	return c, q
}

func number(o driver.Queryable, name driver.Param) int64 {
	b := must(o.Info(name))
	if len(b) == 4 {
		return int64(int32(binary.NativeEndian.Uint32(b)))
	}
	return int64(binary.NativeEndian.Uint64(b))
}

func buffer(c *Context, contents []byte) driver.Mem {
	return must(c.CreateBuffer(driver.MemCopyHostPtr, uint64(len(contents)), contents))
}

func contents(q *Queue, m driver.Mem) []byte {
	data := make([]byte, number(m, driver.MemSize))
	must(q.ReadBuffer(blocking, m, 0, data))
	return data
}

func kernel(c *Context, source, options string) driver.Kernel {
	p := must(c.CreateProgram("test.cl", source))
	must(0, p.Build(options, nil))
	defer func() { must(0, p.Release()) }()
	return must(p.CreateKernel("k"))
}

func memArg(m driver.Mem) driver.Arg { return driver.Arg{Kind: driver.ArgMem, Object: m} }

func intArg(n int) driver.Arg {
	return driver.Arg{Kind: driver.ArgValue, Value: binary.LittleEndian.AppendUint32(nil, uint32(n))}
}

func items(n uint64) driver.Range { return driver.Range{Dims: 1, Global: [3]uint64{n}} }

// do enqueues a function.
func do(q *Queue, s driver.Sync, f func() error) driver.Event {
	return must(q.enqueueTask(s, driver.CommandNativeKernel, f))
}

func nothing() error { return nil }
