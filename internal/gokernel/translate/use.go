package translate

import (
	"go/ast"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/clove-cl/clove/internal/gokernel/abi"
	"github.com/clove-cl/clove/internal/gokernel/digest"
	"golang.org/x/tools/go/packages"
)

// use notes that the kernel depends on a declaration, and so on the constants and types that it names.
// From that package kernel tells whether the translation is stale.
func (t *translator) use(d *declaration) {
	if d == nil || t.used[d] || isStandard(d.pkg) {
		return
	}
	t.used[d] = true
	t.checkBuilds(d)
	for _, e := range d.pkg.TypeErrors {
		if holds(d.node, e.Pos) {
			t.refuseAt(e.Pos, "%s", e.Msg)
		}
	}
	t.record(d)
	ast.Inspect(d.node, func(n ast.Node) bool {
		if id, ok := n.(*ast.Ident); ok {
			t.useObject(d.pkg, d.pkg.TypesInfo.Uses[id])
		}
		return true
	})
}

func (t *translator) useObject(in *packages.Package, o types.Object) {
	if o != nil && o.Parent() == types.Universe {
		t.wantAbsent(in, o.Name())
	}
	switch o := o.(type) {
	case *types.Const, *types.TypeName, *types.PkgName:
		t.use(t.declarationOf(o))
	case *types.Func:
		if o.Signature().Recv() != nil {
			t.methods[o] = true
		}
	}
}

func (t *translator) record(d *declaration) {
	source := t.main.Fset.File(d.file.Pos()).Name()
	usesCgo := !slices.Contains(d.pkg.GoFiles, source)
	switch folder, inModule := t.folderOf(d.pkg); {
	case d.pkg == t.main && usesCgo:
		t.refuseAt(d.node.Pos(), "a kernel's code cannot be in a file that uses cgo")
	case d.pkg == t.main:
		t.Decls = append(t.Decls, abi.Decl{File: filepath.Base(source), Decl: t.digestOf(d, source)})
	case inModule && !usesCgo:
		t.Imported = append(t.Imported, abi.Decl{File: path.Join(folder, filepath.Base(source)), Decl: t.digestOf(d, source)})
	}
}

// folderOf returns the path from the kernel's folder to that of p, if they are in one module.
func (t *translator) folderOf(p *packages.Package) (folder string, inModule bool) {
	folder, err := filepath.Rel(t.main.Dir, p.Dir)
	return filepath.ToSlash(folder), err == nil && p.Module.Path == t.main.Module.Path
}

func (t *translator) digestOf(d *declaration, source string) digest.Decl {
	if t.digests[d.file] == nil {
		text, err := os.ReadFile(source)
		if err == nil {
			t.digests[d.file], err = digest.File(text)
		}
		if err != nil {
			t.refuseAt(d.node.Pos(), "%v", err)
		}
	}
	return t.digests[d.file][d.index]
}

// wantAbsent notes that the kernel would mean something else if p came to declare a name.
func (t *translator) wantAbsent(p *packages.Package, name string) {
	folder, inModule := t.folderOf(p)
	if !inModule {
		return
	}
	if t.folders[p] == nil {
		t.folders[p] = digest.Folder(p.Dir)
	}
	if at, found := slices.BinarySearch(t.Absent[folder], name); !found && t.folders[p][name] == nil {
		t.Absent[folder] = slices.Insert(t.Absent[folder], at, name)
	}
}

// watchPromoted keeps the name of each promoted method from all of the kernel's types, since any may be on the way to it.
func (t *translator) watchPromoted() {
	var named []types.Object
	for d := range t.used {
		if spec, ok := d.node.(*ast.TypeSpec); ok {
			named = append(named, d.pkg.TypesInfo.Defs[spec.Name])
		}
	}
	for method := range t.methods {
		if !slices.ContainsFunc(named, func(o types.Object) bool { return promotes(o.Type(), method) }) {
			continue
		}
		for _, o := range named {
			t.wantAbsent(t.packages[o.Pkg()], o.Name()+"."+method.Name())
		}
	}
}

func promotes(t types.Type, method *types.Func) bool {
	_, fields, _ := types.LookupFieldOrMethod(t, true, method.Pkg(), method.Name())
	return len(fields) > 1
}
