package par

import (
	"embed"
	"fmt"
	"math/bits"
	"reflect"
	"sync"

	"github.com/clove-cl/clove/internal/codegen"
	"github.com/clove-cl/clove/internal/cpu"
	"github.com/clove-cl/clove/internal/routine"
)

//go:embed kernels
var kernelFiles embed.FS

// processor is what CLOVE_ISA and CLOVE_THREADS leave of the machine.
type processor struct {
	device     *cpu.Device
	target     *codegen.Target // nil where there is no back end
	cacheBytes uint64
}

var machine = sync.OnceValues(func() (*processor, error) {
	device, err := cpu.Open()
	if err != nil {
		return nil, err
	}
	info := device.Info()
	return &processor{device, codegen.Lookup(info.ISA), info.CacheBytes}, nil
})

// kind is an element type that has routines.
type kind int

const (
	kindInt kind = iota
	kindUint
	kindFloat
	kindLong
	kindUlong
	kindDouble
	kinds // and the kind of any other type
)

func kindOf[T any]() kind {
	first, ok := kindLong*kind(bit(sizeOf[T]() == 8)), sizeOf[T]() >= 4
	switch k := reflect.TypeFor[T]().Kind(); {
	case ok && k >= reflect.Int && k <= reflect.Int64:
		return first + kindInt
	case ok && k >= reflect.Uint && k <= reflect.Uintptr:
		return first + kindUint
	case k == reflect.Float32 || k == reflect.Float64:
		return first + kindFloat
	}
	return kinds
}

// kernel is a routine's source, and its code for each kind.
type kernel struct {
	file, name string
	widens     bool                   // a float takes the room of a double
	preface    func(lanes int) string // or nil
	loaded     [kinds]struct {
		once sync.Once
		code
		err error
	}
}

// code is a kernel for one kind. It has no Routine where the plain loop must serve.
type code struct {
	*routine.Routine
	lanes int
}

// minLanes is the narrowest vector that a back end takes, and maxLanes the widest.
const minLanes, maxLanes = 4, 16

func (k *kernel) source(t *codegen.Target, of kind) (text string, lanes int) {
	isLong, isFloat := of >= kindLong, of%kindLong == kindFloat
	if lanes = t.Lanes; isLong || isFloat && k.widens {
		lanes = max(lanes/2, minLanes)
	}
	text = fmt.Sprintf("#define T %s\n#define S %s\n#define LANES %d\n#define IS_FLOAT %d\n#define IS_SIGNED %d\n#define IS_LONG %d\n#define ROWS %d\n#define COLUMNS %d\n",
		[]string{"int", "uint", "float", "long", "ulong", "double"}[of], []string{"int", "long"}[bit(isLong)],
		lanes, bit(isFloat), bit(of%kindLong == kindInt), bit(isLong), tileRows, tileVectors(t, isLong))
	if text += embedded("common.cl"); k.preface != nil {
		text += k.preface(lanes)
	}
	return text + embedded(k.file), lanes
}

func embedded(name string) string {
	text, _ := kernelFiles.ReadFile("kernels/" + name) // a test compiles every kernel
	return fmt.Sprintf("#line 1 %q\n%s", name, text)
}

func (k *kernel) load(t *codegen.Target, of kind) (code, error) {
	if t == nil || of == kinds {
		return code{}, nil
	}
	l := &k.loaded[of]
	l.once.Do(func() {
		var text string
		text, l.lanes = k.source(t, of)
		l.Routine, l.err = routine.Load(t, text, k.name)
	})
	return l.code, l.err
}

// arrangements has eight bytes for each mask of eight lanes: the lanes that are on, and then the others.
var arrangements = sync.OnceValue(func() routine.Arg {
	table := make([]byte, 0, 8<<8)
	for mask := range 1 << 8 {
		for _, set := range []uint8{uint8(mask), ^uint8(mask)} {
			for ; set != 0; set &= set - 1 {
				table = append(table, byte(bits.TrailingZeros8(set)))
			}
		}
	}
	return routine.Slice(table)
})
