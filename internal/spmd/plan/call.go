package plan

import (
	"fmt"
	"slices"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/spmd/shape"
)

// Version is a function that was not inlined, planned for one vector and for one way of calling it.
type Version struct {
	*Copy
	Name      string
	Arguments []shape.Shape
	ForTrips  bool // its lanes are the trips of one work-item's loop, and it is written in place of its call
}

// planCall finds the version that a call needs, or plans one.
func (c *Copy) planCall(call *ir.Value) {
	const maxVersions = 2 // after so many, integer arguments all count as varying
	k := c.kernel
	if c.Calls == nil {
		c.Calls = map[*ir.Value]*Version{}
	}
	if v := k.trips[call.Aux.(*ir.Func)]; v != nil {
		v.Copy, c.Calls[call] = k.commit(v.Analysis, false), v
		return
	}
	callee := k.Callee(call)
	known := k.versions[callee]
	// A masked version serves whole vectors too, so only the first goes without.
	lanes := c.Gang.Lanes
	masked := !c.isFull(call) || len(known) > 0 && lanes > 1
	if c.Of(call).IsUniform() {
		lanes, masked = 1, false
	}
	args := make([]shape.Shape, len(call.Args))
	for i, arg := range call.Args {
		x := c.Of(arg)
		staysScalar := arg.Type == ir.Ptr || x.DX == 0 && arg.Type.IsInt() && len(known) < maxVersions
		switch {
		case lanes == 1:
			args[i] = shape.Uniform
		case x.IsAffine() && staysScalar:
			args[i] = shape.Shape{Kind: shape.Affine, DX: x.DX}
		default:
			args[i] = shape.Vectors(false)
		}
	}
	for _, v := range known {
		if v.Gang.Lanes == lanes && slices.Equal(v.Arguments, args) && (v.Masked() || !masked) {
			c.Calls[call] = v
			return
		}
	}
	a := k.Context.Analyze(callee.Flow, shape.Vector(lanes), args, shape.Options{})
	c.Calls[call] = &Version{Copy: k.commit(a, masked), Name: fmt.Sprintf("%s.%d", callee.Name, len(known)), Arguments: args}
	k.versions[callee] = append(known, c.Calls[call])
}
