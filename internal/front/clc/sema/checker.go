// Package sema gives meaning to OpenCL C, as the parser reads it.
//
// The parser calls a Checker for each construct, and gets back a checked and folded piece of the
// tree. There is no untyped tree, since C cannot be parsed without knowing its declarations. What is
// wrong is reported in clang's words and becomes a Bad expression, about which nothing more is said.
package sema

import (
	"slices"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// The limits, which keep a build quick and its stack small.
const (
	MaxExprDepth    = 30000
	MaxTypeDepth    = 256
	MaxObjectBytes  = 1 << 30
	MaxStaticBytes  = 256 << 20 // of a unit's global and constant data
	MaxPrivateBytes = 4 << 20
	MaxOverloads    = 1024
	MaxMembers      = 1 << 20 // of all the structs and unions in a unit
	MaxAlign        = 4096
)

// Dialect is the variety of the language.
type Dialect struct {
	Version                 int
	Generic                 bool // pointers are generic unless they say otherwise
	GlobalVariables         bool
	SinglePrecisionConstant bool
	Contract                bool // a*b+c is fused
	// Library is for the bodies of built-ins. Their names are not declared, any scalar combines with
	// any vector, and casts may change address spaces.
	Library      bool
	Muted        []string // names of warnings
	HasExtension func(name string) bool
}

// Checker checks one unit.
type Checker struct {
	Dialect
	Log   *source.Log
	Table *token.Table

	unit        *tree.Unit
	symbols     []symbol // by token.Sym
	hidden      []hiding
	depth       int32 // of scopes; 0 is the program's
	fn          function
	lastUser    map[*tree.Object]*tree.Body
	strings     map[string]*tree.Object
	staticBytes int
	members     int
	repeats     int // items made by range designators
	reach       Reach

	exprs    []tree.Expr
	operands []*tree.Expr
	made     int
	ranks    []rank
	viable   []int
}

// New returns a checker for a new unit.
func New(dialect Dialect, table *token.Table, log *source.Log) *Checker {
	c := &Checker{
		Dialect: dialect, Log: log, Table: table,
		lastUser: map[*tree.Object]*tree.Body{}, strings: map[string]*tree.Object{},
	}
	if !dialect.Library {
		c.unit = &tree.Unit{}
	}
	c.fn.body = &tree.Body{} // for the temporaries of operands that are never evaluated
	return c
}

// Finish returns the unit, which means nothing if the log has errors.
func (c *Checker) Finish() *tree.Unit {
	for _, o := range c.unit.Objects {
		if o.Class == tree.Function && !o.Defined {
			o.Builtin = c.redeclaredBuiltin(o)
		}
	}
	return c.unit
}

// Errorf reports an error, and returns a Bad expression.
func (c *Checker) Errorf(pos source.Pos, format string, args ...any) *tree.Expr {
	c.Log.Errorf(pos, format, quoted(args)...)
	return c.bad(pos)
}

// Warnf reports a warning that -Wno-name silences.
func (c *Checker) Warnf(name string, pos source.Pos, format string, args ...any) {
	if !slices.Contains(c.Muted, name) && !slices.Contains(c.Muted, "everything") {
		c.Log.Warnf(pos, format+" [-W"+name+"]", quoted(args)...)
	}
}

// quoted lets messages take types as they are.
func quoted(args []any) []any {
	for i, a := range args {
		if t, ok := a.(types.Type); ok {
			args[i] = t.Quote()
		}
	}
	return args
}

func (c *Checker) bad(pos source.Pos) *tree.Expr { return c.node(tree.Bad, types.Type{}, pos) }

func isBad(exprs ...*tree.Expr) bool {
	for _, e := range exprs {
		if e.Op == tree.Bad {
			return true
		}
	}
	return false
}

// node makes an expression. Nodes and their operand lists come from slabs, which grow with the unit.
func (c *Checker) node(op tree.Op, t types.Type, pos source.Pos, args ...*tree.Expr) *tree.Expr {
	slab := min(max(32, c.made/2), 1024)
	if len(c.exprs) == 0 {
		c.exprs = make([]tree.Expr, slab)
	}
	e := &c.exprs[0]
	c.exprs = c.exprs[1:]
	c.made++
	e.Op, e.Type, e.Pos = op, t, pos
	if len(args) == 0 {
		return e
	}
	if len(c.operands) < len(args) {
		c.operands = make([]*tree.Expr, max(slab, len(args)))
	}
	e.Args, c.operands = c.operands[:len(args):len(args)], c.operands[len(args):]
	for i, a := range args {
		e.Args[i] = a
		c.above(e, a.Depth)
	}
	return e
}

// above notes that evaluating e takes a tree of that depth.
func (c *Checker) above(e *tree.Expr, depth int32) {
	e.Depth = max(e.Depth, depth+1)
	c.fn.deepest = max(c.fn.deepest, e.Depth)
	if e.Depth > MaxExprDepth {
		c.Log.Fatalf(e.Pos, "expression is deeper than the limit of %d operators", MaxExprDepth)
	}
}

// Reach says whether the code being read can run.
type Reach uint8

// The reaches.
const (
	Live        Reach = iota
	Skipped           // a constant condition passes over it, but a jump might not
	Unevaluated       // it will be dropped
)

// Enter makes the code that follows no more reachable than r, and returns what Leave takes.
func (c *Checker) Enter(r Reach) (outer Reach) {
	outer, c.reach = c.reach, max(c.reach, r)
	return outer
}

// Leave undoes Enter.
func (c *Checker) Leave(outer Reach) { c.reach = outer }

// Unless is r if test is a constant whose truth is not the one wanted, and otherwise Live.
func (c *Checker) Unless(test *tree.Expr, wanted bool, r Reach) Reach {
	if test.Op == tree.Var && test.Object.Value != nil && test.Type.Quals&types.Volatile == 0 {
		test = test.Object.Value
	}
	if test.Op == tree.Const && test.Type.IsInteger() && test.IsZero() == wanted {
		return r
	}
	return Live
}

var (
	voidType  = types.Scalar(types.Void)
	boolType  = types.Scalar(types.Bool)
	intType   = types.Scalar(types.Int)
	longType  = types.Scalar(types.Long)
	ulongType = types.Scalar(types.ULong)
)
