package preprocess

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/clove-cl/clove/internal/front/clc/token"
	"github.com/clove-cl/clove/internal/source"
)

// maxPath is the longest file name.
const maxPath = 4096

// An input is a file being read.
type input struct {
	token.Scanner
	file       *source.File
	header     *header // nil for the main file
	name       string  // after #line
	conditions int     // how many were open when it began
}

// A header is a file that #include can find.
type header struct {
	path string
	read func() (string, error)
	file *source.File // its first reading
	once bool
}

func (p *preprocessor) newInput(file *source.File, h *header) input {
	return input{token.NewScanner(p.table, file.Text, file.Base), file, h, file.Name, len(p.conditions)}
}

// rest returns the text that has not been scanned.
func (in *input) rest() string { return in.file.Text[in.Pos()-in.file.Base:] }

// endFile closes the current file, and reports whether its includer goes on.
func (p *preprocessor) endFile() bool {
	if pos := p.in.OpenComment; pos != source.NoPos {
		p.in.OpenComment = source.NoPos
		p.errorf(pos, "unterminated /* comment")
	}
	for _, c := range p.conditions[p.in.conditions:] {
		p.errorf(c.pos, "unterminated conditional directive")
	}
	p.conditions = p.conditions[:p.in.conditions]
	n := len(p.includers) - 1
	if n >= 0 {
		p.in, p.includers = p.includers[n], p.includers[:n]
	}
	return n >= 0
}

func (p *preprocessor) include() {
	p.in.AtLineEnd()
	pos := p.in.Pos()
	name := p.headerName()
	if name != "" {
		p.expectEnd("include")
	}
	p.finishLine()
	if p.inDirective = false; name == "" {
		return
	}
	switch h := p.find(pos, name); {
	case h == nil:
		p.fatalf(pos, "'%s' file not found", name[1:len(name)-1])
	case h.once:
	case len(p.includers) == MaxIncludeDepth:
		p.fatalf(pos, "#include is nested deeper than the limit of %d", MaxIncludeDepth)
	default:
		file, err := h.addTo(p.log.Files)
		if err != nil {
			p.fatalf(pos, "cannot read '%s': %v", h.path, err)
		}
		file.IncludedFrom = pos
		p.includers = append(p.includers, p.in)
		p.in = p.newInput(file, h)
	}
}

func (h *header) addTo(files *source.Set) (*source.File, error) {
	if h.file != nil {
		return files.AddAgain(h.file)
	}
	text, err := h.read()
	if err == nil {
		h.file, err = files.Add(h.path, text)
	}
	return h.file, err
}

// headerName reads "name" or <name>, which macros may spell, or returns "" after an error.
func (p *preprocessor) headerName() string {
	if !p.dropMarks() {
		if name := p.in.HeaderName(); name != "" {
			return name
		}
	}
	first := p.next()
	if text := p.table.Text(first); first.Kind == token.String && text[0] == '"' {
		return text
	}
	from := len(p.scratch)
	defer func() { p.scratch = p.scratch[:from] }()
	for t := first; first.Kind == token.Lt && t.Kind != token.EOF; t = p.next() {
		if p.keep(t); t.Kind == token.Gt {
			return p.text(first.Pos, span{from, len(p.scratch)}, verbatim)
		}
	}
	p.errorf(first.Pos, `expected "FILENAME" or <FILENAME>`)
	return ""
}

// find returns the header with a name in quotes or angle brackets, or nil.
func (p *preprocessor) find(pos source.Pos, spelling string) *header {
	if p.includes++; p.includes > MaxIncludes {
		p.fatalf(pos, "program includes more than the limit of %d files", MaxIncludes)
	}
	name := filepath.ToSlash(spelling[1 : len(spelling)-1])
	if filepath.IsAbs(name) || len(name) > maxPath {
		return p.header(name, true)
	}
	if dir := path.Dir(filepath.ToSlash(p.in.file.Name)); spelling[0] == '"' {
		// A source with no folder of its own does not put the current one before the -I options.
		if h := p.header(path.Join(dir, name), dir != "."); h != nil {
			return h
		}
	}
	if h := p.header(name, false); h != nil {
		return h
	}
	for _, dir := range p.IncludeDirs {
		if h := p.header(path.Join(filepath.ToSlash(dir), name), true); h != nil {
			return h
		}
	}
	return p.header(name, true)
}

// header returns the embedded header with a name, or else, if allowed, the file, or else nil.
func (p *preprocessor) header(name string, fileAllowed bool) *header {
	text, embedded := p.embedded(name)
	if !embedded && !fileAllowed {
		return nil
	}
	name = path.Clean(name)
	h, known := p.headers[name]
	if known {
		return h
	}
	if embedded {
		h = &header{path: name, read: func() (string, error) { return text, nil }}
	} else if read := p.file(name); read != nil {
		h = &header{path: name, read: read}
	}
	if p.headers == nil {
		p.headers = map[string]*header{}
	}
	p.headers[name] = h
	return h
}

func (p *preprocessor) embedded(name string) (string, bool) {
	name = path.Clean(name)
	for key, text := range p.Headers {
		if path.Clean(key) == name {
			return text, true
		}
	}
	return "", false
}

// file returns a function that reads the named file, or nil if there is none.
func (p *preprocessor) file(name string) func() (string, error) {
	if p.FS != nil {
		if info, err := fs.Stat(p.FS, name); err == nil && !info.IsDir() {
			return reader(info, nil, func() ([]byte, error) { return fs.ReadFile(p.FS, name) })
		}
	}
	info, err := os.Stat(name)
	missing := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || strings.Contains(name, "\x00")
	if missing || err == nil && info.IsDir() {
		return nil
	}
	return reader(info, err, func() ([]byte, error) { return os.ReadFile(name) })
}

// reader refuses what could block or fill the memory.
func reader(info fs.FileInfo, statErr error, read func() ([]byte, error)) func() (string, error) {
	return func() (string, error) {
		switch {
		case statErr != nil:
			return "", statErr
		case !info.Mode().IsRegular():
			return "", errors.New("not a regular file")
		case info.Size() > source.MaxSize:
			return "", source.ErrTooLarge
		}
		data, err := read()
		return string(data), err
	}
}
