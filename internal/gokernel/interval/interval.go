// Package interval bounds a Go kernel's integers over a whole launch.
//
// The translator writes a kernel's indices as a list of nodes. Before each launch the host evaluates
// that with the launch's sizes and arguments, and the checks that it proves are compiled out.
package interval

import (
	"math"
	"math/bits"
)

// Interval holds the integers from Lo to Hi. It is empty only for code that no call reaches, of which
// anything may be said.
type Interval struct {
	Lo, Hi int64
	// Unknown is set where the arithmetic may wrap, and passes on to whatever is computed from that.
	Unknown bool
}

var unknown = Interval{Unknown: true}

// NotNegative reports whether all of x is at least 0.
func (x Interval) NotNegative() bool { return !x.Unknown && x.Lo >= 0 }

// Op is what a node computes. Generated code holds these numbers, so new ones go last.
type Op int64

// The first three have numbers as operands, and the others the places of earlier nodes.
const (
	Const Op = iota // from A to B
	Arg             // word A of the arguments
	Index           // the index in dimension A

	Fit     // A if it lies in B, or else B: what a conversion or a wrapping operation gives
	AtLeast // A, given that it is at least B, if B is known
	AtMost  // A, given that it is at most B, if B is known
	Except  // A, given that it differs from B, if B is known
	And     // A & B

	Add
	Mul
	Div // of positive divisors
	Rem // likewise
	Min
	Max
	Span     // from the least A to the greatest B
	Provided // A, if B is known
	Within   // A, if it lies in B
)

// Node is an Op and its operands, A and B.
type Node [3]int64

// IsLeaf reports whether n's operands are numbers.
func (n Node) IsLeaf() bool { return Op(n[0]) <= Index }

// Eval sets values[i] to the interval of nodes[i].
func Eval(values []Interval, nodes []Node, size [3]int, args []int64) {
	for i, n := range nodes {
		switch op := Op(n[0]); op {
		case Const:
			values[i] = Interval{Lo: n[1], Hi: n[2]}
		case Arg:
			values[i] = Interval{Lo: args[n[1]], Hi: args[n[1]]}
		case Index:
			values[i] = Interval{Hi: int64(size[n[1]]) - 1}
		default:
			values[i] = op.Apply(values[n[1]], values[n[2]])
		}
	}
}

// Apply computes an operation on two intervals.
func (op Op) Apply(a, b Interval) Interval {
	switch {
	case op <= And:
		return op.narrow(a, b)
	case a.Unknown || b.Unknown:
		return unknown
	}
	switch op {
	case Add:
		lo, hi := a.Lo+b.Lo, a.Hi+b.Hi
		return Interval{lo, hi, (lo < a.Lo) != (b.Lo < 0) || (hi < a.Hi) != (b.Hi < 0)}
	case Mul:
		return product(a, b)
	case Div, Rem:
		return op.divide(a, b)
	case Min:
		return Interval{Lo: min(a.Lo, b.Lo), Hi: min(a.Hi, b.Hi)}
	case Max:
		return Interval{Lo: max(a.Lo, b.Lo), Hi: max(a.Hi, b.Hi)}
	case Span:
		return Interval{Lo: a.Lo, Hi: b.Hi}
	case Within:
		a.Unknown = !a.within(b)
	}
	return a
}

func (x Interval) within(y Interval) bool { return !x.Unknown && x.Lo >= y.Lo && x.Hi <= y.Hi }

// narrow does the operations that can say something though an operand is unknown.
func (op Op) narrow(a, b Interval) Interval {
	switch {
	case op == Fit && !a.within(b):
		return b
	case op == And && a.NotNegative() && b.NotNegative():
		return Interval{Hi: min(a.Hi, b.Hi)}
	case op == And && a.NotNegative():
		return Interval{Hi: a.Hi}
	case op == And && b.NotNegative():
		return Interval{Hi: b.Hi}
	case op == And:
		return unknown
	case b.Unknown:
	case op == AtLeast:
		a.Lo = max(a.Lo, b.Lo)
	case op == AtMost:
		a.Hi = min(a.Hi, b.Hi)
	case op != Except || b.Lo != b.Hi || a.Lo >= a.Hi:
	case a.Lo == b.Lo:
		a.Lo++
	case a.Hi == b.Lo:
		a.Hi--
	}
	return a
}

func product(a, b Interval) Interval {
	result := Interval{Lo: math.MaxInt64, Hi: math.MinInt64}
	for _, corner := range [...][2]int64{{a.Lo, b.Lo}, {a.Lo, b.Hi}, {a.Hi, b.Lo}, {a.Hi, b.Hi}} {
		x, y := corner[0], corner[1]
		high, low := bits.Mul64(uint64(x), uint64(y))
		signedHigh := int64(high) - x>>63&y - y>>63&x
		if signedHigh != int64(low)>>63 {
			return unknown
		}
		result.Lo, result.Hi = min(result.Lo, int64(low)), max(result.Hi, int64(low))
	}
	return result
}

func (op Op) divide(a, b Interval) Interval {
	switch {
	case b.Lo < 1 || b.Hi < 1:
		return unknown
	case op == Div:
		return Interval{Lo: min(a.Lo/b.Lo, a.Lo/b.Hi), Hi: max(a.Hi/b.Lo, a.Hi/b.Hi)}
	}
	return Interval{Lo: max(min(a.Lo, 0), 1-b.Hi), Hi: min(max(a.Hi, 0), b.Hi-1)}
}
