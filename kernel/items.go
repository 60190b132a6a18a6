package kernel

import "iter"

// Items counts from 0 to n-1. A kernel that ranges over it is a work-group: the loop's trips run
// together, so they must not depend on each other, and all have ended before the kernel goes on.
// Variables that they write and that were declared outside the loop are the group's local memory.
func Items(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

// Items2 is [Items] for the columns and rows of a tile.
func Items2(width, height int) iter.Seq2[int, int] {
	return func(yield func(x, y int) bool) {
		for y := range height {
			for x := range width {
				if !yield(x, y) {
					return
				}
			}
		}
	}
}
