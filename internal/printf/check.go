package printf

import (
	"fmt"

	"github.com/clove-cl/clove/internal/launch"
)

// Arg is the type of an argument. A pointer's class is launch.PrintPointer.
type Arg struct {
	launch.PrintTag
	Name string // of the type, for warnings
}

// Check returns warnings for a call. It gives the pointers that %s prints the class launch.PrintString.
func Check(format string, args []Arg) (warnings []string) {
	warn := func(text string, a ...any) { warnings = append(warnings, fmt.Sprintf(text, a...)) }
	for d := range directives(format) {
		if d.invalid || d.isTooWide() {
			warn("invalid conversion specification %q", d.text)
		}
		if d.verb == 0 {
			continue
		}
		if len(args) < d.operands() {
			warn("more '%%' conversions than data arguments")
			return warnings
		}
		a := &args[d.operands()-1]
		args = args[d.operands():]
		if d.verb == 's' && a.Class == launch.PrintPointer {
			a.Class = launch.PrintString
		}
		if !d.accepts(a.PrintTag) {
			warn("format %q does not match its argument, which has type '%s'", d.text, a.Name)
		}
	}
	if len(args) > 0 {
		warn("data argument not used by format string")
	}
	return warnings
}

func (d directive) accepts(t launch.PrintTag) bool {
	switch {
	case d.verb == 's':
		return t.Class == launch.PrintString
	case d.verb == 'p':
		return t.Class == launch.PrintPointer
	case t.Class == launch.PrintPointer, d.isFloat() != (t.Class == launch.PrintFloat), max(d.lanes, 1) != int(t.Count):
		return false
	case d.lanes > 0:
		return d.bytes == int(t.Bytes)
	}
	return d.isFloat() || (d.bytes == 8) == (t.Bytes == 8)
}
