package builtin

import (
	"fmt"
	"strings"
)

// laneByLane writes a vector overload that calls the scalar one for each lane. What that stores through
// a pointer goes to private variables first, and from there to memory as one vector.
func (o *Overload) laneByLane() string {
	var locals, stores strings.Builder
	for i, p := range o.Params {
		if p.Flags&Pointer != 0 {
			names := list(int(o.n), func(lane int) string { return fmt.Sprintf("a%d_%x", i, lane) })
			fmt.Fprintf(&locals, "\t%s %s;\n", p.Kind, names)
			fmt.Fprintf(&stores, "\t*a%d = (%s%d)(%s);\n", i, p.Kind, p.Lanes, names)
		}
	}
	calls := list(int(o.n), func(lane int) string {
		return o.Name + "(" + list(len(o.Params), func(i int) string { return laneArgument(o.Params[i], i, lane) }) + ")"
	})
	return fmt.Sprintf("%[1]s {\n%[2]s\t%[3]s r = (%[3]s)(%[4]s);\n%[5]s\treturn r;\n}", o.head(), &locals, o.Result, calls, &stores)
}

// head declares o with parameters named a0, a1 and so on.
func (o *Overload) head() string {
	params := list(len(o.Params), func(i int) string { return fmt.Sprintf("%s a%d", o.Params[i], i) })
	return fmt.Sprintf("%s %s(%s)", o.Result, o.Name, params)
}

func laneArgument(t Type, i, lane int) string {
	switch {
	case t.Flags&Pointer != 0:
		return fmt.Sprintf("&a%d_%x", i, lane)
	case t.Lanes > 1:
		return fmt.Sprintf("a%d.s%x", i, lane)
	}
	return fmt.Sprintf("a%d", i)
}

func list(n int, item func(int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ", ")
}
