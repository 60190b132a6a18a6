package builtin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/launch"
	"github.com/clove-cl/clove/internal/printf"
)

// Printf returns the overload of printf for one call, and warnings about the call. The first type is
// the format's. The format is "" if it is not a literal, and then constant chars count as strings.
func Printf(format string, types []Type) (o Overload, warnings []string) {
	args := make([]printf.Arg, len(types))
	o = Overload{Name: "printf", Result: Type{Kind: Int, Lanes: 1}, Params: slices.Clone(types)}
	for i, t := range types {
		args[i] = printf.Arg{PrintTag: printTag(t), Name: t.String()}
		constantChars := t.Flags&Pointer != 0 && t.Kind == Char && t.Space == ir.Constant
		if i == 0 || format == "" && constantChars {
			args[i].Class = launch.PrintString
		}
	}
	if format != "" {
		format, _, _ = strings.Cut(format, "\x00")
		warnings = printf.Check(format, args[1:])
	}
	for i, a := range args {
		switch p := &o.Params[i]; {
		case a.Class == launch.PrintString:
			p.Kind, p.Lanes, p.Flags = Char, 1, Pointer|Const
		case p.Flags&Pointer != 0:
			p.Kind, p.Lanes, p.Flags = Void, 1, Pointer|Const|Volatile
		case p.Kind == Bool:
			p.Kind = Int
		}
	}
	o.def = &definition{text: o.head() + printBody(o.Params, args)}
	return o, warnings
}

func printTag(t Type) launch.PrintTag {
	switch {
	case t.Flags&Pointer != 0:
		return launch.PrintTag{Class: launch.PrintPointer, Bytes: 8, Count: 1}
	case t.Kind < Char || t.Kind > Double:
		return launch.PrintTag{Class: launch.PrintSigned, Bytes: 4, Count: 1}
	}
	tag := launch.PrintTag{Class: launch.PrintUnsigned, Bytes: uint8(t.Kind.bits() / 8), Count: uint32(t.Lanes)}
	if t.Kind.isFloat() {
		tag.Class = launch.PrintFloat
	} else if t.Kind.isSigned() {
		tag.Class = launch.PrintSigned
	}
	return tag
}

// printBody writes a record as launch.PrintBuffer lays it out.
func printBody(params []Type, args []printf.Arg) string {
	var measure, write strings.Builder
	words := uint64(1 + len(args))
	for i, a := range args {
		if a.Class == launch.PrintString {
			fmt.Fprintf(&measure, "\tuint n%[1]d = __string_length(a%[1]d);\n\twords += (n%[1]d + 7) / 8;\n", i)
			fmt.Fprintf(&write, "\tp = __print_string(p, %dul, a%[2]d, n%[2]d);\n", launch.PrintTag{Class: a.Class, Bytes: 1}.Word(), i)
			continue
		}
		fmt.Fprintf(&write, "\t*p++ = %dul;\n", a.Word())
		switch t := params[i]; {
		case t.Flags&Pointer != 0:
			fmt.Fprintf(&write, "\t*p = (ulong)a%d;\n", i)
		case t.Lanes > 1:
			fmt.Fprintf(&write, "\tvstore%d(a%d, 0, (global %s *)p);\n", t.Lanes, i, t.Kind)
		case t.Kind <= Double:
			fmt.Fprintf(&write, "\t*(global %s *)p = a%d;\n", t.Kind, i)
		}
		fmt.Fprintf(&write, "\tp += %d;\n", a.Words())
		words += a.Words()
	}
	return fmt.Sprintf(" {\n\tulong words = %d;\n%s\tglobal ulong *p = __print_claim(words);\n\tif (!p)\n\t\treturn -1;\n%s\treturn 0;\n}",
		words, &measure, &write)
}
