// Package mathtest holds the tests of the library's math functions. They compile a kernel around each
// function and compare its results with Go's math package, which is exact enough for a float or a
// half and gives the special values, and for a double with package bigmath.
package mathtest
