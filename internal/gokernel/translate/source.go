package translate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/clove-cl/clove/internal/gokernel/digest"
	"golang.org/x/tools/go/packages"
)

// Source is a package and all that it imports, with syntax and types. It may have errors outside the
// kernels, as it does before the functions that run them have been generated.
type Source struct {
	main     *packages.Package
	packages map[*types.Package]*packages.Package
	decls    map[*packages.Package][]*declaration
	changes  map[*packages.Package]map[types.Object][]token.Pos
	digests  map[*ast.File][]digest.Decl
	replaced map[*packages.Package]map[string]string   // see checkBuilds
	folders  map[*packages.Package]map[string][]string // see digest.Folder
}

// declaration is one of digest's.
type declaration struct {
	pkg   *packages.Package
	file  *ast.File
	index int
	node  ast.Node
}

// NewSource prepares to translate the kernels of main.
func NewSource(main *packages.Package) *Source {
	s := &Source{
		main: main, packages: map[*types.Package]*packages.Package{}, decls: map[*packages.Package][]*declaration{},
		changes: map[*packages.Package]map[types.Object][]token.Pos{}, digests: map[*ast.File][]digest.Decl{},
		replaced: map[*packages.Package]map[string]string{}, folders: map[*packages.Package]map[string][]string{},
	}
	packages.Visit([]*packages.Package{main}, nil, func(p *packages.Package) { s.packages[p.Types] = p })
	return s
}

func holds(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }

// declarationOf returns the top-level declaration that o is or lies in, or nil.
func (s *Source) declarationOf(o types.Object) *declaration {
	p := s.packages[o.Pkg()]
	if p == nil {
		return nil
	}
	if s.decls[p] == nil {
		for _, file := range p.Syntax {
			for i, node := range digest.Nodes(file) {
				s.decls[p] = append(s.decls[p], &declaration{p, file, i, node})
			}
		}
	}
	if i := slices.IndexFunc(s.decls[p], func(d *declaration) bool { return holds(d.node, o.Pos()) }); i >= 0 {
		return s.decls[p][i]
	}
	return nil
}

// changesOf returns where a variable is assigned, or has its address taken, after its declaration.
func (s *Source) changesOf(o types.Object) []token.Pos {
	p := s.packages[o.Pkg()]
	if s.changes[p] == nil {
		s.changes[p] = map[types.Object][]token.Pos{}
		for _, file := range p.Syntax {
			ast.Inspect(file, func(n ast.Node) bool {
				for _, target := range changedBy(p.TypesInfo, n) {
					if v := variableIn(p.TypesInfo, target); v != nil {
						s.changes[p][v] = append(s.changes[p][v], target.Pos())
					}
				}
				return true
			})
		}
	}
	return s.changes[p][o]
}

func changedBy(info *types.Info, n ast.Node) []ast.Expr {
	switch n := n.(type) {
	case *ast.AssignStmt:
		return n.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{n.X}
	case *ast.RangeStmt:
		return []ast.Expr{n.Key, n.Value}
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return []ast.Expr{n.X}
		}
	case *ast.SliceExpr:
		if !isReference(info.TypeOf(n.X)) {
			return []ast.Expr{n.X}
		}
	case *ast.SelectorExpr:
		s := info.Selections[n]
		isMethod := s != nil && s.Kind() == types.MethodVal
		if isMethod && takesPointer(s.Obj()) && !isPointer(s.Recv()) {
			return []ast.Expr{n.X}
		}
	}
	return nil
}

func takesPointer(method types.Object) bool {
	recv := method.Type().(*types.Signature).Recv()
	return recv != nil && isPointer(recv.Type())
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

// isReference reports whether the elements and fields of a value of type t lie outside it.
func isReference(t types.Type) bool {
	if t == nil {
		return false
	}
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Basic:
		return true
	}
	return false
}

// variableIn returns the variable that e is, or is a part of, or nil.
func variableIn(info *types.Info, e ast.Expr) types.Object {
	switch e := e.(type) {
	case *ast.Ident:
		return info.Uses[e]
	case *ast.ParenExpr:
		return variableIn(info, e.X)
	case *ast.SelectorExpr:
		if !isReference(info.TypeOf(e.X)) {
			return variableIn(info, e.X)
		}
	case *ast.IndexExpr:
		if !isReference(info.TypeOf(e.X)) {
			return variableIn(info, e.X)
		}
	}
	return nil
}
