package source

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
)

// MaxSize is the most bytes of source in one Set.
const MaxSize = 64 << 20

// ErrTooLarge is the error for source beyond MaxSize.
var ErrTooLarge = fmt.Errorf("source is larger than the limit of %d MiB", MaxSize>>20)

// Set is the files of one build. The zero value is empty. Once no more files are added, any number
// of goroutines may resolve positions.
type Set struct {
	files []*File
	size  int
}

// File is one reading of a source file: a header included twice is two Files.
type File struct {
	Name string
	Text string // with plain newlines, no trigraphs and no line splices
	Base Pos    // of Text[0]

	IncludedFrom Pos // the #include that read it, if any

	splices []int // offsets in Text where a line was joined to the one before
	marks   []lineMark
	counted sync.Once
	lines   []uint32 // the offset of each physical line
}

// A lineMark renumbers the lines from offset on.
type lineMark struct {
	offset int
	line   int
	name   string
}

// Add adds a file as the user saved it, after translation phases 1 and 2 of C.
func (s *Set) Add(name, text string) (*File, error) {
	if len(text) > MaxSize-s.size {
		return nil, ErrTooLarge
	}
	text, err := decode(text)
	if err != nil {
		return nil, err
	}
	text, splices := joinLines(replaceTrigraphs(text))
	f, err := s.AddVerbatim(name, text)
	if err == nil {
		f.splices = splices
	}
	return f, err
}

// AddVerbatim adds text that a program wrote, which needs no cleaning.
func (s *Set) AddVerbatim(name, text string) (*File, error) {
	if len(text) > MaxSize-s.size {
		return nil, ErrTooLarge
	}
	f := &File{Name: name, Text: text, Base: Pos(s.size + 1)}
	s.size += len(text) + 1 // the end of a file is a position too
	s.files = append(s.files, f)
	return f, nil
}

// AddAgain adds another reading of f.
func (s *Set) AddAgain(f *File) (*File, error) {
	again, err := s.AddVerbatim(f.Name, f.Text)
	if err == nil {
		again.splices = f.splices
	}
	return again, err
}

// End returns the highest position in the set.
func (s *Set) End() Pos { return Pos(s.size) }

// File returns the file that holds p, or nil.
func (s *Set) File(p Pos) *File {
	if s == nil || p == NoPos || int64(p) > int64(s.size) {
		return nil
	}
	return s.files[sort.Search(len(s.files), func(i int) bool { return s.files[i].Base > p })-1]
}

// Position resolves p. It returns the zero Position for NoPos.
func (s *Set) Position(p Pos) Position {
	f := s.File(p)
	if f == nil {
		return Position{}
	}
	offset := int(p - f.Base)
	line := f.lineAt(offset)
	at := Position{f.Name, line + 1, offset - int(f.lines[line]) + 1}
	if i := sort.Search(len(f.marks), func(i int) bool { return f.marks[i].offset > offset }); i > 0 {
		m := f.marks[i-1]
		at.File, at.Line = m.name, m.line+line-f.firstLineAt(m.offset)
	}
	return at
}

// Line returns the physical line that holds p, without its newline.
func (s *Set) Line(p Pos) string {
	f := s.File(p)
	if f == nil {
		return ""
	}
	line, end := f.lineAt(int(p-f.Base)), len(f.Text)
	if line+1 < len(f.lines) {
		end = int(f.lines[line+1])
	}
	return strings.TrimSuffix(f.Text[f.lines[line]:end], "\n")
}

// Renumber gives the line that starts at p a new number and file name, as #line does.
// Calls come in the order of their positions.
func (f *File) Renumber(p Pos, name string, line int) {
	f.marks = append(f.marks, lineMark{int(p - f.Base), line, name})
}

// lineAt returns the index of the physical line that holds offset.
func (f *File) lineAt(offset int) int { return f.firstLineAt(offset+1) - 1 }

// firstLineAt returns the index of the first physical line that starts at or after offset.
func (f *File) firstLineAt(offset int) int {
	f.counted.Do(f.countLines)
	i, _ := slices.BinarySearch(f.lines, uint32(offset))
	return i
}

func (f *File) countLines() {
	f.lines = make([]uint32, 0, 1+strings.Count(f.Text, "\n")+len(f.splices))
	splices := f.splices
	for offset := 0; ; {
		f.lines = append(f.lines, uint32(offset))
		n := strings.IndexByte(f.Text[offset:], '\n')
		for len(splices) > 0 && (n < 0 || splices[0] <= offset+n) {
			f.lines, splices = append(f.lines, uint32(splices[0])), splices[1:]
		}
		if n < 0 {
			return
		}
		offset += n + 1
	}
}
