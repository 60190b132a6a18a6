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

func (b *binding) set(letter byte, value string) {
	switch letter {
	case 'T':
		if b.t, _ = kindNamed(value); b.t >= Image1D {
			b.n = coordinates[b.t]
		}
	case 'D':
		b.d, _ = kindNamed(value)
	case 'N':
		b.n = parseLanes(value)
	case 'M':
		b.m = parseLanes(value)
	case 'A':
		b.a = qualifier(value).Space
	case 'Q':
		b.q = qualifier(value).Flags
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
		n *= len(v.values)
	}
	return n
}

// bindings calls visit with b extended by every combination of the variables' values.
func bindings(variables []variable, b binding, visit func(binding)) {
	if len(variables) == 0 {
		visit(b)
		return
	}
	for _, value := range variables[0].values {
		b.set(variables[0].letter, value)
		bindings(variables[1:], b, visit)
	}
}

func (d *definition) appendOverloads(all []Overload, name string) []Overload {
	result, params := parseType(d.result), make([]typePattern, 0, 8)
	if d.params != "void" {
		for declaration := range strings.SplitSeq(d.params, ",") {
			params = append(params, parseType(declaration))
		}
	}
	types := make([]Type, 0, d.count()*len(params))
	bindings(d.variables, binding{n: 1, m: 1}, func(b binding) {
		start := len(types)
		for _, p := range params {
			types = append(types, p.bind(b))
		}
		all = append(all, Overload{Name: name, Params: types[start:], Result: result.bind(b), binding: b, def: d})
	})
	return all
}
