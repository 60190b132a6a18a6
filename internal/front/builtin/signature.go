package builtin

import (
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/ir"
)

// A binding holds one value of each variable that can occur in a type.
type binding struct {
	t, d Kind
	n, m uint8
	a    ir.Space
	q    Flags
}

// An axis is the values of one variable, decoded for a binding.
type axis struct {
	letter byte
	count  int
	codes  [numKinds]uint8
}

func (v *variable) axis() axis {
	a := axis{letter: v.letter}
	for value := range v.values {
		switch code := &a.codes[a.count]; v.letter {
		case 'T', 'D':
			k, _ := kindNamed(value)
			*code = uint8(k)
		case 'N', 'M':
			*code = parseLanes(value)
		case 'A':
			*code = uint8(qualifier(value).Space)
		case 'Q':
			*code = uint8(qualifier(value).Flags)
		}
		a.count++
	}
	return a
}

func (b *binding) set(letter byte, code uint8) {
	switch letter {
	case 'T':
		if b.t = Kind(code); b.t >= Image1D {
			b.n = coordinates[b.t]
		}
	case 'D':
		b.d = Kind(code)
	case 'N':
		b.n = code
	case 'M':
		b.m = code
	case 'A':
		b.a = ir.Space(code)
	case 'Q':
		b.q = Flags(code)
	}
}

func (b binding) kind(letter byte) Kind {
	switch letter | ('a' - 'A') {
	case 'd':
		return b.d
	case 'u':
		return b.t.signed() + 1
	case 'i':
		return b.t.signed()
	case 'c':
		if b.n == 1 {
			return Int
		}
		return b.t.signed()
	case 'w':
		return b.t.wider()
	}
	return b.t
}

func parseLanes(digits string) uint8 {
	n, _ := strconv.ParseUint(digits, 10, 8)
	return uint8(n)
}

// qualifier returns a type that has just that qualifier.
func qualifier(word string) Type {
	switch word {
	case "const":
		return Type{Flags: Const}
	case "volatile":
		return Type{Flags: Volatile}
	case "read_only":
		return Type{Flags: Readable}
	case "write_only":
		return Type{Flags: Writable}
	case "read_write":
		return Type{Flags: Readable | Writable}
	}
	for s := ir.Private; s <= ir.Generic; s++ {
		if s.String() == word {
			return Type{Space: s}
		}
	}
	panic("builtin: unknown type or qualifier " + word)
}

// A typePattern is a type with some parts left to variables.
type typePattern struct {
	Type
	kind, lanes   byte // the letters that give them, or 0
	space, access bool
}

// parseType reads a declaration up to the type's name. A pointer always spells its address space.
func parseType(declaration string) typePattern {
	p := typePattern{Type: Type{Lanes: 1}}
	if strings.Contains(declaration, "*") {
		p.Flags = Pointer
	}
	for word := range strings.FieldsSeq(declaration) {
		switch {
		case word == "$A":
			p.space = true
		case word == "$Q":
			p.access = true
		case p.parseName(word):
			return p
		default:
			q := qualifier(word)
			p.Space, p.Flags = p.Space|q.Space, p.Flags|q.Flags
		}
	}
	panic("builtin: no type in " + declaration)
}

func (p *typePattern) parseName(word string) (ok bool) {
	if rest, atomic := strings.CutPrefix(word, "atomic_"); atomic {
		word = rest
		p.Flags |= Atomic
	}
	if strings.HasSuffix(word, "$N") || strings.HasSuffix(word, "$M") {
		word, p.lanes = word[:len(word)-2], word[len(word)-1]
	} else if stem := strings.TrimRight(word, "0123456789"); stem != word {
		word, p.Lanes = stem, parseLanes(word[len(stem):])
	}
	switch {
	case word[0] == '$':
		if p.kind = word[1]; p.kind < 'a' {
			p.lanes = 'N'
		}
		return true
	case word == "size_t":
		p.Kind = ULong
		return true
	}
	p.Kind, ok = kindNamed(word)
	return ok
}

func (p typePattern) bind(b binding) Type {
	t := p.Type
	if p.kind != 0 {
		t.Kind = b.kind(p.kind)
	}
	switch p.lanes {
	case 'N':
		t.Lanes = b.n
	case 'M':
		t.Lanes = b.m
	}
	if p.space {
		t.Space = b.a
	}
	if p.access {
		t.Flags |= b.q
	}
	return t
}

func (d *definition) count() int {
	n := 1
	for _, v := range d.variables {
		count := 0
		for range v.values {
			count++
		}
		n *= count
	}
	return n
}

// bindings calls visit with b extended by every combination of the axes' values.
func bindings(axes []axis, b binding, visit func(binding)) {
	if len(axes) == 0 {
		visit(b)
		return
	}
	for _, code := range axes[0].codes[:axes[0].count] {
		b.set(axes[0].letter, code)
		bindings(axes[1:], b, visit)
	}
}

func (d *definition) appendOverloads(all []Overload, name string) []Overload {
	result, params := parseType(d.result), make([]typePattern, 0, 8)
	if d.params != "void" {
		for declaration := range strings.SplitSeq(d.params, ",") {
			params = append(params, parseType(declaration))
		}
	}
	axes, size := make([]axis, 0, 8), len(params)
	for i, v := range d.variables {
		axes = append(axes, v.axis())
		size *= axes[i].count
	}
	types := make([]Type, 0, size)
	bindings(axes, binding{n: 1, m: 1}, func(b binding) {
		start := len(types)
		for _, p := range params {
			types = append(types, p.bind(b))
		}
		all = append(all, Overload{Name: name, Params: types[start:], Result: result.bind(b), binding: b, def: d})
	})
	return all
}
