package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Verifying reports the first way in which a module or function is ill formed, and changes nothing.
// It accepts unreachable blocks, copies and variables, so it may run between any two passes.

// Verify checks every function, and that m holds what they call and address, without recursion.
func (m *Module) Verify() error {
	const unseen, open, done = 1, 2, 3
	state := map[any]int{}
	for _, g := range m.Variables {
		state[g] = done
	}
	for _, f := range m.Funcs {
		if err := f.Verify(); err != nil {
			return err
		}
		state[f] = unseen
	}
	var err error
	var visit func(*Func)
	visit = func(f *Func) {
		state[f] = open
		for _, b := range f.Blocks {
			for _, v := range b.Values {
				for _, a := range v.Args {
					if a.Op == Addr && state[a.Aux] == 0 {
						err = fmt.Errorf("@%s: %v: the variable is not in the module", f.Name, v)
					}
				}
				switch {
				case v.Op != Call || state[v.Aux] == done:
				case state[v.Aux] == unseen:
					visit(v.Aux.(*Func))
				default:
					err = fmt.Errorf("@%s: %v: the callee is recursive or not in the module", f.Name, v)
				}
			}
		}
		state[f] = done
	}
	for _, f := range m.Funcs {
		if state[f] == unseen {
			visit(f)
		}
	}
	return err
}

// Verify checks f's edges, the types of its operations, and that definitions dominate their uses.
func (f *Func) Verify() error {
	c := &verifier{f: f, blocks: make([]*Block, f.numBlocks), values: make([]*Value, f.numValues), index: make([]int, f.numValues)}
	for _, check := range []func(*Block) error{c.collect, c.edges, c.contents} {
		for _, b := range f.Blocks {
			if err := check(b); err != nil {
				return fmt.Errorf("@%s: %v: %w", f.Name, b, err)
			}
		}
	}
	return nil
}

type verifier struct {
	f      *Func
	blocks []*Block
	values []*Value
	index  []int    // of each value in its block
	shadow []*Block // each reachable block's twin in a graph that may be reordered
	dom    *DomTree
}

func (c *verifier) collect(b *Block) error {
	if b.Func != c.f || b.ID >= c.f.numBlocks || c.blocks[b.ID] != nil {
		return errors.New("the block is repeated or belongs to another function")
	}
	c.blocks[b.ID] = b
	for i, v := range b.Values {
		if v.Block != b || v.ID >= c.f.numValues || c.values[v.ID] != nil {
			return fmt.Errorf("%v: the value is repeated or belongs to another block", v)
		}
		c.values[v.ID], c.index[v.ID] = v, i
	}
	return nil
}

func (c *verifier) edges(b *Block) error {
	for _, e := range slices.Concat(b.Preds, b.Succs) {
		if e.ID >= c.f.numBlocks || c.blocks[e.ID] != e {
			return fmt.Errorf("an edge joins it to %v, which is not in the function", e)
		}
	}
	for _, p := range b.Preds {
		if !slices.Contains(p.Succs, b) {
			return fmt.Errorf("predecessor %v does not lead here", p)
		}
	}
	for _, s := range b.Succs {
		if i := s.PredIndex(b); i < 0 || slices.Contains(s.Preds[i+1:], b) {
			return fmt.Errorf("it is not a predecessor of %v exactly once", s)
		}
	}
	var want []Type
	switch {
	case slices.Contains(b.Args, nil):
		return errors.New("an operand of the exit is nil")
	case b == c.f.Entry() && len(b.Preds) > 0:
		return errors.New("the entry has a predecessor")
	case b.Exit == Jump && len(b.Succs) == 1:
	case b.Exit == Branch && len(b.Succs) == 2 && b.Succs[0] != b.Succs[1]:
		want = []Type{I1}
	case b.Exit == Return && len(b.Succs) == 0:
		want = c.f.Results
	default:
		return errors.New("the exit is open or has the wrong successors")
	}
	if !hasTypes(b.Args, want...) {
		return fmt.Errorf("the exit's operands must be %v", want)
	}
	return nil
}

func (c *verifier) findDominators() {
	graph := &Func{}
	c.shadow = make([]*Block, c.f.numBlocks)
	for _, b := range c.f.Blocks {
		c.shadow[b.ID] = graph.NewBlock()
	}
	for _, b := range c.f.Blocks {
		for _, s := range b.Succs {
			c.shadow[b.ID].link(c.shadow[s.ID])
		}
	}
	c.dom = graph.Dominators()
	for i, s := range c.shadow {
		if s != nil && (int(s.ID) >= len(graph.Blocks) || graph.Blocks[s.ID] != s) {
			c.shadow[i] = nil
		}
	}
}

func (c *verifier) contents(b *Block) error {
	if c.dom == nil {
		c.findDominators()
	}
	phis := len(b.Phis())
	for i, v := range b.Values {
		if err := c.value(v, i, phis); err != nil {
			return fmt.Errorf("%v: %w", v, err)
		}
	}
	for _, a := range b.Args {
		if err := c.use(a, b, len(b.Values)); err != nil {
			return fmt.Errorf("exit: %w", err)
		}
	}
	return nil
}

func (c *verifier) value(v *Value, at, phis int) error {
	b := v.Block
	switch {
	case v.Op == Invalid || v.Op.IsLeaf():
		return errors.New("it cannot be in a block")
	case slices.Contains(v.Args, nil) || ops[v.Op].args != variadic && ops[v.Op].args != len(v.Args):
		return errors.New("wrong number of operands")
	case v.Op == Phi && (at >= phis || len(v.Args) != len(b.Preds)):
		return errors.New("a phi must lead its block and have an operand for each predecessor")
	case v.Op == Alloca && b != c.f.Entry():
		return errors.New("it must be in the entry block")
	case v.Op == Result && !follows(v, b.Values[:at]):
		return errors.New("it must directly follow its call")
	case !wellTyped(v):
		types := make([]Type, len(v.Args))
		for i, a := range v.Args {
			types[i] = a.Type
		}
		return fmt.Errorf("wrong types or attributes, with operands %v", types)
	}
	for i, a := range v.Args {
		where := b
		if v.Op == Phi {
			where, at = b.Preds[i], len(b.Preds[i].Values)
		}
		if err := c.use(a, where, at); err != nil {
			return err
		}
	}
	return nil
}

func follows(result *Value, before []*Value) bool {
	for _, v := range slices.Backward(before) {
		if v.Op != Result && v.Op != Copy {
			return v == result.Args[0]
		}
	}
	return false
}

// use checks that a is available before value number at of b.
func (c *verifier) use(a *Value, b *Block, at int) error {
	// A phi that has become a copy may name a later phi of its block, so only the end of a chain counts.
	for steps := 0; a.Op == Copy; a, steps = a.Args[0], steps+1 {
		if steps > len(c.values) {
			return errors.New("copies form a cycle")
		}
	}
	switch {
	case a.Op.IsLeaf():
		if !c.owns(a) {
			return fmt.Errorf("%v belongs to another function", a)
		}
	case a.ID >= c.f.numValues || c.values[a.ID] != a:
		return fmt.Errorf("%%%d is in no block of the function", a.ID)
	case c.shadow[b.ID] == nil:
	case a.Block == b && a.Op != Phi && c.index[a.ID] >= at,
		c.shadow[a.Block.ID] == nil || !c.dom.Dominates(c.shadow[a.Block.ID], c.shadow[b.ID]):
		return fmt.Errorf("%%%d does not dominate its use", a.ID)
	}
	return nil
}

func (c *verifier) owns(leaf *Value) bool {
	switch leaf.Op {
	case Param:
		return leaf.Imm < uint64(len(c.f.Params)) && c.f.Params[leaf.Imm].Value == leaf
	case Const, Undef:
		return len(c.f.leaves) > 0 && leafKey{leaf.Op, leaf.Type, leaf.Imm}.slot(c.f.leaves).value == leaf
	}
	if leaf.ID < c.f.numValues && c.values[leaf.ID] == nil {
		c.values[leaf.ID] = leaf
	}
	return leaf.ID < c.f.numValues && c.values[leaf.ID] == leaf
}
