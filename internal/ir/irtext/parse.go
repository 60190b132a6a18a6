// Package irtext reads the text form that package ir prints, so that tests can state IR directly.
//
// Values and blocks may have any names, and ";" starts a comment. A constant without a type has
// that of its operation's result, or failing that of a fellow operand. "at N" gives a value a position.
// Names are declared in one pass over the lines and used in a second, so any order will do.
package irtext

import (
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/ir"
)

// Parse reads a module. It does not verify it.
func Parse(text string) (m *ir.Module, err error) {
	p := &parser{module: &ir.Module{}, funcs: map[string]*ir.Func{}, vars: map[string]*ir.Variable{}}
	defer func() {
		if r := recover(); r != nil {
			bad, ok := r.(syntaxError)
			if !ok {
				panic(r)
			}
			m, err = nil, errors.New(string(bad))
		}
	}()
	token := regexp.MustCompile(`;.*|@"(\\.|[^"])*"|<[^>]*>[^\s,;]*|[(){}]|[^\s,(){};]+`)
	for i, text := range strings.Split(text, "\n") {
		words := token.FindAllString(text, -1)
		if n := len(words); n > 0 && words[n-1][0] == ';' {
			words = words[:n-1]
		}
		if len(words) > 0 {
			p.declare(&line{i + 1, words})
		}
	}
	for _, step := range append(p.edges, p.uses...) {
		step()
	}
	return p.module, nil
}

// MustParse reads and verifies a module, and panics if it is ill formed.
func MustParse(text string) *ir.Module {
	m, err := Parse(text)
	if err == nil {
		err = m.Verify()
	}
	if err != nil {
		panic("irtext: " + err.Error())
	}
	return m
}

type syntaxError string

// line is the words of a line that are still to be read.
type line struct {
	number int
	words  []string
}

func (l *line) fail(format string, args ...any) {
	panic(syntaxError(fmt.Sprintf("line %d: ", l.number) + fmt.Sprintf(format, args...)))
}

func (l *line) peek() string {
	if len(l.words) == 0 {
		return ""
	}
	return l.words[0]
}

func (l *line) next() string {
	word := l.peek()
	if word == "" {
		l.fail("the line ends too soon")
	}
	l.words = l.words[1:]
	return word
}

func (l *line) accept(word string) bool { return l.peek() == word && l.next() != "" }

func (l *line) expect(word string) {
	if l.peek() != word {
		l.fail("unexpected %q", l.next())
	}
	l.words = l.words[min(1, len(l.words)):]
}

func (l *line) integer(word string) int {
	n, err := strconv.Atoi(word)
	if err != nil {
		l.fail("%q is not a number", word)
	}
	return n
}

// field reads "name N" if it is there.
func (l *line) field(name string, otherwise int) int {
	if l.accept(name) {
		return l.integer(l.next())
	}
	return otherwise
}

func (l *line) data() []byte {
	if !l.accept("data") {
		return nil
	}
	data, err := hex.DecodeString(l.next())
	if err != nil {
		l.fail("%v", err)
	}
	return data
}

func (l *line) symbol() string {
	name := strings.TrimPrefix(l.next(), "@")
	if unquoted, err := strconv.Unquote(name); err == nil {
		return unquoted
	}
	return name
}

func (l *line) space() ir.Space {
	s, ok := named(l.peek(), ir.Generic+1)
	if ok {
		l.next()
	}
	return s
}

// optionalType gives Void if the next word is no type.
func (l *line) optionalType() ir.Type {
	t := typeNamed(l.peek())
	if t != ir.Void {
		l.next()
	}
	return t
}

// named finds the constant below limit that prints as name.
func named[T interface {
	~uint8 | ~uint16 | ~uint64
	String() string
}](name string, limit T) (T, bool) {
	for x := T(0); x < limit; x++ {
		if x.String() == name {
			return x, true
		}
	}
	return 0, false
}

func typeNamed(name string) ir.Type {
	elem, count, vector := strings.Cut(name, "x")
	t, _ := named(elem, ir.Ptr+1)
	if !vector || t == ir.Void {
		return t
	}
	if lanes, err := strconv.ParseUint(count, 10, 8); err == nil && lanes > 0 {
		return t.Vec(int(lanes))
	}
	return ir.Void
}

func lookup[T any](l *line, names map[string]*T, name string) *T {
	if names[name] == nil {
		l.fail("%s is not defined", name)
	}
	return names[name]
}

func define[T any](l *line, names map[string]*T, name string, x *T) {
	if names[name] != nil {
		l.fail("%s is defined twice", name)
	}
	names[name] = x
}

type parser struct {
	module      *ir.Module
	funcs       map[string]*ir.Func
	vars        map[string]*ir.Variable
	body        *body
	edges, uses []func() // the second pass
}

func (p *parser) declare(l *line) {
	switch {
	case l.accept("}"):
		p.body = nil
	case p.body != nil:
		p.body.declare(l)
	case l.accept("var"):
		p.variable(l)
	default:
		l.expect("func")
		p.function(l)
	}
}

func (p *parser) variable(l *line) {
	g := &ir.Variable{Name: l.symbol(), Space: l.space(), Size: l.field("size", 0), Align: l.field("align", 1), Data: l.data()}
	define(l, p.vars, g.Name, g)
	p.module.Variables = append(p.module.Variables, g)
	p.uses = append(p.uses, func() {
		for l.accept("reloc") {
			g.Relocs = append(g.Relocs, ir.Reloc{Offset: l.integer(l.next()), Target: lookup(l, p.vars, l.symbol()), Addend: int64(l.integer(l.next()))})
		}
		l.expect("")
	})
}

func (p *parser) function(l *line) {
	f := ir.NewFunc(l.symbol())
	define(l, p.funcs, f.Name, f)
	p.module.Funcs = append(p.module.Funcs, f)
	p.body = &body{parser: p, f: f, values: map[string]*ir.Value{}, blocks: map[string]*ir.Block{}}
	for l.expect("("); !l.accept(")"); {
		name, t := l.next(), l.optionalType()
		if t == ir.Void {
			l.fail("%s needs a type", name)
		}
		define(l, p.body.values, name, f.AddParam(strings.TrimPrefix(name, "%"), t))
		param := &f.Params[len(f.Params)-1]
		param.Space, param.NoAlias, param.Data = l.space(), l.accept("noalias"), l.data()
	}
	for t := l.optionalType(); t != ir.Void; t = l.optionalType() {
		f.Results = append(f.Results, t)
	}
	if l.accept("inline") {
		f.Inlining = ir.InlineAlways
	} else if l.accept("noinline") {
		f.Inlining = ir.InlineNever
	}
	f.Pure = l.accept("pure")
	l.expect("{")
}
