package kernel

import (
	"context"

	"github.com/clove-cl/clove/internal/gokernel/abi"
)

// Short is a range that generated code runs as a plain loop of its own. That takes a few nanoseconds
// to start, where [Func.Run] takes tens.
type Short struct {
	At int // the call that is running

	program *program
	size    [3]int
	choice  choice
}

// IsShort reports whether the caller is to run the range itself, and if so starts s.
func (f *Func[A, R]) IsShort(ctx context.Context, s *Short, nx, ny, nz int) bool {
	// Each size is tested too, so that the product cannot wrap.
	n := nx * ny * nz
	if max(uint(nx-1), uint(ny-1), uint(nz-1), uint(n-1)) >= abi.ShortCalls || !f.ready.Load() || ctx.Err() != nil {
		return false
	}
	if n > f.stretch() && ctx.Done() != nil {
		return false
	}
	s.program, s.size, s.choice = &f.program, [3]int{nx, ny, nz}, f.chooser.choose(n)
	return s.choice.way == inGo
}

// End must be deferred. It turns a panic into an error.
func (s *Short) End(err *error) {
	if cause := recover(); cause != nil {
		*err = s.program.recovered(cause, s.At, s.size)
	} else if s.choice.class != nil {
		s.choice.record(s.size[0] * s.size[1] * s.size[2])
	}
}
