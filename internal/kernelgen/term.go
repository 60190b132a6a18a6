package kernelgen

import (
	"fmt"
	"iter"
	"math"
)

// term is an integer expression whose value the generator can work out for each work-item. So it
// may draw any arithmetic for an address, and keep what turns out to be defined. It never shrinks.
type term struct {
	ctype
	text  string
	value func(*point) int64 // extended as its type is
}

func (x term) String() string { return x.text }

// point is one work-item of one launch, in one trip of a loop.
type point struct {
	*Launch
	at         [3]int64 // its ids less the offset
	item, trip int64
	overflowed bool // signed arithmetic has
}

func (g *generator) points(trips int) iter.Seq[*point] {
	return func(yield func(*point) bool) {
		for i := range g.Launches {
			p := point{Launch: &g.Launches[i]}
			for p.item = range int64(p.items()) {
				rest := p.item
				for d, size := range p.Global {
					p.at[d], rest = rest%int64(size), rest/int64(size)
				}
				for p.trip = range int64(trips) {
					if !yield(&p) {
						return
					}
				}
			}
		}
	}
}

func (t ctype) wrap(x int64) int64 {
	spare := 64 - 8*t.size
	return choose(t.kind == 'i', x<<spare>>spare, int64(uint64(x)<<spare>>spare))
}

func number(t ctype, x int64) term {
	x = t.wrap(x)
	spelled := fmt.Sprintf("(%v)%#xUL", t, uint64(x))
	if t == intType && x >= 0 {
		spelled = fmt.Sprint(x)
	}
	return term{t, spelled, func(*point) int64 { return x }}
}

func small(x int) term { return number(intType, int64(x)) }

func globalID(d int) term {
	return term{sizeType, fmt.Sprintf("get_global_id(%d)", d), func(p *point) int64 { return int64(p.Offset[d]) + p.at[d] }}
}

func globalOffset(d int) term {
	return term{sizeType, fmt.Sprintf("get_global_offset(%d)", d), func(p *point) int64 { return int64(p.Offset[d]) }}
}

func globalSize(d int) term {
	return term{sizeType, fmt.Sprintf("get_global_size(%d)", d), func(p *point) int64 { return int64(p.Global[d]) }}
}

func position(d int) term { return globalID(d).op("-", globalOffset(d)) }

func itemTerm(t ctype) term {
	return term{t, fmt.Sprintf("(%v)item", t), func(p *point) int64 { return t.wrap(p.item) }}
}

var (
	baseTerm = term{sizeType, "base", func(p *point) int64 { return int64(p.Base) }}
	mTerm    = term{uintType, "m", func(p *point) int64 { return int64(p.M) }}
	nTerm    = term{intType, "n", func(p *point) int64 { return int64(p.N) }}
)

func (x term) to(t ctype) term {
	if t == x.ctype {
		return x
	}
	return term{t, fmt.Sprintf("(%v)%v", t, x), func(p *point) int64 { return t.wrap(x.value(p)) }}
}

// commonType does C's usual arithmetic conversions.
func commonType(s, t ctype) ctype {
	s, t = choose(s.size < 4, intType, s), choose(t.size < 4, intType, t)
	return choose(s.size > t.size || s.size == t.size && s.kind == 'u', s, t)
}

// op applies a binary operator of C. A divisor is positive, and a shift count is an int below 32.
func (x term) op(operator string, y term) term {
	t := commonType(x.ctype, y.ctype)
	signed, result := t.kind == 'i', t
	less := func(a, b int64) bool { return choose(signed, a < b, uint64(a) < uint64(b)) }
	truth := func(b bool) int64 { return choose[int64](b, 1, 0) }
	var apply func(a, b int64) (c int64, overflows bool)
	switch operator {
	case "+":
		apply = func(a, b int64) (int64, bool) { return a + b, a+b < a != (b < 0) }
	case "-":
		apply = func(a, b int64) (int64, bool) { return a - b, a-b > a != (b < 0) }
	case "*":
		apply = func(a, b int64) (int64, bool) { return a * b, math.Abs(float64(a)*float64(b)) >= 1<<62 }
	case "/":
		apply = func(a, b int64) (int64, bool) { return choose(signed, a/b, int64(uint64(a)/uint64(b))), false }
	case "%":
		apply = func(a, b int64) (int64, bool) { return choose(signed, a%b, int64(uint64(a)%uint64(b))), false }
	case ">>":
		apply = func(a, b int64) (int64, bool) { return choose(signed, a>>b, int64(uint64(a)>>b)), false }
	case "&":
		apply = func(a, b int64) (int64, bool) { return a & b, false }
	case "|":
		apply = func(a, b int64) (int64, bool) { return a | b, false }
	case "^":
		apply = func(a, b int64) (int64, bool) { return a ^ b, false }
	case "<", ">=":
		result, apply = intType, func(a, b int64) (int64, bool) { return truth(less(a, b) == (operator == "<")), false }
	case ">", "<=":
		result, apply = intType, func(a, b int64) (int64, bool) { return truth(less(b, a) == (operator == ">")), false }
	case "==", "!=":
		result, apply = intType, func(a, b int64) (int64, bool) { return truth(a == b == (operator == "==")), false }
	}
	return term{result, fmt.Sprintf("(%v %s %v)", x, operator, y), func(p *point) int64 {
		c, overflows := apply(t.wrap(x.value(p)), t.wrap(y.value(p)))
		p.overflowed = p.overflowed || signed && (overflows || c != t.wrap(c))
		return t.wrap(c)
	}}
}

// plus adds or subtracts, and leaves out a plain zero.
func (x term) plus(operator string, y term) term {
	if y.text == "0" {
		return x
	}
	return x.op(operator, y)
}

// pick is C's conditional operator. It must not look like a minimum to gcc 12, which turns
// min(a, b) * c into min(a * c, b * c) even where that wraps; an array hides it.
func (x term) pick(then, otherwise term) term {
	t := commonType(then.ctype, otherwise.ctype)
	return term{t, fmt.Sprintf("((bool[]){%v}[0] ? %v : %v)", x, then, otherwise), func(p *point) int64 {
		return t.wrap(choose(x.value(p) != 0, then, otherwise).value(p))
	}}
}
