package interp

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/clove-cl/clove/internal/ir/irtext"
	"github.com/clove-cl/clove/internal/launch"
)

// kernel starts a kernel in which %id is the global id, %i is that as an i32, and %p points at out[%id].
func kernel(rest string) string {
	return `func @k(%out ptr global) {
	entry:
		%id = globalid i64 #0
		%i = trunc i32 %id
		%at = shl i64 %id, 2
		%p = ptradd ptr %out, %at
	` + rest
}

func TestKernels(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		r    Range
		want []int32
	}{
		"phis swap in a divergent loop": {kernel(`jump head
		head:
			%n = phi i32 entry 0, body %next
			%a = phi i32 entry 10, body %b
			%b = phi i32 entry 20, body %a
			%more = lts i1 %n, %i
			branch %more, body, done
		body:
			%next = add i32 %n, 1
			jump head
		done:
			store global %p, %a align 4
			return
		}`), Range{Global: []int{4}}, []int32{10, 20, 10, 20}},

		"a barrier in a callee, in groups of two sizes": {`var @tile local size 20 align 4
		` + kernel(`%c = call @mirror %i
			%r = result i32 %c #0
			store global %p, %r align 4
			return
		}
		func @mirror(%x i32) i32 {
		entry:
			%l = localid i64 #0
			%size = localsize i64 #0
			%mine = shl i64 %l, 2
			%to = ptradd ptr @tile, %mine
			store local %to, %x align 4
			barrier
			%left = sub i64 %size, %l
			%last = sub i64 %left, 1
			%theirs = shl i64 %last, 2
			%from = ptradd ptr @tile, %theirs
			%y = load local i32 %from align 4
			return %y
		}`), Range{Global: []int{8}, Local: []int{5}, SubGroup: 2}, []int32{4, 3, 2, 1, 0, 7, 6, 5}},

		"work-items that continue wait for the iteration to end": {kernel(`%bit = and i32 %i, 1
			%odd = ne i1 %bit, 0:i32
			jump head
		head:
			%n = phi i32 entry 0, test %next, even %next
			%next = add i32 %n, 1
			%here = ballot i32 1:i1
			%more = lts i1 %n, 1:i32
			branch %more, test, done
		test:
			branch %odd, head, even
		even:
			%evens = ballot i32 1:i1
			%third = readlane i32 %i, 2
			%both = add i32 %evens, %third
			store global %p, %both align 4
			jump head
		done:
			%old = atomic global i32 %p, %here #add
			return
		}`), Range{Global: []int{4}, Local: []int{4}}, []int32{22, 15, 22, 15}},

		"irreducible flow": {kernel(`%first = eq i1 %i, 0:i32
			branch %first, a, b
		a:
			%x = phi i32 entry 1, b %tripled
			%plus = add i32 %x, 1
			%big = lts i1 20:i32, %plus
			branch %big, done, b
		b:
			%y = phi i32 entry 1, a %plus
			%tripled = mul i32 %y, 3
			jump a
		done:
			store global %p, %plus align 4
			return
		}`), Range{Global: []int{2}}, []int32{22, 40}},

		"private copies of relocated constants": {`var @table constant size 8 align 8 reloc 0 @words 4
		var @words constant size 12 align 4 data 010000000200000003000000
		` + kernel(`%own = alloca ptr #8 align 8
			%words = load constant ptr @table align 8
			memcopy private %own, %words #8 from constant align 4
			%old = atomic private i32 %own, %i #add
			%pair = load private i32x2 %own align 4
			%bytes = bitcast i8x8 %pair
			%picked = shuffle i8x4 %bytes, %bytes lanes <0,12,1,1>
			store global %p, %picked align 4
			return
		}`), Range{Global: []int{2}, Offset: []int{1}}, []int32{0, 0x303, 0x304}},
	} {
		got := make([]int32, len(c.want))
		if err := Run(irtext.MustParse(c.text), c.r, got); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v and %v, want %v", name, got, err, c.want)
		}
	}
}

func TestFaultsHaveAPosition(t *testing.T) {
	text := kernel(`%some = ltu i1 %i, 20:i32
		branch %some, bad, done
	bad:
		FAULT at 7
		jump done
	done:
		return
	}`)
	for line, kind := range map[string]launch.FaultKind{
		"barrier #1":             launch.PartialBarrier,
		"trap %some #0":          launch.Trapped,
		"store global 8:ptr, %i": launch.BadAddress,
		"%x = load global i32 0x7ead00000000000:ptr": launch.BadAddress,
	} {
		err := Run(irtext.MustParse(strings.Replace(text, "FAULT", line, 1)), Range{Global: []int{32}, Local: []int{32}}, nil)
		if f, ok := errors.AsType[*launch.Fault](err); !ok || f.Kind != kind || f.Pos != 7 {
			t.Errorf("%s: got %#v", line, err)
		}
	}
}

func TestEndlessLoopStops(t *testing.T) {
	var stop atomic.Bool
	time.AfterFunc(time.Millisecond, func() { stop.Store(true) })
	_, err := Load(irtext.MustParse("func @f() {\na:\njump b\nb:\njump b\n}"), 1, nil).Call(&stop)
	if f, ok := errors.AsType[*launch.Fault](err); !ok || f.Kind != launch.Canceled {
		t.Errorf("got %v", err)
	}
}

func TestVectorisedOperations(t *testing.T) {
	memory := []int32{10, 11, 12, 13}
	got, err := Call(irtext.MustParse(`func @f(%p ptr, %index i32x4) i32x4, i32 {
	entry:
		%mask = lts i1x4 %index, 4:i32x4
		%g = gather global i32x4 %p, %index, %mask #4
		%kept = select i32x4 %mask, %g, 0:i32x4
		%turned = permute i32x4 %kept, <5,2,3,0>:i32x4
		scatter global %p, %index, <1,2,3,4>:i32x4, %mask #4
		store global 0:ptr, %kept, 0:i1x4
		%bits = maskbits i32 %mask
		return %turned, %bits
	}`), memory, 3, 1<<30, 0, 3)
	if err != nil || !slices.Equal(got, []uint64{0, 10, 13, 13, 0b1101}) || !slices.Equal(memory, []int32{3, 11, 12, 4}) {
		t.Errorf("got %v, %v and %v", got, memory, err)
	}
}
