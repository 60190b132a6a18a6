package translate

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// hoist evaluates the calls, slice expressions and logical operators in es, in order. Go's compiler does
// so before it reads any variable or element around them.
func (t *translator) hoist(es ...ast.Expr) {
	for _, e := range es {
		if e == nil {
			continue
		}
		ast.Inspect(e, func(n ast.Node) bool {
			e, ok := n.(ast.Expr)
			if !ok {
				return true
			}
			_, isFunc := e.(*ast.FuncLit)
			if tv := t.info().Types[e]; isFunc || tv.Value != nil || tv.IsType() {
				return false
			}
			switch e := e.(type) {
			case *ast.CallExpr:
				if t.info().Types[e.Fun].IsType() {
					return true
				}
				t.frame.hoisted[e] = t.call(e)
			case *ast.SliceExpr:
				t.hoist(e.X, e.Low, e.High, e.Max)
				t.frame.hoisted[e] = []value{t.slice(e)}
			case *ast.BinaryExpr:
				if e.Op != token.LAND && e.Op != token.LOR {
					return true
				}
				t.frame.hoisted[e] = []value{t.logical(e)}
			default:
				return true
			}
			return false
		})
	}
}

func (t *translator) info() *types.Info { return t.frame.pkg.TypesInfo }

func (t *translator) shapeAt(e ast.Expr) *shape {
	t.at(e.Pos())
	return t.shapeOf(t.info().TypeOf(e))
}

// eval evaluates an expression that is not part of another.
func (t *translator) eval(e ast.Expr) value {
	t.hoist(e)
	return t.expr(e)
}

// values evaluates a list that has been hoisted, or the one call that stands for it. A nil gets the
// shape that is wanted in its place.
func (t *translator) values(es []ast.Expr, want func(i int) *shape) (values []value) {
	if len(es) == 1 {
		if results, ok := t.frame.hoisted[ast.Unparen(es[0])]; ok {
			return results
		}
	}
	for i, e := range es {
		if t.info().Types[e].IsNil() {
			values = append(values, t.zero(want(i)))
		} else {
			values = append(values, t.expr(e))
		}
	}
	return values
}

func (t *translator) exprAs(e ast.Expr, s *shape) value {
	return t.values([]ast.Expr{e}, func(int) *shape { return s })[0]
}

// expr evaluates an expression that has been hoisted.
func (t *translator) expr(e ast.Expr) value {
	if k := t.info().Types[e].Value; k != nil {
		return t.literal(t.shapeAt(e), k)
	}
	if results, ok := t.frame.hoisted[e]; ok {
		return results[0]
	}
	if fn := t.function(e); fn != nil {
		return value{shape: t.shapeAt(e), fn: fn}
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.expr(e.X)
	case *ast.CallExpr:
		to := t.shapeAt(e)
		v := t.exprAs(e.Args[0], to)
		t.at(e.Lparen)
		return t.convert(v, to)
	case *ast.CompositeLit:
		return t.composite(e)
	case *ast.UnaryExpr:
		return t.unary(e)
	case *ast.BinaryExpr:
		return t.binaryExpr(e)
	case *ast.TypeAssertExpr:
		t.shapeAt(e.X)
	}
	return t.load(t.placeOf(e))
}

func (t *translator) binaryExpr(e *ast.BinaryExpr) value {
	for _, pair := range [][2]ast.Expr{{e.X, e.Y}, {e.Y, e.X}} {
		if t.info().Types[pair[0]].IsNil() {
			return t.negateIf(e.Op == token.NEQ, isNil(t.expr(pair[1])))
		}
	}
	x, y := t.expr(e.X), t.operand(e.Op, e.Y)
	t.at(e.OpPos)
	return t.binary(e.Op, x, y)
}

// operand evaluates the right side of op. A constant count of a shift need not have an integer type.
func (t *translator) operand(op token.Token, e ast.Expr) value {
	if k := t.info().Types[e].Value; k != nil && (op == token.SHL || op == token.SHR) {
		return t.literal(basicShape(types.Uint64), k)
	}
	return t.expr(e)
}

func isNil(v value) value {
	if v.shape.isStatic() {
		return truth(v.ref == nil && v.fn == nil)
	}
	return v.parts[nilPart]
}

func (t *translator) logical(e *ast.BinaryExpr) value {
	isAnd, outer := e.Op == token.LAND, t.facts
	x := t.negateIf(!isAnd, t.eval(e.X))
	if x.known && x.bits == 0 {
		return truth(!isAnd)
	}
	// x || y is !(!x && !y).
	both := t.compute(boolShape, "%s", x.c)
	t.emit("if (%s) {", x.c)
	t.assume(x.yes...)
	y := t.negateIf(!isAnd, t.eval(e.Y))
	t.emit("%s = %s;", both.c, y.c)
	t.emit("}")
	t.facts = outer
	both.yes, both.no = append(append([]fact{}, x.yes...), y.yes...), []fact{{kind: pinned}}
	for _, f := range both.yes {
		if f.kind == selective || (f.a.varies()|f.b.varies())&byData != 0 {
			both.no[0].kind = selective
		}
	}
	both.shape = t.shapeAt(e)
	return t.negateIf(!isAnd, both)
}

func (t *translator) unary(e *ast.UnaryExpr) value {
	if e.Op == token.AND {
		return t.addressOf(t.addressable(e.X))
	}
	x := t.expr(e.X)
	switch t.at(e.OpPos); e.Op {
	case token.NOT:
		return t.negateIf(true, x)
	case token.XOR:
		return t.compute(x.shape, "~%s", x.c).as(t.wrap(form{k: -1}.plus(x.form, -1), x.shape))
	case token.SUB:
		return t.negative(x)
	}
	return x
}

// addressable is placeOf, but gives a composite literal a variable.
func (t *translator) addressable(e ast.Expr) *place {
	literal, ok := ast.Unparen(e).(*ast.CompositeLit)
	if !ok {
		return t.placeOf(e)
	}
	return t.stored(t.composite(literal))
}

func (t *translator) stored(v value) *place {
	p := t.variable(v.shape, "")
	t.store(p, v)
	return p
}

// placeOf evaluates the operands of e, and checks them.
func (t *translator) placeOf(e ast.Expr) *place { return t.locate(e)() }

// locate evaluates the operands of e. The function that it returns checks them, which an assignment does
// only after it has evaluated its right side.
func (t *translator) locate(e ast.Expr) func() *place {
	ready := func(p *place) func() *place { return func() *place { return p } }
	if t.info().Types[e].Value != nil {
		return ready(fixed(t.expr(e)))
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.locate(e.X)
	case *ast.Ident:
		t.at(e.Pos())
		return ready(t.lookup(t.info().Uses[e]))
	case *ast.StarExpr:
		v := t.expr(e.X)
		return func() *place {
			t.at(e.Star)
			return t.deref(v)
		}
	case *ast.SelectorExpr:
		s := t.info().Selections[e]
		if s == nil { // of a package
			return t.locate(e.Sel)
		}
		base := t.base(e.X)
		return func() *place {
			p := base()
			t.at(e.Sel.Pos())
			return t.fields(p, s.Index())
		}
	case *ast.IndexExpr:
		base := t.base(e.X)
		index := t.index(e.Index)
		return func() *place {
			p := base()
			t.at(e.Lbrack)
			return t.element(p, index)
		}
	}
	return ready(fixed(t.expr(e)))
}

// base is locate for what is indexed or selected from. A slice or a pointer is an operand.
func (t *translator) base(e ast.Expr) func() *place {
	if s := t.shapeAt(e); s.kind == slice || s.kind == pointer {
		p := fixed(t.expr(e))
		return func() *place { return p }
	}
	return t.locate(e)
}

// through follows p if it is a pointer.
func (t *translator) through(p *place) *place {
	if p.shape.kind == pointer {
		return t.deref(t.load(p))
	}
	return p
}

func (t *translator) fields(p *place, path []int) *place {
	for _, i := range path {
		p = t.part(t.through(p), i)
	}
	return p
}

func (t *translator) index(e ast.Expr) value {
	if k := t.info().Types[e].Value; k != nil {
		return t.literal(intShape, k)
	}
	return t.expr(e)
}

func (t *translator) composite(e *ast.CompositeLit) value {
	s := t.shapeAt(e)
	switch s.kind {
	case pointer: // an element that leaves out its &T
		return t.addressOf(t.stored(t.compositeOf(s.elem, e)))
	case slice:
		v := t.sliceOf(fixed(t.compositeOf(t.backing(s, e), e)))
		v.shape = s
		return v
	}
	return t.compositeOf(s, e)
}

// backing is the array behind a slice literal.
func (t *translator) backing(s *shape, e *ast.CompositeLit) *shape {
	length := int64(0)
	for _, i := range t.keysOf(e) {
		length = max(length, i+1)
	}
	return arrayOf(s.elem, length)
}

// keysOf returns the index or the field that each element of a literal sets.
func (t *translator) keysOf(e *ast.CompositeLit) (keys []int64) {
	next := int64(0)
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if k := t.info().Types[pair.Key].Value; k != nil {
				next, _ = constant.Int64Val(constant.ToInt(k))
			} else {
				next = t.fieldNumber(e, pair.Key.(*ast.Ident).Name)
			}
		}
		keys, next = append(keys, next), next+1
	}
	return keys
}

func (t *translator) fieldNumber(e *ast.CompositeLit, name string) (i int64) {
	s := t.shapeAt(e)
	if s.kind == pointer {
		s = s.elem
	}
	for s.fields[i].name != name {
		i++
	}
	return i
}

func elementValue(element ast.Expr) ast.Expr {
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		return pair.Value
	}
	return element
}

func (t *translator) compositeOf(s *shape, e *ast.CompositeLit) value {
	keys := t.keysOf(e)
	if s.kind == array && s.isPlain() {
		p := t.variable(s, "")
		if int64(len(keys)) < s.length {
			t.clear(p)
		}
		for i, element := range e.Elts {
			t.store(t.elementOf(t.sliceOf(p), t.integer(intShape, keys[i])), t.expr(elementValue(element)))
		}
		return value{shape: s, c: p.c, at: p.at}
	}
	shapes := s.parts()
	v := value{shape: s, parts: make([]value, len(shapes))}
	for i, element := range e.Elts {
		v.parts[keys[i]] = t.exprAs(elementValue(element), shapes[keys[i]])
	}
	for i, part := range v.parts {
		if part.shape == nil {
			v.parts[i] = t.zero(shapes[i])
		}
		v.parts[i].shape = shapes[i]
	}
	return v
}
