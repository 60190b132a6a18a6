package sema

import (
	"cmp"
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// function is the state of the definition being read.
type function struct {
	object  *tree.Object // nil between functions
	body    *tree.Body
	outside *tree.Body
	scope   Scope
	stmts   []tree.Stmt
	labels  map[token.Sym]*namedLabel
	gotos   []jump
	block   *Block // the innermost statement expression
	deepest int32  // of the expressions in it
}

type namedLabel struct {
	label   tree.Label
	defined bool
	block   *Block
}

type jump struct {
	name  token.Sym
	pos   source.Pos
	block *Block
}

// EndFunction ends a definition at its closing brace, and returns it.
func (c *Checker) EndFunction(end source.Pos) *tree.Object {
	o := c.fn.object
	for _, j := range c.fn.gotos {
		if to := c.fn.labels[j.name]; !to.defined {
			c.Errorf(j.pos, "use of undeclared label '%s'", c.Table.Name(j.name))
		} else if !to.block.holds(j.block) {
			c.Errorf(j.pos, "cannot jump into a statement expression")
		}
	}
	if o.Type.Elem().Kind > types.Void && c.Log.Errors() == 0 && c.reachesEnd() {
		c.Warnf("return-type", end, "non-void function does not return a value in all control paths")
	}
	c.emit(tree.Stmt{Action: tree.Return, Pos: end})
	o.Stmts = slices.Clone(c.fn.stmts)
	c.CloseScope(c.fn.scope)
	c.fn = function{body: c.fn.outside, stmts: c.fn.stmts[:0]}
	return o
}

// reachesEnd reports whether control may run past the last statement so far.
func (c *Checker) reachesEnd() bool {
	stmts := c.fn.stmts
	if n := len(stmts); n > 0 && stmts[n-1].Action == tree.Return {
		return false
	}
	unseen := make([]int, c.fn.body.NumLabels+1) // the statement after each label, until it is visited
	for i := range stmts {
		if stmts[i].Action == tree.Mark || stmts[i].Action == tree.Join {
			unseen[stmts[i].To] = i + 1
		}
	}
	work := []int{0}
	visit := func(l tree.Label) {
		if unseen[l] != 0 {
			work, unseen[l] = append(work, unseen[l]), 0
		}
	}
	for len(work) > 0 {
		i := work[len(work)-1]
		work = work[:len(work)-1]
		if i == len(stmts) {
			return true
		}
		switch s := &stmts[i]; {
		case s.Action == tree.Declare, s.Action == tree.Eval && s.X.Op != tree.Trap:
			work = append(work, i+1)
		case s.Action == tree.Switch:
			for _, r := range s.Cases.Ranges {
				visit(r.To)
			}
			if !s.Cases.Exhaustive {
				visit(s.Else)
			}
		default:
			visit(s.To)
			visit(s.Else)
		}
	}
	return false
}

func (c *Checker) emit(s tree.Stmt) { c.fn.stmts = append(c.fn.stmts, s) }

// NewLabel makes a label, for Mark to place.
func (c *Checker) NewLabel() tree.Label {
	c.fn.body.NumLabels++
	return tree.Label(c.fn.body.NumLabels)
}

// Mark places a label here. Unroll is not 0 for the head of a loop that asks for unrolling.
func (c *Checker) Mark(l tree.Label, unroll int, pos source.Pos) {
	c.emit(tree.Stmt{Action: tree.Mark, Pos: pos, To: l, Unroll: int32(unroll)})
}

// Join is Mark for a label to which nothing jumps back.
func (c *Checker) Join(l tree.Label, pos source.Pos) {
	c.emit(tree.Stmt{Action: tree.Join, Pos: pos, To: l})
}

// Jump goes to a label.
func (c *Checker) Jump(to tree.Label, pos source.Pos) {
	c.emit(tree.Stmt{Action: tree.Jump, Pos: pos, To: to})
}

// Branch goes to one of two labels, by the condition of a statement.
func (c *Checker) Branch(test *tree.Expr, then, otherwise tree.Label) {
	if test.Op == tree.Assign && test.Flags&tree.Parenthesised == 0 && test.Args[1].Op == tree.Const {
		c.Warnf("parentheses", test.Pos, "using the result of an assignment as a condition without parentheses")
	}
	if test = c.Value(test); !test.Type.IsScalar() {
		if !isBad(test) {
			c.Errorf(test.Pos, "statement requires expression of scalar type (%s invalid)", test.Type)
		}
		return
	}
	switch test = c.truth(test); {
	case test.IsZero():
		c.Jump(otherwise, test.Pos)
	case test.Op == tree.Const:
		c.Jump(then, test.Pos)
	default:
		c.emit(tree.Stmt{Action: tree.Branch, Pos: test.Pos, X: test, To: then, Else: otherwise})
	}
}

// Eval is an expression statement.
func (c *Checker) Eval(e *tree.Expr) {
	c.emit(tree.Stmt{Action: tree.Eval, Pos: e.Pos, X: c.Value(e)})
}

// Return is a return statement, whose value may be nil.
func (c *Checker) Return(e *tree.Expr, pos source.Pos) {
	switch result, name := c.fn.object.Type.Elem(), c.fn.object.Name; {
	case e == nil && result.Kind > types.Void:
		c.Errorf(pos, "non-void function '%s' should return a value", name)
	case e == nil:
	case result.Kind != types.Void:
		e = c.implicitly(e, result, returning)
	case e.Type.Kind > types.Void:
		c.Errorf(pos, "void function '%s' should not return a value", name)
	default:
		c.Eval(e)
		e = nil
	}
	c.emit(tree.Stmt{Action: tree.Return, Pos: pos, X: e})
}

func (c *Checker) namedLabel(name token.Sym) *namedLabel {
	if c.fn.labels == nil {
		c.fn.labels = map[token.Sym]*namedLabel{}
	}
	if c.fn.labels[name] == nil {
		c.fn.labels[name] = &namedLabel{label: c.NewLabel()}
	}
	return c.fn.labels[name]
}

// Label is name:.
func (c *Checker) Label(name token.Sym, pos source.Pos) {
	l := c.namedLabel(name)
	if l.defined {
		c.Errorf(pos, "redefinition of label '%s'", c.Table.Name(name))
	}
	l.defined, l.block = true, c.fn.block
	c.Mark(l.label, 0, pos)
}

// Goto is goto name.
func (c *Checker) Goto(name token.Sym, pos source.Pos) {
	c.Jump(c.namedLabel(name).label, pos)
	c.fn.gotos = append(c.fn.gotos, jump{name, pos, c.fn.block})
}

// Block is a statement expression being read.
type Block struct {
	outer   *Block
	start   int
	deepest int32
}

// holds reports whether inner is b or is inside it. The nil block is the whole function.
func (b *Block) holds(inner *Block) bool {
	for inner != b && inner != nil {
		inner = inner.outer
	}
	return inner == b
}

// InFunction reports whether a function's body is being read.
func (c *Checker) InFunction() bool { return c.fn.object != nil }

// BeginBlock starts a statement expression.
func (c *Checker) BeginBlock() *Block {
	c.fn.block = &Block{outer: c.fn.block, start: len(c.fn.stmts), deepest: c.fn.deepest}
	c.fn.deepest = 0
	return c.fn.block
}

// EndBlock ends a statement expression. If hasValue, its last statement was an Eval that gives that.
func (c *Checker) EndBlock(b *Block, hasValue bool, pos source.Pos) *tree.Expr {
	stmts := c.fn.stmts[b.start:]
	result := c.Cast(voidType, c.constant(intType, 0, pos), pos)
	if hasValue {
		result, stmts = stmts[len(stmts)-1].X, stmts[:len(stmts)-1]
	}
	e := c.node(tree.Block, result.Type, pos, result)
	e.Object = &tree.Object{Body: &tree.Body{Stmts: slices.Clone(stmts)}}
	c.above(e, c.fn.deepest)
	c.fn.stmts, c.fn.block, c.fn.deepest = c.fn.stmts[:b.start], b.outer, max(c.fn.deepest, b.deepest)
	if isBad(result) {
		return result
	}
	return e
}

// Switch is a switch statement being read.
type Switch struct {
	End tree.Label // where break goes

	at         int // the index of its statement
	t          types.Type
	hasDefault bool
}

// BeginSwitch starts a switch on e.
func (c *Checker) BeginSwitch(e *tree.Expr) *Switch {
	if e = c.Value(e); !isBad(e) && !e.Type.IsInteger() {
		e = c.Errorf(e.Pos, "statement requires expression of integer type (%s invalid)", e.Type)
	}
	s := &Switch{End: c.NewLabel(), at: len(c.fn.stmts), t: promoted(e.Type)}
	cases := &tree.Cases{Exhaustive: e.Type.Tag() != nil}
	if !isBad(e) {
		e = c.toArithmetic(e, s.t)
	}
	c.emit(tree.Stmt{Action: tree.Switch, Pos: e.Pos, X: e, Else: s.End, Cases: cases})
	return s
}

// caseLabel marks this point, sharing the label of a case that comes just before.
func (c *Checker) caseLabel(pos source.Pos) tree.Label {
	if last := c.fn.stmts[len(c.fn.stmts)-1]; last.Action == tree.Join {
		return last.To
	}
	l := c.NewLabel()
	c.Join(l, pos)
	return l
}

// Case is case low:, or case low ... high: where high is not nil.
func (c *Checker) Case(s *Switch, low, high *tree.Expr, pos source.Pos) {
	to, t := c.caseLabel(pos), types.Scalar(s.t.Kind.Narrow()).IR()
	first, ok := c.caseValue(s, low)
	last := first
	if high != nil && ok {
		last, ok = c.caseValue(s, high)
	}
	if !ok {
		return
	}
	first, last = t.Signed(uint64(first)), t.Signed(uint64(last))
	cases := c.fn.stmts[s.at].Cases
	if !s.t.Kind.IsSigned() && first >= 0 && last < 0 { // read as signed, it wraps round
		top := int64(math.MaxInt64 >> (64 - t.Bits()))
		cases.Ranges = append(cases.Ranges, tree.Range{Low: first, High: top, To: to, Pos: low.Pos})
		first = -top - 1
	}
	if first <= last && (s.t.Kind.IsSigned() || first < 0 == (last < 0)) {
		cases.Ranges = append(cases.Ranges, tree.Range{Low: first, High: last, To: to, Pos: low.Pos})
	}
}

// caseValue is the value of a case. In a switch on 128 bits it must have no more than 64.
func (c *Checker) caseValue(s *Switch, e *tree.Expr) (int64, bool) {
	if e = c.Value(e); s.t.Kind.IsWide() && e.Op == tree.Const && e.Type.IsInteger() {
		e = c.toKind(e, s.t.Kind)
		if s.t.Kind.IsSigned() && !exactly(e).IsInt64() {
			c.Errorf(e.Pos, "integer constant does not fit in 64 bits")
			return 0, false
		}
	}
	return c.Integer(e)
}

// Default is default:.
func (c *Checker) Default(s *Switch, pos source.Pos) {
	if s.hasDefault {
		c.Errorf(pos, "multiple default labels in one switch")
	}
	to := c.caseLabel(pos)
	stmt := &c.fn.stmts[s.at]
	s.hasDefault, stmt.Else, stmt.Cases.Exhaustive = true, to, false
}

// EndSwitch ends a switch.
func (c *Checker) EndSwitch(s *Switch, pos source.Pos) {
	c.Join(s.End, pos)
	ranges := c.fn.stmts[s.at].Cases.Ranges
	slices.SortStableFunc(ranges, func(a, b tree.Range) int { return cmp.Compare(a.Low, b.Low) })
	for i := 1; i < len(ranges); i++ {
		if ranges[i].Low <= ranges[i-1].High {
			c.Errorf(ranges[i].Pos, "duplicate case value '%d'", ranges[i].Low)
			c.Log.Notef(ranges[i-1].Pos, "previous case defined here")
		}
	}
}
