// Package refuse words the errors that slices and buffers share.
package refuse

import (
	"errors"
	"fmt"
	"math"
)

// The causes, which package par exports.
var (
	ErrLength  = errors.New("lengths do not match")
	ErrRange   = errors.New("out of range")
	ErrOverlap = errors.New("arguments overlap")
	ErrEmpty   = errors.New("no elements")
)

// Unequal is the error of function fn if its arguments a and b differ in length, and otherwise nil.
func Unequal(fn, a string, lenA int, b string, lenB int) error {
	if lenA == lenB {
		return nil
	}
	return fmt.Errorf("%s: %w: %s has %d elements, and %s has %d", fn, ErrLength, a, lenA, b, lenB)
}

// Short is the error if an argument has fewer elements than are needed.
func Short(fn, name string, has, needs int) error {
	if has >= needs {
		return nil
	}
	return fmt.Errorf("%s: %w: %s has %d elements, and needs at least %d", fn, ErrLength, name, has, needs)
}

// Overlap is the error if two arguments overlap.
func Overlap(fn, a, b string, overlap bool) error {
	if !overlap {
		return nil
	}
	return fmt.Errorf("%s: %w: %s and %s", fn, ErrOverlap, a, b)
}

// Index is the error for an element of an argument that is no index below length.
func Index(fn, name string, at int, index any, length int) error {
	return fmt.Errorf("%s: %s[%d] is %v, %w for a length of %d", fn, name, at, index, ErrRange, length)
}

// Empty is the error for want of an element.
func Empty(fn string) error { return fmt.Errorf("%s: %w", fn, ErrEmpty) }

// Unknown is the error for a value that is none of its type's constants.
func Unknown(fn string, value any) error {
	return fmt.Errorf("%s: %[2]T(%[2]d) is %[3]w", fn, value, ErrRange)
}

// Bins is the error unless there are bins, of a width that a float64 can hold.
func Bins(fn string, bins int, lo, hi float64) error {
	if scale := float64(bins) / (hi - lo); scale > 0 && !math.IsInf(scale, 0) {
		return nil
	}
	return fmt.Errorf("%s: %d bins from %v to %v are %w", fn, bins, lo, hi, ErrRange)
}

// Shape is a matrix without its elements.
type Shape struct{ Rows, Cols, Stride, Len int }

// Extent is how many elements lie from its first to its last.
func (s Shape) Extent() int {
	if s.Rows == 0 || s.Cols == 0 {
		return 0
	}
	return (s.Rows-1)*s.Stride + s.Cols
}

func (s Shape) check(fn, name string) error {
	switch {
	case s.Rows < 0 || s.Cols < 0:
		return fmt.Errorf("%s: %s is %d by %d, which is %w", fn, name, s.Rows, s.Cols, ErrRange)
	case s.Rows == 0 || s.Cols == 0:
	case s.Stride < s.Cols:
		return fmt.Errorf("%s: %w: %s has %d columns, and a stride of %d", fn, ErrLength, name, s.Cols, s.Stride)
	case s.Len < s.Cols || (s.Len-s.Cols)/s.Stride < s.Rows-1:
		return fmt.Errorf("%s: %w: %s is %d by %d with a stride of %d, and has only %d elements", fn, ErrLength, name, s.Rows, s.Cols, s.Stride, s.Len)
	}
	return nil
}

// Meets reports whether s has an element in common with t, which starts so many elements after it.
// Where their strides differ, it takes the gaps between rows for elements.
func (s Shape) Meets(t Shape, distance int) bool {
	if distance < 0 {
		return t.Meets(s, -distance)
	}
	if distance >= s.Extent() || t.Extent() == 0 {
		return false
	}
	col := distance % s.Stride
	return s.Stride != t.Stride || col < s.Cols || col+t.Cols > s.Stride
}

// Product is the error unless c can be the product of a and b.
func Product(fn string, c, a, b Shape) error {
	if err := errors.Join(c.check(fn, "c"), a.check(fn, "a"), b.check(fn, "b")); err != nil {
		return err
	}
	if a.Cols != b.Rows || c.Rows != a.Rows || c.Cols != b.Cols {
		return fmt.Errorf("%s: %w: %d by %d times %d by %d is not %d by %d", fn, ErrLength, a.Rows, a.Cols, b.Rows, b.Cols, c.Rows, c.Cols)
	}
	return nil
}

// Transposition is the error unless dst can be the transpose of src.
func Transposition(fn string, dst, src Shape) error {
	if err := errors.Join(dst.check(fn, "dst"), src.check(fn, "src")); err != nil {
		return err
	}
	if dst.Rows != src.Cols || dst.Cols != src.Rows {
		return fmt.Errorf("%s: %w: the transpose of %d by %d is not %d by %d", fn, ErrLength, src.Rows, src.Cols, dst.Rows, dst.Cols)
	}
	return nil
}
