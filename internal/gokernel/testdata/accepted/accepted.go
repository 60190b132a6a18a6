// Package accepted has kernels that look as if they should be refused, and names that generated code could trip on.
package accepted

import (
	"cmp"
	"math/cmplx"
	"slices"
	"unicode/utf8"

	items "github.com/clove-cl/clove/kernel"
)

//clove:kernel
func onlyFirst(i int, y []int) {
	if i == 0 {
		y[0]++
	}
}

//clove:kernel
func flags(i int, x []int, found []bool) {
	if x[i] < 0 {
		found[0] = true
	}
}

//clove:kernel
func pairs(i int, y []int) { y[2*i], y[2*i+1] = y[2*i+1], y[2*i] }

//clove:kernel
func redBlack(i int, y []int) {
	if i%2 == 0 {
		y[i] = y[i+1]
	}
}

//clove:kernel
func halves(i, n int, y []int) { y[i] += y[i+n] + y[i+1024] }

//clove:kernel
func lastSteps(g int, y []int) {
	var part [16]int
	for l := range items.Items(8) {
		part[l] += part[l+8]
	}
	for l := range items.Items(8) {
		if l < 4 {
			part[l] += part[l+4]
		}
	}
	y[g] = part[0]
}

type cell struct{ old, next int }

//clove:kernel
func otherField(i int, c []cell) { c[i].next = c[i+1].old }

//clove:kernel
func library(i int, sorted []int, z []complex128, text string, y []int) {
	at, _ := slices.BinarySearch(sorted, i)
	y[i] = at + cmp.Compare(cmplx.Abs(z[i]), 1) + slices.Max(sorted) + utf8.RuneLen(rune(text[i]))
}

var kernel, context, cl, embed, loop int

func min(a, b int) int { return a }

//clove:kernel 2d min
func Größe(_, y int, ctx, err, n, q, kernel, global, float, _ int, rest ...int) int {
	return min(ctx, err) + n + q + kernel + global + float + len(rest) + loop
}

//clove:kernel
func unnamed(int, [0]int, struct{}) {}
