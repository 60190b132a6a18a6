package clc

import (
	"sync"

	"github.com/clove-cl/clove/internal/clc/builtin"
	"github.com/clove-cl/clove/internal/clc/parse"
	"github.com/clove-cl/clove/internal/clc/preprocess"
	"github.com/clove-cl/clove/internal/clc/sema"
	"github.com/clove-cl/clove/internal/clc/tree"
	"github.com/clove-cl/clove/internal/source"
)

// builtins checks built-in functions as kernels reach them, and keeps them for every later kernel.
var builtins library

type library struct {
	mu        sync.Mutex
	checker   *sema.Checker
	config    *preprocess.Config
	functions map[string]*tree.Object // by signature
}

func (l *library) function(o *builtin.Overload) *tree.Object {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.checker == nil {
		in := &Input{Options: Options{Version: 300}}
		l.checker = sema.New(sema.Dialect{Version: 300, Generic: true, Library: true}, parse.NewTable(), nil)
		l.config, l.functions = in.preprocessing(), map[string]*tree.Object{}
	}
	signature := o.String()
	if l.functions[signature] == nil || o.Name == "printf" { // whose body depends on the format too
		log := &source.Log{Files: &source.Set{}, NoWarnings: true}
		l.checker.Log = log
		definition := parse.Function(l.checker, preprocess.Run(signature, o.Source(), l.config, l.checker.Table, log))
		if log.Errors() > 0 {
			panic("a built-in function does not compile:\n" + log.String())
		}
		l.functions[signature] = definition
	}
	return l.functions[signature]
}
