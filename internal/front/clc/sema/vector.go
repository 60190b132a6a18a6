package sema

import (
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program/types"
	"github.com/clove-cl/clove/internal/source"
)

func validLanes(n int64) bool { return 2 <= n && n <= 4 || n == 8 || n == 16 }

// components is v.xy, v.s01, v.lo and their like.
func (c *Checker) components(v *tree.Expr, name string, pos source.Pos) *tree.Expr {
	if first, stride, ok := halving(name, v.Type.Count()); ok {
		count := (v.Type.Count() + 1) / 2
		return c.swizzle(v, types.Vector(v.Type.Kind, count), series(first, stride, count), pos)
	}
	letters, alphabet := name, "xyzw"
	switch {
	case len(name) > 1 && name[0]|0x20 == 's':
		letters, alphabet = strings.ToLower(name[1:]), "0123456789abcdef"
	case strings.IndexByte("rgba", name[0]) >= 0:
		alphabet = "rgba"
	}
	var picks uint64
	for i := range len(letters) {
		lane := strings.IndexByte(alphabet, letters[i])
		if lane < 0 {
			return c.Errorf(pos, "illegal vector component name '%s'", name)
		}
		if lane >= v.Type.Count() {
			return c.Errorf(pos, "vector component access exceeds type %s", v.Type.Value())
		}
		picks |= uint64(lane) << (4 * i)
	}
	if len(letters) != 1 && !validLanes(int64(len(letters))) {
		return c.Errorf(pos, "vector component access has invalid length %d.  Supported: 1,2,3,4,8,16.", len(letters))
	}
	return c.swizzle(v, types.Vector(v.Type.Kind, len(letters)), picks, pos)
}

func halving(name string, lanes int) (first, stride int, ok bool) {
	switch name {
	case "lo":
		return 0, 1, true
	case "hi":
		return (lanes + 1) / 2, 1, true
	case "even":
		return 0, 2, true
	case "odd":
		return 1, 2, true
	}
	return 0, 0, false
}

func series(first, stride, count int) (picks uint64) {
	for i := range count {
		picks |= uint64(first+i*stride) << (4 * i)
	}
	return picks
}

// swizzle picks lanes of a place or a value, giving type t.
func (c *Checker) swizzle(v *tree.Expr, t types.Type, picks uint64, pos source.Pos) *tree.Expr {
	pick := func(i int) int { return int(picks >> (4 * i) & 15) }
	if v.Op == tree.Const {
		return c.constantLanes(t, pos, func(i int) uint64 { return v.Lane(pick(i) % v.Type.Count()) })
	}
	if v.Op == tree.Lanes {
		var composed uint64
		for i := range t.Count() {
			lane := 15
			if pick(i) < v.Type.Count() {
				lane = v.Pick(pick(i))
			}
			composed |= uint64(lane) << (4 * i)
		}
		v, picks = v.Args[0], composed
	}
	op := tree.Swizzle
	if v.IsPlace() {
		op, t = tree.Lanes, t.Inside(v.Type)
	}
	e := c.node(op, t, pos, v)
	e.Bits = picks
	return e
}

func repeatsLane(e *tree.Expr) bool {
	seen := 0
	for i := range e.Type.Count() {
		if seen&(1<<e.Pick(i)) != 0 {
			return true
		}
		seen |= 1 << e.Pick(i)
	}
	return false
}

// VectorLiteral is (t)(parts).
func (c *Checker) VectorLiteral(t types.Type, parts []*tree.Expr, pos source.Pos) *tree.Expr {
	if len(parts) != 1 {
		return c.vector(t.Value(), parts, false, pos)
	}
	part := c.Value(parts[0])
	if part.Type.Kind == types.Bool { // as one element, and not as a cast, true is 1
		part = c.toKind(part, t.Kind)
	}
	return c.Cast(t, part, pos)
}

// vector joins scalars and vectors. With pad, the lanes that they leave are zero.
func (c *Checker) vector(t types.Type, parts []*tree.Expr, pad bool, pos source.Pos) *tree.Expr {
	count := 0
	for i, part := range parts {
		part = c.Value(part)
		parts[i] = c.implicitly(part, part.Type.Of(t.Kind), initializing)
		count += part.Type.Count()
	}
	for ; pad && count < t.Count(); count++ {
		parts = append(parts, c.constant(t.Elem(), 0, pos))
	}
	switch {
	case isBad(parts...):
		return c.bad(pos)
	case count < t.Count():
		return c.Errorf(pos, "too few elements in vector initialization (expected %d elements, have %d)", t.Count(), count)
	case count > t.Count():
		return c.Errorf(pos, "too many elements in vector initialization (expected %d elements, have %d)", t.Count(), count)
	case !allConstant(parts):
		return c.node(tree.Vector, t, pos, parts...)
	}
	lanes := make([]uint64, 0, 16)
	for _, part := range parts {
		for i := range part.Type.Count() {
			lanes = append(lanes, part.Lane(i))
		}
	}
	return c.constantLanes(t, pos, func(i int) uint64 { return lanes[i] })
}

// Reinterpret is as_t(e).
func (c *Checker) Reinterpret(t types.Type, e *tree.Expr, pos source.Pos) *tree.Expr {
	if e, t = c.Value(e), t.Value(); t.Size() < e.Type.Size() {
		e = c.narrowed(e)
	}
	plain := func(t types.Type) bool { return types.Char <= t.Kind && t.Kind <= types.Pointer }
	switch {
	case isBad(e) || t.Kind == types.Invalid:
		return c.bad(pos)
	case !plain(t) || !plain(e.Type) || t.Size() != e.Type.Size():
		return c.Errorf(pos, "invalid reinterpretation: sizes of %s and %s must match", t, e.Type)
	case t.IR() == e.Type.IR():
		return retype(e, t)
	case t.Lanes == e.Type.Lanes:
		return c.compute(ir.Bitcast, t, pos, e)
	case e.Type.Lanes == 3:
		return c.Reinterpret(t, c.swizzle(e, types.Vector(e.Type.Kind, 4), series(0, 1, 4), pos), pos)
	case t.Lanes == 3:
		return c.swizzle(c.Reinterpret(types.Vector(t.Kind, 4), e, pos), t, series(0, 1, 3), pos)
	}
	return c.compute(ir.Bitcast, t, pos, e)
}

// ConvertVector is __builtin_convertvector(e, t).
func (c *Checker) ConvertVector(t types.Type, e *tree.Expr, pos source.Pos) *tree.Expr {
	switch e = c.Value(e); {
	case isBad(e):
		return e
	case !t.IsVector() || t.Lanes != e.Type.Lanes:
		return c.Errorf(pos, "first two arguments to __builtin_convertvector must have the same number of elements")
	}
	return c.toArithmetic(e, t.Value())
}

// shuffleVector is __builtin_shufflevector(a, b, indices...).
func (c *Checker) shuffleVector(args []*tree.Expr, pos source.Pos) *tree.Expr {
	if !validLanes(int64(len(args)-2)) || !args[0].Type.IsVector() || !types.Same(args[0].Type, args[1].Type) {
		return c.Errorf(pos, "__builtin_shufflevector takes two vectors of one type and 2, 3, 4, 8 or 16 indices")
	}
	t, held := args[0].Type, [2]*tree.Expr{c.hold(args[0]), c.hold(args[1])}
	lanes := make([]*tree.Expr, len(args)-2)
	for i := range lanes {
		n, _ := c.Integer(args[2+i])
		if n < -1 || n >= 2*int64(t.Lanes) {
			return c.Errorf(args[2+i].Pos, "index for __builtin_shufflevector must be less than the total number of vector elements")
		}
		lane := max(0, int(n))
		lanes[i] = c.swizzle(c.variable(held[lane/t.Count()].Object, pos), t.Elem(), uint64(lane%t.Count()), pos)
	}
	return c.after(held[0], c.after(held[1], c.vector(types.Vector(t.Kind, len(lanes)), lanes, false, pos)))
}
