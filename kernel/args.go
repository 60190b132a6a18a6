package kernel

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/clove-cl/clove/internal/gokernel/abi"
	"github.com/clove-cl/clove/internal/gokernel/interval"
	"github.com/clove-cl/clove/internal/gotype"
)

// param is a number or some memory among the arguments, and where to find it.
type param struct {
	abi.Param
	kind   reflect.Kind
	size   int       // of a number, of an array, or of what a slice or a pointer points at
	field  int       // of the arguments, that it is or lies in
	hops   []uintptr // the offsets of the pointers that lead to it
	offset uintptr
}

func (p *param) isMemory() bool { return p.CName != "" }

func (p *param) hasLength() bool { return p.kind == reflect.Slice || p.kind == reflect.String }

// findParams walks the arguments' types as the translator did.
func (p *program) findParams(args reflect.Type) error {
	var layouts []string
	for i := range args.NumField() {
		layouts = append(layouts, layoutOf(args.Field(i).Type))
	}
	if strconv.IntSize < 64 { // where only the Go function runs
		return nil
	}
	if layout := strings.Join(layouts, "; "); layout != p.Layout {
		return fmt.Errorf("kernel %s: its arguments were %s, and are now %s: %w", p.Name, p.Layout, layout, ErrStale)
	}
	for i := range args.NumField() {
		p.addParams(args.Field(i).Type, param{field: i, offset: args.Field(i).Offset})
	}
	return nil
}

func (p *program) addParams(t reflect.Type, at param) {
	inside := func(offset uintptr) param { return param{field: at.field, hops: at.hops, offset: at.offset + offset} }
	at.kind, at.size = t.Kind(), int(t.Size())
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		for f := range t.Fields() {
			p.addParams(f.Type, inside(f.Offset))
		}
		return
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		part := map[reflect.Kind]reflect.Type{reflect.Complex64: reflect.TypeFor[float32](), reflect.Complex128: reflect.TypeFor[float64]()}[kind]
		p.addParams(part, at)
		p.addParams(part, inside(part.Size()))
		return
	case kind == reflect.Array && !gotype.IsPlain(t):
		for i := range t.Len() {
			p.addParams(t.Elem(), inside(uintptr(i)*t.Elem().Size()))
		}
		return
	case kind == reflect.Pointer && !gotype.IsPlain(t.Elem()):
		p.addParams(t.Elem(), param{field: at.field, hops: append(slices.Clip(at.hops), at.offset)})
		return
	case kind == reflect.Pointer || kind == reflect.Slice:
		at.size = int(t.Elem().Size())
	case kind == reflect.String:
		at.size = 1
	}
	at.Param = p.Params[len(p.params)]
	p.params = append(p.params, at)
}

// layoutOf spells the sizes and offsets of t as the translator does.
func layoutOf(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		var fields []string
		for f := range t.Fields() {
			fields = append(fields, fmt.Sprintf("%s@%d %s", f.Name, f.Offset, layoutOf(f.Type)))
		}
		return fmt.Sprintf("{%s}%d", strings.Join(fields, ", "), t.Size())
	case kind == reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), layoutOf(t.Elem()))
	case kind == reflect.Slice:
		return "[]" + layoutOf(t.Elem())
	case kind == reflect.Pointer:
		return "*" + layoutOf(t.Elem())
	case kind == reflect.Bool || kind > reflect.Complex128:
		return kind.String()
	}
	return fmt.Sprint(t.Kind().String()[:1], t.Bits())
}

// extent is where an argument's memory lies.
type extent struct {
	start         unsafe.Pointer
	len, capacity int // in bytes
}

func (e extent) bytes() []byte { return unsafe.Slice((*byte)(e.start), e.len) }

// arguments is what the host knows of one launch.
type arguments struct {
	words   []int64  // as the C function takes them, with 0 for an address
	extents []extent // by param
	bounds  []interval.Interval
	proofs  []byte // '1' for each that holds
}

// read takes the arguments out of their struct. It reports false if a pointer among them is nil.
func (a *arguments) read(p *program, args unsafe.Pointer) bool {
	a.words, a.extents = a.words[:0], a.extents[:0]
	complete := true
	for i := range p.params {
		param := &p.params[i]
		at := param.find(args)
		if at == nil {
			return false
		}
		var e extent
		switch param.kind {
		case reflect.Slice:
			s := *(*[]byte)(at)
			e = extent{unsafe.Pointer(unsafe.SliceData(s)), len(s) * param.size, cap(s) * param.size}
			if a.words = append(a.words, 0, int64(len(s)), int64(cap(s))); s == nil {
				a.words[len(a.words)-1] = -1
			}
		case reflect.String:
			s := *(*string)(at)
			e, a.words = extent{unsafe.Pointer(unsafe.StringData(s)), len(s), len(s)}, append(a.words, 0, int64(len(s)), int64(len(s)))
		case reflect.Pointer:
			e, a.words = extent{*(*unsafe.Pointer)(at), param.size, param.size}, append(a.words, 0)
			complete = complete && e.start != nil
		case reflect.Array:
			e, a.words = extent{at, param.size, param.size}, append(a.words, 0)
		default:
			if a.words = append(a.words, param.number(at)); param.hops != nil { // the device gets a copy, which no write would reach
				e = extent{at, param.size, param.size}
			}
		}
		a.extents = append(a.extents, e)
	}
	return complete
}

func (p *param) find(args unsafe.Pointer) unsafe.Pointer {
	for _, hop := range p.hops {
		if args = *(*unsafe.Pointer)(unsafe.Add(args, hop)); args == nil {
			return nil
		}
	}
	return unsafe.Add(args, p.offset)
}

// number returns an integer's value, or the bits of anything else.
func (p *param) number(at unsafe.Pointer) int64 {
	var bits uint64
	switch p.size {
	case 1:
		bits = uint64(*(*uint8)(at))
	case 2:
		bits = uint64(*(*uint16)(at))
	case 4:
		bits = uint64(*(*uint32)(at))
	default:
		bits = *(*uint64)(at)
	}
	if unused := 64 - 8*p.size; p.kind >= reflect.Int && p.kind <= reflect.Int64 {
		return int64(bits) << unused >> unused
	}
	return int64(bits)
}

// prove finds which of the kernel's checks cannot fail in this launch, and reports whether that is all.
func (a *arguments) prove(p *program, size [3]int) (all bool) {
	if a.bounds == nil {
		a.bounds, a.proofs = make([]interval.Interval, len(p.Bounds)), make([]byte, len(p.Proofs))
	}
	interval.Eval(a.bounds, p.Bounds, size, a.words)
	all = !p.MayPanic
	for i, node := range p.Proofs {
		if a.proofs[i] = '1'; !a.bounds[node].NotNegative() {
			a.proofs[i], all = '0', false
		}
	}
	for i := range p.params {
		for _, proof := range p.params[i].Reslices {
			if proof < 0 || a.proofs[proof] == '0' {
				a.extents[i].len = a.extents[i].capacity
			}
		}
	}
	return all
}

// overlap is how a launch's arguments share memory that it writes.
type overlap int

const (
	apart     overlap = iota
	inPlace           // each call has its own element of it
	entangled         // calls may depend on each other
)

// overlapOf is for two arguments that share memory, and may have the same start.
func overlapOf(a, b *param, sameStart bool) overlap {
	switch ownElements := a.Elementwise && b.Elementwise && a.size == b.size; {
	case !a.Written && !b.Written:
		return apart
	case ownElements && sameStart:
		return inPlace
	}
	return entangled
}

func (a *arguments) overlap(p *program) (worst overlap) {
	for i, x := range a.extents {
		for j, y := range a.extents[:i] {
			distance := uintptr(y.start) - uintptr(x.start)
			if meet := distance < uintptr(x.len) || -distance < uintptr(y.len); meet && min(x.len, y.len) > 0 {
				worst = max(worst, overlapOf(&p.params[i], &p.params[j], distance == 0))
			}
		}
	}
	return worst
}
