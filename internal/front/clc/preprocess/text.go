package preprocess

import (
	"strconv"
	"strings"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/source"
)

// Preprocessed text is what program binaries store, so Reread must accept for ever what Print has
// ever written. It is tokens, among lines of two kinds that have # in their first column:
//
//	# 12 "name"      the next line is line 12; the name is quoted as in Go, and left out if unchanged
//	#pragma tokens

const (
	maxBlankLines = 8   // written in place of a line marker
	maxColumn     = 200 // that a token is padded to
)

type printer struct {
	strings.Builder
	table *token.Table
	files *source.Set

	file      string
	line      int
	lineStart int // in the output
	inPragma  bool
	adjacent  source.Pos // where a token must be to need no blank before it

	at               source.Position // of the last token
	lineFrom, lineTo source.Pos      // its line's extent
}

// Print returns the result of Run as text, from which Reread gets the same tokens on the same
// lines, and in the same columns where no macro has moved them.
func Print(tokens []token.Token, table *token.Table, files *source.Set) string {
	w := &printer{table: table, files: files, line: -1}
	w.Grow(4 * len(tokens))
	for _, t := range tokens {
		switch t.Kind {
		case token.EOF:
		case token.Pragma:
			w.endLine()
			w.moveTo(t.Pos)
			w.WriteString("#pragma")
			w.inPragma, w.adjacent = true, source.NoPos
		case token.PragmaEnd:
			w.endLine()
		default:
			w.token(t)
		}
	}
	w.endLine()
	return w.String()
}

func (w *printer) token(t token.Token) {
	if !w.inPragma {
		w.moveTo(t.Pos)
	}
	column, blanks := w.Len()-w.lineStart+1, 1
	touchesLast := t.Flags&token.Expanded == 0 && t.Pos == w.adjacent && column > 1
	if touchesLast || column == 1 && t.Kind != token.Hash {
		blanks = 0
	}
	if w.at.Column <= maxColumn {
		blanks = max(blanks, w.at.Column-column)
	}
	for range blanks {
		w.WriteByte(' ')
	}
	text := w.table.Text(t)
	w.WriteString(text)
	if w.adjacent = source.NoPos; t.Flags&token.Expanded == 0 {
		w.adjacent = t.Pos + source.Pos(len(text))
	}
}

func (w *printer) endLine() {
	if w.Len() > w.lineStart {
		w.newline()
	}
}

func (w *printer) newline() {
	w.WriteByte('\n')
	w.line++
	w.lineStart, w.inPragma = w.Len(), false
}

// moveTo makes the current line that of pos.
func (w *printer) moveTo(pos source.Pos) {
	if pos < w.lineFrom || pos >= w.lineTo {
		w.at = w.files.Position(pos)
		w.lineFrom = pos - source.Pos(w.at.Column-1)
		w.lineTo = w.lineFrom + source.Pos(len(w.files.Line(pos)))
	}
	w.at.Column = int(pos-w.lineFrom) + 1
	if w.at.File != w.file || w.line < 0 || w.at.Line < w.line || w.at.Line > w.line+maxBlankLines {
		w.endLine()
		w.WriteString("# " + strconv.Itoa(w.at.Line))
		if w.at.File != w.file {
			w.WriteString(" " + strconv.Quote(w.at.File))
		}
		w.newline()
		w.file, w.line = w.at.File, w.at.Line
	}
	for w.line < w.at.Line {
		w.newline()
	}
}

// Reread returns the tokens of what Print wrote, adding it to log.Files. It expands no macro and
// opens no file. The result is as Run's.
func Reread(text string, table *token.Table, log *source.Log) []token.Token {
	file, err := log.Files.AddVerbatim("", text)
	if err != nil {
		log.Fatalf(source.NoPos, "%v", err)
		return []token.Token{{}}
	}
	out := make([]token.Token, 0, min(len(text)/4+1, MaxTokens))
	s := token.NewScanner(table, text, file.Base)
	name, pragma := "", source.NoPos
	for {
		if pragma != source.NoPos && s.AtLineEnd() {
			out, pragma = append(out, token.Token{Kind: token.PragmaEnd, Pos: pragma}), source.NoPos
		}
		t := s.Next()
		offset := int(t.Pos - file.Base)
		ok := t.Kind != token.Invalid && len(out) <= MaxTokens && t.Sym < MaxSpellings
		switch {
		case t.Kind == token.EOF:
			return append(out, t)
		case t.Kind != token.Hash || offset > 0 && text[offset-1] != '\n':
			out = append(out, t)
		case strings.HasPrefix(text[offset:], "#pragma "):
			s.Next()
			out, pragma = append(out, token.Token{Kind: token.Pragma, Pos: t.Pos}), t.Pos
		default:
			var line int
			line, name, ok = parseMarker(s.RestOfLine(), name)
			file.Renumber(s.Pos()+1, name, line)
		}
		if !ok {
			log.Fatalf(t.Pos, "preprocessed source is damaged")
			return []token.Token{{}}
		}
	}
}

func parseMarker(marker, oldName string) (line int, name string, ok bool) {
	number, quoted, renames := strings.Cut(marker, " ")
	line, err := strconv.Atoi(number)
	if name = oldName; renames && err == nil {
		name, err = strconv.Unquote(quoted)
	}
	return line, name, err == nil
}
