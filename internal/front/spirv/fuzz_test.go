package spirv_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clove-cl/clove/cl"
	"github.com/clove-cl/clove/internal/compile"
	"github.com/clove-cl/clove/internal/front/spirv"
	"github.com/clove-cl/clove/internal/front/spirv/spv"
	"github.com/clove-cl/clove/internal/program"
)

func isBuildError(err error) bool {
	_, ok := errors.AsType[*cl.BuildError](err)
	return ok
}

// lowered gives the text of a module's kernels.
func lowered(data []byte) (text string, err error) {
	il, err := spirv.Compiler{}.ReadIL(data)
	if err != nil {
		return "", err
	}
	built, err := spirv.Build(program.Input{IL: il})
	if err != nil {
		return "", err
	}
	for _, k := range built.Kernels {
		m := built.Lower(k)
		must(0, m.Verify())
		built.Position(k.Pos)
		text += m.String()
		if _, err := compile.Prepare(m); errors.Is(err, compile.ErrInternal) {
			return "", err
		}
	}
	return text, nil
}

// The modules in testdata are kernels of language.cl, one in each, as clang 15 and llvm-spirv compile them.
func sample() []byte { return must(os.ReadFile("testdata/memory.spv")) }

func TestBothByteOrdersAgree(t *testing.T) {
	swapped := sample()
	for word := range slices.Chunk(swapped, 4) {
		slices.Reverse(word)
	}
	if want := must(lowered(sample())); must(lowered(swapped)) != want || want == "" {
		t.Error("they differ")
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	whole := sample()
	for n := range whole {
		// Cut right after its memory model, a module that may be linked is an empty library.
		if text, err := lowered(whole[:n]); err == nil && (text != "" || bytes.Contains(whole[:n], []byte("memory"))) ||
			err != nil && !strings.Contains(err.Error(), "module is invalid") {
			t.Fatalf("%d bytes give %v", n, err)
		}
	}
}

func TestLimitsOfTheForm(t *testing.T) {
	header := sample()[:20:20]
	nops := func(n int) []byte { return append(header, bytes.Repeat([]byte{0, 0, 1, 0}, n)...) }
	unbounded := sample()
	binary.LittleEndian.PutUint32(unbounded[12:], 1<<31)
	for limit, data := range map[string][]byte{
		"limit of 64 MiB": nops(spv.MaxBytes / 4), "limit of 2097152 instructions": nops(spv.MaxInstructions + 1), "limit of 4194303": unbounded,
	} {
		if _, err := lowered(data); err == nil || !strings.Contains(err.Error(), limit) {
			t.Errorf("for the %s, got %v", limit, err)
		}
	}
}

// FuzzModule also changes one word, which keeps a module's layout and so reaches the lowering.
func FuzzModule(f *testing.F) {
	for _, name := range must(filepath.Glob("testdata/*.spv")) {
		f.Add(must(os.ReadFile(name)), uint16(4), uint8(0))
	}
	f.Fuzz(func(t *testing.T, data []byte, word uint16, to uint8) {
		if data = bytes.Clone(data); len(data) >= 4 {
			data[int(word)%(len(data)/4)*4] = to
		}
		if _, err := lowered(data); err != nil && strings.Contains(err.Error(), "internal compiler error") {
			t.Fatal(err)
		}
	})
}
