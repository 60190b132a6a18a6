//go:build linux

package hosts

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// TestProcess runs each case of process.c in a process of its own. To try another ICD loader, put
// its folder in LD_LIBRARY_PATH.
func TestProcess(t *testing.T) {
	host := compile(t, "-fopenmp", "testdata/process.c", "-lm")
	cpus := "units " + strconv.Itoa(min(runtime.NumCPU(), runtime.GOMAXPROCS(0)))
	const segv = "signal: segmentation fault"
	for _, c := range []struct{ name, environment, ending, want string }{
		{name: "unchanged"},
		{name: "unchanged", environment: "CLOVE_ISA=interp"},
		{name: "blocked signals wait"},
		{name: "no stray signals"},
		{name: "handlers have room"},
		{name: "interrupt ends a wait", ending: "signal: interrupt"},
		{name: "one-shot reporter", ending: segv, want: "reported\n"},
		{name: "reporter in a callback", ending: segv, want: "reported\n"},
		{name: "ignored fault signal"},
		{name: "closed pipe"},
		{name: "other user", want: "done"},
		{name: "settings", environment: "GOMEMLIMIT=4G GODEBUG=cgocheck=2 GOGC=0", want: "units 3"},
		{name: "pinned caller", want: cpus},
		{name: "units", environment: "OMP_PROC_BIND=true", want: cpus},
		{name: "pinned process", want: "units 1"},
		{name: "forks"},
		{name: "little address space", want: "ulimit -v"},
		{name: "little data", want: "ulimit -d"},
		{name: "address space runs out"},
		{name: "locked memory"},
		{name: "no executable memory", want: "executable memory is refused"},
		{name: "no more executable memory", want: "refuses this process executable memory"},
	} {
		t.Run(c.name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
			defer cancel()
			run := exec.CommandContext(ctx, host, c.name)
			run.Env = append(os.Environ(), strings.Fields(c.environment)...)
			out, err := run.CombinedOutput()
			if strings.HasPrefix(string(out), "skip") {
				t.Skipf("%s", out)
			}
			ended := err == nil && c.ending == "" || err != nil && err.Error() == c.ending
			if !ended || c.want != "" && strings.Count(string(out), c.want) != 1 {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
