package plan

import (
	"cmp"
	"fmt"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/source"
)

// Note tells a kernel's author what became of a place in the source.
type Note struct {
	Pos  source.Pos
	Text string
}

// Explain puts the plan into words: that of the copy of each region that most gangs run, and of what it calls.
func (k *Kernel) Explain(tell func(Note)) {
	told := map[*Copy]bool{}
	for _, r := range k.Regions {
		if r.Idle {
			continue
		}
		g := r.Gang
		tell(Note{r.Pos, fmt.Sprintf("runs %d work-items at a time: %d lanes x %d vectors x %d rows", g.Size(), g.Lanes, g.Cols, g.Rows)})
		if r.Resumes {
			tell(Note{r.Pos, "resumes the work-items that were left in sparse gangs"})
		}
		if r.Count != nil {
			tell(Note{r.Pos, "runs only the work-items that pass its test of the local id"})
		}
		if r.Survivors {
			tell(Note{r.Pos, "runs masked if some work-items have ended"})
		}
		for _, l := range r.vectorized {
			tell(Note{l.pos, fmt.Sprintf("loop runs %d trips at a time", l.trips)})
		}
		cmp.Or(r.Whole, r.Masked).explain(tell, told)
	}
}

func (c *Copy) explain(tell func(Note), told map[*Copy]bool) {
	if told[c] {
		return
	}
	told[c] = true
	for _, b := range c.Blocks {
		for _, v := range b.Values {
			switch a := c.Accesses[v]; {
			case a != nil && c.Gang.Lanes > 1 && !c.SetsOutput(v):
				tell(Note{v.Pos, c.describe(v, a)})
			case c.Calls[v] != nil:
				c.Calls[v].explain(tell, told)
			case c.Method[v.ID] == ByReciprocal:
				tell(Note{v.Pos, "division multiplies by a reciprocal"})
			}
		}
		if c.Splits(b) {
			tell(Note{b.Pos, "branch diverges"})
		}
	}
}

func (c *Copy) describe(v *ir.Value, a *Access) string {
	text := v.Op.String() + " " + kinds[a.Kind].text
	switch {
	case a.Kind == Gathered && v.Op == ir.Store:
		text = "store is scattered"
	case a.Kind == Packed:
		text += fmt.Sprintf(", %d to a register", c.Gang.Lanes*c.Of(v).Ratio())
	case a.Kind == Interleaved || a.Kind == Shuffled:
		text += fmt.Sprintf(", with a stride of %d bytes: wide accesses and shuffles", a.Group.Stride)
	case a.Unshared:
		text += ", with no lock"
	}
	if a.Streams {
		text += ", past the caches"
	}
	if a.Cycles > 0 {
		text += fmt.Sprintf(" (%.1f cycles a lane)", a.Cycles)
	}
	return text
}
