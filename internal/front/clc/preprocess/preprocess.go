// Package preprocess is the C99 preprocessor of OpenCL C.
//
// Tokens come from a stack of pending tokens, or from the current file when that is empty.
// Expanding a macro pushes its substituted body on the stack above a mark, and the macro is
// disabled until the mark is popped. Arguments are gathered and expanded in one scratch slice used
// as a stack, so expansion allocates nothing. A macro's body stays text until its first use, and a
// predefined macro is looked up when its name is first seen: a build pays only for what it uses.
package preprocess

import (
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/source"
)

// Limits on one translation unit, beside source.MaxSize. Passing one is a fatal error.
const (
	MaxTokens       = 8 << 20  // in the result, or in one expansion
	MaxExpansion    = 32 << 20 // tokens that macros produce in all, and characters that they paste or quote
	MaxSpellings    = 1 << 20  // distinct identifiers and literals
	MaxNesting      = 1000     // of macro calls in arguments, of #if, and of parentheses in a condition
	MaxIncludeDepth = 200
	MaxIncludes     = 50_000
)

// Config is the surroundings of a translation unit.
type Config struct {
	Macros []Macro // from the command line, in order

	// A header is sought beside its includer if its name is in quotes, then in Headers, then under
	// IncludeDirs, then under the current directory. Each path is tried in FS before the disk.
	Headers     map[string]string
	IncludeDirs []string
	FS          fs.FS

	// Predefined, if set, gives the bodies of object-like macros beyond the language's constants.
	Predefined func(name string) (body string, ok bool)

	// Has, if set, answers a query such as "__has_attribute" about a name.
	Has func(query, name string) bool
}

// Macro is a -D or -U option.
type Macro struct {
	Text     string // NAME, NAME=body or NAME(x)=body
	Undefine bool
}

type preprocessor struct {
	*Config
	table *token.Table
	log   *source.Log

	in          input   // the current file
	includers   []input // the files under it
	conditions  []condition
	inDirective bool // the end of the line reads as EOF

	pending []token.Token // the next token is last
	scratch []token.Token
	args    []argument  // of the calls being substituted
	space   token.Flags // left by an empty expansion for the next token
	depth   int         // of arguments being expanded
	work    int         // counts toward MaxExpansion

	symbols  []symbol // by token.Sym
	saved    map[token.Sym][]*macro
	headers  map[string]*header // by path; nil for one that is not there
	includes int
	counter  int
}

// idle keeps preprocessors for their slices, since a build runs one for each built-in function it uses.
var idle = sync.Pool{New: func() any { return new(preprocessor) }}

func (p *preprocessor) release() {
	const small = 1 << 12
	if max(cap(p.pending), cap(p.scratch), cap(p.symbols)) <= small {
		clear(p.symbols)
		*p = preprocessor{pending: p.pending[:0], scratch: p.scratch[:0], symbols: p.symbols}
		idle.Put(p)
	}
}

// stop is the panic that unwinds the preprocessor after a fatal error.
type stop struct{}

// Run preprocesses text, adding the files that it reads to log.Files. The result ends with EOF and
// holds no Invalid token. After a fatal error it is EOF alone.
func Run(name, text string, cfg *Config, table *token.Table, log *source.Log) (tokens []token.Token) {
	defer func() {
		if r := recover(); r == (stop{}) {
			tokens = []token.Token{{}}
		} else if r != nil {
			panic(r)
		}
	}()
	p := idle.Get().(*preprocessor)
	defer p.release()
	p.Config, p.table, p.log = cfg, table, log
	for _, m := range cfg.Macros {
		p.open("<command line>", m.directive())
		p.raw()
	}
	p.open(name, text)
	return p.run(make([]token.Token, 0, min(len(text)*2/5+16, 1<<16)))
}

func (m Macro) directive() string {
	text := m.Text
	if n := strings.IndexAny(text, "\r\n"); n >= 0 {
		text = text[:n]
	}
	if m.Undefine {
		return "#undef " + text
	}
	name, body, found := strings.Cut(text, "=")
	if !found {
		body = "1"
	}
	return "#define " + name + " " + body
}

func (p *preprocessor) open(name, text string) {
	file, err := p.log.Files.Add(name, text)
	if err != nil {
		p.fatalf(source.NoPos, "%s: %v", name, err)
	}
	p.in = p.newInput(file, nil)
}

func (p *preprocessor) run(out []token.Token) []token.Token {
	for {
		t := p.next()
		switch {
		case t.Kind == token.EOF:
			return append(out, t)
		case t.Kind == token.Invalid:
			p.invalid(t)
			continue
		case len(out) == MaxTokens:
			p.fatalf(t.Pos, "program is longer than the limit of %d tokens", MaxTokens)
		case len(out) == cap(out):
			out = slices.Grow(out, min(len(out), MaxTokens-len(out))+1)
		}
		out = append(out, t)
	}
}

func (p *preprocessor) invalid(t token.Token) {
	text := strings.TrimPrefix(p.table.Text(t), "L")
	if text[0] == '"' || text[0] == '\'' {
		p.errorf(t.Pos, "missing terminating %c character", text[0])
	} else {
		p.errorf(t.Pos, "stray '%s' in program", text)
	}
}

// scan returns the next token of the files, obeying directives on the way.
func (p *preprocessor) scan() token.Token {
	for {
		if p.inDirective && p.in.AtLineEnd() {
			return token.Token{Pos: p.in.Pos()}
		}
		t := p.in.Next()
		if t.Sym >= MaxSpellings {
			p.tooManySpellings(t.Pos)
		}
		if t.Kind == token.Hash && t.Flags&token.LineStart != 0 {
			if p.directive(t); len(p.pending) > 0 {
				return p.raw()
			}
		} else if t.Kind != token.EOF || !p.endFile() {
			return t
		}
	}
}

func (p *preprocessor) tooManySpellings(pos source.Pos) {
	p.fatalf(pos, "program has more than the limit of %d distinct names and literals", MaxSpellings)
}

func (p *preprocessor) errorf(pos source.Pos, format string, args ...any) {
	if p.log.Errorf(pos, format, args...); p.log.Stopped() {
		panic(stop{})
	}
}

func (p *preprocessor) fatalf(pos source.Pos, format string, args ...any) {
	p.log.Fatalf(pos, format, args...)
	panic(stop{})
}

// is reports whether t is the identifier name.
func (p *preprocessor) is(t token.Token, name string) bool {
	return t.Kind == token.Ident && p.table.Name(t.Sym) == name
}
