package cl_test

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clove-cl/clove/cl"
	"github.com/google/go-cmp/cmp"
)

// The suite runs on every device of the machine, or on the one that CLOVE_DEVICE names.

var ctx = context.Background()

//go:embed testdata/kernels.cl
var kernelSource string

func devices(t testing.TB) []*cl.Device {
	if os.Getenv("CLOVE_DEVICE") == "" {
		return cl.Devices()
	}
	d, err := cl.FindDevice("")
	check(t, err)
	return []*cl.Device{d}
}

// eachDevice runs a test with a new queue on each device.
func eachDevice(t *testing.T, test func(t *testing.T, q *cl.Queue)) {
	for _, d := range devices(t) {
		t.Run(d.Platform().String(), func(t *testing.T) {
			q, err := shared(d).NewQueue(d, cl.Profiling)
			check(t, err)
			test(t, q)
			check(t, q.Close())
		})
	}
}

func isBuiltin(q *cl.Queue) bool { return q.Device().Platform().String() == "Clove" }

// Installed drivers are slow to build, so the tests share a context and a program for each device.
var contexts, programs sync.Map

func shared(d *cl.Device) *cl.Context {
	c, ok := contexts.Load(d)
	if !ok {
		c = must(cl.NewContext(d))
		contexts.Store(d, c)
	}
	return c.(*cl.Context)
}

// kernel returns one of testdata/kernels.cl.
func kernel(q *cl.Queue, name string) *cl.Kernel {
	p, ok := programs.Load(q.Context())
	if !ok {
		p = must(must(q.Context().NewQueue(q.Device())).Build(kernelSource))
		programs.Store(q.Context(), p)
	}
	return p.(*cl.Program).Kernel(name).On(q)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// holds checks the contents of a buffer.
func holds[T any](t testing.TB, b *cl.Buffer[T], want ...T) {
	t.Helper()
	got, err := b.Get(ctx)
	check(t, err)
	equal(t, got, want)
}

// fails checks that err is target, and says all of the phrases.
func fails(t testing.TB, err, target error, phrases ...string) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got error %v, want %v", err, target)
		return
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("error %q does not say %q", err, phrase)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

// supported skips the test if err is for a feature that the device lacks.
func supported(t *testing.T, err error) {
	t.Helper()
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
	check(t, err)
}

// eventually returns once a condition holds. If it never does, the test's own timeout tells.
func eventually(holds func() bool) {
	for !holds() {
		time.Sleep(time.Millisecond)
	}
}

func sequence[T int32 | float32 | uint8 | uint16](n int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(i)
	}
	return s
}
