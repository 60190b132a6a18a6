package interp

import (
	"math"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// step is a block or, after the last block of the loop that it heads, the end of an iteration.
type step struct {
	block   *ir.Block
	loopEnd bool
}

// order sorts f's reachable blocks topologically, with each loop in one piece. This is Bourdoncle's
// weak topological order: find the strongly connected components as Tarjan does, and sort each
// again without its head. It copes with irreducible flow, and leaves f as it is.
func order(f *ir.Func) []step {
	s := sorter{number: make([]int, f.NumBlocks())}
	s.visit(f.Entry())
	slices.Reverse(s.steps)
	return s.steps
}

type sorter struct {
	number []int // by block: 0 before its visit, placed after it
	count  int
	stack  []*ir.Block
	steps  []step // last first
}

const placed = math.MaxInt

// visit returns the lowest number that b reaches.
func (s *sorter) visit(b *ir.Block) int {
	if s.number[b.ID] != 0 {
		return s.number[b.ID]
	}
	s.count++
	number, depth := s.count, len(s.stack)
	s.number[b.ID], s.stack = number, append(s.stack, b)
	lowest := s.visitSuccs(b)
	if lowest < number {
		return lowest
	}
	for _, member := range s.stack[depth:] {
		s.number[member.ID] = 0
	}
	s.number[b.ID], s.stack = placed, s.stack[:depth]
	if lowest == number {
		s.steps = append(s.steps, step{b, true})
		s.visitSuccs(b)
	}
	s.steps = append(s.steps, step{b, false})
	return placed
}

func (s *sorter) visitSuccs(b *ir.Block) int {
	lowest := placed
	for _, next := range slices.Backward(b.Succs) {
		lowest = min(lowest, s.visit(next))
	}
	return lowest
}
