// Package source holds source files, positions in them, and diagnostics.
package source

// Pos is a compact position in the files of one build.
type Pos uint32

// NoPos marks code with no place in the user's source, such as the built-in library's.
const NoPos Pos = 0
