// Package partest holds the functions on slices and those on buffers to package slices and to plain loops.
package partest

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/clove-cl/clove/par"
)

func isFloat[T par.Number]() bool { return T(1)/2 != 0 }

func isNaN[T par.Number](x T) bool { return x != x }

// bitsOf tells apart what == does not.
func bitsOf[T par.Number](x T) (bits uint64) {
	*(*T)(unsafe.Pointer(&bits)) = x
	return bits
}

// Random returns elements with any bits.
func Random[T par.Number](r *rand.Rand, n int) []T {
	s := make([]T, n)
	for i := range s {
		bits := r.Uint64()
		s[i] = *(*T)(unsafe.Pointer(&bits))
	}
	return s
}

func edges[T par.Number]() []T {
	one := T(1)
	if isFloat[T]() {
		nan := math.NaN()
		return []T{0, T(math.Copysign(0, -1)), one, -one, T(math.Inf(1)), T(math.Inf(-1)), T(nan), T(math.Copysign(nan, -1))}
	}
	sign := T(uint64(1) << (8*unsafe.Sizeof(one) - 1))
	return []T{0, one, -one, sign, sign - 1, sign + 1}
}

// Patterns is how many kinds of input Input makes.
const Patterns = 11

// Input returns n elements that start anywhere in a cache line.
func Input[T par.Number](r *rand.Rand, n, pattern int) []T {
	s := Random[T](r, n+16)[r.IntN(2)*r.IntN(16):][:n:n]
	drawFrom := func(values []T) {
		for i := range s {
			s[i] = values[r.IntN(len(values))]
		}
	}
	switch pattern % Patterns {
	case 1:
		drawFrom(edges[T]())
	case 2:
		drawFrom(Random[T](r, 1+r.IntN(3)))
	case 3:
		slices.Sort(s)
	case 4:
		slices.Sort(s)
		slices.Reverse(s)
	case 5: // nearly sorted
		slices.Sort(s)
		for range min(n, 1+r.IntN(3)*n/100) {
			a, b := r.IntN(n), r.IntN(n)
			s[a], s[b] = s[b], s[a]
		}
	case 6: // runs of any length, which rise and then fall
		drawFrom(append(Random[T](r, 1+r.IntN(1+n)>>r.IntN(12)), edges[T]()...))
		slices.Sort(s)
		slices.Reverse(s[n/2:])
	case 7: // clusters that differ only in their lowest bits
		drawFrom(Random[T](r, 1+r.IntN(1+n/16)>>r.IntN(12)))
		for i := range s {
			*(*byte)(unsafe.Pointer(&s[i])) = byte(r.Uint32())
		}
	case 8:
		return small[T](r, n, 100)
	case 9: // the zeros, among numbers of one sign
		drawFrom(append(edges[T]()[:2], edges[T]()[2+r.IntN(2)]))
	case 10: // sorted, but for a few stretches and the end
		slices.Sort(s)
		for range min(n, 1+r.IntN(8)) {
			copy(s[r.IntN(n):], append(Random[T](r, r.IntN(8)), edges[T]()[r.IntN(6)]))
		}
		copy(s[n-min(n, r.IntN(20)):], Random[T](r, 20))
		copy(s, Random[T](r, r.IntN(2)))
	}
	return s
}

// small returns whole numbers from 0 up to limit.
func small[T par.Number](r *rand.Rand, n, limit int) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = T(r.IntN(limit))
	}
	return s
}

// summable returns elements whose sums do not depend on their order.
func summable[T par.Number](r *rand.Rand, n int) []T {
	if isFloat[T]() {
		return small[T](r, n, 3)
	}
	return Input[T](r, n, 0)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func agree[T any](t testing.TB, what string, got, want []T, same func(a, b T) bool) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s has %d elements, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !same(got[i], want[i]) {
			t.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(got), got[i], want[i])
		}
	}
}

func identical[T par.Number](a, b T) bool { return bitsOf(a) == bitsOf(b) }

func alike[T par.Number](a, b T) bool { return identical(a, b) || isNaN(a) && isNaN(b) }

func tied[T par.Number](a, b T) bool { return cmp.Compare(a, b) == 0 }

// Fingerprint is the same for any order of the same elements.
func Fingerprint[T par.Number](s []T) (sum uint64) {
	for _, x := range s {
		mixed := (bitsOf(x) + 1) * 0x9e3779b97f4a7c15
		sum += (mixed ^ mixed>>29) * (mixed>>17 | 1)
	}
	return sum
}
