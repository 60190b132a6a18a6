package gokernel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func needsGo(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the go command")
	}
	t.Parallel()
}

func TestRefusals(t *testing.T) {
	needsGo(t)
	_, err := Generate(t.Context(), "testdata/refused/"+FileName)
	got := strings.Split(fmt.Sprint(err), "\n")
	for _, path := range must(filepath.Glob("testdata/refused/*.go")) {
		for i, line := range strings.Split(string(must(os.ReadFile(path))), "\n") {
			_, reason, ok := strings.Cut(line, "// ERROR ")
			place := fmt.Sprintf("%s:%d:", filepath.Base(path), i+1)
			at := slices.IndexFunc(got, func(e string) bool { return strings.Contains(e, place) && strings.Contains(e, reason) })
			if ok && at < 0 {
				t.Errorf("%s is not refused with %q", place, reason)
			} else if ok {
				got = slices.Delete(got, at, at+1)
			}
		}
	}
	for _, e := range got {
		t.Errorf("not expected: %s", e)
	}
}

func TestWhatIsAcceptedCompiles(t *testing.T) {
	needsGo(t)
	output, folder := must(filepath.Abs("testdata/accepted/"+FileName)), t.TempDir()
	code, err := Generate(t.Context(), output)
	if err != nil {
		t.Fatal(err)
	}
	generated, overlay := filepath.Join(folder, FileName), filepath.Join(folder, "overlay.json")
	must(0, os.WriteFile(generated, code, 0o666))
	must(0, os.WriteFile(overlay, must(json.Marshal(map[string]any{"Replace": map[string]string{output: generated}})), 0o666))
	if out, err := exec.Command("go", "build", "-overlay", overlay, "./testdata/accepted").CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	needsGo(t)
	for _, folder := range []string{"bench", "sample", "../../examples/mandelbrot", "../../examples/pipeline", "../../par/internal/partest"} {
		path := filepath.Join(folder, FileName)
		if code, err := Generate(t.Context(), path); err != nil || !bytes.Equal(code, must(os.ReadFile(path))) {
			t.Errorf("%s is out of date; run go generate there (%v)", path, err)
		}
	}
}
