// Package builtin is the library of OpenCL C's built-in functions.
//
// A front end asks for the Overloads of a name and picks one. If that is an intrinsic, Emit appends
// its IR. Otherwise Source gives one function definition in OpenCL C, which the front end compiles
// like any other, asking here again for whatever it calls. Nothing else of the library is read.
//
// # Writing the library
//
// The library is the templates in lib. A line such as
//
//	//@ T=float,double N=all A=writable lanewise
//
// says for which values of the variables the definitions after it exist, up to the next such line.
// A list may name the sets in sets.go. A definition starts at the margin with its whole head on one
// line, and either ends on that line or with a brace at the margin. In it these are replaced:
//
//	$T $t   the type T with N lanes, and as a scalar
//	$D $d   the same for a second type, D
//	$U $u   the unsigned integer of T's size
//	$I $i   the signed integer of T's size
//	$W $w   the type of twice T's size
//	$C      the type that comparing two $T gives
//	$N $M   a number of lanes as it ends a type's name: empty for a scalar. Where T is
//	        an image, N is the number of its coordinates
//	$K      N as a number
//	$B      T's size in bits
//	$L $H   T's lowest and highest value
//	$[x|y]  y if T is double, and else x
//	$A      an address space
//	$Q      an image's access qualifier
//
// Any other capital is plain text that must occur in the function's name, as in
// "//@ F=exp,log T=half N=all" before "$T $F($T x)". After "lanewise" a body is written for scalars,
// and the vector overloads call it once for each lane. After "inline" it is inlined even where it is
// large, for a launch will fold most of it. A head followed by "= name;" is an intrinsic: see emit.go.
// Helpers' names start with two underscores. Run go generate after adding a name.
package builtin

//go:generate go test -run ^TestIndex$ -update

import (
	"slices"
	"strings"
)

// Overload is one signature of a built-in function.
type Overload struct {
	Name   string
	Params []Type
	Result Type

	binding
	def *definition
}

// An entry of the index says that a file defines a name, under the given pattern.
type entry struct {
	key, pattern string
	file         *string
}

// key is what a name is indexed by: the large families that spell types in their names share one.
func key(name string) string {
	for _, family := range [...]string{"convert_", "vload", "vstore"} {
		if strings.HasPrefix(name, family) {
			return family
		}
	}
	return name
}

// Overloads returns the signatures of a built-in function, or nil if there is none of that name.
// A function that takes a pointer has an overload for each address space, the generic one included.
// For printf see Printf.
func Overloads(name string) []Overload {
	k := key(name)
	i, _ := slices.BinarySearchFunc(index[:], k, func(e entry, k string) int { return strings.Compare(e.key, k) })
	defs, count := make([]*definition, 0, 16), 0
	for ; i < len(index) && index[i].key == k; i++ {
		for d := range definitions(*index[i].file, index[i].pattern) {
			if d.narrow(d.name, name) {
				defs = append(defs, d)
				count += d.count()
			}
		}
	}
	all := slices.Grow([]Overload(nil), count)
	for _, d := range defs {
		all = d.appendOverloads(all, name)
	}
	return all
}

// String is the overload's name and parameters, which no other overload has.
func (o *Overload) String() string {
	text := append(make([]byte, 0, 96), o.Name...)
	text = append(text, '(')
	for i, p := range o.Params {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = append(text, p.String()...)
	}
	return string(append(text, ')'))
}

// Source returns the definition of an overload that is not an intrinsic: one function, in OpenCL C 3.0
// with every feature and predefined macro. Its name is the built-in's, and must not hide the other
// overloads. It may declare variables in the constant and local address spaces at its top.
func (o *Overload) Source() string {
	if o.def.lanewise && o.n > 1 {
		return o.laneByLane()
	}
	text := o.def.expand(o.def.text, o.binding)
	if o.def.inline {
		return "__attribute__((always_inline)) " + text
	}
	return text
}
