// Package source holds source files, positions in them, and diagnostics.
//
// A Set lays the files of one build end to end, so that a position is one integer. Lines are
// counted only when somebody asks for one. A Log collects messages about positions and prints them
// as clang does.
package source

import "fmt"

// Pos is a compact position in the files of one build.
type Pos uint32

// NoPos marks code with no place in the user's source, such as the built-in library's.
const NoPos Pos = 0

// Position is a place as the user knows it, after any #line.
type Position struct {
	File   string
	Line   int // from 1; 0 for NoPos
	Column int // in bytes, from 1
}

// IsValid reports whether p is a place in a file.
func (p Position) IsValid() bool { return p.Column > 0 }

// String returns file:line:column, safe to print, or "" for no place.
func (p Position) String() string {
	if !p.IsValid() {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d", Printable(p.File), p.Line, p.Column)
}
