package translate

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/clove-cl/clove/internal/gokernel/interval"
)

var one = constant.MakeInt64(1)

// loop is code that may run again, with new variables each time.
type loop struct{ outer *loop }

func (l *loop) isWithin(other *loop) bool {
	for l != nil && l != other {
		l = l.outer
	}
	return l != nil
}

// trip translates a loop's body, after start has set its variables.
func (t *translator) trip(body *ast.BlockStmt, name types.Object, end *label, start func()) {
	f, again, outer := t.frame, t.newLabel("continue"), t.facts
	t.loop, f.targets = &loop{t.loop}, append(f.targets, &target{name, end, again})
	t.Loops = true
	start()
	t.block(body.List)
	t.mark(again)
	t.loop, f.targets, t.facts = t.loop.outer, f.targets[:len(f.targets)-1], outer
}

func (t *translator) forStmt(s *ast.ForStmt, name types.Object) {
	end := t.newLabel("break")
	t.loop = &loop{t.loop} // each trip has its own copy of what Init declares
	defer func() { t.loop = t.loop.outer }()
	if c, ok := t.countedLoop(s); ok {
		t.counted(s, c, name, end)
		return
	}
	t.stmt(s.Init, nil)
	t.emit("for (;;) {")
	cond := truth(true)
	if s.Cond != nil {
		cond = t.eval(s.Cond)
		t.emit("if (!%s) break;", cond.c)
	}
	t.trip(s.Body, name, end, func() { t.assume(cond.yes...) })
	t.stmt(s.Post, nil)
	t.emit("}")
	t.mark(end)
}

// count is the header "for k := first; k op limit; k += step", where only that changes k.
type count struct {
	counter      types.Object
	first, limit ast.Expr
	op           token.Token
	step         int64
}

func (t *translator) countedLoop(s *ast.ForStmt) (c count, ok bool) {
	init, _ := s.Init.(*ast.AssignStmt)
	cond, _ := s.Cond.(*ast.BinaryExpr)
	if init == nil || cond == nil || len(init.Lhs) != 1 || init.Tok != token.DEFINE {
		return c, false
	}
	c = count{counter: t.info().Defs[init.Lhs[0].(*ast.Ident)], first: init.Rhs[0], limit: cond.Y, op: cond.Op}
	isCounter := func(e ast.Expr) bool {
		id, ok := e.(*ast.Ident)
		return ok && c.counter != nil && t.info().Uses[id] == c.counter
	}
	switch post := s.Post.(type) {
	case *ast.IncDecStmt:
		if isCounter(post.X) {
			c.step = map[token.Token]int64{token.INC: 1, token.DEC: -1}[post.Tok]
		}
	case *ast.AssignStmt:
		if k := t.info().Types[post.Rhs[0]].Value; k != nil && isCounter(post.Lhs[0]) {
			step, _ := constant.Int64Val(constant.ToInt(k))
			c.step = step * map[token.Token]int64{token.ADD_ASSIGN: 1, token.SUB_ASSIGN: -1}[post.Tok]
		}
	}
	rises := c.step > 0 && (c.op == token.LSS || c.op == token.LEQ)
	falls := c.step < 0 && (c.op == token.GTR || c.op == token.GEQ)
	if !isCounter(cond.X) || !rises && !falls || !(form{k: c.step}).isTame() {
		return c, false
	}
	of := t.shapeOf(c.counter.Type())
	return c, of.kind == integer && !of.isUint64() && len(t.changesOf(c.counter)) == 1
}

// counted translates a loop whose counter lies between its first value and its limit.
func (t *translator) counted(s *ast.ForStmt, c count, name types.Object, end *label) {
	first := t.eval(c.first)
	of := t.shapeOf(c.counter.Type())
	k := value{shape: of, c: t.declare(of.scalarName(), c.counter.Name()), form: t.anyOf(of, byData)}
	t.frame.vars[c.counter] = fixed(k)
	t.emit("for (%s = %s;;) {", k.c, first.c)
	limit := t.eval(c.limit)
	last := limit.form.offset(map[token.Token]int64{token.LSS: -1, token.GTR: 1}[c.op])
	span := atom{op: interval.Span, operands: []form{first.form, last, last.offset(c.step)}}
	if c.step < 0 {
		span.operands[0], span.operands[1] = last, first.form
	}
	span.lo, span.hi = of.limits()
	span.varies = byTrip | first.form.varies() | last.varies()
	k.form = t.fresh(span)
	t.frame.vars[c.counter] = fixed(k)
	cond := t.compare(c.op, k, limit)
	t.emit("if (!%s) break;", cond.c)
	// A step of one stops at a strict limit, so it cannot wrap.
	exact := c.op == token.LSS && c.step == 1 || c.op == token.GTR && c.step == -1
	t.trip(s.Body, name, end, func() {
		if t.assume(cond.yes...); exact && c.step > 0 {
			t.assume(fact{kind: atMost, a: first.form, b: k.form})
		}
	})
	if step := t.integer(intShape, c.step).c; exact {
		t.emit("%s += %d;", k.c, c.step)
	} else {
		t.emit("%s = %s;", k.c, wrapping(of, k.c, token.ADD, step))
	}
	t.emit("}")
	t.mark(end)
}

func (t *translator) rangeStmt(s *ast.RangeStmt, name types.Object) {
	end := t.newLabel("break")
	defer t.mark(end)
	body := func(values ...func() value) {
		t.trip(s.Body, name, end, func() { t.rangeAssign(s, values) })
	}
	if sizes, ok := t.itemSizes(s.X); ok {
		t.itemLoop(sizes, body)
		return
	}
	switch of := t.shapeAt(s.X); {
	case of.kind == function:
		t.rangeFunc(s, name, end)
	case of.text:
		t.rangeText(t.eval(s.X), body)
	case of.kind == integer:
		t.each(t.eval(s.X), func(k value) { body(just(k)) })
	default:
		p := t.rangedOver(s, of)
		t.each(lengthOf(p), func(k value) {
			body(just(k), func() value { return t.load(t.checkedElement(t.through(p), k)) })
		})
	}
}

func just(v value) func() value { return func() value { return v } }

func lengthOf(p *place) value {
	switch p.shape.kind {
	case slice:
		return p.fixed.len()
	case pointer:
		return value{shape: p.shape.elem}.len()
	}
	return value{shape: p.shape}.len()
}

// rangedOver evaluates a slice, an array or a pointer to one.
func (t *translator) rangedOver(s *ast.RangeStmt, of *shape) *place {
	t.hoist(s.X)
	id, _ := ast.Unparen(s.X).(*ast.Ident)
	v, _ := t.info().Uses[id].(*types.Var)
	switch {
	case of.kind != slice && s.Value == nil: // the length is a constant
		return &place{shape: of}
	case of.kind == array && v != nil && v.Parent() == v.Pkg().Scope():
		return t.placeOf(s.X) // no call may change a table that the others read, so it needs no copy
	}
	return fixed(t.expr(s.X))
}

func (t *translator) rangeAssign(s *ast.RangeStmt, values []func() value) {
	left := []ast.Expr{s.Key, s.Value}[:len(values)]
	t.hoist(left...)
	t.assign(left, func() []value {
		right := make([]value, len(left))
		for i, e := range left {
			if id, ok := e.(*ast.Ident); e != nil && (!ok || id.Name != "_") {
				right[i] = values[i]()
			}
		}
		return right
	})
}

func (t *translator) rangeText(text value, body func(...func() value)) {
	next, decoded := t.declare("long", "k"), t.declare("int2", "rune")
	t.note(access{at: location{origin: text.at.origin}})
	t.emit("for (%s = 0; %[1]s < %s; %[1]s += %[3]s.y) {", next, text.len().c, decoded)
	var bytes []any
	for i := range 4 {
		bytes = append(bytes, t.compute(byteShape, "%s + %d < %s ? %s[%[1]s + %[2]d] : 0", next, i, text.len().c, text.c).c)
	}
	t.emit(decoded+" = go_rune(%s, %s, %s, %s);", bytes...)
	body(just(t.compute(intShape, "%s", next)), just(t.compute(runeShape, "%s.x", decoded)))
	t.emit("}")
}

// yieldBody is the body of a loop over a function. To leave it, it returns false to that function, and
// jumps once that has returned too.
type yieldBody struct {
	exit   string // a C variable: 0, or the number of the label to jump to
	labels []*label
	done   *label // of the call that is being translated
}

func (y *yieldBody) leave(t *translator, l *label) {
	if !slices.Contains(y.labels, l) {
		y.labels = append(y.labels, l)
	}
	t.emit("%s = %d;", y.exit, slices.Index(y.labels, l)+1)
	t.jump(y.done)
}

func (t *translator) rangeFunc(s *ast.RangeStmt, name types.Object, end *label) {
	iterator, f := t.eval(s.X).fn, t.frame
	if iterator == nil {
		t.refuse("this function is always nil")
	}
	y := &yieldBody{exit: t.compute(runeShape, "0").c}
	yield := &closure{inline: func(args []value) []value {
		caller, outer, pos := t.frame, t.yield, t.pos
		t.frame, t.yield = f, y
		t.at(s.For)
		t.check(never, y.exit, "range function continued iteration after function for loop body returned false")
		y.done = t.newLabel("yielded")
		var values []func() value
		for _, arg := range args {
			values = append(values, just(arg))
		}
		t.trip(s.Body, name, end, func() { t.rangeAssign(s, values) })
		t.mark(y.done)
		t.frame, t.yield, t.pos = caller, outer, pos
		return []value{t.compute(boolShape, "!%s", y.exit)}
	}}
	t.invoke(iterator, []value{{shape: t.shapeAt(s.X), fn: yield}})
	for i, l := range y.labels {
		t.emit("if (%s == %d) {", y.exit, i+1)
		t.jump(l)
		t.emit("}")
	}
}
