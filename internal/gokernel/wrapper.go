package gokernel

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clove-cl/clove/internal/gokernel/translate"
)

// wrapper writes the Go code for one kernel.
type wrapper struct {
	*file
	*translate.Kernel
	dims     int
	maps     bool
	function *types.Func
	params   []*types.Var // after the indices
	result   string       // its type
	variable string       // that holds the kernel.Func
	argsType string
	taken    []string // the names in use within its functions
	sizes    []string // the names of the range's
	names    []string // of params
	indices  []string
	folded   string // the variable that a loop reduces into
}

// nameFor puts a verb before a kernel's name, and exports the result if that is.
func nameFor(verb, name string) string {
	first, size := utf8.DecodeRuneInString(name)
	if unicode.IsUpper(first) {
		verb = strings.ToUpper(verb[:1]) + verb[1:]
	}
	return verb + string(unicode.ToUpper(first)) + name[size:]
}

func (f *file) add(r translate.Request, k *translate.Kernel) error {
	w := &wrapper{file: f, Kernel: k, dims: r.Dims, maps: r.Maps, function: f.pkg.TypesInfo.Defs[r.Func.Name].(*types.Func), result: "int"}
	for _, name := range []string{nameFor("run", k.Name), nameFor("enqueue", k.Name)} {
		if f.unused(name, f.declared...) != name {
			return errorAt(f.pkg.Fset, r.Func.Name.Pos(), "clove gen writes %s for this kernel, and the package has that name already", name)
		}
		f.declared = append(f.declared, name)
	}
	for _, d := range k.Decls {
		f.embedded = append(f.embedded, d.File)
	}
	w.params = slices.Collect(k.Signature.Params().Variables())[r.Dims:]
	if k.Reduce != "" {
		w.result = f.typeName(w.function.Signature().Results().At(0).Type())
	}
	w.variable, w.argsType = f.unused("cloveKernel_"+k.Name), f.unused("cloveArgs_"+k.Name)
	w.chooseNames()
	w.run()
	w.enqueue()
	w.definition()
	return nil
}

// local returns a name that hides nothing.
func (w *wrapper) local(name string) string {
	name = w.unused(name, w.taken...)
	w.taken = append(w.taken, name)
	return name
}

func (w *wrapper) chooseNames() {
	// The imports come first, so that no parameter hides one.
	for _, imported := range []string{"context", clPackage, kernelPackage} {
		if imported != clPackage || w.HostOnly == "" {
			w.qualified(imported, "")
		}
	}
	w.fieldTypes()
	w.taken = slices.Collect(maps.Values(w.imports))
	for i, p := range w.params {
		if name := p.Name(); name == "" || name == "_" {
			w.names = append(w.names, w.local(fmt.Sprint("arg", i)))
		} else {
			w.names = append(w.names, w.local(name))
		}
	}
	for _, name := range [][]string{{"n"}, {"nx", "ny"}, {"nx", "ny", "nz"}}[w.dims-1] {
		w.sizes = append(w.sizes, w.local(name))
	}
	for i, name := range [][]string{{"i"}, {"x", "y"}, {"x", "y", "z"}}[w.dims-1] {
		if w.indices = append(w.indices, w.local(name)); w.Indices[i] == "" || w.Indices[i] == "_" {
			w.Indices[i] = name
		}
	}
	w.folded = w.local("folded")
}

func (w *wrapper) fieldTypes() (list []string) {
	for _, p := range w.params {
		list = append(list, w.typeName(p.Type()))
	}
	for _, v := range w.Globals {
		w.qualifier(v.Pkg())
		list = append(list, "*"+w.typeName(v.Type()))
	}
	return list
}

// arguments spells the range and the struct of arguments, for Run or Enqueue.
func (w *wrapper) arguments(values []string) string {
	for _, v := range w.Globals {
		values = append(slices.Clip(values), "&"+strings.TrimPrefix(w.qualifier(v.Pkg())+"."+v.Name(), "."))
	}
	return fmt.Sprintf("%s, %s{%s}", w.threeSizes(), w.argsType, strings.Join(values, ", "))
}

func (w *wrapper) run() {
	name, ctx := nameFor("run", w.Name), w.local("ctx")
	params := []string{ctx + " " + w.qualified("context", "Context"), strings.Join(w.sizes, ", ") + " int"}
	for i, p := range w.params {
		params = append(params, w.names[i]+" "+w.typeName(p.Type()))
	}
	err, short, results, about := w.local("err"), w.local("short"), "", ""
	long := fmt.Sprintf("%s.Run(%s, %s)", w.variable, ctx, w.arguments(w.names))
	if w.Reduce == "" {
		long = fmt.Sprintf("_, %s = %s\nreturn %[1]s", err, long)
	} else {
		long, results = "return "+long, "_ "+w.result+", "
		about = ", and returns the " + map[string]string{"sum": "sum", "min": "least", "max": "greatest"}[w.Reduce] + " of the results"
	}
	if w.maps {
		w.printf("\n// %s sets the first %s elements of %s to %s of those of %s, in parallel.", name, w.sizes[0], w.names[0], w.Name, w.names[1])
	} else {
		w.printf("\n// %s calls %s for each index of the range, in parallel%s.", name, w.Name, about)
	}
	w.printf("func %s(%s) (%s%s error) {", name, strings.Join(params, ", "), results, err)
	w.printf("var %s %s", short, w.qualified(kernelPackage, "Short"))
	w.printf("if !%s.IsShort(%s, &%s, %s) {\n%s\n}", w.variable, ctx, short, w.threeSizes(), long)
	w.printf("defer %s.End(&%s)", short, err)
	w.shortLoop(short)
	w.printf("}")
}

func (w *wrapper) threeSizes() string {
	return strings.Join(append(slices.Clone(w.sizes), "1", "1")[:3], ", ")
}

func (w *wrapper) shortLoop(short string) {
	if w.Reduce != "" {
		w.printf("%s := %s.Identity()", w.folded, w.variable)
	}
	at := w.indices[w.dims-1]
	for d := w.dims - 1; d >= 0; d-- {
		if w.printf("for %s := 0; %[1]s < %s; %[1]s++ {", w.indices[d], w.sizes[d]); d < w.dims-1 {
			at = fmt.Sprintf("(%s)*%s + %s", at, w.sizes[d], w.indices[d])
		}
	}
	w.printf("%s.At = %s\n%s\n%s", short, at, w.step(w.indices), strings.Repeat("}", w.dims))
	if w.Reduce != "" {
		w.printf("return %s, nil", w.folded)
	} else {
		w.printf("return nil")
	}
}

func (w *wrapper) enqueue() {
	name := nameFor("enqueue", w.Name)
	if w.HostOnly != "" {
		w.printf("\n// There is no %s, since %s writes %s, for which no buffer can stand.", name, w.Name, w.HostOnly)
		return
	}
	q, result, binds := w.local("q"), "nil", ""
	bufferOf := func(elem string) string { return fmt.Sprintf("*%s[%s]", w.qualified(clPackage, "Buffer"), elem) }
	params, values := []string{q + " *" + w.qualified(clPackage, "Queue"), strings.Join(w.sizes, ", ") + " int"}, slices.Clone(w.names)
	for i, p := range w.params {
		if !w.Buffers[i] {
			params = append(params, w.names[i]+" "+w.typeName(p.Type()))
			continue
		}
		elem := p.Type().Underlying().(interface{ Elem() types.Type }).Elem()
		params, values[i] = append(params, w.names[i]+" "+bufferOf(w.typeName(elem))), "nil"
		binds += fmt.Sprintf(", %s(%d, %s)", w.qualified(kernelPackage, "Bind"), i, w.names[i])
	}
	if w.Reduce != "" {
		result = w.local("result")
		params = append(params, result+" "+bufferOf(w.result))
	}
	w.printf("\n// %s is %s as a command of %s, on buffers.", name, nameFor("run", w.Name), q)
	w.printf("func %s(%s) *%s {", name, strings.Join(params, ", "), w.qualified(clPackage, "Event"))
	w.printf("return %s.Enqueue(%s, %s, %s%s)\n}", w.variable, q, w.arguments(values), result, binds)
}

func (w *wrapper) definition() {
	w.printf("\ntype %s struct {", w.argsType)
	for i, name := range w.fieldTypes() {
		w.printf("f%d %s", i, name)
	}
	w.printf("}\n\nvar %s = %s(`%s`, `\n%s`, %s,", w.variable, w.qualified(kernelPackage, "New"), description(w.Kernel), w.Source, w.filesName())
	w.loop()
	w.printf(")")
}

// loop writes the function that runs a stretch of the range in Go.
func (w *wrapper) loop() {
	l, args, at, end := w.local("loop"), w.local("args"), w.local("at"), w.local("end")
	w.printf("func(%s *%s[%s], %s *%s) {", l, w.qualified(kernelPackage, "Loop"), w.result, args, w.argsType)
	for i, name := range w.names {
		w.printf("%s := %s.f%d", name, args, i)
	}
	indices := []string{at}
	if w.dims > 1 {
		indices = w.indices
		for i, name := range indices {
			w.printf("%s := %s.Start[%d]", name, l, i)
		}
	}
	step, folds := w.step(indices), w.Reduce != "" && !w.sumsFloats()
	if folds {
		w.printf("%s := %s.Result", w.folded, l)
	} else if w.Reduce != "" {
		step = fmt.Sprintf("%s.Add(%s, %s)", l, at, w.call(indices))
	}
	if w.dims == 1 {
		w.printf("for %s, %s := %s.From, %[3]s.To; %[1]s < %[2]s; %[1]s++ {\n%[3]s.At = %[1]s\n%[4]s\n}", at, end, l, step)
	} else {
		w.printf("for %s := %s.From; %[1]s < %[2]s.To; {\n%[3]s := %[1]s + %[2]s.Size[0] - %[4]s\nif %[3]s > %[2]s.To {\n%[3]s = %[2]s.To\n}", at, l, end, indices[0])
		w.printf("for ; %s < %s; %[1]s, %[3]s = %[1]s+1, %[3]s+1 {\n%[4]s.At = %[1]s\n%[5]s\n}", at, end, indices[0], l, step)
		w.printf("%s, %s = 0, %[2]s+1", indices[0], indices[1])
		if w.dims == 3 {
			w.printf("if %s == %s.Size[1] {\n%[1]s, %[3]s = 0, %[3]s+1\n}", indices[1], l, indices[2])
		}
		w.printf("}")
	}
	if folds {
		w.printf("%s.Result = %s", l, w.folded)
	}
	w.printf("},")
}

func (w *wrapper) sumsFloats() bool {
	return w.Reduce == "sum" && w.function.Signature().Results().At(0).Type().Underlying().(*types.Basic).Info()&types.IsFloat != 0
}

func (w *wrapper) call(indices []string) string {
	if w.maps {
		args := append([]string{w.names[1] + "[" + indices[0] + "]"}, w.names[2:]...)
		return fmt.Sprintf("%s[%s] = %s(%s)", w.names[0], indices[0], w.Name, strings.Join(args, ", "))
	}
	args := strings.Join(slices.Concat(indices, w.names), ", ")
	if w.function.Signature().Variadic() {
		args += "..."
	}
	if w.sumsFloats() { // the conversion keeps a product from fusing with the sum
		return fmt.Sprintf("%s(%s(%s))", w.result, w.Name, args)
	}
	return fmt.Sprintf("%s(%s)", w.Name, args)
}

// step is the statement for one call.
func (w *wrapper) step(indices []string) string {
	switch w.Reduce {
	case "":
		return w.call(indices)
	case "sum":
		return w.folded + " += " + w.call(indices)
	}
	return fmt.Sprintf("%s = %s(%[1]s, %[3]s)", w.folded, w.qualified(kernelPackage, map[string]string{"min": "Min", "max": "Max"}[w.Reduce]), w.call(indices))
}
