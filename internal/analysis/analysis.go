// Package analysis works out facts about IR. Each fact is conservative, and has this one home.
//
//   - Ranges: the bounds and known bits of each integer (range.go, ranges.go).
//   - Root, SplitOffset and Object: where a pointer comes from (pointer.go).
//   - Location and Distinct: which accesses may touch the same byte (alias.go).
//   - Alignments: the known low bits of an address (align.go).
//   - StrideOf: how much a value grows on each trip of a loop (stride.go).
//   - Waits: whether a work-item may wait for another (wait.go, progress.go).
//   - Effects: what a kernel may read and write through each parameter (effects.go), and which bytes a
//     launch is sure to write (cover.go).
//
// The last two take a kernel for one work-item. The others also serve vectorised code.
package analysis

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func choose[T any](cond bool, then, otherwise T) T {
	if cond {
		return then
	}
	return otherwise
}
