package par

import (
	"math"
	"math/bits"
	"unsafe"
)

// Integer is any integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Float is any floating-point type.
type Float interface{ ~float32 | ~float64 }

// Number is any integer or floating-point type.
type Number interface{ Integer | Float }

// Go compiles these three to constants.

func sizeOf[T any]() int {
	var x T
	return int(unsafe.Sizeof(x))
}

func isFloat[T Number]() bool { return T(1)/2 != 0 }

func isSigned[T Number]() bool { return T(0)-1 < 0 }

func isNaN[T Number](x T) bool { return x != x }

func cast[To, From any](s []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[From]()/sizeOf[To]())
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// bitsOf returns x's bits, as the signed integer of its size.
func bitsOf[T Number](x T) int64 {
	switch unused := 64 - 8*sizeOf[T](); {
	case !isFloat[T]():
		return int64(x) << unused >> unused
	case unused > 0:
		return int64(*(*int32)(unsafe.Pointer(&x)))
	}
	return *(*int64)(unsafe.Pointer(&x))
}

// greatestKey is that of any T. Its complement is the least.
func greatestKey[T Number]() int64 { return math.MaxInt64 >> (64 - 8*sizeOf[T]()) }

// keyOf returns a signed integer of x's size that has x's place in the order of slices.Sort, as in
// kernels/common.cl. Every element has its own, so -0 is below 0.
func keyOf[T Number](x T) int64 {
	k := bitsOf(x)
	switch {
	case isFloat[T]() && sizeOf[T]() == 4:
		return int64(int32(k^k>>63&math.MaxInt32) + (1<<23 - 1))
	case isFloat[T]():
		return (k ^ k>>63&math.MaxInt64) + (1<<52 - 1)
	case isSigned[T]():
		return k
	}
	return k ^ ^greatestKey[T]()
}

// elementOf undoes keyOf.
func elementOf[T Number](k int64) T {
	switch {
	case isFloat[T]() && sizeOf[T]() == 4:
		x := int32(k) - (1<<23 - 1)
		return T(math.Float32frombits(uint32(x ^ x>>31&math.MaxInt32)))
	case isFloat[T]():
		k -= 1<<52 - 1
		return T(math.Float64frombits(uint64(k ^ k>>63&math.MaxInt64)))
	case isSigned[T]():
		return T(k)
	}
	return T(k ^ ^greatestKey[T]())
}

// rankOf counts from 0 in the order of cmp.Compare, so all NaNs have one rank, and so do both zeros.
func rankOf[T Number](x T) uint64 {
	if isNaN(x) {
		return 0
	}
	if isFloat[T]() && x == 0 {
		x = 0
	}
	return uint64(keyOf(x) - ^greatestKey[T]())
}

func ceilDiv(n, by int) int { return n/by + bit(n%by != 0) }

// log2 is the number of bits that the places below n need.
func log2(n int) int { return bits.Len(uint(n - 1)) }
