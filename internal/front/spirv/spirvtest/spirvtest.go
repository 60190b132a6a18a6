// Package spirvtest makes modules of SPIR-V for tests, with other people's tools.
package spirvtest

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// ErrTranslator marks a program that clang takes and llvm-spirv does not.
var ErrTranslator = errors.New("llvm-spirv fails")

// Tools are a clang, an llvm-as and an llvm-spirv of one version.
type Tools struct {
	t       testing.TB
	version string
}

// Find skips the test if there are none.
func Find(t testing.TB) Tools {
	found, _ := filepath.Glob("/usr/bin/llvm-spirv-[0-9]*") // the pattern is sound
	for _, translator := range found {
		_, version, _ := strings.Cut(translator, "spirv-")
		_, errClang := exec.LookPath("clang-" + version)
		if _, err := exec.LookPath("llvm-as-" + version); err == nil && errClang == nil {
			return Tools{t, version}
		}
	}
	t.Skip("needs llvm-spirv-N, llvm-as-N and clang-N")
	return Tools{}
}

func pipe(t testing.TB, input []byte, name string, args ...string) ([]byte, error) {
	var log bytes.Buffer
	command := exec.CommandContext(t.Context(), name, args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &log
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%.2000s", name, err, &log)
	}
	return output, nil
}

// Compile compiles OpenCL C 2.0.
func (tools Tools) Compile(source string, options ...string) ([]byte, error) {
	args := "-S -x cl -cl-std=CL2.0 -target spir64 -emit-llvm -w -o - - " + strings.Join(options, " ")
	code, err := pipe(tools.t, []byte(source), "clang-"+tools.version, strings.Fields(args)...)
	if err != nil {
		return nil, err
	}
	// Before version 17 the translator fails on freeze. Later ones take its operand, as this does.
	code = regexp.MustCompile(`= freeze (.+? %[\w.]+)`).ReplaceAll(code, []byte("= select i1 true, $1, $1"))
	if code, err = pipe(tools.t, code, "llvm-as-"+tools.version); err != nil {
		return nil, err
	}
	module, err := pipe(tools.t, code, "llvm-spirv-"+tools.version, "-o", "-",
		"--spirv-ext=+SPV_INTEL_arbitrary_precision_integers,+SPV_KHR_no_integer_wrap_decoration,+SPV_INTEL_subgroups")
	if err != nil {
		return nil, errors.Join(ErrTranslator, err)
	}
	return module, nil
}

// Assemble runs spirv-as, and skips the test if there is none.
func Assemble(t testing.TB, text string) []byte {
	t.Helper()
	if _, err := exec.LookPath("spirv-as"); err != nil {
		t.Skip("needs spirv-as")
	}
	module, err := pipe(t, []byte(text), "spirv-as", "--target-env", "spv1.4", "-o", "-", "-")
	if err != nil {
		t.Fatal(err)
	}
	return module
}
