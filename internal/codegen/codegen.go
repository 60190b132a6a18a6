// Package codegen turns vectorised IR into machine code.
package codegen

import (
	"errors"

	"github.com/clove-cl/clove/internal/ir"
)

// Options adjust a compilation.
type Options struct {
	Check bool // prove each register allocation right
}

// Compile translates m, which it rewrites on the way: the caller must not use m afterwards.
func Compile(t *Target, m *ir.Module, opts Options) (*Object, error) {
	return nil, errors.New("codegen: not written yet")
}
