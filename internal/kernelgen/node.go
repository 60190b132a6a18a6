package kernelgen

import (
	"fmt"
	"slices"
	"strings"
)

// node is a run of text and other nodes.
type node struct {
	parts   []any
	simpler []*node // any of which may stand in its place
}

// text fills each "$" of a pattern with the next argument, and each "$1" to "$9" with that one.
func text(pattern string, args ...any) *node {
	n, next := &node{}, 0
	for {
		before, after, found := strings.Cut(pattern, "$")
		if n.parts = append(n.parts, before); !found {
			return n
		}
		if pattern = after; after != "" && '1' <= after[0] && after[0] <= '9' {
			n.parts, pattern = append(n.parts, args[after[0]-'1']), after[1:]
		} else {
			n.parts, next = append(n.parts, args[next]), next+1
		}
	}
}

// line is a statement, which shrinking may drop.
func line(pattern string, args ...any) *node { return text(pattern+"\n", args...).or(&node{}) }

func join(nodes []*node, separator string) *node {
	n := &node{}
	for i, part := range nodes {
		if i > 0 {
			n.parts = append(n.parts, separator)
		}
		n.parts = append(n.parts, part)
	}
	return n
}

// or offers shrinking some simpler nodes.
func (n *node) or(simpler ...*node) *node {
	n.simpler = append(n.simpler, simpler...)
	return n
}

func (n *node) write(w *strings.Builder) {
	for _, part := range n.parts {
		switch part := part.(type) {
		case *node:
			part.write(w)
		case string:
			w.WriteString(part)
		default:
			fmt.Fprint(w, part)
		}
	}
}

// Shrink makes k as small as it can while fails stays true. What it tries may not compile, as when
// a declaration goes but its uses stay; fails must then be false.
func (k *Kernel) Shrink(fails func() bool) {
	for i := len(k.Launches) - 1; i >= 0 && len(k.Launches) > 1; i-- {
		all := k.Launches
		if k.Launches = slices.Delete(slices.Clone(all), i, i+1); !fails() {
			k.Launches = all
		}
	}
	if mode := k.FloatMode; mode != (FloatMode{}) {
		if k.FloatMode = (FloatMode{}); !fails() {
			k.FloatMode = mode
		}
	}
	for k.root.shrink(fails) {
	}
}

// shrink goes from last to first, so that uses go before their declarations.
func (n *node) shrink(fails func() bool) (changed bool) {
	for i := 0; i < len(n.simpler); i++ {
		old := *n
		if *n = *n.simpler[i]; fails() {
			changed, i = true, -1
		} else {
			*n = old
		}
	}
	for _, part := range slices.Backward(n.parts) {
		if child, ok := part.(*node); ok {
			changed = child.shrink(fails) || changed
		}
	}
	return changed
}
