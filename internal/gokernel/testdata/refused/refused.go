// Package refused has a comment on each line that clove gen must refuse, with part of the reason.
package refused

import (
	"fmt"
	"image/color/palette"
	"math/rand/v2"
	"unsafe"

	"github.com/clove-cl/clove/kernel"
)

var lookup = map[int]int{}

//clove:kernel
func useMap(i int, y []int) {
	y[i] = lookup[i] // ERROR a map
}

//clove:kernel
func useChannel(i int, c chan int) { c <- i } // ERROR a channel

//clove:kernel
func useInterface(i int, y []int) {
	var x any = i // ERROR an interface
	y[i] = x.(int)
}

//clove:kernel
func prints(i int) {
	fmt.Println(i) // ERROR fmt.Println, which takes an interface
}

//clove:kernel
func makes(i int, y []int) {
	y[i] = len(make([]int, i)) // ERROR no allocation
}

//clove:kernel
func appends(i int, y []int) {
	y[i] = len(append(y, i)) // ERROR no allocation
}

//clove:kernel
func joins(i int, s string, y []int) {
	y[i] = len(s + s) // ERROR allocates
}

func even(n int) bool { return n == 0 || odd(n-1) }

func odd(n int) bool {
	return n != 0 && even(n-1) // ERROR refused.even is recursive
}

//clove:kernel
func recurses(i int, y []bool) { y[i] = even(i) }

//clove:kernel
func starts(i int) {
	go even(i) // ERROR goroutine
}

//clove:kernel
func defers(i int) {
	defer func() {}() // ERROR defer
}

//clove:kernel
func draws(i int, y []float64) {
	y[i] = rand.Float64() // ERROR (in rand.Float64)
}

//clove:kernel
func paints(i int, y []int) {
	y[i] = len(palette.Plan9) // ERROR an interface
}

//clove:kernel
func casts(i int, y []int) {
	*(*byte)(unsafe.Pointer(&y[i])) = 1 // ERROR unsafe.Pointer
}

//clove:kernel
func jagged(i int, rows [][]int) {} // ERROR a slice's elements must be

type node struct{ next *node }

//clove:kernel
func linked(i int, n node) {} // ERROR refers to itself

//clove:kernel
func takesFunction(i int, f func(int)) { f(i) } // ERROR cannot take a function

//clove:kernel
func picks(i int, y []bool) {
	f := func(int) bool { return true }
	if i > 3 {
		f = func(int) bool { return false } // ERROR must keep one value
	}
	y[i] = f(i)
}

//clove:kernel
func keeps(i int, y []int) {
	var last *int // ERROR needs allocation
	for k := range 3 {
		v := k
		if last != nil {
			y[i] += *last
		}
		last = &v
	}
}

//clove:kernel
func accumulates(i int, x, sum []float32) {
	sum[0] += x[i] // ERROR the same place in sum
}

//clove:kernel
func counts(i int, x []int, n *int) {
	if x[i] > 0 {
		*n++ // ERROR the same place in n
	}
}

//clove:kernel
func best(i int, x, top []int) {
	if x[i] > top[0] {
		top[0] = x[i] // ERROR the same place in top
	}
}

var calls int

//clove:kernel
func tallies(i int) {
	calls++ // ERROR the same place in calls
}

//clove:kernel
func shifts(i int, y []int) {
	if i > 0 {
		y[i] = y[i-1] // ERROR the element of y that another uses
	}
}

//clove:kernel 2d
func smears(x, y, width int, p []int) {
	p[y*width+x] += p[y*width+x+1] // ERROR the element of p that another uses
}

//clove:kernel 2d
func sumsRows(x, y, width int, m, sums []int) {
	sums[y] += m[y*width+x] // ERROR the calls for all x update the same place in sums
}

//clove:kernel 3d
func multiplies(x, y, k, n int, a, b, c []float32) {
	c[y*n+x] += a[y*n+k] * b[k*n+x] // ERROR the calls for all k update the same place in c
}

//clove:kernel 2d
func forgetsInner(x, y int, p []int) {
	for k := range 4 {
		p[k] = x + y // ERROR the same place in p
	}
}

//clove:kernel
func itemsShare(g int, x, y []int) {
	sum := 0
	for l := range kernel.Items(8) {
		sum += x[l] // ERROR all items of a group
	}
	y[g] = sum
}

//clove:kernel
func itemsShift(g int) {
	var part [9]int
	for l := range kernel.Items(8) {
		part[l] = part[l+1] // ERROR the items of a group depend on each other
	}
}

//clove:kernel
func itemsLeave(g int) {
	for range kernel.Items(8) {
		break // ERROR use continue
	}
}

type matrix struct {
	data []int
	rows int
}

//clove:kernel
func resizes(i int, m *matrix) {
	m.rows = i // ERROR all its calls share
}

//clove:kernel
func misspells(i int, y []int) {
	y[i] = z // ERROR undefined: z
}

//clove:kernel
func noIndex(y []int) {} // ERROR its index, an int

//clove:kernel
func returns(i int) int { return i } // ERROR sum, min or max

//clove:kernel sum
func returnsNothing(i int) {} // ERROR must return one

//clove:kernel
func generic[T any](i int, y []T) {} // ERROR a generic function

//clove:kernel
func (m matrix) method(i int) {} // ERROR a method

//clove:kernel 4d // ERROR but not "4d"
func fourDimensions(i int) {}

//clove:kernel // ERROR right above a function
var misplaced int

//clove:kernel
func taken(i int) {} // ERROR has that name already

func runTaken() {}
