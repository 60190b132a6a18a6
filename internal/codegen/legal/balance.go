package legal

import "github.com/clove-cl/clove/internal/ir"

// balancer shortens chains of integer additions, as hashes have them, by adding last what arrives
// last: (x + y) + z becomes x + (y + z) if x is the latest of the three.
type balancer struct {
	*rewriter
	uses  []int32
	depth []int32 // the longest chain of operations that leads to a value in its block
}

func isVectorSum(v *ir.Value) bool { return v.Op == ir.Add && v.Type.IsVector() }

func (r *rewriter) balance() {
	chains := 0
	for _, block := range r.Blocks {
		for _, v := range block.Values {
			if isVectorSum(v) && (isVectorSum(v.Args[0]) || isVectorSum(v.Args[1])) {
				chains++
			}
		}
	}
	if chains < 4 {
		return
	}
	b := &balancer{r, make([]int32, r.NumValues()), make([]int32, r.NumValues())}
	count := func(args []*ir.Value) {
		resolve(args)
		for _, a := range args {
			b.uses[a.ID]++
		}
	}
	for _, block := range r.Blocks {
		count(block.Args)
		for _, v := range block.Values {
			count(v.Args)
		}
	}
	r.each(func(v *ir.Value) *ir.Value {
		b.settle(v, 4)
		return nil
	})
}

func (b *balancer) depthOf(v *ir.Value) int32 {
	if v.Block != b.Block || v.Op == ir.Phi {
		return 0
	}
	return b.depth[v.ID]
}

// settle turns the sum v, and up to that many below it, and records its depth.
func (b *balancer) settle(v *ir.Value, levels int) {
	for i, inner := range v.Args {
		owned := isVectorSum(inner) && inner.Block == b.Block && b.uses[inner.ID] == 1
		if levels == 0 || !isVectorSum(v) || !owned {
			continue
		}
		x, y, z := inner.Args[0], inner.Args[1], v.Args[1-i]
		if b.depthOf(y) > b.depthOf(x) || b.depthOf(y) == b.depthOf(x) && isVectorSum(x) {
			x, y = y, x
		}
		if b.depthOf(x) > b.depthOf(z) && (b.depthOf(x) > b.depthOf(y) || isVectorSum(y)) {
			early := b.NewValue(ir.Add, v.Type, y, z)
			b.uses, b.depth = append(b.uses, 1), append(b.depth, 0)
			b.settle(early, levels-1)
			v.Args[0], v.Args[1] = x, b.put(early)
			break
		}
	}
	for _, a := range v.Args {
		b.depth[v.ID] = max(b.depth[v.ID], b.depthOf(a)+1)
	}
}
