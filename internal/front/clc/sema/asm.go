package sema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Asm is a statement of inline assembly.
type Asm struct {
	Pos             source.Pos
	Template        string
	Outputs, Inputs []AsmOperand
	Clobbers        []string
}

// AsmOperand is [Name] "Constraint" (X).
type AsmOperand struct {
	Name, Constraint string
	X                *tree.Expr
}

// Asm takes a statement with no instructions, which people write to hold the optimiser back. Any other
// is a call of a function that nothing defines, and so may stand only in dead code.
func (c *Checker) Asm(a *Asm) {
	if strings.TrimSpace(a.Template) != "" {
		o := &tree.Object{Name: tree.Assembly, Class: tree.Function, Type: types.FunctionOf(voidType, nil, false), Body: &tree.Body{}}
		c.Eval(c.call(o, nil, a.Pos))
		return
	}
	values := make([]*tree.Object, len(a.Outputs)) // of the inputs that share an output's register
	for _, in := range a.Inputs {
		x := c.Value(in.X)
		if i := a.outputNamed(in.Constraint); i >= 0 && x.Type.Kind > types.Void {
			x = c.hold(x)
			values[i] = x.Object
			c.emit(tree.Stmt{Action: tree.Declare, Pos: a.Pos, X: x})
		} else {
			c.Eval(x)
		}
	}
	for i, out := range a.Outputs {
		isMemory := out.X.Type.Kind == types.Array // as in "+m"(table)
		if !isMemory && !c.modify(out.X, out.X.Pos) {
			continue
		}
		if values[i] != nil {
			out.X = c.Assign(token.Assign, out.X, c.variable(values[i], a.Pos), a.Pos)
		}
		c.Eval(out.X)
	}
	if slices.Contains(a.Clobbers, "memory") {
		c.Eval(c.library("mem_fence", a.Pos, c.constant(intType, 0, a.Pos)))
	}
}

// outputNamed finds the output that a constraint such as "0" or "[sum]" stands for, or gives -1.
func (a *Asm) outputNamed(constraint string) int {
	for i, out := range a.Outputs {
		if constraint == strconv.Itoa(i) || constraint == "["+out.Name+"]" {
			return i
		}
	}
	return -1
}
