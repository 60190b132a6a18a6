package sema

import (
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// An initialiser becomes a flat list of values at offsets. Within one pair of braces a stack of
// cursors walks the object: a designator restarts it, and a value that meets an aggregate descends
// into it, which is how C lets inner braces be left out.

// MaxRepeats is how many elements the range designators of a unit may initialise.
const MaxRepeats = 1 << 20

// Initializer is an expression, or a list in braces.
type Initializer struct {
	Pos         source.Pos
	X           *tree.Expr
	List        []Initializer
	Designators []Designator
}

// Designator is .Field, [First] or [First ... Last].
type Designator struct {
	Pos         source.Pos
	Field       string
	First, Last *tree.Expr
}

type filler struct {
	*Checker
	items []tree.Item
	end   int // of the bytes initialised so far
}

type cursor struct {
	t             types.Type
	offset, index int
}

func (cur *cursor) length() int {
	switch {
	case cur.t.Kind != types.Array:
		return len(cur.t.Tag().Fields)
	case cur.t.Len() == types.Unsized:
		return MaxObjectBytes / max(1, cur.t.Elem().Size())
	}
	return cur.t.Len()
}

func (cur *cursor) child() cursor {
	if cur.t.Kind == types.Array {
		return cursor{t: cur.t.Elem(), offset: cur.offset + cur.index*cur.t.Elem().Size()}
	}
	f := &cur.t.Tag().Fields[cur.index]
	return cursor{t: f.Type, offset: cur.offset + f.Offset}
}

func (cur *cursor) advance() {
	if cur.index++; cur.t.Kind == types.Union {
		cur.index = cur.length()
	}
}

// initialize sets o.Init, and completes o's type if that is an array with no length.
func (c *Checker) initialize(o *tree.Object, init *Initializer) {
	f := filler{Checker: c, items: make([]tree.Item, 0, max(1, len(init.List)))}
	if n := f.fill(o.Type, 0, init); !o.Type.IsComplete() {
		o.Type = types.ArrayOf(o.Type.Elem(), n)
	}
	o.Init = f.items
	readOnly := o.Type.Quals&types.Const != 0 || o.Type.Space == types.Constant
	if readOnly && !o.Type.IsAggregate() && len(o.Init) == 1 {
		value := o.Init[0].Value
		if target, _ := staticAddress(value); value.Op == tree.Const || target != nil && target.Type.Space == types.Constant {
			o.Value = c.again(value, value.Pos)
		}
	}
	if o.Class == tree.Auto && o.Type.IsAggregate() && o.Type.Size() <= MaxPrivateBytes && f.isTable() {
		c.layOut(o)
	}
}

// isTable reports whether the items are all constants, and not far apart.
func (f *filler) isTable() bool {
	for _, item := range f.items {
		if item.Value != nil && item.Value.Op != tree.Const {
			return false
		}
	}
	return f.end <= 256*len(f.items)
}

func (f *filler) add(offset, size int, e *tree.Expr) {
	f.items = append(f.items, tree.Item{Offset: offset, Size: size, Value: e})
	f.end = max(f.end, offset+size)
}

// fill initialises one object, and returns how many elements an array needs for that.
func (f *filler) fill(t types.Type, offset int, init *Initializer) int {
	if t.IsAggregate() && offset < f.end {
		f.add(offset, t.Size(), nil)
	}
	switch {
	case init.X != nil && takesString(t, init.X):
		return f.fillString(t, offset, init.X)
	case init.X != nil && t.Kind == types.Array:
		if !isBad(init.X) {
			f.Errorf(init.Pos, "array initializer must be an initializer list")
		}
	case init.X != nil:
		f.add(offset, t.Size(), f.implicitly(init.X, t, initializing))
	case len(init.List) == 1 && init.List[0].X != nil && init.List[0].Designators == nil && takesString(t, init.List[0].X):
		return f.fillString(t, offset, init.List[0].X)
	case t.IsAggregate():
		return f.fillList(t, offset, init.List)
	default:
		f.fillBraced(t, offset, init)
	}
	return 1
}

func takesString(t types.Type, e *tree.Expr) bool {
	return t.Kind == types.Array && isString(e) && t.Elem().IsInteger() && t.Elem().Size() == 1
}

// takesWhole reports whether e initialises all of an object of type t, and not just its first part.
func takesWhole(t types.Type, e *tree.Expr) bool {
	return !t.IsAggregate() || takesString(t, e) || t.Kind.IsRecord() && types.Same(t, e.Type)
}

func (f *filler) fillString(t types.Type, offset int, e *tree.Expr) int {
	n := e.Type.Len()
	if t.IsComplete() && t.Len() < n {
		if t.Len() < n-1 {
			f.Warnf("excess-initializers", e.Pos, "initializer-string for char array is too long")
		}
		n = t.Len()
	}
	f.add(offset, n, f.node(tree.Load, types.ArrayOf(t.Elem().Value(), n), e.Pos, e))
	return n
}

// fillBraced initialises a scalar or a vector from a list.
func (f *filler) fillBraced(t types.Type, offset int, init *Initializer) {
	parts := make([]*tree.Expr, len(init.List))
	for i := range init.List {
		item := &init.List[i]
		for item.Designators == nil && len(item.List) == 1 {
			item = &item.List[0]
		}
		if parts[i] = item.X; item.Designators != nil || item.X == nil {
			f.Errorf(item.Pos, "invalid initializer for type %s", t.Value())
			return
		}
	}
	switch {
	case t.IsVector():
		f.add(offset, t.Size(), f.vector(t.Value(), parts, true, init.Pos))
	case len(parts) == 0 && t.Kind != types.Invalid:
		f.add(offset, t.Size(), f.constant(t.Value(), 0, init.Pos))
	case len(parts) > 1:
		f.Warnf("excess-initializers", parts[1].Pos, "excess elements in scalar initializer")
		fallthrough
	case len(parts) == 1:
		f.add(offset, t.Size(), f.implicitly(parts[0], t, initializing))
	}
}

func (f *filler) fillList(t types.Type, offset int, list []Initializer) (count int) {
	stack := append(make([]cursor, 0, 4), cursor{t: t, offset: offset})
	for i := range list {
		item, repeats := &list[i], 1
		if item.Designators != nil {
			if stack, repeats = f.designate(stack[:1], item.Designators); repeats == 0 {
				return count
			}
		}
		depth := len(stack)
		if stack = f.descend(stack, item); stack == nil {
			return count
		}
		top, from := &stack[len(stack)-1], len(f.items)
		child := top.child()
		f.fill(child.t, child.offset, item)
		if repeats > 1 && len(stack) >= depth {
			ranged := &stack[depth-1]
			f.repeat(from, repeats-1, ranged.t.Elem().Size(), item.Pos)
			ranged.index += repeats - 1
			stack, top = stack[:depth], ranged
		}
		count = max(count, stack[0].index+1)
		top.advance()
	}
	return count
}

// descend moves to the next object that item can initialise. It returns nil if there is none.
func (f *filler) descend(stack []cursor, item *Initializer) []cursor {
	for steps := 0; steps <= 4*MaxTypeDepth; steps++ {
		top := &stack[len(stack)-1]
		if top.index >= top.length() {
			if stack = stack[:len(stack)-1]; len(stack) == 0 {
				break
			}
			stack[len(stack)-1].advance()
			continue
		}
		child := top.child()
		if !child.t.IsComplete() {
			f.Errorf(item.Pos, "initialization of flexible array member is not allowed")
			return nil
		}
		if e := item.X; e == nil || takesWhole(child.t, e) {
			return stack
		}
		stack = append(stack, child)
	}
	f.Warnf("excess-initializers", item.Pos, "excess elements in initializer")
	return nil
}

// designate points the stack at what the designators name. It also returns how many elements that
// is, or 0 after an error.
func (f *filler) designate(stack []cursor, designators []Designator) (_ []cursor, repeats int) {
	for i, d := range designators {
		if repeats > 1 {
			f.Errorf(d.Pos, "a range designator must come last")
			return nil, 0
		}
		if i > 0 {
			stack = append(stack, stack[len(stack)-1].child())
		}
		if d.Field == "" {
			repeats = f.designateElements(&stack[len(stack)-1], d)
		} else {
			stack, repeats = f.designateField(stack, d)
		}
		if repeats == 0 {
			break
		}
	}
	return stack, repeats
}

func (f *filler) designateField(stack []cursor, d Designator) (_ []cursor, found int) {
	for {
		top, ok := &stack[len(stack)-1], false
		if top.t.Kind.IsRecord() {
			top.index, ok = top.t.Tag().Index(d.Field)
		}
		if !ok {
			f.Errorf(d.Pos, "field designator '%s' does not refer to any field in type %s", d.Field, top.t.Value())
			return nil, 0
		}
		if top.t.Tag().Fields[top.index].Name != "" {
			return stack, 1
		}
		stack = append(stack, top.child())
	}
}

func (f *filler) designateElements(top *cursor, d Designator) int {
	first, ok := f.Integer(d.First)
	last := first
	if ok && d.Last != nil {
		last, ok = f.Integer(d.Last)
	}
	switch {
	case !ok:
	case top.t.Kind != types.Array:
		f.Errorf(d.Pos, "array designator cannot initialize non-array type %s", top.t.Value())
	case first < 0 || last < first || last >= int64(top.length()):
		f.Errorf(d.Pos, "array designator index (%d) exceeds array bounds", last)
	default:
		top.index = int(first)
		return int(last-first) + 1
	}
	return 0
}

// repeat copies the items from that index on into the elements that follow.
func (f *filler) repeat(from, times, stride int, pos source.Pos) {
	items := f.items[from:]
	if f.repeats += min(times, MaxRepeats+1) * len(items); f.repeats > MaxRepeats {
		f.Log.Fatalf(pos, "range designators cover more than the limit of %d elements", MaxRepeats)
		return
	}
	for _, item := range items {
		if e := item.Value; e != nil && e.Op != tree.Const && !isBad(e) {
			f.Errorf(e.Pos, "a range designator needs a constant value")
			return
		}
	}
	for i := 1; i <= times && len(items) > 0; i++ {
		for _, item := range items {
			f.add(item.Offset+i*stride, item.Size, item.Value)
		}
	}
}

// CompoundLiteral is (t){init}.
func (c *Checker) CompoundLiteral(t types.Type, init *Initializer, pos source.Pos) *tree.Expr {
	switch {
	case t.Kind == types.Invalid:
		return c.bad(pos)
	case !t.IsComplete() && t.Kind != types.Array || t.Kind.IsImage():
		return c.Errorf(pos, "compound literal has incomplete type %s", t)
	}
	o := &tree.Object{Name: literalName, Pos: pos, Type: t.In(types.Private), Unit: c.unit, Defined: true}
	if t.Space == types.Constant || !c.InFunction() && t.IsAggregate() {
		o.Class, o.Type.Space = tree.Static, types.Constant
		if c.GlobalVariables && t.Space != types.Constant {
			o.Type.Space = types.Global
		}
		c.Initialize(o, init)
		return c.variable(o, pos)
	}
	c.initialize(o, init)
	c.allocate(o)
	return c.temp(o, pos)
}
