package translate

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"
)

// closure is a function, which is always known when the kernel is compiled.
type closure struct {
	declared *types.Func
	typeArgs typeArgs
	receiver *value // that a method value has bound
	method   bool   // a method expression, whose first argument is yet to select it

	literal *ast.FuncLit
	outer   *frame

	inline func(args []value) []value // the body of a loop over a function
}

// frame is a call that is being inlined.
type frame struct {
	name     string
	pkg      *packages.Package
	body     *ast.BlockStmt
	caller   *frame
	outer    *frame // whose variables a function literal sees
	typeArgs typeArgs
	vars     map[types.Object]*place
	hoisted  map[ast.Expr][]value
	labels   map[types.Object]*label
	targets  []*target // the statements that break and continue may name

	results []*place
	end     *label
	direct  bool    // its only return is its last statement,
	values  []value // which gave these
}

func (t *translator) lookup(o types.Object) *place {
	for f := t.frame; f != nil; f = f.outer {
		if p := f.vars[o]; p != nil {
			return p
		}
	}
	return t.global(o.(*types.Var))
}

// bind gives a new variable its first value. One that never changes needs no place of its own.
func (t *translator) bind(o types.Object, v value) {
	if o == nil || o.Name() == "_" {
		return
	}
	if v.shape = t.shapeOf(o.Type()); t.changesOf(o) == nil {
		t.frame.vars[o] = fixed(v)
		return
	}
	t.frame.vars[o] = t.variable(v.shape, o.Name())
	t.store(t.frame.vars[o], v)
}

func (t *translator) bindZero(o types.Object) *place {
	p := t.variable(t.shapeOf(o.Type()), o.Name())
	t.clear(p)
	t.frame.vars[o] = p
	return p
}

// function returns the function that e names or writes out, or nil if e is something else.
func (t *translator) function(e ast.Expr) *closure {
	switch e := e.(type) {
	case *ast.FuncLit:
		return &closure{literal: e, outer: t.frame, typeArgs: t.frame.typeArgs}
	case *ast.IndexExpr:
		return t.instance(e.X)
	case *ast.IndexListExpr:
		return t.instance(e.X)
	case *ast.SelectorExpr:
		switch s := t.info().Selections[e]; {
		case s == nil:
			return t.function(e.Sel)
		case s.Kind() == types.MethodVal:
			p := t.base(e.X)()
			t.at(e.Sel.Pos())
			return t.method(p, s.Obj())
		case s.Kind() == types.MethodExpr:
			return &closure{declared: s.Obj().(*types.Func), method: true}
		}
	case *ast.Ident:
		if f, ok := t.info().Uses[e].(*types.Func); ok {
			var args []*shape
			for arg := range t.info().Instances[e].TypeArgs.Types() {
				args = append(args, t.shapeOf(arg))
			}
			return &closure{declared: f.Origin(), typeArgs: typeArgs{}.with(f.Origin().Signature().TypeParams(), args)}
		}
	}
	return nil
}

func (t *translator) instance(generic ast.Expr) *closure {
	if _, ok := t.info().TypeOf(generic).(*types.Signature); ok {
		return t.function(ast.Unparen(generic))
	}
	return nil
}

// method binds a method to the receiver at p. It looks the name up again, since p's type may have been a parameter.
func (t *translator) method(p *place, named types.Object) *closure {
	found, path, _ := types.LookupFieldOrMethod(p.shape.goType, true, named.Pkg(), named.Name())
	f := found.(*types.Func).Origin()
	p = t.fields(p, path[:len(path)-1])
	var receiver value
	switch {
	case !takesPointer(f):
		receiver = t.load(t.through(p))
	case p.shape.kind == pointer:
		receiver = t.load(p)
	default:
		receiver = t.addressOf(p)
	}
	base := p.shape
	if base.kind == pointer {
		base = base.elem
	}
	return &closure{declared: f, receiver: &receiver, typeArgs: typeArgs{}.with(f.Signature().RecvTypeParams(), base.args)}
}

func (t *translator) call(e *ast.CallExpr) []value {
	fun := ast.Unparen(e.Fun)
	if t.info().Types[fun].IsBuiltin() {
		return t.builtin(e)
	}
	t.hoist(fun)
	t.hoist(e.Args...)
	fn := t.expr(fun).fn
	t.at(e.Lparen)
	if fn == nil {
		t.refuse("this function is always nil")
	}
	signature, ok := t.shapeAt(fun).goType.Underlying().(*types.Signature)
	if !ok {
		t.refuse("a kernel cannot call %s", types.ExprString(fun))
	}
	params := signature.Params()
	packs := signature.Variadic() && !e.Ellipsis.IsValid()
	for p := range params.Variables() { // so that an interface is refused at the call
		t.refuseInterface(p.Type(), fun)
	}
	args := t.values(e.Args, func(i int) *shape { return t.shapeOf(params.At(min(i, params.Len()-1)).Type()) })
	if last := params.Len() - 1; packs {
		args = append(args[:last:last], t.pack(t.shapeOf(params.At(last).Type()), args[last:]))
	}
	t.at(e.Lparen)
	return t.invoke(fn, args)
}

func (t *translator) refuseInterface(param types.Type, fun ast.Expr) {
	if s, ok := param.(*types.Slice); ok {
		param = s.Elem()
	}
	if _, generic := types.Unalias(param).(*types.TypeParam); !generic && types.IsInterface(param) {
		t.refuse("a kernel cannot call %s, which takes an interface", types.ExprString(fun))
	}
}

// pack makes the slice of a variadic call.
func (t *translator) pack(s *shape, args []value) value {
	if len(args) == 0 {
		return t.zero(s)
	}
	v := t.sliceOf(t.variable(arrayOf(s.elem, int64(len(args))), ""))
	for i, arg := range args {
		t.store(t.elementOf(v, t.integer(intShape, int64(i))), arg)
	}
	return v
}

func (t *translator) invoke(fn *closure, args []value) []value {
	switch {
	case fn.inline != nil:
		return fn.inline(args)
	case fn.method:
		return t.invoke(t.method(fixed(args[0]), fn.declared), args[1:])
	case fn.literal != nil:
		f := &frame{name: "a function literal", pkg: fn.outer.pkg, body: fn.literal.Body, outer: fn.outer, typeArgs: fn.typeArgs}
		return t.inline(f, f.pkg.TypesInfo.TypeOf(fn.literal).(*types.Signature), args)
	case fn.receiver != nil:
		args = append([]value{*fn.receiver}, args...)
	}
	if results, ok := t.intrinsic(fn.declared, args); ok {
		return results
	}
	name := fn.declared.Pkg().Name() + "." + fn.declared.Name()
	d := t.declarationOf(fn.declared)
	if d == nil || d.node.(*ast.FuncDecl).Body == nil {
		t.refuse("a kernel cannot call %s, which is not written in Go", name)
	}
	t.use(d)
	return t.inline(&frame{name: name, pkg: d.pkg, body: d.node.(*ast.FuncDecl).Body, typeArgs: fn.typeArgs}, fn.declared.Signature(), args)
}

func (t *translator) inline(f *frame, signature *types.Signature, args []value) []value {
	// A function may be open twice without recursing, as when a function argument calls it again.
	const maxOpen = 4
	open := 0
	for caller := t.frame; caller != nil; caller = caller.caller {
		if caller.body != f.body {
			continue
		}
		if open++; open == maxOpen || t.frame.outer == nil && !takesFunction(args) {
			t.refuse("%s is recursive, and a device has no stack for recursion; use a loop", f.name)
		}
	}
	pos, facts := t.pos, t.facts
	f.caller, f.end, f.direct = t.frame, t.newLabel("return"), returnsOnlyAtEnd(f.body)
	f.vars, f.hoisted, f.labels = map[types.Object]*place{}, map[ast.Expr][]value{}, map[types.Object]*label{}
	t.frame = f
	params := slices.Collect(signature.Params().Variables())
	if signature.Recv() != nil {
		params = slices.Insert(params, 0, signature.Recv())
	}
	for i, p := range params {
		t.bind(p, args[i])
	}
	for r := range signature.Results().Variables() {
		if r.Name() != "" {
			f.results = append(f.results, t.bindZero(r))
		} else if s := t.shapeOf(r.Type()); f.direct {
			f.results = append(f.results, &place{shape: s})
		} else {
			f.results = append(f.results, t.variable(s, "result"))
		}
	}
	f.direct = f.direct && (f.results == nil || signature.Results().At(0).Name() == "")
	t.block(f.body.List)
	t.mark(f.end)
	if f.values == nil {
		for _, p := range f.results {
			f.values = append(f.values, t.result(f, p))
		}
	}
	t.frame, t.pos, t.facts = f.caller, pos, facts
	return f.values
}

// result reads a result. One that no return statement has set belongs to a function that only panics.
func (t *translator) result(f *frame, p *place) value {
	if f.direct || p.static && p.fixed == nil {
		return t.zero(p.shape)
	}
	return t.load(p)
}

func takesFunction(args []value) bool {
	return slices.ContainsFunc(args, func(v value) bool { return v.fn != nil })
}

func returnsOnlyAtEnd(body *ast.BlockStmt) bool {
	only := true
	ast.Inspect(body, func(n ast.Node) bool {
		if r, ok := n.(*ast.ReturnStmt); ok && r != body.List[len(body.List)-1] {
			only = false
		}
		_, isFunc := n.(*ast.FuncLit)
		return !isFunc
	})
	return only
}

func (t *translator) returnStmt(s *ast.ReturnStmt) {
	f := t.frame
	t.hoist(s.Results...)
	for i, v := range t.values(s.Results, func(i int) *shape { return f.results[i].shape }) {
		if v.shape = f.results[i].shape; f.direct {
			f.values = append(f.values, v)
		} else {
			t.store(f.results[i], v)
		}
	}
	if s != f.body.List[len(f.body.List)-1] {
		t.jump(f.end)
	}
}

func (t *translator) builtin(e *ast.CallExpr) []value {
	name := types.ExprString(ast.Unparen(e.Fun))
	switch t.at(e.Lparen); name {
	case "panic":
		t.panicWith(e.Args[0])
		return nil
	case "make", "new", "append":
		t.shapeAt(e)
		t.refuse("a kernel cannot call %s, since a device has no allocation; use an array, or pass a slice", name)
	case "len", "cap", "min", "max", "copy", "clear", "real", "imag", "complex":
	default:
		t.refuse("a kernel cannot call %s", name)
	}
	t.hoist(e.Args...)
	args := t.values(e.Args, nil)
	x := args[0]
	switch t.at(e.Lparen); name {
	case "len", "cap":
		if x.shape.kind == pointer {
			x = value{shape: x.shape.elem}
		}
		if name == "cap" && x.shape.kind == slice {
			return x.parts[capPart:]
		}
		x = x.len()
	case "min", "max":
		for _, y := range args[1:] {
			x = t.extreme(name, x, y)
		}
	case "copy":
		x = t.copyElements(x, args[1])
	case "clear":
		t.clearElements(x)
		return nil
	case "real":
		x = x.parts[0]
	case "imag":
		x = x.parts[1]
	case "complex":
		x = value{shape: t.shapeAt(e), parts: args}
	}
	return []value{x}
}
