package translate

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/gokernel/abi"
	"github.com/clove-cl/clove/internal/gokernel/interval"
)

func (t *translator) kernel(r Request) {
	f := t.main.TypesInfo.Defs[r.Func.Name].(*types.Func)
	t.frame, t.pos = &frame{pkg: t.main}, r.Func.Name.Pos()
	t.Version, t.Name, t.Entry, t.Reduce = abi.Version, f.Name(), "kernel_"+asciiOnly(f.Name()), r.Reduce
	t.use(t.declarationOf(f))
	body := &closure{declared: f}
	if t.Signature = f.Signature(); r.Maps {
		body = &closure{literal: t.mapping(r.Func, f), outer: t.frame}
		t.Signature = t.main.TypesInfo.TypeOf(body.literal).(*types.Signature)
	}
	t.checkSignature(t.Signature, r.Dims)

	var args []value
	buffered := map[int]bool{} // by place in Params
	for i := range t.Signature.Params().Len() {
		p := t.Signature.Params().At(i)
		if t.pos = p.Pos(); i < r.Dims {
			t.Indices = append(t.Indices, p.Name())
			args = append(args, value{shape: intShape, c: "i" + axes[i], form: t.fresh(atom{op: interval.Index, lo: int64(i), varies: byIndex})})
			continue
		}
		s, first := t.shapeOf(p.Type()), len(t.Params)
		v := t.argument(s, p.Name())
		isBuffer := v.isAddress() && !s.text && s.elem.size > 0
		args, t.layouts, t.Buffers = append(args, v), append(t.layouts, s.layout()), append(t.Buffers, isBuffer)
		buffered[first] = isBuffer
	}
	t.pos = r.Func.Name.Pos()
	results := t.invoke(body, args)

	t.watchPromoted()
	t.share()
	t.checkAddresses()
	t.summarize(args[0].form)
	t.checkDependences()
	for i, p := range t.Params {
		if p.Written && !buffered[i] {
			t.HostOnly = p.Name
		}
	}
	t.Layout, t.Fusable = strings.Join(t.layouts, "; "), t.multiplies && t.adds
	t.Bounds, t.Proofs = t.finish()
	t.Kernel.Source = t.program(results)
}

var axes = []string{"x", "y", "z"}

func (t *translator) checkFunction(s *types.Signature) {
	switch {
	case s.Recv() != nil:
		t.refuse("a method cannot be a kernel; call it from a function that is")
	case s.TypeParams() != nil:
		t.refuse("a generic function cannot be a kernel; call it from a kernel for each type")
	}
}

func (t *translator) checkSignature(s *types.Signature, dims int) {
	t.checkFunction(s)
	switch results := s.Results(); {
	case t.Reduce == "" && results.Len() > 0:
		t.refuse("a kernel that returns a value must say how to reduce it: //clove:kernel sum, min or max; or be marked map")
	case t.Reduce != "" && (results.Len() != 1 || !isNumber(results.At(0).Type())):
		t.refuse("a kernel marked %s must return one integer or float", t.Reduce)
	}
	for i := range dims {
		if i >= s.Params().Len() || !types.Identical(s.Params().At(i).Type(), types.Typ[types.Int]) {
			t.refuse("a kernel's parameters must start with %s", []string{"its index, an int", "x, y int", "x, y, z int"}[dims-1])
		}
	}
}

func isNumber(t types.Type) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Info()&(types.IsInteger|types.IsFloat) != 0
}

// text is C source that is being put together.
type text struct{ strings.Builder }

func (x *text) line(format string, args ...any) { fmt.Fprintf(x, format+"\n", args...) }

func (t *translator) program(results []value) string {
	var out text
	for _, line := range slices.Concat(t.types.text, t.tables) {
		out.line("%s", line)
	}
	params := strings.Join(slices.Insert(slices.Clone(t.params), 0, ""), ", ")
	const common = "long nx, long ny, long nz, global ulong *status"
	if t.Reduce != "" {
		t.reduction(&out, common, params, results[0])
		return out.String()
	}
	id, place := "get_global_id", "(ix + nx * (iy + ny * iz))"
	if t.GroupSize > 0 {
		id, place = "get_group_id", fmt.Sprintf("(%s << %d | min((long)item, (1L << %[2]d) - 1))", place, abi.ItemBits)
	}
	out.line("#define PLACE(item) %s\n#define LEAVE return", place)
	out.line("kernel void %s(%s%s)\n{", t.Entry, common, params)
	for i, axis := range axes {
		if i < len(t.Indices) {
			out.line("const long i%s = %s(%d);", axis, id, i)
		} else {
			out.line("const long i%s = 0;", axis)
		}
	}
	if t.GroupSize > 0 {
		t.body(&out, "local int failed;\nSTART_GROUP;")
	} else {
		t.body(&out, "if (PADDED && ix >= nx) return;")
	}
	out.line("}")
	return out.String()
}

func (t *translator) reduction(out *text, common, params string, result value) {
	s := result.shape
	ctype := s.scalarName()
	out.line("#define PLACE(item) place\n#define LEAVE return 0")
	out.line("INLINE %s call(long place, %s%s)\n{", ctype, common, params)
	out.line("const long %s;", []string{
		"ix = place",
		"ix = (ulong)place % nx, iy = (ulong)place / nx",
		"ix = (ulong)place % nx, iy = (ulong)place / nx % ny, iz = (ulong)place / nx / ny",
	}[len(t.Indices)-1])
	t.body(out, "")
	out.line("return %s;\n}", result.c)

	fold, identity := t.Reduce+"(a, b)", "0"
	switch limit := strings.Replace(strings.ToUpper(ctype), "SHORT", "SHRT", 1); {
	case t.Reduce == "sum" && s.kind == float:
		fold = "(a + b)"
	case t.Reduce == "sum":
		fold = wrapping(s, "a", token.ADD, "b")
	case s.kind == float:
		fold, identity = fmt.Sprintf("go_%s_%s(a, b)", t.Reduce, ctype), map[string]string{"min": "INFINITY", "max": "-INFINITY"}[t.Reduce]
	case t.Reduce == "min":
		identity = limit + "_MAX"
	case s.signed:
		identity = limit + "_MIN"
	}
	args := ""
	for _, p := range t.params {
		args += ", " + p[strings.LastIndexAny(p, " *")+1:]
	}
	out.line("#define FOLD(a, b) %s\n#define CALL(place) call(place, nx, ny, nz, status%s)", fold, args)
	out.line("kernel void %s(%s, long trips, global %s *out%s)\n{", t.Entry, common, ctype, params)
	out.line("REDUCE_BLOCK(%s, FOLD, %s, CALL);\n}\nREDUCE_LANES(%[1]s, FOLD, %[2]s)", ctype, identity)
}

// body writes the variables, start, and then for each stretch of a Go line one line of C.
func (t *translator) body(out *text, start string) {
	var order []string
	names := map[string][]string{}
	for _, decl := range t.decls {
		if ctype, name := decl(); name != "" {
			if names[ctype] == nil {
				order = append(order, ctype)
			}
			names[ctype] = append(names[ctype], name)
		}
	}
	for _, ctype := range order {
		out.line("%s %s;", ctype, strings.Join(names[ctype], ", "))
	}
	out.WriteString(start)
	lastFile, lastLine := "", 0
	for _, l := range t.lines {
		if l.late != nil {
			l.text = l.late()
		}
		if file, line := t.place(l.pos); file != lastFile || line != lastLine {
			fmt.Fprintf(out, "\n#line %d \"%s\"\n", line, abi.CFile(file))
			lastFile, lastLine = file, line
		} else {
			out.WriteString(" ")
		}
		out.WriteString(l.text)
	}
	out.WriteString("\n")
}
