// Package kernel runs kernels that are written in Go.
//
//	//go:generate go run github.com/clove-cl/clove/cmd/clove gen
//
//	//clove:kernel
//	func saxpy(i int, a float32, x, y []float32) { y[i] += a * x[i] }
//
//	err := runSaxpy(ctx, len(y), 2, x, y)
//
// Calls for different i must not depend on each other. docs/go-kernels.md is the manual.
//
// Programs need only [Items] and [Items2], for work-groups, and [PanicError] and [ErrStale]. The rest
// is for the code that clove gen writes.
package kernel
