package translate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// label is a place to jump to.
type label struct {
	name  string
	used  bool
	items *itemLoop  // that it lies in
	yield *yieldBody // likewise
}

// target is a loop or a switch.
type target struct {
	label      types.Object // or nil
	end, again *label       // again is nil for a switch
}

func (t *translator) newLabel(hint string) *label {
	return &label{name: t.name(hint), items: t.items, yield: t.yield}
}

func (t *translator) mark(l *label) {
	if l.used {
		t.emit("%s:;", l.name)
	}
}

func (t *translator) jump(l *label) {
	switch t.jumps++; {
	case l.items != t.items:
		t.refuse("the items of a group run together, so one cannot leave their loop; use continue")
	case l.yield != t.yield:
		t.yield.leave(t, l)
	default:
		l.used = true
		t.emit("goto %s;", l.name)
	}
}

func (t *translator) assume(facts ...fact) { t.facts = append(slices.Clip(t.facts), facts...) }

// block translates statements, and reports whether control never reaches their end.
func (t *translator) block(list []ast.Stmt) (leaves bool) {
	outer, outerLoop := t.facts, t.loop
	for _, s := range list {
		for labeled, ok := s.(*ast.LabeledStmt); ok; labeled, ok = labeled.Stmt.(*ast.LabeledStmt) {
			t.frame.labels[t.info().Defs[labeled.Label]] = t.newLabel(labeled.Label.Name)
		}
	}
	for _, s := range list {
		var name types.Object
		for labeled, ok := s.(*ast.LabeledStmt); ok; labeled, ok = s.(*ast.LabeledStmt) {
			if name, s = t.info().Defs[labeled.Label], labeled.Stmt; t.isGoneTo(name) {
				t.emit("%s:;", t.frame.labels[name].name)
				t.facts, t.loop, t.Loops, leaves = outer, &loop{t.loop}, true, false
				t.assume(fact{kind: pinned})
			}
		}
		if !leaves || hasDeclarations(s) {
			leaves = t.stmt(s, name) || leaves
		}
	}
	t.facts, t.loop = outer, outerLoop
	return leaves
}

func hasDeclarations(s ast.Stmt) bool {
	assign, ok := s.(*ast.AssignStmt)
	_, declares := s.(*ast.DeclStmt)
	return declares || ok && assign.Tok == token.DEFINE
}

func (t *translator) isGoneTo(name types.Object) (found bool) {
	ast.Inspect(t.frame.body, func(n ast.Node) bool {
		if b, ok := n.(*ast.BranchStmt); ok && b.Tok == token.GOTO && t.info().Uses[b.Label] == name {
			found = true
		}
		return !found
	})
	return found
}

// stmt translates a statement that may have a label, and reports whether control never passes it.
func (t *translator) stmt(s ast.Stmt, name types.Object) (leaves bool) {
	if s == nil {
		return false
	}
	t.at(s.Pos())
	outer, jumps := t.facts, t.jumps
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.ExprStmt:
		x := ast.Unparen(s.X)
		t.discards = t.discardsAtomic(x)
		t.hoist(x)
		t.discards = false
		call, ok := x.(*ast.CallExpr)
		if !ok {
			t.expr(x)
		}
		return ok && t.info().Types[call.Fun].IsBuiltin() && types.ExprString(ast.Unparen(call.Fun)) == "panic"
	case *ast.DeclStmt:
		t.declStmt(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		t.assignStmt(s)
	case *ast.IncDecStmt:
		op := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
		t.hoist(s.X)
		t.modify(s.X, op, s.TokPos, func() value { return t.literal(t.shapeAt(s.X), one) })
	case *ast.ReturnStmt:
		t.returnStmt(s)
		return true
	case *ast.BranchStmt:
		t.branchStmt(s)
		return true
	case *ast.IfStmt:
		return t.ifStmt(s)
	case *ast.BlockStmt:
		leaves = t.block(s.List)
	case *ast.SwitchStmt:
		t.switchStmt(s, name)
	case *ast.ForStmt:
		t.forStmt(s, name)
	case *ast.RangeStmt:
		t.rangeStmt(s, name)
	case *ast.GoStmt:
		t.refuse("a kernel cannot start a goroutine; its calls already run in parallel")
	case *ast.DeferStmt:
		t.refuse("a kernel cannot use defer, which needs Go's runtime")
	case *ast.TypeSwitchStmt:
		t.refuse("a kernel cannot use a type switch, which needs an interface")
	default:
		t.refuse("a kernel cannot use a channel, since a device has no goroutines")
	}
	if t.facts = outer; t.jumps != jumps && escapes(s) {
		t.assume(fact{kind: pinned})
	}
	return leaves
}

// escapes reports whether some calls may skip what follows s.
func escapes(s ast.Stmt) (found bool) {
	_, isLoop := s.(*ast.ForStmt)
	_, isRange := s.(*ast.RangeStmt)
	ast.Inspect(s, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ReturnStmt:
			found = true
		case *ast.BranchStmt:
			found = found || n.Label != nil || !isLoop && !isRange
		}
		return !found
	})
	return found
}

func (t *translator) declStmt(d *ast.GenDecl) {
	if d.Tok != token.VAR {
		return
	}
	for _, spec := range d.Specs {
		spec := spec.(*ast.ValueSpec)
		t.hoist(spec.Values...)
		values := t.values(spec.Values, func(int) *shape { return t.shapeAt(spec.Type) })
		for i, name := range spec.Names {
			if t.at(name.Pos()); values == nil {
				t.bindZero(t.info().Defs[name])
			} else {
				t.bind(t.info().Defs[name], values[i])
			}
		}
	}
}

func (t *translator) assignStmt(s *ast.AssignStmt) {
	t.hoist(s.Lhs...)
	t.hoist(s.Rhs...)
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		op := s.Tok - token.ADD_ASSIGN + token.ADD
		t.modify(s.Lhs[0], op, s.TokPos, func() value { return t.operand(op, s.Rhs[0]) })
		return
	}
	t.assign(s.Lhs, func() []value { return t.values(s.Rhs, func(i int) *shape { return t.shapeAt(s.Lhs[i]) }) })
}

// assign evaluates the operands on the left and then the right side, and only then assigns, from left to right.
func (t *translator) assign(left []ast.Expr, right func() []value) {
	stores := make([]func(value), len(left))
	for i, e := range left {
		id, _ := ast.Unparen(e).(*ast.Ident)
		switch defined := t.info().Defs[id]; {
		case e == nil || id != nil && id.Name == "_":
			stores[i] = func(value) {}
		case defined != nil:
			stores[i] = func(v value) { t.bind(defined, v) }
		default:
			p := t.locate(e)
			stores[i] = func(v value) { t.store(p(), v) }
		}
	}
	for i, v := range right() {
		stores[i](v)
	}
}

// modify is e op= operand.
func (t *translator) modify(e ast.Expr, op token.Token, pos token.Pos, operand func() value) {
	p := t.placeOf(e)
	first := len(t.accesses)
	old := t.load(p)
	for i := first; i < len(t.accesses); i++ {
		t.accesses[i].discarded = true // no check looks at the left operand
	}
	y := operand()
	t.at(pos)
	t.store(p, t.binary(op, old, y))
}

func (t *translator) branchStmt(s *ast.BranchStmt) {
	name := t.info().Uses[s.Label]
	switch s.Tok {
	case token.FALLTHROUGH:
		return
	case token.GOTO:
		t.jump(t.frame.labels[name])
		return
	}
	for _, target := range slices.Backward(t.frame.targets) {
		switch {
		case name != nil && target.label != name:
		case s.Tok == token.BREAK:
			t.jump(target.end)
			return
		case target.again != nil:
			t.jump(target.again)
			return
		}
	}
}

func (t *translator) ifStmt(s *ast.IfStmt) (leaves bool) {
	t.stmt(s.Init, nil)
	cond := t.eval(s.Cond)
	switch {
	case cond.known && cond.bits != 0: // the other side need not be fit for a device
		return t.block(s.Body.List)
	case cond.known:
		return t.stmt(s.Else, nil)
	}
	outer := t.facts
	t.emit("if (%s) {", cond.c)
	t.assume(cond.yes...)
	thenLeaves := t.block(s.Body.List)
	t.facts = outer
	t.assume(cond.no...)
	if s.Else != nil {
		t.emit("} else {")
	}
	elseLeaves := t.stmt(s.Else, nil)
	t.emit("}")
	switch t.facts = outer; {
	case thenLeaves && (s.Else == nil || !escapes(s.Else)):
		t.assume(cond.no...)
	case elseLeaves && !escapes(s.Body):
		t.assume(cond.yes...)
	case escapes(s):
		t.assume(fact{kind: pinned})
	}
	return thenLeaves && elseLeaves
}

// switchStmt tests the cases in order, and jumps to their bodies.
func (t *translator) switchStmt(s *ast.SwitchStmt, name types.Object) {
	t.stmt(s.Init, nil)
	tag := truth(true)
	if s.Tag != nil {
		tag = t.eval(s.Tag)
	}
	end := t.newLabel("break")
	otherwise, bodies := end, []*label(nil)
	for _, clause := range s.Body.List {
		body, cases := t.newLabel("case"), clause.(*ast.CaseClause).List
		if bodies = append(bodies, body); cases == nil {
			otherwise = body
		}
		for _, e := range cases {
			t.emit("if (%s) goto %s;", t.matches(tag, e).c, body.name)
			body.used = true
		}
	}
	t.jump(otherwise)
	t.assume(fact{kind: pinned})
	t.frame.targets = append(t.frame.targets, &target{label: name, end: end})
	for i, clause := range s.Body.List {
		t.mark(bodies[i])
		list := clause.(*ast.CaseClause).Body
		if t.block(list); !fallsThrough(list) {
			t.jump(end)
		}
	}
	t.frame.targets = t.frame.targets[:len(t.frame.targets)-1]
	t.mark(end)
}

func (t *translator) matches(tag value, e ast.Expr) value {
	if t.info().Types[e].IsNil() {
		return isNil(tag)
	}
	v := t.eval(e)
	if tag.shape.kind == boolean && tag.c == "1" {
		return v
	}
	return t.compare(token.EQL, tag, v)
}

func fallsThrough(list []ast.Stmt) bool {
	for _, s := range slices.Backward(list) {
		for labeled, ok := s.(*ast.LabeledStmt); ok; labeled, ok = s.(*ast.LabeledStmt) {
			s = labeled.Stmt
		}
		if _, empty := s.(*ast.EmptyStmt); !empty {
			branch, ok := s.(*ast.BranchStmt)
			return ok && branch.Tok == token.FALLTHROUGH
		}
	}
	return false
}
