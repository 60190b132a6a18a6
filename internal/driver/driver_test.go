package driver

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestErrors(t *testing.T) {
	err := fmt.Errorf("reading: %w", Errorf(InvalidValue, "after %w and %w", InvalidEvent, context.Canceled))
	if CodeOf(err) != InvalidValue || !errors.Is(err, InvalidEvent) || !errors.Is(err, context.Canceled) {
		t.Errorf("%v has the code %v, or lost its causes", err, CodeOf(err))
	}
	for code, want := range map[Code]string{InvalidValue: "CL_INVALID_VALUE", -25: "OpenCL error -25", 1: "OpenCL error 1", -1 << 31: "OpenCL error -2147483648"} {
		if code.Error() != want {
			t.Errorf("got %q, want %q", code.Error(), want)
		}
	}
}

// headerConstants reads the macros of the installed headers, by their names in capitals only.
func headerConstants(t *testing.T) map[string]string {
	macros, define := map[string]string{}, regexp.MustCompile(`(?m)^#define +CL_(\w+) +([^/\n]+)`)
	for _, name := range []string{"cl.h", "cl_ext.h"} {
		text, err := os.ReadFile("/usr/include/CL/" + name)
		if err != nil {
			t.Skip("the OpenCL headers are not installed")
		}
		for _, m := range define.FindAllStringSubmatch(string(text), -1) {
			macros[strings.ToUpper(strings.ReplaceAll(m[1], "_", ""))] = m[2]
		}
	}
	return macros
}

func TestConstantsAgainstHeaders(t *testing.T) {
	macros, files := headerConstants(t), token.NewFileSet()
	var parsed []*ast.File
	for _, name := range []string{"code.go", "param.go", "enum.go", "extension.go"} {
		file, err := parser.ParseFile(files, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, file)
	}
	ours, err := new(types.Config).Check("driver", files, parsed, nil)
	if err != nil {
		t.Fatal(err)
	}
	ourPrefix := regexp.MustCompile(`^(Order|Channel|Memory)`)
	recent := regexp.MustCompile(`EXT$|NV$|SPIRV|CommandBuffer(Context|Supported)`) // what older headers lack
	for _, name := range ours.Scope().Names() {
		c, ok := ours.Scope().Lookup(name).(*types.Const)
		if !ok {
			continue
		}
		macro := macros[strings.ToUpper(ourPrefix.ReplaceAllString(name, ""))]
		if macro == "" && recent.MatchString(name) {
			continue
		}
		want, err := types.Eval(files, nil, token.NoPos, macro)
		if err != nil || constant.Compare(c.Val(), token.NEQ, want.Value) {
			t.Errorf("%s is %v, and in the headers %q", name, c.Val(), macro)
		}
	}
}
