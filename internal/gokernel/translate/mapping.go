package translate

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"slices"
	"strings"
)

// mapping returns the kernel that a function of one element stands for. For f(x T, a A) R that is
//
//	func(i int, dst []R, src []T, a A) { dst[i] = f(src[i], a) }
func (t *translator) mapping(decl *ast.FuncDecl, f *types.Func) *ast.FuncLit {
	s := f.Signature()
	t.checkFunction(s)
	if s.Params().Len() == 0 || s.Results().Len() != 1 || s.Variadic() {
		t.refuse("a kernel marked map must take an element first, return one value, and not be variadic")
	}
	var spelled, names []string
	for _, field := range decl.Type.Params.List {
		spelled = append(spelled, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
	}
	taken := []string{"", "_", f.Name()}
	own := []string{"i", "dst", "src"}
	for p := range s.Params().Variables() {
		own = append(own, p.Name())
	}
	for _, name := range slices.Delete(own, 3, 4) {
		for slices.Contains(taken, name) {
			name = "arg" + name
		}
		names, taken = append(names, name), append(taken, name)
	}
	index, dst, src := names[0], names[1], names[2]
	params := fmt.Sprintf("%s int, %s []%s, %s []%s", index, dst, types.ExprString(decl.Type.Results.List[0].Type), src, spelled[0])
	for i, name := range names[3:] {
		params += fmt.Sprintf(", %s %s", name, spelled[i+1])
	}
	args := strings.Join(append([]string{src + "[" + index + "]"}, names[3:]...), ", ")

	// It lies on the function's line of a file with the same name, which is where errors belong.
	at := t.main.Fset.PositionFor(decl.Name.Pos(), false)
	text := strings.Repeat("\n", at.Line-1) + fmt.Sprintf("func(%s) { %s[%s] = %s(%s) }", params, dst, index, f.Name(), args)
	literal, err := parser.ParseExprFrom(t.main.Fset, at.Filename, text, 0)
	if err == nil {
		err = types.CheckExpr(t.main.Fset, t.main.Types, decl.Doc.Pos(), literal, t.main.TypesInfo)
	}
	if err != nil {
		t.refuse("give the types of this kernel's parameters and result names of their own: %v", err)
	}
	return literal.(*ast.FuncLit)
}
