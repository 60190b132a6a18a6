package sema

import (
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

// Overloads are resolved as in clang, which borrows the rule of C++: each argument's conversion has a
// rank, and the winner is no worse than any rival on every argument, and better on one. But a pointer to
// the wrong type loses to any candidate that needs none.

type rank uint8

const (
	exact rank = iota
	qualified
	toGeneric
	promotion
	conversion
	widening // of a scalar to a vector
	// C allows the next two with a warning. Each is one worse where the pointer also becomes generic.
	dropsQualifiers
	_
	otherPointee
	_
	impossible
)

func (r rank) isSloppy() bool { return r >= otherPointee }

func rankValue(arg *tree.Expr, to types.Type) rank {
	switch from := arg.Type; {
	case to.Kind == types.Pointer:
		return rankPointer(arg, to.Elem())
	case types.Same(from, to):
		return exact
	case from.IsVector():
	case to.IsVector() && from.IsNumber():
		return widening
	case to.Kind == types.Int && from.IsInteger() && from.Kind < types.Int,
		from.Kind.IsFloat() && to.Kind.IsFloat() && to.Kind == from.Kind+1:
		return promotion
	case to.IsNumber() && from.IsNumber(), to.Kind == types.Bool && from.Kind == types.Pointer,
		to.Kind == types.Sampler && from.IsInteger(), to.Kind == types.Event && isNull(arg):
		return conversion
	}
	return impossible
}

func rankPointer(arg *tree.Expr, to types.Type) rank {
	if isNull(arg) {
		if to.Space == types.Generic {
			return promotion // so that one overload wins
		}
		return conversion
	}
	if arg.Type.Kind != types.Pointer {
		return impossible
	}
	switch from := arg.Type.Elem(); {
	case !from.Space.Within(to.Space):
		return impossible
	case to.Kind == types.Void && from.Kind != types.Void:
		return conversion + spacePenalty(from, to)
	case !types.Same(from, to):
		return otherPointee + spacePenalty(from, to)
	case from.Quals&^to.Quals != 0:
		return dropsQualifiers + spacePenalty(from, to)
	case from.Space != to.Space:
		return toGeneric
	case from.Quals != to.Quals:
		return qualified
	}
	return exact
}

func spacePenalty(from, to types.Type) rank {
	if from.Space != to.Space {
		return 1
	}
	return 0
}

// resolve chooses among the functions that the program declares and those of the library. It reports
// a call that fits none, or several equally, and returns nil.
func (c *Checker) resolve(declared []*tree.Object, f *family, args []*tree.Expr, pos source.Pos) *tree.Object {
	plain := len(declared) == 1 && !declared[0].Overloadable
	if plain && len(f.overloads) == 0 {
		return declared[0]
	}
	c.ranks, c.viable = c.ranks[:0], c.viable[:0]
	for i, o := range declared {
		params := o.Type.Params()
		c.consider(i, len(params), args, func(j int) rank { return rankValue(args[j], params[j]) })
	}
	for i := range f.overloads {
		params := f.overloads[i].Params
		c.consider(len(declared)+i, len(params), args, func(j int) rank {
			if params[j].Flags&builtin.Pointer != 0 {
				return rankPointer(args[j], pointee(params[j]))
			}
			return rankValue(args[j], fromBuiltin(params[j]))
		})
	}
	switch best := c.winner(len(args), len(declared)); {
	case best >= len(declared):
		return f.object(best - len(declared))
	case best >= 0:
		return declared[best]
	case plain:
		return declared[0]
	case slices.ContainsFunc(args, func(a *tree.Expr) bool { return a.Type.Kind.IsWide() }):
		for i, a := range args {
			args[i] = c.narrowed(a)
		}
		return c.resolve(declared, f, args, pos)
	case len(c.viable) == 0:
		c.Errorf(pos, "no matching function for call to '%s'", f.name)
	default:
		c.Errorf(pos, "call to '%s' is ambiguous", f.name)
	}
	names := make([]string, len(args))
	for i, a := range args {
		names[i] = a.Type.String()
	}
	c.Log.Notef(pos, "the arguments have types (%s)", strings.Join(names, ", "))
	return nil
}

// consider adds a candidate to the viable ones, with its ranks, if the arguments fit it.
func (c *Checker) consider(candidate, params int, args []*tree.Expr, rankOf func(int) rank) {
	if params != len(args) {
		return
	}
	start := len(c.ranks)
	for i := range args {
		r := rankOf(i)
		if r == impossible {
			c.ranks = c.ranks[:start]
			return
		}
		c.ranks = append(c.ranks, r)
	}
	c.viable = append(c.viable, candidate)
}

// winner returns the best viable candidate, or -1. The first few are the program's own, which win ties
// with the library's.
func (c *Checker) winner(arity, own int) int {
	beats := func(i, j int) bool {
		a, b := c.ranks[i*arity:][:arity], c.ranks[j*arity:][:arity]
		if sloppy := slices.ContainsFunc(b, rank.isSloppy); sloppy != slices.ContainsFunc(a, rank.isSloppy) {
			return sloppy
		}
		for k := range a {
			if a[k] > b[k] {
				return false
			}
		}
		return !slices.Equal(a, b) || c.viable[i] < own && c.viable[j] >= own
	}
	if len(c.viable) == 0 {
		return -1
	}
	best := 0
	for i := range c.viable {
		if beats(i, best) {
			best = i
		}
	}
	for i := range c.viable {
		if i != best && !beats(best, i) {
			return -1
		}
	}
	return c.viable[best]
}
