package native

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/internal/launch"
)

func alloc(t testing.TB, size int) []byte {
	b, err := Alloc(size)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Free)
	return b.Bytes()
}

func faults(address uint64) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { faulted = recover() != nil }()
	*(*byte)(launch.Pointer(address)) = 1
	return false
}

func TestBuffersEndAtAGuard(t *testing.T) {
	for _, size := range []int{1, 128, 4096, 4097, 100_000, largeBuffer, largeBuffer + 1, 3 << 20, 4_000_000} {
		for range 2 { // the second is a reused one
			b, err := Alloc(size)
			if err != nil {
				t.Fatal(err)
			}
			data := b.Bytes()
			data[0], data[size-1] = 1, 1
			end := launch.Address(data) + uint64(alignUp(size, Align))
			if len(data) != size || launch.Address(data)%Align != 0 || mapsMemory && (!faults(end) || !faults(end+minGuard-1)) {
				t.Errorf("%d bytes at %#x, for %d, are misplaced", len(data), launch.Address(data), size)
			}
			b.Free()
			b.Free()
		}
	}
}

func TestImpossibleBufferIsAnError(t *testing.T) {
	for _, size := range []int{-1, math.MaxInt, math.MaxInt / 2} {
		if _, err := Alloc(size); !errors.Is(err, ErrNoMemory) {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}

func countMappings(t *testing.T) int {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil || testing.Short() || !mapsMemory {
		t.Skip("long, and needs /proc")
	}
	return bytes.Count(maps, []byte("\n"))
}

func TestManyLiveBuffers(t *testing.T) {
	before := countMappings(t)
	for i := range 100_000 {
		if data := alloc(t, 64); i%1000 == 0 {
			data[63] = 1
		}
	}
	if grown := countMappings(t) - before; grown > 40_000 {
		t.Errorf("%d more mappings", grown)
	}
}

func TestManyLivePrograms(t *testing.T) {
	before := countMappings(t)
	var all []*Code
	for i := range 10_000 {
		code, err := Load(make([]byte, 1+i%3*3000))
		if err != nil {
			t.Fatal(err)
		}
		if all = append(all, code); i%3 == 0 {
			all[i/2].Free()
		}
	}
	if grown := countMappings(t) - before; grown > 100 {
		t.Errorf("%d more mappings", grown)
	}
	for _, code := range all {
		code.Free()
	}
}

func TestOnlyTheStalePartHoldsOldBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 300 {
		size := []int{0, 4096, 1 << 16, 2 * largeBuffer}[i%4] + r.IntN(4096)
		b, err := Alloc(size)
		if err != nil {
			t.Fatal(err)
		}
		clear(b.Stale())
		for _, memory := range [][]byte{b.Bytes(), b.pages} {
			if left := len(memory) - bytes.Count(memory, []byte{0}); left > 0 {
				t.Fatalf("%d old bytes are in or around a buffer of %d", left, size)
			}
		}
		copy(b.Bytes(), bytes.Repeat([]byte{0xa5}, size))
		if b.Free(); r.IntN(20) == 0 {
			spares.trim(0)
		}
	}
}

func TestPagesFromTheSystemAreNotStale(t *testing.T) {
	spares.trim(0)
	for _, size := range []int{100, 2 * largeBuffer} {
		b, err := Alloc(size)
		if err != nil || len(b.Stale()) != 0 {
			t.Fatalf("got %v, or a stale part in %d bytes", err, size)
		}
		b.Free()
	}
}

func TestCushionsReadAsZerosAndRefuseWrites(t *testing.T) {
	if !mayCushion() {
		t.Skip("needs addresses to spare")
	}
	for _, size := range []int{100_000, 70_000, 1, 4096, largeBuffer + 1, 3 << 20} { // the second has the first's room
		b, err := AllocCushioned(size)
		if err != nil || !b.IsCushioned() {
			t.Fatalf("%d bytes: got %v, or no cushion", size, err)
		}
		start := launch.Address(b.Bytes())
		copy(b.Bytes(), bytes.Repeat([]byte{1}, size))
		around := unsafe.Slice((*byte)(launch.Pointer(start-uint64(size))), 3*size)
		if bytes.Count(around, []byte{0}) != 2*size || !faults(start+uint64(alignUp(size, Align))) {
			t.Errorf("what lies around %d bytes is not zeros, or can be written", size)
		}
		b.Free()
	}
}
