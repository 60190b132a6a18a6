package shape

import "github.com/clove-cl/clove/internal/ir"

// Analysis holds the shapes of a flow's values for one gang, and where its work-items part.
//
// A branch on a value that is not uniform is open until its post-dominator. A block is mixed if a
// branch that came after its anchor is still open there: some of the anchor's work-items may come
// and others not, by several edges or in several iterations, so its phis vary.
//
// Assumes:
//   - Steps are exact in wrapping arithmetic (a proof). Through an extension or an ordering they last
//     only if the lanes cannot wrap: by ranges, by alignment, by small.go, or by the check of
//     assume.go.
//   - Ranges and no-wrap flags hold of the lanes that need a value, and of no others. A base may be of
//     another, so it keeps a flag only by OnBases.
//   - A shape that is likely says nothing (tested in the code).
type Analysis struct {
	*Flow
	Gang      Gang
	Options   Options
	Mixed     []bool  // by block
	Divergent []bool  // by a loop's header: work-items leave the loop at different times
	Early     []bool  // by value: it can be computed before the gang starts
	Assumed   []bool  // by value: its shape holds only if the gang passes a check
	Packs     bool    // some values are packed
	Masks     Packing // of the gang's masks

	context *Context
	shapes  []Shape
}

// Options vary an analysis.
type Options struct {
	Assume     bool // take for granted what a check at the gang's start can show
	WholeGroup bool // uniform is to mean the same for every work-item of the group

	Unshared map[*ir.Value]bool // the reads and phis that may give each work-item something else, with no race
}

// Analyze takes the shapes of f's parameters.
func (c *Context) Analyze(f *Flow, g Gang, params []Shape, o Options) *Analysis {
	values, blocks := f.NumValues(), len(f.Blocks)
	a := &Analysis{
		Flow: f, Gang: g, Options: o, context: c,
		shapes: make([]Shape, values), Early: make([]bool, values), Assumed: make([]bool, values),
		Mixed: make([]bool, blocks), Divergent: make([]bool, blocks),
	}
	for i, p := range f.Params {
		a.shapes[p.Value.ID] = params[i]
	}
	// Shapes only ever rise, so this ends.
	for a.pass() {
	}
	return a
}

// Of is v's shape.
func (a *Analysis) Of(v *ir.Value) Shape {
	switch v.Op {
	case ir.Const:
		return Shape{Kind: Affine, Zeros: trailingZeros(v.Imm)}
	case ir.ConstVec, ir.Addr:
		return Uniform
	}
	return a.shapes[v.ID]
}

// Knows reports whether v is a leaf, or is older than the analysis.
func (a *Analysis) Knows(v *ir.Value) bool { return int(v.ID) < len(a.shapes) || v.Op.IsLeaf() }

// Splits reports whether b ends in a branch at which the gang may part.
func (a *Analysis) Splits(b *ir.Block) bool {
	return b.Exit == ir.Branch && !a.Of(b.Args[0]).IsUniform()
}

// pass goes through the blocks once, and reports whether a back edge brought something new.
func (a *Analysis) pass() (again bool) {
	var open []*ir.Block // the branches that split the gang, the latest last
	openSince := func(first *ir.Block, at int32) bool {
		for len(open) > 0 && a.Nodes[open[len(open)-1].ID].Meet < at {
			open = open[:len(open)-1]
		}
		return len(open) > 0 && open[len(open)-1].ID >= first.ID
	}
	for _, b := range a.Blocks {
		switch anchor := a.Nodes[b.ID].Anchor; {
		case anchor == nil || a.isHeader(b):
		case len(b.Preds) > 1:
			a.Mixed[b.ID] = openSince(anchor, b.ID)
		case b.Preds[0] == anchor:
			a.Mixed[b.ID] = a.Splits(anchor)
		default: // an exit of the loop that follows the anchor
			a.Mixed[b.ID] = a.Divergent[anchor.Succs[0].ID]
		}
		for _, v := range b.Values {
			a.Assumed[v.ID] = false
			a.shapes[v.ID] = a.transfer(v)
		}
		if a.Splits(b) {
			open = append(open, b)
		}
		for _, header := range b.Succs {
			if header.ID > b.ID {
				continue
			}
			// A branch in the loop that is still open at its latch leads out of it.
			a.Divergent[header.ID] = openSince(header, b.ID+1)
			for _, phi := range header.Phis() {
				again = again || a.phi(phi) != a.shapes[phi.ID]
			}
		}
	}
	return again
}

func (a *Analysis) phi(v *ir.Value) Shape {
	s := a.shapes[v.ID]
	for _, x := range v.Args {
		s = join(s, a.Of(x))
	}
	if a.Mixed[v.Block.ID] || a.Options.Unshared[v] {
		s = s.vary()
		s.Rows = a.Gang.Rows > 1
	}
	return s
}
