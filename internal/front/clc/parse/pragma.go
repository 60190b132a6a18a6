package parse

import (
	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/ir"
)

// Pragmas may come between any two tokens. They wait until a statement or a declaration starts.
type pragmas struct {
	pending []int // the indices of their first tokens
	unroll  int   // for the statement that starts now
	pack    int
	packs   []int

	storageClasses bool // auto and register are allowed
}

func (p *parser) applyPragmas() {
	if len(p.pragmas.pending) == 0 {
		return
	}
	pending, resume := p.pragmas.pending, p.at
	p.pragmas.pending = nil
	for _, i := range pending {
		p.seek(i + 1)
		p.recovering(p.pragma)
	}
	p.pragmas.pending = pending[:0]
	p.seek(resume)
}

func (p *parser) pragma() {
	switch p.word() {
	case "OPENCL", "STDC":
		p.standardPragma()
	case "nounroll":
		p.pragmas.unroll = 1
	case "unroll":
		if p.pragmas.unroll = ir.UnrollFully; p.tok.Kind != token.PragmaEnd {
			p.pragmas.unroll = p.unrollCount()
		}
	case "clang":
		p.loopPragma()
	case "pack":
		p.packPragma()
	}
}

func (p *parser) standardPragma() {
	switch p.word() {
	case "FP_CONTRACT":
		p.Contract = p.word() != "OFF"
	case "EXTENSION":
		pos := p.tok.Pos
		name := p.word()
		enable := p.accept(token.Colon) && p.word() == "enable"
		if name == "cl_clang_storage_class_specifiers" {
			p.pragmas.storageClasses = enable
		} else if enable && !p.Library && !p.HasExtension(name) {
			p.Warnf("ignored-pragmas", pos, "unsupported OpenCL extension '%s' - ignoring", name)
		}
	}
}

func (p *parser) unrollCount() int {
	e := p.conditional()
	n, ok := p.Integer(e)
	if ok && n < 0 {
		p.Errorf(e.Pos, "invalid value '%d'; must be positive", n)
	}
	return int(min(max(n, 1), 1<<20))
}

func (p *parser) loopPragma() {
	for p.tok.Kind != token.PragmaEnd && !p.done() {
		switch option := p.word(); {
		case option == "unroll_count" && p.accept(token.LParen):
			p.pragmas.unroll = p.unrollCount()
		case option == "unroll" && p.accept(token.LParen):
			if p.pragmas.unroll = ir.UnrollFully; p.Table.Text(p.tok) == "disable" {
				p.pragmas.unroll = 1
			}
		}
	}
}

func (p *parser) packPragma() {
	state := &p.pragmas
	if p.peek().Kind == token.RParen {
		state.pack = 0
	}
	for p.tok.Kind != token.PragmaEnd && !p.done() {
		switch word, last := p.word(), len(state.packs)-1; word {
		case "push":
			state.packs = append(state.packs, state.pack)
		case "pop":
			if last >= 0 {
				state.pack, state.packs = state.packs[last], state.packs[:last]
			}
		case "1", "2", "4", "8":
			state.pack = int(word[0] - '0')
		case "16":
			state.pack = 16
		}
	}
}
