// Package harness runs random kernels on a device, and holds them to what Go's own compiler makes of them.
package harness

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/kernel"
)

// Record has gaps, and fields of every alignment.
type Record struct {
	A uint8
	B int64
	C [3]int16
	D bool
	E float32
	F complex64
}

// Scalars are passed by value.
type Scalars struct {
	Width, Step int
	Small       int8
	Scale       float64
}

// Slots is how many elements of out belong to each call.
const Slots = 4

// Data is the arguments of every kernel. It writes only its own Records and Out.
type Data struct {
	Scalars
	Ints    []int64
	Bytes   []uint8
	Floats  []float32
	Records []Record
	Out     []uint64
}

// Buffers is Data on a device.
type Buffers struct {
	Ints       *cl.Buffer[int64]
	Bytes      *cl.Buffer[uint8]
	Floats     *cl.Buffer[float32]
	Records    *cl.Buffer[Record]
	Out, Total *cl.Buffer[uint64]
}

// Case is a kernel. One that has a single dimension gets a height of 1, and one that returns nothing returns 0.
type Case struct {
	Seed    uint64
	Dims    int
	PerCall int // the records that one call owns
	Call    func(x, y int, d *Data) uint64
	Run     func(ctx context.Context, width, height int, d *Data) (uint64, error)
	Enqueue func(q *cl.Queue, width, height int, s Scalars, b *Buffers) *cl.Event
}

// Main runs the cases as the command line says, and exits.
func Main(cases []Case) {
	selector := flag.String("device", "", "run on a queue of this device, not on slices")
	flag.Parse()
	run := func(c Case, width, height int, d *Data) (uint64, error) {
		return c.Run(context.Background(), width, height, d)
	}
	if *selector != "" {
		q := must(must(cl.FindDevice(*selector)).Open())
		run = func(c Case, width, height int, d *Data) (uint64, error) { return onQueue(q, c, width, height, d) }
	}
	must(0, os.Setenv("CLOVE_RUN", "device"))
	const rounds = 3
	failures, panics := 0, 0
	for _, c := range cases {
		for round := range uint64(rounds) {
			panicked, err := compare(c, round, run)
			if panicked {
				panics++
			}
			if err != nil {
				fmt.Printf("seed %d, round %d: %v\n", c.Seed, round, err)
				failures++
				break
			}
		}
	}
	fmt.Printf("%d of %d kernels agree; %d of their %d runs panic\n", len(cases)-failures, len(cases), panics, rounds*len(cases))
	os.Exit(min(failures, 1))
}

func must[T any](value T, err error) T {
	if err != nil {
		fmt.Println(err)
		os.Exit(2)
	}
	return value
}

func compare(c Case, round uint64, run func(Case, int, int, *Data) (uint64, error)) (panicked bool, err error) {
	width, height, want := newData(c, round)
	_, _, got := newData(c, round)
	wantTotal, wantPanic := loop(c, width, height, want)
	gotTotal, err := run(c, width, height, got)
	if p, ok := errors.AsType[*kernel.PanicError](err); ok {
		if gotPanic := describe(p.File, p.Line, append(p.Index, 0)[:2], p.Message); !agree(gotPanic, wantPanic) {
			return true, fmt.Errorf("the device panics at %q, and Go at %q", gotPanic, wantPanic)
		}
		return true, nil
	}
	switch {
	case err != nil:
		return false, err
	case wantPanic != "":
		return true, fmt.Errorf("only Go panics, at %s", wantPanic)
	case gotTotal != wantTotal:
		return false, fmt.Errorf("the total is %#x, and Go's %#x", gotTotal, wantTotal)
	}
	return false, errors.Join(differ("out", got.Out, want.Out), differ("records", got.Records, want.Records))
}

// differ compares what lies past the end too. As text, all NaNs are equal and the two zeros are not.
func differ[T comparable](name string, got, want []T) error {
	for i, x := range got[:cap(got)] {
		if y := want[:cap(want)][i]; fmt.Sprint(x) != fmt.Sprint(y) {
			return fmt.Errorf("%s[%d] is %v, and Go's %v", name, i, x, y)
		}
	}
	return nil
}

func describe(file string, line int, index []int, message string) string {
	return fmt.Sprintf("%s:%d %v: %s", file, line, index, message)
}

// impossibleIndex is what Go 1.26 says on arm64 of a negative index that its optimiser has made constant.
var impossibleIndex = regexp.MustCompile(`\[0\] with length [1-9]\d*$`)

func agree(gotPanic, wantPanic string) bool {
	if at := impossibleIndex.FindStringIndex(wantPanic); at != nil && runtime.GOARCH == "arm64" {
		return strings.HasPrefix(gotPanic, wantPanic[:at[0]]+"[-")
	}
	return gotPanic == wantPanic
}

func loop(c Case, width, height int, d *Data) (total uint64, panicked string) {
	var x, y int
	defer func() {
		cause := recover()
		message := fmt.Sprint("panic: ", cause)
		if err, ok := cause.(runtime.Error); ok {
			message = strings.TrimPrefix(err.Error(), "runtime error: ")
		}
		for depth := 0; cause != nil && panicked == ""; depth++ {
			if _, file, line, ok := runtime.Caller(depth); !ok || strings.HasPrefix(path.Base(file), "random") {
				panicked = describe(path.Base(file), line, []int{x, y}, message)
			}
		}
	}()
	for y = range height {
		for x = range width {
			total += c.Call(x, y, d)
		}
	}
	return total, ""
}

func onQueue(q *cl.Queue, c Case, width, height int, d *Data) (uint64, error) {
	ctx := context.Background()
	b := &Buffers{
		must(cl.BufferOf(q, d.Ints)), must(cl.BufferOf(q, d.Bytes)), must(cl.BufferOf(q, d.Floats)),
		must(cl.BufferOf(q, d.Records)), must(cl.BufferOf(q, d.Out)), must(cl.NewBuffer[uint64](q, 1)),
	}
	if err := c.Enqueue(q, width, height, d.Scalars, b).Wait(ctx); err != nil {
		return 0, err
	}
	total := []uint64{0}
	err := errors.Join(b.Records.Read(d.Records).Wait(ctx), b.Out.Read(d.Out).Wait(ctx), b.Total.Read(total).Wait(ctx))
	return total[0], err
}

var (
	oddInts   = []int64{0, 1, -1, 2, 7, 8, 31, 32, 63, 64, 255, -128, math.MaxInt32, math.MinInt32, math.MaxUint32, math.MaxInt64, math.MinInt64}
	oddFloats = []float64{0, math.Copysign(0, -1), 1, -1, 0.5, 2.5, 1e-40, 3e9, -3e9, 1e19, 3e38, math.Inf(1), math.Inf(-1), math.NaN()}
)

// newData makes inputs that are long enough for most indices. After the first round they may be a little short.
func newData(c Case, round uint64) (width, height int, d *Data) {
	r := rand.New(rand.NewPCG(c.Seed, round))
	width, height = 1+r.IntN(150/c.PerCall), 1
	if c.Dims == 2 {
		height = 1 + r.IntN(4)
	}
	n := width * height * c.PerCall
	integer := func() int64 {
		return []int64{oddInts[r.IntN(len(oddInts))], r.Int64N(20), r.Int64N(2000) - 1000, int64(r.Uint64())}[r.IntN(4)]
	}
	float := func() float32 {
		return float32([]float64{oddFloats[r.IntN(len(oddFloats))], r.NormFloat64(), 1000 * r.NormFloat64()}[r.IntN(3)])
	}
	length := func() int { return []int{3*n + 40, n + r.IntN(12), 2*n + r.IntN(4)}[r.IntN(1+int(round))] }
	return width, height, &Data{
		Scalars{width, 1 + r.IntN(3), int8(integer()), float64(float())},
		filled(length(), integer), filled(length(), func() uint8 { return uint8(integer()) }), filled(length(), float),
		filled(n+3, func() Record {
			return Record{uint8(integer()), integer(), [3]int16{int16(integer()), 1, 2}, r.IntN(2) == 0, float(), complex(float(), float())}
		})[:n],
		filled(Slots*n+3, r.Uint64)[:Slots*n],
	}
}

func filled[T any](n int, f func() T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = f()
	}
	return slices.Clip(s)
}
