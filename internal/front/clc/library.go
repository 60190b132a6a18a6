package clc

import (
	"fmt"
	"sync"

	"github.com/clove-cl/clove/internal/floatmode"
	"github.com/clove-cl/clove/internal/front/builtin"
	"github.com/clove-cl/clove/internal/front/clc/lower"
	"github.com/clove-cl/clove/internal/front/clc/parse"
	"github.com/clove-cl/clove/internal/front/clc/preprocess"
	"github.com/clove-cl/clove/internal/front/clc/sema"
	"github.com/clove-cl/clove/internal/front/clc/tree"
	"github.com/clove-cl/clove/internal/ir"
	"github.com/clove-cl/clove/internal/program"
	"github.com/clove-cl/clove/internal/program/types"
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
		in := &input{program.Input{Options: program.Options{Version: 300}}}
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

// Builtin gives the built-in function that has exactly that name and those parameters, as the first
// function of a new module. It takes vectors by value.
func Builtin(name string, params ...types.Type) (_ *ir.Module, err error) {
	defer floatmode.Reset().Restore()
	defer survive(&err)
	o := sema.FindBuiltin(name, params)
	if o == nil {
		return nil, &program.Error{Log: fmt.Sprintf("error: there is no built-in function %s%v\n", name, params)}
	}
	return (&lower.Program{Library: builtins.function}).Builtin(o), nil
}

// Library gives the built-ins of one program in another language. They share their variables.
type Library struct{ lowering lower.Program }

// Lower is Builtin for an overload that is not an intrinsic, such as one of printf.
func (l *Library) Lower(o *builtin.Overload) *ir.Module {
	l.lowering.Library = builtins.function
	return l.lowering.Builtin(&tree.Object{Body: &tree.Body{Builtin: o}})
}
