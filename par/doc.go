// Package par sorts, sums, scans, filters and multiplies slices on all of the processor's cores, in vectors.
//
//	err := par.Sort(ctx, s)
//	err = par.PrefixSum(ctx, dst, src)
//	total, err := par.Sum(ctx, s)
//	large, err := par.Filter(ctx, dst, src, par.Greater, 100)
//
// There is nothing to set up, and many goroutines may call at once. Package
// [github.com/clove-cl/clove/par/buffers] has the same functions for the memory of any device.
// docs/par.md is the manual.
//
// A function that is given wrong arguments changes nothing. One whose context ends returns that error soon
// after, and leaves what it was writing unfinished; a sort still leaves every element in its slice.
//
// # How it works
//
// Each algorithm is Go that cuts the work into blocks and deals them out to goroutines (work.go). What it
// does to a block is a routine in OpenCL C (kernels/, routines.go), compiled at its first use. Beside each
// routine stands a plain loop, for short slices, for 8 and 16 bits, and for platforms with no back end.
package par
