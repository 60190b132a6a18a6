package cpu

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/internal/launch"
)

func newDevice(t testing.TB, isa, threads string) *Device {
	d, err := New(isa, threads)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func alloc(t testing.TB, size int) []byte {
	m, err := Alloc(uint64(size))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Free)
	clear(m.Bytes())
	return m.Bytes()
}

func randomRect(r *rand.Rand, region [3]uint64) Rect {
	row := region[0] + r.Uint64N(2)*r.Uint64N(40)
	slice := row*region[1] + r.Uint64N(2)*r.Uint64N(100)
	data := make([]byte, 16+(region[2]-1)*slice+(region[1]-1)*row+region[0])
	_, _ = rand.NewChaCha8([32]byte{byte(r.Uint64()), byte(r.Uint64())}).Read(data)
	return Rect{data[r.IntN(2)*r.IntN(16):], row, slice}
}

func checkTransfers(t *testing.T, d *Device, r *rand.Rand, region [3]uint64) {
	dst, src := randomRect(r, region), randomRect(r, region)
	pattern := src.Data[:min(region[0]&-region[0], 1<<r.IntN(8))]
	copied, filled := bytes.Clone(dst.Data), bytes.Clone(dst.Data)
	for z := range region[2] {
		for y := range region[1] {
			at := z*dst.SlicePitch + y*dst.RowPitch
			copy(copied[at:at+region[0]], src.Data[z*src.SlicePitch+y*src.RowPitch:])
			copy(filled[at:], bytes.Repeat(pattern, int(region[0])/len(pattern)))
		}
	}
	if err := d.CopyRect(dst, src, region); err != nil || !bytes.Equal(dst.Data, copied) {
		t.Fatalf("copy of %v is wrong: %v", region, err)
	}
	if err := d.FillRect(dst, pattern, region); err != nil || !bytes.Equal(dst.Data, filled) {
		t.Fatalf("fill of %v is wrong: %v", region, err)
	}
}

func TestTransfersAgreeWithAModel(t *testing.T) {
	d, r := newDevice(t, "", "3"), rand.New(rand.NewPCG(1, 1))
	for i := range 600 {
		limits := [][3]uint64{{40, 4, 4}, {40, 500, 20}, {3000, 30, 4}, {70000, 2, 2}}[i%4]
		checkTransfers(t, d, r, [3]uint64{1 + r.Uint64N(limits[0]), 1 + r.Uint64N(limits[1]), 1 + r.Uint64N(limits[2])})
	}
}

func TestTransfersPastTheCache(t *testing.T) {
	d, r := newDevice(t, "", "3"), rand.New(rand.NewPCG(1, 1))
	checkTransfers(t, d, r, [3]uint64{streamBytes + 77, 1, 1})
	const width, rows = 48, streamBytes/48 + 1
	dst, src := alloc(t, width*rows), randomRect(r, [3]uint64{width + 1, rows, 1})
	if err := d.CopyRect(Rect{dst, width, 0}, src, [3]uint64{width, rows, 1}); err != nil {
		t.Fatal(err)
	}
	for y := range uint64(rows) {
		if !bytes.Equal(dst[y*width:][:width], src.Data[y*src.RowPitch:][:width]) {
			t.Fatalf("row %d is wrong", y)
		}
	}
}

func TestBadHostMemoryIsAnError(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "windows" {
		t.Skip("needs guards")
	}
	d := newDevice(t, "", "3")
	for _, size := range []int{128, 2 << 20} {
		short := unsafe.Slice((*byte)(launch.Pointer(launch.Address(alloc(t, size)))), size+128)
		whole := make([]byte, len(short))
		for _, err := range []error{d.Copy(short, whole), d.Copy(whole, short), d.Fill(short, []byte{1})} {
			if f, ok := errors.AsType[*launch.Fault](err); !ok || f.Kind != launch.BadAddress {
				t.Errorf("%d bytes: got %v", size, err)
			}
		}
	}
}

func BenchmarkCopyRect(b *testing.B) {
	d, src := newDevice(b, "", ""), Rect{alloc(b, 64<<20)[16:], 1024, 512 << 10}
	for _, width := range []uint64{8, 992} {
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			dst := Rect{alloc(b, int(width)*510*126), width, width * 510}
			b.SetBytes(int64(len(dst.Data)))
			for b.Loop() {
				_ = d.CopyRect(dst, src, [3]uint64{width, 510, 126})
			}
		})
	}
}
