package translate

import (
	"fmt"
	"go/token"
	"slices"
)

// place is what can be assigned to. Plain data is a C lvalue. Anything else is in parts, each in a C
// variable of its own, so that the device's compiler sees where every address comes from.
type place struct {
	shape *shape
	c     string
	at    location // of plain data; for a pointer or a slice, where it may point
	parts []*place
	items *itemLoop // in which a place that is not plain was declared

	fixed  *value // the value of what never changes, or of what is static, once that is assigned
	static bool
	name   string
}

// location is where plain data lies.
type location struct {
	origin *origin
	index  *form  // of the element of the root that it is or lies in, where that is known
	path   string // the fields within that element
	inside bool   // a further index is within the element
}

// root is a variable or an argument.
type root struct {
	name     string
	space    string
	param    int       // its place in Spec.Params, if it is in global space
	readOnly bool      // it is a copy, so a store would be lost
	loop     *loop     // in which it was declared
	items    *itemLoop // likewise
	array    bool      // an argument that is one array, whose elements are told apart as a slice's are
}

// origin is the memory that an address may point into: a root, or whatever is assigned to a variable.
type origin struct {
	root    *root
	sources []*origin
	holder  *place
	loop    *loop // of the holder
	pos     token.Pos
}

func (r *root) start() location { return location{origin: &origin{root: r}, index: &form{}} }

func (o *origin) roots() (roots []*root) {
	seen := map[*origin]bool{}
	var visit func(*origin)
	visit = func(o *origin) {
		if seen[o] {
			return
		}
		if seen[o] = true; o.root != nil && !slices.Contains(roots, o.root) {
			roots = append(roots, o.root)
		}
		for _, source := range o.sources {
			visit(source)
		}
	}
	visit(o)
	return roots
}

// space returns the address space of o's roots, or nothing if they differ. It is final only after the walk.
func (o *origin) space() string {
	roots := o.roots()
	switch {
	case roots == nil:
		return "global"
	case slices.ContainsFunc(roots, func(r *root) bool { return r.space != roots[0].space }):
		return ""
	}
	return roots[0].space
}

func (l location) field(i int) location {
	l.path, l.inside = fmt.Sprintf("%s.%d.", l.path, i), true
	return l
}

// element is the location so many elements on, or within an array at l.
func (l location) element(index form) location {
	switch {
	case l.inside && index.isConst():
		l.path += fmt.Sprintf("[%d]", index.k)
	case l.inside || l.index == nil:
		l.index = nil
	default:
		sum := l.index.plus(index, 1)
		if l.index = &sum; !sum.isTame() {
			l.index = nil
		}
	}
	return l
}

// intoArray is the location of the first element of the array at l.
func (l location) intoArray() location {
	r := l.origin.root
	isWhole := r != nil && r.array && l.path == "" && !l.inside
	l.inside = !isWhole
	return l
}

const readOnlyReason = "a kernel cannot assign to this: it lies beside slices or pointers, and either all its calls share it or its index is not constant"

// maxPrivateBytes is the largest variable. A GPU has little more for each work-item.
const maxPrivateBytes = 256 << 10

// variable makes a place with anything in it.
func (t *translator) variable(s *shape, name string) *place {
	p := &place{shape: s, name: name, items: t.items, static: s.isStatic()}
	if s.size > maxPrivateBytes {
		t.refuse("a kernel cannot hold or copy %s, which has more than %d bytes; use a slice or a pointer", t.typeName(s.goType), maxPrivateBytes)
	}
	switch {
	case s.isPlain():
		r, ctype := &root{name: name, space: "private", loop: t.loop, items: t.items, array: s.kind == array}, t.types.of(s)
		p.c, p.at = t.name(name), r.start()
		t.decls = append(t.decls, func() (string, string) { return qualify(r.space, ctype), p.c })
		return p
	case s.kind == slice || s.kind == pointer && !p.static:
		p.at.origin = &origin{holder: p, loop: t.loop, pos: t.pos}
		p.c, t.holders = t.declareAddress(s.elem, p.at.origin, name), append(t.holders, p.at.origin)
	}
	for _, part := range s.parts() {
		p.parts = append(p.parts, t.variable(part, name))
	}
	return p
}

func qualify(space, ctype string) string {
	if space == "private" {
		return ctype
	}
	return space + " " + ctype
}

func (t *translator) declareAddress(elem *shape, o *origin, hint string) string {
	name, ctype := t.name(hint), t.types.of(elem)
	t.decls = append(t.decls, func() (string, string) { return o.space() + " " + ctype, "*" + name })
	return name
}

// address puts an address in a new variable.
func (t *translator) address(elem *shape, at location, format string, args ...any) string {
	name := t.declareAddress(elem, at.origin, "")
	t.define(name, fmt.Sprintf(format, args...))
	return name
}

func fixed(v value) *place {
	if v.shape.kind == array && v.shape.isPlain() {
		return &place{shape: v.shape, c: v.c, at: v.at, fixed: &v}
	}
	return &place{shape: v.shape, fixed: &v}
}

// part returns a field of p, or an element if p is an array in parts.
func (t *translator) part(p *place, i int) *place {
	switch {
	case p.fixed != nil:
		return fixed(p.fixed.parts[i])
	case p.parts != nil:
		return p.parts[i]
	}
	s := p.shape.fields[i].shape
	if s.size == 0 { // which C has no room for
		return t.variable(s, "")
	}
	return &place{shape: s, c: fmt.Sprintf("%s.f%d", p.c, i), at: p.at.field(i)}
}

func (t *translator) load(p *place) value {
	s := p.shape
	v := value{shape: s}
	switch {
	case p.fixed != nil:
		return *p.fixed
	case p.static:
		t.refuse("%s is used before it has a value that is known when the kernel is compiled", p.name)
	case s.kind <= float:
		t.note(access{at: p.at})
		return t.compute(s, "%s", p.c)
	case s.kind == array && s.isPlain():
		t.note(access{at: p.at})
		copied := t.variable(s, "")
		t.emit("%s = %s;", copied.c, p.c)
		return value{shape: s, c: copied.c, at: copied.at}
	case v.isAddress():
		v.c, v.at = t.address(s.elem, p.at, "%s", p.c), p.at
	}
	for i := range s.parts() {
		v.parts = append(v.parts, t.load(t.part(p, i)))
	}
	return v
}

func (t *translator) store(p *place, v value) {
	s := p.shape
	switch {
	case p.static:
		t.storeStatic(p, v)
		return
	case p.fixed != nil:
		t.refuse(readOnlyReason)
	case s.kind <= float || s.kind == array && s.isPlain():
		if s.kind == array {
			t.note(access{at: v.at})
		}
		t.note(access{at: p.at, writes: true})
		t.effect(p.at.origin, p.c+" = "+v.c+";")
		return
	case v.isAddress():
		if p.items != t.items {
			t.refuse("the items of a group cannot assign to %s, a pointer or slice that they share", p.name)
		}
		p.at.origin.sources = append(p.at.origin.sources, v.at.origin)
		if v.at.origin.root == nil && v.at.origin.holder == nil { // nil, which is of every space
			v.c = "0"
		}
		t.emit("%s = %s;", p.c, v.c)
	}
	for i, part := range v.parts {
		t.store(t.part(p, i), part)
	}
}

func (t *translator) storeStatic(p *place, v value) {
	if old := p.fixed; old != nil && (old.ref != v.ref || old.fn != v.fn) {
		t.refuse("a variable of type %s must keep one value, which is known when the kernel is compiled", t.typeName(p.shape.goType))
	}
	v.shape = p.shape
	p.fixed = &v
}

// clear sets p to zero.
func (t *translator) clear(p *place) {
	s := p.shape
	switch {
	case s.kind == array && s.isPlain():
		t.clearElements(t.sliceOf(p))
	case s.kind == record || s.kind == array:
		for i := range s.parts() {
			t.clear(t.part(p, i))
		}
	default:
		t.store(p, t.zero(s))
	}
}

// sliceOf returns all of a plain array.
func (t *translator) sliceOf(p *place) value {
	s, length := &shape{kind: slice, elem: p.shape.elem}, value{shape: p.shape}.len()
	return value{shape: s, c: p.c + ".e", at: p.at.intoArray(), parts: []value{truth(false), length, length}}
}

// elementOf returns an element of a slice, with no check.
func (t *translator) elementOf(v, index value) *place {
	if v.shape.elem.size == 0 {
		return t.variable(v.shape.elem, "")
	}
	at := v.at.element(index.form)
	at.inside = true
	return &place{shape: v.shape.elem, c: v.c + "[" + index.c + "]", at: at}
}

func (t *translator) addressOf(p *place) value {
	v := value{shape: pointerTo(p.shape)}
	switch {
	case v.shape.isStatic():
		v.ref = p
		return v
	case p.c == "": // a field of an argument
		copied := t.variable(p.shape, "")
		t.store(copied, *p.fixed)
		t.accesses = slices.DeleteFunc(t.accesses, func(a access) bool { return a.at.origin == copied.at.origin })
		p, copied.at.origin.root.readOnly = copied, true
	}
	v.c, v.at, v.parts = t.address(p.shape, p.at, "&%s", p.c), p.at, []value{truth(false)}
	return v
}

const nilMessage = "invalid memory address or nil pointer dereference"

func (t *translator) deref(v value) *place {
	if !v.shape.isStatic() {
		if isNil := v.parts[nilPart]; isNil.c != "0" {
			t.check(never, isNil.c, nilMessage)
		}
		return &place{shape: v.shape.elem, c: "(*" + v.c + ")", at: v.at}
	}
	if v.ref == nil {
		t.refuse("this pointer is always nil")
	}
	return v.ref
}

// checkAddresses refuses the pointers that a device cannot have, once all assignments are known.
func (t *translator) checkAddresses() {
	for _, o := range t.holders {
		mixed := o.space() == ""
		t.Generic = t.Generic || mixed
		for _, r := range o.roots() {
			switch {
			case mixed && r.space == "constant":
				t.refuseAt(o.pos, "a variable cannot point both into %s, which is constant, and into other memory", r.name)
			case r.loop != nil && !o.loop.isWithin(r.loop):
				t.refuseAt(o.pos, "%s may point at a variable of a loop's earlier trip, which needs allocation", o.holder.name)
			}
		}
	}
}
