//go:build linux

package hosts

import (
	"os/exec"
	"testing"
)

func TestExtensions(t *testing.T) {
	if out, err := exec.CommandContext(t.Context(), compile(t, "testdata/extensions.c")).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
