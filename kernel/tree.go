package kernel

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/clove-cl/clove/internal/gokernel/abi"
	"github.com/clove-cl/clove/internal/gokernel/digest"
)

// tree is the source that the program was built from, on the machine that built it. It shows edits that
// the embedded files cannot, since Go embeds nothing from a folder beside or above.
type tree struct {
	dir   string // of the kernel
	built time.Time
}

// treeOf finds the tree from a function in the generated file. There is none if that is gone or describes
// the kernel otherwise, nor if it is read-only, as in the module cache, where nobody can generate it again.
func treeOf(function any, description string) (_ tree, found bool) {
	pc := reflect.ValueOf(function).Pointer()
	generated, _ := runtime.FuncForPC(pc).FileLine(pc)
	const writable = 0o200
	if info, err := os.Stat(generated); err != nil || info.Mode()&writable == 0 {
		return tree{}, false
	}
	text, _ := os.ReadFile(generated)
	executable, _ := os.Executable()
	info, err := os.Stat(executable)
	if err != nil || !bytes.Contains(bytes.ReplaceAll(text, []byte("\r"), nil), []byte(description)) {
		return tree{}, false
	}
	return tree{filepath.Dir(generated), info.ModTime()}, true
}

// isAsBuilt reports whether we can see a file as the build did. Later edits are not in the program.
func (t tree) isAsBuilt(path string) bool {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		f, err = os.Open(filepath.Dir(path)) // whose time is at least that of the removal
	}
	if err != nil {
		return false
	}
	defer f.Close()
	info, err := f.Stat()
	return err == nil && !info.ModTime().After(t.built)
}

func (t tree) read(name string) ([]byte, error) { return os.ReadFile(filepath.Join(t.dir, name)) }

var folders sync.Map // of digest.Folder, which the kernels of a package share

func declaredIn(dir string) map[string][]string {
	names, _ := folders.LoadOrStore(dir, sync.OnceValue(func() map[string][]string { return digest.Folder(dir) }))
	return names.(func() map[string][]string)()
}

// check is checkSource for the other packages of the module, and for new declarations.
func (t tree) check(s *abi.Spec) error {
	decls := slices.DeleteFunc(slices.Clone(s.Imported), func(d abi.Decl) bool { return !t.isAsBuilt(filepath.Join(t.dir, d.File)) })
	if err := findDecls(s.Name, decls, t.read); err != nil {
		return err
	}
	for folder, names := range s.Absent {
		declared := declaredIn(filepath.Join(t.dir, folder))
		for _, name := range names {
			if i := slices.IndexFunc(declared[name], t.isAsBuilt); i >= 0 {
				file := path.Join(folder, filepath.Base(declared[name][i]))
				return fmt.Errorf("kernel %s: %s in %s is new: %w", s.Name, name, file, ErrStale)
			}
		}
	}
	return nil
}
