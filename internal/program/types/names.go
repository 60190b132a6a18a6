package types

import (
	"strconv"
	"strings"
)

var kindNames = [...]string{
	Invalid: "<error>", Void: "void", Bool: "bool", Char: "char", UChar: "uchar", Short: "short", UShort: "ushort",
	Int: "int", UInt: "uint", Long: "long", ULong: "ulong", LongLong: "long long", ULongLong: "unsigned long long",
	Half: "half", Float: "float", Double: "double",
	Pointer: "pointer", Array: "array", Struct: "struct", Union: "union", Function: "function",
	Sampler: "sampler_t", Event: "event_t",
	Image1D: "image1d_t", Image1DArray: "image1d_array_t", Image1DBuffer: "image1d_buffer_t",
	Image2D: "image2d_t", Image2DArray: "image2d_array_t", Image2DDepth: "image2d_depth_t",
	Image2DArrayDepth: "image2d_array_depth_t", Image3D: "image3d_t",
}

func (k Kind) String() string { return kindNames[k] }

func (s Space) String() string {
	return [...]string{"", "__private", "__global", "__constant", "__local", "__generic"}[s]
}

func (a Access) String() string {
	return [...]string{"", "__read_only", "__write_only", "__read_write"}[a]
}

func (q Quals) String() string {
	var words []string
	for i, word := range [...]string{"const", "volatile", "restrict"} {
		if q&(1<<i) != 0 {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

// Name is t as clGetKernelArgInfo gives it: "float4*" or "struct point", with no qualifiers.
func (t Type) Name() string {
	if t.Kind == Pointer && t.alias == nil {
		return t.Elem().Name() + "*"
	}
	t = t.Value()
	t.Access = NoAccess
	return t.String()
}

// String is t as the source would write it.
func (t Type) String() string { return t.declare("", true) }

// Quote is t as diagnostics write it, with what a typedef stands for.
func (t Type) Quote() string {
	written, plain := t.String(), t.declare("", false)
	if written == plain {
		return "'" + written + "'"
	}
	return "'" + written + "' (aka '" + plain + "')"
}

// declare writes t around a declarator.
func (t Type) declare(inner string, typedefs bool) string {
	prefix := join(t.Quals.String(), t.Space.String(), t.Access.String())
	if t.alias != nil && typedefs {
		return join(prefix, *t.alias, inner)
	}
	if (t.Kind == Array || t.Kind == Function) && strings.HasPrefix(inner, "*") {
		inner = "(" + inner + ")"
	}
	switch t.Kind {
	case Pointer:
		return t.Elem().declare("*"+join(prefix, inner), typedefs)
	case Array:
		length := ""
		if t.Len() != Unsized {
			length = strconv.Itoa(t.Len())
		}
		return t.Elem().declare(inner+"["+length+"]", typedefs)
	case Function:
		params := make([]string, len(t.Params()))
		for i, p := range t.Params() {
			params[i] = p.Value().declare("", typedefs)
		}
		return t.Elem().declare(inner+"("+strings.Join(params, ", ")+")", typedefs)
	}
	if strings.HasPrefix(inner, "[") {
		return join(prefix, t.baseName()) + inner
	}
	return join(prefix, t.baseName(), inner)
}

func (t Type) baseName() string {
	name := t.Kind.String()
	switch tag := t.Tag(); {
	case tag != nil && !t.Kind.IsRecord():
		return tag.describe("enum")
	case tag != nil:
		return tag.describe(name)
	case t.Atomic:
		return "atomic_" + name
	case t.IsVector():
		return name + strconv.Itoa(t.Count())
	}
	return name
}

func (tag *Tag) describe(keyword string) string {
	switch {
	case tag.Name != "":
		return keyword + " " + tag.Name
	case tag.Typedef != "":
		return tag.Typedef
	}
	return keyword + " (unnamed)"
}

func join(words ...string) string {
	text := ""
	for _, w := range words {
		if text != "" && w != "" {
			text += " "
		}
		text += w
	}
	return text
}
