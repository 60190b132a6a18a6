package routine

import (
	"slices"

	"github.com/clove-cl/clove/internal/ir"
)

// findShuffles makes one operation of a vector that is built from the lanes of two others. The front end spells
// a shuffle so, and the optimiser would go on to mix the lanes of several.
func findShuffles(f *ir.Func) {
	for v := range f.Values {
		if v.Op != ir.Build {
			continue
		}
		var sources []*ir.Value
		var picks []int
		for _, lane := range v.Args {
			if lane.Op != ir.Extract || lane.Args[0].Type != v.Type {
				break
			}
			if !slices.Contains(sources, lane.Args[0]) {
				sources = append(sources, lane.Args[0])
			}
			picks = append(picks, slices.Index(sources, lane.Args[0])*len(v.Args)+int(lane.Imm))
		}
		if len(picks) == len(v.Args) && len(sources) <= 2 {
			v.Reset(ir.Shuffle, sources[0], sources[len(sources)-1])
			v.Aux = picks
		}
	}
}
