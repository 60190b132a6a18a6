package translate

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/clove-cl/clove/internal/gokernel/abi"
	"github.com/clove-cl/clove/internal/gokernel/interval"
)

// argument declares the C parameters for a Go argument, in the order that package kernel passes them.
func (t *translator) argument(s *shape, name string) value {
	v := value{shape: s}
	switch {
	case s.kind == function:
		t.refuse("a kernel cannot take a function, %s; call it by its name, or pass it to a helper", name)
	case s.kind <= float:
		t.Params = append(t.Params, abi.Param{Name: name})
		return t.word(s, name)
	case s.isStatic():
		v.ref = fixed(t.argument(s.elem, name))
	case s.kind == slice:
		v.c, v.at = t.memory(s.elem, name, false)
		length, capacity := t.word(intShape, name+"len"), t.word(intShape, name+"cap")
		v.parts = []value{{shape: boolShape, c: "(" + capacity.c + " < 0)"}, length, capacity}
		v.parts[capPart].c = "max(" + capacity.c + ", 0L)"
		v.parts[capPart].form = t.apply(interval.Max, intShape, false, capacity.form, form{})
	case s.kind == pointer:
		v.c, v.at = t.memory(s.elem, name, s.elem.kind == array)
		v.parts = []value{truth(false)}
	case s.kind == array && s.isPlain():
		v.c, v.at = t.memory(s, name, true)
		v.c, v.at.origin.root.readOnly = "(*"+v.c+")", true
	default:
		for i, part := range s.parts() {
			if s.kind == array {
				v.parts = append(v.parts, t.argument(part, fmt.Sprintf("%s[%d]", name, i)))
			} else {
				v.parts = append(v.parts, t.argument(part, name+"."+s.fields[i].name))
			}
		}
	}
	return v
}

func (t *translator) word(s *shape, name string) value {
	v := value{shape: s, c: t.name(name)}
	if s.kind == integer {
		v.form = t.fresh(atom{op: interval.Arg, lo: int64(len(t.params))})
	}
	t.params = append(t.params, s.scalarName()+" "+v.c)
	return v
}

func (t *translator) memory(elem *shape, name string, isArray bool) (string, location) {
	r, c := &root{name: name, space: "global", param: len(t.Params), array: isArray}, t.name(name)
	t.Params, t.roots = append(t.Params, abi.Param{Name: name, CName: c}), append(t.roots, r)
	t.params = append(t.params, fmt.Sprintf("global %s *%s", t.types.of(elem), c))
	return c, r.start()
}

// global returns a package's variable. Generated code passes its address, so it has the value of the
// moment, however it was computed. One that generated code cannot name must be a constant table.
func (t *translator) global(v *types.Var) *place {
	if t.globals[v] != nil {
		return t.globals[v]
	}
	s, d := t.shapeOf(v.Type()), t.declarationOf(v)
	t.use(d)
	switch {
	case s.size == 0:
		t.globals[v] = t.variable(s, v.Name())
	case t.mayName(v) && t.maySpell(s):
		address := pointerTo(s)
		t.globals[v] = t.deref(t.argument(address, v.Name()))
		t.Globals, t.layouts = append(t.Globals, v), append(t.layouts, address.layout())
	default:
		t.globals[v] = t.table(v, s, d)
	}
	return t.globals[v]
}

// mayName reports whether the kernel's package can refer to o.
func (t *translator) mayName(o types.Object) bool {
	parent, _, internal := strings.Cut("/"+o.Pkg().Path()+"/", "/internal/")
	isNear := parent != "" && strings.HasPrefix("/"+t.main.PkgPath+"/", parent+"/")
	return o.Pkg() == t.main.Types || o.Exported() && (!internal || isNear)
}

// maySpell reports whether it can write the type s.
func (t *translator) maySpell(s *shape) bool {
	if s.named != nil {
		return t.mayName(s.named.Obj()) && !slices.ContainsFunc(s.args, func(arg *shape) bool { return !t.maySpell(arg) })
	}
	if fields, ok := s.goType.(*types.Struct); ok {
		for i, f := range s.fields {
			if !t.mayName(fields.Field(i)) || !t.maySpell(f.shape) {
				return false
			}
		}
	}
	return s.elem == nil || t.maySpell(s.elem)
}

func (t *translator) table(v *types.Var, s *shape, d *declaration) *place {
	refuse := func() {
		t.refuse("a kernel cannot read %s.%s, which is neither exported nor a constant table", v.Pkg().Name(), v.Name())
	}
	spec := d.node.(*ast.ValueSpec)
	if len(spec.Names) != 1 || len(spec.Values) != 1 || t.changesOf(v) != nil {
		refuse()
	}
	user, pos, stored := t.frame, t.pos, s
	t.frame = &frame{name: user.name, pkg: d.pkg, caller: user}
	if literal, ok := spec.Values[0].(*ast.CompositeLit); ok && s.kind == slice && t.isOnlyRead(v) {
		stored = t.backing(s, literal)
	}
	text, ok := "", stored.isPlain()
	if ok {
		text, ok = t.initializer(stored, spec.Values[0])
	}
	if t.frame, t.pos = user, pos; !ok {
		refuse()
	}
	p := &place{shape: stored, c: t.name(v.Name()), at: (&root{name: v.Name(), space: "constant"}).start()}
	t.tables = append(t.tables, fmt.Sprintf("constant %s %s = %s;", t.types.of(stored), p.c, text))
	if stored != s {
		elements := t.sliceOf(p)
		elements.shape = s
		return fixed(elements)
	}
	return p
}

// isOnlyRead reports whether a package does nothing with a slice but read its elements and its length.
func (t *translator) isOnlyRead(v *types.Var) bool {
	p, uses := t.packages[v.Pkg()], 0
	is := func(e ast.Expr) bool {
		id, ok := e.(*ast.Ident)
		return ok && p.TypesInfo.Uses[id] == v
	}
	for _, file := range p.Syntax {
		ast.Inspect(file, func(n ast.Node) bool {
			for _, target := range changedBy(p.TypesInfo, n) {
				if target != nil && strings.HasPrefix(types.ExprString(ast.Unparen(target)), v.Name()+"[") {
					uses++
				}
			}
			switch n := n.(type) {
			case *ast.Ident:
				uses += count1(is(n))
			case *ast.IndexExpr:
				uses -= count1(is(n.X))
			case *ast.RangeStmt:
				uses -= count1(is(n.X))
			case *ast.CallExpr:
				uses -= count1(types.ExprString(n.Fun) == "len" && is(n.Args[0]))
			}
			return true
		})
	}
	return uses == 0
}

func count1(b bool) int {
	if b {
		return 1
	}
	return 0
}

// initializer spells e in C if it is made of constants.
func (t *translator) initializer(s *shape, e ast.Expr) (text string, ok bool) {
	if k := t.info().Types[e].Value; k != nil && s.complex {
		v := t.literal(s, k)
		return "{" + v.parts[0].c + ", " + v.parts[1].c + "}", true
	} else if k != nil {
		return t.literal(s, k).c, true
	}
	literal, ok := e.(*ast.CompositeLit)
	if !ok || len(literal.Elts) == 0 {
		return "{0}", ok
	}
	var members []string
	for i, key := range t.keysOf(literal) {
		member, of := fmt.Sprintf(".e[%d]", key), s.elem
		if s.kind == record {
			member, of = fmt.Sprintf(".f%d", key), s.fields[key].shape
		}
		if text, ok = t.initializer(of, elementValue(literal.Elts[i])); !ok || of.size == 0 {
			return "", false
		}
		members = append(members, member+" = "+text)
	}
	return "{" + strings.Join(members, ", ") + "}", true
}
